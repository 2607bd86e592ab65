package neo4j

import (
	"context"
	"errors"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/result"
)

// lock is Cypher that takes the write lock on x without changing x. Setting a real property to itself is not safe,
// because that can write back a value that was read before the lock.
const lock = " SET x._unrecall_lock = true REMOVE x._unrecall_lock"

// lock locks the records at these keys. It returns the parameters with which seek finds exactly the locked records.
func (c *collection) lock(run run, keys []string) (params, error) {
	// The keys are sorted, so that two cases lock in the same order and cannot deadlock.
	rows, err := run(c.seek()+lock+" RETURN collect(elementId(x))", c.args(params{"keys": distinct(keys)}))
	if err != nil {
		return nil, err
	}
	return c.args(params{"keys": rows[0].Values[0]}), nil
}

const stillJoined = "it still has relationships that are not being erased; erase or remove those first"

// Delete deletes in batches, and locks each record before the guard checks it. It never uses DETACH DELETE, which would
// delete relationships that were not classified, and can run out of memory on a node with very many.
func (s *Store) Delete(ctx context.Context, collection string, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	c, err := s.collection(collection)
	if err != nil {
		return nil, err
	}
	results := make([]adapters.Result, 0, len(keys))
	for batch := range slices.Chunk(keys, batchSize) {
		outcomes, err := s.deleteOrHalve(ctx, c, batch, guard)
		if err != nil {
			return nil, err
		}
		results = append(results, outcomes...)
	}
	return results, nil
}

// deleteOrHalve deletes a batch. If another transaction's lock blocks it, it retries each half, to find the blocked
// keys.
func (s *Store) deleteOrHalve(ctx context.Context, c *collection, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	var outcomes map[string]adapters.Result
	err := s.write(ctx, func(run run) (err error) {
		outcomes, err = c.delete(run, keys, guard)
		return err
	})
	switch half := len(keys) / 2; {
	case !errors.Is(err, errBlocked):
		return result.InOrder(keys, outcomes), err
	case half == 0:
		return []adapters.Result{result.Busy(errBlocked.Hint)}, nil
	default:
		first, err := s.deleteOrHalve(ctx, c, keys[:half], guard)
		if err != nil {
			return nil, err
		}
		second, err := s.deleteOrHalve(ctx, c, keys[half:], guard)
		return append(first, second...), err
	}
}

func (c *collection) delete(run run, keys []string, guard adapters.Guard) (map[string]adapters.Result, error) {
	args, err := c.lock(run, keys)
	if err != nil {
		return nil, err
	}
	joined := "EXISTS { (x)--() }"
	if c.Edges {
		joined = "false"
	}
	rows, err := run(c.seek()+" RETURN "+c.withoutVectors()+", "+joined, args)
	if err != nil {
		return nil, err
	}
	outcomes := make(map[string]adapters.Result, len(rows))
	var doomed []string
	b := c.builder()
	for _, row := range rows {
		record := b.build(newElement(row.Values[0]))
		switch {
		case !guard(record):
			outcomes[record.Key] = adapters.Result{Outcome: adapters.Changed}
		case row.Values[1] == true:
			outcomes[record.Key] = result.Refused(stillJoined)
		default:
			outcomes[record.Key] = adapters.Result{Outcome: adapters.Done}
			doomed = append(doomed, record.Key)
		}
	}
	if len(doomed) > 0 {
		_, err = run(c.seek()+" DELETE x", c.args(params{"keys": doomed}))
	}
	return outcomes, err
}

// Rewrite sets and removes properties under the record's lock.
func (s *Store) Rewrite(ctx context.Context, collection, key string, guard adapters.Guard, change adapters.Change) (adapters.Result, error) {
	c, err := s.collection(collection)
	if err != nil {
		return adapters.Result{}, err
	}
	var outcome adapters.Result
	err = s.write(ctx, func(run run) (err error) {
		outcome, err = c.rewrite(run, key, guard, change)
		return err
	})
	if errors.Is(err, errBlocked) {
		return result.Busy(errBlocked.Hint), nil
	}
	if strings.Contains(status(err), ".Constraint") {
		return result.Refused("the new values would break a constraint (see SHOW CONSTRAINTS); delete the record, or word it differently"), nil
	}
	if err != nil {
		return adapters.Result{}, err
	}
	return outcome, nil
}

func (c *collection) rewrite(run run, key string, guard adapters.Guard, change adapters.Change) (adapters.Result, error) {
	args, err := c.lock(run, []string{key})
	if err != nil {
		return adapters.Result{}, err
	}
	rows, err := run(c.seek()+" RETURN x", args)
	if err != nil || len(rows) == 0 {
		return adapters.Result{Outcome: adapters.Absent}, err
	}
	e, b := newElement(rows[0].Values[0]), c.builder()
	record := b.build(e)
	if !guard(record) {
		return adapters.Result{Outcome: adapters.Changed}, nil
	}
	properties, refusal := newProperties(e, record, change)
	if refusal != "" {
		return result.Refused(refusal), nil
	}
	args["properties"] = properties
	_, err = run(c.seek()+" SET x += $properties", args)
	return adapters.Result{Outcome: adapters.Done}, err
}
