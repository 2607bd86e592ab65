package casefile

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/keyring"
	"unrecall/internal/purge/residue"
)

const (
	// Itself is the destination that stands for the casefile among the remains, and KeysTable its one collection.
	Itself    = ""
	KeysTable = "cases"
	// mostSampleBytes bounds what a case keeps of one collection: about 370 samples.
	mostSampleBytes = 16 << 10
)

// AddRemains notes that the case is about to leave bytes in a collection's files. Members are the keyed digests of a pattern's tables.
func (c *Case) AddRemains(ctx context.Context, destination, collection string, members []keyring.Digest, samples []residue.Sample) error {
	return addRemains(ctx, c.file.q, c.ID, destination, collection, members, samples)
}

func addRemains(ctx context.Context, q *query.Queries, id, destination, collection string, members []keyring.Digest, samples []residue.Sample) error {
	return q.AddRemains(ctx, query.AddRemainsParams{CaseID: id, Destination: destination, Collection: collection,
		Members: append([]keyring.Digest{}, members...), Samples: residue.Encode(samples), Most: mostSampleBytes})
}

// noteKey leaves a sample of a case's wrapped key, which is about to be destroyed.
func (f *File) noteKey(ctx context.Context, q *query.Queries, id string) error {
	wrapped, err := q.WrappedKey(ctx, id)
	if err != nil || wrapped == nil {
		return err
	}
	return addRemains(ctx, q, id, Itself, KeysTable, nil, residue.NewSampler(f.digests).Of(wrapped))
}

// MarkRemains notes a moment after the case's changes so far to a destination.
func (c *Case) MarkRemains(ctx context.Context, destination, mark string) error {
	return c.file.q.MarkRemains(ctx, query.MarkRemainsParams{CaseID: c.ID, Destination: destination, Mark: mark})
}

// Purged says of a destination that a case changed in which audit entry its bytes were found gone, if they were.
type Purged = query.CaseRemainsRow

// Purged returns that for each destination that the case changed.
func (c *Case) Purged(ctx context.Context) ([]Purged, error) { return c.file.q.CaseRemains(ctx, c.ID) }

// Remains is what one case left in one collection.
type Remains = query.DueRemainsRow

// Now returns the database's time, by which remains are dated.
func (f *File) Now(ctx context.Context) (time.Time, error) { return f.q.Now(ctx) }

// Remains returns what the cases that had closed by a time left in a destination, and no purge has found gone.
func (f *File) Remains(ctx context.Context, destination string, before time.Time) ([]Remains, error) {
	return f.q.DueRemains(ctx, query.DueRemainsParams{Destination: destination, Before: before})
}

// SetCompacted notes whether those remains of these cases need no further compaction.
func (f *File) SetCompacted(ctx context.Context, destination string, before time.Time, cases []string, compacted bool) error {
	return f.q.SetCompacted(ctx, query.SetCompactedParams{Destination: destination, Before: before, Cases: cases, Compacted: compacted})
}

// SetGone notes the audit entry that found them gone, and drops their samples.
func (f *File) SetGone(ctx context.Context, destination string, before time.Time, cases []string, entry string) error {
	return f.q.SetGone(ctx, query.SetGoneParams{Destination: destination, Before: before, Cases: cases, Entry: entry})
}

// PurgeNote reads a sealed note that belongs to no case. It leaves into as it is if there is none.
func (f *File) PurgeNote(ctx context.Context, name string, into any) error {
	sealed, err := f.q.PurgeNote(ctx, name)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	plain, err := f.digests.Derive("purge").Sealer().Open(nil, nil, sealed, []byte(name))
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, into)
}

// SetPurgeNote writes one.
func (f *File) SetPurgeNote(ctx context.Context, name string, value any) error {
	plain, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return f.q.SetPurgeNote(ctx, query.SetPurgeNoteParams{Name: name, Value: f.digests.Derive("purge").Sealer().Seal(nil, nil, plain, []byte(name))})
}

// DropPurgeNotes deletes those whose names start with prefix.
func (f *File) DropPurgeNotes(ctx context.Context, prefix string) error {
	return f.q.DropPurgeNotes(ctx, prefix)
}
