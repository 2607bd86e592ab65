package erasure

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
)

// State is where a case stands.
type State string

// The states of a case.
const (
	Running              State = "running"
	AwaitingApproval     State = "awaiting_approval"
	AwaitingReview       State = "awaiting_review"
	NeedsAttention       State = "needs_attention"
	Planned              State = "planned"
	Erased               State = "erased"
	ErasedWithExceptions State = "erased_with_exceptions"
	NothingFound         State = "nothing_found"
	Incomplete           State = "incomplete"
	Cancelled            State = "cancelled"
	// Refused means that the case ended before any change, for example because its subject is
	// ambiguous.
	Refused State = "refused"
)

// NeedsPerson reports whether the case waits for someone.
func (s State) NeedsPerson() bool {
	return s == AwaitingApproval || s == AwaitingReview || s == NeedsAttention
}

// Erased reports whether the run found the subject, and left nothing to do.
func (s State) Erased() bool { return s == Erased || s == ErasedWithExceptions }

// Verified reports whether the run searched every destination, and left nothing to do.
func (s State) Verified() bool { return s.Erased() || s == NothingFound }

// Closed reports whether the case's run has ended.
func (s State) Closed() bool { return s != Running && !s.NeedsPerson() }

// Status is the answer to the status query. It holds only ids and counts, and no personal data.
type Status struct {
	Case  string `json:"case"`
	State State  `json:"state"`
	// Scope is set if the request is for less than a whole customer.
	Scope *Extent `json:"scope,omitempty"`
	// Step is identify, classify, delete, review, verify or audit while the case is open.
	Step string `json:"step,omitempty"`
	// Progress says how far the running step has got. Package cases adds it; the workflow's query
	// does not.
	Progress []string `json:"progress,omitempty"`
	// Why explains awaiting_approval, incomplete and refused.
	Why       string    `json:"why,omitempty"`
	Trigger   string    `json:"trigger"`
	StartedAt time.Time `json:"started_at"`
	DueAt     time.Time `json:"due_at,omitzero"`
	Overdue   bool      `json:"overdue"`
	// The fields from here to Closure describe the request, which can have several cases. They come
	// from the casefile, and not from the workflow's query. Request is the id of the request's
	// first case.
	Request    string     `json:"request,omitempty"`
	ReceivedAt time.Time  `json:"received_at,omitzero"`
	Reference  string     `json:"reference,omitempty"`
	Extension  *Extension `json:"extension,omitempty"`
	// FollowedBy is the id of a later case that continues the request, such as the real run after a
	// dry run.
	FollowedBy string `json:"followed_by,omitempty"`
	// Met is true once some case has carried the request out. Closure is set if a person closed it
	// instead.
	Met     bool     `json:"met,omitempty"`
	Closure *Closure `json:"closure,omitempty"`
	// Unmet is true if the case ended without erasing its subject, and the request is still open:
	// nobody has closed it, and no later case continues it.
	Unmet bool `json:"unmet,omitempty"`
	// Pending counts the items that wait for review, and Waiting lists the first 100.
	Pending int       `json:"pending"`
	Waiting []Waiting `json:"waiting,omitempty"`
	// ReaderTokens estimates the tokens that the case sent to the reader (the optional language
	// model). For a dry run, it estimates what a real run would send.
	ReaderTokens int `json:"reader_tokens,omitempty"`
	// ReadAt says where a reviewer can read the waiting items.
	ReadAt       string        `json:"read_at,omitempty"`
	Destinations []Destination `json:"destinations"`
	Attention    []Attention   `json:"attention,omitempty"`
	// Steps are the manual steps not yet marked done. Once all other work is done, Attention lists
	// them too.
	Steps []ManualStep `json:"steps,omitempty"`
	// Refused holds the latest signals that changed nothing.
	Refused    []Refusal   `json:"refused,omitempty"`
	Exceptions []Exception `json:"exceptions,omitempty"`
}

// At returns the status with its derived fields (Met, Unmet and Overdue) computed for the given
// time.
func (s Status) At(now time.Time) Status {
	unfinished := !s.State.Closed() || s.State == Incomplete
	if s.Met = s.Met || s.State.Erased() || s.State == NothingFound && s.Scope != nil; unfinished || s.State.Erased() || s.FollowedBy == s.Case {
		s.FollowedBy = ""
	}
	s.Unmet = s.State == Incomplete || !unfinished && !s.Met && s.FollowedBy == "" && s.Closure == nil
	s.Overdue = s.Outstanding() && Late(s.DueAt, now)
	return s
}

