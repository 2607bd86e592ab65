// Package plan decides what becomes of each item in a manifest. It does no I/O.
package plan

import (
	"cmp"

	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/plan/finding"
)

// Item is one version of one record in a case's manifest.
type Item struct {
	N           int
	Destination string
	Collection  string
	Layer       config.Layer
	// Ref and Version are keyed digests of where the record is and of what it held.
	// Expected is the version that a rewrite gives it.
	Ref, Version, Expected keyring.Digest
	// Pass is the pass that first found the item, and Seen the last one that did.
	Pass, Seen int
	// Intended is true once its deletion or rewrite has been begun, so that a retry knows its own work.
	Intended bool
	// Reused is true if another record has taken its key since it was deleted.
	Reused bool
	// Rebuilt is true if this version is the result of rebuilding it, by this case or another, or was a copy until an edit.
	Rebuilt bool

	Facts Facts
	Verdict
	Review
}

// Verdict is what the plan made of an item.
type Verdict struct {
	State State `json:"state"`
	// Class is empty for a record that is only next to an item, such as an edge of a mixed node.
	Class  erasure.Class `json:"class"`
	Action Action        `json:"action"`
	// Findings are what the class and the action rest on. Why holds reason codes, which only explain.
	Findings finding.Set `json:"findings"`
	Why      []string    `json:"why"`
	// Lead is the item whose class or decision this one follows, or 0. Parents are its sources in the manifest, or the node that an edge goes with.
	Lead    int   `json:"lead"`
	Parents []int `json:"parents"`
	// Targets are the items that it points to or holds the keys of, and that are going.
	Targets []int `json:"targets"`
	// Round is the round of planning in which it began to wait or became ready.
	Round int `json:"round"`
}

// Review is what was decided about an item.
type Review struct {
	Decision      erasure.Decision `json:"decision"`
	DecidedBy     string           `json:"decided_by"`
	Authenticated bool             `json:"authenticated"`
	AcceptRisk    bool             `json:"accept_risk"`
	// Reworded is true if the reviewer gave their own text.
	Reworded bool `json:"-"`
	// Empty is true if a rewrite would leave nothing, so that the record is deleted instead.
	Empty bool `json:"empty"`
	// Refusal says why the last decision, or the deletion, could not be carried out.
	Refusal string `json:"refusal"`
}

// Action is what is done to a record.
type Action string

// The actions.
const (
	Delete    Action = "delete"
	Redact    Action = "redact"
	Anonymize Action = "anonymize"
	Shell     Action = "shell"  // redact, and stay even if nothing is left
	Clear     Action = "clear"  // lose the references to the subject, and nothing else
	Retain    Action = "retain" // be emptied but for what the law wants kept
	// Keep stands in a trace for a record that was left alone.
	Keep Action = "keep"
)

// Rewrites reports whether the record stays, changed.
func (a Action) Rewrites() bool { return a != "" && a != Delete && a != Keep }

// decision is the one that leads to the action.
func (a Action) decision() erasure.Decision {
	switch a {
	case Shell, Clear:
		return erasure.Redact
	case Retain:
		return erasure.Delete
	}
	return erasure.Decision(a)
}

// Own reports whether the record is the subject's own, a text about them or a note on a record of theirs, so that every sentence of it is theirs.
func (it *Item) Own() bool { return it.ownWith(it.Findings) }

func (it *Item) ownWith(is finding.Set) bool {
	f := &it.Facts
	return is.Any(finding.OwnWords|finding.Note|finding.LastHolder) || f.Authored || f.About || f.Owned && !f.OtherOwner && !is.Any(finding.OtherOwner)
}

// Likely reports whether more than a likeness of names ties an uncertain record to the subject.
func (it *Item) Likely() bool {
	return it.Facts.Owned || it.has(finding.OwnWords|finding.HoldsKey|finding.Note|finding.LastHolder|finding.Unmapped)
}

// onlyTied reports whether nothing but a key or a link says whose the record is, so that redaction leaves nothing of it.
func (it *Item) onlyTied() bool {
	return it.has(finding.HoldsKey) && it.has(finding.OwnWords) && !it.Facts.Serves || it.has(finding.LastHolder|finding.SourceGone)
}

// IsEcho reports whether the item waits for its echoes or copies, and would not otherwise be mixed.
func (it *Item) IsEcho() bool {
	return it.Class == erasure.Uncertain && it.has(finding.Echo|finding.Copy) && !it.has(finding.Unmapped|finding.Apart)
}

// OnlyEchoes reports whether its echoes are all that it waits for.
func (it *Item) OnlyEchoes() bool {
	return it.Findings&^(finding.Copy|finding.Unread|finding.Misread) == finding.Echo
}

// Conversation tells the item's conversation from every other. It is empty if there is none.
func (it *Item) Conversation() string {
	if len(it.Facts.Conversations) == 0 {
		return ""
	}
	return it.Facts.Space + "\x00" + it.Facts.Conversations[0]
}

func (it *Item) has(is finding.Set) bool { return it.Findings.Any(is) }

func (it *Item) waits() bool { return it.State == Waiting || it.State == Following }

// unsettled reports whether it is still open what becomes of the record.
func (it *Item) unsettled() bool { return it.waits() || it.State == Changed }

// acts reports whether the item is, or has been, deleted or rewritten.
func (it *Item) acts() bool { return it.Action != "" && it.State != Changed && it.State != Held }

func (it *Item) deleted() bool { return it.acts() && it.Action == Delete }

// Head is the number of the item that decides for this one: its lead, or itself.
func (it *Item) Head() int { return cmp.Or(it.Lead, it.N) }

// Bounce sends a decided item back to review, with the reason.
func (it *Item) Bounce(reason string) {
	it.Move(Bounced)
	it.Review, it.Action = Review{Refusal: reason}, ""
}

// CollectionRef names the item's collection as destination/name.
func (it *Item) CollectionRef() string { return it.Destination + "/" + it.Collection }
