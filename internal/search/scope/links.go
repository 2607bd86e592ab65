package scope

import (
	"context"
	"maps"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/search/find"
	"unrecall/internal/text/echo"
)

// follow adds the records linked to the records that change, and repeats until it finds no more.
func (s *Search) follow(ctx context.Context) error {
	for {
		var from []*entry
		for _, e := range s.entries {
			if e.changes() && !e.followed {
				e.followed, from = true, append(from, e)
			}
		}
		if len(from) == 0 {
			return nil
		}
		for _, c := range s.Collections {
			if err := s.children(ctx, c, from); err != nil {
				return err
			}
		}
		if err := s.readSources(ctx); err != nil {
			return err
		}
		for _, e := range s.entries {
			if !e.past && !e.item.Facts.Owned && (len(e.parents) > 0 || e.unlessSupported) {
				s.derive(e)
			}
		}
	}
}

// children adds a collection's records that derive from these manifest entries, have a foreign key to them, or are their edges.
func (s *Search) children(ctx context.Context, c *config.Collection, from []*entry) error {
	var queries []query
	var ties []func(*entry)
	// link adds a query, and arranges for tie to be called with each child that the query finds and that
	// child's parent.
	link := func(ask func([]string) query, valuesOf func(*entry) []string, tie func(child, parent *entry)) {
		parents := map[string][]*entry{}
		for _, p := range from {
			for _, value := range valuesOf(p) {
				for _, spelling := range slices.Compact(slices.Sorted(slices.Values(find.Spellings(value)))) {
					parents[spelling] = append(parents[spelling], p)
				}
			}
		}
		q := ask(slices.Collect(maps.Keys(parents)))
		queries, ties = append(queries, q), append(ties, func(child *entry) {
			for _, value := range q.pick(child.Record) {
				for _, p := range parents[value] {
					if p.item.Ref != child.item.Ref && sameTenant(p.row, child.row) {
						s.adoptOwner(child, p)
						tie(child, p)
					}
				}
			}
		})
	}
	derives := func(child, p *entry) {
		if p.past = p.past && !p.absent; !slices.Contains(child.parents, p) {
			child.parents = append(child.parents, p)
		}
	}
	for _, source := range c.Sources {
		link(func(values []string) query { return linking(source, values) }, func(p *entry) (values []string) {
			for _, value := range p.item.Facts.Links[datamap.Link(c.Ref())] {
				if value, is := strings.CutPrefix(value, source.Tag); is && p.c == source.Of {
					values = append(values, value)
				}
			}
			return values
		}, derives)
	}
	for _, fk := range s.Owner.Ties.Schemas[c.Destination].ForeignKeys {
		if fk.From != c.Name {
			continue
		}
		name, fields := datamap.LinkOf(c.Destination, fk), &config.Source{}
		for _, field := range fk.Fields {
			fields.Field = append(fields.Field, config.Selector{Path: field})
		}
		link(func(values []string) query { return linking(fields, values) }, func(p *entry) []string {
			if p.item.Facts.Lasting && !p.goes {
				return nil
			}
			return p.item.Facts.Links[name]
		}, func(child, p *entry) {
			f := &child.item.Facts
			at := slices.IndexFunc(f.Pointers, func(pointer plan.Pointer) bool {
				return pointer.Link == name && slices.Equal(pointer.Fields, fk.Fields)
			})
			// A child is deleted with its parent if the foreign key cascades, or if the child cannot exist
			// alone. A reply in the same table is never deleted this way.
			part := at >= 0 && (fk.OnDelete == adapters.Cascade || !f.Pointers[at].Cut && len(c.Owner)+len(c.Conversation) == 0)
			if child.tied = true; part && c != p.c && !child.other && !f.Heads && !f.Person {
				f.Pointers[at].Use, child.part = datamap.ToSource, true
				derives(child, p)
			}
		})
	}
	if c.Layer == config.Edge {
		link(func(values []string) query {
			return newQuery(nil, func(r *adapters.Record) []string { return r.Ends }, values)
		}, func(p *entry) []string {
			if p.c.Layer != config.Node || p.c.Destination != c.Destination || !p.goes || p.past { // a graph reuses the ids of deleted nodes
				return nil
			}
			return []string{p.Key}
		}, func(child, _ *entry) { child.goes = true })
	}
	return s.lookUp(ctx, c, queries, func(x row) {
		e := s.add(x)
		for _, tie := range ties {
			tie(e)
		}
	})
}

