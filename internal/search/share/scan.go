package share

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"unrecall/adapters"
	"unrecall/internal/progress"
	"unrecall/internal/search/copies"
	"unrecall/internal/search/find"
	"unrecall/internal/text/fingerprint"
)

const (
	// queueBytes limits the records queued for one case. Each record counts as at least leastBytes. A record
	// larger than queueBytes is queued alone.
	queueBytes = 256 << 10
	leastBytes = 512
	// A slow case may delay the others for longestStall plus a quarter of the scan's time so far. After that
	// it continues in its own scan.
	longestStall = 3 * time.Second
	// markEvery is the time between checkpoints, and so how much work a killed worker loses. Each extra case
	// adds markEach, because each writes its own checkpoint.
	markEvery = 2 * time.Second
	markEach  = 50 * time.Millisecond
)

var (
	errBehind = errors.New("the case fell behind")
	errEmpty  = errors.New("every case has left")
)

// Scan is one case's scan of one range of a collection. Its callbacks run in order, in the caller's
// goroutine.
type Scan struct {
	Case   string
	Search *find.Search
	// Range, Resume, Owners and Having are as in adapters.Scan.
	Range, Resume string
	Owners        []string
	Having        map[string][]string
	// Meter, if set, counts the records read.
	Meter *progress.Meter
	// Visit receives the records that the search may want. It may keep a record, but must not change it.
	// cases is how many cases share the scan, and so the worker's memory.
	Visit func(r *adapters.Record, cases int) error
	// If Watch is set, Trace receives the records that may hold a copy. With CopiesOnly, Visit is never
	// called.
	Watch      *copies.Watch
	Trace      func(*adapters.Record, fingerprint.Look) error
	CopiesOnly bool
	// Mark, if set, is called now and then, and at the end.
	Mark func(Mark) error
}

// Mark is a checkpoint from which a scan can resume. Its counts cover the records since the previous mark.
type Mark struct {
	Position string
	// Read counts all records. Unreadable counts the records that could not be decoded and were not passed to
	// Visit.
	Read, Unreadable int
	// Tokens is true if any record so far contained something that could be another record's key.
	Tokens bool
	Done   bool
}

// message is a record or a mark.
type message struct {
	record *adapters.Record
	trace  bool // the record is for Trace, not Visit
	look   fingerprint.Look
	cases  int
	mark   Mark
	bytes  int64
}

// rider is one case's Scan while it takes part in a stream.
type rider struct {
	Scan
	messages chan *message // closed if the rider falls behind
	room     *semaphore.Weighted

	// Only the stream's goroutine uses the fields below.
	ctx     context.Context
	stalled time.Duration
	spared  int // unreadable records passed to Visit, which counts them itself
	gone    bool
}

// Scan reads a range together with the other cases that want it. It acquires the destination's concurrency
// slot itself.
func (h *Hub) Scan(ctx context.Context, stores Stores, scan Scan) error {
	thing, alone := scan.Search.Collection.Ref(), ""
	if scan.Meter == nil {
		scan.Meter = progress.Start(ctx, "reading "+thing, 0)
	}
	for {
		s := target{thing, fmt.Sprintf("%q %q", append([]string{alone, scan.Range, scan.Resume}, scan.Owners...), scan.Having)}
		r := &rider{Scan: scan, messages: make(chan *message, queueBytes/leastBytes), room: semaphore.NewWeighted(queueBytes)}
		m, leave := h.join(ctx, scan.Case, s, r, func(ctx context.Context, members []*member) (any, error) {
			return nil, newStream(stores, members, func() bool { return h.waiting(s) }).run(ctx)
		})
		err := func() error {
			defer leave()
			return r.follow(m, &scan.Resume)
		}()
		if !errors.Is(err, errBehind) {
			return err
		}
		alone = scan.Case
	}
}

func (r *rider) follow(m *member, resume *string) error {
	for {
		var next *message
		select {
		case <-m.ctx.Done():
			return m.ctx.Err()
		case next = <-r.messages:
		case <-m.done:
			select {
			case next = <-r.messages:
			default:
				return m.failure()
			}
		}
		var err error
		switch {
		case next == nil:
			return errBehind
		case next.trace:
			err = r.Trace(next.record, next.look)
		case next.record != nil:
			err = r.Visit(next.record, next.cases)
		case r.Mark != nil:
			*resume, err = next.mark.Position, r.Mark(next.mark)
		}
		if r.room.Release(next.bytes); err != nil || next.mark.Done {
			return err
		}
	}
}

// stream is one scan of the store, for all its riders.
type stream struct {
	stores  Stores
	riders  []*rider
	waiting func() bool
	left    int
	// sieve serves the searching riders, and copies serves the watching riders. Each is nil if it has no
	// riders.
	sieve     *find.Sieve
	searching []*rider
	copies    *copies.Sieve
	watching  []*rider

	began, marked    time.Time
	read, unreadable int
}

