package cases

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"unrecall/internal/record"
	"unrecall/internal/search/find"
)

// widelyCopied is the number of conversations in which a copied passage must appear to get a review
// group of its own. With fewer, each copy is reviewed with its conversation.
const widelyCopied = 3

// Bond says that a group's items belong to one conversation or are copies of one passage. It is 0
// for a group of items that are only similar.
type Bond int

// The bonds. A group's key has its bond in the lowest two bits.
const (
	OneConversation Bond = iota + 1
	OnePassage
)

func (b Bond) key(of ...string) uint64 { return checksum(strings.Join(of, "\x00"))<<2 | uint64(b) }

func bondOf(key uint64) Bond { return Bond(key & 3) }

// ties are the groups that an item could join: its conversation, and each passage that it copies.
type ties struct {
	conversation uint64
	passages     []uint64
}

func tiesOf(s scene) (t ties) {
	it := s.head
	if s.apart() || it.Facts.Numbered || slices.Contains(it.Why, "unmapped") {
		return t
	}
	if it.Conversation() != "" {
		t.conversation = OneConversation.key(it.Conversation())
	}
	for _, e := range it.Facts.Echoes {
		// A copy that may be someone else's own words (e.Apart) gets a different key, so that it is
		// not decided together with the certain copies.
		if e.Copy {
			t.passages = append(t.passages, OnePassage.key(cmp.Or(e.Repeats, e.Clause), map[bool]string{true: "apart"}[e.Apart]))
		}
	}
	return t
}

// apart reports whether an item must be reviewed alone: only an excerpt of it is known, a decision
// on it was refused, or the app has edited it.
func (s scene) apart() bool {
	return s.head.body.Excerpt != "" || s.head.Refusal != "" || len(s.edits) > 0
}

// bonds chooses a group key for each item number. That is the key of the item's most copied
// passage, if the passage is in enough places, and otherwise the key of its conversation.
func bonds(all map[int]ties) map[int]uint64 {
	places := map[uint64]map[uint64]bool{}
	for n, t := range all {
		for _, passage := range t.passages {
			if places[passage] == nil {
				places[passage] = map[uint64]bool{}
			}
			places[passage][cmp.Or(t.conversation, uint64(n)<<2)] = true
		}
	}
	keys := map[int]uint64{}
	for n, t := range all {
		if keys[n] = t.conversation; len(t.passages) == 0 {
			continue
		}
		most := slices.MaxFunc(t.passages, func(a, b uint64) int { return cmp.Or(len(places[a])-len(places[b]), cmp.Compare(a, b)) })
		if len(places[most]) >= widelyCopied || t.conversation == 0 && len(places[most]) > 1 {
			keys[n] = most
		}
	}
	return keys
}

// moment returns a number by which the records of a conversation are sorted: the `order` field, or
// else the time of writing, or else the key.
func (v *view) moment(it filed) float64 {
	c, r := v.collection(it.Item), &it.body.Record
	text, _ := record.Text(r, c.Order)
	if at, known := find.Written(r, c); known && text == "" {
		return at
	}
	at, _ := find.Moment(cmp.Or(text, it.Facts.Key))
	return at
}

var digits = regexp.MustCompile(`\pN+`)

// loss returns a hash of the words that a redaction removes from a record and adds to it. All
// numbers count as the same word, so "order 17" and "order 42" have the same hash.
func loss(redact Effect, text string) uint32 {
	changes, count := redact.Changes, map[string]int{}
	if redact.Deleted {
		changes = []Change{{Before: text}}
	}
	var sum uint64
	for _, c := range changes {
		for sign, side := range map[int]string{1: c.Before, -1: c.After} {
			for _, word := range wordsOf(digits.ReplaceAllString(side, "0")) {
				count[word] += sign
			}
		}
	}
	for word, n := range count {
		sum += checksum(word) * uint64(n)
	}
	return uint32(sum ^ sum>>32)
}
