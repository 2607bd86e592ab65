// Package recheck finds the subjects of closed cases using only keyed digests. A restored record contains the
// name itself, so a hit recovers the name and Unrecall need not store it. The package does no I/O, and
// depends on packages match, record and find.
package recheck

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/keyring"
	"unrecall/internal/record"
	"unrecall/internal/search/find"
	"unrecall/internal/text/decode"
	"unrecall/internal/text/match"
)

// maxSpellings is how many ways of writing the subject's terms are carried into the new case.
const maxSpellings = 40

// Term says what a digest belongs to: the case, and a role such as name or email.
type Term struct{ Case, Role string }

// Sighting is a term as it is written in a record.
type Sighting struct {
	Role    string `json:"role"`
	Written string `json:"written"`
}

// Index looks for every past subject at once, at about the same cost however many there are. It is safe for concurrent use.
type Index struct {
	key        keyring.Key
	digest     func([]byte) keyring.Digest
	collection *config.Collection
	terms      map[keyring.Digest][]Term
	openings   *match.Openings
	// erased maps a record's digest to the cases that erased it.
	erased map[keyring.Digest][]string
}

// NewIndex returns the index for one collection. Traces are by case.
func NewIndex(key keyring.Key, c *config.Collection, terms map[keyring.Digest][]Term, traces map[string]find.Traces) *Index {
	x := &Index{key, key.Quick(), c, terms, openingsOf(key.Quick(), terms), map[keyring.Digest][]string{}}
	for id, t := range traces {
		t.Refs(func(ref keyring.Digest) { x.erased[ref] = append(x.erased[ref], id) })
	}
	return x
}

// Reader looks records up in an index, one at a time.
type Reader struct {
	index      *Index
	candidates match.Candidates
	hits       map[string][]Sighting
}

// Reader returns a new Reader of the index. Each goroutine needs its own, because a Reader keeps state between calls.
func (x *Index) Reader() *Reader {
	rd := &Reader{index: x}
	rd.candidates = match.Candidates{Visit: rd.lookUp, Openings: x.openings}
	return rd
}

// Hits returns, by case, the terms that a record holds, and reports whether part of the record could not be
// decoded. A case is listed with no terms if it erased this record's key or one of its sources. A hit is only
// a candidate, which the matcher must still check.
func (rd *Reader) Hits(r *adapters.Record) (hits map[string][]Sighting, unreadable bool) {
	x, c := rd.index, rd.index.collection
	rd.hits = nil
	for i := range r.Fields {
		f := &r.Fields[i]
		unreadable = rd.candidates.In(record.Searched(r, f, c)) && f.Parts == nil || unreadable
		if f.Parts != nil {
			for part := range f.Parts {
				rd.candidates.In(part)
			}
		}
		if f.Dynamic {
			rd.candidates.In([]byte(f.Name))
		}
	}
	for _, selectors := range [...][]config.Selector{c.Owner, c.Refers, c.Conversation} {
		record.EachSelected(r, selectors, func(value string) { // look up the whole value: a short id is not found in text
			id := []byte(value)
			rd.lookUp(id, id)
		})
	}
	if len(x.erased) > 0 {
		for _, ref := range append(find.SourceRefs(x.key, c, r), record.Ref(x.key, c, r.Key)) {
			for _, id := range x.erased[ref] {
				rd.note(id)
			}
		}
	}
	return rd.hits, unreadable
}

func (rd *Reader) lookUp(canonical, written []byte) {
	for _, term := range rd.index.terms[rd.index.digest(canonical)] {
		rd.note(term.Case, Sighting{term.Role, string(written)})
	}
}

func (rd *Reader) note(id string, sightings ...Sighting) {
	if rd.hits == nil {
		rd.hits = map[string][]Sighting{}
	}
	rd.hits[id] = Merge(rd.hits[id], sightings)
}

// Unreadable reports whether part of a record cannot be decoded, and so could hide a subject.
func Unreadable(r *adapters.Record, c *config.Collection) bool {
	for i := range r.Fields {
		if r.Fields[i].Parts == nil && decode.Walk(record.Searched(r, &r.Fields[i], c), func([]byte) {}) {
			return true
		}
	}
	return false
}

// Merge adds the sightings that are new. Past maxSpellings, it leaves out further spellings of a name that is already there.
func Merge(all, more []Sighting) []Sighting {
	for _, s := range more {
		full := len(all) >= maxSpellings && (s.Role == "name" || s.Role == "alias") &&
			slices.ContainsFunc(all, func(t Sighting) bool { return t.Role == s.Role && match.Same(t.Written, s.Written) })
		if !full && !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	return all
}

// Recover rebuilds the subject's ids, names and addresses from the sightings.
func Recover(subject match.Party, sightings []Sighting) match.Party {
	add := func(list *[]string, value string) {
		if !slices.Contains(*list, value) {
			*list = append(slices.Clip(*list), value)
		}
	}
	contact := func(p match.Party) {
		if !slices.ContainsFunc(subject.Contacts, func(q match.Party) bool {
			return q.ID == p.ID && q.Name == p.Name && slices.Equal(q.Emails, p.Emails) && slices.Equal(q.Phones, p.Phones)
		}) {
			subject.Contacts = append(slices.Clip(subject.Contacts), p)
		}
	}
	for _, s := range sightings {
		switch s.Role {
		case "id":
			// Prefer the longest spelling: owner fields hold a UUID with its dashes.
			if len(s.Written) > len(subject.ID) {
				subject.ID, s.Written = s.Written, cmp.Or(subject.ID, s.Written)
			}
			if s.Written != subject.ID {
				add(&subject.IDs, s.Written)
			}
		case "conversation":
			add(&subject.Conversations, s.Written)
		case "name":
			// Use the most ordinary spelling as the name, because the given name and surname are parsed from
			// it.
			if subject.Name == "" || plainness(s.Written) > plainness(subject.Name) {
				subject.Name, s.Written = s.Written, cmp.Or(subject.Name, s.Written)
			}
			fallthrough
		case "alias":
			if !match.Same(s.Written, subject.Name) {
				add(&subject.Aliases, s.Written)
			}
		case "email":
			add(&subject.Emails, s.Written)
		case "phone":
			add(&subject.Phones, s.Written)
		case "hash":
			add(&subject.IDs, s.Written)
		case "contact":
			contact(match.Party{Name: s.Written})
		case "contact_id", "contact_hash":
			contact(match.Party{ID: s.Written})
		case "contact_email":
			contact(match.Party{Emails: []string{s.Written}})
		case "contact_phone":
			contact(match.Party{Phones: []string{s.Written}})
		}
	}
	return subject
}

func plainness(name string) (score int) {
	for _, plain := range []bool{
		strings.Contains(name, " "), !strings.ContainsAny(name, ",_\n"),
		strings.ContainsFunc(name, unicode.IsUpper), strings.ContainsFunc(name, unicode.IsLower),
	} {
		if plain {
			score++
		}
	}
	return score
}
