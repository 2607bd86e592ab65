package scope

import (
	"context"
	"errors"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/search/find"
)

// MaxExpired is how many expired records one case handles. The limit exists because a manifest is planned in
// memory.
const MaxExpired = 50_000

// take finds the records that the scope deletes whole.
func (s *Search) take(ctx context.Context) error {
	for _, c := range s.Collections {
		if err := errors.Join(s.takeNamed(ctx, c), s.takeExpired(ctx, c)); err != nil {
			return err
		}
	}
	return errors.Join(s.takeConversations(ctx), s.eachReturned(ctx, func(e *entry) {
		e.goes = e.goes || e.item.Facts.Was != nil && e.item.Facts.Was.Action == plan.Delete
	}))
}

// target adds a record to be deleted whole. It returns nil if the record holds only what an earlier rewrite
// or a retention rule had to keep.
func (s *Search) target(x row) *entry {
	version := record.Version(s.Key, x.Record, x.c)
	if slices.ContainsFunc(s.earlier[s.ref(x)], func(it *plan.Item) bool { return it.State == plan.Done && it.Own() && it.Expected == version }) ||
		x.c.Retain != nil && !s.Nobody.Retain(x.c, new(x.Clone())) {
		return nil
	}
	e := s.add(x)
	e.goes, e.item.Facts.Owned, e.item.Facts.OtherOwner = true, true, false
	if s.Now.IsZero() && !s.Held[e.item.Ref] {
		s.say(x, spoken(x))
	}
	return e
}

func (s *Search) takeNamed(ctx context.Context, c *config.Collection) error {
	var keys []string
	for _, t := range s.Records {
		if t.Collection == c.Ref() {
			keys = append(keys, string(t.Key))
		}
	}
	present := map[string]row{}
	if err := s.read(ctx, c, keys, func(x row) { present[x.Key] = x }); err != nil {
		return err
	}
	for _, t := range s.Records {
		if t.Collection != c.Ref() {
			continue
		}
		x, there := present[string(t.Key)]
		if !there {
			x = s.standIn(c, string(t.Key))
		}
		earlier := s.earlier[s.ref(x)]
		gone := slices.IndexFunc(earlier, func(it *plan.Item) bool {
			return it.State == plan.Gone || it.State == plan.Done && it.Action == plan.Delete
		})
		switch {
		case there && (t.Absent || x.other && s.named() || gone >= 0 && earlier[gone].Version != record.Version(s.Key, x.Record, c)):
			// Another record has reused the key. Drop the old entry, so that links to the new record are not followed.
			s.entries = slices.DeleteFunc(s.entries, func(e *entry) bool { return e.past && e.item.Ref == s.ref(x) })
			x = s.standIn(c, string(t.Key))
		case there:
			s.target(x)
		case earlier == nil:
			s.absent(x)
		}
		if t.Text != "" && !s.Held[s.ref(x)] {
			s.say(x, Said{Own: []string{t.Text}})
		}
	}
	return nil
}

// absent adds a placeholder for a record that is already deleted. It enters the manifest only if something
// derives from it.
func (s *Search) absent(x row) {
	e := s.add(x)
	e.goes, e.past, e.absent, e.item.Facts.Owned = true, true, true, true
}

// takeConversations adds all records of the scope's conversations. If other people are in a conversation too,
// it adds only the owner's records.
func (s *Search) takeConversations(ctx context.Context) error {
	var rows []row
	shared, heads := map[string]bool{}, map[string]bool{}
	for _, c := range s.Collections {
		err := s.lookUp(ctx, c, []query{inAny(c.Conversation, s.Conversations)}, func(x row) {
			rows, heads[c.Ref()+x.Key] = append(rows, x), true
			if x.other && roleOf(x) != model {
				shared[conversationOf(x)] = true
			}
		})
		if err != nil {
			return err
		}
	}
	all := inAny(make([]config.Selector, 1), s.Conversations).values
	for _, x := range rows {
		_, nobody := s.in(x.c)
		switch f := nobody.Outline(x.Record).Facts; {
		case slices.ContainsFunc(f.Conversations, func(id string) bool { return !all[id] }): // skip it: it is also in a conversation that stays
		case shared[conversationOf(x)] && (!x.own || f.Heads || f.Whole != ""):
		case len(f.Sources) > 1 && roleOf(x) == "":
			s.add(x).unlessSupported = true
		default:
			s.target(x)
		}
	}
	for _, c := range s.Collections {
		for _, id := range s.Conversations {
			// The app may have deleted the conversation's own row but left derived records, so add a
			// placeholder for the row.
			if x := s.standIn(c, id); len(c.Conversation) == 1 && c.Conversation[0].Path == "id" && !heads[c.Ref()+id] && s.earlier[s.ref(x)] == nil && !shared[id] {
				s.absent(x)
			}
		}
	}
	return nil
}

func (s *Search) takeExpired(ctx context.Context, c *config.Collection) error {
	if s.Now.IsZero() || c.Expire == 0 {
		return nil
	}
	count, before := s.Count(c), float64(s.Now.Add(-c.Expire).Unix())
	return s.scan(ctx, c, nil, func(r *adapters.Record) bool {
		at, known := find.Written(r, c)
		count.Size++
		if order, _ := record.Text(r, c.Order); !known || order == r.Key { // count it as undated if its "time" is only its key
			count.Undated++
			return false
		}
		if at < before && len(s.entries) >= MaxExpired && s.earlier[record.Ref(s.Key, c, r.Key)] == nil {
			count.Overflow++
			return false
		}
		return at < before
	}, func(x row) { s.target(x) })
}
