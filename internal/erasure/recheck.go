package erasure

import "time"

// RecheckWorkflow is the name of the workflow that searches the stores again for erased customers.
const RecheckWorkflow = "RecheckWorkflow"

// RecheckRequest is the input of RecheckWorkflow.
type RecheckRequest struct {
	// Case, if set, limits the recheck to this one erased case.
	Case string `json:"case,omitempty"`
}

// Recheck is the record of one recheck, and its entry in the audit log.
type Recheck struct {
	Format int `json:"format"`
	// ID is the recheck's workflow id.
	ID string    `json:"recheck"`
	At time.Time `json:"at"`
	// Rechecked counts the erased cases that were checked, and Searched counts the records that
	// were read.
	Rechecked int `json:"rechecked"`
	Searched  int `json:"searched"`
	// Returned lists the cases whose subject has come back.
	Returned []Returned `json:"returned"`
	// Failed lists the destinations that did not answer, and Unsearched those that no recheck can
	// search.
	Failed     []Attention `json:"failed,omitempty"`
	Unsearched []string    `json:"unsearched,omitempty"`
}

// Returned says that data erased by the case Of has come back. Case is the new case that erases it
// again.
type Returned struct {
	Of   string `json:"of"`
	Case string `json:"case"`
	Hits int    `json:"hits"`
}

// Release is the audit log's entry for the release of legal holds.
type Release struct {
	Format int       `json:"format"`
	Case   string    `json:"release"`
	At     time.Time `json:"at"`
	By     string    `json:"by"`
	Items  []string  `json:"items"`
}

// Closing is the audit log's entry for a request that a person closed without carrying it out.
type Closing struct {
	Format  int      `json:"format"`
	Request string   `json:"closed_request"`
	Cases   []string `json:"cases"`
	Closure
}
