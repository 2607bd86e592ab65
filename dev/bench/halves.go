package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"unrecall/adapters"
	"unrecall/internal/erasure"
)

// earlier returns the same settings with the binaries of release 2e01e6a.
func (b *bench) earlier(ctx context.Context) (*bench, error) {
	old := *b
	if old.worker, old.old = b.release, true; old.worker != "" {
		return &old, nil
	}
	directory, err := exec.CommandContext(ctx, "dev/servers/servers.sh", "extra", "release-2").Output()
	if err != nil {
		return nil, fmt.Errorf("building the earlier release: %w", err)
	}
	old.worker = filepath.Join(strings.TrimSpace(string(directory)), "worker")
	return &old, nil
}

// job is some work that both releases can do, through their own starter.
type job struct {
	name   string
	stores []opener
	// load fills the stores. prepare, if set, runs once the worker is up. Only run is timed.
	load, prepare, run func(*site) error
	// check reads the stores afterwards.
	check func(*site) error
	// hers, if set, picks the records that the job erases. The stores' own share of the time is then measured too.
	hers func(*adapters.Record) bool
}

// halves does a job once with each release, each on a site of its own.
func (b *bench) halves(ctx context.Context, j job) error {
	old, err := b.earlier(ctx)
	if err != nil {
		return err
	}
	var took [2]time.Duration
	var peak [2]int
	for i, release := range []*bench{b, old} {
		err := release.at(ctx, j.stores, func(s *site) (err error) {
			if err := j.load(s); err != nil {
				return err
			}
			if err := s.start(ctx, ""); err != nil {
				return err
			}
			if j.prepare != nil {
				if err := j.prepare(s); err != nil {
					return err
				}
			}
			if took[i], err = clocked(func() error { return j.run(s) })(); err != nil {
				return err
			}
			peak[i], err = s.peak()
			return errors.Join(err, j.check(s))
		})
		if err != nil {
			return err
		}
	}
	b.table.within(j.name, took[0], "release 2e01e6a", took[1], 0.5)
	b.table.limited(j.name, peak[0])
	if j.hers == nil {
		return nil
	}
	return b.floor(ctx, j, took[1])
}

// say runs starter with some input, and returns what it printed. Exit code 3, which means that a person is needed, is no error.
func (s *site) say(ctx context.Context, input string, args ...string) (string, error) {
	var problems bytes.Buffer
	cmd := s.starter(ctx, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &problems
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 3) {
		return "", fmt.Errorf("starter %s: %w: %.2000s%.2000s", args[0], err, out, &problems)
	}
	return string(out), nil
}

// file has starter open the subject's case, and returns when that has closed or needs a person.
func (s *site) file(ctx context.Context, want erasure.State, flags ...string) (status erasure.Status, err error) {
	out, err := s.say(ctx, "", append([]string{"erase", "--json", "--id", subject.ID, "--name", subject.Name, "--email", subject.Emails[0], "--trigger", "gdpr", "--requested-by", "bench"}, flags...)...)
	if err != nil {
		return status, err
	}
	if err := json.Unmarshal([]byte(out), &status); err != nil || status.State != want {
		return status, errors.Join(err, fmt.Errorf("the case should be %s, and is: %.2000s", want, out))
	}
	return status, nil
}

func erasing(ctx context.Context) func(*site) error {
	return func(s *site) error {
		_, err := s.file(ctx, erasure.Erased)
		return err
	}
}

// app returns the site's Postgres, and lists more collections in it.
func (s *site) app(collections string) *postgres {
	p := s.stores[0].(*postgres)
	s.stores[0] = configured{p, "{name: memories, owner: customer_id}, " + collections}
	return p
}

// counting returns a check that a query on the site's Postgres gives this number.
func counting(ctx context.Context, want int, query string) func(*site) error {
	return func(s *site) error {
		p, ok := s.stores[0].(*postgres)
		if !ok {
			p = s.stores[0].(configured).postgres
		}
		var got int
		if err := p.conn.QueryRow(ctx, query).Scan(&got); err != nil || got != want {
			return errors.Join(err, fmt.Errorf("%s gives %d, and should give %d", query, got, want))
		}
		return nil
	}
}

// talks erases a subject with many chats, in each of which an assistant answers them.
func (b *bench) talks(ctx context.Context) error {
	const turns, customers = 10, 5
	hers := b.scaled(2000)
	return b.halves(ctx, job{
		name: sprintf("A subject with %d conversations of %d messages", hers, turns), stores: []opener{openPostgres}, run: erasing(ctx),
		load: func(s *site) error {
			p := s.app("{name: messages, owner: sender_id, conversation: chat_id, order: id}")
			if _, err := p.conn.Exec(ctx, "CREATE TABLE messages (id int PRIMARY KEY, chat_id uuid NOT NULL, sender_id text, body text)"); err != nil {
				return err
			}
			_, err := p.conn.CopyFrom(ctx, pgx.Identifier{"messages"}, []string{"id", "chat_id", "sender_id", "body"}, pgx.CopyFromSlice(hers*customers*turns, func(n int) ([]any, error) {
				chat := n / turns
				var sender any
				if n%2 == 0 {
					if sender = fmt.Sprint("cus_", chat%997); chat%customers == 0 {
						sender = subject.ID
					}
				}
				return []any{n, [16]byte(key("chat", chat)), sender, proseOf(others, 9)(n).text}, nil
			}))
			return err
		},
		hers: func(r *adapters.Record) bool {
			n, _ := strconv.Atoi(r.Key) // the key is a number
			return n/turns%customers == 0
		},
		check: counting(ctx, hers*(customers-1)*turns, "SELECT count(*) FROM messages"),
	})
}

