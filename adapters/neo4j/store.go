// Package neo4j erases nodes and relationships from Neo4j. It may depend on package adapters, its shared helpers and
// the Neo4j driver.
//
// A collection is a label, a relationship type, adapters.AllNodes or adapters.AllEdges, and a key is an element id.
// Neo4j reuses ids, so every write locks its record and asks the guard first.
package neo4j

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"strings"
	"time"

	bolt "github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/config"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/notifications"

	"unrecall/adapters"
)

const connectTimeout = 5 * time.Second

// Store is a Neo4j database.
type Store struct {
	driver      bolt.DriverWithContext
	database    string
	timeout     time.Duration
	pageSize    int
	collections []*collection
	exclude     []string
}

var (
	_ adapters.Store         = (*Store)(nil)
	_ adapters.Graph         = (*Store)(nil)
	_ adapters.Examiner      = (*Store)(nil)
	_ adapters.Transactional = (*Store)(nil)
)

// Open checks the options and makes no connection.
func Open(o adapters.Options) (*Store, error) {
	badURL := errors.New("the Neo4j url is not valid; write it as bolt://HOST:PORT or neo4j+s://HOST")
	u, err := url.Parse(o.URL)
	if err != nil || u.Hostname() == "" {
		return nil, badURL // the parser's own error quotes the URL, password and all
	}
	if u.User != nil {
		return nil, errors.New("the Neo4j url holds credentials; give them as user and password")
	}
	if o.TLS != nil {
		// Add +s (verified TLS) to the scheme, because the driver ignores a TLS config without it.
		protocol, _, _ := strings.Cut(u.Scheme, "+")
		u.Scheme = protocol + "+s"
	}
	s := &Store{database: o.Database, timeout: cmp.Or(o.Timeout, adapters.DefaultTimeout), pageSize: pageSize, exclude: o.Exclude}
	if s.collections, err = newCollections(o); err != nil {
		return nil, err
	}
	s.driver, err = bolt.NewDriverWithContext(u.String(), credentials(o), func(c *config.Config) {
		c.TlsConfig = o.TLS
		c.SocketConnectTimeout = connectTimeout
		c.ConnectionAcquisitionTimeout = 2 * connectTimeout
		// Without a liveness check, each pooled connection would fail one call after the server restarts.
		c.ConnectionLivenessCheckTimeout = time.Second
		c.NotificationsMinSeverity = notifications.DisabledLevel
		c.TelemetryDisabled = true
		c.ReadBufferSize = 64 << 10
		c.UserAgent = "unrecall"
	})
	if err != nil {
		return nil, badURL
	}
	return s, nil
}

func credentials(o adapters.Options) bolt.AuthToken {
	switch {
	case o.Token != "":
		return bolt.BearerAuth(o.Token)
	case o.User != "":
		return bolt.BasicAuth(o.User, o.Password, "")
	}
	return bolt.NoAuth()
}

// Close releases the connections.
func (s *Store) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	return fault(s.driver.Close(ctx))
}

type params = map[string]any

// session opens a session and returns a function that closes it. Even reads go to the cluster's leader, because a
// lagging follower could hide a recent write from the verification.
func (s *Store) session(ctx context.Context) (bolt.SessionWithContext, func()) {
	session := s.driver.NewSession(ctx, bolt.SessionConfig{DatabaseName: s.database, AccessMode: bolt.AccessModeWrite})
	return session, func() {
		// Closing the session rolls it back, so close it even if the caller's context is cancelled.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), min(s.timeout, connectTimeout))
		defer cancel()
		_ = session.Close(ctx) // on failure the driver drops the connection, which also rolls back
	}
}

// stream runs a read and visits its rows. The timeout bounds the wait for each row, not the
// whole. An error from visit is returned as it is.
func (s *Store) stream(ctx context.Context, query string, args params, visit func(row []any) error) error {
	session, done := s.session(ctx)
	defer done()
	wait, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	// Use an explicit transaction, so that stopping early does not make the server run the query to its end.
	tx, err := session.BeginTransaction(wait)
	if err != nil {
		return fault(err)
	}
	rows, err := tx.Run(wait, query, args)
	if err != nil {
		return fault(err)
	}
	for {
		wait, cancel := context.WithTimeout(ctx, s.timeout)
		more := rows.Next(wait)
		cancel()
		if !more {
			return fault(rows.Err())
		}
		if err := visit(rows.Record().Values); err != nil {
			return err
		}
	}
}

// run executes one statement of a transaction and returns its rows.
type run func(query string, args params) ([]*bolt.Record, error)

// write runs work in one transaction and commits it. It may call work more than once. It returns errBlocked rather than
// wait for a lock.
func (s *Store) write(ctx context.Context, work func(run) error) error {
	err := retryOnConflict(func() error { return s.writeOnce(ctx, work) })
	if errors.Is(err, errBlocked) {
		return err
	}
	return fault(err)
}

func (s *Store) writeOnce(ctx context.Context, work func(run) error) error {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	session, done := s.session(ctx)
	defer done()
	id := rand.Text()
	tx, err := session.BeginTransaction(ctx, bolt.WithTxTimeout(s.timeout), bolt.WithTxMetadata(params{"unrecall": id}))
	if err != nil {
		return err
	}
	blocked := s.watch(ctx, id)
	err = work(func(query string, args params) ([]*bolt.Record, error) {
		rows, err := tx.Run(ctx, query, args)
		if err != nil {
			return nil, err
		}
		return rows.Collect(ctx)
	})
	if blocked() {
		return errBlocked
	} else if err != nil {
		return err
	}
	return tx.Commit(ctx)
}
