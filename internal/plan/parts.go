package plan

import (
	"cmp"
	"maps"
	"slices"

	"unrecall/internal/config"
	"unrecall/internal/keyring"
)

// Parts divides a manifest into groups of items that cannot affect each other's verdicts. For example, a message and its
// vector are one part, and an unrelated message is another. Settling one part gives the same verdicts as settling the
// whole manifest, so a decision need not load a long queue.
type Parts struct {
	// Groups holds the item numbers of each part that has more than one item.
	Groups [][]int `json:"groups,omitempty"`
	// Caches are the cache entries that wait for another item. Any deletion may flush them, so they are always settled.
	Caches []int `json:"caches,omitempty"`
	// Common are the uncertain name forms that too many items have. This cannot be computed from one part
	// alone.
	Common []string `json:"common,omitempty"`
}

// Divide returns the parts of a whole manifest that has been settled. It must follow every link that Settle follows.
func Divide(items []*Item) (p Parts) {
	sets := disjoint{}
	newest := map[keyring.Digest]*Item{}
	for _, it := range items {
		other := newest[it.Ref]
		if other != nil {
			sets.join(other.N, it.N)
		}
		if other == nil || cmp.Or(it.Seen-other.Seen, it.N-other.N) > 0 {
			newest[it.Ref] = it
		}
	}
	first, forms := map[link]int{}, map[string]int{}
	for _, it := range items {
		offers(it, func(at link) {
			if n, known := first[at]; known {
				sets.join(n, it.N)
			} else {
				first[at] = it.N
			}
		})
		if newest[it.Ref] != it {
			continue
		}
		for _, form := range it.Facts.Forms {
			forms[form]++
		}
		for _, scope := range it.Facts.Scopes { // a certain match makes uncertain name forms count in records with the same owner or conversation
			if it.Facts.Certain {
				first[link{scopeSpace, scope}] = it.N
			}
		}
	}
	for _, it := range items {
		needs(it, func(at link) {
			if n, known := first[at]; known {
				sets.join(n, it.N)
			}
		})
		for _, n := range it.Mentioned() {
			sets.join(n, it.N)
		}
		if it.Layer == config.Cache && it.waits() {
			p.Caches = append(p.Caches, it.N)
		}
	}
	maps.DeleteFunc(forms, func(_ string, count int) bool { return count <= CommonAbove })
	p.Groups, p.Common = sets.groups(), slices.Sorted(maps.Keys(forms))
	return p
}

// The namespaces of the links that only Divide uses. They start with a zero byte, which no destination or
// Link name does.
const (
	nodeSpace, wholeSpace                    = "\x00node ", "\x00whole "
	conversationSpace, scopeSpace, formSpace = "\x00conversation", "\x00scope", "\x00form"
)

// offers visits the links that other items may use to reach this one.
func offers(it *Item, visit func(link)) {
	f := &it.Facts
	for at := range f.eachLink {
		visit(at)
	}
	if it.Layer == config.Node {
		visit(link{nodeSpace + it.Destination, f.Key})
	}
	if f.Whole != "" {
		visit(link{wholeSpace + it.Destination, f.Whole})
	}
	for _, id := range f.Conversations {
		visit(link{conversationSpace, id})
	}
	for _, form := range f.Forms {
		if it.Layer == config.Cache && !f.Certain && !f.Owned && it.State != Done && it.State != Gone {
			visit(link{formSpace, form})
		}
	}
}

// needs visits the links that this item uses to reach others.
func needs(it *Item, visit func(link)) {
	f := &it.Facts
	for _, p := range slices.Concat(f.Pointers, f.Joins, f.NotedOn) {
		visit(p.link())
	}
	for _, key := range f.Sources {
		visit(link{it.CollectionRef(), key})
		visit(link{it.CollectionRef(), otherCase(key)})
	}
	for _, key := range f.Ends {
		visit(link{nodeSpace + it.Destination, key})
	}
	for _, form := range f.Forms {
		visit(link{formSpace, form})
	}
	for _, scope := range f.Scopes {
		if !f.Certain && (len(f.Forms) > 0 || f.Whole != "") {
			visit(link{scopeSpace, scope})
		}
	}
}

// Mentioned returns the numbers of the other items that this one's facts and verdict name.
func (it *Item) Mentioned() []int {
	numbers := slices.Concat(it.Facts.Keys, it.Parents, it.Targets)
	if it.Lead != 0 {
		numbers = append(numbers, it.Lead)
	}
	return numbers
}

// With returns these item numbers, the waiting cache entries, and every item that shares a part with one of them.
func (p Parts) With(numbers []int) map[int]bool {
	wanted := map[int]bool{}
	for _, n := range slices.Concat(numbers, p.Caches) {
		wanted[n] = true
	}
	for _, group := range p.Groups {
		if slices.ContainsFunc(group, func(n int) bool { return wanted[n] }) {
			for _, n := range group {
				wanted[n] = true
			}
		}
	}
	return wanted
}

// disjoint is a union-find structure. It maps a number to another in its set, and has no entry for a set's root.
type disjoint map[int]int

func (d disjoint) root(n int) int {
	parent, has := d[n]
	if !has {
		return n
	}
	d[n] = d.root(parent)
	return d[n]
}

func (d disjoint) join(a, b int) {
	if a, b = d.root(a), d.root(b); a != b {
		d[max(a, b)] = min(a, b)
	}
}

func (d disjoint) groups() (all [][]int) {
	members := map[int][]int{}
	for _, n := range slices.Collect(maps.Keys(d)) {
		members[d.root(n)] = append(members[d.root(n)], n)
	}
	for root, others := range members {
		all = append(all, append(others, root))
	}
	return all
}
