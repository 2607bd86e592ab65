// Package clause divides a plain text into clauses, says whom each tells of, and takes clauses out so that
// the rest still reads. It knows no language itself: every word list comes from package lang. It does no I/O.
//
//	t := clause.Read(matcher, text, clause.Context{})
//	t.MarkSubject() // sets Gone on each clause that tells of the subject
//	cuts := t.Cuts()
package clause

import (
	"slices"
	"strings"

	"unrecall/internal/text/lang"
	"unrecall/internal/text/match"
)

// Who is whom a word stands for.
type Who uint8

// The parties that a word can stand for.
const (
	Nobody  Who = iota
	Subject     // the person who is erased
	Other       // another party, by name
	Writer      // "I" or "the user", where that is not the subject
	Reader      // "you"
)

// Word is a word, or the whole of a party's name.
type Word struct {
	lang.Word
	Who  Who
	Name bool
	// Vocative is true of a name that only says who is spoken to: "Thanks, Ilsa!"
	Vocative bool
	// Listener is true of the subject's name where they are only told something: "Tobin told Ilsa that he rows."
	Listener bool

	party *match.Other
	of    *Word // the name that a pronoun stands for
}

// link is how a clause hangs on the one before it.
type link uint8

const (
	independent link = iota // it can stand as a sentence
	predicate               // it has the subject of the clause before: "and bought a kayak"
	dependent               // it cannot stand without that clause: "which was red"
)

// Clause is a part of a sentence, without the conjunction and the signs that join it to the others.
type Clause struct {
	Start, End int
	Words      []Word
	// Gone is true if it is to be taken out.
	Gone bool

	link  link
	kinds lang.Kind // of all its words
	topic *Word     // the party that it tells of, or nil
}

// Sentence is a sentence and its clauses, of which it has at least one.
type Sentence struct {
	match.Sentence
	Language *lang.Language
	Clauses  []Clause
	Question bool
	// Turn is true if it is in the subject's turn of a transcript, and Addressed if "you" is the subject in it.
	Turn, Addressed bool
	// Speaker is the other party whose turn of a transcript it is in, if any. Their label is no part of the sentence.
	Speaker string
}

// Context is what a conversation adds to a text.
type Context struct {
	// Own is true if the subject wrote the text.
	Own bool
	// Language is that of the texts before it, or nil.
	Language *lang.Language
	// Called holds the subject's nicknames, as they are written.
	Called []string
}

// Text is a plain text, divided.
type Text struct {
	Context
	Text      string
	Sentences []Sentence
}

// Read divides a plain text that has no escapes.
func Read(m *match.Matcher, text string, in Context) *Text {
	t, all := &Text{Context: in, Text: text}, m.Sentences(text)
	names, between := make([][]Word, len(all)), make([][]string, len(all))
	speakers := t.takeLabels(all)
	for i, s := range all {
		names[i], between[i] = t.names(s)
	}
	t.Language = m.Languages().Of(in.Language, slices.Concat(between...)...)
	for i, plain := range all {
		s := Sentence{Sentence: plain, Language: t.Language, Speaker: speakers[i]}
		if len(all) > 1 {
			s.Language = m.Languages().Within(t.Language, between[i]...)
		}
		s.Clauses = t.split(&s, t.words(&s, names[i]))
		for k, c := range s.Clauses {
			for _, w := range c.Words {
				s.Clauses[k].kinds |= w.Kind
			}
		}
		last := s.Clauses[len(s.Clauses)-1]
		s.Question = strings.ContainsAny(text[last.End:s.End], "?？؟") || s.Language.Unspaced && len(last.Words) > 0 && last.last().Is(lang.Question)
		t.Sentences = append(t.Sentences, s)
	}
	t.resolve(m.Subject())
	return t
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
		if last := len(names) - 1; w.Start < at && w.Who == Subject && names[last].Who == Other { // a mention inside a longer name
			names[last].End, at = w.Start, w.Start
		}
		if w.Start >= at && w.End > w.Start {
			names, between, at = append(names, w), append(between, t.Text[at:w.Start]), w.End
		}
	}
	return names, append(between, t.Text[at:s.End])
}

func (t *Text) words(s *Sentence, names []Word) (words []Word) {
	var plain []lang.Word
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

// gap returns what lies between two words.
func (t *Text) gap(a, b *Word) string { return t.Text[a.End:b.Start] }

// possessive reports whether word k is followed by 's, or by what a language has for that.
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

// Has reports whether the clause has a word of one of these lists.
func (c *Clause) Has(kinds lang.Kind) bool { return c.kinds&kinds != 0 }

// Topic returns whom the clause tells of: its first party, or that of the clause that it hangs on.
func (c *Clause) Topic() Who {
	if c.topic == nil {
		return Nobody
	}
	return c.topic.Who
}

// Follows reports whether the clause goes on with the one before it, and has no sentence of its own.
func (c *Clause) Follows() bool { return c.link != independent }

// Empty reports whether the clause has nothing but names and small talk.
func (c *Clause) Empty() bool { return !c.any((*Word).Says) }

// Says reports whether a word has content. A name does only if it is no customer's, since it may be a place or a title.
func (w *Word) Says() bool {
	if w.Name {
		return w.Who == Other && !w.party.Listed && !w.Vocative
	}
	return !w.Is(lang.Stop)
}

// Terms visits what the words with content are compared by.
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

// Unread reports whether the sentence is in a language that has no file.
func (s *Sentence) Unread() bool { return s.Prose && s.Language == lang.Unknown }

// Shown returns clause k with the conjunction before it and the signs after it.
func (t *Text) Shown(s *Sentence, k int) string {
	edge := func(k int) int { // where the signs after clause k end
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
