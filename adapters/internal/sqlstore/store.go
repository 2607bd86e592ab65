// Package sqlstore is the core of the SQL adapters: it reads rows by key, makes each change in a transaction,
// and rolls back a change that did less or more than was asked. A dialect (postgres, mysql, sqlite) supplies
// the SQL and the connections, as a Session. This package may depend on package adapters and its
// other internal packages, and on no database driver.
package sqlstore

import (
	"context"
	"errors"
	"slices"
	"time"

	"unrecall/adapters"
	"unrecall/adapters/internal/names"
)

// Session is one transaction in a dialect. T is the dialect's description of a table, which embeds Table.
// A method that will not make a change returns a Refusal as its error.
type Session[T Described] interface {
	// Describe reads a collection's definition. It returns nil if there are no rows to work on, as for an optional table that does not exist.
	Describe(ctx context.Context, name string, collection names.Entry) (T, error)
	// Fetch reads the rows at these keys. It may return others too, such as "Ana" for the key "ana".
	Fetch(ctx context.Context, t T, keys []string, withVectors bool) (Rows, error)
	// Lock is Fetch before a change. It leaves out the rows that another transaction has locked.
	Lock(ctx context.Context, t T, keys []string, withVectors bool) (Rows, error)
	// Referred is Fetch for only those rows that a row of fk.From refers to.
	Referred(ctx context.Context, t T, keys []string, fk adapters.ForeignKey) (Rows, error)
	// Exists reports whether a query gives a row.
	Exists(ctx context.Context, query string) (bool, error)

	// Delete deletes exactly the batches' keys, and Update changes one row. Both report the effects on all tables.
	Delete(ctx context.Context, batches []*Batch[T]) ([]Effect, error)
	Update(ctx context.Context, t T, old *adapters.Record, assignments []Assignment) ([]Effect, error)
	// Holds reports whether a row has the assigned value, compared as the column would store it.
	Holds(ctx context.Context, t T, key string, a Assignment) (bool, error)
	// Explain turns an error from a change into a Refusal if the schema or a lock caused it. It returns any other error unchanged.
	Explain(ctx context.Context, t T, err error) error

	Commit(ctx context.Context) error
	// Close rolls back whatever was not committed, and gives the connection back.
	Close(ctx context.Context)
}

// Mode says what a transaction is for. A dialect may add modes of its own, from OwnModes on.
type Mode int

// The modes that every dialect has.
const (
	Reading      Mode = iota
	Writing           // never waits for a lock while it holds another
	WritingCycle      // like Writing, for rows that refer to one another
	OwnModes
)

// Store has the methods that are the same in every dialect. A dialect's own Store embeds it.
type Store[S Session[T], T Described] struct {
	List names.List
	// Timeout bounds one statement.
	Timeout time.Duration
	Begin   func(context.Context, Mode) (S, error)
	// Translate turns a driver's error into a fault about a subject, such as a table. It must not quote the driver's message.
	Translate func(err error, subject string) *adapters.Fault
}

// BatchSize is how many keys one transaction takes, which bounds how long the app may have to wait.
const BatchSize = 1000

// callerError carries a callback's error through Transact unchanged.
type callerError struct{ error }

// FromCaller marks an error as a callback's, so that it is not turned into a fault.
func FromCaller(err error) error {
	if err == nil {
		return nil
	}
	return callerError{err}
}

// Fault turns an error into one that is safe to show.
func (s *Store[S, T]) Fault(err error, subject string) error {
	if caller, ok := errors.AsType[callerError](err); ok || err == nil {
		return caller.error
	} else if fault, ok := errors.AsType[*adapters.Fault](err); ok {
		return fault
	} else if errors.Is(err, context.Canceled) {
		return adapters.Faultf(adapters.Failed, err, "the work on %s was cancelled", subject)
	}
	return s.Translate(err, subject)
}

// Transact runs do in a transaction, which is rolled back unless do commits it.
func (s *Store[S, T]) Transact(ctx context.Context, mode Mode, subject string, do func(S) error) error {
	tx, err := s.Begin(ctx, mode)
	if err != nil {
		return s.Fault(err, subject)
	}
	defer tx.Close(ctx)
	return s.Fault(do(tx), subject)
}

// InTable is Transact on a collection as it is defined at this moment. It does not call do if Describe returns nil.
func (s *Store[S, T]) InTable(ctx context.Context, mode Mode, collection string, do func(S, T) error) error {
	return s.Transact(ctx, mode, s.List.Label(collection), func(tx S) error { return s.withTable(ctx, tx, collection, do) })
}

func (s *Store[S, T]) withTable(ctx context.Context, tx S, name string, do func(S, T) error) error {
	collection, listed := s.List.Find(name)
	if !listed {
		return adapters.Faultf(adapters.Missing, nil, "%s is not among the destination's collections; list it", name)
	}
	var none T
	t, err := tx.Describe(ctx, name, collection)
	if err != nil || t == none {
		return err
	}
	return do(tx, t)
}

// Read returns the rows at these keys.
func (s *Store[S, T]) Read(ctx context.Context, collection string, keys []string) (records []adapters.Record, err error) {
	for batch := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(keys))), BatchSize) {
		err := s.InTable(ctx, Reading, collection, func(tx S, t T) error {
			found, err := tx.Fetch(ctx, t, batch, true)
			for _, key := range batch {
				if rows := found[key]; len(rows) > 1 && t.Core().Key != nil {
					return t.Core().BadKey()
				} else if len(rows) > 0 {
					records = append(records, rows[0])
				}
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return records, nil
}

// Referenced returns the keys to which a row of fk.From refers.
func (s *Store[S, T]) Referenced(ctx context.Context, fk adapters.ForeignKey, keys []string) (found []string, err error) {
	if len(fk.Fields) == 0 || len(fk.Fields) != len(fk.ToFields) {
		return nil, adapters.Faultf(adapters.Failed, nil, "the foreign key is not one of the schema's; read the schema again")
	}
	for batch := range slices.Chunk(keys, BatchSize) {
		err := s.Transact(ctx, Reading, fk.To+" or "+fk.From, func(tx S) error {
			return s.withTable(ctx, tx, Parent(fk), func(tx S, t T) error {
				rows, err := tx.Referred(ctx, t, batch, fk)
				found = append(found, slices.DeleteFunc(slices.Clone(batch), func(key string) bool { return rows[key] == nil })...)
				return err
			})
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// Await calls obstacle until it returns "". After a few seconds it gives up, and returns the obstacle as a Timeout fault.
func (s *Store[S, T]) Await(ctx context.Context, obstacle func(S) (string, error)) error {
	for giveUp, pause := time.Now().Add(3*time.Second), 10*time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		var why string
		err := s.Transact(ctx, Reading, "the server's transactions", func(tx S) (err error) {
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