// Outstanding reports whether the case's request still has to be carried out, so that its due date
// matters. A request that found nothing and has no legal due date is not outstanding.
func (s Status) Outstanding() bool {
	return !s.State.Closed() || s.Unmet && (s.State != NothingFound || !s.DueAt.IsZero())
}

// Of returns the status with the fields that describe the request copied from r.
func (s Status) Of(r Status) Status {
	s.Trigger, s.StartedAt, s.DueAt, s.Request, s.ReceivedAt = r.Trigger, r.StartedAt, r.DueAt, r.Request, r.ReceivedAt
	s.Reference, s.Extension, s.FollowedBy, s.Met, s.Closure = r.Reference, r.Extension, r.FollowedBy, r.Met, r.Closure
	return s
}

// RequestID returns the id of the request's first case. A case from an older release has no
// Request, so its own id is used.
func (s Status) RequestID() string { return cmp.Or(s.Request, s.Case) }

// Runnable reports whether `starter run` can continue the request of this dry run or cancelled
// case.
func (s Status) Runnable() bool { return s.Unmet && (s.State == Planned || s.State == Cancelled) }

// Changed counts the records that the case has deleted or rewritten.
func (s Status) Changed() (n int) {
	for _, d := range s.Destinations {
		n += d.Deleted + d.Rewritten
	}
	return n
}

// Closure records who closed a request without carrying it out, and why.
type Closure struct {
	Actor
	At     time.Time `json:"at"`
	Reason string    `json:"reason"`
}

// Waiting is an item that waits for review.
type Waiting struct {
	ID    string `json:"id"`
	Class Class  `json:"class"`
	// Why holds reason codes.
	Why []string `json:"why"`
	// Refusal says why the last decision on this item could not be carried out.
	Refusal string `json:"refusal,omitempty"`
}

// DestinationState is how far a destination has got.
type DestinationState string

// The states of a destination.
const (
	Pending      DestinationState = "pending"
	Verified     DestinationState = "verified"
	Failed       DestinationState = "failed"
	Skipped      DestinationState = "skipped"
	Inconclusive DestinationState = "inconclusive"
)

// Destination is a case's work in one destination. The counts are of distinct records, over all passes.
type Destination struct {
	Name      string           `json:"name"`
	State     DestinationState `json:"state"`
	Found     int              `json:"found"`
	Deleted   int              `json:"deleted"`
	Rewritten int              `json:"rewritten"`
	Kept      int              `json:"kept"`
	Held      int              `json:"held"`
	// Absent counts the records that someone else deleted first. Found is the sum of Deleted,
	// Rewritten, Kept, Held, Absent and Left.
	Absent int `json:"absent,omitempty"`
	// Cleared and Retained are included in Rewritten. A cleared record only lost a reference to the
	// subject. A retained record was emptied, and is kept because the law requires it.
	Cleared  int `json:"cleared,omitempty"`
	Retained int `json:"retained,omitempty"`
	// Left counts what is still to be decided, deleted or rewritten.
	Left int `json:"left"`
	// Problems say why the destination is failed or inconclusive.
	Problems []string `json:"problems,omitempty"`
}

// ByHand is the Attention.Code of a manual step. Attention.Cause then has the step's instructions.
const ByHand = "manual"

// WaitsForSteps reports whether the case needs attention only because of manual steps.
func (s Status) WaitsForSteps() bool {
	return len(s.Attention) > 0 && !slices.ContainsFunc(s.Attention, func(a Attention) bool { return a.Code != ByHand })
}

// Attention is a manual step, or something that keeps failing: a destination, or the casefile.
type Attention struct {
	Destination string `json:"destination"`
	Code        string `json:"code"`
	Cause       string `json:"cause"`
}

// Page returns the URL of a case's web page.
func Page(publicURL, id string) string {
	return strings.TrimSuffix(publicURL, "/") + "/cases/" + url.PathEscape(id)
}

// ReaderCost says what the real run of a dry run would send to the language model, if anything.
func (s Status) ReaderCost() string {
	if s.State != Planned || s.ReaderTokens == 0 {
		return ""
	}
	return fmt.Sprintf("The real run would send about %d tokens to the reader, which may pick other clauses than the rules did here.", s.ReaderTokens)
}
