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
	// Scope is set if the request was to forget only a part of an account, such as one message.
	Scope *Extent `json:"scope,omitempty"`
	// Subject is a keyed digest of the erased customer's identity. It is a pseudonym: someone with
	// the key can test a guess against it.
	Subject     string `json:"subject"`
	RequestedBy string `json:"requested_by"`
	// RequestedVia is the API token or signed-in person that started the case, if it came over
	// HTTP.
	RequestedVia string `json:"requested_via,omitempty"`
	Trigger      string `json:"trigger"`
	Reference    string `json:"reference,omitempty"`
	// SearchedBy lists which of "id", "name", "email" and "phone" were known. It is empty for a
	// recheck, and for a request with a scope.
	SearchedBy []string `json:"searched_by,omitempty"`
	// Controller is the company that is responsible for the data, if the config names it.
	Controller Controller `json:"controller,omitzero"`
	// RecheckOf is set on a repair case. It is the id of the earlier case whose erased data came
	// back.
	RecheckOf  string    `json:"recheck_of,omitempty"`
	ReceivedAt time.Time `json:"received_at"`
	DueAt      time.Time `json:"due_at,omitzero"`
	StartedAt  time.Time `json:"started_at"`
	ClosedAt   time.Time `json:"closed_at"`
	// Approved is true if someone approved a plan in this run. Acts says who and when, over all runs.
	Approved  bool       `json:"approved,omitempty"`
	Acts      []Act      `json:"acts,omitempty"`
	Extension *Extension `json:"extension,omitempty"`
	// Earlier are the request's earlier cases that changed something, oldest first. The counts in
	// this receipt do not include them.
	Earlier []Earlier `json:"earlier,omitempty"`
	// Closure is set if the case was stopped because someone closed its request.
	Closure *Closure `json:"closure,omitempty"`
	// FollowUps counts the extra erasure passes that ran because verification found something left.
	FollowUps int `json:"follow_ups"`
	// PassedOver counts the records that were not reviewed, because their only match was too
	// common, such as a first name alone.
	PassedOver   int                  `json:"passed_over"`
	Destinations []ReceiptDestination `json:"destinations"`
	Decisions    []Decided            `json:"decisions"`
	Exceptions   []Exception          `json:"exceptions"`
	// DigestsUntil is when the keyed digests are deleted, with which a recheck detects restored
	// data.
	DigestsUntil time.Time `json:"digests_until,omitzero"`
	// Notes are the limits that hold for the whole receipt, in plain words.
	Notes []string `json:"notes"`
	// BytesGone says, for each destination, when a purge confirmed that its files no longer hold
	// the erased bytes. It is added later from the purge's audit entry, and is not in the signed
	// receipt.
	BytesGone map[string]time.Time `json:"bytes_gone,omitempty"`
}

// Earlier is what an earlier case of the request did.
type Earlier struct {
	Case      string `json:"case"`
	Deleted   int    `json:"deleted"`
	Rewritten int    `json:"rewritten"`
}

// Controller is the company that is responsible for the data, and how to contact it.
type Controller struct {
	Name    string `json:"name"`
	Contact string `json:"contact"`
}

// ReceiptDestination says what was done in one destination and how it was checked.
type ReceiptDestination struct {
	Destination
	Kind   string `json:"kind"`
	Checks Checks `json:"checks"`
	// Calls are the calls made to a service, and its answers. A service has these instead of
	// Checks.
	Calls []Call `json:"calls,omitempty"`
	// Summary describes the counts and the checks in plain words.
	Summary string `json:"summary"`
}

// Call counts the times that a service gave one answer.
type Call struct {
	// Action is check or delete.
	Action string `json:"action"`
	// Answer is "present" or "absent" for a check, and "deleted", "absent" or "refused" for a
	// delete. For both, it can also be "accepted" (not done yet) or "failed".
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
	// VectorsRecalled counts the erased vectors that were used as search queries, to check that
	// they find no erased record. VectorsCompared counts the rewritten records whose vector was
	// checked.
	VectorsRecalled int `json:"vectors_recalled"`
	VectorsCompared int `json:"vectors_compared"`
	// Control says whether a sample of other people's records, taken before deleting, was still
	// there afterwards: "intact", "lost" or "no_control".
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
	// Reviewer is "policy" if the request itself gave the decision, and "policy: NAME" if the
	// config did.
	Reviewer string `json:"reviewer"`
	// Authenticated is false if the reviewer only gave a name, and did not sign in.
	Authenticated bool     `json:"authenticated"`
	Decision      Decision `json:"decision"`
	Items         int      `json:"items"`
	AcceptRisk    bool     `json:"accept_risk,omitempty"`
}

// Exception says where data about the erased customer may remain, and why.
type Exception struct {
	Kind        ExceptionKind `json:"kind"`
	Destination string        `json:"destination,omitempty"`
	Name        string        `json:"name,omitempty"`
	Count       int           `json:"count,omitempty"`
	// Until is when a retained copy expires or a hold is reviewed.
	Until time.Time `json:"until,omitzero"`
	// Ground is the legal reason for keeping the data, and Fields lists what stays of a retained
	// row.
	Ground string `json:"ground,omitempty"`
	Fields string `json:"fields,omitempty"`
	// Text is the whole exception as a sentence.
	Text string `json:"text"`
}

// ExceptionKind is the category of an exception, which is a caveat listed on the receipt. docs/guarantees.md explains each.
type ExceptionKind string

// The kinds of exception that a receipt can list.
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
