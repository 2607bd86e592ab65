package casefile

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"sync"
	"unique"

	"unrecall/internal/casefile/internal/query"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/rewrite"
)

// Filter selects items. Its zero value takes them all.
type Filter struct {
	Destination, Collection string
	Layer                   config.Layer
	States                  []plan.State
	Numbers                 []int
	// Listed leaves out items with no class. Those are not the subject's, and are stored only because they are linked
	// to an item.
	Listed bool
	// Staying leaves out the items that are to be deleted.
	Staying bool
	// Newest leaves out an item if a later version of its record is in the manifest.
	Newest bool
	// Active leaves out the items that wait for review, or follow an item that does.
	Active bool
	// Since, if set, leaves out most of the items that have not been written since that mark. It leaves out none that have.
	Since Mark
	// After skips the items up to this number, and Limit is the most items to return.
	After, Limit int
}

// Mark is a moment in the casefile's history. It is the id of the oldest transaction that was running then, so every
// later write has that id or a higher one.
type Mark string

// Body is what a reviewer is shown of a record.
type Body struct {
	// Record is the record without its vectors. It has no fields if it was too large to keep.
	Record adapters.Record `json:"record"`
	// Excerpt is kept instead of the fields of a large record.
	Excerpt string `json:"excerpt,omitempty"`
}

// sealedFacts carries the key as bytes, since a Redis key need not be UTF-8 and JSON would alter it.
type sealedFacts struct {
	plan.Facts
	Key []byte `json:"key"`
}

func (c *Case) sealFacts(f plan.Facts) ([]byte, error) { return c.seal(sealedFacts{f, []byte(f.Key)}) }

// Items returns the items that pass the filter, in order.
func (c *Case) Items(ctx context.Context, filter Filter) (items []*plan.Item, err error) {
	// The items take most of a worker's memory. Allocating them in blocks and sharing their strings saves a fifth.
	const largestBlock = 256
	var block []plan.Item
	err = c.EachItem(ctx, filter, func(it *plan.Item) {
		if len(block) == cap(block) {
			block = make([]plan.Item, 0, min(len(items)+1, largestBlock))
		}
		it.Destination, it.Collection, it.Layer = shared(it.Destination), shared(it.Collection), shared(it.Layer)
		it.State, it.Class, it.Action = shared(it.State), shared(it.Class), shared(it.Action)
		if last := len(items) - 1; last >= 0 && slices.Equal(it.Why, items[last].Why) {
			it.Why = slices.Clip(items[last].Why)
		}
		block = append(block, *it)
		items = append(items, &block[len(block)-1])
	})
	return items, err
}

func shared[S ~string](name S) S { return unique.Make(name).Value() }

// EachItem streams the items that pass the filter, in order.
func (c *Case) EachItem(ctx context.Context, filter Filter, visit func(*plan.Item)) error {
	return c.each(ctx, filter, false, func(it *plan.Item, _ Body) error {
		visit(it)
		return nil
	})
}

// EachBody is EachItem, with each item's record. The body is empty where none is kept.
func (c *Case) EachBody(ctx context.Context, filter Filter, visit func(*plan.Item, Body) error) error {
	return c.each(ctx, filter, true, visit)
}

// These are the most items that one statement reads or writes, without and with their records.
const (
	itemsPage  = 2000
	bodiesPage = 200
)

