package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/sourcegraph/conc/pool"

	"unrecall/internal/cases"
	"unrecall/internal/erasure"
)

// A user has userTurns exchanges, in chats of chatTurns. Each is turnRows rows: the message, the reply, a fact and a vector.
const userTurns, chatTurns, turnRows = 50, 10, 4

// chatApp is a chat app in Postgres, with an index on each link.
type chatApp struct{ *postgres }

func openChats(ctx context.Context, env map[string]string, name string) (store, error) {
	opened, err := openPostgres(ctx, env, name)
	if err != nil {
		return opened, err
	}
	c := chatApp{opened.(*postgres)}
	_, err = c.conn.Exec(ctx, `DROP TABLE memories;
		CREATE TABLE messages (id bigint PRIMARY KEY, user_id text, chat_id text, role text, body text, created_at timestamptz);
		CREATE TABLE facts (id bigint PRIMARY KEY, user_id text, message_id bigint, body text);
		CREATE TABLE vectors (id bigint PRIMARY KEY, user_id text, message_id bigint, embedding bytea);
		CREATE INDEX ON messages (user_id); CREATE INDEX ON messages (chat_id);
		CREATE INDEX ON facts (user_id); CREATE INDEX ON facts (message_id); CREATE INDEX ON vectors (user_id); CREATE INDEX ON vectors (message_id)`)
	return c, err
}

func (c chatApp) destination(bool) string {
	return fmt.Sprintf(`app: {kind: postgres, url: %q, collections: [{name: messages, owner: user_id, conversation: chat_id, order: created_at},
    {name: facts, owner: user_id, source: {field: message_id, of: messages}},
    {name: vectors, layer: embedding, owner: user_id, source: {field: message_id, of: messages}}]`, c.url)
}

// pet is a word that only the nth exchange has.
func pet(n int) string { return strings.Fields(invented(n).Name)[1] }

// load takes numbers of exchanges. The nth message has the key 2n, and its reply 2n+1.
func (c chatApp) load(ctx context.Context, _ memories, from, to int) (err error) {
	user := func(n int) string { return "cus_" + strconv.Itoa(100_000+n/userTurns) }
	write := func(table string, each int, columns string, row func(n, i int) []any) {
		_, failed := c.conn.CopyFrom(ctx, pgx.Identifier{table}, strings.Fields(columns),
			pgx.CopyFromSlice(each*(to-from), func(i int) ([]any, error) { return row(from+i/each, i%each), nil }))
		err = errors.Join(err, failed)
	}
	write("messages", 2, "id user_id chat_id role body created_at", func(n, i int) []any {
		text := "I adopted " + pet(n) + ". " + story(rand.New(rand.NewPCG(uint64(n), 5)), "A neighbour") //nolint:gosec // sample text
		if i == 1 {
			text = "Your " + pet(n) + " sounds delightful."
		}
		return []any{2*n + i, user(n), "chat_" + strconv.Itoa(100_000+n/chatTurns), []string{"user", "assistant"}[i], text, time.Unix(int64(1.75e9+2*n+i), 0)}
	})
	write("facts", 1, "id user_id message_id body", func(n, _ int) []any { return []any{n, user(n), 2 * n, "The user adopted " + pet(n) + "."} })
	write("vectors", 1, "id user_id message_id embedding", func(n, _ int) []any { return []any{n, user(n), 2 * n, make([]byte, 64)} })
	if err == nil {
		_, err = c.conn.Exec(ctx, "VACUUM ANALYZE")
	}
	return err
}

// forgetOne files the request for the nth message, and returns its case.
func (s *site) forgetOne(ctx context.Context, n int) (string, error) {
	scope := &erasure.Scope{Records: []erasure.Named{{In: "app/messages", Key: strconv.Itoa(2 * n)}}}
	status, _, err := s.service.Start(ctx, erasure.Request{Scope: scope, Trigger: erasure.Business, RequestedBy: "bench"}, cases.Origin{})
	return status.Case, err
}

// forgotten waits for a case's receipt, and returns when that was written.
func (s *site) forgotten(ctx context.Context, id string) (time.Time, error) {
	var status erasure.Status
	if err := s.service.Temporal.GetWorkflow(ctx, id, "").Get(ctx, &status); err != nil || status.State != erasure.Erased {
		return time.Time{}, errors.Join(err, fmt.Errorf("the case ended as %+v", status))
	}
	return time.Now(), nil
}

