package directory

import (
	"hash/maphash"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/record"
	"unrecall/internal/text/match"
)

// Meeting collects the other customers that a case's records mention. It is not safe for concurrent use.
type Meeting struct {
	index   *Index
	subject match.Party
	known   map[string]bool // by id
	taken   map[int]bool
	// tried is a cache of the clues that have been looked up.
	tried [1 << 12]uint64
	// Met are the customers found that the case did not already know.
	Met []match.Party
}

// Meet starts a Meeting. others are the customers that the case already knows. The index may be nil.
func (x *Index) Meet(subject match.Party, others []match.Party) *Meeting {
	m := &Meeting{index: x, subject: subject, known: map[string]bool{}, taken: map[int]bool{}}
	for _, p := range slices.Concat([]match.Party{subject}, subject.Contacts, others) {
		for _, id := range p.AllIDs() {
			m.known[id] = true
		}
	}
	return m
}

// Record adds a record's owners, and the customers that its fields may mention.
func (m *Meeting) Record(r *adapters.Record, c *config.Collection) {
	if m.index == nil {
		return
	}
	record.EachSelected(r, c.Owner, func(id string) { m.index.find(maphash.String(seed, byID(id)), 1, m.take) })
	for _, f := range r.Fields {
		if m.Value(f.Value); f.Dynamic {
			m.Value([]byte(f.Name))
		}
	}
}

// Value adds the customers that a value may mention.
func (m *Meeting) Value(value []byte) {
	if m.index == nil {
		return
	}
	most := enough(m.subject)
	match.ValueClues(value, func(clue []byte) {
		hash := maphash.Bytes(seed, clue)
		if tried := &m.tried[hash%uint64(len(m.tried))]; *tried != hash && m.index.mayHave(hash) {
			*tried = hash
			m.index.find(hash, most, m.take)
		}
	})
}

func (m *Meeting) take(entry int) {
	if m.taken[entry] {
		return
	}
	m.taken[entry] = true
	if e := m.index.entry(entry); !m.known[e.ID] {
		m.Met = append(m.Met, e.Party)
	}
}
