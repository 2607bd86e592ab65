// Package echo finds what the subject said where other records repeat it: in replies, summaries
// and other people's extracted facts. It does no I/O. docs/matching.md has the rules.
//
// Make one Conversation for each conversation that the subject wrote in, and give it every record
// of that conversation, from all collections, oldest first. A record that was changed belongs where
// it was last changed, and at equal times messages go before what is derived from them.
//
//	c := echo.New(matcher, nil)
//	for each record {
//		echoes, err := c.Next(echo.Record{Values: texts, Own: ownedBySubject, Owner: otherOwner})
//	}
//	rewritten, err := redact.Value(matcher, value, redact.Options{Drop: echo.Clauses(echoes)})
//
// Next answers at once, so the caller holds no records. A Conversation holds only what was said
// within the Window: under 4 MB however long it goes on, and with an embedder a vector for each of
// maxSentences sentences too. A short one takes a few kilobytes. Drop it when its records end.
package echo

import (
	"slices"
	"strings"

	"unrecall/internal/text/clause"
	"unrecall/internal/text/match"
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
}

// Clauses returns what redact.Options.Drop takes.
func Clauses(echoes []Echo) []string {
	clauses := make([]string, len(echoes))
	for i, e := range echoes {
		if clauses[i] = e.Clause; e.Copy {
			clauses[i] = redact.Passage(e.Clause)
		}
	}
	return clauses
}

// Merge leaves each echo once, in its first place and as it was last found.
func Merge(echoes []Echo) (merged []Echo) {
	places := map[Echo]int{}
	for _, e := range echoes {
		key := Echo{Clause: e.Clause, Copy: e.Copy}
		if at, known := places[key]; known {
			merged[at] = e
		} else {
			places[key], merged = len(merged), append(merged, e)
		}
	}
	return merged
}

// Embed returns a vector for each text. It is called at most once for each text of a record.
type Embed func(texts []string) ([][]float32, error)

// Conversation follows one conversation. It is not safe for concurrent use.
type Conversation struct {
	m     *match.Matcher
	embed Embed
	memory
	company  bool            // someone besides the subject and an assistant has spoken
	answered map[string]bool // the other speakers since the subject last spoke
}

// New starts a conversation. embed may be nil; with it, echoes in other words are found too.
func New(m *match.Matcher, embed Embed) *Conversation {
	return &Conversation{m: m, embed: embed, memory: memory{words: map[string]use{}}, answered: map[string]bool{}}
}

// Next takes in a record and returns its echoes. The subject's own record has none, unless it holds
// other speakers' messages. The only errors are the embedder's.
func (c *Conversation) Next(r Record) (echoes []Echo, err error) {
	var parts []redact.Part
	for _, value := range r.Values {
		parts = append(parts, redact.Parts(c.m, value, r.Own)...)
	}
	// A title or a summary may stand before the messages that it was made from.
	slices.SortStableFunc(parts, func(a, b redact.Part) int { return derived(a) - derived(b) })
	seen, far := map[string]bool{}, c.outOfReach(parts)
	for i, p := range parts {
		if startsTurn(parts, i) {
			c.advance()
		}
		if far != nil && far[i] {
			continue
		}
		if p.Speaker == "" {
			p.Speaker = r.Owner
		}
		found, err := c.read(p)
		if err != nil {
			return nil, err
		}
		for _, e := range found {
			if !seen[e.Clause] {
				seen[e.Clause], echoes = true, append(echoes, Echo{Clause: strings.Clone(e.Clause), Repeats: e.Repeats})
			}
		}
	}
	return echoes, nil
}

func startsTurn(parts []redact.Part, i int) bool {
	return i == 0 || parts[i].Own != parts[i-1].Own || parts[i].Speaker != parts[i-1].Speaker
}

// outOfReach marks the parts of a long record that are more than a Window from its ends, and from any that
// may be the subject's. They are no echo, and are forgotten before they could bear on one.
func (c *Conversation) outOfReach(parts []redact.Part) []bool {
	if len(parts) <= 2*Window {
		return nil
	}
	turns, near := make([]int, len(parts)), []int{0}
	for i, p := range parts {
		if turns[i] = turns[max(i-1, 0)]; startsTurn(parts, i) {
			turns[i]++
		}
		if hit, _ := c.m.Screen([]byte(p.Text)); hit || p.Own || i == len(parts)-1 {
			near = append(near, turns[i])
		}
	}
	far := make([]bool, len(parts))
	for i, turn := range turns {
		at, _ := slices.BinarySearch(near, turn-Window-1)
		far[i] = near[at] > turn+Window+1
	}
	return far
}

func derived(p redact.Part) int {
	if p.Own || p.Speaker != "" {
		return 0
	}
	return 1
}

func (c *Conversation) read(p redact.Part) ([]Echo, error) {
	t := clause.Read(c.m, p.Text)
	if p.Own {
		for i := range t.Sentences {
			c.hear(t, &t.Sentences[i])
		}
		return nil, nil
	}
	if p.Speaker != "" && len(c.answered) < 2 {
		c.answered[p.Speaker] = true
	}
	c.company = c.company || p.Speaker != "" && !slices.Contains([]string{"assistant", "ai", "model", "bot", "system", "tool"}, p.Speaker)
	r := reply{Conversation: c, text: t, speaker: p.Speaker}
	for i := range t.Sentences {
		if s := &t.Sentences[i]; s.Turn {
			c.hear(t, s)
		} else {
			r.judge(s)
		}
	}
	err := r.paraphrases()
	return r.echoes, err
}

// hear takes in a sentence of the subject's.
func (c *Conversation) hear(t *clause.Text, s *clause.Sentence) {
	clear(c.answered)
	said := c.remember(t.Text[s.Start:s.End], true)
	terms := 0
	for i := range s.Clauses {
		cl := &s.Clauses[i]
		// What the subject asks or says of someone else is not theirs to have said first.
		theirs := t.OfAnother(cl) && !hasWriter(cl) || (hasReader(cl) || s.Question) && !hasWriter(cl) && !asksForHelp(cl)
		eachTerm(t, cl, func(term string, weight int) {
			if !theirs {
				terms++
				c.note(term, said, weight == telling)
			}
		})
	}
	said.compare = terms >= fewestTerms
}

func hasWriter(c *clause.Clause) bool {
	return slices.ContainsFunc(c.Words, func(w clause.Word) bool { return w.Writer() })
}

func hasReader(c *clause.Clause) bool {
	return slices.ContainsFunc(c.Words, func(w clause.Word) bool { return w.Reader() })
}
