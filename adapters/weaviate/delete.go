package weaviate

import (
	"context"
	"slices"

	"github.com/weaviate/weaviate-go-client/v4/weaviate/data/replication"
	"github.com/weaviate/weaviate-go-client/v4/weaviate/filters"
	"github.com/weaviate/weaviate/entities/models"

	"unrecall/adapters"
	"unrecall/adapters/internal/result"
)

// Delete rereads the objects and deletes those that the guard accepts, by UUID, on all replicas.
func (s *Store) Delete(ctx context.Context, collection string, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	c, err := s.class(ctx, collection)
	if err != nil {
		return nil, err
	}
	if c == nil {
		return result.InOrder(keys, nil), nil
	}
	outcomes := map[address]adapters.Result{}
	b := builder{class: c}
	err = s.byTenant(ctx, c, keys, func(tenant string, ids []string) error {
		objects, err := s.getAll(ctx, c, tenant, ids, false)
		if err != nil {
			return err
		}
		var doomed []string
		for _, o := range objects {
			if guard(b.build(tenant, o)) {
				doomed = append(doomed, o.ID)
			} else {
				outcomes[address{tenant, o.ID}] = adapters.Result{Outcome: adapters.Changed}
			}
		}
		deleted, err := s.deleteAll(ctx, c, tenant, doomed)
		for _, id := range deleted {
			outcomes[address{tenant, id}] = adapters.Result{Outcome: adapters.Done}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	objects := make([]address, len(keys))
	for i, key := range keys {
		if at, ok := c.address(key); ok {
			objects[i] = at
		}
	}
	return result.InOrder(objects, outcomes), nil
}

// deleteAll returns the UUIDs that it deleted. It fails unless the others are gone as well.
func (s *Store) deleteAll(ctx context.Context, c *class, tenant string, ids []string) ([]string, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	response, err := s.batch.ObjectsBatchDeleter().
		WithClassName(c.name).
		WithTenant(tenant).
		WithWhere(filters.Where().WithPath([]string{"id"}).WithOperator(filters.ContainsAny).WithValueText(ids...)).
		WithConsistencyLevel(replication.ConsistencyLevel.ALL).
		WithOutput("verbose").
		Do(ctx)
	if err != nil {
		return nil, fault(err)
	}
	if response.Results == nil {
		return nil, notWeaviate(nil)
	}
	// The call returns success even if some objects failed or were skipped, so check each object.
	var deleted []string
	var messages string
	for _, o := range response.Results.Objects {
		if o.Errors != nil {
			messages = marshal(o.Errors)
		} else if o.Status != nil && *o.Status == models.BatchDeleteResponseResultsObjectsItems0StatusSUCCESS {
			deleted = append(deleted, o.ID.String())
		}
	}
	unconfirmed := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(deleted, id) })
	left, err := s.getAll(ctx, c, tenant, unconfirmed, false)
	if err == nil && (len(left) > 0 || messages != "") {
		err = adapters.Faultf(adapters.Failed, nil, "Weaviate did not delete %d objects of %s: %s", len(unconfirmed), c.name, explain(messages))
	}
	return deleted, err
}
