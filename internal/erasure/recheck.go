package erasure

import "time"

// RecheckWorkflow is the workflow that looks for erased subjects again.
const RecheckWorkflow = "RecheckWorkflow"

// RecheckRequest is its input.
type RecheckRequest struct {
	// Case limits it to one erased case.
	Case string `json:"case,omitempty"`
}

// Recheck is the record of one recheck, and its entry in the audit log.
type Recheck struct {
	Format int `json:"format"`
	// ID is its workflow id.
	ID string    `json:"recheck"`
	At time.Time `json:"at"`
	// Rechecked counts the erased cases that it looked for, and Searched the records that it read.
	Rechecked int `json:"rechecked"`
	Searched  int `json:"searched"`
	// Returned lists the cases whose subject has come back.
	Returned []Returned `json:"returned"`
	// Failed lists the destinations that did not answer, and Unsearched what no recheck can look into.
	Failed     []Attention `json:"failed,omitempty"`
	Unsearched []string    `json:"unsearched,omitempty"`
}

// Returned is an erased case whose subject has come back, and the case that repairs it.
type Returned struct {
	Of   string `json:"of"`
	Case string `json:"case"`
	Hits int    `json:"hits"`
}

// Release is the audit log's entry for the end of holds.
type Release struct {
	Format int       `json:"format"`
	Case   string    `json:"release"`
	At     time.Time `json:"at"`
	By     string    `json:"by"`
	Items  []string  `json:"items"`
}

// Closing is the audit log's entry for a request that an officer closed.
type Closing struct {
	Format  int      `json:"format"`
	Request string   `json:"closed_request"`
	Cases   []string `json:"cases"`
	Closure
}
