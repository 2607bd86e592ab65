package redis

import (
	"context"
	"maps"
	"slices"
	"unicode/utf8"

	goredis "github.com/redis/go-redis/v9"

	"unrecall/adapters"
)

const (
	// maxFamilies limits how many key prefixes the catalog lists. All further keys are counted under *.
	maxFamilies = 200
	sampleKeys  = 3
	// minVectorBytes keeps a binary id or digest from being taken for a vector.
	minVectorBytes = 128
)

// Catalog counts the keys under each pattern that the config lists or excludes, and the rest by their first segment.
func (s *Store) Catalog(ctx context.Context) ([]adapters.Listing, error) {
	return unlessCancelled(ctx, func() ([]adapters.Listing, error) { return s.catalog(ctx) })
}

func (s *Store) catalog(ctx context.Context) ([]adapters.Listing, error) {
	var known []pattern
	for _, c := range s.collections {
		known = append(known, c.pattern)
	}
	known = append(known, s.exclude...)
	covered := make([]adapters.Listing, len(known))
	for i, p := range known {
		covered[i] = adapters.Listing{Name: p.text, Kind: "keys", Covered: true}
	}
	families := map[string]*adapters.Listing{}
	listing := func(key string) *adapters.Listing {
		if i := slices.IndexFunc(known, func(p pattern) bool { return p.covers(key) }); i >= 0 {
			return &covered[i]
		}
		name := family(key)
		if families[name] == nil && len(families) >= maxFamilies {
			name = "*"
		}
		if families[name] == nil {
			families[name] = &adapters.Listing{Name: name, Kind: "keys"}
		}
		return families[name]
	}
	err := s.walk(ctx, "*", "", nil, func(node server, keys []string) error {
		for _, key := range keys {
			h := listing(key)
			if h.Records++; h.Records <= sampleKeys {
				if err := sample(ctx, node, key, h); err != nil {
					return fault(err)
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(families)) {
		covered = append(covered, *families[name])
	}
	return covered, nil
}

// sample adds a hash's first field names to its listing. It ignores keys of other types, and keys that the user may not
// read.
func sample(ctx context.Context, node server, key string, h *adapters.Listing) error {
	v, pipe := value{key: key}, node.Pipeline()
	take := shapes[kindHash](ctx, pipe, &v)
	_, _ = pipe.Exec(ctx) // take returns the error
	if err := take(); err != nil && !wrongType(err) && !goredis.IsPermissionError(err) {
		return err
	}
	for pair := range slices.Chunk(v.items, 2) {
		names, content := &h.Fields, pair[1]
		if len(content) >= minVectorBytes && len(content)%4 == 0 && !utf8.ValidString(content) {
			names = &h.Vectors
		}
		if at, found := slices.BinarySearch(*names, pair[0]); !found {
			*names = slices.Insert(*names, at, pair[0])
		}
	}
	return nil
}
