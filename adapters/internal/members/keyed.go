package members

import (
	"context"
	"slices"

	"unrecall/adapters"
	"unrecall/adapters/internal/result"
)

// part holds those keys of one call that belong to the same member (one table or class).
type part struct {
	member
	keys []string // the keys without the member's name
	at   []int    // the index of each key in the caller's list
}

// divide groups keys by member, and keeps their order. It drops a key that belongs to no member, since its record is
// absent.
func (s *store) divide(ctx context.Context, collection string, keys []string) ([]*part, error) {
	if err := s.listed(collection); err != nil {
		return nil, err
	}
	var parts []*part
	byName := map[string]*part{}
	for i, key := range keys {
		name, own, ok := adapters.SplitMemberKey(key)
		if e, _ := s.list.Find(name); !ok || e.Pattern != collection {
			name, own = collection, key
		}
		if byName[name] == nil {
			byName[name] = &part{member: member{collection, name}}
			parts = append(parts, byName[name])
		}
		p := byName[name]
		p.keys, p.at = append(p.keys, own), append(p.at, i)
	}
	if byName[collection] == nil || s.plain(collection) {
		return parts, nil
	}
	existing, err := s.members(ctx, collection)
	return slices.DeleteFunc(parts, func(p *part) bool { return p.itself() && !slices.Contains(existing, collection) }), err
}

// each calls do for each member that has any of the keys.
func (s *store) each(ctx context.Context, collection string, keys []string, do func(context.Context, *part) error) error {
	ctx, release := s.hold(ctx)
	defer release()
	parts, err := s.divide(ctx, collection, keys)
	for i := 0; i < len(parts) && err == nil; i++ {
		err = parts[i].fault(do(ctx, parts[i]))
	}
	return err
}

func (s *store) Read(ctx context.Context, collection string, keys []string) ([]adapters.Record, error) {
	var records []adapters.Record
	err := s.each(ctx, collection, keys, func(ctx context.Context, p *part) error {
		found, err := s.Source.Read(ctx, p.name, p.keys)
		for i := range found {
			records = append(records, *p.record(&found[i], nil))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return records, nil
}

// Delete deletes from one member after another. A row can be refused because a row in a later member still refers to
// it, so refused rows are tried again after other rows have been deleted.
func (s *store) Delete(ctx context.Context, collection string, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	results := result.InOrder(keys, nil)
	var refused []int
	parts, done := 0, false
	err := s.each(ctx, collection, keys, func(ctx context.Context, p *part) error {
		own, err := s.Source.Delete(ctx, p.name, p.keys, p.guard(guard))
		for i, r := range own {
			results[p.at[i]] = adapters.Result{Outcome: r.Outcome, Reason: p.mask(r.Reason)}
			if done = done || r.Outcome == adapters.Done; r.Outcome == adapters.Refused {
				refused = append(refused, p.at[i])
			}
		}
		parts++
		return err
	})
	if err == nil && parts > 1 && done && refused != nil {
		slices.Sort(refused)
		again := make([]string, len(refused))
		for i, at := range refused {
			again[i] = keys[at]
		}
		var second []adapters.Result
		second, err = s.Delete(ctx, collection, again, guard)
		for i, r := range second {
			results[refused[i]] = r
		}
	}
	if err != nil {
		return nil, err
	}
	return results, nil
}

func (s *store) Rewrite(ctx context.Context, collection, key string, guard adapters.Guard, change adapters.Change) (adapters.Result, error) {
	return s.RewriteTogether(ctx, collection, []adapters.Edit{{Key: key, Guard: guard, Change: change}})
}

// RewriteTogether refuses several edits unless they are all in one member, and the source is a BatchRewriter.
func (s *store) RewriteTogether(ctx context.Context, collection string, edits []adapters.Edit) (adapters.Result, error) {
	var keys []string
	for _, e := range edits {
		keys = append(keys, e.Key)
	}
	batcher, batches := s.Source.(adapters.BatchRewriter)
	outcome := adapters.Result{Outcome: adapters.Absent}
	err := s.each(ctx, collection, keys, func(ctx context.Context, p *part) (err error) {
		own := make([]adapters.Edit, len(p.keys))
		for i, at := range p.at {
			own[i] = adapters.Edit{Key: p.keys[i], Guard: p.guard(edits[at].Guard), Change: edits[at].Change}
		}
		switch {
		case !p.itself() && slices.ContainsFunc(own, moves):
			outcome = result.Refused("a record cannot be moved out of its table or class; delete the record instead")
		case len(edits) == 1:
			outcome, err = s.Source.Rewrite(ctx, p.name, own[0].Key, own[0].Guard, own[0].Change)
		case batches && len(own) == len(edits):
			outcome, err = batcher.RewriteTogether(ctx, p.name, own)
		default:
			outcome = result.Refused("these records cannot be rewritten in one transaction; rewrite them one by one")
		}
		outcome.Reason = p.mask(outcome.Reason)
		return err
	})
	return outcome, err
}

// moves reports whether an edit changes the field that names the record's member.
func moves(e adapters.Edit) bool {
	return slices.Contains(e.Change.Clear, adapters.FieldCollection) ||
		slices.ContainsFunc(e.Change.Set, func(f adapters.Field) bool { return f.Name == adapters.FieldCollection })
}
