// Package clause splits plain text into clauses, works out whom each clause is about, and removes clauses so
// that the rest still reads well. Its word lists come from package lang, and names come from package match.
// It does no I/O. "The subject" is the customer being erased; a sentence has a "grammatical subject".
//
//	t := clause.Read(matcher, text, clause.Context{})
//	t.MarkSubject() // sets Gone on each clause about the subject
//	cuts := t.Cuts()
package clause

import (
	"slices"
	"strings"

	"unrecall/internal/text/lang"
	"unrecall/internal/text/match"
)

// Who is the person that a word refers to.
type Who uint8

// The people that a word can refer to.
const (
	Nobody  Who = iota
	Subject     // the customer being erased
	Other       // another named person or organization
	Writer      // "I" or "the user", where that is not the subject
	Reader      // "you"
)

// Word is a word, or the whole of a party's name.
type Word struct {
	lang.Word
	Who  Who
	Name bool
	// Vocative is true if the name only addresses someone, as in "Thanks, Ilsa!"
	Vocative bool
	// Listener is true if this is the subject's name and the subject is only being told something, as Ilsa is
	// in "Tobin told Ilsa that he rows."
	Listener bool

	party *match.Other
	of    *Word // for a pronoun, the name that it refers to
}

// link is how a clause is connected to the previous clause.
type link uint8

const (
	independent link = iota // could be a sentence by itself
	predicate               // shares the previous clause's grammatical subject: "and bought a kayak"
	dependent               // needs the previous clause: "which was red"
)

// Clause is a part of a sentence. It excludes the conjunction and punctuation that join it to other clauses.
type Clause struct {
	Start, End int
	Words      []Word
	// Gone is true if the clause is marked for removal.
	Gone bool

	link  link
	kinds lang.Kind // the kinds of all its words together
	topic *Word     // the party that the clause is about, or nil
}

// Sentence is a sentence and its clauses, of which it has at least one.
type Sentence struct {
	match.Sentence
	Language *lang.Language
	Clauses  []Clause
	Question bool
	// Turn is true if the subject speaks this sentence in a transcript. Addressed is true if "you" in this
	// sentence means the subject.
	Turn, Addressed bool
	// Speaker is the name of the other party who speaks this sentence in a transcript, or empty. A label such
	// as "Tobin:" is not part of the sentence.
	Speaker string

	names []Word
}

// Context is what the surrounding conversation says about a text.
type Context struct {
	// Own is true if the subject wrote the text.
	Own bool
	// Language is the language of the previous texts, or nil.
	Language *lang.Language
	// Called holds the subject's nicknames, as they are written.
	Called []string
}

// Text is a plain text, split into sentences and clauses.
type Text struct {
	Context
	Text      string
	Sentences []Sentence
}

// Read splits a plain text into sentences and clauses. Escapes must already be decoded.
func Read(m *match.Matcher, text string, in Context) *Text {
	t := Outline(m, text, in)
	t.Split(m)
	return t
}

// Outline is the first half of Read. It finds the sentences and their languages, but gives them no clauses.
func Outline(m *match.Matcher, text string, in Context) *Text {
	all := m.Sentences(text)
	t := &Text{Context: in, Text: text, Sentences: make([]Sentence, len(all))}
	between, speakers := make([][]string, len(all)), t.takeLabels(all)
	for i, plain := range all {
		t.Sentences[i] = Sentence{Sentence: plain, Speaker: speakers[i]}
		t.Sentences[i].names, between[i] = t.names(plain)
	}
	t.Language = m.Languages().Of(in.Language, slices.Concat(between...)...)
	for i := range all {
		if t.Sentences[i].Language = t.Language; len(all) > 1 {
			t.Sentences[i].Language = m.Languages().Within(t.Language, between[i]...)
		}
	}
	return t
}

// Split is the second half of Read.
func (t *Text) Split(m *match.Matcher) {
	for i := range t.Sentences {
		s := &t.Sentences[i]
		s.Clauses = t.split(s, t.words(s, s.names))
		for k := range s.Clauses {
			c := &s.Clauses[k]
			for w := range c.Words {
				c.kinds |= c.Words[w].Kind
			}
		}
		last := &s.Clauses[len(s.Clauses)-1]
		s.Question = strings.ContainsAny(t.Text[last.End:s.End], "?？؟") || s.Language.Unspaced && len(last.Words) > 0 && last.last().Is(lang.Question)
	}
	t.resolve(m.Subject())
}

