package weaviate

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"unrecall/adapters"
)

// Catalog lists the classes. Those with tenants are not counted, which would activate them.
func (s *Store) Catalog(ctx context.Context) ([]adapters.Holding, error) {
	if err := s.identify(ctx); err != nil {
		return nil, err
	}
	dump, err := s.schema.Getter().Do(ctx)
	if err != nil {
		return nil, fault(err)
	}
	listed := map[string]bool{}
	for _, collection := range s.options.Collections {
		c, err := s.lookUp(ctx, collection.Name) // it may be an alias
		if err != nil {
			return nil, err
		}
		if c != nil {
			listed[c.name] = true
		}
	}
	var holdings []adapters.Holding
	for _, schema := range dump.Classes {
		c := newClass(schema)
		h := c.holding()
		h.Covered = listed[c.name] || s.excluded(c.name)
		if !c.tenanted {
			if h.Records, err = s.count(ctx, c, ""); err != nil {
				return nil, err
			}
		}
		holdings = append(holdings, h)
	}
	slices.SortFunc(holdings, func(a, b adapters.Holding) int { return strings.Compare(a.Name, b.Name) })
	return holdings, nil
}

func (s *Store) excluded(name string) bool {
	return slices.ContainsFunc(s.options.Exclude, func(pattern string) bool {
		matched, _ := path.Match(className(pattern), name)
		return matched && !strings.ContainsAny(pattern, `?[\`) // only * is special
	})
}

func (c *class) holding() adapters.Holding {
	h := adapters.Holding{Name: c.name, Kind: "class", Records: -1, Key: []string{adapters.FieldKey}}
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
	var names []string
	if c.VectorIndexType != "" {
		names = append(names, "")
	}
	return append(names, slices.Sorted(maps.Keys(c.VectorConfig))...)
}
