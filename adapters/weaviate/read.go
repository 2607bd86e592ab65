package weaviate

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/weaviate/weaviate-go-client/v4/weaviate/data/replication"
	"golang.org/x/sync/errgroup"

	"unrecall/adapters"
)

const (
	readers = 4
	// batchSize is small because Weaviate has no locks: a write can slip in between a batch's
	// reread and its delete. It is also far below the server's silent cap on one delete.
	batchSize = 100
)

// Read returns the objects at these keys. It asks every replica for each key.
func (s *Store) Read(ctx context.Context, collection string, keys []string) ([]adapters.Record, error) {
	c, err := s.class(ctx, collection)
	if c == nil {
		return nil, err
	}
	var records []adapters.Record
	b := builder{class: c}
	err = s.byTenant(ctx, c, keys, func(tenant string, ids []string) error {
		objects, err := s.getAll(ctx, c, tenant, ids, true)
		for _, o := range objects {
			record := b.build(tenant, o).Clone()
			record.Vectors, _ = o.vectors(c)
			records = append(records, record)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return records, nil
}

// getAll returns those of the objects that exist.
func (s *Store) getAll(ctx context.Context, c *class, tenant string, ids []string, vectors bool) ([]*object, error) {
	objects := make([]*object, len(ids))
	// One search is ten times cheaper than a request for each object. But it asks a single replica, and goes through an index. So each
	// object that the search does not return, for whatever reason, is requested by itself.
	if len(ids) > 1 && s.grpc != nil && c.flat() && !c.replicated() && (!vectors || c.plainVectors()) {
		found, _ := s.grpcFind(ctx, c, tenant, ids, vectors)
		for i := range found {
			if at := slices.Index(ids, found[i].ID); at >= 0 {
				objects[at] = &found[i]
			}
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readers)
	for i, id := range ids {
		if objects[i] != nil {
			continue
		}
		group.Go(func() (err error) {
			objects[i], err = s.get(ctx, c, address{tenant, id}, vectors)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(objects, func(o *object) bool { return o == nil }), nil
}

// get returns an object, or nil if there is none.
func (s *Store) get(ctx context.Context, c *class, at address, vectors bool) (*object, error) {
	path := c.path(at)
	if vectors {
		path += "&include=vector"
	}
	var o object
	err := s.call(ctx, http.MethodGet, path, nil, &o)
	if code, body := answer(err); code == http.StatusNotFound && body != "" {
		return nil, notWeaviate(nil) // Weaviate's own 404 has no body, so this one is from a proxy
	} else if code == http.StatusNotFound {
		return nil, nil
	}
	o.ID = at.ID
	return &o, err
}

// path is an object's URL. It always names the class, and asks for all replicas.
func (c *class) path(at address) string {
	query := url.Values{"consistency_level": {replication.ConsistencyLevel.ALL}}
	if c.tenanted {
		query.Set("tenant", at.Tenant)
	}
	return "/objects/" + c.name + "/" + at.ID + "?" + query.Encode()
}