// check reads the tables: these exchanges have gone, and every other message, fact and vector is there.
func (c chatApp) check(ctx context.Context, exchanges int, gone []int) error {
	var stay, left int
	pets := make([]string, len(gone))
	for i, n := range gone {
		pets[i] = pet(n)
	}
	err := c.conn.QueryRow(ctx, `SELECT (SELECT count(*) FROM messages WHERE role = 'user') + (SELECT count(*) FROM facts) + (SELECT count(*) FROM vectors),
		(SELECT count(*) FROM messages m JOIN unnest($1::bigint[], $2::text[]) g(n, pet) ON m.id IN (2*n, 2*n+1) AND strpos(body, pet) > 0)`, gone, pets).Scan(&stay, &left)
	if err == nil && (left > 0 || stay != 3*(exchanges-len(gone))) {
		err = fmt.Errorf("%d forgotten texts are left, and %d rows stay of %d", left, stay, 3*(exchanges-len(gone)))
	}
	return err
}

// forget measures how soon a message and its linked copies are gone, in a small database and a large one.
func (b *bench) forget(ctx context.Context) error {
	return b.at(ctx, []opener{openChats}, func(s *site) error {
		c, held := s.stores[0].(chatApp), 0
		var gone []int
		for _, rows := range []int{b.scaled(10_000), b.scaled(1_000_000)} {
			if err := errors.Join(c.load(ctx, nil, held, rows/turnRows), s.start(ctx, "")); err != nil {
				return err
			}
			held = rows / turnRows
			var receipts []time.Duration
			times, err := medians(2*b.repeats+1, func() (took time.Duration, err error) {
				n := held - 1 - len(gone)
				began, left := time.Now(), 1
				id, err := s.forgetOne(ctx, n)
				for gone = append(gone, n); err == nil && left > 0 && took < time.Minute; took = time.Since(began) {
					time.Sleep(5 * time.Millisecond)
					err = c.conn.QueryRow(ctx, `SELECT (SELECT count(*) FROM messages WHERE id = $1) + (SELECT count(*) FROM facts WHERE message_id = $1)
						+ (SELECT count(*) FROM vectors WHERE message_id = $1)`, 2*n).Scan(&left)
				}
				closed, failed := s.forgotten(ctx, id)
				receipts = append(receipts, closed.Sub(began))
				return took, errors.Join(err, failed)
			})
			if err := errors.Join(err, c.check(ctx, held, gone)); err != nil {
				return err
			}
			b.table.row(sprintf("Forget a message among %d rows: it and its linked copies are gone", rows), seconds(times[0]), "",
				"receipt after "+seconds(median(receipts)), "at most 1 s", times[0] <= time.Second)
		}
		return nil
	})
}

// forgets measures a steady stream of requests, each for another message.
func (b *bench) forgets(ctx context.Context) error {
	const every = 500 * time.Millisecond
	rows, requests := b.scaled(200_000), max(6, int(300*min(b.scale, 1)))
	return b.at(ctx, []opener{openChats}, func(s *site) error {
		c := s.stores[0].(chatApp)
		if err := errors.Join(c.load(ctx, nil, 0, rows/turnRows), s.start(ctx, "")); err != nil {
			return err
		}
		gone := rand.New(rand.NewPCG(1, 6)).Perm(rows / turnRows)[:requests] //nolint:gosec // a fixed sample
		took, all, start := make([]time.Duration, requests), pool.New().WithErrors(), time.Now()
		for i, n := range gone {
			due := start.Add(time.Duration(i) * every) // by the clock, however far behind the worker is
			time.Sleep(time.Until(due))
			all.Go(func() error {
				id, err := s.forgetOne(ctx, n)
				closed, failed := s.forgotten(ctx, id)
				took[i] = closed.Sub(due)
				return errors.Join(err, failed)
			})
		}
		if err := errors.Join(all.Wait(), c.check(ctx, rows/turnRows, gone)); err != nil {
			return err
		}
		peak, err := s.peak()
		work, first, last := sprintf("%d such requests, two a second, among %d rows", requests, rows), median(took[:requests/3]), median(took[requests-requests/3:])
		b.table.row(work+": the median from request to receipt", seconds(median(took)), "", "slowest "+seconds(slices.Max(took)), "under 3 s", median(took) < 3*time.Second)
		b.table.row("The same: the median of the last third", seconds(last), "the first third, "+seconds(first), fmt.Sprintf("%.2f×", last.Seconds()/first.Seconds()),
			"no backlog: under 3 s, and at most one interval more", last <= min(first+every, 3*time.Second))
		b.table.limited(work, peak)
		return err
	})
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
