package casefile

import (
	"cmp"
	"context"
	"crypto/cipher"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"unrecall/internal/casefile/internal/query"

	"github.com/jackc/pgx/v5"

	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/text/match"
)

// Errors of opening and creating a case.
var (
	ErrNoCase = errors.New("there is no such case")
	ErrNoKey  = errors.New("the case is closed and its key destroyed, so its items can no longer be read")
	// ErrTaken means that another case already has this id.
	ErrTaken = errors.New("a case of that id exists")
	// ErrOtherRequest means that the idempotency key was used for a different request.
	ErrOtherRequest = errors.New("the idempotency key was already used for a different request")
)

// Case is a handle on one case in the casefile.
type Case struct {
	ID string
	// Subject is the keyed digest that identifies the subject (the customer being erased) in the audit log.
	Subject               keyring.Digest
	RecheckOf             string
	ReceivedAt, StartedAt time.Time
	Closed                bool
	// Runs are the ids of the case's Temporal runs. Entry is the id of its latest receipt in the audit log.
	Runs  []string
	Entry string
	// Pass is the number of the latest search of all stores, and Round the number of the latest planning run. Revision counts the changes
	// to the subject's details, such as an added alias.
	Pass, Round, Revision int
	// LastItem is the highest number that an item has been given.
	LastItem int
	// Opened is when this handle was opened. Whatever is read through it is at least as new.
	Opened Mark
	// Config is the digest of the config that the workers use for this case.
	Config string
	// Status is as the workflow last published it.
	Status erasure.Status
	// Digests is the key of the keyed digests, which all cases share.
	Digests keyring.Key

	// scope is the digest of the request's scope. kept is the request and its subject (a Kept value), saved after the case has closed so
	// that a later case can continue the request. It is encrypted with keptKey.
	scope         *keyring.Digest
	kept, keptKey []byte

	file   *File
	sealer cipher.AEAD // nil once the key is destroyed
}

// Opening holds what is needed to create a case.
type Opening struct {
	// ID is chosen at random if empty.
	ID      string
	Request erasure.Request
	// Idempotency, if set, makes a second Create with the same key return the first case.
	Idempotency string
	// RecheckOf is the earlier case whose subject has come back.
	RecheckOf string
	// Follows is the earlier case that this one continues, such as its dry run. TypedAs is the workflow id that the
	// user chose, if they started the workflow by hand.
	Follows, TypedAs string
	// Config is the digest of the config of the program that creates the case.
	Config string
	// Zone is the time zone in which the request's days are counted. The default is UTC.
	Zone *time.Location
	// Notes are further values to store, encrypted, with the case.
	Notes map[string]any
}

// Create stores a request, encrypted, as a new case. Created is false if the idempotency key already has a case.
func (f *File) Create(ctx context.Context, o Opening) (c *Case, created bool, err error) {
	digests, err := f.Ready(ctx)
	if err != nil {
		return nil, false, err
	}
	now := time.Now().UTC().Truncate(time.Millisecond)
	received, err := o.Request.Received(now.In(cmp.Or(o.Zone, time.UTC)))
	if err != nil {
		return nil, false, err
	}
	_, offset := received.Zone()
	received = received.In(time.FixedZone("", offset)) // a fixed offset, so that daylight saving time cannot change the day
	text, err := json.Marshal(o.Request)
	if err != nil {
		return nil, false, err
	}
	key, subject, request := keyring.NewKey(), o.Request.Subject, digests.Digest("request", string(text))
	id := cmp.Or(o.ID, erasure.CasePrefix+strings.ToLower(rand.Text()[:12]))
	var idempotency *keyring.Digest
	if o.Idempotency != "" {
		idempotency = new(digests.Digest("idempotency", o.Idempotency))
	}
	status := erasure.Status{
		Case: id, State: erasure.Running, Scope: o.Request.Scope.Extent(), Trigger: o.Request.Trigger, StartedAt: now,
		ReceivedAt: received, DueAt: erasure.Due(o.Request.Trigger, received), Destinations: []erasure.Destination{},
	}
	c = &Case{ID: id, Status: status, Digests: digests, scope: scopeDigest(digests, o.Request), file: f, sealer: key.Sealer()}
	err = f.transact(ctx, pgx.TxOptions{}, func(q *query.Queries) error {
		rows, err := q.CreateCase(ctx, query.CreateCaseParams{
			ID: id, WrappedKey: f.ring.Wrap(key, id), Subject: subjectDigest(digests, subject), Request: request, Idempotency: idempotency,
			RecheckOf: o.RecheckOf, ReceivedAt: received, StartedAt: now, Status: status, Config: o.Config,
		})
		if created = rows == 1; err != nil || !created {
			return err
		}
		k, err := c.join(ctx, q, &o)
		for name, note := range o.Notes {
			err = cmp.Or(err, c.setNote(ctx, q, name, note))
		}
		for name, note := range k.Notes {
			err = cmp.Or(err, c.setNote(ctx, q, name, note))
		}
		return cmp.Or(err, c.setNote(ctx, q, noteRequest, c.asSealed(&k.Request)), c.setParties(ctx, q, k.Parties))
	})
	if err != nil {
		return nil, false, err
	}
	if !created {
		earlier, err := f.q.CaseFor(ctx, idempotency)
		switch {
		case errors.Is(err, pgx.ErrNoRows):
			return nil, false, ErrTaken
		case err != nil:
			return nil, false, err
		case earlier.Request != request:
			return nil, false, ErrOtherRequest
		}
		id = earlier.ID
	}
	c, err = f.Case(ctx, id)
	return c, created, err
}

