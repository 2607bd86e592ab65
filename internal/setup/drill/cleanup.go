package drill

import (
	"context"
	"fmt"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/text/match"
)

// cleanUp removes the drill's two users and their chat turns. It tries the app's delete call, then
// an erasure case, and then direct deletes. It reports whatever is left.
func (d *drill) cleanUp(ctx context.Context) {
	d.progress("cleaning up")
	probes := []*probe{d.canary, d.control}
	d.control.conversations = append(d.control.conversations, d.echo.conversations...)
	if d.config.Drill.Delete != nil {
		for _, p := range probes {
			_ = d.app.delete(ctx, p) // the inspection below finds whatever this leaves
		}
	}
	// Run a case before the direct deletes, because only a case follows `source` links to records
	// that contain neither the id nor the secret.
	found, erased := d.inspect(ctx), false
	for _, p := range probes {
		if !d.stuck && slices.ContainsFunc(found.of(p), func(t trace) bool { return t.listed }) {
			_, _ = d.runCase(ctx, match.Party{ID: p.user, Aliases: []string{p.secret}, Conversations: p.conversations}, nil) // the next inspection finds whatever this leaves
			erased = true
		}
	}
	if erased {
		found = d.inspect(ctx)
	}
	left := d.sweep(ctx, found)

	// Unless the drill passed, the app may have data in a store that is not configured, so ask the
	// app too.
	if d.report.Verdict != Pass {
		for _, p := range probes {
			if answer, _ := d.app.retrieve(ctx, p, question); p.in(answer) {
				d.leave("retrieval still returns the %s; delete the user %s in the app", p.role, p.user)
			}
		}
		found = d.inspect(ctx) // inspect again, because asking the app may have filled a cache
		left = d.sweep(ctx, found)
	}
	for _, p := range probes {
		if own := left.of(p); len(own) > 0 {
			d.leave("the user %s, whose secret is %s, in %s", p.user, p.secret, describe(own))
		}
	}
	for _, problem := range found.problems {
		d.leave("perhaps the users %s and %s, since %s", d.canary.user, d.control.user, problem)
	}
}

func (d *drill) leave(format string, args ...any) {
	d.report.LeftBehind = append(d.report.LeftBehind, fmt.Sprintf(format, args...))
}

// sweep deletes the records that only a drill user owns, directly in the stores, and returns the
// rest. It never deletes a record without an owner field, which could be a real user's too.
func (d *drill) sweep(ctx context.Context, found *inspection) *inspection {
	left := &inspection{traces: slices.Clone(found.traces)}
	for _, layer := range []config.Layer{config.Cache, config.Edge, config.Node, config.Embedding, config.File, config.Content} {
		left.traces = slices.DeleteFunc(left.traces, func(t trace) bool {
			c := t.collection
			if c.Layer != layer || !t.owned {
				return false
			}
			results, err := d.stores.Get(c.Destination).Delete(ctx, c.Name, []string{t.key}, func(r *adapters.Record) bool { return ownedBy(r, c, t.probe) })
			return err == nil && (results[0].Outcome == adapters.Done || results[0].Outcome == adapters.Absent)
		})
	}
	return left
}
