package cases

import (
	"hash/fnv"
	"math"
	"slices"
	"strings"
	"unicode"

	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/text/match"
)

const (
	// alikeFrom is the share of their words that two texts must have in common.
	alikeFrom = 0.7
	// sketches is how many buckets a text is filed in. Two that are just alike meet in one 99 times in 100.
	sketches = 7
	// maxRivals bounds how many groups of one bucket a text is compared with.
	maxRivals = 8
)

// likeness returns what the members of any group share, the words that those of like texts mostly do, and what redaction takes.
// For echoes, the conversation takes the place of the text.
func (v *view) likeness(s scene) (form string, set []uint64, lost uint32) {
	it := s.head.Item
	if s.head.body.Excerpt != "" || len(s.edits) > 0 {
		return erasure.ItemID(it.N), nil, 0
	}
	redact, text := v.effect(s, erasure.Redact), strings.Join(record.Texts(&s.head.body.Record, v.collection(it)), "\n")
	if it.OnlyEchoes() && it.Refusal == "" {
		return "echo" + v.outcomes(s, redact), []uint64{checksum(it.Conversation())}, loss(redact, text)
	}
	return v.form(it, text) + "\x00" + v.outcomes(s, redact), words(text, it.Facts.Others), loss(redact, text)
}

func checksum(text string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text)) // a hash never fails
	return hash.Sum64()
}

// form is an item's collection, its reasons, and the words that matched.
func (v *view) form(it *plan.Item, text string) string {
	matched := slices.Clone(it.Facts.Forms)
	if it.Facts.Certain {
		for _, span := range v.matcher.Find(text) {
			matched = append(matched, match.Fold(text[span.Start:span.End]))
		}
	}
	slices.Sort(matched)
	place := []string{it.Destination, it.Collection, string(it.Class), it.Refusal}
	return strings.Join(slices.Concat(place, it.Why, slices.Compact(matched)), "\x00")
}

// words is the sorted set of a text's words, but for numbers and other parties' names, in which
// texts made from one template differ.
func words(text string, others []string) []uint64 {
	for _, other := range others {
		text = strings.ReplaceAll(text, other, " ")
	}
	var set []uint64
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }) {
		if strings.ContainsFunc(word, unicode.IsNumber) && len(word) == len([]rune(word)) { // unspaced scripts run on past a number
			continue
		}
		set = append(set, checksum(word))
	}
	slices.Sort(set)
	return slices.Compact(set)
}

// grouper compares a text with the first text of a few likely groups, found by MinHash. A member
// is thus always like the text that stands for its group, and never only like another member.
type grouper struct {
	forms   map[string]*cluster
	buckets map[bucket][]*cluster
}

type cluster struct {
	first int32
	size  int
	words []uint64
}

type bucket struct {
	form   int32
	sketch [2]uint64
}

func (g *grouper) place(n int32, form string, words []uint64) (byText, byForm int32) {
	same := g.forms[form]
	if same == nil || same.size == erasure.MaxItems { // one review can list no more
		same = &cluster{first: n}
		g.forms[form] = same
	}
	same.size++
	var buckets [sketches]bucket
	for i := range buckets {
		buckets[i] = bucket{same.first, [2]uint64{least(words, 2*i), least(words, 2*i+1)}}
		for _, rival := range g.buckets[buckets[i]] {
			if alike(words, rival.words) {
				return rival.first, same.first
			}
		}
	}
	own := &cluster{first: n, words: words}
	for _, b := range buckets {
		if len(g.buckets[b]) < maxRivals {
			g.buckets[b] = append(g.buckets[b], own)
		}
	}
	return n, same.first
}

// least is the smallest of the words under the nth of a family of shuffles.
func least(words []uint64, n int) uint64 {
	const golden = 0x9e3779b97f4a7c15
	smallest := uint64(math.MaxUint64)
	for _, word := range words {
		x := (word + uint64(n)*golden) * golden
		smallest = min(smallest, (x^x>>32)*golden)
	}
	return smallest
}

func alike(a, b []uint64) bool {
	shared := 0
	for _, word := range a {
		if _, found := slices.BinarySearch(b, word); found {
			shared++
		}
	}
	return float64(shared) >= alikeFrom*float64(len(a)+len(b)-shared)
}
