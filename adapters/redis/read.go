package redis

import (
	"cmp"
	"context"
	"errors"
	"slices"

	goredis "github.com/redis/go-redis/v9"

	"unrecall/adapters"
)

const (
	// keysPerTrip bounds memory: one round trip brings the first page of this many values.
	keysPerTrip  = 500
	typeAttempts = 5
)

// value is a key's content as a flat list of items. The variable shapes gives the order of the items for each type.
type value struct {
	key, kind string
	items     []string
	next      string // where the next page starts; empty when the value is whole
	unread    bool   // the value is too large, or has a type that is not supported
}

// Read returns the keys of the collection that exist.
func (s *Store) Read(ctx context.Context, collection string, keys []string) ([]adapters.Record, error) {
	c, client, err := s.use(ctx, collection)
	if err != nil {
		return nil, err
	}
	return unlessCancelled(ctx, func() ([]adapters.Record, error) { return c.readAll(ctx, client, keys) })
}

func (c *collection) readAll(ctx context.Context, client server, keys []string) ([]adapters.Record, error) {
	var records []adapters.Record
	r := reader{collection: c, withVectors: true}
	err := r.read(ctx, client, keys, func(v *value) error {
		records = append(records, *r.record(v))
		r.last, r.bytes = adapters.Record{}, nil // give up the buffers, so that the record need not be copied
		return nil
	})
	if err != nil {
		return nil, fault(err)
	}
	return records, nil
}

// reader turns keys into records, in few round trips.
type reader struct {
	*collection
	withVectors bool
	// usual is the type that most recent keys had. Assuming that type saves a TYPE command for each key.
	usual string
	// last and bytes are the latest record and its buffer. The next record overwrites both.
	last  adapters.Record
	bytes []byte
}

// read visits those of the keys that exist and belong to the collection.
func (r *reader) read(ctx context.Context, srv server, keys []string, visit func(*value) error) error {
	for some := range slices.Chunk(keys, keysPerTrip) {
		values := make([]value, 0, len(some))
		for _, key := range some {
			if r.holds(key) {
				values = append(values, value{key: key, kind: r.usual})
			}
		}
		counts := map[string]int{}
		err := r.fetch(ctx, srv, values, func(v *value) error {
			counts[v.kind]++
			return visit(v)
		})
		if err != nil {
			return err
		}
		for _, kind := range []string{kindString, kindHash} {
			if 2*counts[kind] > len(values) {
				r.usual = kind
			}
		}
		if 2*counts[r.usual] < len(values) {
			r.usual = ""
		}
	}
	return nil
}

func (r *reader) fetch(ctx context.Context, srv server, values []value, visit func(*value) error) error {
	for attempt := 0; len(values) > 0; attempt++ {
		if attempt == typeAttempts {
			return adapters.Faultf(adapters.Failed, nil, "a key in %s keeps changing its type; try again when it is quieter", r.pattern.text)
		}
		guessed := attempt == 0 && r.usual != ""
		if !guessed {
			var err error
			if values, err = r.withKinds(ctx, srv, values); err != nil {
				return err
			}
		}
		pipe := srv.Pipeline()
		pages := make([]page, len(values))
		for i := range values {
			if shape := shapes[values[i].kind]; shape != nil {
				pages[i] = shape(ctx, pipe, &values[i])
			}
		}
		if err := exec(ctx, pipe); err != nil {
			return err
		}
		var again []value
		for i := range values {
			v := &values[i]
			err := r.finish(ctx, srv, v, pages[i])
			empty := len(v.items) == 0 && !v.unread
			switch {
			case wrongType(err), err == nil && empty && guessed:
				again = append(again, value{key: v.key})
			case err != nil:
				return err
			case !empty || v.kind == kindString || v.kind == kindStream: // an empty result means that the key is gone, except for a string or a stream
				if err := visit(v); err != nil {
					return err
				}
			}
			v.items = nil
		}
		values = again
	}
	return nil
}

// exec runs a pipeline. It ignores wrong-type and missing-key errors, which the caller reads from each command.
func exec(ctx context.Context, pipe goredis.Pipeliner) error {
	_, err := pipe.Exec(ctx)
	if wrongType(err) || errors.Is(err, goredis.Nil) {
		return nil
	}
	return err
}

// withKinds asks for each key's type, and drops the keys that do not exist.
func (r *reader) withKinds(ctx context.Context, srv server, values []value) ([]value, error) {
	pipe := srv.Pipeline()
	kinds := make([]*goredis.StatusCmd, len(values))
	for i, v := range values {
		kinds[i] = pipe.Type(ctx, v.key)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	present := values[:0]
	for i, v := range values {
		if v.kind = kinds[i].Val(); v.kind == kindNone {
			continue
		}
		present = append(present, v)
	}
	return present, nil
}

// finish takes a value's first page and fetches the rest, so that one large value is held at a time.
func (r *reader) finish(ctx context.Context, srv server, v *value, take page) error {
	// leastItem is the least memory that one item is assumed to use, in bytes.
	const leastItem = 16
	if v.unread = take == nil; v.unread {
		return nil
	}
	size, counted := 0, 0
	for {
		if err := cmp.Or(take(), ctx.Err()); err != nil {
			return err
		}
		for _, item := range v.items[min(counted, len(v.items)):] {
			size += max(len(item), leastItem)
		}
		if counted = len(v.items); size > adapters.MaxValue {
			v.items, v.unread = nil, true
			return nil
		}
		if v.next == "" {
			return nil
		}
		pipe := srv.Pipeline()
		take = shapes[v.kind](ctx, pipe, v)
		if err := exec(ctx, pipe); err != nil {
			return err
		}
	}
}
