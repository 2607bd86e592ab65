package mongodb

import (
	"context"
	"fmt"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"unrecall/adapters"
)

// storage is how WiredTiger keeps one collection.
type storage struct {
	StorageStats struct {
		TotalSize  int64
		WiredTiger struct{ CreationString string }
	}
}

func (c *collection) storage(ctx context.Context, name string) (st storage, err error) {
	err = c.store.each(ctx, c.db, aggregate(name, command("$collStats", command("storageStats", bson.D{}))), func(doc bson.Raw) error {
		return fault(bson.Unmarshal(doc, &st))
	})
	return st, err
}

// parts returns the collection's name and, for a GridFS bucket, the name of its chunks collection.
func (c *collection) parts() []string {
	if c.chunks != "" {
		return []string{c.Name, c.chunks}
	}
	return []string{c.Name}
}

// PurgeSteps compacts each collection on the primary. That gives free blocks back to the file system, but not always all of them.
func (s *Store) PurgeSteps(ctx context.Context, changes adapters.Changes) (steps []adapters.PurgeStep, err error) {
	_, rights, err := s.rights(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range changes.Collections {
		c, err := s.find(ctx, name)
		if err != nil {
			return nil, err
		} else if c == nil {
			continue
		}
		step := adapters.PurgeStep{ID: name, Collection: name, What: name, Lock: "changes to its indexes wait", Run: c.compact}
		for _, part := range c.parts() {
			if len(rights.lacks(c.db.Name(), part, "compact", "collStats")) > 0 {
				step.Obstacle = fmt.Sprintf("the user may not compact %s; grant the role dbAdmin on its database", name)
				break
			}
			st, err := c.storage(ctx, part)
			if err != nil {
				return nil, err
			}
			step.Bytes += st.StorageStats.TotalSize
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// compact has no time limit, since it takes as long as the collection is large.
func (c *collection) compact(ctx context.Context) error {
	for _, part := range c.parts() {
		if err := c.db.RunCommand(ctx, command("compact", part, "force", true)).Err(); err != nil {
			return fault(err)
		}
	}
	return nil
}

// Compresses is true unless the server says that it compresses neither its journal, its oplog nor any collection.
// WiredTiger compresses all of them by default.
func (s *Store) Compresses(ctx context.Context) (bool, error) {
	p, err := s.primary(ctx)
	if err != nil {
		return true, err
	}
	var started bson.Raw
	if err := s.run(ctx, p.client.Database("admin"), command("getCmdLineOpts", 1), &started); codeOf(err) == codeUnauthorized {
		return true, nil
	} else if err != nil {
		return true, err
	}
	for group, setting := range map[string]string{"engineConfig": "journalCompressor", "collectionConfig": "blockCompressor"} {
		if compressor, _ := started.Lookup("parsed", "storage", "wiredTiger", group, setting).StringValueOK(); compressor != "none" {
			return true, nil
		}
	}
	// A collection keeps the compressor with which it was created, whatever the server's setting is now. So check each collection too.
	all, err := s.all(ctx)
	if p.SetName != "" {
		all = append(all, &collection{Name: "oplog.rs", store: s, db: p.client.Database("local")})
	}
	for _, c := range all {
		for _, part := range c.parts() {
			st, err := c.storage(ctx, part)
			if created := st.StorageStats.WiredTiger.CreationString; !strings.Contains(created, "block_compressor=none,") && !strings.Contains(created, "block_compressor=,") {
				return true, err
			}
		}
	}
	return false, err
}
