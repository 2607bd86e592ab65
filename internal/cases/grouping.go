package cases

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/sourcegraph/conc/iter"

	"unrecall/internal/casefile"
)

const (
	noteGroups    = "review groups"
	groupingBatch = 500
	// groupingPatience is how long a page waits for the queue to be grouped, counted from the start
	// of the grouping. After that, pages show the items ungrouped while the grouping goes on.
	groupingPatience = 5 * time.Second
	groupingTimeout  = time.Hour
)

// groupIndex records the group of each waiting item. Its slices are indexed by item number. A group
// is identified by the number of its first item, and 0 means not grouped yet. Building the index
// decrypts every waiting record, so it is saved in the casefile, where all workers share it.
type groupIndex struct {
	Pass, Revision int
	ByText, ByForm []int32
	// Records has each item's Item.Record. Losses has a hash of the words that redaction removes.
	Records, Losses []uint32
	// Bonds has the key of the conversation or copied passage that the item belongs to, or 0.
	Bonds []uint64
}

// backlog is a case's waiting items, with their groups as far as these have been computed.
type backlog struct {
	*view
	waiting, ungrouped []int
	index              groupIndex
}

func (s *Service) backlog(ctx context.Context, id string, by Grouping) (b backlog, err error) {
	if b.view, err = s.view(ctx, id); err != nil {
		return b, err
	}
	if b.waiting, err = b.Waiting(ctx); err != nil || len(b.waiting) == 0 || by != ByText && by != ByForm {
		return b, casefileError(err)
	}
	index := &b.index
	if err := b.Note(ctx, noteGroups, index); err != nil {
		return b, casefileError(err)
	}
	if index.Pass != b.Pass || index.Revision != b.Revision {
		*index = groupIndex{Pass: b.Pass, Revision: b.Revision}
	}
	room := make([]int32, max(0, b.waiting[len(b.waiting)-1]+1-len(index.ByText)))
	index.ByText, index.ByForm = append(index.ByText, room...), append(index.ByForm, room...)
	index.Records, index.Losses = append(index.Records, make([]uint32, len(room))...), append(index.Losses, make([]uint32, len(room))...)
	index.Bonds = append(index.Bonds, make([]uint64, len(room))...)
	b.ungrouped = slices.DeleteFunc(slices.Clone(b.waiting), func(n int) bool { return index.ByText[n] != 0 })
	return b, nil
}

// group puts the ungrouped items into groups and saves the index. New items are compared only with
// each other, so that a few new items do not cause the whole queue to be read again.
func (b backlog) group(ctx context.Context) error {
	g, tied := grouper{}, map[int]ties{}
	for batch := range slices.Chunk(b.ungrouped, groupingBatch) {
		heads, err := b.load(ctx, batch)
		if err != nil {
			return err
		}
		scenes, err := b.scenes(ctx, heads)
		if err != nil {
			return err
		}
		for i, like := range iter.Map(scenes, b.likeness) { // it tries a redaction of each item, so use every core
			s := scenes[i]
			b.index.ByText[s.head.N], b.index.ByForm[s.head.N] = g.place(int32(s.head.N), like.form, like.words)
			b.index.Records[s.head.N], b.index.Losses[s.head.N] = recordOf(s.head.Item), like.lost
			if t := tiesOf(s); t.conversation != 0 || t.passages != nil {
				tied[s.head.N] = t
			}
		}
	}
	for n, key := range bonds(tied) {
		b.index.Bonds[n] = key
	}
	return b.SetNote(ctx, noteGroups, b.index)
}

// groupings tracks the groupings that run in the background, at most one for each case.
type groupings struct {
	mu sync.Mutex
	// waits has a context for each case id. It ends when the grouping does, or after
	// groupingPatience.
	waits map[string]context.Context
}

// await starts grouping a backlog in the background, unless that is already running, and waits at
// most groupingPatience for it. The caller must not use the backlog afterwards.
func (g *groupings) await(ctx context.Context, b backlog) {
	g.mu.Lock()
	wait := g.waits[b.ID]
	if wait == nil {
		work, stop := context.WithTimeout(context.WithoutCancel(ctx), groupingTimeout)
		var over context.CancelFunc
		wait, over = context.WithTimeout(work, groupingPatience)
		g.waits[b.ID] = wait
		go func() {
			defer stop()
			defer over()
			if err := b.group(work); err != nil && !errors.Is(err, casefile.ErrNoKey) {
				slog.Error("the queue could not be grouped", "case", b.ID, "error", err)
			}
			g.mu.Lock()
			defer g.mu.Unlock()
			delete(g.waits, b.ID)
		}()
	}
	g.mu.Unlock()
	select {
	case <-wait.Done():
	case <-ctx.Done():
	}
}