// adoptOwner is for an expiry, where the request has no owner. It treats a child as another person's only if
// the child's owner differs from its parent's.
func (s *Search) adoptOwner(child, parent *entry) {
	if s.Now.IsZero() || !child.other || parent.other && !parent.item.Facts.Owned {
		return
	}
	owners := record.Select(parent.Record, parent.c.Owner)
	if len(owners) == 0 || !slices.ContainsFunc(record.Select(child.Record, child.c.Owner), func(id string) bool { return !slices.Contains(owners, id) }) {
		child.other, child.item.Facts.OtherOwner = false, false
	}
}

// readSources reads the other sources of the derived records. A source supports a record's text only if it
// still exists and is not a chat's or an account's own row.
func (s *Search) readSources(ctx context.Context) error {
	wanted := map[*config.Source]map[string][]*entry{}
	for _, e := range s.entries {
		if e.past || e.sources != nil || len(e.parents) == 0 && !e.unlessSupported {
			continue
		}
		e.sources = map[string][]row{}
		for _, link := range e.c.Sources {
			// Skip the lookup if the record can have only one source. A link by a field other than the key may have more: two rows may name the
			// same file.
			if len(e.item.Facts.Sources) <= 1 && (len(link.Key) == 0 || len(link.Key) > 1 || link.Of.Layer == config.Node) {
				continue
			}
			if wanted[link] == nil {
				wanted[link] = map[string][]*entry{}
			}
			for _, value := range record.SourceKeys(e.Record, link) {
				if wanted[link][value] = append(wanted[link][value], e); !slices.Contains(s.Collections, link.Of) {
					e.sources[link.Tag+value] = []row{s.standIn(link.Of, value)} // unreadable, so assume that it exists
				}
			}
		}
	}
	for link, derived := range wanted {
		_, nobody := s.in(link.Of)
		err := s.linkedTo(ctx, link, slices.Collect(maps.Keys(derived)), func(x row) {
			if f := nobody.Outline(x.Record).Facts; f.Heads || f.Person {
				return
			}
			for _, value := range record.KnownBy(x.Record, link) {
				for _, e := range derived[value] {
					e.sources[link.Tag+value] = append(e.sources[link.Tag+value], x)
				}
			}
			if len(link.Key) > 0 && s.byRef[s.ref(x)] == nil {
				s.add(x).item.Facts.EvidenceOnly = true
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// derive works out what a derived record loses when its sources are deleted or rewritten.
func (s *Search) derive(e *entry) {
	f := &e.item.Facts
	var lost, links []string
	var support, gone *corpus
	last := true
	for _, p := range e.parents {
		switch copied := f.EmbedsSource || e.item.Copies(p.item); {
		case p.goes:
			lost = append(lost, spoken(p.row).all()...)
		case p.past && (copied || s.earlier[e.item.Ref] != nil): // already rebuilt from this source, so the record stays
			last = false
		default:
			if last, e.rebuilt = false, e.rebuilt || copied; copied || !f.Original {
				lost = append(lost, clausesOf(p.item.Facts.Echoes)...)
			}
			if support = s.index(support, s.remainder(p)...); copied {
				f.Echoes = echo.Merge(append(f.Echoes, p.item.Facts.Echoes...))
			}
		}
		links = append(links, p.item.Facts.Links[datamap.Link(e.c.Ref())]...)
	}
	for value, sources := range e.sources {
		for _, x := range sources {
			if known := s.byRef[s.ref(x)]; e.part || known != nil && (known.goes || slices.Contains(e.parents, known)) {
				continue
			}
			support = s.index(support, spoken(x).all()...)
			last, links = false, append(links, value)
		}
	}
	if e.support = support; last && e.unlessSupported {
		s.target(e.row)
	}
	if e.goes = e.goes || last && !e.other; e.goes && last || len(f.Sources) > 1 {
		f.Sources = slices.DeleteFunc(record.Sources(e.Record, e.c), func(value string) bool {
			return !slices.ContainsFunc(links, func(link string) bool { return strings.EqualFold(link, value) })
		})
	}
	if f.Owners = !e.other; !e.goes && !e.rebuilt && !e.other && roleOf(e.row) != person {
		for _, text := range lost {
			gone = s.index(gone, text)
		}
		s.cut(e.row, s.repeats(e.row, weighing{lost: gone, declared: support, nearness: related}))
	}
}
