// Package casefile is Unrecall's own database. It holds the working state of each case, sealed (encrypted) under a key
// that is destroyed when the case closes. Its SQL is in queries, from which `make generate` writes internal/query. It
// may depend on pgx and on the packages whose types it stores, and not on the engine or Temporal.
package casefile

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/keyring"
)

//go:embed migrations/*.sql
var migrations embed.FS

const (
	connectTimeout = 5 * time.Second
	minConnections = 8
	digestsSecret  = "digests"
)

// File is the connection to the casefile's database.
type File struct {
	pool *pgxpool.Pool
	// locks is a separate pool for Lock, so that a caller that holds a lock can always get a connection from pool.
	locks *pgxpool.Pool
	q     *query.Queries
	ring  keyring.Ring

	mu        sync.Mutex
	digests   keyring.Key
	announcer announcer
}

// Open makes no connection, so that a worker starts while the database is down.
func Open(url string, ring keyring.Ring) (*File, error) {
	cfg, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errors.New("casefile.url is not a Postgres connection string")
	}
	cfg.MaxConns = max(cfg.MaxConns, minConnections)
	if cfg.ConnConfig.ConnectTimeout == 0 {
		cfg.ConnConfig.ConnectTimeout = connectTimeout
	}
	// Plan each statement afresh. A cached generic plan may date from before a case's rows arrived in bulk.
	cfg.ConnConfig.RuntimeParams["plan_cache_mode"] = "force_custom_plan"
	// The planner has no statistics on a new case, so it assumes one item. It then chooses nested loops, or reads and sorts the
	// whole case for each page of it. With thousands of items, both take quadratic time.
	for _, setting := range []string{"enable_nestloop", "enable_bitmapscan", "enable_seqscan", "jit"} {
		cfg.ConnConfig.RuntimeParams[setting] = "off"
	}
	f := &File{ring: ring}
	if f.pool, err = pgxpool.NewWithConfig(context.Background(), cfg); err != nil {
		return nil, err
	}
	if f.locks, err = pgxpool.NewWithConfig(context.Background(), cfg.Copy()); err != nil {
		f.pool.Close()
		return nil, err
	}
	f.q = query.New(f.pool)
	return f, nil
}

// Close releases the connections.
func (f *File) Close() {
	f.announcer.close()
	f.locks.Close()
	f.pool.Close()
}

// Pool returns the connection pool, for the audit log, which is in the same database.
func (f *File) Pool() *pgxpool.Pool { return f.pool }

// Ready migrates the database and checks the key, once. It returns the key of the keyed digests.
func (f *File) Ready(ctx context.Context) (keyring.Key, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.digests != nil {
		return f.digests, nil
	}
	if err := f.migrate(ctx); err != nil {
		return nil, err
	}
	// The key for digests is stored and not derived from UNRECALL_KEY, so that old digests still match after that key
	// is rotated.
	wrapped, err := f.q.Secret(ctx, query.SecretParams{Name: digestsSecret, Wrapped: f.ring.Wrap(keyring.NewKey(), digestsSecret)})
	if err != nil {
		return nil, err
	}
	f.digests, err = f.ring.Unwrap(wrapped, digestsSecret)
	return f.digests, err
}

func (f *File) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 120))
	if err != nil {
		return err
	}
	db := stdlib.OpenDBFromPool(f.pool)
	defer func() { _ = db.Close() }() // the pool stays open
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithSessionLocker(locker))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrating the casefile: %w", err)
	}
	return nil
}

// Lock locks these records against all other workers, and returns the function that releases the locks.
func (f *File) Lock(ctx context.Context, refs []keyring.Digest) (unlock func(), err error) {
	tx, err := f.locks.Begin(ctx)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = tx.Rollback(context.WithoutCancel(ctx)) } // a broken connection also releases the locks
	if err := query.New(tx).LockRecords(ctx, refs); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func (f *File) transact(ctx context.Context, options pgx.TxOptions, do func(*query.Queries) error) error {
	return pgx.BeginTxFunc(ctx, f.pool, options, func(tx pgx.Tx) error { return do(query.New(tx)) })
}

// column maps each row to one value. Bulk statements take one such array for each column.
func column[Row, T any](rows []Row, of func(Row) T) []T {
	if rows == nil {
		return nil
	}
	values := make([]T, len(rows))
	for i, row := range rows {
		values[i] = of(row)
	}
	return values
}

func set(refs []keyring.Digest, err error) (map[keyring.Digest]bool, error) {
	all := map[keyring.Digest]bool{}
	for _, ref := range refs {
		all[ref] = true
	}
	return all, err
}
