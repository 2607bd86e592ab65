// Package finding lists what planning can find out about a record. The decision table reads findings, and each
// item keeps its own. Reason codes are made from them, and only explain.
package finding

// Set is a set of findings. It is stored as a number, so add to the end of the list and never reorder it.
type Set int64

// What the decision table reads.
const (
	Cached      Set = 1 << iota // it is a hit in a cache
	Unmapped                    // something that the config leaves unsaid ties it to the subject, or to someone else
	Unconfirmed                 // it was found after an alias, a hold or a recheck, and may be a namesake's
	Doubtful                    // a number or a key ties it to the subject, and may mean something else
	Sure                        // it is surely the subject's, or about them
	Shared                      // someone else has a stake in it or a statement in it, or a record that needs it
	Retained                    // the config says that the law wants it kept
	Possible                    // it has a possible mention
	Echo                        // it repeats or answers what the subject said in a conversation
	Copy                        // it has the subject's words
	Apart                       // that copy may be someone else's own words, so no policy decides it
	Refers                      // it points to the subject

	// What says how the record is rewritten, or how it is counted.

	OwnWords       // all of its text is the subject's, though no owner tag says so
	OtherOwner     // someone else has, or seems to have, a right to it
	HoldsKey       // it has the key of a record that goes
	Note           // it is a remark on a record of the subject's
	LastHolder     // it has no owner, and only the subject's join rows held it
	SourceGone     // the app removed its source
	Needed         // a foreign key of a record that stays points to it
	HeadsShared    // it stands for a conversation that others are in
	Derived        // its source bears on it
	Repeats        // it may repeat what its source loses
	SharedSource   // it has other sources too
	Unaffected     // it was in the manifest, and turns out to lose nothing
	StaysByLaw     // it is emptied but for what the law wants, or stays with such a record
	KeyStays       // it is a shell whose key is the subject's id
	FileOutside    // it goes without its file, which is in no destination
	EchoKept       // the request left its echoes as they are
	Edge           // it is an edge of a node that goes
	InConversation // its conversation decides for it
	Flushed        // its cache is emptied whole
	Changed        // the app changed it, and it no longer matches

	// What keeps a policy from cutting its text.

	Unread  // it is in a language that has no file, and there is no reader
	Misread // the reader's answer on it could not be trusted

	// Forgotten is read by the table too: it is the owner's, and has a part of what a scope takes.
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

// codes are the reason codes of the findings that a reviewer is told of, in the order in which they are listed.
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
