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
	// Itself and KeysTable are the destination and the collection under which the casefile's own destroyed keys are
	// purged.
	Itself    = ""
	KeysTable = "cases"
	// mostSampleBytes limits the samples that a case keeps for one collection, to about 370.
	mostSampleBytes = 16 << 10
)

// AddRemains records that the case is about to change a collection, whose old bytes may stay on disk until a purge.
// Members are the keyed digests of the changed tables, if the collection is a pattern.
func (c *Case) AddRemains(ctx context.Context, destination, collection string, members []keyring.Digest, samples []residue.Sample) error {
	return addRemains(ctx, c.file.q, c.ID, destination, collection, members, samples)
}

func addRemains(ctx context.Context, q *query.Queries, id, destination, collection string, members []keyring.Digest, samples []residue.Sample) error {
	return q.AddRemains(ctx, query.AddRemainsParams{CaseID: id, Destination: destination, Collection: collection,
		Members: append([]keyring.Digest{}, members...), Samples: residue.Encode(samples), Most: mostSampleBytes})
}

// noteKey saves a sample of a case's wrapped key before the key is destroyed, so that a purge can check that it left
// the disk.
func (f *File) noteKey(ctx context.Context, q *query.Queries, id string) error {
	wrapped, err := q.WrappedKey(ctx, id)
	if err != nil || wrapped == nil {
		return err
	}
	return addRemains(ctx, q, id, Itself, KeysTable, nil, residue.NewSampler(f.digests).Of(wrapped))
}

// MarkRemains records a point in time, from the store, that is later than the case's changes to the destination so far.
func (c *Case) MarkRemains(ctx context.Context, destination, mark string) error {
	return c.file.q.MarkRemains(ctx, query.MarkRemainsParams{CaseID: c.ID, Destination: destination, Mark: mark})
}

// Purged names a destination that a case changed, and the audit entry of the purge that found the erased bytes gone, if
// any.
type Purged = query.CaseRemainsRow

// Purged returns the purge status of each destination that the case changed.
func (c *Case) Purged(ctx context.Context) ([]Purged, error) { return c.file.q.CaseRemains(ctx, c.ID) }

// Remains describes the erased bytes that one case may have left on disk in one collection.
type Remains = query.DueRemainsRow

// Now returns the database's time, which is the clock used for remains.
func (f *File) Now(ctx context.Context) (time.Time, error) { return f.q.Now(ctx) }

// Remains returns the remains in a destination that no purge has found gone, for the cases that closed before a time.
func (f *File) Remains(ctx context.Context, destination string, before time.Time) ([]Remains, error) {
	return f.q.DueRemains(ctx, query.DueRemainsParams{Destination: destination, Before: before})
}

// SetCompacted records whether the remains of these cases, from before a time, have been compacted.
func (f *File) SetCompacted(ctx context.Context, destination string, before time.Time, cases []string, compacted bool) error {
	return f.q.SetCompacted(ctx, query.SetCompactedParams{Destination: destination, Before: before, Cases: cases, Compacted: compacted})
}

// SetGone records the audit entry of the purge that found these cases' remains gone, and drops their samples.
func (f *File) SetGone(ctx context.Context, destination string, before time.Time, cases []string, entry string) error {
	return f.q.SetGone(ctx, query.SetGoneParams{Destination: destination, Before: before, Cases: cases, Entry: entry})
}

// PurgeNote decrypts a note that belongs to a purge and not to a case. If there is no such note, into is left
// unchanged.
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

// SetPurgeNote stores a purge's note, encrypted.
func (f *File) SetPurgeNote(ctx context.Context, name string, value any) error {
	plain, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return f.q.SetPurgeNote(ctx, query.SetPurgeNoteParams{Name: name, Value: f.digests.Derive("purge").Sealer().Seal(nil, nil, plain, []byte(name))})
}

// DropPurgeNotes deletes the purge notes whose names start with prefix.
func (f *File) DropPurgeNotes(ctx context.Context, prefix string) error {
	return f.q.DropPurgeNotes(ctx, prefix)
}