// deep erases a subject from many tables, each of which has a foreign key to the one before it.
func (b *bench) deep(ctx context.Context) error {
	const chains, depth, rows, customers = 4, 50, 200, 20
	var schema, collections, counts []string
	for i := range chains * depth {
		name, parent := fmt.Sprint("t", i), fmt.Sprint("t", i-1)
		column, value, mapping := "parent_id int REFERENCES "+parent, "n", "source: {field: parent_id, of: "+parent+"}"
		if i%depth == 0 {
			column, value, mapping = "customer_id text", fmt.Sprintf("CASE n %% %d WHEN 0 THEN '%s' ELSE 'cus_' || n END", customers, subject.ID), "owner: customer_id"
		}
		schema = append(schema, fmt.Sprintf("CREATE TABLE %s (id int PRIMARY KEY, %s, note text); INSERT INTO %[1]s SELECT n, %[3]s, md5('%[1]s' || n) FROM generate_series(1, %[4]d) n",
			name, column, value, rows))
		collections, counts = append(collections, fmt.Sprintf("{name: %s, %s}", name, mapping)), append(counts, "(SELECT count(*) FROM "+name+")")
	}
	return b.halves(ctx, job{
		name: sprintf("A subject in %d tables, with foreign keys %d deep", chains*depth, depth), stores: []opener{openPostgres}, run: erasing(ctx),
		load: func(s *site) error {
			_, err := s.app(strings.Join(collections, ", ")).conn.Exec(ctx, strings.Join(schema, ";"))
			return err
		},
		check: counting(ctx, chains*depth*(rows-rows/customers), "SELECT "+strings.Join(counts, " + ")),
	})
}

// decisions sends a sheet that redacts half of what waits, and deletes or keeps the rest. It is timed until the case has closed.
func (b *bench) decisions(ctx context.Context) error {
	items := b.scaled(5000)
	var id string
	return b.halves(ctx, job{
		name: sprintf("A sheet of %d decisions", items), stores: []opener{openPostgres},
		load: func(s *site) error {
			return errors.Join(s.load(ctx, naming, 0, items), s.load(ctx, others, items, 4*items))
		},
		prepare: func(s *site) error {
			status, err := s.file(ctx, erasure.AwaitingReview)
			id = status.Case
			return err
		},
		run: func(s *site) error {
			sheet := []string{"id,decision"}
			for n := range items {
				sheet = append(sheet, erasure.ItemID(n+1)+","+[]string{"redact", "delete", "redact", "keep"}[n%4])
			}
			if _, err := s.say(ctx, strings.Join(sheet, "\n"), "review", id, "--from", "-", "--reviewer", "bench"); err != nil {
				return err
			}
			return s.service.Temporal.GetWorkflow(ctx, id, "").Get(ctx, nil)
		},
		check: counting(ctx, items/4, "SELECT count(*) FROM memories WHERE content LIKE '%"+subject.Name+"%'"),
	})
}

// naming are other customers' memories, each of which names the subject and so waits for review.
func naming(n int) memory {
	m := others(n)
	m.text = "Referred by " + subject.Name + ". " + m.text
	return m
}

// requests files many small cases from one sheet, and waits for them all.
func (b *bench) requests(ctx context.Context) error {
	const each, among = 5, 5000
	requests := max(9, int(900*b.scale))
	sheet := []string{"id"}
	for n := range requests {
		sheet = append(sheet, fmt.Sprintf("leaver_%04d", n))
	}
	leavers := func(n int) memory {
		m := proseOf(own, 10)(n)
		m.owner = sheet[1+n%requests]
		return m
	}
	return b.halves(ctx, job{
		name: sprintf("%d requests of %d records each, from one sheet", requests, each), stores: []opener{openPostgres},
		load: func(s *site) error {
			return errors.Join(s.load(ctx, leavers, 0, requests*each), s.load(ctx, proseOf(others, 6), 0, among))
		},
		run: func(s *site) error {
			_, err := s.say(ctx, strings.Join(sheet, "\n"), "erase", "--from", "-", "--trigger", "gdpr", "--requested-by", "bench", "--echoes", "keep")
			return err
		},
		check: counting(ctx, among, "SELECT count(*) FROM memories"),
	})
}

// giant erases a very large subject from four stores.
func (b *bench) giant(ctx context.Context) error {
	records := b.scaled(100_000) / 400 * 400
	among := records * 3 / 10 // more than the subject has in a store, or the plan would wait for approval
	return b.halves(ctx, job{
		name: sprintf("A subject with %d records in four stores", records), stores: allStores, run: erasing(ctx),
		load: func(s *site) error {
			return errors.Join(s.load(ctx, others, 0, among), s.load(ctx, own, 0, records/len(allStores)))
		},
		hers: func(r *adapters.Record) bool {
			return slices.ContainsFunc(r.Fields, func(f adapters.Field) bool { return bytes.Contains(f.Value, []byte("Wielgórska")) })
		},
		check: func(s *site) error { return s.stream(ctx, among) },
	})
}
