package receipt

import (
	"fmt"
	"slices"
	"strings"

	"unrecall/internal/config"
	"unrecall/internal/erasure"
)

// Finish completes a receipt that has its figures: it settles the state, and adds the summaries and notes.
func Finish(r *erasure.Receipt, cfg *config.Config) {
	r.State, r.Why = Final(r)
	r.Controller, r.DigestsUntil = erasure.Controller(cfg.Controller), r.ClosedAt.Add(cfg.Limits.KeepDigests)
	for i := range r.Destinations {
		d := &r.Destinations[i]
		if known := cfg.Destination(d.Name); known != nil {
			d.Kind = known.Kind
			if known.Unverified && d.State == erasure.Verified {
				d.State, d.Problems = erasure.Inconclusive, []string{"reported deleted, not verified"}
			}
		}
		if d.State == erasure.Skipped {
			r.Exceptions = append(r.Exceptions, erasure.Exception{Kind: erasure.NotSearched, Destination: d.Name,
				Text: d.Name + " was skipped on request, and may still hold the subject."})
		}
		d.Summary = done(d, r.State) + " " + checked(d)
	}
	r.Notes = notes(r, cfg)
	if r.Exceptions == nil {
		r.Exceptions = []erasure.Exception{}
	}
}

func done(d *erasure.ReceiptDestination, state erasure.State) string {
	switch {
	case d.State == erasure.Skipped && d.Found == 0:
		return "Skipped on request."
	case d.Found == 0 && d.State == erasure.Pending && state != erasure.Planned:
		return "Nothing had been found when the case ended."
	case d.Found == 0:
		return "Nothing was found."
	case state == erasure.Planned:
		return "Found " + Count(d.Found, "record") + ", and changed none."
	}
	parts := []string{fmt.Sprintf("deleted %d", d.Deleted)}
	for _, part := range []struct {
		n      int
		format string
	}{
		{d.Rewritten - d.Cleared - d.Retained, "rewrote %d"}, {d.Cleared, "cleared a reference in %d"}, {d.Retained, "emptied and retained %d"},
		{d.Kept, "kept %d"}, {d.Held, "held %d"}, {d.Absent, "saw %d removed by others meanwhile"}, {d.Left, "left %d"},
	} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprintf(part.format, part.n))
		}
	}
	return "Found " + Count(d.Found, "record") + "; " + strings.Join(parts, ", ") + "."
}

func checked(d *erasure.ReceiptDestination) string {
	if d.State != erasure.Verified {
		return strings.Join(append([]string{"Not verified"}, d.Problems...), ": ") + "."
	}
	c := d.Checks
	parts := []string{"searched " + Count(c.Searched, "record") + " again"}
	if c.ReadBack > 0 {
		parts = append(parts, "read "+Count(c.ReadBack, "key")+" back")
	}
	if c.VectorsRecalled > 0 {
		parts = append(parts, "queried with "+Count(c.VectorsRecalled, "erased vector")+" and got no erased record")
	}
	if c.VectorsCompared > 0 {
		parts = append(parts, "matched "+Count(c.VectorsCompared, "new vector")+" to the new text")
	}
	control := "Other people's records, noted beforehand, were still there."
	if c.Control != erasure.ControlIntact {
		control = "There was no lasting record of anyone else to use as a control."
	}
	return "To check, " + strings.Join(parts, ", ") + ". " + control
}

func notes(r *erasure.Receipt, cfg *config.Config) []string {
	all := []string{
		"This receipt covers the destinations in the config. It is evidence of what was done, and certifies no compliance.",
		fmt.Sprintf("Keyed digests of the subject's terms and of any erased records are kept for %s, to catch a restore. They are pseudonymous, as is the subject's digest here.",
			Count(days(cfg.Limits.KeepDigests), "day")),
	}
	if r.Scope != nil {
		all = append(all, ScopeLine(r.Scope))
	}
	if r.Scope != nil && !r.Scope.Expired {
		all = append(all, "The search went by declared links and by words, in the owner's records, their conversations and records that nobody owns. "+
			"The same thing in wholly other words may remain.")
	}
	if t := total(r); t.Deleted+t.Rewritten > 0 {
		all = slices.Insert(all, 0, "Deletion is logical: bytes stay in heap files and write-ahead logs until each store compacts.")
	}
	for _, d := range cfg.Destinations {
		if note := d.Driver().Note; note != "" {
			all = append(all, d.Name+": "+note)
		}
	}
	switch {
	case r.State == erasure.Planned:
		all = append(all, "This was a dry run. Its manifest stays sealed in the casefile for 24 hours, or until the subject is erased.")
	case r.State == erasure.Incomplete:
		all = append(all, "The manifest stays sealed in the casefile until the case is finished or given up.")
	case r.State == erasure.ErasedWithExceptions && slices.ContainsFunc(r.Exceptions, func(e erasure.Exception) bool { return e.Kind == erasure.OnHold }):
		all = append(all, "The request, the directory, the keys of the manifest and the text of the held items stay sealed in the casefile until the holds are released and the erasure resumes.")
	}
	return all
}