func subjectDigest(digests keyring.Key, subject match.Party) keyring.Digest {
	switch ids := subject.AllIDs(); {
	case len(ids) > 0:
		return digests.Digest("subject", "id", ids[0])
	case len(subject.Emails) > 0:
		return digests.Digest("subject", "email", match.Fold(subject.Emails[0]))
	case subject.Name == "" && len(subject.Phones) > 0:
		return digests.Digest("subject", "phone", match.Fold(subject.Phones[0]))
	}
	return digests.Digest("subject", "name", match.Fold(subject.Name))
}

// Case opens a case. Its encrypted contents can be read only while Sealed is true.
func (f *File) Case(ctx context.Context, id string) (*Case, error) {
	digests, err := f.Ready(ctx)
	if err != nil {
		return nil, err
	}
	return f.open(ctx, f.q, digests, id)
}

func (f *File) openAll(ctx context.Context, q *query.Queries, digests keyring.Key, ids []string) (all []*Case, err error) {
	all = make([]*Case, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		all[i], err = f.open(ctx, q, digests, ids[i])
	}
	return all, err
}

func (f *File) open(ctx context.Context, q *query.Queries, digests keyring.Key, id string) (*Case, error) {
	row, err := q.OpenCase(ctx, strings.ToValidUTF8(strings.ReplaceAll(id, "\x00", "?"), "?"))
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, ErrNoCase
	}
	c := &Case{
		ID: id, Subject: row.Subject, RecheckOf: row.RecheckOf, ReceivedAt: row.ReceivedAt, StartedAt: row.StartedAt, Closed: row.ClosedAt != nil,
		Runs: row.Runs, Entry: row.Entry, Pass: row.Pass, Round: row.Round, Revision: row.Revision, Config: row.Config, Status: row.Status,
		LastItem: row.LastItem, Opened: Mark(row.Mark), Digests: digests, scope: row.Scope, kept: row.Kept, keptKey: row.KeptKey, file: f,
	}
	if c.Status.ReceivedAt = row.ReceivedAt.UTC(); err == nil {
		err = json.Unmarshal(row.Stated, &c.Status)
	}
	if err != nil || row.WrappedKey == nil || row.Expired {
		return c, err
	}
	key, err := f.ring.Unwrap(row.WrappedKey, id)
	if err != nil {
		return nil, err
	}
	c.sealer = key.Sealer()
	return c, nil
}

// CaseFor returns the case that was created with an idempotency key, or ErrNoCase.
func (f *File) CaseFor(ctx context.Context, idempotency string) (*Case, error) {
	digests, err := f.Ready(ctx)
	if err != nil {
		return nil, err
	}
	row, err := f.q.CaseFor(ctx, new(digests.Digest("idempotency", idempotency)))
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, ErrNoCase
	}
	if err != nil {
		return nil, err
	}
	return f.Case(ctx, row.ID)
}

// Scoped reports whether the request is for less than a whole customer.
func (c *Case) Scoped() bool { return c.Status.Scope != nil }

// Sealed reports whether the case still has its key.
func (c *Case) Sealed() bool { return c.sealer != nil }

// Cases returns the published status of every case, newest first. If terms are given, such as a name or an id, it
// returns only the cases whose subject has one of them.
func (f *File) Cases(ctx context.Context, terms []match.Term) ([]erasure.Status, error) {
	digests, err := f.Ready(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := f.q.Statuses(ctx, termDigests(digests, terms))
	statuses := column(rows, func(row query.StatusesRow) erasure.Status {
		err = cmp.Or(err, json.Unmarshal(row.Stated, &row.Status))
		return row.Status
	})
	return statuses, err
}

// Begin notes a run of the case, and opens the case again if an earlier run left it unfinished.
func (c *Case) Begin(ctx context.Context, run string) error {
	return c.file.q.Begin(ctx, query.BeginParams{ID: c.ID, Run: run})
}

// Publish stores an open case's status, so that it can be read without querying the workflow.
func (c *Case) Publish(ctx context.Context, status erasure.Status) error {
	return c.file.q.Publish(ctx, query.PublishParams{ID: c.ID, Status: status})
}

// Advance notes the pass and round that the case has reached, so that a later run goes on from them.
func (c *Case) Advance(ctx context.Context, pass, round int) error {
	if pass <= c.Pass && round <= c.Round {
		return nil
	}
	return c.file.q.Advance(ctx, query.AdvanceParams{ID: c.ID, Pass: pass, Round: round})
}
