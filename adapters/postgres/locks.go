package postgres

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"unrecall/adapters/internal/sqlstore"
)

// Lock uses a savepoint, so that the caller can still read the rows in this transaction if locking fails.
func (s *session) Lock(ctx context.Context, t *table, keys []string, withVectors bool) (sqlstore.Rows, error) {
	if err := s.obstacle(t); err != nil {
		return nil, err
	} else if t.Derived { // a materialized view's rows cannot be locked, so only read them
		return s.Fetch(ctx, t, keys, withVectors)
	}
	if _, err := s.exec(ctx, "SAVEPOINT locking", nil); err != nil {
		return nil, err
	}
	rows, failure := s.fetch(ctx, t, keys, withVectors, " FOR UPDATE SKIP LOCKED")
	if failure == nil {
		return rows, nil // the commit releases the savepoint
	} else if _, err := s.exec(ctx, "ROLLBACK TO locking", nil); err != nil {
		return nil, failure
	} else if hasCode(failure, "0A000") {
		return nil, sqlstore.Refuse("the rows of %s cannot be locked, as with a view that groups them, Citus's shards or TimescaleDB's compressed chunks; `starter doctor` says what to do", t.Name)
	}
	return nil, s.Explain(ctx, t, failure)
}

// busy returns a Busy refusal that names the transactions which hold locks on the table.
func (s *session) busy(ctx context.Context, t *table) error {
	if s.conn.PgConn().TxStatus() == 'E' { // a failed transaction runs no further query, so start a new one
		if _, err := s.exec(ctx, "ROLLBACK AND CHAIN", nil); err != nil {
			return err
		}
	}
	holders, err := s.writers(ctx, t.oids(), "")
	return cmp.Or(err, t.Busy(holders))
}

// writers names the oldest other transactions that hold locks on these tables, as " (process 17)". If mark is set, it
// names only transactions that wrote to the tables and began writing before the mark. Every role may read pg_locks.
func (s *session) writers(ctx context.Context, oids []uint32, mark string) (string, error) {
	found, err := lookUp[struct{ Name string }](ctx, s, `
		WITH locks AS MATERIALIZED (SELECT * FROM pg_locks WHERE granted AND pid IS DISTINCT FROM pg_backend_pid())
		SELECT coalesce('process ' || x.pid, 'the prepared transaction ' || x.transactionid) FROM locks x
		WHERE x.locktype = 'transactionid' AND x.mode = 'ExclusiveLock' AND ($2 = '' OR age(x.transactionid) > age(nullif($2, '')::xid))
			AND x.virtualtransaction IN (SELECT virtualtransaction FROM locks WHERE relation = ANY($1) AND mode <> 'AccessShareLock'
				AND ($2 = '' OR mode NOT IN ('RowShareLock', 'ShareUpdateExclusiveLock'))
				AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
		ORDER BY age(x.transactionid) DESC LIMIT 3`, oids, mark)
	var names []string
	for _, f := range found {
		if !slices.Contains(names, f.Name) {
			names = append(names, f.Name)
		}
	}
	if names == nil {
		return "", err
	}
	return " (" + strings.Join(names, ", ") + ")", err
}

// Mark takes a new transaction id, which is later than that of every transaction that has written so far.
func (s *Store) Mark(ctx context.Context) (mark string, err error) {
	err = s.Transact(ctx, maintaining, "the server", func(tx *session) error {
		_, err := tx.stream(ctx, "SELECT txid_current() % 4294967296, set_config('synchronous_commit', 'off', true)", nil, nil, func(values [][]byte) error {
			mark = string(values[0])
			return nil
		})
		if err != nil {
			return err
		}
		return tx.Commit(ctx)
	})
	return mark, err
}

// AwaitWriters waits for older transactions that wrote to a listed table. It first checks cheaply whether any older one
// exists.
func (s *Store) AwaitWriters(ctx context.Context, mark string) error {
	return s.Await(ctx, func(tx *session) (string, error) {
		var args params
		if some, err := tx.exists(ctx, "SELECT FROM pg_locks WHERE locktype = 'transactionid' AND age(transactionid) > age("+args.add(mark)+"::xid)", args); !some {
			return "", err
		}
		_, listed, err := tx.everyMember(ctx)
		if err != nil {
			return "", err
		}
		open, err := tx.writers(ctx, (&table{tree: listed}).oids(), mark)
		if open == "" {
			return "", err
		}
		return "an older transaction" + open + " has written to a listed table and is still open, so a search cannot see its rows yet; end it, and the case goes on", nil
	})
}
