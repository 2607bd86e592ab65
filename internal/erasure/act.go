package erasure

import "time"

// Actor is the person who did something to a case. It is empty for a signal sent without a name.
type Actor struct {
	By string `json:"by,omitempty"`
	// Authenticated is false if the person only gave a name, and did not sign in.
	Authenticated bool `json:"authenticated,omitempty"`
}

// Sender says who sent an approve, skip or done signal. It has either a name, or a ticket: an id under which the Actor
// is saved in the casefile.
type Sender struct {
	By     string `json:"by,omitempty"`
	Ticket string `json:"ticket,omitempty"`
}

// ByDrill is the requester's name on the cases that `starter drill` starts.
const ByDrill = "canary drill"

// ManualStep is a destination that a person must deal with, and how.
type ManualStep struct {
	Destination  string `json:"destination"`
	Instructions string `json:"instructions"`
}

// Skip is the payload of the skip signal and of the done signal.
type Skip struct {
	Destination string `json:"destination"`
	Sender
}

// ActKind is something that a person can do to a whole case.
type ActKind string

// The kinds of act.
const (
	DidApprove ActKind = "approved"
	DidSkip    ActKind = "skipped"
	DidStep    ActKind = "done"
	DidCancel  ActKind = "cancelled"
)

// Act is an approval, a skip, a manual step or a cancellation, as the receipt records it.
type Act struct {
	Kind ActKind `json:"act"`
	Actor
	At time.Time `json:"at"`
	// Of is the destination that was skipped or marked done, or why the plan needed approval.
	Of string `json:"of,omitempty"`
	// Changed counts the records that had been deleted or rewritten by then.
	Changed int `json:"changed"`
}
