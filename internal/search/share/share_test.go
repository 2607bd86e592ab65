package share_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/search/find"
	"unrecall/internal/search/share"
	"unrecall/internal/text/match"
)

// table takes a second for each hundred rows, on the tests' own clock. Each scan sees the rows as they were when it began.
type table struct {
	adapters.Store
	hub    share.Hub
	notes  *config.Collection
	mu     sync.Mutex
	owners []string
	scans  int
	fails  error
}

func newTable(rows, owners int) *table {
	t := &table{notes: &config.Collection{Destination: "app", Name: "notes", Owner: []config.Selector{{Path: "owner"}}}}
	for i := range rows {
		t.owners = append(t.owners, strconv.Itoa(i%owners))
	}
	return t
}

func (t *table) Get(string) adapters.Store                       { return t }
func (t *table) Acquire(context.Context, string) (func(), error) { return func() {}, nil }
func (t *table) Throttle(context.Context, string, int) error     { return nil }

func (t *table) Scan(ctx context.Context, _ string, scan adapters.Scan) error {
	t.mu.Lock()
	owners := slices.Clone(t.owners)
	t.scans++
	t.mu.Unlock()
	for i, _ := strconv.Atoi(scan.Resume); i < len(owners); i++ {
		time.Sleep(10 * time.Millisecond)
		row := &adapters.Record{Key: strconv.Itoa(i), Fields: []adapters.Field{{Name: "owner", Value: []byte(owners[i])}}}
		if err := errors.Join(ctx.Err(), scan.Visit(row), scan.Checkpoint(strconv.Itoa(i+1))); err != nil {
			return err
		}
	}
	return t.fails
}

// read returns the keys that a case for that owner is given, and how many rows its marks count.
func (t *table) read(ctx context.Context, owner int, visit func() error) (keys []string, rows int, err error) {
	id := strconv.Itoa(owner)
	err = t.hub.Scan(ctx, t, share.Scan{
		Case: "case" + id, Search: find.NewSubject(&config.Config{}, match.Party{ID: id}, nil, datamap.Ties{}).In(t.notes, nil),
		Visit: func(r *adapters.Record, _ int) error {
			if !slices.Contains(keys, r.Key) {
				keys = append(keys, r.Key)
			}
			return visit()
		},
		Mark: func(m share.Mark) error {
			rows += m.Read
			return nil
		},
	})
	return keys, rows, err
}

func quick() error { return nil }

func TestCasesThatArriveOverTimeShareFewScansAndEachGetsItsOwnRows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		notes := newTable(200, 100)
		var cases sync.WaitGroup
		for i := range 100 {
			cases.Go(func() {
				for range i { // its earlier steps
					notes.hub.Note(fmt.Sprint("case", i))
					time.Sleep(300 * time.Millisecond)
				}
				keys, rows, err := notes.read(t.Context(), i, quick)
				if want := []string{fmt.Sprint(i), fmt.Sprint(100 + i)}; err != nil || rows != 200 || !slices.Equal(keys, want) {
					t.Errorf("case %d got %v of %d rows, %v", i, keys, rows, err)
				}
			})
		}
		if cases.Wait(); notes.scans != 2 {
			t.Errorf("%d scans, want the first case's and one for the rest", notes.scans)
		}
	})
}

func TestALateCaseSeesEveryRowAsItWasAfterItAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		notes := newTable(200, 100)
		go func() { _, _, _ = notes.read(t.Context(), 0, quick) }()
		time.Sleep(time.Second)
		notes.mu.Lock()
		notes.owners[150] = "1" // as its own delete's trigger may
		notes.mu.Unlock()
		if keys, _, err := notes.read(t.Context(), 1, quick); err != nil || !slices.Equal(keys, []string{"1", "101", "150"}) {
			t.Errorf("got %v, %v", keys, err)
		}
	})
}

func TestOneCasesFailureCancelOrStallReachesNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		notes, broken := newTable(4000, 4), errors.New("its casefile is down")
		go func() { _, _, _ = notes.read(t.Context(), 9, quick) }() // the others gather behind it
		time.Sleep(time.Second)
		cancelled, cancel := context.WithCancel(t.Context())
		stall, began := sync.OnceFunc(func() { time.Sleep(time.Hour) }), time.Now()
		var cases sync.WaitGroup
		expect := func(ctx context.Context, owner int, want error, within time.Duration, visit func() error) {
			cases.Go(func() {
				keys, rows, err := notes.read(ctx, owner, visit)
				if !errors.Is(err, want) || want == nil && (len(keys) != 1000 || rows != 4000) || time.Since(began) > within {
					t.Errorf("case %d got %d of %d rows after %s, %v", owner, len(keys), rows, time.Since(began), err)
				}
			})
		}
		expect(t.Context(), 0, nil, 2*time.Minute, quick)
		expect(t.Context(), 1, broken, time.Minute, func() error { return broken })
		expect(cancelled, 2, context.Canceled, time.Minute, func() error { cancel(); return nil })
		expect(t.Context(), 3, nil, 2*time.Hour, func() error { stall(); return nil })
		cases.Wait()
	})
}

func TestAScanThatFailsIsNeverDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		notes := newTable(10, 2)
		notes.fails = errors.New("the connection broke")
		if _, rows, err := notes.read(t.Context(), 0, quick); !errors.Is(err, notes.fails) || rows > 0 {
			t.Errorf("got a mark of %d rows, and %v", rows, err)
		}
	})
}

func TestOnceNeverGivesWhatWasReadBeforeTheCaseAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hub share.Hub
		var cases sync.WaitGroup
		readings := 0
		for i := range 20 {
			cases.Go(func() {
				time.Sleep(time.Duration(i) * 100 * time.Millisecond)
				asked := time.Now()
				began, err := share.Once(t.Context(), &hub, fmt.Sprint(i), "directory", func(context.Context) (time.Time, error) {
					defer time.Sleep(3 * time.Second)
					readings++
					return time.Now(), nil
				})
				if err != nil || began.Before(asked) {
					t.Errorf("case %d asked at %s, and got a reading of %s, %v", i, asked, began, err)
				}
			})
		}
		if cases.Wait(); readings != 2 {
			t.Errorf("%d readings, want 2", readings)
		}
	})
}

// fast gives its rows at once, each in the memory of the last, as an adapter may. It fails at one of them, once.
type fast struct {
	*table
	failAt int
}

func (f *fast) Get(string) adapters.Store { return f }

func (f *fast) Scan(_ context.Context, _ string, scan adapters.Scan) error {
	row := &adapters.Record{Fields: []adapters.Field{{Name: "owner"}}}
	for i, _ := strconv.Atoi(scan.Resume); i < len(f.owners); i++ {
		if i == f.failAt {
			f.failAt = -1
			return errors.New("the connection broke")
		}
		if i%7001 == 7000 {
			time.Sleep(time.Minute)
		}
		row.Key, row.Fields[0].Value = strconv.Itoa(i), append(row.Fields[0].Value[:0], f.owners[i]...)
		if err := errors.Join(scan.Visit(row), scan.Checkpoint(strconv.Itoa(i+1))); err != nil {
			return err
		}
	}
	return nil
}

func TestRareHitsComeInOrderAndBeforeTheMarkThatPassesThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		notes := &fast{table: newTable(100_000, 1), failAt: 50_400}
		var want, got, unmarked []int
		for i := 0; i < len(notes.owners); i += 1 + i*7%1499 {
			notes.owners[i], want = "hers", append(want, i)
		}
		notes.owners[99_999], want = "hers", append(want, 99_999)
		notes.owners[60_123] = "\x00\x01\xfe\xff\x02"
		rows, unreadable := 0, 0
		scan := share.Scan{Case: "case", Search: find.NewSubject(&config.Config{}, match.Party{ID: "hers"}, nil, datamap.Ties{}).In(notes.notes, nil)}
		scan.Visit = func(r *adapters.Record, _ int) error {
			i, err := strconv.Atoi(r.Key)
			if unmarked = append(unmarked, i); string(r.Fields[0].Value) != "hers" {
				t.Errorf("row %d came with the owner %q", i, r.Fields[0].Value)
			}
			return err
		}
		scan.Mark = func(m share.Mark) error {
			got, unmarked, scan.Resume = append(got, unmarked...), nil, m.Position
			rows, unreadable = rows+m.Read, unreadable+m.Unreadable
			return nil
		}
		if err := notes.hub.Scan(t.Context(), notes, scan); err == nil {
			t.Fatal("the first scan should fail")
		}
		unmarked = nil
		if err := notes.hub.Scan(t.Context(), notes, scan); err != nil || !slices.Equal(got, want) || rows != len(notes.owners) || unreadable != 1 {
			t.Errorf("got %d of %d hits in %d rows, %d unreadable, %v", len(got), len(want), rows, unreadable, err)
		}
	})
}

// opener is a store whose only position comes before its first record.
type opener struct{ *table }

func (o opener) Get(string) adapters.Store { return o }

func (o opener) Scan(ctx context.Context, name string, scan adapters.Scan) error {
	if err := errors.Join(scan.Checkpoint("passed over"), scan.Checkpoint("opening")); err != nil {
		return err
	}
	scan.Checkpoint = func(string) error { return nil }
	return o.table.Scan(ctx, name, scan)
}

func TestAPositionBeforeTheFirstRecordIsSavedAtOnce(t *testing.T) {
	notes := opener{newTable(3, 1)}
	var marks []share.Mark
	err := notes.hub.Scan(t.Context(), notes, share.Scan{
		Case: "case", Search: find.NewSubject(&config.Config{}, match.Party{ID: "nobody"}, nil, datamap.Ties{}).In(notes.notes, nil),
		Mark: func(m share.Mark) error {
			marks = append(marks, m)
			return nil
		},
	})
	if want := []share.Mark{{Position: "opening"}, {Read: 3, Done: true}}; err != nil || !slices.Equal(marks, want) {
		t.Errorf("got %+v and %v, want %+v", marks, err, want)
	}
}
