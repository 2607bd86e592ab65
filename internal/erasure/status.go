package erasure

import (
	"fmt"
	"net/url"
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

// Verified reports whether the run searched every destination, and left nothing to do.
func (s State) Verified() bool { return s == Erased || s == ErasedWithExceptions || s == NothingFound }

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
	// Reference and Extension are kept by the casefile, so the workflow's own query lacks them.
	Reference string     `json:"reference,omitempty"`
	Extension *Extension `json:"extension,omitempty"`
	// FollowedBy is the later case that took the request up: a dry run's real run, or one filed again.
	FollowedBy string `json:"followed_by,omitempty"`
	// Unmet is true if the case has ended with nobody erased, and no later one has taken it up.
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
	// Refused holds the latest signals that changed nothing.
	Refused    []Refusal   `json:"refused,omitempty"`
	Exceptions []Exception `json:"exceptions,omitempty"`
}

// At returns the status with Overdue and Unmet worked out for that time.
func (s Status) At(now time.Time) Status {
	s.Unmet = s.State.Closed() && s.State != Erased && s.State != ErasedWithExceptions && s.FollowedBy == "" && (s.Scope == nil || s.State != NothingFound)
	s.Overdue = s.Outstanding() && Late(s.DueAt, now)
	return s
}

// Outstanding reports whether the request has yet to be carried out, so that its due date counts.
func (s Status) Outstanding() bool {
	return !s.State.Closed() || s.State == Incomplete || (s.State == Refused || s.State == Cancelled) && s.FollowedBy == ""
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

// Attention is something that keeps failing: a destination, or the casefile.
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
