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
	// alikeFrom is the fraction of their words that two texts must share to be in one group.
	alikeFrom = 0.7
	// sketches is the number of MinHash buckets that each text is put in. With seven, two texts
	// that only just reach alikeFrom share a bucket 99 times in 100.
	sketches = 7
	// maxRivals is the most groups that one bucket holds, which limits the comparisons for each
	// text.
	maxRivals = 8
)

// likeness is what an item is grouped by.
type likeness struct {
	// form must be equal within a group.
	form string
	// words has the hashes of the item's words, which must mostly be equal. For an echo it has the hash of the conversation instead.
	words []uint64
	// lost is a hash of the words that redaction removes.
	lost uint32
}

// likeness may be called for several scenes at once.
func (v *view) likeness(s *scene) likeness {
	it := s.head.Item
	if s.head.body.Excerpt != "" || len(s.edits) > 0 {
		return likeness{form: erasure.ItemID(it.N)}
	}
	redact, text := v.effect(*s, erasure.Redact), strings.Join(record.Texts(&s.head.body.Record, v.collection(it)), "\n")
	if it.OnlyEchoes() && it.Refusal == "" {
		return likeness{"echo" + v.outcomes(*s, redact), []uint64{checksum(it.Conversation())}, loss(redact, text)}
	}
	return likeness{v.form(it, text) + "\x00" + v.outcomes(*s, redact), words(text, it.Facts.Others), loss(redact, text)}
}

func checksum(text string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text)) // a hash never fails
	return hash.Sum64()
}

// form returns a key made of an item's collection, its reason codes, and the words that matched.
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

// words returns the sorted hashes of a text's words. It leaves out numbers and other customers'
// names, so that texts made from one template get the same set.
func words(text string, others []string) []uint64 {
	for _, other := range others {
		text = strings.ReplaceAll(text, other, " ")
	}
	var set []uint64
	for _, word := range wordsOf(text) {
		// Skip only ASCII words with digits. In a script without spaces, such as Chinese, one
		// "word" can be a whole phrase that contains a number.
		if strings.ContainsFunc(word, unicode.IsNumber) && len(word) == len([]rune(word)) {
			continue
		}
		set = append(set, checksum(word))
	}
	slices.Sort(set)
	return slices.Compact(set)
}

// grouper groups similar texts. It uses MinHash to find a few likely groups, and compares a new
// text with the first text of each. So every member is similar to the first text of its group.
type grouper map[string]*sameForm

// sameForm is the latest items that have one form. Texts are compared only within it.
type sameForm struct {
	first   int32
	size    int
	buckets map[[2]uint64][]*cluster
}

type cluster struct {
	first int32
	words []uint64
}

func (g grouper) place(n int32, form string, words []uint64) (byText, byForm int32) {
	same := g[form]
	if same == nil || same.size == erasure.MaxItems { // one review can list at most MaxItems items
		same = &sameForm{first: n, buckets: map[[2]uint64][]*cluster{}}
		g[form] = same
	}
	same.size++
	var buckets [sketches][2]uint64
	for i := range buckets {
		buckets[i] = [2]uint64{least(words, 2*i), least(words, 2*i+1)}
		for _, rival := range same.buckets[buckets[i]] {
			if alike(words, rival.words) {
				return rival.first, same.first
			}
		}
	}
	own := &cluster{first: n, words: slices.Clone(words)} // the clone has no spare room
	for _, b := range buckets {
		if len(same.buckets[b]) < maxRivals {
			same.buckets[b] = append(same.buckets[b], own)
		}
	}
	return n, same.first
}

// least returns the nth MinHash value of a set of words: their smallest hash under hash function n.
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
