package lang

import (
	"embed"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

//go:embed files/*.yaml
var files embed.FS

// Set is the languages that have a file. It is safe for concurrent use.
type Set struct {
	languages []*Language
	// listedBy maps a word to a bit for each language that lists it. The higher bits are for the lookalikes.
	listedBy map[string]uint64
}

// MaxAdded is how many files a config may add.
const MaxAdded = 30

// BuiltIn returns the languages that come with Unrecall. English is first, since a tie goes to the first.
var BuiltIn = sync.OnceValue(func() *Set {
	var all []*Language
	for code := range strings.FieldsSeq("en de fr es pt it nl zh ja ko") {
		data, _ := files.ReadFile("files/" + code + ".yaml") // Parse fails below if the file is missing
		l, err := Parse(data)
		if err != nil {
			panic(fmt.Sprintf("the built-in language %s: %v", code, err))
		}
		all = append(all, l)
	}
	return new(Set).With(all...)
})

// With returns a set with more languages. A new language replaces an existing one with the same code.
func (s *Set) With(more ...*Language) *Set {
	with := &Set{languages: slices.Clone(s.languages), listedBy: map[string]uint64{}}
	for _, l := range more {
		if at := with.index(l.Code); at >= 0 {
			with.languages[at] = l
		} else {
			with.languages = append(with.languages, l)
		}
	}
	with.languages = with.languages[:min(len(with.languages), 64-len(lookalikes))]
	for i, l := range with.languages {
		for form := range l.forms {
			if with.listedBy[form] |= 1 << i; l.Unspaced {
				for _, r := range form {
					with.listedBy[string(r)] |= 1 << i
				}
			}
		}
	}
	for i, code := range lookalikes {
		for _, word := range libraryStopWords(code) {
			if with.index(code) < 0 {
				with.listedBy[word] |= 1 << (len(with.languages) + i)
			}
		}
	}
	return with
}

func (s *Set) index(code string) int {
	return slices.IndexFunc(s.languages, func(l *Language) bool { return l.Code == code })
}

// Of returns the language that lists the most words of a text. pieces are the parts of the text between
// names. If the words do not decide, it returns likely, or English if likely is nil.
func (s *Set) Of(likely *Language, pieces ...string) *Language { return s.choose(likely, 0, pieces) }

// Within returns the language of one sentence. That is the whole text's language, unless another fits much
// better.
func (s *Set) Within(text *Language, pieces ...string) *Language { return s.choose(text, 1, pieces) }

// choose picks the language with the best score. The likely language gets headStart extra points.
func (s *Set) choose(likely *Language, headStart int, pieces []string) *Language {
	words := sample(pieces)
	var listed [64]int
	for _, word := range words {
		for by := s.listedBy[word]; by != 0; by &= by - 1 {
			listed[bits.TrailingZeros64(by)]++
		}
	}
	best, most := 0, -len(words)-1
	for i, l := range s.languages {
		score := listed[i]
		if l == likely {
			score += headStart
		}
		for _, word := range words {
			if score >= most && !l.spells(word) {
				score--
			}
		}
		if score > most || score == most && (l == likely || score > 0 && s.languages[best] != likely && l.familiar(words) > s.languages[best].familiar(words)) {
			best, most = i, score
		}
	}
	l, lookalike := s.languages[best], slices.Max(listed[len(s.languages):])
	const fewestWords, share = 5, 4 // a text of 5 or more words is Unknown if under 1/4 are listed and under 1/2 are familiar
	switch {
	case most < 0, lookalike > max(most, 1) && (lookalike > most+1 || lookalike > l.familiar(words)), likely == Unknown && most <= max(lookalike, 1)+headStart:
		return Unknown
	case len(words) >= fewestWords && !l.Unspaced && listed[best]*share < len(words) && l.familiar(words)*2 < len(words):
		return Unknown
	}
	return l
}

// sample returns the first words of a text in lower case. It skips words with a digit, and words that may be
// names.
func sample(pieces []string) (words []string) {
	const enough = 60
	words = make([]string, 0, enough/2)
	for _, piece := range pieces {
		last := 0
		for start, end := range atoms(piece) {
			word := piece[start:end]
			first, _ := utf8.DecodeRuneInString(word)
			opens := last == 0 || strings.ContainsFunc(piece[last:start], func(r rune) bool { return strings.ContainsRune(".!?", r) || unicode.IsControl(r) })
			if last = end; (opens || !unicode.IsUpper(first)) && !strings.ContainsFunc(word, func(r rune) bool { return r >= '0' && r <= '9' || r == '_' || r == '.' }) {
				if words = append(words, fold(word)); len(words) == enough {
					return words
				}
			}
		}
	}
	return words
}

// familiar counts the words that are in the language's lists, or have one of its usual endings.
func (l *Language) familiar(words []string) (n int) {
	for _, word := range words {
		if l.forms[word] != 0 || l.ending(word) != "" || l.stems[l.stem(word)] != 0 {
			n++
		}
	}
	return n
}

// Names returns the names of the languages.
func (s *Set) Names() (names []string) {
	for _, l := range s.languages {
		names = append(names, l.Name)
	}
	return names
}
