package mongodb

import (
	"errors"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"unrecall/adapters"
	"unrecall/adapters/adaptertest"
	"unrecall/dev/testenv"
)

var must, equal = testenv.Must, testenv.Equal

// site is a database that a test writes and reads directly.
type site struct {
	*mongo.Database
	t      *testing.T
	server *testenv.MongoServer
}

func newSite(t *testing.T, server *testenv.MongoServer) site {
	return site{server.Client.Database(testenv.Name()), t, server}
}

func (s site) options(collections ...string) adapters.Options {
	o := adapters.Options{URL: s.server.URL(s.Name())}
	for _, name := range collections {
		o.Collections = append(o.Collections, adapters.Collection{Name: name})
	}
	return o
}

func open(t *testing.T, o adapters.Options) adapters.Store {
	store, err := Driver.Open(o)
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

func (s site) open(collections ...string) adapters.Store { return open(s.t, s.options(collections...)) }

func (s site) do(pairs ...any) {
	s.t.Helper()
	must(s.t, s.RunCommand(s.t.Context(), command(pairs...)).Err())
}

func (s site) put(collection string, docs ...any) {
	s.t.Helper()
	_, err := s.Collection(collection).InsertMany(s.t.Context(), docs)
	must(s.t, err)
}

// holds compares a collection with documents in the order in which they were written. The order and the types of fields count.
func (s site) holds(collection string, want ...any) {
	s.t.Helper()
	cursor, err := s.Collection(collection).Find(s.t.Context(), bson.D{})
	must(s.t, err)
	var got, wanted []string
	for cursor.Next(s.t.Context()) {
		got = append(got, cursor.Current.String())
	}
	for _, doc := range want {
		raw, err := bson.Marshal(doc)
		must(s.t, err)
		wanted = append(wanted, bson.Raw(raw).String())
	}
	equal(s.t, collection, got, wanted)
}

func accept(*adapters.Record) bool { return true }

func deletes(t *testing.T, store adapters.Store, collection, key string, guard adapters.Guard, want adapters.Outcome) {
	t.Helper()
	results, err := store.Delete(t.Context(), collection, []string{key}, guard)
	must(t, err)
	if results[0].Outcome != want {
		t.Errorf("the delete of %q gave %+v, want outcome %d", key, results[0], want)
	}
}

func isFault(t *testing.T, err error, code adapters.Code, words string) {
	t.Helper()
	if f, ok := errors.AsType[*adapters.Fault](err); !ok || f.Code != code || !strings.Contains(f.Hint, words) {
		t.Errorf("got %v (%v), want a fault of code %s about %q", err, errors.Unwrap(err), code, words)
	}
}

func (s site) fixture(name string) adaptertest.Fixture {
	t, c := s.t, s.Collection(name)
	s.do("create", name)
	type document struct {
		ID                string `bson:"_id"`
		Owner, Text, Note string `bson:",omitempty"`
		Embedding         []float32
	}
	return adaptertest.Fixture{
		Collection: name,
		Put: func(rows []adaptertest.Row) (keys []string) {
			var docs []any
			for _, r := range rows {
				docs, keys = append(docs, document{r.ID, r.Owner, r.Text, r.Note, r.Vector}), append(keys, r.ID)
			}
			s.put(name, docs...)
			return keys
		},
		Get: func(key string) (adaptertest.Row, bool) {
			var d document
			err := c.FindOne(t.Context(), bson.M{"_id": key}).Decode(&d)
			if !errors.Is(err, mongo.ErrNoDocuments) {
				must(t, err)
			}
			return adaptertest.Row{Owner: d.Owner, Text: d.Text, Note: d.Note, Vector: d.Embedding}, err == nil
		},
		Count: func() int {
			n, err := c.CountDocuments(t.Context(), bson.D{})
			must(t, err)
			return int(n)
		},
	}
}

func conforms(t *testing.T, server *testenv.MongoServer, lacks ...adaptertest.Feature) {
	unclosed := func(t *testing.T, o adapters.Options) adapters.Store {
		store, err := Driver.Open(o)
		must(t, err)
		return store
	}
	adaptertest.Run(t, adaptertest.Harness{
		Vector: "embedding", Lacks: lacks,
		New: func(t *testing.T) adaptertest.Fixture {
			s := newSite(t, server)
			f, o := s.fixture("memories"), s.options("memories")
			o.Collections[0].Owner, o.Collections[0].Vectors = []string{"owner"}, []string{"embedding"}
			f.Store = unclosed(t, o)
			return f
		},
		Group: func(t *testing.T) adaptertest.Group {
			s := newSite(t, server)
			return adaptertest.Group{
				Prefix: "g_", Create: s.fixture, Drop: func(name string) { s.do("drop", name) },
				Open: func(o adapters.Options) adapters.Store {
					o.URL = s.options().URL
					return unclosed(t, o)
				},
			}
		},
		Missing: func(t *testing.T, optional bool) (adapters.Store, string) {
			o := newSite(t, server).options("absent")
			o.Collections[0].Optional = optional
			return unclosed(t, o), "absent"
		},
		Down: func(t *testing.T, address, password string) (adapters.Store, string) {
			url := "mongodb://eraser:" + password + "@" + address + "/app?serverSelectionTimeoutMS=200"
			return unclosed(t, adapters.Options{URL: url, Collections: []adapters.Collection{{Name: "memories"}}}), "memories"
		},
	})
}

func TestAlone(t *testing.T) {
	t.Parallel()
	server := testenv.MongoDB(t)
	t.Run("Conformance", func(t *testing.T) { conforms(t, server) })
	for name, test := range map[string]func(*testing.T, site){
		"EveryTypeOfID": everyTypeOfID, "ResumedScans": resumedScans, "Values": values, "RewriteKeepsTypes": rewriteKeepsTypes,
		"RefusedRewrites": refusedRewrites, "WriteAfterTheGuard": writeAfterTheGuard, "DocumentsThatMove": documentsThatMove,
		"NamedLikeGridFS": namedLikeGridFS, "CommandsQuoteNoErasedText": commandsQuoteNoErasedText, "LargestDocument": largestDocument,
		"Queries": queries, "GridFS": gridFS, "OtherKindsOfCollection": otherKindsOfCollection, "EveryDatabase": everyDatabase,
	} {
		t.Run(name, func(t *testing.T) { test(t, newSite(t, server)) })
	}
}

func TestReplicaSet(t *testing.T) {
	t.Parallel()
	servers := testenv.MongoReplicaSet(t, 2, "--setParameter", "enableTestCommands=1")
	t.Run("Conformance", func(t *testing.T) { conforms(t, servers[0], adaptertest.Members) })
	t.Run("OpenTransaction", func(t *testing.T) { openTransaction(t, newSite(t, servers[0])) })
	t.Run("Secondary", func(t *testing.T) { secondary(t, newSite(t, servers[0]), servers[1]) })
}

func TestURLs(t *testing.T) {
	for url, want := range map[string]string{
		"mongodb://u:p%40@A:1,b:2/app?replicaSet=x": "a:1,b:2/app", "mongodb+srv://db.example/?w=1": "db.example/", "mongodb://[::1]:27017": "[::1]:27017/",
		"postgres://db/app": "", "mongodb://u:p@ss@db/app": "", "mongodb:///app": "", "mongodb://db/a.b": "",
	} {
		if got, err := address(url); got != want || (err != nil) != (want == "") {
			t.Errorf("%s gave %q, %v; want %q", url, got, err, want)
		}
	}
}
