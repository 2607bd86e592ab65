package lang

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/unicode/norm"
)

// Word is a word in a text, or a phrase from a language's word lists.
type Word struct {
	Start, End int
	Text       string // in lower case
	Stem       string
	Kind       Kind
}

// Is reports whether the word has any of these kinds.
func (w *Word) Is(kinds Kind) bool { return w.Kind&kinds != 0 }

var unspacedScripts = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}

// unspaced returns the word's script if that script has no spaces between words, and otherwise nil.
func unspaced(word string) *unicode.RangeTable {
	if r, _ := utf8.DecodeRuneInString(word); r > unicode.MaxLatin1 {
		for _, script := range unspacedScripts {
			if unicode.Is(script, r) {
				return script
			}
		}
	}
	return nil
}

func fold(word string) string {
	if !isASCII(word) {
		word = norm.NFC.String(word)
	}
	return strings.ToLower(word)
}

func isASCII(word string) bool {
	for i := range len(word) {
		if word[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Estimate returns roughly how many words a text has, for sizing a slice.
func Estimate(text string) int { return strings.Count(text, " ") + 2 }

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// atoms yields the bounds of the words in a text, by Unicode's rules. Words are also split at apostrophes, so
// that the pronouns in "I'm" and "j'ai" are found. In Chinese and Japanese each character is an atom, except
// in katakana.
func atoms(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for tokens := words.FromString(text); tokens.Next(); {
			if tokens.Value() == " " { // fast path: half of all tokens are spaces
				continue
			}
			start, word := tokens.Start(), false
			for i, r := range tokens.Value() {
				if r != '\'' && r != '’' {
					word = word || isLetterOrDigit(r)
					continue
				}
				if word && !yield(start, tokens.Start()+i) {
					return
				}
				start, word = tokens.Start()+i+utf8.RuneLen(r), false
			}
			if word && !yield(start, tokens.End()) {
				return
			}
		}
	}
}

// Words appends the words of text[from:to] to all.
func (l *Language) Words(all []Word, text string, from, to int) []Word {
	plain := make([]Word, 0, Estimate(text[from:to]))
	for start, end := range atoms(text[from:to]) {
		plain = append(plain, Word{Start: from + start, End: from + end, Text: fold(text[from+start : from+end])})
	}
	for first := len(all); len(plain) > 0; {
		w, n := l.phrase(text, plain)
		var before *Word
		if plain = plain[n:]; len(all) > first && strings.TrimSpace(text[all[len(all)-1].End:w.Start]) == "" {
			before = &all[len(all)-1]
		}
		switch script := unspaced(w.Text); {
		case script == nil:
			l.describe(&w, text[w.Start:w.End], before)
		case w.Kind != 0:
		case script == unicode.Hiragana: // hiragana is used for particles and endings
			w.Kind = Stop
		case before != nil && before.Kind == 0 && unspaced(before.Text) == script: // unlisted characters in a row form one word
			before.End = w.End
			before.Text = text[before.Start:before.End]
			continue
		}
		all = append(all, w)
	}
	return all
}

// phrase returns the longest listed phrase at the start of atoms, or else the first atom. n is the number of
// atoms used.
func (l *Language) phrase(text string, atoms []Word) (w Word, n int) {
	w, n = atoms[0], 1
	if w.Kind = l.forms[w.Text]; strings.HasSuffix(text[:w.Start], "'") || strings.HasSuffix(text[:w.Start], "’") {
		w.Kind |= l.forms["'"+w.Text]
	}
	for key, k := w.Text, 1; k < len(atoms) && l.starts[key] && strings.Trim(text[atoms[k-1].End:atoms[k].Start], " '’-") == ""; k++ {
		if !l.Unspaced {
			key += "_"
		}
		if key += atoms[k].Text; l.forms[key] != 0 {
			w.End, w.Text, w.Kind, n = atoms[k].End, key, l.forms[key], k+1
		}
	}
	return w, n
}

// describe sets a word's stem, and adds the kinds that its stem or its ending is listed under. before is the
// previous word, or nil.
func (l *Language) describe(w *Word, written string, before *Word) {
	const longest = 60
	if kind := l.forms[written]; l.CapitalizesNouns && before != nil && kind != 0 {
		w.Kind = kind
	}
	if w.Stem = w.Text; w.Is(Stop) || len(w.Text) > longest {
		return
	}
	w.Stem = l.stem(w.Text)
	if w.Kind |= l.stems[w.Stem]; w.Is(Tells | Asks) { // an inflected form of a speech verb: "shares", "shared"
		w.Kind |= Verb
	}
	if utf8.RuneCountInString(w.Text) == 1 && w.Text[0] > '9' && w.Text[0] < utf8.RuneSelf {
		w.Kind |= Stop
	}
	if before != nil && before.Is(The|A|Preposition) {
		return // after "the", "a" or a preposition the word is a noun, whatever its ending
	}
	for i := range w.Text {
		if kind := l.byEnd[w.Text[i:]]; i > 1 && kind != 0 {
			// Only the first verb's ending shows the person ("I" or "you"), so ignore the person in a later word's ending.
			if before != nil && (!before.Is(Stop) || before.Is(Auxiliary|Verb)) {
				kind &^= I | You
			}
			w.Kind |= kind
			return
		}
	}
}

// Terms yields the forms used to compare the word: its stem or, in a script without spaces, each pair of
// characters. A stop word has no terms.
func (w *Word) Terms(yield func(string) bool) {
	switch script := unspaced(w.Text); {
	case w.Is(Stop):
	case script == nil:
		yield(w.Stem)
	case script == unicode.Katakana || utf8.RuneCountInString(w.Text) == 1:
		yield(w.Text)
	default:
		for runes, k := []rune(w.Text), 1; k < len(runes) && yield(string(runes[k-1:k+1])); k++ {
		}
	}
}

// Introduces reports whether a text ends in words such as "my name is", so that the next name is the writer's
// or the user's.
func (l *Language) Introduces(before string) bool {
	const longest = 40
	key := ""
	before = before[max(0, len(before)-longest):]
	for start, end := range atoms(before) {
		if key += "_" + fold(before[start:end]); strings.TrimSpace(before[end:]) != "" {
			continue
		}
		return slices.ContainsFunc(l.intros, func(intro string) bool {
			return strings.HasSuffix(key, "_"+intro) || l.Unspaced && strings.HasSuffix(before, intro)
		})
	}
	return false
}

// Find yields the offsets of word in text, except inside longer words.
func Find(text, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; word != "" && strings.Contains(text[from:], word); {
			start := from + strings.Index(text[from:], word)
			from = start + len(word)
			before, _ := utf8.DecodeLastRuneInString(text[:start])
			after, _ := utf8.DecodeRuneInString(text[from:])
			joins := func(r rune) bool {
				return isLetterOrDigit(r) && unspaced(string(r)) == nil && !unicode.Is(unicode.Hangul, r)
			}
			if !joins(before) && !joins(after) && !yield(start) {
				return
			}
		}
	}
}

// Closing returns a clause's ending that signals that the sentence continues, as Japanese verb forms do, and
// the ending to use instead if the clause becomes the last one.
func (l *Language) Closing(clause string) (ending, with string) {
	for e, w := range l.closings {
		if strings.HasSuffix(clause, e) && len(e) > len(ending) {
			ending, with = e, w
		}
	}
	return ending, with
}
