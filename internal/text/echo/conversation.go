package echo

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"unrecall/internal/text/clause"
	"unrecall/internal/text/lang"
	"unrecall/internal/text/match"
	"unrecall/internal/text/redact"
)

// Conversation follows one conversation. It is not safe for concurrent use.
type Conversation struct {
	// Called holds the subject's nicknames so far. A caller may carry them from one conversation to the next.
	Called []string
	// once holds the words that they have been called only once.
	once []string

	m        *match.Matcher
	language *lang.Language
	memory
	company   bool     // someone besides the subject and an assistant has spoken
	answered  []string // the other speakers since the subject last spoke, up to two
	asked     bool     // the subject's last turn ended with a question
	ownTalk   bool     // since then, another speaker has begun to tell of their own affairs
	ownClause bool     // the last clause with content in this text did so
}

// New starts a conversation.
func New(m *match.Matcher) *Conversation {
	return &Conversation{m: m, memory: memory{words: map[string]use{}}}
}

// Line is one text of a record, in the clauses that a reader is shown.
type Line struct {
	Speaker string // empty if nobody owns it
	// Subject is true if the subject said it, and Near if they spoke within the Window before it.
	Subject, Near bool
	Pieces        []Piece
}

// Piece is a clause, with what the rules make of it.
type Piece struct {
	// Shown is the clause with the words and signs around it.
	Shown string
	// Echo is what takes it out.
	Echo    Echo
	Verdict Verdict
}

// Verdict is what the rules know of a clause.
type Verdict uint8

// The verdicts. Only the first three leave the clause to a reader.
const (
	Unknown  Verdict = iota // they can only guess
	Subjects                // it goes, and has the subject's words
	Others                  // it stays, and tells of its writer or another party
	Empty                   // it says nothing
	Mention                 // it goes in any case, since it names the subject
)

// Next takes in a record and returns its echoes. The subject's own record has none, unless it holds other speakers' messages.
func (c *Conversation) Next(r Record) []Echo {
	echoes, _ := c.Lines(r)
	return echoes
}

// Lines is Next, and also returns the record as a reader is to see it.
func (c *Conversation) Lines(r Record) (echoes []Echo, lines []Line) {
	c.each(r, func(t *clause.Text, p redact.Part) {
		if c.ownClause = false; !p.Own {
			echoes = append(echoes, c.nicknames(t)...)
			t.MarkSubject()
		}
		for i := range t.Sentences {
			s := &t.Sentences[i]
			own, speaker := p.Own || s.Turn, cmp.Or(s.Speaker, p.Speaker)
			if i == 0 || lines[len(lines)-1].Subject != own || lines[len(lines)-1].Speaker != speaker {
				lines = append(lines, Line{Speaker: speaker, Subject: own, Near: c.heard()})
			}
			line := &lines[len(lines)-1]
			if line.Subject {
				c.hear(t, s)
				line.Pieces = append(line.Pieces, Piece{Shown: t.Text[s.Start:s.End], Verdict: Empty})
				continue
			}
			c.speaks(speaker)
			found, pieces := c.judge(t, s, speaker)
			echoes, line.Pieces = append(echoes, found...), append(line.Pieces, pieces...)
		}
	})
	return Merge(echoes), lines
}

// each visits the texts of a record, divided, in the order in which they were said.
func (c *Conversation) each(r Record, visit func(*clause.Text, redact.Part)) {
	var parts []redact.Part
	for _, value := range r.Values {
		parts = append(parts, redact.Parts(c.m, value, r.Own)...)
	}
	// A title or a summary may stand before the messages that it was made from.
	slices.SortStableFunc(parts, func(a, b redact.Part) int { return derived(a) - derived(b) })
	far := c.outOfReach(parts)
	for i, p := range parts {
		if startsTurn(parts, i) {
			c.now++
		}
		if far != nil && far[i] {
			continue
		}
		if p.Speaker = cmp.Or(p.Speaker, r.Owner); !p.Own {
			c.speaks(p.Speaker)
		}
		t := c.read(p)
		if !p.Own {
			if names := c.calls(t); len(names) > 0 {
				t = c.read(p, names...)
			}
		}
		if slices.ContainsFunc(t.Sentences, func(s clause.Sentence) bool { return s.Prose }) {
			c.language = t.Language
		}
		visit(t, p)
	}
}

// speaks notes that someone other than the subject has a turn.
func (c *Conversation) speaks(speaker string) {
	if speaker != "" && len(c.answered) < 2 && !slices.Contains(c.answered, speaker) {
		c.answered = append(c.answered, speaker)
	}
	c.company = c.company || speaker != "" && !isAssistant(speaker)
}

func (c *Conversation) read(p redact.Part, called ...string) *clause.Text {
	return clause.Read(c.m, p.Text, clause.Context{Language: c.language, Called: append(called, c.Called...)})
}

// isAssistant reports whether a message's role is that of a model or its tools.
func isAssistant(speaker string) bool {
	return slices.Contains([]string{"assistant", "ai", "model", "bot", "system", "tool"}, speaker)
}

// answering reports whether a text answers the subject: nobody but its writer has spoken since they did.
func (c *Conversation) answering(t *clause.Text) bool {
	return c.heard() && len(c.answered) < 2 && !t.AddressesOther()
}

// calls returns what a text calls the subject, as in "Thanks, Deb!" Such a word counts in later texts too if it is the start
// of one of their names, or once it has been used twice: "Wow, Paris!" looks just like a greeting.
func (c *Conversation) calls(t *clause.Text) (names []string) {
	const most, shortest = 20, 2
	for w, greeted := range t.Vocatives {
		name := strings.Clone(t.Text[w.Start:w.End])
		short := utf8.RuneCountInString(name) >= shortest &&
			slices.ContainsFunc(strings.Fields(strings.ToLower(c.m.Subject().Name)), func(part string) bool { return strings.HasPrefix(part, w.Text) })
		if u, known := c.lookup(w.Stem); !short && (!greeted || !c.answering(t) || known && u.source == "") || len(c.Called)+len(c.once) >= most {
			continue
		}
		if names = append(names, name); short || slices.Contains(c.once, name) {
			c.Called = append(c.Called, name)
		} else {
			c.once = append(c.once, name)
			c.note(w.Stem, c.latest)
		}
	}
	return names
}

// nicknames returns an echo for each of the subject's nicknames that a text has.
func (c *Conversation) nicknames(t *clause.Text) (echoes []Echo) {
	for _, name := range t.Called {
		for range lang.Find(t.Text, name) {
			echoes = append(echoes, Echo{Clause: name, Repeats: c.latest, Nickname: true})
			break
		}
	}
	return echoes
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