// names returns the parties' names in a sentence, in order, and the texts between them.
func (t *Text) names(s match.Sentence) (names []Word, between []string) {
	var found []Word
	add := func(start, end int, who Who, party *match.Other) {
		end = min(end, s.End)
		found = append(found, Word{Word: lang.Word{Start: start, End: end, Text: strings.ToLower(t.Text[start:end])}, Who: who, Name: true, party: party})
	}
	for _, m := range s.Mentions {
		add(max(m.Start, s.Start), m.End, Subject, nil)
	}
	for _, name := range t.Called {
		for start := range lang.Find(t.Text[s.Start:s.End], name) {
			add(s.Start+start, s.Start+start+len(name), Subject, nil)
		}
	}
	for i, p := range s.Parties {
		add(max(p.Start, s.Start), max(p.End, s.Start), Other, &s.Parties[i])
	}
	slices.SortStableFunc(found, func(a, b Word) int { return a.Start - b.Start })
	at := s.Start
	for _, w := range found {
		// If the subject's name is inside another party's longer name, end that name where the subject's name starts.
		if last := len(names) - 1; w.Start < at && w.Who == Subject && names[last].Who == Other {
			names[last].End, at = w.Start, w.Start
		}
		if w.Start >= at && w.End > w.Start {
			names, between, at = append(names, w), append(between, t.Text[at:w.Start]), w.End
		}
	}
	return names, append(between, t.Text[at:s.End])
}

func (t *Text) words(s *Sentence, names []Word) (words []Word) {
	words = make([]Word, 0, lang.Estimate(t.Text[s.Start:s.End]))
	plain := make([]lang.Word, 0, cap(words))
	for at := s.Start; ; at, names = names[0].End, names[1:] {
		end := s.End
		if len(names) > 0 {
			end = names[0].Start
		}
		plain = s.Language.Words(plain[:0], t.Text, at, end)
		for _, w := range plain {
			words = append(words, Word{Word: w})
		}
		if len(names) == 0 {
			return words
		}
		words = append(words, names[0])
	}
}

// gap returns the text between two words.
func (t *Text) gap(a, b *Word) string { return t.Text[a.End:b.Start] }

// possessive reports whether word k is followed by 's, or by a possessive particle such as the Japanese の.
func (t *Text) possessive(words []Word, k int) bool {
	after := t.Text[words[k].End:]
	return strings.HasPrefix(after, "'") || strings.HasPrefix(after, "’") || k+1 < len(words) && words[k+1].Is(lang.Of) && words[k+1].Start == words[k].End
}

func (c *Clause) last() *Word { return &c.Words[len(c.Words)-1] }

func (c *Clause) any(is func(w *Word) bool) bool {
	for k := range c.Words {
		if is(&c.Words[k]) {
			return true
		}
	}
	return false
}

// Has reports whether the clause has a word of any of these kinds.
func (c *Clause) Has(kinds lang.Kind) bool { return c.kinds&kinds != 0 }

// Topic returns whom the clause is about: the first party in it, or else the topic of the clause that it
// continues.
func (c *Clause) Topic() Who {
	if c.topic == nil {
		return Nobody
	}
	return c.topic.Who
}

// Follows reports whether the clause continues the previous clause and could not be a sentence by itself.
func (c *Clause) Follows() bool { return c.link != independent }

// Empty reports whether the clause has nothing but names and small talk.
func (c *Clause) Empty() bool { return !c.any((*Word).Says) }

// Says reports whether a word carries meaning, unlike "the" or "and". A name counts only if it is not a
// customer's name, because it may then be a place or a title.
func (w *Word) Says() bool {
	if w.Name {
		return w.Who == Other && !w.party.Listed && !w.Vocative
	}
	return !w.Is(lang.Stop)
}

// Terms calls visit with the comparable form, such as the stem, of each meaningful word. k is the word's
// index.
func (t *Text) Terms(s *Sentence, c *Clause, visit func(k int, term string)) {
	for k := range c.Words {
		parts := []lang.Word{c.Words[k].Word}
		if w := &c.Words[k]; !w.Says() {
			continue
		} else if w.Name {
			parts = s.Language.Words(nil, t.Text, w.Start, w.End)
		}
		for _, part := range parts {
			for term := range part.Terms {
				visit(k, term)
			}
		}
	}
}

// Unread reports whether the sentence is prose in a language that has no language file.
func (s *Sentence) Unread() bool { return s.Prose && s.Language == lang.Unknown }

// Shown returns clause k for display, with the conjunction before it and the punctuation after it.
func (t *Text) Shown(s *Sentence, k int) string {
	edge := func(k int) int { // where the punctuation after clause k ends
		if k+1 == len(s.Clauses) {
			return s.End
		}
		joint := t.Text[s.Clauses[k].End:s.Clauses[k+1].Start]
		if space := strings.IndexByte(joint, ' '); space >= 0 {
			return s.Clauses[k].End + space
		}
		return s.Clauses[k+1].Start
	}
	if k == 0 {
		return t.Text[s.Start:edge(0)]
	}
	return strings.TrimSpace(t.Text[edge(k-1):edge(k)])
}
