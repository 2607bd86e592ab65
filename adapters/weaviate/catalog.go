package weaviate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"unrecall/adapters"
	"unrecall/adapters/internal/members"
	"unrecall/adapters/internal/names"
)

// classes returns every class. Listed maps the real name of each class that is listed without a pattern to its name in
// the config, which may be an alias.
func (s *Store) classes(ctx context.Context) (classes []*models.Class, listed map[string]string, err error) {
	if err := s.identify(ctx); err != nil {
		return nil, nil, err
	}
	dump, err := s.schema.Getter().Do(ctx)
	if err != nil {
		return nil, nil, fault(err)
	}
	listed = map[string]string{}
	for _, collection := range s.options.Collections {
		if names.IsPattern(collection.Name) {
			continue
		}
		c, err := s.lookUp(ctx, collection.Name)
		if err != nil {
			return nil, nil, err
		}
		if c != nil {
			listed[c.name] = className(collection.Name)
		}
	}
	return dump.Classes, listed, nil
}

// Names returns the classes that a pattern can match: all but those that are listed by an alias.
func (s *Store) Names(ctx context.Context) (found []string, err error) {
	classes, listed, err := s.classes(ctx)
	for _, c := range classes {
		if cmp.Or(listed[c.Class], c.Class) == c.Class {
			found = append(found, c.Class)
		}
	}
	return found, err
}

// Catalog lists the classes. It does not count the objects of a class with tenants, because counting would activate
// them.
func (s *Store) Catalog(ctx context.Context) ([]adapters.Listing, error) {
	classes, listed, err := s.classes(ctx)
	if err != nil {
		return nil, err
	}
	var listings []adapters.Listing
	for _, schema := range classes {
		c := newClass(schema)
		h := c.listing()
		s.list.Mark(&h)
		h.Covered = h.Covered || listed[c.name] != ""
		if s.list.Listed(c.name) || listed[c.name] != "" {
			h.Gap = c.gap(s.list.Label(c.name))
		}
		if !c.tenanted {
			if h.Records, err = s.count(ctx, c, ""); err != nil {
				return nil, members.Mask(err, s.list, c.name)
			}
		}
		listings = append(listings, h)
	}
	slices.SortFunc(listings, func(a, b adapters.Listing) int { return strings.Compare(a.Name, b.Name) })
	return listings, nil
}

func (c *class) listing() adapters.Listing {
	h := adapters.Listing{Name: c.name, Kind: "class", Records: -1, Key: []string{adapters.FieldKey}}
	if c.tenanted {
		h.Key = []string{adapters.FieldTenant, adapters.FieldKey}
	}
	h.Fields, h.Vectors = slices.Sorted(maps.Keys(c.types)), c.vectorNames()
	for _, p := range c.Properties {
		if c.types[p.Name] == reference {
			for _, target := range p.DataType {
				h.References = append(h.References, adapters.Reference{Fields: []string{p.Name}, To: target, ToFields: []string{adapters.FieldKey}})
			}
		}
	}
	return h
}

func (c *class) vectorNames() []string {
	var list []string
	if c.VectorIndexType != "" {
		list = append(list, "")
	}
	return append(list, slices.Sorted(maps.Keys(c.VectorConfig))...)
}
