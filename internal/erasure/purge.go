package erasure

import "time"

// PurgeWorkflow is the name of the workflow that clears erased bytes from the stores' files.
const PurgeWorkflow = "PurgeWorkflow"

// PurgeRequest is the input of PurgeWorkflow.
type PurgeRequest struct {
	// Destinations are those to purge, with "casefile" for Unrecall's own database. None means all of them.
	Destinations []string `json:"destinations,omitempty"`
	DryRun       bool     `json:"dry_run,omitempty"`
}

// BytesState says whether a store's files still hold erased bytes.
type BytesState string

// The states of a store's files.
const (
	Clean     BytesState = "clean"
	Remains   BytesState = "remains"
	Unchecked BytesState = "unchecked"
)

// Purge is what a purge did and found. It is an entry of the audit log, and holds no personal data.
type Purge struct {
	Format int       `json:"format"`
	ID     string    `json:"purge"`
	At     time.Time `json:"at"`
	DryRun bool      `json:"dry_run,omitempty"`

	Destinations []Purged `json:"destinations"`
	Casefile     *Purged  `json:"casefile,omitempty"`
}

// Purged is the result of a purge in one store.
type Purged struct {
	Name  string     `json:"name"`
	State BytesState `json:"state"`
	// Files counts the files that still hold erased bytes, and Searched counts all files that were
	// read.
	Files    int `json:"files"`
	Searched int `json:"searched"`
	// Cases counts the cases that this purge covers: those whose bytes no earlier purge confirmed
	// gone.
	Cases int `json:"cases"`
	// Steps lists the first 100 compaction steps. StepCount and Bytes are the totals for all steps.
	Steps     []PurgeStep `json:"steps,omitempty"`
	StepCount int         `json:"step_count,omitempty"`
	Bytes     int64       `json:"bytes,omitempty"`
	// Problems say why the state is not clean, and what the operator can do.
	Problems []string `json:"problems,omitempty"`
	// Gone lists the cases whose bytes were confirmed gone. It is set only in the audit log's
	// entry.
	Gone []string `json:"gone,omitempty"`
	// Paths lists the first files that still hold erased bytes. A path can contain a person's name,
	// so it is set only for the output of `starter purge`.
	Paths []string `json:"paths,omitempty"`
}

// PurgeStep is one part of a store that is compacted.
type PurgeStep struct {
	What  string `json:"what"`
	Lock  string `json:"lock"`
	Bytes int64  `json:"bytes"`
}

// Stores returns the destinations and then the casefile.
func (p *Purge) Stores() (all []*Purged) {
	for i := range p.Destinations {
		all = append(all, &p.Destinations[i])
	}
	if p.Casefile != nil {
		all = append(all, p.Casefile)
	}
	return all
}
