// Package mongodb is the adapter for MongoDB, alone or as a replica set. It depends on the official driver, on
// adapters and on the helpers in adapters/internal. docs/stores/mongodb.md describes it for users.
package mongodb

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"

	"unrecall/adapters"
	"unrecall/adapters/internal/names"
)

const (
	// primaryWait is how long a call waits for a primary, unless the URL says otherwise. The caller tries again later.
	primaryWait = 2 * time.Second
	// oldestWireVersion is that of MongoDB 5.0.
	oldestWireVersion = 13
)

// Store is the database that the URL names. If the URL names none, it is every database of the server, and
// a collection's name starts with its database's, as in shop.orders.
type Store struct {
	options  adapters.Options
	database string
	list     names.List

	mu     sync.Mutex
	client *mongo.Client
}

var _ interface {
	adapters.Store
	adapters.Querier
	adapters.Examiner
	adapters.Transactional
	adapters.Purger
	adapters.Compressor
} = (*Store)(nil)

// urlParts picks the hosts and the database. The driver's own parser asks DNS, and net/url rejects a list of hosts.
var urlParts = regexp.MustCompile(`^mongodb(?:\+srv)?://(?:[^/@]*@)?([^/?@]+)(?:/([^/?]*))?(?:\?.*)?$`)

// address checks a URL, and returns it as hosts/database.
func address(text string) (string, error) {
	parts := urlParts.FindStringSubmatch(text)
	if parts != nil {
		if database, err := url.PathUnescape(parts[2]); err == nil && !strings.ContainsAny(database, `/\. "$`) {
			return strings.ToLower(parts[1]) + "/" + database, nil
		}
	}
	return "", errors.New("is not a MongoDB connection string; write mongodb://user:password@host:27017/database, with any special characters in the password percent-encoded")
}

// Open checks the URL, and makes no connection.
func Open(o adapters.Options) (*Store, error) {
	checked, err := address(o.URL)
	if err != nil {
		return nil, adapters.Faultf(adapters.Unsupported, nil, "the url %v", err)
	}
	o.Timeout = cmp.Or(o.Timeout, adapters.DefaultTimeout)
	s := &Store{options: o, list: listOf(o)}
	if _, database, _ := strings.Cut(checked, "/"); database != "admin" { // a URL names admin only to log in there
		s.database = database
	}
	return s, nil
}

// Close releases the connections.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), primaryWait)
	defer cancel()
	client := s.client
	s.client = nil
	return fault(client.Disconnect(ctx))
}

// connect makes the client on first use.
func (s *Store) connect() (*mongo.Client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client != nil {
		return s.client, nil
	}
	// Always read the latest data from the primary. The app's URL may ask for secondaries or older snapshots, which can lack writes.
	o := options.Client().SetAppName("unrecall").SetServerSelectionTimeout(primaryWait).ApplyURI(s.options.URL).
		SetReadPreference(readpref.Primary()).SetReadConcern(readconcern.Local())
	o.Timeout = nil // Options.Timeout applies instead
	if s.options.TLS != nil {
		o.SetTLSConfig(s.options.TLS)
	}
	if s.options.User+s.options.Password != "" {
		login := *cmp.Or(o.Auth, &options.Credential{AuthSource: s.database})
		login.Username, login.Password = cmp.Or(s.options.User, login.Username), cmp.Or(s.options.Password, login.Password)
		o.SetAuth(login)
	}
	client, err := mongo.Connect(o)
	if err != nil {
		return nil, adapters.Faultf(adapters.Unreachable, err, "the url has an option that is not valid, or its SRV record cannot be found; check the url")
	}
	s.client = client
	return client, nil
}

// server is the primary, as it described itself a moment ago.
type server struct {
	client            *mongo.Client
	IsWritablePrimary bool
	MaxWireVersion    int
	Msg, SetName      string
	LocalTime         time.Time
	TopologyVersion   struct{ ProcessID bson.ObjectID }
}

// primary checks that the server is a supported primary. Every operation calls it first, since a failover can happen at
// any time.
func (s *Store) primary(ctx context.Context) (*server, error) {
	client, err := s.connect()
	if err != nil {
		return nil, err
	}
	p := &server{client: client}
	switch err := s.run(ctx, client.Database("admin"), command("hello", 1), p); {
	case err != nil:
		return nil, err
	case p.MaxWireVersion < oldestWireVersion:
		return nil, adapters.Faultf(adapters.Unsupported, nil, "this MongoDB is older than 5.0; upgrade it")
	case p.Msg == "isdbgrid":
		return nil, adapters.Faultf(adapters.Unsupported, nil, "this is a sharded cluster, where an _id need not be unique; list it under `retained`, or erase from it through an `http` destination")
	case !p.IsWritablePrimary:
		return nil, adapters.Faultf(adapters.Unreachable, nil, "this MongoDB is not a primary, so it may lack the latest writes; name the replica set in the url, without directConnection")
	}
	return p, nil
}

// command makes a document from names and values in turn.
func command(pairs ...any) bson.D {
	d := make(bson.D, len(pairs)/2)
	for i := range d {
		d[i] = bson.E{Key: pairs[2*i].(string), Value: pairs[2*i+1]}
	}
	return d
}

// withoutDeadline hides a deadline from the driver, which would send it in place of a command's own maxTimeMS.
// The call is still cancelled at the deadline.
type withoutDeadline struct{ context.Context }

func (withoutDeadline) Deadline() (time.Time, bool) { return time.Time{}, false }

// bounded gives one request the store's timeout, and makes its error safe to show.
func (s *Store) bounded(ctx context.Context, request func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, s.options.Timeout)
	defer cancel()
	if err := request(withoutDeadline{ctx}); err != nil {
		return fault(errors.Join(err, ctx.Err()))
	}
	return nil
}

// run sends one command, and decodes its answer unless that is nil.
func (s *Store) run(ctx context.Context, db *mongo.Database, cmd bson.D, answer any) error {
	return s.bounded(ctx, func(ctx context.Context) error {
		return db.RunCommand(ctx, cmd).Decode(cmp.Or[any](answer, new(bson.Raw)))
	})
}
