package fingerprint

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Locator finds known passages in a text, whatever their case, accents, spacing and punctuation there.
type Locator struct {
	// starts maps the print of a few words to the rest of each passage from those words on.
	starts map[Print][]tail
}

type tail struct {
	words []word
	whole bool
}

// leastPart is the fewest words of a passage that can match without the rest of the passage.
const leastPart = 3

// NewLocator returns a Locator that finds these passages in other texts.
func NewLocator(passages []string) Locator {
	const mostAlike = 8 // bounds the work on a text that repeats itself
	l := Locator{map[Print][]tail{}}
	for _, passage := range passages {
		words := split(nil, nil, passage)
		for i := 0; i == 0 && len(words) > 0 || i+leastPart <= len(words); i++ {
			p := printOf(words[i:min(len(words), i+leastPart)])
			alike := l.starts[p]
			if (i == 0 || len(alike) < mostAlike) && !slices.ContainsFunc(alike, func(t tail) bool { return t.whole && slices.Equal(t.words, words[i:]) }) {
				l.starts[p] = append(alike, tail{words[i:], i == 0})
			}
		}
	}
	return l
}

// Place is the position of a passage in a text.
type Place struct {
	Span
	// Alone is true if the passage consists of whole sentences. The span then includes the final punctuation.
	Alone bool
}

// Find returns the places of the passages, in order. It also finds what an earlier edit left of a passage:
// eight of its words in a row, or three that form a whole sentence and are not just a name.
func (l Locator) Find(text []byte) (places []Place) {
	var p parsed
	for offset, window := range windows(view(text)) {
		p.parse(window)
		for i := 0; i < len(p.words); i++ {
			at := stretch{i, l.reach(&p, i)}
			if at.to == i {
				continue
			}
			place := p.place(at)
			place.Start, place.End = place.Start+offset, place.End+offset
			// Merge with earlier places, since windows overlap.
			for last := len(places) - 1; last >= 0 && place.Start < places[last].End; last-- {
				place.Start, place.End = min(place.Start, places[last].Start), max(place.End, places[last].End)
				places = places[:last]
			}
			places, i = append(places, place), at.to-1
		}
	}
	return places
}

// reach returns the end of the longest passage that starts at word i, or i.
func (l Locator) reach(p *parsed, i int) (end int) {
	const longPart = 16
	end = i
	for first := 1; first <= leastPart && i+first <= len(p.words); first++ {
		for _, t := range l.starts[printOf(p.words[i:i+first])] {
			n := 0
			for n < len(t.words) && i+n < len(p.words) && t.words[n] == p.words[i+n] {
				n++
			}
			size := sizeOf(t.words[:n])
			if t.whole && n == len(t.words) || size >= longPart || size >= 2*leastPart && p.opens(i) && p.opens(i+n) && !p.isName(stretch{i, i + n}) {
				end = max(end, i+n)
			}
		}
	}
	return end
}

// isName reports whether every word in s starts with a capital, and the text is not all capitals.
func (p *parsed) isName(s stretch) bool {
	text := p.textOf(s)
	return text != strings.ToUpper(text) && !slices.ContainsFunc(p.spans[s.from:s.to], func(word Span) bool {
		first, _ := utf8.DecodeRuneInString(p.text[word.Start:])
		return !unicode.IsUpper(first)
	})
}

func (p *parsed) place(at stretch) Place {
	place := Place{Span: Span{p.spans[at.from].Start, p.spans[at.to-1].End}}
	before := p.gap(at.from)
	opening := len(before) - len(strings.TrimRight(before, "¿¡"))
	// A passage in quotation marks or brackets needs a placeholder, so it does not count as Alone.
	enclosed := strings.ContainsFunc(before[strings.LastIndexFunc(before, unicode.IsSpace)+1:], func(r rune) bool {
		return unicode.In(r, unicode.Quotation_Mark, unicode.Ps)
	})
	if place.Alone = p.opens(at.from) && p.opens(at.to) && !enclosed; place.Alone {
		place.Start, place.End = place.Start-opening, p.closing(at.to)
	}
	return place
}
