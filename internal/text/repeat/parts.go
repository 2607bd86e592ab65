// Package repeat finds which parts of a derived text repeat a source, by the words that they share. It does
// no I/O, and depends only on package match.
package repeat

import (
	"cmp"
	"slices"
	"strings"

	"unrecall/internal/text/match"
)

// Share describes the erased sources of a record that was merged from several sources.
type Share struct {
	// Erased says for each source, in the record's order, whether it is being erased.
	Erased []bool
	// Words are the word checksums of the erased sources.
	Words []uint32
}

// Without removes the erased sources' parts from a text that joins one part per source with <SEP>, such as an
// entity description in a graph. It returns false if the text is not such a list.
//
// Nothing records which part came from which source. A part is assigned to an erased source if its unique
// words occur in that source. Its position counts too, if there are as many parts as sources.
func (s Share) Without(text string) (string, bool) {
	parts := strings.Split(text, match.Separator)
	erased := len(slices.DeleteFunc(slices.Clone(s.Erased), func(goes bool) bool { return !goes }))
	if len(parts) < 2 || erased == 0 || !strings.Contains(text, " ") {
		return text, false
	}
	// The list may start with a heading line, such as the entity's name.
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
	// Leave one part for each remaining source. An erased source may have extra parts, but each must score at
	// least half as much as the best part.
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

// scores rates how likely each part is to come from an erased source. 0 means no evidence.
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
