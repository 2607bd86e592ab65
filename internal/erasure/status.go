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
	// Refused ends a case whose subject is ambiguous, before anything is searched.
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

// Status is the answer to the status query. It holds references and counts only.
type Status struct {
	Case  string `json:"case"`
	State State  `json:"state"`
	// Scope is set if the request is for less than a whole customer.
	Scope *Extent `json:"scope,omitempty"`
	// Step is identify, classify, delete, review, verify or audit while the case is open.
	Step string `json:"step,omitempty"`
	// Progress says what a running step is on and how far it has got. The workflow does not know it, so its own query has none.
	Progress []string `json:"progress,omitempty"`
	// Why explains awaiting_approval, incomplete and refused.
	Why       string    `json:"why,omitempty"`
	Trigger   string    `json:"trigger"`
	StartedAt time.Time `json:"started_at"`
	DueAt     time.Time `json:"due_at,omitzero"`
	Overdue   bool      `json:"overdue"`
	// The fields from here to Closure are the request's. The casefile keeps them, so the workflow's own query lacks them.
	// Request is the id of its first case.
	Request    string     `json:"request,omitempty"`
	ReceivedAt time.Time  `json:"received_at,omitzero"`
	Reference  string     `json:"reference,omitempty"`
	Extension  *Extension `json:"extension,omitempty"`
	// FollowedBy is the case that the request now stands as: a dry run's real run, or one filed again.
	FollowedBy string `json:"followed_by,omitempty"`
	// Met is true once some case has carried the request out. Closure is set if an officer has closed it instead.
	Met     bool     `json:"met,omitempty"`
	Closure *Closure `json:"closure,omitempty"`
	// Unmet is true if the case has ended with nobody erased, and the request is neither closed nor taken up by another.
	Unmet bool `json:"unmet,omitempty"`
	// Pending counts the items that wait for review, and Waiting lists the first 100.
	Pending int       `json:"pending"`
	Waiting []Waiting `json:"waiting,omitempty"`
	// ReaderTokens is about how many tokens the case has sent to the reader. A dry run sends none, and says how many a real one would.
	ReaderTokens int `json:"reader_tokens,omitempty"`
	// ReadAt says where a reviewer can read the waiting items.
	ReadAt       string        `json:"read_at,omitempty"`
	Destinations []Destination `json:"destinations"`
	Attention    []Attention   `json:"attention,omitempty"`
	// Steps are the manual steps that an open case has yet to hear of. Once all else is done, Attention has them too.
	Steps []ManualStep `json:"steps,omitempty"`
	// Refused holds the latest signals that changed nothing.
	Refused    []Refusal   `json:"refused,omitempty"`
	Exceptions []Exception `json:"exceptions,omitempty"`
}

// At returns the status with Overdue and Unmet worked out for that time.
func (s Status) At(now time.Time) Status {
	unfinished := !s.State.Closed() || s.State == Incomplete
	if s.Met = s.Met || s.State.Erased() || s.State == NothingFound && s.Scope != nil; unfinished || s.State.Erased() || s.FollowedBy == s.Case {
		s.FollowedBy = ""
	}
	s.Unmet = s.State == Incomplete || !unfinished && !s.Met && s.FollowedBy == "" && s.Closure == nil
	s.Overdue = s.Outstanding() && Late(s.DueAt, now)
	return s
}

// Outstanding reports whether the case stands for a request that has yet to be carried out, so that its due date counts.
// One that found nothing, and that no law wants answered, is only flagged.
func (s Status) Outstanding() bool {
	return !s.State.Closed() || s.Unmet && (s.State != NothingFound || !s.DueAt.IsZero())
}

// Of returns the status with the request's fields, as another has them.
func (s Status) Of(r Status) Status {
	s.Trigger, s.StartedAt, s.DueAt, s.Request, s.ReceivedAt = r.Trigger, r.StartedAt, r.DueAt, r.Request, r.ReceivedAt
	s.Reference, s.Extension, s.FollowedBy, s.Met, s.Closure = r.Reference, r.Extension, r.FollowedBy, r.Met, r.Closure
	return s
}

// RequestID is Request, also for a case that an earlier release filed.
func (s Status) RequestID() string { return cmp.Or(s.Request, s.Case) }

// Runnable reports whether the case stands for an open request that only needs to be run.
func (s Status) Runnable() bool { return s.Unmet && (s.State == Planned || s.State == Cancelled) }

// Changed counts the records that the case has deleted or rewritten.
func (s Status) Changed() (n int) {
	for _, d := range s.Destinations {
		n += d.Deleted + d.Rewritten
	}
	return n
}

// Closure is an officer's end to a request that was not carried out.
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
	// Refusal says why the last decision on it could not be carried out.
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
	// Absent counts what someone else removed first. Found is the sum of the five fates and Left.
	Absent int `json:"absent,omitempty"`
	// Of the rewritten, Cleared only lost a reference, and Retained were emptied and are kept by law.
	Cleared  int `json:"cleared,omitempty"`
	Retained int `json:"retained,omitempty"`
	// Left counts what is still to be decided, deleted or rewritten.
	Left int `json:"left"`
	// Problems say why the destination is failed or inconclusive.
	Problems []string `json:"problems,omitempty"`
}

// ByHand is the code of an Attention that is a manual step. Its cause has the instructions.
const ByHand = "manual"

// WaitsForSteps reports whether manual steps are all that the case needs attention for.
func (s Status) WaitsForSteps() bool {
	return len(s.Attention) > 0 && !slices.ContainsFunc(s.Attention, func(a Attention) bool { return a.Code != ByHand })
}

// Attention is a manual step, or something that keeps failing: a destination, or the casefile.
type Attention struct {
	Destination string `json:"destination"`
	Code        string `json:"code"`
	Cause       string `json:"cause"`
}

// Page is a case's address on the review page.
func Page(publicURL, id string) string {
	return strings.TrimSuffix(publicURL, "/") + "/cases/" + url.PathEscape(id)
}

// ReaderCost says what the real run of a dry run would send to the reader, if anything.
func (s Status) ReaderCost() string {
	if s.State != Planned || s.ReaderTokens == 0 {
		return ""
	}
	return fmt.Sprintf("The real run would send about %d tokens to the reader, which may pick other clauses than the rules did here.", s.ReaderTokens)
}
