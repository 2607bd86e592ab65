// Package postgres erases from Postgres tables, with or without pgvector. It is a dialect of sqlstore, with its own
// fast scan. It may depend on package adapters, its internal packages and pgx.
package postgres

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgxpool"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

const (
	connectTimeout = 5 * time.Second
	maxConnections = 16
	// grace is added to our own deadline, so that the server's timeout fires first and the connection stays usable.
	grace = 5 * time.Second
)

// Store is one Postgres database.
type Store struct {
	sqlstore.Store[*session, *table]
	pool   *pgxpool.Pool
	list   listing
	shapes shapes
	// tidyings has a *tidying for each collection.
	tidyings sync.Map
}

var _ interface {
	adapters.Store
	adapters.Relational
	adapters.BatchRewriter
	adapters.Querier
	adapters.Tidier
	adapters.Nearest
	adapters.VectorScanner
	adapters.Examiner
	adapters.Transactional
	adapters.Purger
} = (*Store)(nil)

// Open checks the options and makes no connection.
func Open(options adapters.Options) (*Store, error) {
	config, err := pgxpool.ParseConfig(options.URL)
	if err != nil || options.URL == "" {
		return nil, adapters.Faultf(adapters.Unsupported, err,
			"the Postgres URL, or a file that it names, cannot be read; write postgres://USER:PASSWORD@HOST:5432/DATABASE")
	}
	for _, c := range options.Collections {
		if !namePattern.MatchString(c.Name) {
			return nil, adapters.Faultf(adapters.Unsupported, nil,
				"%q is not a table's name; write table or schema.table, with double quotes around a part that holds a dot", c.Name)
		}
	}
	config.MinConns, config.MinIdleConns = 0, 0
	if !strings.Contains(options.URL, "pool_max_conns") {
		config.MaxConns = maxConnections
	}
	conn := config.ConnConfig
	conn.User, conn.Password = cmp.Or(options.User, conn.User), cmp.Or(options.Password, conn.Password)
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, connectTimeout)
	conn.RuntimeParams["client_encoding"] = "UTF8"
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "unrecall")
	// Read through a larger buffer, because the driver would ask the kernel for only 8 kB at a time.
	conn.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, 128<<10), w)
	}
	if options.TLS != nil {
		// Set TLS on the fallbacks too, because with the default sslmode one fallback is unencrypted.
		conn.TLSConfig = tlsFor(options.TLS, conn.Host)
		for _, fallback := range conn.Fallbacks {
			fallback.TLSConfig = tlsFor(options.TLS, fallback.Host)
		}
	}
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, adapters.Faultf(adapters.Unsupported, err, "the pool settings in the Postgres URL are not valid; remove them")
	}
	s := &Store{pool: pool, list: newListing(options)}
	s.List, s.Timeout, s.Begin, s.Translate = s.list.List, cmp.Or(options.Timeout, adapters.DefaultTimeout), s.begin, fault
	return s, nil
}

func tlsFor(config *tls.Config, host string) *tls.Config {
	config = config.Clone()
	config.ServerName = cmp.Or(config.ServerName, host)
	return config
}

// Close releases the connections.
func (s *Store) Close() error {
	s.pool.Close()
	return nil
}

// settings are SET LOCAL, so that a connection pooler neither loses them nor passes them to another client. With
// row_security off, a query fails if a policy would hide rows. The formats are fixed because keys and versions are made
// from text.
const settings = `; SET LOCAL row_security = off; SET LOCAL statement_timeout = %d; SET LOCAL jit = off;
	SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO, YMD'; SET LOCAL IntervalStyle = postgres;
	SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 3; SET LOCAL max_parallel_workers_per_gather = 0`

// whichServer checks the server at the start of every transaction, since a pooler or a failover can switch servers at
// any time.
const whichServer = "; SELECT pg_is_in_recovery(), current_setting('server_version_num')::int >= 120000, pg_backend_pid(), current_setting('track_counts')::bool"

// These are the modes of transaction. The last two exist only for Postgres.
const (
	reading = sqlstore.Reading
	// snapshot reads all its statements from one snapshot.
	snapshot = sqlstore.OwnModes
	// maintaining may wait for locks. ANALYZE takes none that block the app, and may have to wait for autovacuum.
	maintaining = sqlstore.OwnModes + 1
)

const (
	beginReading = "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY" + whichServer
	// beginWriting makes constraints immediate, because deferred ones would run at commit, after our checks. It does
	// not wait for locks, since the app would meanwhile wait for ours.
	beginWriting = "BEGIN ISOLATION LEVEL READ COMMITTED; SET CONSTRAINTS ALL IMMEDIATE; SET LOCAL lock_timeout = 1" + whichServer
)

var begins = map[sqlstore.Mode]string{
	reading: beginReading, sqlstore.Writing: beginWriting, sqlstore.WritingCycle: beginWriting, maintaining: "BEGIN" + whichServer,
	// Run whichServer in a separate transaction, because any query would take the snapshot too early.
	snapshot: beginReading + "; COMMIT; BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
}

var (
	errStandby = adapters.Faultf(adapters.Denied, nil, "the Postgres server is a standby, which may lack the latest rows; give the primary's address as the url")
	errTooOld  = adapters.Faultf(adapters.Denied, nil, "the Postgres server is too old; use Postgres 12 or later")
)
