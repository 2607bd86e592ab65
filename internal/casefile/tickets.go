package casefile

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/jackc/pgx/v5"

	"unrecall/internal/erasure"
	"unrecall/internal/rewrite"
)

// Ticket is what goes with a review signal and cannot be in it: proof of who sent it, since anyone
// who reaches Temporal can give any name, and text, since history would keep it.
type Ticket struct {
	// Review is the signal that the ticket is good for.
	Review        erasure.Review   `json:"review"`
	Authenticated bool             `json:"authenticated"`
	Wording       *rewrite.Wording `json:"wording,omitempty"`
}

// Answer is the outcome of the review that had a ticket.
type Answer struct {
	Ticket  string
	Outcome erasure.Outcome
}

// NewTicket stores a ticket, and returns its review with the ticket's id filled in.
func (c *Case) NewTicket(ctx context.Context, t Ticket) (erasure.Review, error) {
	t.Review.Ticket = rand.Text()
	sealed, err := c.seal(t)
	if err != nil {
		return t.Review, err
	}
	return t.Review, c.write(ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `INSERT INTO tickets VALUES ($1, $2, $3)`, t.Review.Ticket, c.ID, sealed)
		return err
	})
}

// Ticket returns a ticket while it is unanswered, and its outcome once it has one. Both are nil if there is none.
func (c *Case) Ticket(ctx context.Context, id string) (ticket *Ticket, outcome *erasure.Outcome, err error) {
	var sealed []byte
	err = c.file.pool.QueryRow(ctx, `SELECT sealed, outcome FROM tickets WHERE id = $1 AND case_id = $2`, id, c.ID).Scan(&sealed, &outcome)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil, nil
	}
	if err != nil || sealed == nil {
		return nil, outcome, err
	}
	err = c.unseal(sealed, &ticket)
	return ticket, nil, err
}

func (c *Case) answer(ctx context.Context, tx pgx.Tx, a *Answer) error {
	if a == nil {
		return nil
	}
	_, err := tx.Exec(ctx, `UPDATE tickets SET sealed = NULL, outcome = $3 WHERE id = $1 AND case_id = $2 AND outcome IS NULL`, a.Ticket, c.ID, a.Outcome)
	return err
}
