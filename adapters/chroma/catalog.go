package chroma

import (
	"cmp"
	"context"
	"net/http"
	"regexp"

	"unrecall/adapters"
)

// varying matches a UUID or a long hex id in a collection's name, such as the id of a user or a file.
var varying = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,}`)

// Catalog lists the collections. Unlisted collections whose names differ only by an id are listed once, as a pattern such as user-*.
func (s *Store) Catalog(ctx context.Context) ([]adapters.Listing, error) {
	collections, err := s.all(ctx)
	if err != nil {
		return nil, err
	}
	var listings []adapters.Listing
	first := map[string]int{} // the index in listings of each pattern or name
	for _, c := range collections {
		l := adapters.Listing{Name: c.Name, Kind: "collection", Records: -1, Key: []string{adapters.FieldKey},
			Fields: []string{adapters.FieldKey, fieldDocument, fieldMetadata, fieldURI}, Vectors: []string{""}}
		if s.list.Mark(&l); !l.Covered {
			l.Name = varying.ReplaceAllString(c.Name, "*")
		}
		// Count only the first collection of each pattern. Each count takes a request, and every user may have a
		// collection.
		switch i, seen := first[cmp.Or(l.Pattern, l.Name)]; {
		case !seen:
			first[cmp.Or(l.Pattern, l.Name)] = len(listings)
			if err := s.ask(ctx, http.MethodGet, c.path("count"), nil, &l.Records); err != nil && !isMissing(err) {
				return nil, err
			}
		case !l.Covered:
			listings[i].Records = -1
			continue
		}
		listings = append(listings, l)
	}
	return listings, nil
}
