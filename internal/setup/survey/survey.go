// Package survey drafts a config from what the stores hold, or finds the lines that an existing
// config lacks. It recognizes known frameworks, and guesses owners and links elsewhere. It builds
// on packages profile and rules, and must not change a store.
package survey

import (
	"context"
	"fmt"
	"slices"

	"unrecall/adapters"
	"unrecall/adapters/all"
	"unrecall/internal/config"
	"unrecall/internal/setup/profile"
	"unrecall/internal/stores"
)

// Setting is a key and a value to write into the config. A secret is given as a ${VARIABLE}.
type Setting struct{ Key, Value string }

// Store is a destination to look at.
type Store struct {
	Name, Kind string
	Settings   []Setting
}

// Request says which stores to survey. Getenv returns the values of the ${VARIABLES} in the
// settings.
type Request struct {
	Casefile string
	Embedder []Setting
	Stores   []Store
	Getenv   func(string) string
}

// Found is what one store turned out to hold.
type Found struct {
	Destination string   `json:"destination"`
	Presets     []string `json:"presets"`
	// Guessed counts the collections that no preset covers. Unowned lists those with no owner or
	// source. Unmapped lists the unowned ones that were not marked as shared either.
	Guessed  int      `json:"guessed"`
	Unowned  []string `json:"unowned"`
	Unmapped []string `json:"unmapped"`
	// People lists the tables that seem to hold people, and Retained those that seem to hold
	// billing data.
	People   []string `json:"people"`
	Retained []string `json:"retained"`
	// NeedsFiles is true if the records name uploaded files for which a files destination is
	// missing.
	NeedsFiles bool `json:"needs_files,omitempty"`
	// Empty is true if there was nothing to list, and the destination is commented out.
	Empty bool `json:"empty"`
}

// destination is a store and what is known of it so far.
type destination struct {
	Store
	// config is the destination's entry in an existing config. It is nil while a new config is
	// drafted.
	config  *config.Destination
	schema  adapters.Schema
	driver  adapters.Driver
	store   adapters.Store
	tables  []*table
	presets []presetUse
	exclude []string
	ghost   ghost
}

// table is a collection of any kind.
type table struct {
	*profile.Table
	destination *destination
	// declared is the table's entry in the config or in a preset, or nil.
	declared *config.Collection
	// embeds has, by vector name, the settings with which the embedder reproduced the stored
	// vectors.
	embeds map[string]config.Vector
	guess
}

// Draft reads the stores, changing nothing, and returns a commented config that Parse accepts.
func Draft(ctx context.Context, req Request) (text string, found []Found, err error) {
	var destinations []*destination
	for _, s := range req.Stores {
		p := &destination{Store: s, driver: all.Driver(s.Kind)}
		defer p.close()
		if err := p.look(ctx, req); err != nil {
			return "", nil, fmt.Errorf("%s: %w", s.Name, err)
		}
		destinations = append(destinations, p)
	}
	recognize(destinations)
	if err := markCovered(ctx, req, destinations); err != nil {
		return "", nil, err
	}
	a := guessAll(ctx, destinations)
	a.tryVectors(ctx, req.embedder())
	if !slices.ContainsFunc(destinations, func(p *destination) bool { return !p.empty() }) {
		return "", nil, fmt.Errorf("the stores hold nothing to list; check that the connection strings name the app's databases")
	}
	text = render(req, destinations, a)
	if _, err := config.Parse([]byte(text), req.Getenv); err != nil {
		return "", nil, err
	}
	places := len(filter(destinations, func(p *destination) bool { return p.driver.KeyOf != nil }))
	for _, p := range destinations {
		summary := p.summary()
		summary.NeedsFiles = slices.ContainsFunc(p.tables, func(t *table) bool { return t.placesOfFiles() > places })
		found = append(found, summary)
	}
	return text, found, ctx.Err()
}

// look reads the catalog, and a sample of everything in it. It leaves the store open, for looking up keys.
func (p *destination) look(ctx context.Context, req Request) error {
	d, err := p.configured(req)
	if err != nil {
		return err
	}
	d.Collections = nil
	listings, err := catalog(ctx, d)
	if err != nil {
		return err
	}
	if len(listings) == 0 && p.driver.KeyOf != nil {
		listings = []adapters.Listing{{Name: "*", Key: []string{adapters.FieldKey}, Fields: []string{adapters.FieldKey}}} // list an empty file store too
	}
	return p.sample(ctx, *d, listings)
}

// sample adds a table for each listing, and then samples all of the destination's tables. listings
// must be those that the config does not cover yet.
func (p *destination) sample(ctx context.Context, d config.Destination, listings []adapters.Listing) (err error) {
	if p.graph() && (p.config == nil || len(listings) > 0) {
		listings = filter(withCatchAlls(listings), func(h adapters.Listing) bool {
			return !slices.ContainsFunc(d.Collections, func(c *config.Collection) bool { return c.Name == h.Name })
		})
	}
	read := slices.Clone(p.tables)
	d.Collections = slices.Clone(d.Collections)
	for _, pt := range p.families(listings) {
		pt.Destination, pt.Driver, pt.URL = p.Name, p.driver, d.URL
		t := &table{Table: pt, destination: p}
		p.tables = append(p.tables, t)
		// Sample a graph only through its two catch-all collections: a model can invent thousands
		// of labels.
		if !p.graph() || t.catchAll() {
			read, d.Collections = append(read, t), append(d.Collections, &config.Collection{Name: t.Name, Layer: t.layer()})
		}
	}
	if p.store, err = stores.Adapter(&d); err != nil {
		return err
	}
	// Errors are ignored. A table that cannot be read is still listed, and doctor prints the
	// missing grant.
	if relational, ok := p.store.(adapters.Relational); ok {
		p.schema, _ = relational.Schema(ctx)
	}
	for _, t := range read {
		_ = t.Read(ctx, p.store)
		t.Keys = filter(p.schema.ForeignKeys, func(fk adapters.ForeignKey) bool { return fk.From == t.Name })
	}
	return ctx.Err()
}

