package directory

import (
	"cmp"
	"encoding/json"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"unrecall/internal/text/match"
)

// Index is the whole directory, shared by all of a worker's cases. Each case looks up only the entries that
// affect it. An Index never changes, and is safe for concurrent use.
type Index struct {
	rows     []string
	postings []posting // sorted
	// present is a bit set of the clues' hashes. It quickly rejects most words of a text, which match no
	// customer.
	present []uint64
}

// posting links a clue (a word, id or address) to a person in the directory. A hash collision is harmless: it only returns an extra entry.
type posting struct {
	clue  uint64
	sort  uint32
	entry int32
}

var seed = maphash.MakeSeed()

// These functions build the keys that Resolve looks up. The NUL keeps them distinct from the matcher's clues.
func byID(id string) string         { return "\x00id " + id }
func byParent(id string) string     { return "\x00parent " + id }
func byName(name string) string     { return "\x00name " + match.Fold(name) }
func byEmail(address string) string { return "\x00email " + strings.ToLower(address) }

// Row encodes one person of the directory as a compact string, in the form that NewIndex takes.
func (e Entry) Row() string {
	row, _ := json.Marshal(e) // strings always encode
	return string(row)
}

// NewIndex indexes entries, each given as its Row.
func NewIndex(rows []string) *Index {
	const usualPostings = 12
	x := &Index{rows: rows, postings: make([]posting, 0, usualPostings*len(rows))}
	for i := range rows {
		e := x.entry(i)
		add := func(clue, sort string) {
			x.postings = append(x.postings, posting{maphash.String(seed, clue), uint32(maphash.String(seed, sort)), int32(i)})
		}
		match.Clues(e.Party, add)
		if add(byID(e.ID), ""); e.Parent != "" {
			add(byParent(e.Parent), "")
		}
		for _, name := range append([]string{e.Name}, e.Aliases...) {
			add(byName(name), "")
		}
		for _, address := range e.Emails {
			add(byEmail(address), "")
		}
	}
	slices.SortFunc(x.postings, compare)
	x.postings = slices.Compact(x.postings)
	x.present = make([]uint64, len(x.postings)/4+1)
	for _, p := range x.postings {
		x.present[p.clue/64%uint64(len(x.present))] |= 1 << (p.clue % 64)
	}
	return x
}

func (x *Index) mayHave(clue uint64) bool {
	return x.present[clue/64%uint64(len(x.present))]>>(clue%64)&1 != 0
}

func compare(a, b posting) int {
	if a.clue != b.clue {
		return cmp.Compare(a.clue, b.clue)
	}
	return cmp.Or(cmp.Compare(a.sort, b.sort), cmp.Compare(a.entry, b.entry))
}

// Has reports whether the index was built from exactly these rows.
func (x *Index) Has(rows []string) bool { return x != nil && slices.Equal(x.rows, rows) }

func (x *Index) entry(i int) (e Entry) {
	_ = json.Unmarshal([]byte(x.rows[i]), &e) // Row produced valid JSON
	return e
}

// find visits the directory entries that have a clue (a word, id or address), but no more than most entries of each sort.
func (x *Index) find(clue uint64, most int, visit func(entry int)) {
	for rest, from := x.postings, (posting{clue: clue}); ; from.entry = int32(len(x.rows)) {
		at, _ := slices.BinarySearchFunc(rest, from, compare)
		if rest = rest[at:]; len(rest) == 0 || rest[0].clue != clue {
			return
		}
		from.sort = rest[0].sort
		for _, p := range rest[:min(most, len(rest))] {
			if p.clue != clue || p.sort != from.sort {
				break
			}
			visit(int(p.entry))
		}
	}
}

// Resolve is like the function Resolve on the whole directory, but returns only the other customers who share
// a word, id or address with the subject.
func (x *Index) Resolve(subject match.Party) (match.Party, []match.Party, error) {
	completed, _, err := Resolve(subject, x.near(subject))
	if err != nil {
		return subject, nil, err
	}
	completed, others := x.ResolveByID(completed)
	return completed, others, nil
}

// ResolveByID is the indexed form of the function ResolveByID.
func (x *Index) ResolveByID(subject match.Party) (match.Party, []match.Party) {
	subject, _ = ResolveByID(subject, x.near(subject))
	return ResolveByID(subject, x.near(subject)) // look again: the terms just added may match more customers
}

// near returns the directory entries that may be the subject or a contact, and a sufficient sample of similar entries.
func (x *Index) near(subject match.Party) (entries []Entry) {
	if x == nil {
		return nil
	}
	found := map[int]bool{}
	add := func(entry int) { found[entry] = true }
	all := func(clue string) { x.find(maphash.String(seed, clue), len(x.rows), add) }
	for _, id := range subject.AllIDs() {
		all(byParent(id))
	}
	if subject.Name != "" {
		all(byName(subject.Name))
	}
	for _, p := range append([]match.Party{subject}, subject.Contacts...) {
		for _, id := range p.AllIDs() {
			all(byID(id))
		}
		for _, address := range p.Emails {
			all(byEmail(address))
		}
	}
	match.SubjectClues(subject, func(clue string) { x.find(maphash.String(seed, clue), enough(subject), add) })
	for _, i := range slices.Sorted(maps.Keys(found)) {
		entries = append(entries, x.entry(i))
	}
	return entries
}

// enough returns how many directory entries of one sort must be read to be sure that one of them is neither the subject
// nor a contact.
func enough(subject match.Party) int { return len(subject.AllIDs()) + len(subject.Contacts) + 1 }
