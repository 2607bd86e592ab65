package plan

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"

	"unrecall/internal/config"
	"unrecall/internal/keyring"
)

// Parts divides a manifest into groups of items that cannot affect each other's verdicts. For example, a message and its
// vector are one part, and an unrelated message is another. Settling one part gives the same verdicts as settling the
// whole manifest. So a decision need not load a long queue, and a large manifest need not fit in memory.
type Parts struct {
	// Groups holds the item numbers of each part that has more than one item.
	Groups [][]int `json:"groups,omitempty"`
	// Caches are the cache entries that wait for another item. Any deletion may flush them, so they are always settled.
	Caches []int `json:"caches,omitempty"`
	// Common are the uncertain name forms that too many items have. This cannot be computed from one part
	// alone.
	Common []string `json:"common,omitempty"`
}

// Divider works out a manifest's parts from its items, one at a time, and keeps only a few numbers for each. It must
// follow every link that Settle follows. Links are kept as hashes: if two collide, two parts are merely planned together.
type Divider struct {
	// Erasing is true if the caches are sure to be flushed: a record was already changed, or a cache entry is the subject's.
	Erasing bool

	sets    disjoint
	newest  map[keyring.Digest]version
	offered map[uint64]int // the first item that offers each link
	needed  []need
	flushed map[int]bool
}

// version holds a record's name forms and scopes. Only those of the record's newest item count.
type version struct {
	n, seen int
	forms   []string
	// scopes are set for a certain match, which makes uncertain name forms count in records with the same owner or conversation.
	scopes []uint64
}

type need struct {
	link uint64
	by   int
}

var linkSeed = maphash.MakeSeed()

func (l link) hash() uint64 { return maphash.Comparable(linkSeed, l) }

// NewDivider returns a Divider with no items.
func NewDivider() *Divider {
	return &Divider{sets: disjoint{}, newest: map[keyring.Digest]version{}, offered: map[uint64]int{}, flushed: map[int]bool{}}
}

// Add adds an item, whether or not it has been planned.
func (d *Divider) Add(it *Item) {
	f := &it.Facts
	other, known := d.newest[it.Ref]
	if known {
		d.sets.join(other.n, it.N)
	}
	if !known || cmp.Or(it.Seen-other.seen, it.N-other.n) > 0 {
		v := version{n: it.N, seen: it.Seen, forms: f.Forms}
		for i := 0; i < len(f.Scopes) && f.Certain; i++ {
			v.scopes = append(v.scopes, link{scopeSpace, f.Scopes[i]}.hash())
		}
		d.newest[it.Ref] = v
	}
	offers(it, func(at link) {
		if n, known := d.offered[at.hash()]; known {
			d.sets.join(n, it.N)
		} else {
			d.offered[at.hash()] = it.N
		}
	})
	needs(it, func(at link) { d.needed = append(d.needed, need{at.hash(), it.N}) })
	for _, n := range it.Mentioned() {
		d.sets.join(n, it.N)
	}
	if f.Flush {
		d.flushed[it.N] = true
	}
	if it.Layer == config.Cache || it.State == Done || it.State == Gone {
		d.Erasing = d.Erasing || it.Erases()
	}
}

// Parts returns the parts, without their Caches. Call it once, after the last Add.
func (d *Divider) Parts() Parts {
	forms := map[string]int{}
	for _, v := range d.newest {
		for _, form := range v.forms {
			forms[form]++
		}
		for _, scope := range v.scopes {
			d.offered[scope] = v.n
		}
	}
	for _, wanted := range d.needed {
		if n, known := d.offered[wanted.link]; known {
			d.sets.join(n, wanted.by)
		}
	}
	d.newest, d.offered, d.needed = nil, nil, nil
	maps.DeleteFunc(forms, func(_ string, count int) bool { return count <= CommonAbove })
	return Parts{Groups: d.sets.groups(), Common: slices.Sorted(maps.Keys(forms))}
}

// Batches packs the parts that have one of the wanted items into batches of about this size. A larger part is not split.
func (d *Divider) Batches(parts Parts, wanted []int, size int) (batches [][]int) {
	groups := map[int][]int{}
	for _, group := range parts.Groups {
		groups[d.sets.root(group[0])] = group
	}
	// A cache with `flush` is emptied only if the case changes something else. Unless d.Erasing already says so, its entries must be
	// planned last: first the parts that include such an entry, in one batch, and then the entries that are linked to nothing.
	var first, alone [][]int
	var linked []int
	taken := map[int]bool{}
	for i, n := range wanted {
		part, root := wanted[i:i+1], d.sets.root(n)
		if taken[root] {
			continue
		}
		if groups[root] != nil {
			part, taken[root] = groups[root], true
		}
		switch {
		case d.Erasing || !slices.ContainsFunc(part, func(n int) bool { return d.flushed[n] }):
			first = append(first, part)
		case len(part) > 1:
			linked = append(linked, part...)
		default:
			alone = append(alone, part)
		}
	}
	if linked != nil {
		first = append(first, linked)
	}
	for _, part := range append(first, alone...) {
		if len(batches) == 0 || len(batches[len(batches)-1])+len(part) > size {
			batches = append(batches, nil)
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], part...)
	}
	return batches
}

// The namespaces of the links that only a Divider uses. They start with a zero byte, which no destination or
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

// NoteWaiting adds a planned item to Caches, if it belongs there.
func (p *Parts) NoteWaiting(it *Item) {
	if it.Layer == config.Cache && it.waits() {
		p.Caches = append(p.Caches, it.N)
	}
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