func (p *destination) hasPresets() bool {
	return len(p.presets) > 0 || p.config != nil && len(p.config.Presets) > 0
}

func (p *destination) close() {
	if p.store != nil {
		_ = p.store.Close() // the store was only read
	}
}

// configured parses the store's settings as a minimal config, so they mean the same as in the
// draft.
func (p *destination) configured(req Request) (*config.Destination, error) {
	var w writer
	w.line(0, "casefile: {url: %s}", setting(req.Casefile))
	w.line(0, "destinations:")
	w.connection(p)
	w.line(2, "collections: {name: x, layer: node}")
	cfg, err := config.Parse([]byte(w.String()), req.Getenv)
	if err != nil {
		return nil, withoutLines(err)
	}
	return cfg.Destinations[0], nil
}

func catalog(ctx context.Context, d *config.Destination) ([]adapters.Listing, error) {
	store, err := stores.Adapter(d)
	if err != nil {
		return nil, err
	}
	defer func() { _ = store.Close() }()
	return store.Catalog(ctx)
}

// markCovered sets Covered and declared on the tables that the recognized presets cover.
func markCovered(ctx context.Context, req Request, destinations []*destination) error {
	var w writer
	w.line(0, "casefile: {url: %s}", setting(req.Casefile))
	w.line(0, "destinations:")
	destinations = filter(destinations, func(p *destination) bool { return len(p.presets) > 0 })
	if len(destinations) == 0 {
		return nil
	}
	for _, p := range destinations {
		w.connection(p)
		w.presets(p)
	}
	cfg, err := config.Parse([]byte(w.String()), req.Getenv)
	if err != nil {
		return withoutLines(err)
	}
	for i, p := range destinations {
		listings, err := catalog(ctx, cfg.Destinations[i])
		if err != nil {
			return fmt.Errorf("%s: %w", p.Name, err)
		}
		for _, t := range p.tables {
			// t is covered by the config unless the catalog reports it as uncovered. Looking for a covered listing would not work, because
			// a catalog omits the key patterns that are covered.
			t.Covered = !slices.ContainsFunc(listings, func(h adapters.Listing) bool {
				return !h.Covered && (h.Name == t.Name || slices.Contains(t.Members, h.Name))
			})
			t.declared = cfg.Collection(p.Name, t.Name)
		}
	}
	return nil
}

// withCatchAlls adds a graph's two catch-all collections, for all nodes and for all relationships.
// Each gets the fields of every label or relationship type.
func withCatchAlls(listings []adapters.Listing) []adapters.Listing {
	nodes, edges := adapters.Listing{Name: adapters.AllNodes}, adapters.Listing{Name: adapters.AllEdges}
	for _, h := range listings {
		sum := &nodes
		if h.Kind == "relationship type" {
			sum = &edges
		}
		sum.Fields, sum.Vectors = union(sum.Fields, h.Fields), union(sum.Vectors, h.Vectors)
	}
	return append(slices.DeleteFunc(listings, func(h adapters.Listing) bool { return h.Name == adapters.AllNodes }), nodes, edges)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func (p *destination) graph() bool { return p.driver.Shape == adapters.Labels }

func (t *table) catchAll() bool { return t.Name == adapters.AllNodes || t.Name == adapters.AllEdges }

// listed returns the tables that get a config entry of their own.
func (p *destination) listed() []*table {
	return slices.DeleteFunc(slices.Clone(p.tables), func(t *table) bool {
		return t.Covered || slices.Contains(p.exclude, t.Name) || p.graph() && !t.catchAll()
	})
}

func (p *destination) empty() bool { return len(p.presets) == 0 && len(p.listed()) == 0 }

func (p *destination) summary() Found {
	found := Found{Destination: p.Name, Presets: []string{}, Unowned: []string{}, Unmapped: []string{}, People: []string{}, Retained: []string{},
		Guessed: len(p.listed()), Empty: p.empty()}
	for _, use := range p.presets {
		found.Presets = append(found.Presets, use.name)
	}
	for _, t := range filter(p.tables, func(t *table) bool { return t.ownerlessPreset() && !t.reached() }) {
		found.Unowned = append(found.Unowned, t.Name)
	}
	for _, t := range p.listed() {
		if t.unowned() {
			found.Unowned = append(found.Unowned, t.Name)
		}
		if t.doubt != "" && slices.Contains(t.entries(), t) {
			found.Unmapped = append(found.Unmapped, t.Name)
		}
		if t.People() {
			found.People = append(found.People, t.Name)
		}
		if t.retain != nil {
			found.Retained = append(found.Retained, t.Name)
		}
	}
	return found
}
