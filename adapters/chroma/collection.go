package chroma

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"unrecall/adapters"
)

// collection is a collection as Chroma's API describes it.
type collection struct {
	ID, Name      string
	Metadata      map[string]json.RawMessage
	Configuration struct {
		HNSW struct {
			SyncThreshold int `json:"sync_threshold"`
		}
	} `json:"configuration_json"`
	// matched is true if the config lists the collection by a pattern such as user-*, and not by its own name.
	matched bool
}

func (c *collection) path(call string) string {
	return "/collections/" + url.PathEscape(c.ID) + "/" + call
}

// checkDatabase is needed because Chroma lists a database that does not exist as an empty one.
func (s *Store) checkDatabase(ctx context.Context) error {
	err := s.ask(ctx, http.MethodGet, "", nil, nil)
	if isMissing(err) {
		return adapters.Faultf(adapters.Missing, err, "Chroma has no such database; check the url, the tenant and the database")
	}
	return err
}

// all lists the database's collections by name.
func (s *Store) all(ctx context.Context) ([]*collection, error) {
	if err := s.checkDatabase(ctx); err != nil {
		return nil, err
	}
	collections, err := whole(ctx, s, "/collections_count", func() (collections []*collection, err error) {
		err = s.ask(ctx, http.MethodGet, "/collections", nil, &collections)
		return collections, err
	})
	slices.SortFunc(collections, func(a, b *collection) int { return strings.Compare(a.Name, b.Name) })
	return collections, err
}

// whole fetches a list in one request, because with Chroma's offset paging a concurrent delete would make us skip an
// element. It compares the list's length with the server's count, to detect a server that truncates its answers.
func whole[T any](ctx context.Context, s *Store, countPath string, list func() ([]T, error)) ([]T, error) {
	for range 3 { // try again if the list is short, because the app may have deleted an entry and then added another
		var before, after int
		if err := s.ask(ctx, http.MethodGet, countPath, nil, &before); err != nil {
			return nil, err
		}
		entries, err := list()
		if err != nil || len(entries) >= before {
			return entries, err
		}
		if err := s.ask(ctx, http.MethodGet, countPath, nil, &after); err != nil || len(entries) >= after {
			return entries, err
		}
	}
	return nil, adapters.Faultf(adapters.Unsupported, nil, "Chroma lists fewer entries than it counts; lift the server's limit on the size of an answer")
}

// Names returns the names of the database's collections.
func (s *Store) Names(ctx context.Context) ([]string, error) {
	collections, err := s.all(ctx)
	list := make([]string, len(collections))
	for i, c := range collections {
		list[i] = c.Name
	}
	return list, err
}

// find looks up a listed collection. It returns nil if the collection is optional and does not exist.
func (s *Store) find(ctx context.Context, name string) (*collection, error) {
	entry, listed := s.list.Find(name)
	if !listed {
		return nil, adapters.Faultf(adapters.Missing, nil, "the collection is not among the destination's; list it")
	}
	c := &collection{matched: entry.Pattern != ""}
	switch err := s.ask(ctx, http.MethodGet, "/collections/"+url.PathEscape(name), nil, c); {
	case err == nil && c.Name != name:
		return nil, errNotChroma
	case err == nil:
		return c, nil
	case !isMissing(err):
		return nil, err
	}
	if err := s.checkDatabase(ctx); err != nil || entry.Optional {
		return nil, err
	}
	return nil, adapters.Faultf(adapters.Missing, nil, "Chroma has no collection %s; correct the name, or set optional: true", name)
}
