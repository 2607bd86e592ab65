// Package files is the adapter for a local directory or an S3 bucket. A record is one file, and its key is the file's
// path below the URL. The package may depend on package adapters, its shared helpers and the S3 client.
package files

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/result"
)

// checkpointEvery is how many names a scan passes between checkpoints.
const checkpointEvery = 200

// tree is a local directory or an S3 bucket. Its methods return errors of the type adapters.Fault.
type tree interface {
	// list visits every file whose name starts with prefix. To resume, pass as after a name that was visited with
	// inOrder true; files up to that name may then be skipped.
	list(ctx context.Context, prefix, after string, visit func(f file, inOrder bool) error) error
	// find returns the file of exactly that name, or nil.
	find(ctx context.Context, name string) (file, error)
	close()
}

// file is one file of a local or remote tree. Its methods return errors that are already converted to faults.
type file interface {
	name() string
	// isLink is true of a symbolic link.
	isLink() bool
	// fields returns the file's content and metadata. The bool is false if the file no longer exists.
	fields(ctx context.Context) ([]adapters.Field, bool, error)
	// remove and replace change the file in the state in which fields read it. Call fields first.
	remove(ctx context.Context) (adapters.Result, error)
	replace(ctx context.Context, content []byte) (adapters.Result, error)
}

// Store is one directory, or one bucket.
type Store struct {
	tree     tree
	patterns []pattern
	exclude  []pattern
}

var _ adapters.Store = (*Store)(nil)

// Open checks the URL. It touches neither the directory nor the bucket.
func Open(opts adapters.Options) (*Store, error) {
	at, err := parse(opts.URL)
	if err != nil {
		return nil, err
	}
	s := &Store{tree: directory(at.root)}
	for _, c := range opts.Collections {
		if slices.ContainsFunc(strings.Split(c.Name, "/"), func(part string) bool { return part == "" || part == "." || part == ".." }) {
			return nil, adapters.Faultf(adapters.Unsupported, nil, "the collection %s is not a pattern of paths below the url; write it as uploads/* or *", c.Name)
		}
		s.patterns = append(s.patterns, newPattern(c.Name))
	}
	for _, name := range opts.Exclude {
		s.exclude = append(s.exclude, newPattern(name))
	}
	if at.bucket != "" {
		opts.Timeout = cmp.Or(opts.Timeout, adapters.DefaultTimeout)
		if s.tree, err = openBucket(at, opts); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Close releases the connections.
func (s *Store) Close() error {
	s.tree.close()
	return nil
}

// Split gives one range, since a listing cannot be divided without reading it.
func (s *Store) Split(_ context.Context, collection string, _ int) ([]string, error) {
	_, err := s.index(collection)
	return []string{""}, err
}

// Scan streams the files in the order of their paths.
func (s *Store) Scan(ctx context.Context, collection string, scan adapters.Scan) error {
	c, err := s.index(collection)
	if err != nil {
		return err
	}
	passed := 0
	return s.tree.list(ctx, s.patterns[c].prefix, nameOf(scan.Resume), func(f file, inOrder bool) error {
		r, err := s.record(ctx, c, f)
		if err == nil && r != nil {
			err = scan.Visit(r)
		}
		// A cancelled scan may have searched only part of the file, so treat the cancellation as an error.
		err = cmp.Or(err, ctx.Err())
		if passed++; err == nil && inOrder && passed%checkpointEvery == 0 && scan.Checkpoint != nil {
			err = scan.Checkpoint(keyOf(f.name()))
		}
		return err
	})
}

// Read returns the files that exist at these keys.
func (s *Store) Read(ctx context.Context, collection string, keys []string) ([]adapters.Record, error) {
	var records []adapters.Record
	for _, key := range keys {
		_, r, err := s.read(ctx, collection, key)
		if err != nil {
			return nil, err
		}
		if r != nil {
			records = append(records, *r)
		}
	}
	return records, nil
}

// Delete removes each file that the guard accepts, with all its versions.
func (s *Store) Delete(ctx context.Context, collection string, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	results := make([]adapters.Result, len(keys))
	for i, key := range keys {
		var err error
		results[i], err = s.change(ctx, collection, key, guard, func(f file, _ *adapters.Record) (adapters.Result, error) { return f.remove(ctx) })
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

// Rewrite replaces a text file in one step, and removes its earlier versions.
func (s *Store) Rewrite(ctx context.Context, collection, key string, guard adapters.Guard, change adapters.Change) (adapters.Result, error) {
	return s.change(ctx, collection, key, guard, func(f file, r *adapters.Record) (adapters.Result, error) {
		content := r.Field(adapters.FieldValue)
		if content == nil || content.Fixed {
			return result.Refused("only a text file of up to 4 MiB can be rewritten; delete it instead"), nil
		}
		if len(change.Clear)+len(change.Vectors) > 0 || slices.ContainsFunc(change.Set, func(f adapters.Field) bool { return f.Name != content.Name }) {
			return result.Refused("only the text of a file can be rewritten; delete it instead"), nil
		}
		if len(change.Set) > 0 {
			content = &change.Set[0]
		}
		return f.replace(ctx, content.Value)
	})
}

func (s *Store) change(ctx context.Context, collection, key string, guard adapters.Guard, apply func(file, *adapters.Record) (adapters.Result, error)) (adapters.Result, error) {
	f, r, err := s.read(ctx, collection, key)
	switch {
	case err != nil:
		return adapters.Result{}, err
	case r == nil:
		return adapters.Result{Outcome: adapters.Absent}, nil
	case !guard(r):
		return adapters.Result{Outcome: adapters.Changed}, nil
	}
	return apply(f, r)
}

func (s *Store) read(ctx context.Context, collection, key string) (file, *adapters.Record, error) {
	c, err := s.index(collection)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, nil, err
	}
	f, err := s.tree.find(ctx, nameOf(key))
	if f == nil || err != nil {
		return nil, nil, err
	}
	r, err := s.record(ctx, c, f)
	return f, r, err
}

// record reads a file. It returns nil if the file is gone or belongs to another collection.
func (s *Store) record(ctx context.Context, collection int, f file) (*adapters.Record, error) {
	if s.collectionOf(f) != collection {
		return nil, nil
	}
	fields, exists, err := f.fields(ctx)
	if !exists || err != nil {
		return nil, err
	}
	name := adapters.Field{Name: adapters.FieldKey, Kind: adapters.Text, Value: []byte(f.name()), Required: true, Fixed: true}
	return &adapters.Record{Key: keyOf(f.name()), Fields: append([]adapters.Field{name}, fields...)}, nil
}

func (s *Store) index(collection string) (int, error) {
	i := slices.IndexFunc(s.patterns, func(p pattern) bool { return p.text == collection })
	if i < 0 {
		return 0, adapters.Faultf(adapters.Missing, nil, "%s is not among the destination's collections", collection)
	}
	return i, nil
}
