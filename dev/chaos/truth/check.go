package truth

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"unrecall/dev/embedder"
)

// The promises that a Violation can break.
const (
	FalseErased = `false "erased"`
	Bystander   = "bystander changed"
	WrongCount  = "count wrong"
	BrokenLog   = "audit log wrong"
	Unfinished  = "case unfinished"
	CopyKept    = "name kept"
)

// Violation is a broken promise.
type Violation struct{ Promise, Detail string }

// Case is what was seen of one case from outside.
type Case struct {
	ID, Subject string
	// Runs are its runs that ended, oldest first.
	Runs []Run
	// VerifiedFrom is when its last verification began. A write that lands later is for a recheck to find.
	VerifiedFrom time.Time
	// AtClose is what the stores held just after it closed, before an overlapping case could cover for it.
	AtClose Snapshot
	// Redone is true if a deletion of its was attempted again, or in a later run.
	Redone bool
}

// Run is one Temporal run. Ending is completed, failed or canceled.
type Run struct{ ID, Ending string }

type violations []Violation

func (v *violations) add(promise, format string, args ...any) {
	*v = append(*v, Violation{promise, fmt.Sprintf(format, args...)})
}

// Check compares the stores, once all is quiet, with the records that these cases and no others bear on.
func Check(records []*Record, cases []*Case, log Log, now Snapshot) []Violation {
	var v violations
	var subjects []string
	for _, c := range cases {
		subjects = append(subjects, c.Subject)
		if log.Last(c).ClaimsErased() {
			v.checkGone(records, c, now)
		}
	}
	for _, r := range records {
		v.checkUnharmed(r, subjects, now)
	}
	if !slices.ContainsFunc(cases, func(c *Case) bool { return log.Last(c).State == "" }) {
		for _, destination := range Destinations {
			v.checkCounts(destination, records, cases, log, now)
		}
	}
	return v
}

func (v *violations) checkGone(records []*Record, c *Case, now Snapshot) {
	if c.VerifiedFrom.IsZero() {
		v.add(FalseErased, "%s never verified", c.ID)
	}
	for _, r := range records {
		left := func(in Snapshot) bool {
			stored, present := in[r.Key]
			return present && (slices.Contains(r.GoesWith, c.Subject) && r.Landed.Before(c.VerifiedFrom) ||
				slices.ContainsFunc(r.Sentences, func(s Sentence) bool {
					return s.About == c.Subject && s.Landed.Before(c.VerifiedFrom) && strings.Contains(stored.Text, s.Text)
				}))
		}
		if left(c.AtClose) {
			v.add(FalseErased, "%s left %s: %q", c.ID, r.Key, c.AtClose[r.Key].Text)
		} else if left(now) {
			v.add(FalseErased, "%s came back after %s closed: %q", r.Key, c.ID, now[r.Key].Text)
		}
	}
}

func (v *violations) checkUnharmed(r *Record, subjects []string, now Snapshot) {
	erasing := func(customer string) bool { return slices.Contains(subjects, customer) }
	stored, present := now[r.Key]
	if !present {
		if !slices.ContainsFunc(r.GoesWith, erasing) {
			v.add(Bystander, "%s is gone: %q", r.Key, r.Text())
		}
		return
	}
	redacted, ok := r.redactedFor(stored.Text)
	if !ok || len(slices.DeleteFunc(redacted, erasing)) > 0 {
		v.add(Bystander, "%s was %q, and is %q", r.Key, r.Text(), stored.Text)
	}
	if stored.Owner != r.Owner || stored.Source != r.Source {
		v.add(Bystander, "%s had owner %q and source %q, and has %q and %q", r.Key, r.Owner, r.Source, stored.Owner, stored.Source)
	}
	if r.Kind == Object && !sameVector(stored.Vector, embedder.Vector(stored.Text)) {
		promise := Bystander
		if stored.Text != r.Text() && sameVector(stored.Vector, embedder.Vector(r.Text())) {
			promise = FalseErased
		}
		v.add(promise, "the vector of %s is not that of its text", r.Key)
	}
}

func sameVector(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return max(x-y, y-x) < 1e-5 })
}

// span is the counts that are right. For a case that overlaps no other, it is one number.
type span struct{ least, most int }

// checkCounts compares the receipts with what went and what changed, however the cases ended.
//
// Overlapping cases together count a deleted record once. The exception is a case that redid a
// deletion: if it had noted its intent and then finds the record absent, it cannot know who
// deleted it, and may count it as well. Each subject taken out of a record is a rewrite, which
// either or both of two cases for that subject may count.
func (v *violations) checkCounts(destination string, records []*Record, cases []*Case, log Log, now Snapshot) {
	var deleted, rewritten span
	var mayKeep int
	casesOf := func(customers ...string) []*Case {
		return slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool { return !slices.Contains(customers, c.Subject) })
	}
	for _, r := range records {
		if r.Kind.Destination() != destination {
			continue
		}
		stored, present := now[r.Key]
		if !present {
			deleted.least++
			deleted.most++
			if by := casesOf(r.GoesWith...); slices.ContainsFunc(by, func(c *Case) bool { return c.Redone }) {
				deleted.most += len(by) - 1
			}
			continue
		}
		redacted, _ := r.redactedFor(stored.Text)
		rewritten.least += len(redacted)
		rewritten.most += max(len(redacted), len(casesOf(redacted...)))
		if r.HandedOver { // the app may have written over a rewrite
			rewritten.most += len(cases)
		}
		// A case keeps what the app, or another case, has changed so that it no longer matches.
		if r.Lookalike || r.HandedOver || len(cases) > 1 && len(redacted) > 0 {
			mayKeep++
		}
	}
	var sum Counts
	for _, c := range cases {
		receipt := log.Last(c)
		n := receipt.In(destination)
		sum.Deleted += n.Deleted
		sum.Rewritten += n.Rewritten
		fates := n.Deleted + n.Rewritten + n.Kept + n.Absent + n.Left
		if fates != n.Found || len(cases) == 1 && n.Absent > 0 || n.Kept > mayKeep || receipt.ClaimsErased() && n.Left > 0 {
			v.add(WrongCount, "the figures of %s do not add up: %+v", c.ID, n)
		}
	}
	if sum.Deleted < deleted.least || sum.Deleted > deleted.most {
		v.add(WrongCount, "%s: %d records went, and the receipts count %d", destination, deleted.least, sum.Deleted)
	}
	if sum.Rewritten < rewritten.least || sum.Rewritten > rewritten.most {
		v.add(WrongCount, "%s: there were %d rewrites, and the receipts count %d", destination, rewritten.least, sum.Rewritten)
	}
}

// CheckStrays reports what the stores hold and nobody wrote.
func CheckStrays(records []*Record, now Snapshot) []Violation {
	written := map[Key]bool{}
	for _, r := range records {
		written[r.Key] = true
	}
	var v violations
	for key, stored := range now {
		if !written[key] {
			v.add(Bystander, "%s appeared: %q", key, stored.Text)
		}
	}
	return v
}
