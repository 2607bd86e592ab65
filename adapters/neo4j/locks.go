package neo4j

import (
	"context"
	"strings"
	"time"

	"unrecall/adapters"
)

// watchEvery is about how long a write can wait for a lock before it is ended.
const watchEvery = 100 * time.Millisecond

var errBlocked = adapters.Faultf(adapters.Timeout, nil, "another transaction holds a lock on a node or a relationship; find it with SHOW TRANSACTIONS and end it, and the case goes on")

// watch terminates our transaction with this id if it starts to wait for a lock, since the app would meanwhile wait for
// our locks. Cypher has no NOWAIT. The returned function stops watching, and reports whether the transaction was
// blocked.
func (s *Store) watch(ctx context.Context, id string) (blocked func() bool) {
	stop, ended := make(chan struct{}), make(chan bool)
	go func() {
		for waiting := ""; ; {
			select {
			case <-stop:
				ended <- waiting != ""
				return
			case <-time.After(watchEvery):
			}
			// If this query fails, the write just waits until its own timeout.
			_ = s.stream(ctx, "SHOW TRANSACTIONS YIELD transactionId, status, metaData WHERE metaData.unrecall = $id RETURN transactionId, status", params{"id": id}, func(row []any) error {
				if status, _ := row[1].(string); strings.HasPrefix(status, "Blocked") {
					waiting, _ = row[0].(string)
				}
				return nil
			})
			if waiting != "" {
				_ = s.stream(ctx, "TERMINATE TRANSACTION $id", params{"id": waiting}, func([]any) error { return nil })
			}
		}
	}()
	return func() bool {
		close(stop)
		return <-ended
	}
}

// Mark returns the server's current time, so that a later call can tell which transactions began before now.
func (s *Store) Mark(ctx context.Context) (mark string, err error) {
	err = s.stream(ctx, "RETURN toString(datetime.realtime())", nil, func(row []any) error {
		mark, _ = row[0].(string)
		return nil
	})
	return mark, err
}

// AwaitWriters waits for the transactions that began before the mark and hold a lock. Neo4j shows other users'
// transactions only to an administrator.
func (s *Store) AwaitWriters(ctx context.Context, mark string) error {
	for giveUp := time.Now().Add(3 * time.Second); ; time.Sleep(watchEvery) {
		var open string
		err := s.stream(ctx, `SHOW TRANSACTIONS YIELD transactionId, database, startTime, activeLockCount, metaData, currentQuery
			WHERE activeLockCount > 0 AND datetime(startTime) < datetime($mark) AND metaData.unrecall IS NULL AND currentQuery = '' AND $database IN ['', database]
			RETURN transactionId`, params{"mark": mark, "database": s.database}, func(row []any) error {
			open, _ = row[0].(string)
			return nil
		})
		if err != nil || open == "" {
			return err
		} else if time.Now().After(giveUp) {
			return adapters.Faultf(adapters.Timeout, nil, "an older transaction (%s) is still open, so a search cannot see what it has written; end it, and the case goes on", open)
		}
	}
}
