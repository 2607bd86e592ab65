package scope

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/erasure"
	"unrecall/internal/record"
)

// Refusal says why a scope cannot be carried out. It holds no personal data.
type Refusal struct{ error }

func refusef(format string, args ...any) error {
	return Refusal{fmt.Errorf("scope: "+format, args...)}
}

// Check refuses a scope that does not fit the config.
func Check(cfg *config.Config, scope *erasure.Scope) error {
	for i, n := range scope.Records {
		switch c := cfg.Lookup(n.In); {
		case c == nil:
			return refusef("records[%d] names no listed collection; write it as destination/name, as starter inventory shows it", i)
		case cfg.Destination(c.Destination).Service():
			return refusef("records[%d] is in %s, which only erases whole customers", i, c.Destination)
		case c.WholeConversation:
			return refusef("records[%d] is in %s, whose conversations only go whole; forget the conversation", i, c.Ref())
		}
	}
	all := cfg.Collections()
	switch {
	case len(scope.Conversations) > 0 && !slices.ContainsFunc(all, func(c *config.Collection) bool { return len(c.Conversation) > 0 }):
		return refusef("no collection in the config has a `conversation`")
	case scope.Expired && !slices.ContainsFunc(all, func(c *config.Collection) bool { return c.Expire > 0 }):
		return refusef("no collection in the config has an `expire`")
	}
	return nil
}

// Owners are the people whose records a scope names.
type Owners struct {
	// IDs is empty if the request has named its owner.
	IDs    []string
	Claims []datamap.Claim
	// Doubt, if set, says why a person must approve the plan.
	Doubt string
}

// Locate looks up the records and conversations of a scope, and refuses any that are not the owner's. It
// changes nothing in the stores.
func (s *Search) Locate(ctx context.Context, scope *erasure.Scope) (o Owners, err error) {
	if err := Check(s.Owner.Config, scope); err != nil {
		return o, err
	}
	s.Located = Located{Conversations: slices.Clone(scope.Conversations), Topic: scope.Topic}
	if scope.Expired {
		s.Now = time.Now()
		if i := slices.IndexFunc(s.Collections, func(c *config.Collection) bool { return c.Expire > 0 && s.Owner.IsPeople(c) }); i >= 0 {
			return o, refusef("%s is a table of people, so it cannot have an `expire`", s.Collections[i].Ref())
		}
	}
	if s.Traces != nil {
		return o, s.locateReturned(ctx, &o)
	}
	for i, named := range scope.Records {
		if err := s.locateRecord(ctx, named, &o); err != nil {
			if r, refused := errors.AsType[Refusal](err); refused {
				return o, refusef("records[%d] %w", i, r.error)
			}
			return o, err
		}
	}
	hasText := slices.ContainsFunc(scope.Records, func(n erasure.Named) bool { return n.Text != "" })
	if len(o.IDs) > 1 {
		return o, refusef("its records are different people's; file a request for each")
	}
	if err := s.locateConversations(ctx, &o); err != nil {
		return o, err
	}
	if hasText && !s.named() && len(o.IDs) == 0 && slices.ContainsFunc(s.Records, func(t Target) bool { return t.Absent }) &&
		slices.ContainsFunc(s.Collections, func(c *config.Collection) bool { return len(c.Owner) > 0 }) {
		return o, refusef("a record has gone, and nothing says whose it was; give the owner's id")
	}
	return o, nil
}

// named reports whether the request says who the owner is.
func (s *Search) named() bool { return len(s.Owner.Party.AllIDs()) > 0 }

func (s *Search) locateRecord(ctx context.Context, named erasure.Named, o *Owners) error {
	c := s.Owner.Config.Lookup(named.In)
	var found []row
	keep := func(x row) { found = append(found, x) }
	err := s.read(ctx, c, []string{named.Key}, keep)
	if link := s.alias(c); err == nil && len(found) == 0 && link != nil {
		err = s.linkedTo(ctx, link, []string{named.Key}, keep)
	}
	target, x := Target{c.Ref(), []byte(named.Key), named.Text, true}, s.standIn(c, named.Key)
	switch {
	case err != nil:
		return err
	case s.Owner.IsPeople(c):
		return Refusal{errors.New("is a person's own row; to take the account, erase the customer")}
	case len(found) > 1:
		return Refusal{errors.New("could be several records; give its own key")}
	case len(found) == 1:
		x = found[0]
		target.Key, target.Absent = []byte(x.Key), false
		if _, nobody := s.in(c); nobody.Outline(x.Record).Facts.Heads {
			s.Conversations = append(s.Conversations, record.Select(x.Record, c.Conversation)[0])
		}
	}
	s.Records = append(s.Records, target)
	owned, err := s.whose(ctx, x, target.Absent)
	switch {
	case err != nil:
		return err
	case s.named() && len(owned) > 0 && !slices.ContainsFunc(owned, func(x row) bool { return x.own }):
		return Refusal{errors.New("is someone else's than the subject's")}
	}
	var of Owners
	if of.add(s, owned...); len(of.IDs) <= 1 { // skip a record with several owners, such as a reply to a group
		o.add(s, owned...)
	}
	return nil
}

// alias returns the link that other collections use for c's records, if that link is not the store's own key.
// An example is a graph node's uuid.
func (s *Search) alias(c *config.Collection) *config.Source {
	for _, derived := range s.Owner.Derived(c) {
		for _, link := range derived.Sources {
			if link.Of == c && len(link.Key) == 1 && link.KeyOf == nil && !slices.ContainsFunc(slices.Concat(c.Owner, c.Conversation), func(s config.Selector) bool { return s.Path == link.Key[0] }) {
				return link
			}
		}
	}
	return nil
}

