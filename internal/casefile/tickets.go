package casefile

import (
	"context"
	"crypto/rand"
	"errors"

	"unrecall/internal/casefile/internal/query"

	"github.com/jackc/pgx/v5"

	"unrecall/internal/erasure"
	"unrecall/internal/rewrite"
)

// Ticket holds what must not be sent in a review signal. That is proof of the sender, since anyone with access to
// Temporal can claim any name, and the reviewer's own text, since the history would keep it.
type Ticket struct {
	// Review is the only signal that the ticket is valid for.
	Review        erasure.Review   `json:"review"`
	Authenticated bool             `json:"authenticated"`
	Wording       *rewrite.Wording `json:"wording,omitempty"`
}

// Answer is the outcome of a review signal, with the id of the Ticket that was stored for that signal.
type Answer struct {
	Ticket  string
	Outcome erasure.Outcome
}

// NewTicket stores the private part of a review in the casefile. It returns the signal to send, which refers to that part by id.
func (c *Case) NewTicket(ctx context.Context, t Ticket) (erasure.Review, error) {
	t.Review.Ticket = rand.Text()
	sealed, err := c.seal(t)
	if err != nil {
		return t.Review, err
	}
	return t.Review, c.write(ctx, func(q *query.Queries) error {
		return q.NewTicket(ctx, query.NewTicketParams{ID: t.Review.Ticket, CaseID: c.ID, Sealed: sealed})
	})
}

// Ticket returns the stored private part of a review signal if the workflow has not answered it yet, and otherwise the
// outcome. Both are nil for an unknown id.
func (c *Case) Ticket(ctx context.Context, id string) (ticket *Ticket, outcome *erasure.Outcome, err error) {
	row, err := c.file.q.Ticket(ctx, query.TicketParams{ID: id, CaseID: c.ID})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil, nil
	}
	if err != nil || row.Sealed == nil {
		return nil, row.Outcome, err
	}
	err = c.unseal(row.Sealed, &ticket)
	return ticket, nil, err
}