func (c *Case) each(ctx context.Context, f Filter, bodies bool, visit func(*plan.Item, Body) error) error {
	if !c.Sealed() {
		return ErrNoKey
	}
	page := query.ItemsParams{
		CaseID: c.ID, Destination: f.Destination, Collection: f.Collection, Layer: string(f.Layer), States: names(f.States), Numbers: f.Numbers,
		Listed: f.Listed, Staying: f.Staying, Newest: f.Newest, Since: string(f.Since), After: f.After, Bodies: bodies, Most: itemsPage,
		Active: f.Active || f.Numbers == nil && f.States != nil && !slices.Contains(f.States, plan.Waiting) && !slices.Contains(f.States, plan.Following),
	}
	if bodies {
		page.Most = bodiesPage
	}
	for rows, err := range c.pages(ctx, page, cmp.Or(f.Limit, math.MaxInt)) {
		if err != nil {
			return err
		}
		for _, row := range rows {
			it, body, err := c.item(row)
			if err == nil {
				err = visit(it, body)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// pages reads up to limit rows. It fetches each page while the caller works on the one before.
func (c *Case) pages(ctx context.Context, page query.ItemsParams, limit int) iter.Seq2[[]query.ItemsRow, error] {
	return func(yield func([]query.ItemsRow, error) bool) {
		numbers := slices.Compact(slices.Sorted(slices.Values(page.Numbers)))
		size := page.Most
		var rows []query.ItemsRow
		var err error
		var more bool
		fetch := func() {
			if page.Most = min(page.Most, limit); page.Numbers != nil { // send only the numbers that this page can reach
				page.Numbers = append([]int{}, numbers[:min(len(numbers), size)]...)
				numbers = numbers[len(page.Numbers):]
			}
			rows, err = c.file.q.Items(ctx, page)
			if limit -= len(rows); len(rows) > 0 {
				page.After = rows[len(rows)-1].N
			}
			more = err == nil && limit > 0 && (len(numbers) > 0 || page.Numbers == nil && len(rows) == page.Most)
		}
		var fetching sync.WaitGroup
		defer fetching.Wait()
		for fetch(); more; fetching.Wait() {
			fetched := rows
			if fetching.Go(fetch); !yield(fetched, nil) {
				return
			}
		}
		yield(rows, err)
	}
}

func (c *Case) item(row query.ItemsRow) (it *plan.Item, body Body, err error) {
	var facts sealedFacts
	if err = c.unseal(row.Facts, &facts); err == nil && row.Body != nil {
		err = c.unseal(row.Body, &body)
	}
	if err == nil && row.Echoes != nil {
		err = c.unseal(row.Echoes, &facts.Echoes)
	}
	facts.AddEchoes(facts.Echoes)
	facts.Facts.Key = string(facts.Key)
	return &plan.Item{
		N: row.N, Destination: row.Destination, Collection: row.Collection, Layer: row.Layer,
		Ref: row.Ref, Version: row.Version, Expected: row.Expected, Pass: row.Pass, Seen: row.Seen,
		Intended: row.Intended, Reused: row.Reused, Rebuilt: row.Rebuilt, Facts: facts.Facts,
		Verdict: plan.Verdict{
			State: row.State, Class: row.Class, Action: row.Action, Findings: row.Findings, Why: row.Why, Lead: row.Lead, Parents: row.Parents, Targets: row.Targets, Round: row.Round,
		},
		Review: plan.Review{
			Decision: row.Decision, DecidedBy: row.DecidedBy, Authenticated: row.Authenticated, AcceptRisk: row.AcceptRisk,
			Reworded: row.Reworded, Empty: row.Empty, Refusal: row.Refusal,
		},
	}, body, err
}

func names(states []plan.State) []string {
	return column(states, func(s plan.State) string { return string(s) })
}

// Unsettled returns the numbers of the items in which planning can still find or change anything: all but the finished deletions.
func (c *Case) Unsettled(ctx context.Context) ([]int, error) {
	return c.file.q.Unsettled(ctx, query.UnsettledParams{CaseID: c.ID, Findings: int64(plan.GapFindings)})
}

// Wording returns the reviewer's own text for an item, or nil.
func (c *Case) Wording(ctx context.Context, n int) (wording *rewrite.Wording, err error) {
	sealed, err := c.file.q.Wording(ctx, query.WordingParams{CaseID: c.ID, N: n})
	if err == nil && sealed != nil {
		err = c.unseal(sealed, &wording)
	}
	return wording, err
}

// Followers returns, for each item's number, the numbers of the items that wait for the decision on that item.
func (c *Case) Followers(ctx context.Context) (map[int][]int, error) {
	rows, err := c.file.q.Followers(ctx, c.ID)
	followers := map[int][]int{}
	for _, row := range rows {
		followers[row.Lead] = append(followers[row.Lead], row.N)
	}
	return followers, err
}

// Waiting returns the numbers of the items that wait for review, in order. It unseals nothing.
func (c *Case) Waiting(ctx context.Context) ([]int, error) { return c.file.q.WaitingNumbers(ctx, c.ID) }

// InManifest returns those of these records that are in the case's manifest.
func (c *Case) InManifest(ctx context.Context, refs []keyring.Digest) (map[keyring.Digest]bool, error) {
	return set(c.file.q.InManifest(ctx, query.InManifestParams{CaseID: c.ID, Refs: refs}))
}

// Deleting returns which of these records any case has deleted or begun to delete.
func (f *File) Deleting(ctx context.Context, refs []keyring.Digest) (map[keyring.Digest]bool, error) {
	return set(f.q.Deleting(ctx, refs))
}
