package scope

import (
	"cmp"
	"slices"
	"strings"

	"unrecall/internal/config"
	"unrecall/internal/text/echo"
	"unrecall/internal/text/lang"
)

// words are the sorted stems of a text's meaningful words.
type words []string

func (w words) has(stem string) bool {
	_, found := slices.BinarySearch(w, stem)
	return found
}

func (w words) among(others words) words {
	return slices.DeleteFunc(slices.Clone(w), func(stem string) bool { return !others.has(stem) })
}

func stems(language *lang.Language, text string) (all words) {
	for _, w := range language.Words(nil, text, 0, len(text)) {
		if !w.Is(lang.User) {
			all = slices.AppendSeq(all, w.Terms)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// languageOf detects a text's language. It prefers the forgotten text's language, since a few words may fit
// several.
func (s *Search) languageOf(text string) *lang.Language {
	return s.Nobody.Matcher.Languages().Within(s.language, text)
}

// words returns the words of some texts, without the speakers' names.
func (s *Search) words(texts ...string) words {
	text := strings.Join(texts, "\n")
	return s.wordsIn(s.languageOf(text), text)
}

func (s *Search) wordsIn(language *lang.Language, text string) words {
	return slices.DeleteFunc(stems(language, text), stems(language, s.names).has)
}

// corpus is an index of records' texts by word.
type corpus struct {
	texts [][]string
	words []words
	with  map[string][]int
}

// index adds the texts of one record to a corpus, which may be nil.
func (s *Search) index(c *corpus, texts ...string) *corpus {
	if c == nil {
		c = &corpus{with: map[string][]int{}}
	}
	its := s.words(texts...)
	for _, stem := range its {
		c.with[stem] = append(c.with[stem], len(c.texts))
	}
	c.texts, c.words = append(c.texts, texts), append(c.words, its)
	return c
}

// closest finds the record that has the most words of w, and returns its texts and the shared words.
func (c *corpus) closest(w words) (texts []string, shared words) {
	if c == nil {
		return nil, nil
	}
	counts, best := map[int]int{}, -1
	for _, stem := range w {
		for _, i := range c.with[stem] {
			if counts[i]++; counts[i] > counts[best] {
				best = i
			}
		}
	}
	if best < 0 {
		return nil, nil
	}
	return c.texts[best], w.among(c.words[best])
}

// most returns the largest number of words of w that any one record has.
func (c *corpus) most(w words) int {
	_, shared := c.closest(w)
	return len(shared)
}

// lacks counts the words of w that no record in the corpus has.
func (c *corpus) lacks(w words) int {
	return len(slices.DeleteFunc(slices.Clone(w), func(stem string) bool { return c != nil && c.with[stem] != nil }))
}

// nearness is how likely it is that a record was generated from the forgotten text.
type nearness int

const (
	unrelated nearness = iota // the record is older, or in another conversation
	related                   // the record links to the text, or nothing rules it out
	beside                    // same conversation, so all its other possible sources are known
)

// weighing holds the texts that one record is compared with. lost is the forgotten text. The others stay, and
// could also explain the record's words: its declared sources, its conversation's messages (near), its own
// owner's messages there (own), all of the owner's messages (all), and messages that say the same as the
// forgotten text (twins).
type weighing struct {
	lost, declared, near, own, all, twins *corpus
	nearness
}

// supported reports whether texts that stay explain the words that a text shares with the forgotten text. its
// are all the text's words.
func (w weighing) supported(its, shared words) bool {
	switch rival := w.near.most(its); {
	case 2*w.declared.most(shared) >= len(shared), w.own.most(shared) == len(shared), w.twins.most(shared) == len(shared):
		return true
	case w.nearness == beside: // compare only with this conversation, since a long history contains almost any two words
		return rival > len(shared) && w.near.lacks(shared) < 2 || rival == len(shared) && w.own.lacks(shared) == 0
	case w.nearness == unrelated:
		return rival >= len(shared) || w.all.most(its) >= len(shared) || w.near.lacks(shared) == 0
	default:
		return rival >= len(shared) || w.all.most(shared) == len(shared)
	}
}

// source returns the forgotten text that a text with these words was generated from, if any. A nearer record
// needs fewer shared words.
func (w weighing) source(its words) (string, bool) {
	texts, shared := w.lost.closest(its)
	percent := map[nearness]int{unrelated: 60, related: 40, beside: 20}[w.nearness]
	if len(shared) == 0 || len(shared) < min(2, len(its)) || 100*len(shared) < percent*len(its) || w.supported(its, shared) {
		return "", false
	}
	return texts[0], true
}

// repeats returns the clauses of a record that repeat the forgotten text, and that no remaining text
// explains.
func (s *Search) repeats(x row, w weighing) (echoes []echo.Echo) {
	for _, p := range partsOf(x) {
		if p.by != person {
			echoes = append(echoes, s.repeatsIn(x, p.text, w)...)
		}
	}
	return echoes
}

func (s *Search) repeatsIn(x row, text string, w weighing) (echoes []echo.Echo) {
	whole := s.words(text)
	if w.lost.most(whole) == 0 {
		return nil
	}
	for _, at := range s.Nobody.Matcher.Sentences(text) {
		sentence := text[at.Start:at.End]
		language := s.languageOf(sentence)
		from, made := w.source(s.wordsIn(language, sentence))
		for _, piece := range echo.OwnLines(s.Nobody.Matcher, asRecord([]string{sentence}, false))[0].Pieces {
			e, its := piece.Echo, s.wordsIn(language, piece.Echo.Clause)
			texts, shared := w.lost.closest(its)
			_, alone := w.source(its)
			switch {
			case len(shared) == 0:
			// Another person's record may be about that person, so keep the sentence unless it clearly repeats the forgotten text.
			case x.other && (!made || len(echo.Repeats(s.matcher, texts, asRecord([]string{sentence}, false))) == 0):
			case alone && len(its) > 1, made && 3*len(shared) >= len(its) && !w.supported(its, shared),
				// A summary comes only from its conversation, so words that no remaining message has must be from the forgotten text.
				w.nearness == beside && !x.own && 2*len(shared) >= len(its) && w.near.lacks(shared) == len(shared):
				// A short sentence may be misdetected as an unknown language, so check the forgotten text's
				// language too.
				e.Repeats, e.Unread = cmp.Or(from, texts[0]), language == lang.Unknown && s.languageOf(texts[0]) == lang.Unknown
				echoes = append(echoes, e)
			}
		}
	}
	label := x.c.Layer != config.Content || len(x.c.Vectors) > 0
	if from, made := w.source(whole); len(echoes) == 0 && label && made && w.nearness != unrelated && w.lost.most(whole) == len(whole) {
		return []echo.Echo{{Clause: text, Repeats: from, Copy: true}} // a label such as an entity's name is removed whole
	}
	return echoes
}

// unsupported returns the copies and echoes that consist mostly of forgotten words, and that no remaining
// text explains.
func (s *Search) unsupported(echoes []echo.Echo, w weighing) []echo.Echo {
	return slices.DeleteFunc(echoes, func(e echo.Echo) bool {
		its := s.words(e.Clause)
		_, shared := w.lost.closest(its)
		return len(shared) == 0 || 2*len(shared) < len(its) || w.supported(its, shared)
	})
}
