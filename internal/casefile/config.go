package casefile

import (
	"context"
	"sync"

	"github.com/jackc/pgx/v5"

	"unrecall/internal/casefile/internal/query"
)

// announcer is a connection that holds a shared lock for as long as its worker lives.
type announcer struct {
	mu   sync.Mutex
	conn *pgx.Conn
}

func (a *announcer) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.conn != nil {
		_ = a.conn.Close(context.Background()) // the lock is released even if this fails
	}
}

// Announce tells other workers that this one runs with the config of this digest, by holding a lock until it exits.
// Calling Announce again restores the lock if the connection was lost.
func (f *File) Announce(ctx context.Context, config string) error {
	a := &f.announcer
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.conn != nil && a.conn.Ping(context.WithoutCancel(ctx)) == nil {
		return nil
	}
	conn, err := pgx.ConnectConfig(ctx, f.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	if err := query.New(conn).AnnounceConfig(ctx, config); err != nil {
		_ = conn.Close(ctx)
		return err
	}
	a.conn = conn
	return nil
}

// TakeOver switches the case to another config, unless a running worker still announces the case's current config. It
// drops the scans made so far, since they may have missed what the new config lists.
func (c *Case) TakeOver(ctx context.Context, config string) (taken bool, err error) {
	err = c.write(ctx, func(q *query.Queries) error {
		now, err := q.OpenCase(ctx, c.ID)
		if taken = now.Config == config; taken || err != nil {
			return err
		}
		rows, err := q.TakeOver(ctx, query.TakeOverParams{ID: c.ID, Config: config})
		if taken = rows == 1; !taken || err != nil {
			return err
		}
		return q.DropScans(ctx, c.ID)
	})
	return taken, err
}
