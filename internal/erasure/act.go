package erasure

import "time"

// Actor is who did something to a case. A bare signal has none.
type Actor struct {
	By string `json:"by,omitempty"`
	// Authenticated is false for one who only gave a name.
	Authenticated bool `json:"authenticated,omitempty"`
}

// Sender says who sent an approve or a skip signal: by name, or by a ticket that refers to an Actor in the casefile.
type Sender struct {
	By     string `json:"by,omitempty"`
	Ticket string `json:"ticket,omitempty"`
}

// ByDrill is the requester of the drill's cases.
const ByDrill = "canary drill"

// ManualStep is a destination that a person must deal with, and how.
type ManualStep struct {
	Destination  string `json:"destination"`
	Instructions string `json:"instructions"`
}

// Skip is the skip signal, and the done signal.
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
