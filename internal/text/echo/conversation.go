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

// Conversation finds the echoes (clauses that repeat what the subject said) in one conversation, record by record. It
// is not safe for concurrent use.
type Conversation struct {
	// Called holds the subject's nicknames so far. A caller may carry them from one conversation to the next.
	Called []string
	// once holds possible nicknames that have been used only once so far.
	once []string

	m        *match.Matcher
	language *lang.Language
	memory
	company   bool     // someone besides the subject and an assistant has spoken
	answered  []string // who has spoken since the subject last spoke, at most two
	asked     bool     // the subject's last turn ended with a question
	ownTalk   bool     // since then, another speaker has started talking about themselves
	ownClause bool     // the last meaningful clause in this text was about someone else
}

// New returns an empty Conversation that looks for echoes of m's subject.
func New(m *match.Matcher) *Conversation {
	return &Conversation{m: m, memory: memory{words: map[string]use{}}}
}

// Line is one speaker's text in a record, split into the clauses that the reader (a language model) is shown.
type Line struct {
	Speaker string // empty if the text has no known writer
	// Subject is true if the subject said this line. Near is true if the subject spoke within the Window
	// before it.
	Subject, Near bool
	Pieces        []Piece
}

// Piece is a clause and the rules' verdict on it.
type Piece struct {
	// Shown is the clause with its conjunction and punctuation.
	Shown string
	// Echo is the echo to record if the clause is to be removed.
	Echo    Echo
	Verdict Verdict
}

// Verdict is what the rules concluded about a clause.
type Verdict uint8

// The verdicts. If a language model is configured, it is asked for a second opinion on Unknown, Subjects and Others clauses only.
const (
	Unknown  Verdict = iota // the rules can only guess
	Subjects                // removed, because it repeats the subject's words
	Others                  // kept, because it is about its writer or another party
	Empty                   // has no meaningful words
	Mention                 // always removed, because it names the subject
)

// Next reads the next record and returns its echoes. The subject's own record has none, unless it also holds
// other speakers' messages.
func (c *Conversation) Next(r Record) []Echo {
	echoes, _ := c.Lines(r)
	return echoes
}

// Lines is like Next, and also returns the lines to show to the language model.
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
				lines = append(lines, Line{Speaker: speaker, Subject: own, Near: c.spokeRecently()})
			}
			line := &lines[len(lines)-1]
			if line.Subject {
				c.noteSubject(t, s)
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

// each visits the texts of a record, split into clauses, in the order in which they were said.
func (c *Conversation) each(r Record, visit func(*clause.Text, redact.Part)) {
	var parts []redact.Part
	for _, value := range r.Values {
		parts = append(parts, redact.Parts(c.m, value, r.Own)...)
	}
	// Put titles and summaries after the messages that they were made from, even if they are stored first.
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

// answering reports whether a text replies to the subject: only its writer has spoken since the subject did.
func (c *Conversation) answering(t *clause.Text) bool {
	return c.spokeRecently() && len(c.answered) < 2 && !t.AddressesOther()
}

// calls returns the nicknames that a text uses for the subject, as in "Thanks, Deb!" A nickname is remembered
// for later texts only if it is the start of the subject's name or is used twice, because "Wow, Paris!" also
// looks like a greeting.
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

// outOfReach marks the parts of a long record that can be skipped: those more than a Window away from both
// ends and from every part that may be the subject's. They cannot be echoes, and cannot affect one.
func (c *Conversation) outOfReach(parts []redact.Part) []bool {
	if len(parts) <= 2*Window {
		return nil
	}
	turns, near := make([]int, len(parts)), []int{0}
	for i, p := range parts {
		if turns[i] = turns[max(i-1, 0)]; startsTurn(parts, i) {
			turns[i]++
		}
		if c.m.MayMention([]byte(p.Text)) || p.Own || i == len(parts)-1 {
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
