package drill

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/receipt"
	"unrecall/internal/record"
	"unrecall/internal/stores"
)

// trace is a stored record that contains a probe's secret or one of its ids.
type trace struct {
	probe      *probe
	collection *config.Collection
	key        string
	// secret is true if the record has the probe's secret, and not only an id.
	secret bool
	// owned is true if the probe's user is the record's only owner.
	owned bool
	// listed is true if the config lists the record's collection.
	listed bool
	// verbatim is true if the record has the message of forgetOne in its original words.
	verbatim bool
}

// inspection is the result of scanning every store once. The scan looks for plain bytes in every
// field, even ignored ones. It does not use the erasure's matcher, so it cannot make the same
// mistakes.
type inspection struct {
	traces []trace
	read   int
	// covered has the destinations in which every listed collection was read.
	covered map[string]bool
	// problems lists the destinations that could not be read, and skipped lists what was left out.
	problems, skipped []string
}

func (d *drill) inspect(ctx context.Context) *inspection {
	in := &inspection{covered: map[string]bool{}}
	for _, destination := range d.config.Destinations {
		if err := d.inspectDestination(ctx, in, destination); err != nil {
			in.problems = append(in.problems, fmt.Sprintf("%s could not be read: %v", destination.Name, err))
		}
	}
	return in
}

func (in *inspection) skip(format string, args ...any) {
	in.skipped = append(in.skipped, fmt.Sprintf(format, args...))
}

func (d *drill) inspectDestination(ctx context.Context, in *inspection, destination *config.Destination) error {
	switch {
	case destination.Unverified:
		in.skip("%s, which has no check call", destination.Name)
		return nil
	case destination.By == "email":
		in.skip("%s, which knows customers by e-mail, and the canary has none", destination.Name)
		return nil
	case len(destination.Exclude) > 0:
		in.skip("what the config excludes in %s: %s", destination.Name, strings.Join(destination.Exclude, ", "))
	}
	store := d.stores.Get(destination.Name)
	for _, c := range destination.Collections {
		if c.OwnerOnly {
			in.skip("other users' records in %s, which is searched by owner", c.Ref())
		}
		if err := d.scan(ctx, in, store, c, true); err != nil {
			return err
		}
	}
	in.covered[destination.Name] = true
	listings, err := store.Catalog(ctx)
	if err != nil {
		return err
	}
	wider, unlisted := in.widen(destination, listings)
	if len(unlisted) == 0 {
		return nil
	}
	if store, err = stores.Adapter(wider); err != nil {
		return err
	}
	defer func() { _ = store.Close() }() // the store was only read
	for _, c := range unlisted {
		if err := d.scan(ctx, in, store, c, false); err != nil {
			in.skip("%s, which the config does not list: %v", c.Ref(), err)
		}
	}
	return nil
}

// widen returns a copy of the destination that also lists everything in the catalog that the config
// neither lists nor excludes. It also returns those added collections.
func (in *inspection) widen(destination *config.Destination, listings []adapters.Listing) (*config.Destination, []*config.Collection) {
	wider := *destination
	wider.Collections = slices.Clone(destination.Collections)
	add := func(name string) {
		if !slices.ContainsFunc(wider.Collections, func(c *config.Collection) bool { return c.Name == name }) {
			wider.Collections = append(wider.Collections, &config.Collection{Destination: destination.Name, Name: name})
		}
	}
	shape := destination.Driver().Shape
	// A key belongs to the first pattern that matches it. Adding the patterns that the config excludes first keeps
	// their keys out of the "*" that is added below.
	if shape == adapters.KeyPatterns {
		for _, pattern := range destination.Exclude {
			add(pattern)
		}
	}
	known := len(wider.Collections)
	for _, h := range listings {
		switch {
		case h.Covered:
		case shape == adapters.KeyPatterns:
			add("*")
		case shape == adapters.Labels: // add only the nodes, since every graph config already covers all relationships
			add(adapters.AllNodes)
		case slices.Contains(h.Key, adapters.FieldTenant):
			in.skip("%s/%s, which the config does not list, since reading it would wake its tenants", destination.Name, h.Name)
		default:
			add(h.Name)
		}
	}
	return &wider, wider.Collections[known:]
}

func (d *drill) scan(ctx context.Context, in *inspection, store adapters.Store, c *config.Collection, listed bool) error {
	var text []byte
	seen := map[string]bool{} // a scan may repeat a record
	scan := adapters.Scan{Visit: func(r *adapters.Record) error {
		in.read++
		text = flatten(text[:0], []byte(r.Key))
		for _, f := range r.Fields {
			text = flatten(text, f.Value)
			if f.Dynamic {
				text = flatten(text, []byte(f.Name))
			}
		}
		for _, p := range []*probe{d.canary, d.control, d.echo, d.message} {
			if secret, found := p.marks(text); found && !seen[p.role+r.Key] {
				seen[p.role+r.Key] = true
				in.traces = append(in.traces, trace{p, c, strings.Clone(r.Key), secret, ownedBy(r, c, p), listed, holds(text, strings.ToLower(messageOpening))})
			}
		}
		return d.stores.Throttle(ctx, c.Destination, 1)
	}}
	if c.OwnerOnly {
		scan.Owners = []string{d.canary.user, d.control.user}
	}
	return store.Scan(ctx, c.Name, scan)
}

func ownedBy(r *adapters.Record, c *config.Collection, p *probe) bool {
	return slices.Equal(slices.Compact(record.Select(r, c.Owner)), []string{p.user})
}

func (in *inspection) of(p *probe) []trace {
	return slices.DeleteFunc(slices.Clone(in.traces), func(t trace) bool { return t.probe != p })
}

func (in *inspection) count(p *probe, destination string) int {
	return len(slices.DeleteFunc(in.of(p), func(t trace) bool { return t.collection.Destination != destination }))
}

// lasting reports whether a destination has the probe's secret or its embedding outside a cache. A
// cache does not count, because its entries may expire by themselves.
func (in *inspection) lasting(p *probe, destination string) bool {
	return slices.ContainsFunc(in.of(p), func(t trace) bool {
		c := t.collection
		return c.Destination == destination && t.listed && (c.Layer == config.Embedding || t.secret && c.Layer != config.Cache)
	})
}

// describe lists the collections of some traces, with counts. The traces of one collection must be
// next to each other, as they are after a scan.
func describe(traces []trace) string {
	var parts []string
	for len(traces) > 0 {
		n := 1
		for n < len(traces) && traces[n].collection == traces[0].collection {
			n++
		}
		detail := receipt.Count(n, "record")
		if !slices.ContainsFunc(traces[:n], func(t trace) bool { return t.secret }) {
			detail += ", by id only"
		}
		if !traces[0].listed {
			detail += ", not listed in the config"
		}
		parts, traces = append(parts, fmt.Sprintf("%s (%s)", traces[0].collection.Ref(), detail)), traces[n:]
	}
	return strings.Join(parts, ", ")
}
