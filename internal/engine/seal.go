package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/text/match"
)

const (
	noteTypedRun = "typed run"
	noteRefused  = "refused"
)

var plainField = regexp.MustCompile(`^[a-z_]{1,20}$`)

// plainID is a workflow id that can go into a path, a URL or a command line as it is.
var plainID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)

// Run is one run of a workflow.
type Run struct {
	WorkflowID string `json:"workflow_id"`
	RunID      string `json:"run_id"`
}

// Seal creates a case from a request that a user typed as the workflow's input, and returns its id. That is the
// workflow's own id, unless it names the subject or is taken. An invalid request also gets a case, so that it is listed
// and its run is deleted.
func (e *Engine) Seal(ctx context.Context, run Run, input json.RawMessage) (string, error) {
	var request erasure.Request
	refusal := erasure.Decode(input, &request)
	if refusal == nil {
		refusal = request.Validate(time.Now())
	}
	opening := casefile.Opening{Request: request, Config: e.configDigest(), Idempotency: "run " + run.RunID, TypedAs: run.WorkflowID, Notes: map[string]any{noteTypedRun: run}}
	if refusal != nil {
		refusal = withoutName(refusal, input)
		opening.Request, opening.Notes[noteRefused] = salvage(input), "the typed request was refused: "+refusal.Error()
	} else if e.isHarmless(ctx, run.WorkflowID, request.Private()) {
		opening.ID = run.WorkflowID
	}
	var err error
	if opening.Follows, err = e.earlier(ctx, run.WorkflowID); err != nil {
		return "", err
	}
	c, _, err := e.Casefile.Create(ctx, opening)
	if errors.Is(err, casefile.ErrTaken) {
		opening.ID = ""
		c, _, err = e.Casefile.Create(ctx, opening)
	}
	switch {
	case err != nil:
		return "", err
	case refusal != nil:
		return c.ID, Refusal{fmt.Errorf("%w; it is listed as case %s", refusal, c.ID)}
	}
	return c.ID, nil
}

// FileExpiry makes the case of a scheduled expiry, once for each run, and returns its id.
func (e *Engine) FileExpiry(ctx context.Context, run Run) (string, error) {
	request := erasure.Request{Scope: &erasure.Scope{Expired: true}, Trigger: erasure.Business, RequestedBy: "schedule"}
	c, _, err := e.Casefile.Create(ctx, casefile.Opening{Request: request, Config: e.configDigest(), Idempotency: "run " + run.RunID})
	if err != nil {
		return "", err
	}
	return c.ID, nil
}

// earlier returns the latest case that was started under this workflow id, or "" if there is none.
func (e *Engine) earlier(ctx context.Context, workflowID string) (string, error) {
	id, err := e.Casefile.TypedAs(ctx, workflowID)
	if errors.Is(err, casefile.ErrNoCase) {
		id = workflowID
		_, err = e.Casefile.Case(ctx, id)
	}
	if errors.Is(err, casefile.ErrNoCase) {
		return "", nil
	}
	return id, err
}

// withoutName removes an unknown JSON field's name from a refusal, since it could be a customer's name. It keeps a
// plain lowercase name that appears only once in the input.
func withoutName(refusal error, input []byte) error {
	quoted, unknown := strings.CutPrefix(refusal.Error(), "unknown field ")
	if name := strings.Trim(quoted, `"`); unknown && (!plainField.MatchString(name) || strings.Count(strings.ToLower(string(input)), name) > 1) {
		return errors.New("it has an unknown field")
	}
	return refusal
}

// salvage keeps the valid parts of a refused request, so that its case has a due date and can be found. It drops the
// labels, which cannot be checked for the subject's name.
func salvage(input []byte) erasure.Request {
	var typed erasure.Request
	_ = json.Unmarshal(input, &typed) // on an error, the valid fields are still filled in
	request := erasure.Request{Trigger: erasure.Business, RequestedBy: "not recorded"}
	if typed.Subject.Validate() == nil {
		request.Subject = typed.Subject
	}
	if typed.Scope != nil { // keep a scope, so that it is not mistaken for a request to erase the customer
		request.Scope = &erasure.Scope{}
	}
	if trigger := strings.ToLower(typed.Trigger); trigger == erasure.GDPR || trigger == erasure.CCPA {
		request.Trigger = trigger
	}
	if _, err := typed.Received(time.Time{}); err == nil {
		request.ReceivedAt = typed.ReceivedAt
	}
	return request
}

// isHarmless reports whether a user's workflow id is safe as a case id: it must not contain the subject's name, id or
// e-mail, including those in the directory.
func (e *Engine) isHarmless(ctx context.Context, id string, subject match.Party) bool {
	if !plainID.MatchString(id) {
		return false
	}
	if e.Config.Directory != nil {
		if index, err := e.readDirectory(ctx, ""); err == nil {
			subject, _, _ = index.Resolve(subject) // ignore the error: a later step refuses an ambiguous subject
		} else if subject.Name == "" {
			return false
		}
	}
	return !erasure.Identifies(id, subject)
}

// TypedRun returns the run whose history holds the case's request as it was typed, if there is one.
func (e *Engine) TypedRun(ctx context.Context, id string) (run Run, err error) {
	c, err := e.Casefile.Case(ctx, id)
	if err == nil {
		err = c.Note(ctx, noteTypedRun, &run)
	}
	return run, err
}
