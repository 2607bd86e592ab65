package casefile

import (
	"context"
	"errors"
	"slices"
	"time"

	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/plan"

	"github.com/jackc/pgx/v5"

	"unrecall/internal/erasure"
)

// plannedKeyLasts is how long a dry run's items can be read.
const plannedKeyLasts = 24 * time.Hour

// Close ends a run whose receipt is in the audit log, and destroys the case's key. The key is kept for a day after a
// dry run, until an incomplete case is finished or given up, and until held items are released. If the request is still
// open, its subject is kept under a separate key.
func (c *Case) Close(ctx context.Context, status erasure.Status, entry string) error {
	return c.file.transact(ctx, pgx.TxOptions{}, func(q *query.Queries) error {
		if err := q.LockRequests(ctx, c.scope); err != nil {
			return err
		}
		var expires *time.Time
		if status.State == erasure.Planned {
			expires = new(time.Now().Add(plannedKeyLasts))
		}
		// Mark a verified case for rechecks, unless it only expired old records: the next expiry deletes any that come back.
		rechecked := status.State.Verified() && (!c.Scoped() || !c.Status.Scope.Expired)
		held, err := q.Close(ctx, query.CloseParams{ID: c.ID, Status: status, Entry: entry, KeyExpiresAt: expires, Erased: rechecked})
		if err == nil {
			err = c.settle(ctx, q, status)
		}
		if err == nil && status.State.Erased() {
			err = q.ExpirePlans(ctx, c.ID) // expire the subject's dry runs, which hold copies of the erased data
		}
		switch {
		case err != nil || status.State == erasure.Planned:
			return err
		case status.State == erasure.Incomplete || held && status.State == erasure.ErasedWithExceptions:
			// Keep the records' keys, which are needed to finish the work. Drop the text of finished items and, if the
			// case was verified, the saved vectors, conversation turns and copies of the subject's texts.
			if status.State.Verified() {
				err = errors.Join(q.DropTurns(ctx, c.ID), q.DropNotes(ctx, query.DropNotesParams{CaseID: c.ID, Prefix: NoteVectors}),
					q.DropNotes(ctx, query.DropNotesParams{CaseID: c.ID, Prefix: NoteCopies}))
			}
			// Keep the saved text of unfinished items only. Drop it for the state Changed too, where it is out of date.
			needed := slices.DeleteFunc(plan.OpenStates(), func(s plan.State) bool { return s == plan.Changed })
			return errors.Join(err, q.DropSettledBodies(ctx, query.DropSettledBodiesParams{CaseID: c.ID, Open: names(needed)}))
		}
		return c.file.shred(ctx, q, c.ID)
	})
}

// shred destroys a case's key. It also deletes the data encrypted with it, since a backup may still hold the key.
func (f *File) shred(ctx context.Context, q *query.Queries, id string) error {
	return errors.Join(f.noteKey(ctx, q, id), q.ShredCase(ctx, id), q.DropTurns(ctx, id), q.ShredItems(ctx, id))
}

// Expire destroys the keys of old dry runs, and deletes the digests of cases that closed longer ago than keep.
func (f *File) Expire(ctx context.Context, keep time.Duration) error {
	if _, err := f.Ready(ctx); err != nil {
		return err
	}
	return f.transact(ctx, pgx.TxOptions{}, func(q *query.Queries) error {
		ids, err := q.ExpiredKeys(ctx)
		if err != nil {
			return err
		}
		for _, id := range ids {
			if err := f.shred(ctx, q, id); err != nil {
				return err
			}
		}
		return errors.Join(q.DropDigests(ctx, time.Now().Add(-keep)), q.DropSamples(ctx, time.Now().Add(-keep)))
	})
}
