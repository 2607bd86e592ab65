package cases

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
	"unrecall/internal/receipt/evidence"
)

// ErrNoReceipt means that no run of the case has ended yet.
var ErrNoReceipt = errors.New("the case has no receipt until it closes")

// Receipt returns the receipt of the case's latest finished run, checked against the audit log's signature.
func (s *Service) Receipt(ctx context.Context, id string) (r erasure.Receipt, err error) {
	c, err := s.audited(ctx, id)
	if err != nil {
		return r, err
	}
	entry, err := s.Log.Entry(ctx, c.Entry)
	if err != nil {
		return r, err
	}
	if err := json.Unmarshal(entry, &r); err != nil {
		return r, err
	}
	gone, _, err := s.purges(ctx, c)
	return receipt.Purged(r, gone), err
}

// Letter returns the letter to the customer. It gives the outcome if the case has closed. For an
// open case there is a letter only if the due date was extended.
func (s *Service) Letter(ctx context.Context, id string) (receipt.Letter, error) {
	c, err := s.open(ctx, id)
	if err != nil {
		return receipt.Letter{}, err
	}
	status := c.Status.At(time.Now())
	if status.FollowedBy != "" {
		return s.Letter(ctx, status.FollowedBy)
	}
	r := erasure.Receipt{Case: id, State: erasure.Running, Scope: status.Scope, Trigger: status.Trigger, Reference: status.Reference,
		ReceivedAt: status.ReceivedAt.In(cmp.Or(status.DueAt, status.ReceivedAt).Location())}
	switch {
	case status.State == erasure.Planned && status.Extension == nil && status.Closure == nil:
		return receipt.Letter{}, invalidf("a dry run has changed nothing, and has no letter")
	case c.Closed:
		r, err = s.Receipt(ctx, id)
	case status.Extension == nil || status.Closure != nil:
		return receipt.Letter{}, invalidf("%w, and no letter unless it is extended", ErrNoReceipt)
	}
	// A request can be extended or closed after its receipt was written, so use the current status.
	if r.DueAt, r.Extension = status.DueAt, status.Extension; !status.Met {
		r.Closure = status.Closure
	}
	r.Controller = cmp.Or(r.Controller, erasure.Controller(s.Config.Controller))
	return receipt.NewLetter(r), err
}

// EvidenceZip returns the case's signed bundle as a zip file.
func (s *Service) EvidenceZip(ctx context.Context, id string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "unrecall-evidence")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // a bundle holds no personal data
	if _, err := s.Evidence(ctx, id, dir); err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	err = errors.Join(w.AddFS(os.DirFS(dir)), w.Close())
	return archive.Bytes(), err
}

func (s *Service) audited(ctx context.Context, id string) (*casefile.Case, error) {
	c, err := s.open(ctx, id)
	if err == nil && c.Entry == "" {
		return nil, invalidf("%w; see where it stands with: starter status %s", ErrNoReceipt, id)
	}
	return c, err
}

// Evidence writes the case's signed bundle into a directory, with the history of every run that
// Temporal still has. If the request was typed into Temporal's UI, that first run is left out,
// because its input names the customer.
func (s *Service) Evidence(ctx context.Context, id, dir string) (evidence.Checked, error) {
	c, err := s.audited(ctx, id)
	if err != nil {
		return evidence.Checked{}, err
	}
	if c.Closed {
		s.awaitEnd(ctx, id)
	}
	bundle := evidence.Bundle{Log: s.Log, EntryID: c.Entry, Histories: map[string][]byte{}}
	if bundle.BytesGone, bundle.Purges, err = s.purges(ctx, c); err != nil {
		return evidence.Checked{}, err
	}
	for _, run := range c.Runs {
		switch text, err := s.history(ctx, id, run); {
		case notFound(err):
			bundle.Gone = append(bundle.Gone, run)
		case err != nil:
			return evidence.Checked{}, s.temporalError(err)
		default:
			bundle.Histories[run] = text
		}
	}
	checked, err := evidence.Write(ctx, dir, bundle)
	if errors.Is(err, evidence.ErrOccupied) {
		return checked, Invalid(err)
	}
	return checked, err
}

func (s *Service) history(ctx context.Context, id, run string) ([]byte, error) {
	if _, err := s.Temporal.DescribeWorkflow(ctx, id, run); err != nil {
		return nil, err
	}
	var all history.History
	for events := s.Temporal.GetWorkflowHistory(ctx, id, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		if err != nil {
			return nil, err
		}
		all.Events = append(all.Events, event)
	}
	return temporalproto.CustomJSONMarshalOptions{Indent: "  "}.Marshal(&all)
}
