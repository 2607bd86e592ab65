package survey

import (
	"context"
	"fmt"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/setup/profile"
	"unrecall/internal/stores"
)

// Survey compares what the stores hold with what a config says about them.
type Survey struct {
	cfg          *config.Config
	app          *app
	destinations []*destination
}

// Catalog is what one of the config's destinations holds.
type Catalog struct {
	Destination *config.Destination
	Listings    []adapters.Listing
	// Read lists the collections to sample.
	Read []*config.Collection
}

// Compare samples the collections in Catalog.Read, and those that the config does not list yet. It
// changes nothing.
func Compare(ctx context.Context, cfg *config.Config, catalogs []Catalog) (*Survey, error) {
	s := &Survey{cfg: cfg}
	for _, in := range catalogs {
		d := in.Destination
		p := &destination{Store: Store{Name: d.Name, Kind: d.Kind}, config: d, driver: d.Driver()}
		defer p.close()
		byName := Index(d, in.Listings)
		for _, c := range in.Read {
			t := &profile.Table{Destination: d.Name, Driver: p.driver, URL: d.URL}
			if h := byName[c.Name]; h != nil {
				t.Listing, t.Members = *h, []string{h.Name}
			} else if p.driver.Shape.Declared() {
				continue
			}
			if t.Name, t.Covered = c.Name, true; len(c.Key) > 0 {
				t.Key = c.Key
			}
			if strings.Contains(c.Name, "*") && p.driver.Shape.Declared() {
				t.Members = each(filter(in.Listings, func(h adapters.Listing) bool { return h.Pattern == c.Name }), func(h adapters.Listing) string { return h.Name })
			}
			p.tables = append(p.tables, &table{Table: t, destination: p, declared: c})
		}
		if err := p.sample(ctx, *d, filter(in.Listings, func(h adapters.Listing) bool { return !h.Covered })); err != nil {
			return nil, fmt.Errorf("%s: %w", d.Name, err)
		}
		s.destinations = append(s.destinations, p)
	}
	s.app = guessAll(ctx, s.destinations)
	s.app.tryVectors(ctx, stores.Embedder(cfg))
	return s, ctx.Err()
}

// Index maps each name that a config could use (with a schema, without one, or as a pattern) to the
// first catalog entry that the config covers under that name.
func Index(d *config.Destination, catalog []adapters.Listing) map[string]*adapters.Listing {
	byName := map[string]*adapters.Listing{}
	for i := len(catalog) - 1; i >= 0; i-- {
		if h := &catalog[i]; h.Covered {
			byName[h.Name], byName[h.Pattern] = h, h
			for _, bare, more := strings.Cut(h.Name, "."); more && d.Driver().Qualified; _, bare, more = strings.Cut(bare, ".") {
				byName[bare] = h
			}
		}
	}
	return byName
}

// Samples returns the listed collections that were read.
func (s *Survey) Samples() map[*config.Collection]*profile.Table {
	all := map[*config.Collection]*profile.Table{}
	for _, t := range filter(s.app.tables, func(t *table) bool { return t.declared != nil }) {
		all[t.declared] = t.Table
	}
	return all
}
