package rewrite

import (
	"errors"
	"fmt"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/search/find"
)

// untag removes the subject from a record's owner and reference fields, and removes its links to erased
// records.
func (e Edit) untag(r *adapters.Record) error {
	c, ghost := e.Collection, e.Ghost(e.Collection)
	theirs := func(s config.Selector) func(string) bool {
		return func(value string) bool { return e.Whose(c, r, s, value) != datamap.NotTheirs }
	}
	withHint := func(what string, err error) error {
		if errors.Is(err, record.ErrRequired) {
			return fmt.Errorf("%s cannot be cleared: %w; give the destination a `ghost`", what, err)
		}
		return fmt.Errorf("%s cannot be cleared: %w", what, err)
	}
	for _, s := range c.Owner {
		keyStays := !e.mayGo() && e.Ties.Tables[c.Ref()] == s.Path // the id is the row's key, so it stays; the receipt reports this
		if e.Action == plan.Clear || keyStays {
			continue
		}
		if err := record.Remove(r, s, theirs(s), ghost); err != nil {
			return withHint("the owner tag", err)
		}
	}
	for _, s := range c.Conversation {
		if err := record.Remove(r, s, func(id string) bool { return slices.Contains(e.Party.Conversations, id) }, ""); err != nil {
			return fmt.Errorf("the owner tag cannot be cleared: %w", err)
		}
	}
	for _, s := range e.Layout(c, r).Refers() {
		instead := ""
		if len(c.Owner) == 0 { // with no owner field, the reference acts as the owner, so point it to the placeholder user
			instead = ghost
		}
		err := record.Remove(r, s, theirs(s), instead)
		if errors.Is(err, record.ErrRequired) {
			err = record.Remove(r, s, theirs(s), ghost)
		}
		if err != nil {
			return withHint("the reference", err)
		}
	}
	for _, p := range e.Cut {
		if !find.Points(r, p) {
			continue
		}
		// One null is enough to break a composite foreign key. Use the last field, since the first is often
		// the tenant.
		nullable := slices.DeleteFunc(slices.Clone(p.Fields), func(name string) bool { return r.Field(name).Required || r.Field(name).Fixed })
		if len(nullable) == 0 {
			return fmt.Errorf("the reference cannot be cleared: the field %s cannot be null", p.Fields[0])
		}
		record.Drop(r, nullable[len(nullable)-1])
	}
	for _, source := range c.Sources {
		for _, s := range source.Field {
			err := record.Remove(r, s, func(key string) bool { return slices.Contains(e.Unlink, source.Tag+key) }, "")
			// The subject's own record may keep a required link to its source. If the link is a foreign key, the source
			// is not deleted either, because the store would refuse to delete a row that is still referred to.
			if err != nil && (!e.own() || !errors.Is(err, record.ErrRequired)) {
				return fmt.Errorf("the link to an erased source cannot be removed: %w", err)
			}
		}
	}
	return nil
}
