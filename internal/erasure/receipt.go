package erasure

import "time"

// ReceiptFormat is the version of the receipt's JSON.
const ReceiptFormat = 1

// Receipt is the record of one run of a case, and its entry in the audit log.
// It holds no name, text or record key.
type Receipt struct {
	Format int    `json:"format"`
	Case   string `json:"case"`
	// Runs are the Temporal runs of the case so far, oldest first.
	Runs  []string `json:"runs"`
	State State    `json:"state"`
	Why   string   `json:"why,omitempty"`
	// Scope is set if the request was for less than a whole customer. The subject was then not erased.
	Scope *Extent `json:"scope,omitempty"`
	// Subject is a keyed digest. It is pseudonymous: whoever has the key can test a guess against it.
	Subject     string `json:"subject"`
	RequestedBy string `json:"requested_by"`
	// RequestedVia is the token or the person signed in that started the case, if it came through the API.
	RequestedVia string `json:"requested_via,omitempty"`
	Trigger      string `json:"trigger"`
	Reference    string `json:"reference,omitempty"`
	// SearchedBy says what was known of the subject: id, name, email and phone. A scope and a recheck have none.
	SearchedBy []string `json:"searched_by,omitempty"`
	// Controller is who answers for the data, if the config says.
	Controller Controller `json:"controller,omitzero"`
	// RecheckOf names the earlier case whose subject had come back.
	RecheckOf  string    `json:"recheck_of,omitempty"`
	ReceivedAt time.Time `json:"received_at"`
	DueAt      time.Time `json:"due_at,omitzero"`
	StartedAt  time.Time `json:"started_at"`
	ClosedAt   time.Time `json:"closed_at"`
	// Approved is true if someone approved a plan in this run. Acts says who and when, over all runs.
	Approved  bool       `json:"approved,omitempty"`
	Acts      []Act      `json:"acts,omitempty"`
	Extension *Extension `json:"extension,omitempty"`
	// Earlier are the request's earlier cases that changed something, oldest first. The figures below leave them out.
	Earlier []Earlier `json:"earlier,omitempty"`
	// Closure is set if the case was stopped because an officer closed its request.
	Closure *Closure `json:"closure,omitempty"`
	// FollowUps counts the passes that verification started.
	FollowUps int `json:"follow_ups"`
	// PassedOver counts records whose only match was a possible form that is common in the stores.
	PassedOver   int                  `json:"passed_over"`
	Destinations []ReceiptDestination `json:"destinations"`
	Decisions    []Decided            `json:"decisions"`
	Exceptions   []Exception          `json:"exceptions"`
	// DigestsUntil is when the keyed digests that catch a restore are dropped.
	DigestsUntil time.Time `json:"digests_until,omitzero"`
	// Notes are the limits that hold for the whole receipt, in plain words.
	Notes []string `json:"notes"`
	// BytesGone says when a purge found a destination's files free of what the case erased. It comes from that
	// purge's own entry in the audit log, so the signed receipt does not have it.
	BytesGone map[string]time.Time `json:"bytes_gone,omitempty"`
}

// Earlier is what an earlier case of the request did.
type Earlier struct {
	Case      string `json:"case"`
	Deleted   int    `json:"deleted"`
	Rewritten int    `json:"rewritten"`
}

// Controller is who answers for the data, and how to reach them.
type Controller struct {
	Name    string `json:"name"`
	Contact string `json:"contact"`
}

// ReceiptDestination says what was done in one destination and how it was checked.
type ReceiptDestination struct {
	Destination
	Kind   string `json:"kind"`
	Checks Checks `json:"checks"`
	// Calls are what a service was asked and answered. It has no Checks, since none of its records was seen.
	Calls []Call `json:"calls,omitempty"`
	// Summary says the same in plain words.
	Summary string `json:"summary"`
}

// Call counts the times that a service gave one answer.
type Call struct {
	// Action is check or delete.
	Action string `json:"action"`
	// Answer is present or absent for a check, and deleted, absent or refused for a delete. Either can be accepted (not done yet) or failed.
	Answer string    `json:"answer"`
	Count  int       `json:"count"`
	Last   time.Time `json:"last"`
}

// Checks are the figures of a destination's last verification.
type Checks struct {
	// Searched counts the records that the last search read, and Unreadable those it could not decode.
	Searched   int `json:"searched"`
	Unreadable int `json:"unreadable"`
	// ReadBack counts the deleted and rewritten keys that were read again.
	ReadBack int `json:"read_back"`
	// VectorsRecalled counts erased vectors used as queries, and VectorsCompared rewritten
	// records whose vector was compared with that of their new text.
	VectorsRecalled int `json:"vectors_recalled"`
	VectorsCompared int `json:"vectors_compared"`
	// Control is intact, lost or no_control, for other people's records noted before deleting.
	Control string `json:"control,omitempty"`
}

// The values of Checks.Control.
const (
	ControlIntact = "intact"
	ControlLost   = "lost"
	NoControl     = "no_control"
)

// Decided counts the items to which one reviewer gave one decision.
type Decided struct {
	// Reviewer is "policy" where the request decided beforehand, and "policy: NAME" where one in the config did.
	Reviewer string `json:"reviewer"`
	// Authenticated is false for a reviewer who only gave a name.
	Authenticated bool     `json:"authenticated"`
	Decision      Decision `json:"decision"`
	Items         int      `json:"items"`
	AcceptRisk    bool     `json:"accept_risk,omitempty"`
}

// Exception says where the subject may remain, and why.
type Exception struct {
	Kind        ExceptionKind `json:"kind"`
	Destination string        `json:"destination,omitempty"`
	Name        string        `json:"name,omitempty"`
	Count       int           `json:"count,omitempty"`
	// Until is when a retained copy expires or a hold is reviewed.
	Until time.Time `json:"until,omitzero"`
	// Ground is why it is kept, and Fields what stays of a retained row.
	Ground string `json:"ground,omitempty"`
	Fields string `json:"fields,omitempty"`
	// Text is the whole exception as a sentence.
	Text string `json:"text"`
}

// ExceptionKind says what an exception is of. docs/guarantees.md explains each.
type ExceptionKind string

// The kinds of exception.
const (
	RetainedCopy ExceptionKind = "retained"
	RetainedRows ExceptionKind = "retained_rows"
	OnHold       ExceptionKind = "hold"
	Unlisted     ExceptionKind = "unlisted"
	Unmapped     ExceptionKind = "unmapped"
	Unreadable   ExceptionKind = "unreadable"
	Unreached    ExceptionKind = "unreached"
	PassedOver   ExceptionKind = "passed_over"
	EchoesKept   ExceptionKind = "echoes"
	Untraced     ExceptionKind = "untraced"
	KeyStays     ExceptionKind = "key_stays"
	FileOutside  ExceptionKind = "file_outside"
	OpaqueCache  ExceptionKind = "cache"
	OwnerOnly    ExceptionKind = "owner_only"
	NoID         ExceptionKind = "no_id"
	IDOnly       ExceptionKind = "id_only"
	Unverified   ExceptionKind = "unverified"
	Reshaped     ExceptionKind = "reshaped"
	NotSearched  ExceptionKind = "skipped"
	TypedInput   ExceptionKind = "typed_input"
	Uneditable   ExceptionKind = "uneditable"
	Undated      ExceptionKind = "undated"
)
