package plan

import (
	"cmp"
	"slices"
)

// Step is a set of items that are carried out together: a batch of one collection, or a cycle.
type Step struct {
	Items []*Item
	// Cycle is true if the records point to one another, so that none can be deleted before the others.
	Cycle bool
}

// WeightBytes is the record size that counts as one extra item in a batch, so that a batch of large records
// fits in memory.
const WeightBytes = 32 << 10

// Batch returns the first items that fit in a batch of this size. It returns at least one item, unless there
// are none.
func Batch(items []*Item, size int) []*Item {
	for i, it := range items {
		if size -= 1 + it.Facts.Weight; size < 0 && i > 0 {
			return items[:i:i]
		}
	}
	return items
}

// Order sorts one destination's items so that children are handled before their parents, and returns each
// item's children. Apart from that, derived records come before their sources, and the subject's own row
// comes last.
func Order(items []*Item, batch int) (steps []Step, children map[int][]*Item) {
	children = pointing(items)
	depth, cycle := depths(items, children)
	rank := func(it *Item) int {
		return slices.Index([]bool{it.Lead != 0, !it.Facts.Person, true}, true)
	}
	sorted := slices.SortedFunc(slices.Values(items), func(a, b *Item) int {
		return cmp.Or(depth[a.N]-depth[b.N], cycle[a.N]-cycle[b.N], rank(a)-rank(b), cmp.Compare(a.Collection, b.Collection), a.N-b.N)
	})
	room := 0
	for i, it := range sorted {
		joins := i > 0 && cycle[it.N] == cycle[sorted[i-1].N] &&
			(cycle[it.N] != 0 || it.Collection == sorted[i-1].Collection && it.Facts.Weight < room)
		if !joins {
			steps, room = append(steps, Step{Cycle: cycle[it.N] != 0}), batch
		}
		room -= 1 + it.Facts.Weight
		last := &steps[len(steps)-1]
		last.Items = append(last.Items, it)
	}
	return steps, children
}

// pointing maps each item that is to be deleted to the items that point to it.
func pointing(items []*Item) map[int][]*Item {
	parents, children := map[link][]*Item{}, map[int][]*Item{}
	for _, it := range items {
		for at := range it.Facts.eachLink {
			if it.Action == Delete {
				parents[at] = append(parents[at], it)
			}
		}
	}
	for _, it := range items {
		for _, p := range it.Facts.Pointers {
			for _, parent := range parents[p.link()] {
				if parent != it {
					children[parent.N] = append(children[parent.N], it)
				}
			}
		}
	}
	return children
}

// depths gives each item the length of the longest chain of children below it, and a number to
// each cycle. It is Tarjan's algorithm, which finishes a cycle after everything below it.
func depths(items []*Item, children map[int][]*Item) (depth, cycle map[int]int) {
	depth, cycle = map[int]int{}, map[int]int{}
	place, finished := map[int]int{}, map[int]bool{}
	var stack []*Item
	var visit func(it *Item) (lowest int)
	visit = func(it *Item) int {
		stack = append(stack, it)
		own := len(stack)
		lowest := own
		place[it.N] = own
		for _, c := range children[it.N] {
			if place[c.N] == 0 {
				lowest = min(lowest, visit(c))
			} else if !finished[c.N] {
				lowest = min(lowest, place[c.N])
			}
		}
		if lowest < own {
			return lowest
		}
		members, deepest := stack[own-1:], 0
		for _, m := range members {
			for _, c := range children[m.N] {
				if finished[c.N] {
					deepest = max(deepest, depth[c.N]+1)
				}
			}
		}
		for _, m := range members {
			if finished[m.N], depth[m.N] = true, deepest; len(members) > 1 {
				cycle[m.N] = it.N
			}
		}
		stack = stack[:own-1]
		return own
	}
	for _, it := range items {
		if place[it.N] == 0 && len(children[it.N]) > 0 {
			visit(it)
		}
	}
	return depth, cycle
}
