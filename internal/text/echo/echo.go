// Package echo finds text that reveals the subject (the customer being erased) in other records of their
// conversations: replies, summaries and other people's extracted facts. A clause stays only if it is clearly about
// someone else, or is empty. The package does no I/O, and depends only on other packages in internal/text.
// internal/text/README.md has the rules.
//
// Make one Conversation for each conversation that the subject wrote in, and give it every record of that
// conversation, from all collections, oldest first. Sort an edited record by the time of its last edit. At equal
// times, put messages before the records derived from them.
//
//	c := echo.New(matcher)
//	for each record {
//		echoes := c.Next(echo.Record{Values: texts, Own: ownedBySubject, Owner: otherOwner})
//	}
//	rewritten, err := redact.Value(matcher, value, redact.Options{Drop: echo.Clauses(echoes)})
//
// Next returns its result at once, so the caller need not keep records. A Conversation remembers only what was
// said within the Window, which takes under 4 MB.
package echo

import (
	"slices"

	"unrecall/internal/text/redact"
)

// Window is how far an echo can be from what the subject said, in records or in messages of one JSON value.
const Window = 500

// Record is one record of a conversation.
type Record struct {
	Values [][]byte // the content fields: plain text, or JSON that may hold a whole conversation
	Own    bool     // the subject owns it
	Owner  string   // the other owner, or empty if nobody owns it
}

// Echo is a clause that repeats what the subject said, or is addressed to or about the subject.
type Echo struct {
	Clause  string `json:"clause"`
	Repeats string `json:"repeats"` // the subject's sentence, cut to maxShown bytes
	// Copy is true if the echo was found by fingerprints of the subject's texts. Clause is then a passage of
	// any length.
	Copy bool `json:"copy,omitempty"`
	// Apart is true for a copy that a person must decide, not a policy. Either its evidence is weak, or it is
	// in another customer's record outside the subject's conversations.
	Apart bool `json:"apart,omitempty"`
	// Nickname is true if Clause is only a name by which the subject is called in the conversation.
	Nickname bool `json:"nickname,omitempty"`
	// Unread is true if the text's language has no language file. Misread is true if the language model's answer could
	// not be trusted. In both cases a person must decide, and Clause is the rules' guess or empty.
	Unread  bool `json:"unread,omitempty"`
	Misread bool `json:"misread,omitempty"`
}

// Clauses converts echoes to the form that redact.Options.Drop takes.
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

// Merge removes duplicate echoes. Each keeps the position of its first occurrence and the value of its last.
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
