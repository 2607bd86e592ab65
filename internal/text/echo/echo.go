// Package echo finds what gives the subject away in other records of their conversations: replies, summaries and
// other people's extracted facts. A clause there stays if it is shown to be someone else's, or empty. It does no I/O.
// docs/matching.md has the rules.
//
// Make one Conversation for each conversation that the subject wrote in, and give it every record
// of that conversation, from all collections, oldest first. A record that was changed belongs where
// it was last changed, and at equal times messages go before what is derived from them.
//
//	c := echo.New(matcher)
//	for each record {
//		echoes := c.Next(echo.Record{Values: texts, Own: ownedBySubject, Owner: otherOwner})
//	}
//	rewritten, err := redact.Value(matcher, value, redact.Options{Drop: echo.Clauses(echoes)})
//
// Next answers at once, so the caller holds no records. A Conversation holds only what was said
// within the Window: under 4 MB however long it goes on.
package echo

import (
	"slices"

	"unrecall/internal/text/redact"
)

// Window is how many records, or messages of one JSON value, after the subject's can still echo it.
const Window = 500

// Record is one record of a conversation.
type Record struct {
	Values [][]byte // its fields of content: plain text, or JSON that may hold a whole conversation
	Own    bool     // the subject owns it
	Owner  string   // who else does; empty for nobody
}

// Echo is a clause that repeats what the subject said, or speaks to or of them.
type Echo struct {
	Clause  string `json:"clause"`
	Repeats string `json:"repeats"` // the subject's sentence, cut to maxShown bytes
	// Copy is true if it was found by the fingerprints of the subject's texts. Clause is then a passage of any length.
	Copy bool `json:"copy,omitempty"`
	// Apart is true of a copy that no policy may decide. Most are in a record that another customer owns, and that is in
	// none of the subject's conversations. The others have weak evidence.
	Apart bool `json:"apart,omitempty"`
	// Nickname is true if Clause is only a name by which the subject is called in the conversation.
	Nickname bool `json:"nickname,omitempty"`
	// Unread is true if the text is in a language that has no file, and Misread if the reader's answer on it could not be
	// trusted. No policy decides such a record. Clause is then the rules' guess, or empty.
	Unread  bool `json:"unread,omitempty"`
	Misread bool `json:"misread,omitempty"`
}

// Clauses returns what redact.Options.Drop takes.
func Clauses(echoes []Echo) []string {
	var clauses []string
	for _, e := range echoes {
		switch {
		case e.Copy:
			clauses = append(clauses, redact.Passage(e.Clause))
		case e.Nickname:
			clauses = append(clauses, redact.Nickname(e.Clause))
		case e.Clause != "":
			clauses = append(clauses, e.Clause)
		}
	}
	return clauses
}

// Merge leaves each echo once, in its first place and as it was last found.
func Merge(echoes []Echo) (merged []Echo) {
	places := map[Echo]int{}
	for _, e := range echoes {
		key := Echo{Clause: e.Clause, Copy: e.Copy, Misread: e.Misread}
		if at, known := places[key]; known {
			merged[at] = e
		} else {
			places[key], merged = len(merged), append(merged, e)
		}
	}
	return merged
}

// Shown returns the echoes that have a clause to show.
func Shown(echoes []Echo) []Echo {
	return slices.DeleteFunc(slices.Clone(echoes), func(e Echo) bool { return e.Clause == "" })
}
