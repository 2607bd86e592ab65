package mongodb

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"unrecall/adapters"
	"unrecall/adapters/internal/result"
)

const (
	// lockWaitMS is how long a write waits for a document that an open transaction has changed.
	lockWaitMS = 1000
	// attempts limits how often a write is tried when the app keeps changing the document.
	attempts = 3
	// deletePage bounds the documents that Delete holds at once.
	deletePage = 100
)

// write changes one document on condition that it is still as it was read. The outcome is Changed if it is not.
type write func(s *stored) (adapters.Result, error)

// Delete deletes each document only if it has not changed since the guard checked it.
func (s *Store) Delete(ctx context.Context, name string, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	c, err := s.find(ctx, name)
	if err != nil {
		return nil, err
	} else if c == nil {
		return result.InOrder(keys, nil), nil
	}
	results := map[string]adapters.Result{}
	for page := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(keys))), deletePage) {
		found, err := c.fetch(ctx, page)
		if err != nil {
			return nil, err
		}
		for key, doc := range found {
			if results[key], err = c.guarded(ctx, key, doc, guard, func(doc *stored) (adapters.Result, error) { return c.delete(ctx, doc) }); err != nil {
				return nil, err
			}
		}
	}
	return result.InOrder(keys, results), c.awaitMajority(ctx)
}

func (c *collection) delete(ctx context.Context, s *stored) (adapters.Result, error) {
	if c.chunks != "" {
		// Delete a GridFS file's chunks first. After a crash, the file's document then still shows who owns the file.
		chunks := command("delete", c.chunks, "deletes", bson.A{command("q", chunksOf(s.doc), "limit", 0)}, "writeConcern", command("w", 1))
		if err := c.store.run(ctx, c.db, chunks, nil); err != nil {
			return adapters.Result{}, err
		}
		// The file's content is now gone, so delete its document by id, even if the app has changed it. An upload that broke off leaves
		// chunks but no document, so a delete that matches nothing (Changed) also counts as done.
		done, err := c.send(ctx, command("delete", c.Name, "deletes", bson.A{command("q", command(idField, command("$eq", s.id())), "limit", 1)}))
		if done.Outcome == adapters.Changed {
			done.Outcome = adapters.Done
		}
		return done, err
	}
	return c.send(ctx, command("delete", c.Name, "deletes", bson.A{command("q", s.unchanged(), "limit", 1)}))
}

// Rewrite sets the changed fields, on condition that the document is still the one that the guard saw.
func (s *Store) Rewrite(ctx context.Context, name, key string, guard adapters.Guard, change adapters.Change) (adapters.Result, error) {
	c, err := s.find(ctx, name)
	if c == nil {
		return adapters.Result{Outcome: adapters.Absent}, err
	}
	found, err := c.fetch(ctx, []string{key})
	if err != nil {
		return adapters.Result{}, err
	}
	outcome, err := c.guarded(ctx, key, found[key], guard, func(old *stored) (adapters.Result, error) {
		stages, err := edits(old.doc, change)
		if err != nil {
			return result.Refused(err.Error()), nil
		}
		return c.send(ctx, command("update", c.Name, "updates", bson.A{command("q", old.unchanged(), "u", stages)}))
	})
	if err != nil {
		return adapters.Result{}, err
	}
	return outcome, c.awaitMajority(ctx)
}

// guarded shows a document to the guard, and writes. If the app wrote in between, it reads the document again and starts over.
func (c *collection) guarded(ctx context.Context, key string, s *stored, guard adapters.Guard, write write) (adapters.Result, error) {
	for range attempts {
		if s == nil {
			return adapters.Result{Outcome: adapters.Absent}, nil
		}
		r, err := (&decoder{collection: c}).decode(ctx, key, s.doc, false)
		if err != nil || !guard(r) {
			return adapters.Result{Outcome: adapters.Changed}, err
		}
		if !c.indexed() {
			return result.Refused("a time series has no unique _id, so a delete could take other measurements; delete these by hand, by their metaField"), nil
		}
		if outcome, err := write(s); err != nil || outcome.Outcome != adapters.Changed {
			return outcome, err
		}
		found, err := c.fetch(ctx, []string{key})
		if err != nil {
			return adapters.Result{}, err
		}
		s = found[key]
	}
	return result.Busy("the app keeps changing the document; it is tried again"), nil
}

// unchanged returns the filter that matches a document only while it has the same hash. The filter must not quote
// the document: the server copies each slow command into its log, and the erased text would stay there.
func (s stored) unchanged() bson.D {
	return command(idField, command("$eq", s.id()), "$expr", command("$eq", bson.A{hashOfDocument, s.hash}))
}

// send deletes or updates one document. It does not wait for replication; awaitMajority does that once after all
// writes.
func (c *collection) send(ctx context.Context, cmd bson.D) (adapters.Result, error) {
	var answer struct{ N int }
	switch err := c.store.run(ctx, c.db, append(cmd, command("maxTimeMS", lockWaitMS, "writeConcern", command("w", 1))...), &answer); {
	case codeOf(err) == codeTimeLimit:
		return result.Busy("another client's open transaction or lock holds the document; it is tried again"), nil
	case codeOf(err) == codeValidation:
		return result.Refused("the collection's validator rejects the rewritten document; delete it instead, or set `ghost`"), nil
	case codeOf(err) == codeDuplicateKey:
		return result.Refused("a unique index rejects the rewritten document; delete it instead"), nil
	case err != nil:
		return adapters.Result{}, err
	case answer.N == 0:
		return adapters.Result{Outcome: adapters.Changed}, nil
	}
	return adapters.Result{Outcome: adapters.Done}, nil
}

// awaitMajority waits until most members of the replica set have journaled all earlier writes, including those of an
// earlier attempt, so that a failover cannot undo them. It sends a delete that matches nothing, with the write concern
// majority.
func (c *collection) awaitMajority(ctx context.Context) error {
	if !c.indexed() {
		return nil
	}
	nothing := command("q", command(idField, command("$in", bson.A{})), "limit", 1)
	concern := command("w", "majority", "j", true, "wtimeout", c.store.options.Timeout.Milliseconds()/2)
	return c.store.run(ctx, c.db, command("delete", c.Name, "deletes", bson.A{nothing}, "writeConcern", concern), nil)
}
