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

// holdable reports whether a collection's records could belong to someone through a join row alone, as a file
// does through an attachments table.
func (s *Subject) holdable(c *config.Collection) bool {
	d := s.Config.Destination(c.Destination)
	return s.IsAttached(c) || !c.Shared && c.Layer == config.Content && !s.IsPeople(c) && d != nil && d.Driver().Shape.Primary()
}

// ownerless reports whether a record in a holdable collection has no owner, and no reference to another
// person who could be its owner.
func (s *Search) ownerless(r *adapters.Record, f *plan.Facts) bool {
	return !f.Owned && !f.OtherOwner && s.holdable(s.Collection) &&
		!slices.ContainsFunc(record.Select(r, s.layout(r).Refers()), func(id string) bool { return !s.Matcher.Owns(id) })
}

func (s *Search) attachedBy(r *adapters.Record) datamap.Link {
	return datamap.Attached(s.Collection, datamap.TableOf(s.Collection, r).Member)
}

// keysOf returns the values that a join row could use to point to a record.
func (s *Search) keysOf(r *adapters.Record) []string {
	keys := record.KnownBy(r, &config.Source{})
	for _, fk := range s.layout(r).In {
		if value, has := valueOf(r, fk.ToFields); has {
			keys = append(keys, value)
		}
	}
	return keys
}

// join is a field of a record that points to another table.
type join struct {
	plan.Pointer
	to *config.Collection
}

// leadsTo returns a record's single-field foreign keys, and its fields that are named after a table, such as
// file_id.
func (s *Search) leadsTo(r *adapters.Record) (all []join, fields []string) {
	c, out := s.Collection, s.layout(r).Out
	for _, f := range r.Fields {
		to, member := s.Named(c, f.Name), ""
		if at := slices.IndexFunc(out, func(fk datamap.Pointing) bool { return slices.Equal(fk.Fields, []string{f.Name}) }); at >= 0 {
			to, member = s.Config.Collection(c.Destination, out[at].To), out[at].ToMember
		}
		if to != nil && len(f.Value) > 0 {
			all = append(all, join{plan.Pointer{Link: datamap.Attached(to, member), Value: string(f.Value), Fields: []string{f.Name}}, to})
			fields = append(fields, f.Name)
		}
	}
	return all, fields
}

// joins returns the records that a join row attaches to a customer, and a gap if the config does not declare
// the join. For another customer's row, it returns the records that the subject's rows point to as well.
func (s *Search) joins(r *adapters.Record, f *plan.Facts) (held []plan.Pointer, gap *datamap.Gap) {
	c := s.Collection
	for _, l := range datamap.Joins(c) {
		for _, value := range record.SourceKeys(r, l.Source) {
			held = append(held, plan.Pointer{Link: l.Link, Value: value})
		}
	}
	all, links := s.leadsTo(r)
	for _, j := range all {
		// A row can only attach a record to a customer if the row itself is linked to a customer.
		tied := len(c.Owner)+len(c.Sources) > 0 || slices.ContainsFunc(all, func(other join) bool {
			return other.to != j.to && (len(other.to.Owner) > 0 || hasOwners(other.to, map[*config.Collection]bool{}))
		})
		switch {
		case j.to == c || !s.holdable(j.to):
		case f.OtherOwner && s.Seeds.joined[j.Link][j.Value]:
			held = append(held, j.Pointer)
		case !f.OtherOwner && tied:
			if proposed := datamap.ProposeJoin(c, j.to, r, j.Fields[0], links); proposed != nil {
				held, gap = append(held, j.Pointer), proposed
			}
		}
	}
	return held, gap
}

// holding visits a key for each record that both this row and one of the subject's join rows point to.
func (s *Search) holding(r *adapters.Record, f *plan.Facts, visit func(tie string)) {
	if s.Seeds.joined == nil {
		return
	}
	held, _ := s.joins(r, f)
	for _, p := range held {
		if s.Seeds.joined[p.Link][p.Value] {
			visit("join\x00" + string(p.Link) + p.Value)
		}
	}
}

// isHeld reports whether a record has no owner, and only the subject's join rows point to it.
func (s *Search) isHeld(r *adapters.Record, f *plan.Facts) bool {
	if s.Seeds.held == nil {
		return false
	}
	held := anyIn(s.keysOf(r), s.Seeds.held[s.attachedBy(r)]) ||
		slices.ContainsFunc(s.LinkedTo(s.Collection), func(l datamap.Linking) bool { return anyIn(record.KnownBy(r, l.Source), s.Seeds.held[l.Link]) })
	return held && s.ownerless(r, f)
}

// Joined holds the values that join rows point to, by link.
type Joined map[datamap.Link]map[string]bool

func (j *Joined) add(link datamap.Link, value string) {
	if *j == nil {
		*j = Joined{}
	}
	values := (*j)[link]
	add(&values, value)
	(*j)[link] = values
}

// Len returns the total number of values, over all the links.
func (j Joined) Len() (n int) {
	for _, values := range j {
		n += len(values)
	}
	return n
}

// those returns the part of j whose links are wanted.
func (j Joined) those(wanted func(datamap.Link) bool) (part Joined) {
	for link, values := range j {
		if wanted(link) {
			if part == nil {
				part = Joined{}
			}
			part[link] = values
		}
	}
	return part
}

// Joins tracks the records that the manifest's join rows point to. A record that others use too, such as a
// shared manual, must stay out of the manifest. So the search first looks for other customers' rows that
// point to each record, and then fetches only the records that have none.
type Joins struct {
	// Theirs is what the subject's join rows point to. From holds the collections of those rows.
	Theirs Joined `json:"theirs,omitempty"`
	From   Joined `json:"from,omitempty"`
	// Alone is the part of Theirs that no other customer's row points to. Concluded sets it.
	Alone Joined `json:"alone,omitempty"`

	others Joined
}

// Add records the joins of an item. pass is the number of the current search pass.
func (j *Joins) Add(it *plan.Item, pass int) {
	for _, p := range it.Facts.Joins {
		switch {
		case it.Reused:
		case !it.Facts.EvidenceOnly && !it.Facts.OtherOwner:
			j.Theirs.add(p.Link, p.Value)
			j.From.add(p.Link, it.CollectionRef())
		case it.Seen == pass:
			j.others.add(p.Link, p.Value)
		}
	}
}

// Concluded returns a copy in which Alone is set. Call it once all other customers' join rows have been searched for.
func (j Joins) Concluded() Joins {
	j.Alone = nil
	for link, values := range j.Theirs {
		for value := range values {
			if !j.others[link][value] {
				j.Alone.add(link, value)
			}
		}
	}
	return j
}

func (j Joins) clone() Joins {
	return Joins{Theirs: j.Theirs.clone(), From: j.From.clone(), others: j.others.clone()}
}

func (j Joined) clone() Joined {
	j = maps.Clone(j)
	for link, values := range j {
		j[link] = maps.Clone(values)
	}
	return j
}

// In returns what to look for in a collection: the values that its rows may also point to (joined), and its
// own records that only the subject's rows point to (held).
func (j *Joins) In(g *Graph, c *config.Collection) (joined, held Joined) {
	own := func(link datamap.Link) bool { return strings.HasPrefix(string(link), c.Ref()+"/") }
	return j.Theirs.those(func(link datamap.Link) bool {
		table := string(link[:strings.LastIndexByte(string(link), '/')])
		return j.From[link][c.Ref()] || slices.Contains(g.parents[c], g.byRef[table])
	}), j.Alone.those(own)
}