func newStream(stores Stores, members []*member, waiting func() bool) *stream {
	s := &stream{stores: stores, waiting: waiting, left: len(members)}
	var searches []*find.Search
	var watches []*copies.Watch
	for _, m := range members {
		r := m.with.(*rider)
		r.ctx, s.riders = m.ctx, append(s.riders, r)
		if !r.CopiesOnly {
			s.searching, searches = append(s.searching, r), append(searches, r.Search)
		}
		if r.Watch != nil {
			s.watching, watches = append(s.watching, r), append(watches, r.Watch)
		}
	}
	if len(searches) > 0 {
		s.sieve = find.NewSieve(searches)
	}
	if len(watches) > 0 {
		s.copies = copies.NewSieve(s.riders[0].Search.Collection, watches)
	}
	if s.sieve != nil && s.copies != nil { // share the decoded texts, so that a record is decoded only once
		s.sieve.Also = s.copies.Text
	}
	return s
}

func (s *stream) run(ctx context.Context) error {
	first := s.riders[0]
	s.began, s.marked = time.Now(), time.Now()
	// opening is the last position that came before any record. It is always saved, since the store may give no other.
	opening, begun := "", false
	err := Read(ctx, s.stores, first.Search.Collection, adapters.Scan{
		Range: first.Range, Resume: first.Resume, Owners: first.Owners, Having: first.Having,
		Visit: func(r *adapters.Record) error {
			if !begun && opening != "" {
				s.mark(Mark{Position: opening})
			}
			begun = true
			if s.visit(r); s.left == 0 {
				return errEmpty
			}
			if s.read++; s.read%countEvery == 0 {
				for _, r := range s.riders {
					r.Meter.Add(countEvery)
				}
			}
			return nil
		},
		Checkpoint: func(position string) error {
			if opening = position; time.Since(s.marked) >= markEvery+time.Duration(s.left-1)*markEach {
				s.mark(Mark{Position: position})
			}
			return nil
		},
	})
	if err == nil {
		s.mark(Mark{Done: true})
	}
	return err
}

func (s *stream) visit(r *adapters.Record) {
	var wanted, traced []int
	var unreadable bool
	if s.copies != nil {
		s.copies.Begin(r)
	}
	if s.sieve != nil {
		if wanted, unreadable = s.sieve.Sift(r); unreadable {
			s.unreadable++
		}
	}
	if s.copies != nil {
		if s.sieve == nil || len(wanted) > 0 {
			s.copies.Read(r)
		}
		traced = s.copies.Found
	}
	if len(wanted)+len(traced) == 0 {
		return
	}
	m := &message{record: new(r.Clone()), cases: s.left, bytes: leastBytes}
	for _, f := range r.Fields {
		m.bytes = min(queueBytes, m.bytes+int64(len(f.Value)))
	}
	// Wait until the rider has handled the record if it is large, to limit memory, or if it has Parts, which
	// can only be fetched while the scan is at this record.
	inStep := m.bytes == queueBytes || slices.ContainsFunc(r.Fields, func(f adapters.Field) bool { return f.Parts != nil })
	give := func(to *rider, m *message) {
		if s.send(to, m); inStep && s.reserve(to, queueBytes) {
			to.room.Release(queueBytes)
		}
	}
	for _, i := range wanted {
		if give(s.searching[i], m); unreadable {
			s.searching[i].spared++
		}
	}
	for _, i := range traced {
		give(s.watching[i], &message{record: m.record, trace: true, look: s.copies.Look, bytes: m.bytes})
	}
}

func (s *stream) mark(mark Mark) {
	mark.Read, mark.Tokens = s.read, s.sieve != nil && s.sieve.SawTokens
	for _, r := range s.riders {
		mark.Unreadable, r.spared = s.unreadable-r.spared, 0
		s.send(r, &message{mark: mark, bytes: leastBytes})
	}
	s.read, s.unreadable, s.marked = 0, 0, time.Now()
}

func (s *stream) send(r *rider, m *message) {
	if s.reserve(r, m.bytes) {
		r.messages <- m
	}
}

// reserve waits for room in a rider's queue. It returns false if the rider has left, or is too slow and is
// dropped.
func (s *stream) reserve(r *rider, bytes int64) bool {
	for !r.gone {
		if r.ctx.Err() == nil && r.room.TryAcquire(bytes) {
			return true
		}
		began := time.Now()
		ctx, cancel := context.WithTimeout(r.ctx, longestStall/10)
		err := r.room.Acquire(ctx, bytes)
		if cancel(); s.left > 1 || s.waiting() {
			r.stalled += time.Since(began)
		}
		if err == nil {
			return true
		}
		if r.ctx.Err() != nil || r.stalled > longestStall+time.Since(s.began)/4 {
			r.gone, s.left = true, s.left-1
			close(r.messages)
		}
	}
	return false
}
