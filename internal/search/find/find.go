// Package find decides, record by record, what belongs in a manifest, and gathers the facts that package plan
// needs. It does no I/O, and depends on internal/text and packages record, datamap and plan.
package find

import (
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/text/match"
)

// Search looks for one subject in one collection, in one scan.
type Search struct {
	*Subject
	Collection *config.Collection
	// Key is the key for the digests.
	Key keyring.Key
	// Seeds are the links to follow from the manifest so far.
	Seeds Seeds
	// Traces are set in a recheck, and say what earlier cases did in this collection.
	Traces Traces

	// Persons holds the values of unmapped fields that were found to be keys of a people table.
	Persons map[string]bool

	only *datamap.Layout // set if the collection is a single table
	// evidenced holds the conversations and records for which another customer's record has already been
	// found.
	evidenced map[string]bool
}

// In returns the search for the subject in a collection.
func (s *Subject) In(c *config.Collection, key keyring.Key) *Search {
	search := &Search{Subject: s, Collection: c, Key: key, Persons: map[string]bool{}, evidenced: map[string]bool{}}
	if !strings.Contains(c.Name, "*") {
		search.only = s.Layout(c, &adapters.Record{})
	}
	return search
}

func (s *Search) layout(r *adapters.Record) *datamap.Layout {
	if s.only != nil {
		return s.only
	}
	return s.Layout(s.Collection, r)
}

// Screen reports whether a record may belong in the manifest, and if not, whether part of it could not be read.
func (s *Search) Screen(r *adapters.Record) (hit, unreadable bool) {
	c := s.Collection
	phones := s.hasPhones()
	for i := range r.Fields {
		f := &r.Fields[i]
		value := record.Searched(r, f, c)
		if value == nil && f.Value != nil {
			continue
		}
		if f.Dynamic && s.Matcher.MayMention([]byte(f.Name)) {
			return true, false
		}
		if f.Kind == adapters.Scalar && !phones { // a number can only match a phone, so skip it if the subject has none
			continue
		}
		matched, opaque := s.screen(f, value)
		if matched {
			return true, false
		}
		unreadable = unreadable || opaque
	}
	var f plan.Facts
	if s.own(r, &f); f.Owned || f.Unsure || f.Refers || s.flushes(r) || s.Traces.has(s.Key, c, r) || s.hasShortID(r) {
		return true, unreadable
	}
	return s.reached(r, &f) > 0 || len(s.Seeds.keysIn(r, c)) > 0, unreadable
}

func (s *Search) screen(f *adapters.Field, value []byte) (hit, unreadable bool) {
	if f.Parts == nil {
		return s.Matcher.Screen(value)
	}
	for part := range f.Parts {
		named, opaque := s.Matcher.Screen(part)
		if hit, unreadable = named, unreadable || opaque; hit {
			break
		}
	}
	return hit, unreadable
}

func (s *Search) hasPhones() bool { return len(s.Party.Phones) > 0 || len(s.Party.Contacts) > 0 }

// Describe examines a record in full. The item is nil if the record does not belong in the manifest. The item
// refers to the record's memory, so pass a clone during a scan.
func (s *Search) Describe(r *adapters.Record) (item *plan.Item, unreadable bool) {
	item, belongs, unreadable := s.describe(r)
	switch {
	case belongs:
	case item.Facts.Flush:
		item.Facts = plan.Facts{Key: r.Key, Flush: true, Weight: item.Facts.Weight} // someone else's cache entry: keep only its key
	default:
		return nil, unreadable
	}
	f := &item.Facts
	return item, unreadable && !f.Owned && !f.Certain && !f.Flush
}

// OnlyPossible reports whether an item was found only by an uncertain form of the name. Such an item is
// skipped if that form turns out to be common.
func (s *Search) OnlyPossible(r *adapters.Record, it *plan.Item) bool {
	return it.Layer != config.Cache && it.Facts.OnlyPossible() && s.reached(r, &it.Facts) == 0 && !anyIn(it.Facts.Scopes, s.Seeds.scopes)
}

