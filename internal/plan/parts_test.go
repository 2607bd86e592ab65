package plan

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/erasure"
)

// linkedItem draws an item that has a few links, of any kind, to others among n.
func linkedItem(t *rapid.T, number, n int) Item {
	sometimes := func(label string) bool { return rapid.IntRange(0, 5).Draw(t, label) == 3 }
	other := func(label string) (keys []string) {
		if sometimes(label) {
			keys = append(keys, fmt.Sprint(rapid.IntRange(1, n).Draw(t, label)))
		}
		return keys
	}
	key := fmt.Sprint(number)
	it := Item{N: number, Destination: "app", Collection: "notes", Ref: [16]byte{byte(number)}, Pass: 1, Seen: 1, Verdict: Verdict{State: Found},
		Layer: rapid.SampledFrom([]config.Layer{config.Content, config.Content, config.Node, config.Edge, config.Cache}).Draw(t, "layer")}
	f := &it.Facts
	f.Key, f.Links = key, map[datamap.Link][]string{"app/notes": {key}, "parent": {key}}
	f.Owned, f.Certain, f.OtherOwner, f.Original = sometimes("owned"), rapid.Bool().Draw(t, "certain"), rapid.Bool().Draw(t, "other"), it.Layer == config.Content
	f.Sources, f.Ends, f.Conversations, f.Scopes, f.Forms = other("source"), other("end"), other("conversation"), other("scope"), other("form")
	for _, parent := range other("parent") {
		f.Pointers = append(f.Pointers, Pointer{Link: "parent", Value: parent, Use: datamap.Dependency, Cut: sometimes("cut")})
	}
	if sometimes("holds a key") {
		f.Keys = []int{rapid.IntRange(1, n).Draw(t, "key")}
	}
	for _, held := range other("joins") {
		f.Joins = append(f.Joins, Pointer{Link: "parent", Value: held})
	}
	for _, on := range other("noted on") {
		f.NotedOn = append(f.NotedOn, Pointer{Link: "parent", Value: on})
	}
	f.Ownerless, f.Heads = !f.Owned && !f.OtherOwner, sometimes("heads")
	if sometimes("whole") {
		f.Whole = fmt.Sprint(rapid.IntRange(1, 3).Draw(t, "thread"))
	}
	if sometimes("a later version") {
		it.Ref, it.Version = [16]byte{byte(rapid.IntRange(1, number).Draw(t, "record"))}, [16]byte{byte(number)}
	}
	return it
}

func dividing(items []*Item) (*Divider, Parts) {
	d := NewDivider()
	for _, it := range items {
		d.Add(it)
	}
	return d, d.Parts()
}

func TestSettlingInBatchesGivesTheVerdictsOfSettlingAll(t *testing.T) {
	runs, split := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		const n = 10
		rules := Rules{Pass: 1, Round: 1, Common: []string{"1", "2", "3", "4", "5"}}
		var whole, apart []*Item
		var numbers []int
		for number := 1; number <= n+2; number++ {
			it := linkedItem(t, number, n)
			if number > n { // entries of a flushed cache, to which nothing links
				f := &it.Facts
				it.Layer, it.Ref, f.Flush, f.Owned, f.Whole, f.Joins = config.Cache, [16]byte{byte(number)}, true, false, "", nil
			}
			whole, apart, numbers = append(whole, new(it)), append(apart, new(it)), append(numbers, number)
		}
		Settle(whole, rules)
		d, parts := dividing(apart)
		batches := d.Batches(parts, numbers, 2)
		rules.Erasing = d.Erasing
		for _, batch := range batches {
			items := slices.DeleteFunc(slices.Clone(apart), func(it *Item) bool { return !slices.Contains(batch, it.N) })
			Settle(items, rules)
			rules.Erasing = rules.Erasing || slices.ContainsFunc(items, (*Item).Erases)
		}
		if runs++; len(batches) > 1 {
			split++
		}
		for i, it := range whole {
			if !apart[i].Stands(it.Standing()) {
				t.Fatalf("item %d is %+v in the whole, and %+v in the batches %v", it.N, it.Verdict, apart[i].Verdict, batches)
			}
		}
	})
	if split < runs/2 {
		t.Errorf("only %d runs of %d had several batches", split, runs)
	}
}

func TestSettlingOnePartGivesTheVerdictsOfSettlingAll(t *testing.T) {
	runs, smaller := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		const n = 14
		runs++
		rules := Rules{Pass: 1, Round: 1, Common: []string{"1", "2", "3", "4", "5", "6", "7"}}
		var whole, part []*Item
		for number := 1; number <= n; number++ {
			whole = append(whole, new(linkedItem(t, number, n)))
		}
		_, parts := dividing(whole)
		Settle(whole, rules)
		Settle(whole, rules)
		var awake []int
		for _, it := range whole {
			parts.NoteWaiting(it)
			if it.State == Waiting && rapid.IntRange(0, 3).Draw(t, "decided") == 0 {
				it.Decision = rapid.SampledFrom([]erasure.Decision{erasure.Delete, erasure.Redact, erasure.Keep}).Draw(t, "decision")
			}
			if it.Decision != "" || !it.waits() {
				awake = append(awake, it.N)
			}
		}
		wanted, apart := parts.With(awake), make([]Item, n)
		for i, it := range whole {
			if apart[i] = *it; wanted[it.N] {
				part = append(part, &apart[i])
			}
		}
		if len(part) < n && slices.ContainsFunc(part, func(it *Item) bool { return it.Decision != "" }) {
			smaller++
		}
		rules.Round++
		Settle(whole, rules)
		Settle(part, rules)
		for i, it := range whole {
			if !reflect.DeepEqual(it.Verdict, apart[i].Verdict) || it.Review != apart[i].Review {
				t.Fatalf("item %d is %+v in the whole, and %+v in its part", it.N, it.Verdict, apart[i].Verdict)
			}
		}
	})
	if smaller < runs/5 {
		t.Errorf("only %d runs left an item out", smaller)
	}
}
