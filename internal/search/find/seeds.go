package find

import (
	"maps"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/plan"
	"unrecall/internal/record"
)

// Seeds are the keys and links from the manifest so far that a scan of one collection looks for.
type Seeds struct {
	sources, nodes, wholes, conversations map[string]bool
	// pointers are the foreign key values that point to items. holders are the link values that would make a
	// record of this collection another source of an item.
	pointers, holders map[pointer]bool
	derived           []*config.Collection
	keys              *keySet
	tokens            *tokenSet
	scopes            map[string]bool
	// joined and held are the results of Joins.In for this collection.
	joined, held Joined
	// Flush is true if a cache is to be cleared.
	Flush bool
}

type pointer struct {
	link  datamap.Link
	value string
}

// Add notes the keys by which records in collection c may be linked to the item, for the next scan of c to look for.
// pass is the number of the current search pass.
func (s *Seeds) Add(g *Graph, c *config.Collection, it *plan.Item, pass int) {
	f := &it.Facts
	if it.Reused || it.State == plan.Changed || it.State == plan.Passed || f.EvidenceOnly {
		return
	}
	add(&s.sources, f.Links[datamap.Link(c.Ref())]...)
	together, present := it.Destination == c.Destination, it.Seen == pass
	if together && present && c.Layer == config.Edge && it.Layer == config.Node {
		add(&s.nodes, f.Key)
	}
	// Follow a conversation only if it is the subject's, or this pass saw the item. What another customer adds to their conversation after we
	// handled it is their own.
	if together && c.WholeConversation && f.Whole != "" && (present || f.Owned) {
		add(&s.wholes, f.Whole)
	}
	if len(c.Conversation) > 0 && !c.WholeConversation && f.Owned && it.Layer != config.Cache {
		for _, id := range f.Conversations {
			if add(&s.conversations, id, folded(id)); len(Spellings(id)) > 1 && id == strings.ToLower(id) {
				add(&s.conversations, strings.ToUpper(id))
			}
		}
	}
	// Do not follow links from another customer's record that only refers to the subject.
	if mayGo := !f.OtherOwner || f.Matches() || f.Note != "" || len(f.Sources)+len(f.Keys)+len(f.NotedOn) > 0; mayGo {
		for link, values := range f.Links {
			for _, value := range values {
				if g.links[c][link] {
					add(&s.pointers, pointer{link, value})
				}
			}
		}
	}
	if from := g.byRef[it.CollectionRef()]; from != nil && sharedKey(from, c) {
		for _, value := range f.Sources {
			add(&s.holders, pointer{datamap.Link(from.Ref()), value})
		}
		if !slices.Contains(s.derived, from) {
			s.derived = append(s.derived, from)
		}
	}
	// Look for the item's key in caches. Skip graph ids, which are reused and which apps do not cache.
	if c.Layer == config.Cache && it.Layer != config.Cache && it.Layer != config.Node && it.Layer != config.Edge {
		if s.keys == nil {
			s.keys = &keySet{items: map[string][]keyed{}}
		}
		s.keys.add(it)
	}
}

func (s *Seeds) clone() *Seeds {
	clone := &Seeds{
		sources: maps.Clone(s.sources), nodes: maps.Clone(s.nodes), wholes: maps.Clone(s.wholes), conversations: maps.Clone(s.conversations),
		pointers: maps.Clone(s.pointers), holders: maps.Clone(s.holders), derived: slices.Clone(s.derived),
	}
	if s.keys != nil { // the lists of items are shared, since they are only ever appended to
		clone.keys = &keySet{maps.Clone(s.keys.items), slices.Clone(s.keys.lengths), s.keys.short}
	}
	return clone
}

func add[T comparable](set *map[T]bool, values ...T) {
	for _, value := range values {
		if *set == nil {
			*set = map[T]bool{}
		}
		(*set)[value] = true
	}
}

func (s *Seeds) linked(r *adapters.Record, c *config.Collection) bool {
	return s.sources != nil && anyIn(record.Sources(r, c), s.sources) ||
		s.nodes != nil && anyIn(r.Ends, s.nodes) ||
		s.wholes != nil && anyIn(record.Select(r, c.Conversation), s.wholes) ||
		slices.ContainsFunc(s.derived, func(d *config.Collection) bool {
			return slices.ContainsFunc(record.Links(r, c, d), func(value string) bool { return s.holders[pointer{datamap.Link(d.Ref()), value}] })
		})
}

// Reach reports whether a record derives from an item, or is in a conversation of the subject's.
func (s *Seeds) Reach(r *adapters.Record, c *config.Collection) bool {
	return s.linked(r, c) || anyIn(record.Select(r, c.Conversation), s.conversations)
}

func anyIn(values []string, set map[string]bool) bool {
	return slices.ContainsFunc(values, func(value string) bool { return set[value] })
}

func (s *Seeds) keysIn(r *adapters.Record, c *config.Collection) []int {
	switch {
	case s.keys != nil:
		return s.keys.in(r)
	case s.tokens != nil:
		return s.tokens.in(r, c)
	}
	return nil
}
