package mongodb

import (
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"unrecall/adapters"
)

const (
	// transactionLifetime is the age at which MongoDB aborts a transaction, by default.
	transactionLifetime = time.Minute
	// writersWait is how long AwaitWriters waits, and writersPoll how often it looks.
	writersWait, writersPoll = 3 * time.Second, 100 * time.Millisecond
)

// Mark returns the server's current time, so that a later call can tell which transactions began before now.
func (s *Store) Mark(ctx context.Context) (string, error) {
	p, err := s.primary(ctx)
	if err != nil {
		return "", err
	}
	return p.LocalTime.UTC().Format(time.RFC3339Nano), nil
}

// AwaitWriters waits for every transaction that began before the mark, because MongoDB does not show which of them have
// written.
func (s *Store) AwaitWriters(ctx context.Context, mark string) error {
	marked, _ := time.Parse(time.RFC3339Nano, mark) // an empty mark gives the zero time, so no transaction is waited for
	older := aggregate(1, command("$currentOp", command("allUsers", true, "idleSessions", true)), command("$match", command(
		"transaction.parameters.autocommit", false, "$expr", command("$lte", bson.A{command("$toDate", "$transaction.startWallClockTime"), marked}))))
	stillOpen := adapters.Faultf(adapters.Timeout, nil, "a transaction that began before the search is still open in MongoDB, and may hold writes that no search sees; wait for it, or end it")
	for start := time.Now(); ; time.Sleep(writersPoll) {
		p, err := s.primary(ctx)
		if err != nil || p.SetName == "" { // a standalone server has no transactions to wait for
			return err
		}
		err = s.each(ctx, p.client.Database("admin"), older, func(bson.Raw) error { return stillOpen })
		switch {
		case codeOf(err) == codeUnauthorized && p.LocalTime.Sub(marked) > transactionLifetime:
			return nil
		case codeOf(err) == codeUnauthorized:
			return adapters.Faultf(adapters.Timeout, err, "the user cannot see MongoDB's open transactions, so the case waits a minute for them to end; grant the role clusterMonitor")
		case !errors.Is(err, stillOpen) || time.Since(start) > writersWait:
			return err
		}
	}
}
