package drill

import (
	"context"
	"fmt"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/text/match"
)

// cleanUp removes both users and the drill's own chat turns, by each means in turn, and reports what stays.
func (d *drill) cleanUp(ctx context.Context) {
	d.progress("cleaning up")
	probes := []*probe{d.canary, d.control}
	d.control.conversations = append(d.control.conversations, d.echo.conversations...)
	if d.config.Drill.Delete != nil {
		for _, p := range probes {
			_ = d.app.delete(ctx, p) // what it leaves is found below
		}
	}
	// A case goes before the sweep, since it follows sources to what holds no mark at all.
	found, erased := d.inspect(ctx), false
	for _, p := range probes {
		if !d.stuck && slices.ContainsFunc(found.of(p), func(t trace) bool { return t.listed }) {
			_, _ = d.runCase(ctx, match.Party{ID: p.user, Aliases: []string{p.secret}, Conversations: p.conversations}, nil) // as above
			erased = true
		}
	}
	if erased {
		found = d.inspect(ctx)
	}
	left := d.sweep(ctx, found)

	// Only after a pass is it known that the app keeps nothing where the drill cannot look.
	if d.report.Verdict != Pass {
		for _, p := range probes {
			if answer, _ := d.app.retrieve(ctx, p, question); p.in(answer) {
				d.leave("retrieval still returns the %s; delete the user %s in the app", p.role, p.user)
			}
		}
		found = d.inspect(ctx) // asking may have filled a cache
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

// sweep deletes, with no worker, the records that are a probe's alone, and returns the rest.
// A record with no owner field may also be someone else's, and is never touched.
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
