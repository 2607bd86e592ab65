package casefile

import (
	"context"
	"slices"

	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/plan"
	"unrecall/internal/plan/finding"

	"github.com/jackc/pgx/v5"

	"unrecall/internal/config"
	"unrecall/internal/erasure"
)

// maxWaiting is how many waiting items a status lists.
const maxWaiting = 100

// Tally holds the counts of a manifest. It has no personal data, so it may go into the workflow's history.
type Tally struct {
	// Destinations has the counts for each destination in which anything was found.
	Destinations []erasure.Destination `json:"destinations"`
	Work         []Work                `json:"work,omitempty"`
	Pending      int                   `json:"pending"`
	Waiting      []erasure.Waiting     `json:"waiting,omitempty"`
	// Changed counts the records that have changed since they were classified. They need another search.
	Changed int `json:"changed,omitempty"`
	// ReaderTokens estimates the tokens sent to the reader (a language model), or for a dry run the tokens that would
	// be sent.
	ReaderTokens int `json:"reader_tokens,omitempty"`
	// Exceptions are the receipt's exceptions that result from the manifest. The engine writes them from Staying.
	Exceptions []erasure.Exception `json:"exceptions,omitempty"`
	Staying    []Staying           `json:"-"`
	// SaidElsewhere is copied to erasure.Extent.SaidElsewhere, which explains it.
	SaidElsewhere int `json:"said_elsewhere,omitempty"`
}

// Staying counts the records in one collection that may still hold the subject's data, for one kind of exception on the receipt.
type Staying struct {
	Kind                    erasure.ExceptionKind
	Destination, Collection string
	Records                 int
}

// Work is what there is to delete or rewrite in one layer of one destination.
type Work struct {
	Destination string       `json:"destination"`
	Layer       config.Layer `json:"layer"`
	Ready       int          `json:"ready"`
	Blocked     int          `json:"blocked,omitempty"`
	// Refusals are the store's reasons for what is blocked.
	Refusals []string `json:"refusals,omitempty"`
}

// Tally counts the manifest, from one consistent snapshot.
func (c *Case) Tally(ctx context.Context) (t Tally, err error) {
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err = c.file.transact(ctx, options, func(q *query.Queries) error {
		records, err := q.Records(ctx, c.ID)
		if err != nil {
			return err
		}
		for _, row := range records {
			t.count(row)
		}
		passed, err := q.PassedOver(ctx, c.ID)
		if err != nil {
			return err
		}
		for _, row := range passed {
			t.Stay(erasure.PassedOver, row.Destination, "", row.Records)
		}
		work, err := q.Work(ctx, c.ID)
		if t.Work = column(work, func(w query.WorkRow) Work { return Work(w) }); err != nil || t.Pending == 0 {
			return err
		}
		waiting, err := q.Waiting(ctx, query.WaitingParams{CaseID: c.ID, Most: maxWaiting})
		t.Waiting = column(waiting, func(w query.WaitingRow) erasure.Waiting {
			return erasure.Waiting{ID: erasure.ItemID(w.N), Class: w.Class, Why: w.Why, Refusal: w.Refusal}
		})
		return err
	})
	return t, err
}

// count adds a row's records to the tally. Rows must be sorted by destination.
func (t *Tally) count(row query.RecordsRow) {
	if n := len(t.Destinations); n == 0 || t.Destinations[n-1].Name != row.Destination {
		t.Destinations = append(t.Destinations, erasure.Destination{Name: row.Destination})
	}
	d, state := &t.Destinations[len(t.Destinations)-1], plan.State(row.State)
	done := column(row.Actions, func(action string) plan.Action { return plan.Action(action) })
	fate, is := plan.FateOf(state, done), finding.Set(row.Findings)
	d.Found += row.Records + row.Successors
	d.Deleted += row.Successors
	*map[plan.Fate]*int{
		"": &d.Left, plan.WasDeleted: &d.Deleted, plan.WasRewritten: &d.Rewritten, plan.WasKept: &d.Kept, plan.WasHeld: &d.Held, plan.WasAbsent: &d.Absent,
	}[fate] += row.Records
	if fate != "" && is.Any(finding.FileOutside) {
		t.Stay(erasure.FileOutside, row.Destination, row.Collection, row.Records)
	}
	switch {
	case state == plan.Waiting:
		t.Pending += row.Records
	case state == plan.Changed:
		t.Changed += row.Records
	case fate == plan.WasRewritten && slices.Contains(done, plan.Retain):
		d.Retained += row.Records
		t.Stay(erasure.RetainedRows, row.Destination, row.Collection, row.Records)
	case fate == plan.WasRewritten && is.Any(finding.KeyStays):
		t.Stay(erasure.KeyStays, row.Destination, row.Collection, row.Records)
	case fate == plan.WasRewritten && slices.Contains(done, plan.Clear):
		d.Cleared += row.Records
	case fate == plan.WasKept && is.Any(finding.EchoKept):
		t.Stay(erasure.EchoesKept, row.Destination, "", row.Records)
	case fate == plan.WasKept && is.Any(finding.StaysByLaw):
		t.Stay(erasure.RetainedRows, row.Destination, row.Collection, row.Records)
	}
}

// Stay adds records that may still hold the subject's data to t.Staying.
func (t *Tally) Stay(kind erasure.ExceptionKind, destination, collection string, records int) {
	at := slices.IndexFunc(t.Staying, func(s Staying) bool {
		return s.Kind == kind && s.Destination == destination && s.Collection == collection
	})
	if at < 0 {
		at, t.Staying = len(t.Staying), append(t.Staying, Staying{kind, destination, collection, 0})
	}
	t.Staying[at].Records += records
}

// Decisions counts the decisions by who made them.
func (c *Case) Decisions(ctx context.Context) ([]erasure.Decided, error) {
	rows, err := c.file.q.Decisions(ctx, c.ID)
	return append([]erasure.Decided{}, column(rows, func(row query.DecisionsRow) erasure.Decided { return erasure.Decided(row) })...), err
}

// Progress is how far the work under way has got.
type Progress struct {
	// Searched counts the records read in the current search.
	Searched int
	// Done counts the items that were deleted or rewritten, and Ready those that are still to be.
	Done, Ready int
}

// Progress returns live counts. The workflow's own counts change only when an activity ends.
// Counting the items is slow in a large case, so Done and Ready are only given if deleting is true.
func (c *Case) Progress(ctx context.Context, deleting bool) (Progress, error) {
	row, err := c.file.q.Progress(ctx, query.ProgressParams{CaseID: c.ID, Deleting: deleting})
	return Progress(row), err
}

// Into returns d with its counts replaced by the tally's.
func (t Tally) Into(d erasure.Destination) erasure.Destination {
	for _, counted := range t.Destinations {
		if counted.Name == d.Name {
			counted.State, counted.Problems = d.State, d.Problems
			return counted
		}
	}
	return erasure.Destination{Name: d.Name, State: d.State, Problems: d.Problems}
}
