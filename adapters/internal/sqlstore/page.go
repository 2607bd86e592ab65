package sqlstore

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"unrecall/adapters"
)

// Span is a range or a position in a scan: the keys above After, up to and including Through.
type Span struct {
	Key            []string // the names of the key's columns
	After, Through []string `json:",omitempty"`
	// Swept is the dialect's own record of progress, for a scan that does not read in key order.
	Swept json.RawMessage `json:",omitempty"`
}

func (s Span) String() string {
	text, _ := json.Marshal(s) // strings always encode
	return string(text)
}

// ParseSpan undoes Span.String. It returns the whole table if the table's key has changed since the span was made.
func (t *Table) ParseSpan(text string) (Span, error) {
	s, whole := Span{}, Span{Key: t.KeyNames()}
	if text == "" {
		return whole, nil
	}
	err := json.Unmarshal([]byte(text), &s)
	if n := len(s.Key); err != nil || s.After != nil && len(s.After) != n || s.Through != nil && len(s.Through) != n {
		return s, adapters.Faultf(adapters.Failed, err, "the range or position is not one of %s; scan it from the start", t.Name)
	} else if !slices.Equal(s.Key, whole.Key) {
		return whole, nil
	}
	return s, nil
}

// Ranges divides the table at these keys, which are in order.
func (t *Table) Ranges(cuts [][]string) (ranges []string) {
	next := Span{Key: t.KeyNames()}
	for _, cut := range append(cuts, nil) {
		next.After, next.Through = next.Through, cut
		ranges = append(ranges, next.String())
	}
	return ranges
}

// ScanByKey streams a span in pages, each in its own transaction. The function page runs a query for the first rows of a span, in key order.
func (s *Store[S, T]) ScanByKey(ctx context.Context, l *Layout, span Span, scan adapters.Scan, page func(tx S, span Span, size int, row func([][]byte) error) error) error {
	visit := l.Visitor(scan.Visit)
	span.Swept = nil
	for size := 1000; ; {
		began, visited, stopped := time.Now(), 0, false
		err := s.Transact(ctx, Reading, l.table.Name, func(tx S) error {
			return page(tx, span, size, func(values [][]byte) error {
				err := visit(values)
				visited, stopped = visited+1, err != nil
				return err
			})
		})
		switch {
		case err == nil && visited < size:
			return nil
		case err == nil:
			size = s.NextPage(size, time.Since(began))
		case !stopped && visited > 0 && TimedOut(ctx, err):
			size = max(1, visited/2) // the page timed out after some rows, so go on with smaller pages
		default:
			return err
		}
		if span.After = slices.Clone(l.keyParts); scan.Checkpoint != nil {
			if err := scan.Checkpoint(span.String()); err != nil {
				return err
			}
		}
	}
}

// TimedOut reports whether a statement timed out while the caller's context is still valid.
func TimedOut(ctx context.Context, err error) bool {
	return adapters.HasCode(err, adapters.Timeout) && ctx.Err() == nil
}

// NextPage sizes the next page to take a second, or a tenth of the timeout if that is less.
func (s *Store[S, T]) NextPage(size int, took time.Duration) int {
	fit := float64(size) * float64(min(time.Second, s.Timeout/10)) / float64(max(took, 1))
	return max(1, int(min(fit, float64(4*size), 256_000)))
}
