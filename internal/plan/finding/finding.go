// Package finding lists what planning can conclude about a record. The decision table reads findings, and
// each item stores its own. Reason codes are derived from them for display. It depends on no other package of
// ours.
package finding

// Set is a set of findings. It is stored as a number, so add to the end of the list and never reorder it.
type Set int64

// The findings. The decision table reads the first group. In the comments, "it" is the record.
const (
	Cached      Set = 1 << iota // it is a hit in a cache
	Unmapped                    // a field or link that the config does not declare connects it to the subject, or to someone else
	Unconfirmed                 // it was found after an alias, a hold or a recheck, and may belong to someone with the same name
	Doubtful                    // it is linked to the subject by a number or key that may mean something else
	Sure                        // it is surely the subject's, or about them
	Shared                      // someone else uses it, is described in it, or has a record that needs it
	Retained                    // the config says that it must be kept by law
	Possible                    // it has a possible mention
	Echo                        // it repeats or answers what the subject said in a conversation
	Copy                        // it has the subject's words
	Apart                       // the copy may be someone else's own words, so a person must decide
	Refers                      // it points to the subject

	// These findings say how the record is rewritten or counted.

	OwnWords       // all of its text is the subject's, though no owner tag says so
	OtherOwner     // someone else has, or seems to have, a right to it
	HoldsKey       // it holds the key of a record that is deleted
	Note           // it is a note on one of the subject's records
	LastHolder     // it has no owner, and only the subject's rows in a join table pointed to it
	SourceGone     // the app removed its source
	Needed         // a foreign key of a record that stays points to it
	HeadsShared    // it is the main row of a conversation that others are in
	Derived        // its source affects it
	Repeats        // it may repeat text that is removed from its source
	SharedSource   // it has other sources too
	Unaffected     // it was in the manifest, but needs no change
	StaysByLaw     // it is emptied except for what the law requires, or stays with such a record
	KeyStays       // it stays as an empty shell whose key is the subject's id
	FileOutside    // it is erased but its file is not, because the file is in no destination
	EchoKept       // the request left its echoes as they are
	Edge           // it is an edge of a node that is deleted
	InConversation // its outcome follows from its conversation
	Flushed        // its cache is emptied whole
	Changed        // the app changed it, and it no longer matches

	// These findings stop a policy from cutting the record's text.

	Unread  // its language has no language file, and no reader is configured
	Misread // the language model's answer about it could not be trusted

	// Forgotten is also read by the table: the record is the owner's, and holds part of what a scope forgets.
	Forgotten
)

// Any reports whether the set has one of these findings.
func (s Set) Any(these Set) bool { return s&these != 0 }

// If returns the findings if the condition holds, and otherwise none.
func If(condition bool, these Set) Set {
	if condition {
		return these
	}
	return 0
}

// codes are the reason codes for the findings that a reviewer is shown, in display order.
var codes = []struct {
	Set
	code string
}{
	{Unmapped, "unmapped"}, {Echo, "echo"}, {Copy, "copy"}, {Refers, "refers"}, {Edge, "edge"}, {InConversation, "conversation"}, {Derived, "derived"},
	{HoldsKey, "holds_key"}, {OwnWords, "theirs"}, {OtherOwner, "other_owner"}, {Note, "note_on_theirs"}, {LastHolder, "last_holder"},
	{SourceGone, "erased_source"}, {Repeats, "repeats_source"}, {SharedSource, "shared_source"}, {Flushed, "flush"}, {Changed, "changed"},
	{Unaffected, "unaffected"}, {Unconfirmed, "unconfirmed"}, {Needed, "depended_on"}, {HeadsShared, "shared_conversation"},
	{StaysByLaw, "retained"}, {KeyStays, "key_stays"}, {FileOutside, "file_outside"}, {EchoKept, "echo_kept"},
	{Unread, "unknown_language"}, {Misread, "misread"},
}

// Codes returns the set's reason codes.
func (s Set) Codes() (all []string) {
	for _, c := range codes {
		if s.Any(c.Set) {
			all = append(all, c.code)
		}
	}
	return all
}
