package postgres

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"unrecall/adapters"
)

const (
	firstPage     = 1000
	largestPage   = 256_000
	smallestRange = 4 << 20 // bytes; less is not worth an activity
	sampledBytes  = 4 << 20
)

// span is a range or a position: the keys above After, up to and including Through.
type span struct {
	Key            []string
	After, Through []string `json:",omitempty"`
}

func (s span) String() string {
	text, _ := json.Marshal(s) // strings always encode
	return string(text)
}

// parseSpan widens a span to the whole table if the table's key has changed since it was made.
func (t *table) parseSpan(text string) (span, error) {
	whole := span{Key: t.keyNames()}
	if text == "" {
		return whole, nil
	}
	var s span
	err := json.Unmarshal([]byte(text), &s)
	if n := len(s.Key); err != nil || s.After != nil && len(s.After) != n || s.Through != nil && len(s.Through) != n {
		return s, adapters.Faultf(adapters.Failed, err, "the range or position is not one of %s; scan it from the start", t.name)
	}
	if !slices.Equal(s.Key, whole.Key) {
		return whole, nil
	}
	return s, nil
}

func (t *table) compare(operator string, parts []string, args *params) string {
	if parts == nil {
		return ""
	}
	values := make([]string, len(parts))
	for i, part := range parts {
		values[i] = args.add(part) + "::" + t.key[i].Cast
	}
	return fmt.Sprintf(" AND (%s) %s (%s)", t.keyList(), operator, strings.Join(values, ", "))
}

// Split cuts a table at keys drawn from a sample of its pages.
func (s *Store) Split(ctx context.Context, collection string, n int) ([]string, error) {
	ranges := []string{""}
	err := s.inTable(ctx, reading, collection, func(tx *session, t *table) error {
		if !t.unique || n < 2 {
			return nil
		}
		size, err := lookUp[struct{ Bytes int64 }](ctx, tx, "SELECT coalesce(sum(pg_relation_size(o)), 0)::int8 FROM unnest($1::oid[]) o", t.oids())
		if err != nil {
			return err
		}
		if n = min(n, int(size[0].Bytes/smallestRange)); n < 2 {
			return nil
		}
		sql := fmt.Sprintf(`SELECT DISTINCT ON (t."$tile") %[1]s FROM (
				SELECT %[1]s, ntile(%[2]d) OVER (ORDER BY %[1]s) AS "$tile" FROM %[3]s t TABLESAMPLE SYSTEM (%[4]g)) t
			WHERE t."$tile" > 1 ORDER BY t."$tile", %[1]s`, t.keyList(), n, t.sql, 100*sampledBytes/float64(size[0].Bytes))
		next := span{Key: t.keyNames()}
		ranges = nil
		_, err = tx.stream(ctx, sql, nil, nil, func(values [][]byte) error {
			for _, value := range values {
				next.Through = append(next.Through, string(value))
			}
			ranges = append(ranges, next.String())
			next.After, next.Through = next.Through, nil
			return nil
		})
		ranges = append(ranges, next.String())
		return err
	})
	return ranges, err
}

func (t *table) oids() []uint32 {
	oids := make([]uint32, len(t.tree))
	for i, m := range t.tree {
		oids[i] = m.OID
	}
	return oids
}

// Scan streams a table in pages, each a statement of its own and far shorter than the timeout.
func (s *Store) Scan(ctx context.Context, collection string, scan adapters.Scan) error {
	var keyed *table
	err := s.inTable(ctx, reading, collection, func(tx *session, t *table) error {
		if t.unique {
			keyed = t
			return nil
		}
		// With no unique key to page by, only one snapshot can be sure of seeing every row.
		if err := tx.checkKey(ctx, t); err != nil {
			return err
		}
		var args params
		l := t.layout(false)
		sql := l.selection() + t.from() + t.ownedBy(scan.Owners, &args)
		return tx.cursor(ctx, sql, args, l, scan.Visit)
	})
	if err != nil || keyed == nil {
		return err
	}
	return s.scanByKey(ctx, keyed, scan)
}

// scanByKey gives each page its own transaction, so that a long scan holds back no vacuum.
func (s *Store) scanByKey(ctx context.Context, t *table, scan adapters.Scan) error {
	bounds, err := t.parseSpan(scan.Range)
	if err == nil && scan.Resume != "" {
		bounds, err = t.parseSpan(scan.Resume)
	}
	if err != nil {
		return err
	}
	l := t.layout(false)
	for size := firstPage; ; {
		var args params
		sql := l.selection() + t.from() + t.ownedBy(scan.Owners, &args) +
			t.compare(">", bounds.After, &args) + t.compare("<=", bounds.Through, &args) +
			fmt.Sprintf(" ORDER BY %s LIMIT %d", t.keyList(), size)
		began, visited, stopped := time.Now(), 0, false
		err := s.transact(ctx, reading, t.name, func(tx *session) error {
			_, err := tx.stream(ctx, sql, args, l.formats, func(values [][]byte) error {
				visited++
				err := l.visit(values, scan.Visit)
				stopped = err != nil
				return err
			})
			return err
		})
		f, _ := errors.AsType[*adapters.Fault](err)
		switch {
		case err == nil && visited < size:
			return nil
		case err == nil:
			size = nextPage(size, time.Since(began), s.options.Timeout)
		case !stopped && visited > 0 && f != nil && f.Code == adapters.Timeout && ctx.Err() == nil:
			size = max(1, visited/2) // slow, but not stuck
		default:
			return err
		}
		bounds.After = slices.Clone(l.parts)
		if scan.Checkpoint != nil {
			if err := scan.Checkpoint(bounds.String()); err != nil {
				return err
			}
		}
	}
}

// nextPage sizes a page to take a second, or a tenth of the timeout if that is less.
func nextPage(size int, took, timeout time.Duration) int {
	fit := float64(size) * float64(min(time.Second, timeout/10)) / float64(max(took, 1))
	return max(1, int(min(fit, float64(4*size), largestPage)))
}

func (l *layout) visit(values [][]byte, visit func(*adapters.Record) error) error {
	r, err := l.decode(values)
	if err != nil {
		return err
	}
	return fromCaller(visit(r))
}

// cursor streams a query from one snapshot. The statement timeout applies to each fetch.
func (s *session) cursor(ctx context.Context, sql string, args params, l *layout, visit func(*adapters.Record) error) error {
	if _, err := s.exec(ctx, "DECLARE scan NO SCROLL CURSOR FOR "+sql, args); err != nil {
		return err
	}
	// A fetch is gathered on the server before it is sent, and a large one spills to disk.
	const largestFetch = 8000
	for size := 100; ; {
		began := time.Now()
		n, err := s.stream(ctx, fmt.Sprintf("FETCH %d FROM scan", size), nil, l.formats, func(values [][]byte) error {
			return l.visit(values, visit)
		})
		if err != nil || n < size {
			return err
		}
		size = min(largestFetch, nextPage(size, time.Since(began), s.options.Timeout))
	}
}
