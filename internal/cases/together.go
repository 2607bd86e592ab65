package cases

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"unrecall/internal/record"
	"unrecall/internal/search/find"
)

// widelyCopied is in how many conversations a passage must be, to be decided by itself and not with each of them.
const widelyCopied = 3

// Bond is what holds a group together, where that is more than a likeness.
type Bond int

// The bonds. A group's key has its bond in the lowest two bits.
const (
	OneConversation Bond = iota + 1
	OnePassage
)

func (b Bond) key(of ...string) uint64 { return checksum(strings.Join(of, "\x00"))<<2 | uint64(b) }

func bondOf(key uint64) Bond { return Bond(key & 3) }

// ties are the keys of an item's conversation, and of the passages of which it has copies.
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
		if e.Copy { // one that may be someone else's own words is not decided with those that cannot be
			t.passages = append(t.passages, OnePassage.key(cmp.Or(e.Repeats, e.Clause), map[bool]string{true: "apart"}[e.Apart]))
		}
	}
	return t
}

// apart reports whether an item needs a card of its own: it is known only in part, or has come back.
func (s scene) apart() bool {
	return s.head.body.Excerpt != "" || s.head.Refusal != "" || len(s.edits) > 0
}

// bonds gives each item the key of its most copied passage or of its conversation, where it shares that with another.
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

// moment is a record's place in its conversation.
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

// loss stands for the words that a redaction takes from a record and adds to it, whatever their numbers.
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
