package engine

import (
	"context"
	"slices"

	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/record"
)

// followHolds keeps legal holds in force after a collection or destination is renamed. A hold identifies its record by
// those names.
func (e *Engine) followHolds(ctx context.Context) error {
	places, err := e.Casefile.HeldIn(ctx)
	for i := 0; i < len(places) && err == nil; i++ {
		if p := places[i]; e.Config.Collection(p.Destination, p.Collection) == nil {
			err = e.followHoldsOf(ctx, p.CaseID, casefile.Filter{Destination: p.Destination, Collection: p.Collection, States: []plan.State{plan.Held}})
		}
	}
	return err
}

// followHoldsOf looks for each held key in the collections that are new to the case, and copies the hold to the
// identical record. If no record is identical, it copies the hold to every record with that key.
func (e *Engine) followHoldsOf(ctx context.Context, id string, held casefile.Filter) error {
	file, err := e.Casefile.Case(ctx, id)
	if err != nil || !file.Sealed() {
		return err
	}
	items, err := file.Items(ctx, held)
	if err != nil {
		return err
	}
	known, err := file.Collections(ctx, casefile.Filter{})
	if err != nil {
		return err
	}
	candidates := slices.DeleteFunc(e.Config.Collections(), func(c *config.Collection) bool {
		elsewhere := e.Config.Destination(held.Destination) != nil && c.Destination != held.Destination
		return elsewhere || slices.Contains(known, c.Ref()) || e.Config.Destination(c.Destination).Service()
	})
	for _, it := range items {
		refs := map[bool][]keyring.Digest{} // true for the records that are identical to the held one
		for _, c := range candidates {
			records, err := e.Stores.Get(c.Destination).Read(ctx, c.Name, []string{it.Facts.Key})
			if err != nil {
				return troubleIn(c.Destination, err)
			}
			for i := range records {
				same := record.Version(file.Digests, &records[i], c) == it.Version
				refs[same] = append(refs[same], record.Ref(file.Digests, c, it.Facts.Key))
			}
		}
		for _, ref := range refs[refs[true] != nil] {
			if err := e.Casefile.CopyHold(ctx, it.Ref, ref); err != nil {
				return err
			}
		}
	}
	return nil
}
