package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"unrecall/adapters"
)

// lockFor is how long a purge keeps trying to get a table's lock.
const lockFor = 2 * time.Second

// stored is a relation that has files of its own.
type stored struct {
	OID   uint32
	SQL   string
	Bytes int64
	// Objects is true if a column of the table may point to large objects.
	Objects bool
}

const storedQuery = `
	SELECT c.oid, format('%I.%I', n.nspname, c.relname), pg_total_relation_size(c.oid),
		c.oid >= 16384 AND EXISTS (SELECT FROM pg_attribute a WHERE a.attrelid = c.oid AND ` + pointsToObjects + `)
	FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
	WHERE c.relkind IN ('r', 'm') AND (c.oid = ANY($1) OR n.nspname = 'pg_catalog' AND c.relname = ANY($2)) ORDER BY c.oid`

// PurgeSteps rewrites each table with VACUUM FULL, since a plain VACUUM leaves old bytes in free space. The catalogs
// that hold sample values come next. The write-ahead log comes last, because the other steps write to it.
func (s *Store) PurgeSteps(ctx context.Context, changes adapters.Changes) (steps []adapters.PurgeStep, err error) {
	catalogs := []string{"pg_statistic", "pg_statistic_ext_data"}
	add := func(tx *session, collection string, oids []uint32, catalogs []string) (objects bool, err error) {
		found, err := lookUp[stored](ctx, tx, storedQuery, oids, catalogs)
		for i := 0; i < len(found) && err == nil; i++ {
			step := adapters.PurgeStep{ID: fmt.Sprint(found[i].OID), Collection: collection, Bytes: found[i].Bytes, What: found[i].SQL, Lock: "reads and writes of it wait"}
			if collection != "" {
				step.What = map[bool]string{true: collection, false: fmt.Sprintf("%s, part %d of %d", collection, i+1, len(found))}[len(found) == 1]
			} else if found[i].SQL != "pg_catalog.pg_largeobject" {
				step.Lock = "the planning of queries waits"
			}
			if step.Obstacle, err = tx.maintenanceGrant(ctx, []uint32{found[i].OID}); step.Obstacle != "" && s.list.Label(collection) != collection {
				step.Obstacle = "`starter doctor` prints the grant" // the grant would name a table, which may identify a customer
			}
			if step.Obstacle != "" {
				step.Obstacle = "the role may not compact " + step.What + "; " + step.Obstacle
			}
			step.Run = func(ctx context.Context) error { return s.compact(ctx, step, found[i], changes.Marks) }
			steps, objects = append(steps, step), objects || found[i].Objects
		}
		return objects, err
	}
	for _, collection := range changes.Collections {
		err := s.InTable(ctx, reading, collection, func(tx *session, t *table) error {
			if t.kind == "v" {
				if err := tx.adoptBase(ctx, t); err != nil {
					return err
				}
			}
			objects, err := add(tx, collection, t.oids(), nil)
			if objects {
				catalogs = append(catalogs, "pg_largeobject")
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		steps = append(steps, adapters.PurgeStep{ID: "statistics of " + collection, Collection: collection, What: "the statistics of " + collection, Lock: "nothing waits",
			Run: func(ctx context.Context) error { return s.Tidy(ctx, collection) }})
	}
	err = s.Transact(ctx, reading, "the catalog", func(tx *session) error {
		if _, err := add(tx, "", nil, catalogs); err != nil {
			return err
		}
		log, err := tx.logStep(ctx)
		log.Run = s.overwriteLog
		steps = append(steps, log)
		return err
	})
	return steps, err
}

// olderQuery describes a transaction or replication slot that still needs rows deleted before one of the marks $1. A
// writer in any database counts. $2 is true for a system catalog, which logical slots also read.
const olderQuery = `
	WITH mark AS (SELECT min(age(m::xid)) AS age FROM unnest($1::text[]) m)
	SELECT format('process %s has a snapshot or a transaction that is older than the erasure; end it', pid) FROM pg_stat_activity, mark
	WHERE pid <> pg_backend_pid() AND (age(backend_xid) > mark.age OR age(backend_xmin) > mark.age AND coalesce(datname = current_database(), true))
		AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
	UNION ALL SELECT format('the prepared transaction %s is older than the erasure; commit it or roll it back', transaction) FROM pg_prepared_xacts, mark
	WHERE age(transaction) > mark.age
	UNION ALL SELECT format('the replication slot %I needs rows from before the erasure; let its consumer catch up, or drop it', slot_name) FROM pg_replication_slots, mark
	WHERE age(xmin) > mark.age OR $2 AND age(catalog_xmin) > mark.age
	LIMIT 1`

// compact runs VACUUM FULL. It first waits for older snapshots to end, because VACUUM silently keeps the deleted rows
// that they can see.
func (s *Store) compact(ctx context.Context, step adapters.PurgeStep, relation stored, marks []string) error {
	catalog := step.Collection == ""
	// Wait for the snapshots that are older than now, if no marks were given. Do the same for a system catalog: its old rows were deleted
	// by the last ANALYZE, which may have run after the marks.
	if catalog || slices.Contains(marks, "") || len(marks) == 0 {
		now, err := s.Mark(ctx)
		if marks = []string{now}; err != nil {
			return err
		}
	}
	err := s.Await(ctx, func(tx *session) (string, error) {
		older, err := lookUp[struct{ Why string }](ctx, tx, olderQuery, marks, catalog)
		if len(older) == 0 {
			return "", err
		}
		return "compacting would keep the erased rows, since " + older[0].Why + ", and purge again", nil
	})
	if err != nil {
		return err
	}
	return s.outside(ctx, step.What, func(conn *pgxpool.Conn) error {
		file := func() (n uint32, err error) {
			err = conn.QueryRow(ctx, fmt.Sprintf("SELECT coalesce(pg_relation_filenode(%d), 0)", relation.OID), simple).Scan(&n)
			return n, err
		}
		before, err := file()
		// SKIP_LOCKED does not queue for the lock, so the app's queries never queue behind this one.
		for giveUp := time.Now().Add(lockFor); err == nil && before != 0; time.Sleep(5 * time.Millisecond) {
			_, err = conn.Exec(ctx, "VACUUM (FULL, SKIP_LOCKED) "+relation.SQL, simple)
			if after, failed := file(); err != nil || failed != nil || after != before {
				return cmp.Or(err, failed)
			} else if time.Now().After(giveUp) {
				return adapters.Faultf(adapters.Timeout, nil, "%s was in use for %s on end, so it was left as it is; purge again when the app is quiet", step.What, lockFor)
			}
		}
		return err
	})
}

// outside runs statements that cannot be in a transaction, and may take as long as they need.
func (s *Store) outside(ctx context.Context, subject string, do func(*pgxpool.Conn) error) error {
	return s.Fault(s.pool.AcquireFunc(ctx, do), subject)
}
