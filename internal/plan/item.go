// Package plan decides what happens to each item in a manifest, from the facts that the search gathered. It
// does no I/O, and does not depend on the search packages.
package plan

import (
	"cmp"
	"slices"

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
	// Ref and Version are keyed digests of the record's location and of its content. Expected is the version
	// after a rewrite.
	Ref, Version, Expected keyring.Digest
	// Pass is the pass that first found the item, and Seen the last one that did.
	Pass, Seen int
	// Intended is true once the deletion or rewrite has started, so that a retry can recognize its own
	// changes.
	Intended bool
	// Reused is true if another record has taken the key since this record was deleted.
	Reused bool
	// Rebuilt is true if this version was rebuilt from its source by any case, or was a copy of its source
	// before an edit.
	Rebuilt bool

	Facts Facts
	Verdict
	Review
}

// Verdict is the plan's result for an item.
type Verdict struct {
	State State `json:"state"`
	// Class is empty for a record that is only linked to an item, such as an edge of a mixed node.
	Class  erasure.Class `json:"class"`
	Action Action        `json:"action"`
	// Findings are the basis for the class and the action. Why holds reason codes, which are only for
	// display.
	Findings finding.Set `json:"findings"`
	Why      []string    `json:"why"`
	// Lead is the item whose class or decision this one follows, or 0. Parents are this item's sources in the
	// manifest, or, for an edge, the node that it is deleted with.
	Lead    int   `json:"lead"`
	Parents []int `json:"parents"`
	// Targets are the items being erased that this record points to or holds the keys of.
	Targets []int `json:"targets"`
	// Round is the planning round in which the item started waiting or became ready.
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

// Standing is all that planning and reviews can change in an item.
type Standing struct {
	Verdict
	Review
}

// Standing returns a copy of the item's verdict and review.
func (it *Item) Standing() *Standing { return &Standing{it.Verdict, it.Review} }

// Stands reports whether the item has this verdict and review.
func (it *Item) Stands(s *Standing) bool {
	return it.Review == s.Review && it.HasVerdict(&s.Verdict)
}

// HasVerdict reports whether the item has this verdict.
func (it *Item) HasVerdict(w *Verdict) bool {
	v := &it.Verdict
	return v.State == w.State && v.Class == w.Class && v.Action == w.Action && v.Findings == w.Findings && v.Lead == w.Lead && v.Round == w.Round &&
		slices.Equal(v.Why, w.Why) && slices.Equal(v.Parents, w.Parents) && slices.Equal(v.Targets, w.Targets)
}

// Action is what is done to a record.
type Action string

// The actions.
const (
	Delete    Action = "delete"
	Redact    Action = "redact"
	Anonymize Action = "anonymize"
	Shell     Action = "shell"  // redact, but keep the record even if nothing is left
	Clear     Action = "clear"  // remove only the references to the subject
	Retain    Action = "retain" // empty the record except for what the law requires
	// Keep is used only in a trace, for a record that was left alone.
	Keep Action = "keep"
)

// Rewrites reports whether the action edits the record, instead of deleting it or keeping it as it is.
func (a Action) Rewrites() bool { return a != "" && a != Delete && a != Keep }

// decision returns the reviewer's decision that leads to the action.
func (a Action) decision() erasure.Decision {
	switch a {
	case Shell, Clear:
		return erasure.Redact
	case Retain:
		return erasure.Delete
	}
	return erasure.Decision(a)
}

// Own reports whether every sentence of the record counts as the subject's. That is true for the subject's
// own record, a text about the subject, and a note on one of the subject's records.
func (it *Item) Own() bool { return it.ownWith(it.Findings) }

func (it *Item) ownWith(is finding.Set) bool {
	f := &it.Facts
	return is.Any(finding.OwnWords|finding.Note|finding.LastHolder) || f.Authored || f.About || f.Owned && !f.OtherOwner && !is.Any(finding.OtherOwner)
}

// Likely reports whether an uncertain record is linked to the subject by more than a similar name.
func (it *Item) Likely() bool {
	return it.Facts.Owned || it.has(finding.OwnWords|finding.HoldsKey|finding.Note|finding.LastHolder|finding.Unmapped)
}

// onlyTied reports whether only a key or link shows that the record is the subject's. Redaction then leaves
// nothing.
func (it *Item) onlyTied() bool {
	return it.has(finding.HoldsKey) && it.has(finding.OwnWords) && !it.Facts.Serves || it.has(finding.LastHolder|finding.SourceGone)
}

// IsEcho reports whether the item waits for review because it repeats the subject's words (echoes or copies), and its class is not mixed.
func (it *Item) IsEcho() bool {
	return it.Class == erasure.Uncertain && it.has(finding.Echo|finding.Copy) && !it.has(finding.Unmapped|finding.Apart)
}

// OnlyEchoes reports whether echoes (clauses that repeat the subject) are the only reason why the item waits.
func (it *Item) OnlyEchoes() bool {
	return it.Findings&^(finding.Copy|finding.Unread|finding.Misread) == finding.Echo
}

// Conversation returns a unique key for the item's conversation, or "" if it has none.
func (it *Item) Conversation() string {
	if len(it.Facts.Conversations) == 0 {
		return ""
	}
	return it.Facts.Space + "\x00" + it.Facts.Conversations[0]
}

func (it *Item) has(is finding.Set) bool { return it.Findings.Any(is) }

func (it *Item) waits() bool { return it.State == Waiting || it.State == Following }

// unsettled reports whether the record's outcome is still undecided.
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
