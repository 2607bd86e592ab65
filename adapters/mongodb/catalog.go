package mongodb

import (
	"context"
	"maps"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"unrecall/adapters"
	"unrecall/adapters/internal/members"
	"unrecall/adapters/internal/names"
)

// sampleSize is how many of the oldest documents, and how many of the newest, are read to learn a collection's fields.
const sampleSize = 100

// collection is a collection as MongoDB's listCollections command describes it.
type collection struct {
	// Name is the name within the database. Type is collection, timeseries or view.
	Name, Type string
	Info       struct{ UUID bson.Binary }
	Options    struct {
		PreImages struct{ Enabled bool } `bson:"changeStreamPreAndPostImages"`
	}

	store *Store
	db    *mongo.Database
	// process is the server's process id, which changes at each restart.
	process bson.ObjectID
	// entry has the name by which the config knows the collection.
	entry names.Entry
	// MongoDB's GridFS keeps files in two collections, X.files and X.chunks. For X.files, chunks is the name of X.chunks. For X.chunks,
	// isChunks is true.
	chunks   string
	isChunks bool
}

// indexed is true if the collection has a unique index on _id.
func (c *collection) indexed() bool { return c.Type == "collection" }

// split returns the database of a name in the config, and the collection's name there.
func (s *Store) split(name string) (database, collection string) {
	if s.database != "" {
		return s.database, name
	}
	database, collection, _ = strings.Cut(name, ".")
	return database, collection
}

// describe returns those of a database's collections that pass a filter, by name.
func (s *Store) describe(ctx context.Context, db *mongo.Database, filter bson.D) (map[string]*collection, error) {
	found := map[string]*collection{}
	err := s.each(ctx, db, command("listCollections", 1, "filter", filter), func(doc bson.Raw) error {
		c := &collection{store: s, db: db}
		if err := bson.Unmarshal(slices.Clone(doc), c); err != nil {
			return fault(err)
		}
		name := c.Name
		if s.database == "" {
			name = db.Name() + "." + name
		}
		c.entry, _ = s.list.Find(name)
		c.entry.Name, found[c.Name] = name, c
		return nil
	})
	for name, c := range found {
		bucket, ok := strings.CutSuffix(name, ".files")
		if chunks := found[bucket+".chunks"]; ok && chunks != nil && err == nil {
			if chunks.isChunks, err = chunks.hasGridFSChunks(ctx); chunks.isChunks {
				c.chunks = chunks.Name
			}
		}
	}
	return found, err
}

// all returns the collections to search. It skips MongoDB views, and GridFS chunks, which are read together with their files.
func (s *Store) all(ctx context.Context) (all []*collection, err error) {
	p, err := s.primary(ctx)
	if err != nil {
		return nil, err
	}
	databases := []string{s.database}
	if s.database == "" {
		err = s.bounded(ctx, func(ctx context.Context) (err error) {
			databases, err = p.client.ListDatabaseNames(ctx, command("name", command("$nin", bson.A{"admin", "config", "local"})))
			return err
		})
	}
	for i := 0; i < len(databases) && err == nil; i++ {
		var found map[string]*collection
		found, err = s.describe(ctx, p.client.Database(databases[i]), bson.D{})
		for _, name := range slices.Sorted(maps.Keys(found)) {
			if c := found[name]; c.Type != "view" && !c.isChunks && !strings.HasPrefix(name, "system.") {
				all = append(all, c)
			}
		}
	}
	return all, err
}

// find returns a listed collection. It returns nil for an optional one that does not exist.
func (s *Store) find(ctx context.Context, name string) (*collection, error) {
	entry, listed := s.list.Find(name)
	database, own := s.split(name)
	if !listed {
		return nil, adapters.Faultf(adapters.Missing, nil, "the collection is not among the destination's; list it")
	} else if own == "" {
		return nil, adapters.Faultf(adapters.Missing, nil, "the url names no database; add it to the url, or write the collection as DATABASE.%s", name)
	}
	p, err := s.primary(ctx)
	if err != nil {
		return nil, err
	}
	bucket := strings.TrimSuffix(strings.TrimSuffix(own, ".files"), ".chunks")
	found, err := s.describe(ctx, p.client.Database(database), command("name", command("$in", bson.A{own, bucket + ".files", bucket + ".chunks"})))
	switch c := found[own]; {
	case err != nil, c == nil && entry.Optional:
		return nil, err
	case c == nil:
		return nil, adapters.Faultf(adapters.Missing, nil, "MongoDB has no collection %s; correct the name or the url's database, or set optional: true", name)
	case c.Type == "view":
		return nil, adapters.Faultf(adapters.Unsupported, nil, "%s is a view; list the collection that it shows instead", name)
	case c.isChunks:
		return nil, adapters.Faultf(adapters.Unsupported, nil, "%s has the content of GridFS files; list only the bucket's .files, which covers both", name)
	default:
		c.process = p.TopologyVersion.ProcessID
		return c, nil
	}
}

// Names returns every name that a pattern could match.
func (s *Store) Names(ctx context.Context) (list []string, err error) {
	all, err := s.all(ctx)
	for _, c := range all {
		list = append(list, c.entry.Name)
	}
	return list, err
}

// Catalog gives each collection, with the fields that a sample of its documents has.
func (s *Store) Catalog(ctx context.Context) (listings []adapters.Listing, err error) {
	all, err := s.all(ctx)
	if err != nil {
		return nil, err
	}
	for _, c := range all {
		l := adapters.Listing{Name: c.entry.Name, Kind: c.Type, Records: -1, Key: []string{idField}, Fields: []string{idField}}
		s.list.Mark(&l)
		// A collection that the user may not read is still listed. A scan of it will report the missing right.
		if err := c.sample(ctx, &l); err != nil && codeOf(err) != codeUnauthorized {
			return nil, members.Mask(err, s.list, l.Name)
		}
		listings = append(listings, l)
	}
	return listings, nil
}

func (c *collection) sample(ctx context.Context, l *adapters.Listing) (err error) {
	add := func(list *[]string, name string) {
		if !slices.Contains(*list, name) && !isData(name) {
			*list = append(*list, name)
		}
	}
	if c.chunks != "" {
		l.Kind, l.Fields = "GridFS bucket", append(l.Fields, adapters.FieldValue)
	}
	for _, direction := range []int{1, -1} {
		find := command("find", c.Name, "limit", sampleSize)
		if c.indexed() {
			find = append(find, command("sort", command(idField, direction))...)
		}
		err := c.store.each(ctx, c.db, find, func(doc bson.Raw) error {
			for name, v := range elements(doc) {
				if c.isVector(name, v) {
					add(&l.Vectors, string(name))
				} else {
					add(&l.Fields, string(name))
				}
			}
			return nil
		})
		if err != nil || !c.indexed() { // do not count a time series, because that would read all of it
			return err
		}
	}
	l.Records, err = c.count(ctx)
	return err
}

func (c *collection) count(ctx context.Context) (int64, error) {
	var answer struct{ N int64 }
	err := c.store.run(ctx, c.db, command("count", c.Name), &answer)
	return answer.N, err
}