// standIn returns a placeholder for a deleted record, built from its key alone.
func (s *Search) standIn(c *config.Collection, key string) row {
	x := row{c: c, Record: &adapters.Record{Key: key}}
	if link := s.alias(c); link != nil {
		x.Fields = []adapters.Field{{Name: link.Key[0], Value: []byte(key), Fixed: true}}
	} else if member, _, ok := adapters.SplitMemberKey(key); ok && isPattern(c) {
		x.Fields = []adapters.Field{{Name: adapters.FieldCollection, Value: []byte(member), Fixed: true}}
	}
	return x
}

// whose returns the records that show who owns x: x itself, or else the records of its conversation or its
// sources. If x has been deleted (absent), it uses the records derived from x.
func (s *Search) whose(ctx context.Context, x row, absent bool) (owned []row, err error) {
	if x.own || x.other {
		return []row{x}, nil
	}
	var next []row
	for depth, around := 0, []row{x}; depth < 3 && len(owned) == 0; depth, around, next = depth+1, next, nil {
		visit := func(y row) {
			if (y.own || y.other) && sameTenant(x, y) {
				owned = append(owned, y)
			} else {
				next = append(next, y)
			}
		}
		for _, c := range s.Collections {
			var queries []query
			for _, y := range around {
				if !absent && depth == 0 && len(c.Owner) > 0 {
					queries = append(queries, inAny(c.Conversation, record.Select(y.Record, y.c.Conversation)))
				}
				for _, link := range c.Sources {
					if absent && link.Of == y.c {
						queries = append(queries, linking(link, record.KnownBy(y.Record, link)))
					} else if !absent && c == y.c {
						err = errors.Join(err, s.linkedTo(ctx, link, record.SourceKeys(y.Record, link), visit))
					}
				}
			}
			if err := errors.Join(err, s.lookUp(ctx, c, queries, visit)); err != nil {
				return nil, err
			}
		}
	}
	return slices.DeleteFunc(owned, func(y row) bool { return y.other && y.Key != x.Key && len(owned) > 1 && roleOf(y) == model }), nil
}

// add records each row's first owner, and which people table the id belongs to, since staff 42 is not
// customer 42.
func (o *Owners) add(s *Search, owned ...row) {
	for _, x := range owned {
		for _, field := range x.c.Owner {
			ids := record.Select(x.Record, []config.Selector{field})
			if s.named() {
				ids = slices.DeleteFunc(ids, func(id string) bool { return !s.Owner.Matcher.Owns(id) })
			}
			if len(ids) == 0 || datamap.IsGhost(s.Owner.Config, ids[0]) {
				continue
			}
			if !s.named() && !slices.Contains(o.IDs, ids[0]) {
				o.IDs = append(o.IDs, ids[0])
			}
			if table, _ := s.Owner.Target(x.c, x.Record, field); table.Ref != "" && !record.Distinctive(ids[0]) {
				o.Claims = datamap.Ties{Claims: o.Claims}.With(datamap.Claim{ID: ids[0], Table: table, Whose: datamap.Theirs}).Claims
			}
			break
		}
	}
}

func (s *Search) locateConversations(ctx context.Context, o *Owners) error {
	own, other, kinds := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, c := range s.Collections {
		_, nobody := s.in(c)
		err := s.lookUp(ctx, c, []query{inAny(c.Conversation, s.Conversations)}, func(x row) {
			f := nobody.Outline(x.Record).Facts
			if _, kind, short := strings.Cut(f.Space, "/"); short && (!x.other || !s.named()) {
				kinds[kind] = true
			}
			if x.other && roleOf(x) == model || len(f.Conversations) > 1 {
				return
			}
			o.add(s, x)
			own[f.Conversations[0]], other[f.Conversations[0]] = own[f.Conversations[0]] || x.own, other[f.Conversations[0]] || x.other
		})
		if err != nil {
			return err
		}
	}
	switch {
	case s.named() && slices.ContainsFunc(slices.Collect(maps.Keys(other)), func(id string) bool { return other[id] && !own[id] }):
		return refusef("a conversation is someone else's than the subject's")
	case len(o.IDs) > 1:
		o.Doubt = fmt.Sprintf("%d people have records in its conversations, and all would lose them; give an id to take one person's part", len(o.IDs))
	case len(kinds) > 1:
		o.Doubt = "its conversation's id is short, and is in fields that may mean different things"
	}
	return nil
}

// locateReturned uses as the scope the records that an earlier case named and that a restore has brought
// back.
func (s *Search) locateReturned(ctx context.Context, o *Owners) error {
	return s.eachReturned(ctx, func(e *entry) {
		if was := e.item.Facts.Was; was != nil && was.Named {
			s.Records = append(s.Records, Target{Collection: e.c.Ref(), Key: []byte(e.Key)})
			o.add(s, e.row)
		}
	})
}

func (s *Search) eachReturned(ctx context.Context, visit func(*entry)) error {
	for _, c := range s.Collections {
		if _, nobody := s.in(c); s.Traces != nil && c.Layer != config.Cache {
			if err := s.scan(ctx, c, nil, nobody.Returned, func(x row) { visit(s.add(x)) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func isPattern(c *config.Collection) bool { return strings.Contains(c.Name, "*") }

// sameTenant is false for records in different schemas or tenants, where equal keys are unrelated.
func sameTenant(x, y row) bool {
	tenant := func(x row) string {
		member := datamap.TableOf(x.c, x.Record).Member
		name, _ := record.Text(x.Record, adapters.FieldTenant)
		return member[:strings.LastIndexByte(member, '.')+1] + name
	}
	return x.c.Destination != y.c.Destination || tenant(x) == "" || tenant(y) == "" || tenant(x) == tenant(y)
}
