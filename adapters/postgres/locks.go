package postgres

import (
	"context"
	"fmt"
	"strings"
	"time"

	"unrecall/adapters"
	"unrecall/adapters/internal/result"
)

// inUse is the reason for undoing a change that would have had to wait for a lock.
const inUse = "another transaction holds a lock"

// awaitFor is how long one call waits for other transactions to end.
const awaitFor = 3 * time.Second

// outcome turns the reason for undoing a change, if any, into a result.
func (s *session) outcome(ctx context.Context, t *table, reason string) (adapters.Result, error) {
	if reason != inUse {
		return result.Of(reason), nil
	}
	holders, err := s.writers(ctx, t.oids(), "")
	return result.Busy(fmt.Sprintf("%s on a row of %s, or on one that depends on it%s; end that transaction, and the case goes on", inUse, t.name, holders)), err
}

// writers names the oldest other transactions that have locked rows of these tables, as " (process 17)". With a mark,
// it names those that have written there and began to write before it. pg_locks shows this to every role.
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
		if !strings.Contains(strings.Join(names, ",")+",", f.Name+",") {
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
	err = s.transact(ctx, maintaining, "the server", func(tx *session) error {
		_, err := tx.stream(ctx, "SELECT txid_current() % 4294967296, set_config('synchronous_commit', 'off', true)", nil, nil, func(values [][]byte) error {
			mark = string(values[0])
			return nil
		})
		return err
	})
	return mark, err
}

// AwaitWriters looks at the listed tables only if there is an older transaction at all.
func (s *Store) AwaitWriters(ctx context.Context, mark string) error {
	return s.await(ctx, func(tx *session) (string, error) {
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

// await asks again and again whether something is in the way, for a few seconds. Then it returns that as a fault.
func (s *Store) await(ctx context.Context, obstacle func(*session) (string, error)) error {
	for giveUp, pause := time.Now().Add(awaitFor), 10*time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		var why string
		err := s.transact(ctx, reading, "the server's transactions", func(tx *session) (err error) {
			why, err = obstacle(tx)
			return err
		})
		if err != nil || why == "" {
			return err
		} else if time.Now().After(giveUp) {
			return adapters.Faultf(adapters.Timeout, nil, "%s", why)
		}
		time.Sleep(pause)
	}
}