// Slight reports whether a record has nothing of the subject's except, at most, the uncertain name forms that
// it returns. It is much cheaper than Describe, which matters when thousands of records have a common given
// name.
func (s *Search) Slight(r *adapters.Record) (forms []string, slight bool) {
	c := s.Collection
	var f plan.Facts
	if s.own(r, &f); f.Owned || f.Unsure || f.Refers || c.Layer == config.Cache || c.Layer == config.Node || c.WholeConversation ||
		s.Traces.has(s.Key, c, r) || s.hasShortID(r) || s.reached(r, &f) > 0 || len(s.Seeds.keysIn(r, c)) > 0 {
		return nil, false
	}
	for i := range r.Fields {
		field := &r.Fields[i]
		value := record.Searched(r, field, c)
		hit, unreadable := s.screen(field, value)
		if unreadable || field.Dynamic || field.Parts != nil {
			return nil, false
		}
		if hit {
			addMatches(&f, s.Matcher.Skim(value))
		}
	}
	return f.Forms, !f.Certain && (len(f.Forms) == 0 || f.OnlyPossible() && !anyIn(record.Select(r, slices.Concat(c.Owner, c.Conversation)), s.Seeds.scopes))
}

// Again describes a record that is in the manifest already, whether or not it still matches.
func (s *Search) Again(r *adapters.Record) *plan.Item {
	item, _, _ := s.describe(r)
	return item
}

func (s *Search) item(r *adapters.Record) *plan.Item {
	c := s.Collection
	return &plan.Item{
		Destination: c.Destination, Collection: c.Name, Layer: c.Layer, Ref: record.Ref(s.Key, c, r.Key), Version: record.Version(s.Key, r, c),
		Facts: plan.Facts{Key: r.Key, Flush: s.flushes(r), Weight: r.Size() / plan.WeightBytes}, Verdict: plan.Verdict{State: plan.Found},
	}
}

func (s *Search) describe(r *adapters.Record) (item *plan.Item, belongs, unreadable bool) {
	c, item := s.Collection, s.item(r)
	f, told := &item.Facts, r
	if s.own(r, f); f.Refers || f.Unsure {
		told = s.withoutReferences(r)
	}
	unreadable = s.read(told, f)
	f.IsSubject = c.Layer == config.Node && IsNamed(s.Matcher, r)
	if id := r.Field("id"); f.IsSubject && id != nil && len(s.Matcher.Read(id.Value).Others) > 0 {
		f.OtherOwner = true // the node has the subject's name but someone else's id
	}
	s.relate(r, f)
	if c.Layer != config.Cache {
		s.weigh(r, f)
	}
	if !f.Owned && !f.Unsure && !f.Certain {
		f.Unsure, _ = s.shortIDInside(told)
	}
	f.InPassing = len(f.Others) > 0 && (f.Owned || !f.OtherOwner) && (f.Person || !f.Unread && !s.states(told))
	f.Keys = s.Seeds.keysIn(r, c)
	f.Index = len(f.Keys) > 0 && s.Seeds.tokens != nil && s.Seeds.tokens.isIndex(r)
	f.Was, f.Orphan = s.trace(r, item.Ref, item.Version, f), s.Traces.orphaned(s.Key, c, r)
	if c.Retain != nil {
		f.Retained, f.Emptied = true, !f.Owned && !f.OtherOwner && !f.Refers && !s.Retain(c, new(r.Clone()))
	}
	s.compare(r, f)
	f.AddEchoes(s.echoesWithin(r, f))
	belongs = f.Matches() || f.Refers || len(f.Keys) > 0
	switch reach := s.reached(r, f); {
	case belongs || reach == 0:
	case reach == asEvidence:
		seen := func(tie string) { s.evidenced[tie] = true }
		s.eachTie(r, seen)
		s.holding(r, f, seen)
		f.EvidenceOnly = true
		fallthrough
	default:
		belongs = true
	}
	return item, belongs, unreadable
}

// flushes reports whether a cache entry is deleted regardless of its content.
func (s *Search) flushes(r *adapters.Record) bool {
	c := s.Collection
	return s.Seeds.Flush && (c.Flush || len(record.Select(r, slices.Concat(c.Owner, c.Conversation)))+len(record.Sources(r, c)) == 0)
}

// IsNamed reports whether a node's name or id is one of the matcher's certain terms.
func IsNamed(m *match.Matcher, node *adapters.Record) bool {
	return slices.ContainsFunc([]string{"name", "id"}, func(name string) bool {
		f := node.Field(name)
		return f != nil && m.Is(string(f.Value))
	})
}
