// Package repeat tells which parts of a derived text repeat a source, by the words that they share. It does no I/O.
package repeat

import (
	"cmp"
	"slices"
	"strings"

	"unrecall/internal/text/match"
)

// Share is the part that erased sources have in a record that was merged from several.
type Share struct {
	// Erased says of each of its sources, in the record's order, whether it goes.
	Erased []bool
	// Words are those of the sources that go.
	Words []uint32
}

// Without returns a text that joins what each source said, as the description of an entity in a graph
// does, without the parts of the erased sources. It reports false if the text is no such list.
//
// Nothing records which part is whose. A part is taken for an erased source's by the words that it has of
// that source and that no other part has, and by its place, if there are as many parts as sources.
func (s Share) Without(text string) (string, bool) {
	parts := strings.Split(text, match.Separator)
	erased := len(slices.DeleteFunc(slices.Clone(s.Erased), func(goes bool) bool { return !goes }))
	if len(parts) < 2 || erased == 0 || !strings.Contains(text, " ") {
		return text, false
	}
	// The list may stand under a heading, such as the entity's name.
	heading := ""
	if at := strings.LastIndexByte(parts[0], '\n') + 1; !strings.Contains(text[len(parts[0]):], "\n") {
		heading, parts[0] = parts[0][:at], parts[0][at:]
	}
	scores := s.scores(parts)
	order := make([]int, len(parts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	// Each source that stays keeps a part. One source may have several, which must then be nearly as plain a case as its first.
	most := max(len(parts)-(len(s.Erased)-erased), min(erased, len(parts)-1))
	gone := map[int]bool{}
	for rank, i := range order[:most] {
		gone[i] = scores[i] > 0 && (rank < erased || scores[i] >= scores[order[0]]/2)
	}
	var left []string
	for i, part := range parts {
		if !gone[i] {
			left = append(left, part)
		}
	}
	return heading + strings.Join(left, match.Separator), true
}

// scores says how likely each part is an erased source's. It is 0 where nothing speaks for that.
func (s Share) scores(parts []string) []float64 {
	const byPlace = 0.3
	words, uses := make([][]uint32, len(parts)), map[uint32]int{}
	for i, part := range parts {
		words[i] = Words(part)
		for _, word := range words[i] {
			uses[word]++
		}
	}
	scores := make([]float64, len(parts))
	for i := range parts {
		own := slices.DeleteFunc(words[i], func(word uint32) bool { return uses[word] > 1 })
		scores[i] = float64(Shared(own, s.Words)) / float64(max(len(own), 1))
		if len(parts) == len(s.Erased) && s.Erased[i] {
			scores[i] += byPlace
		}
	}
	return scores
}
