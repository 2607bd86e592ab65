package receipt

import (
	"fmt"
	"slices"
	"strings"

	stores "unrecall/adapters/all"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
)

// Finish completes a receipt whose counts are filled in. It sets the final state, and adds the
// summaries and notes.
func Finish(r *erasure.Receipt, cfg *config.Config) {
	// Drop the receipt's "unverified" exceptions that were predicted from the config. The loop below adds those that
	// really apply.
	if r.State != erasure.Planned {
		r.Exceptions = slices.DeleteFunc(r.Exceptions, func(e erasure.Exception) bool { return e.Kind == erasure.Unverified })
	}
	words := map[string]string{}
	for i := range r.Destinations {
		d := &r.Destinations[i]
		known := cfg.Destination(d.Name)
		if known == nil {
			continue
		}
		if d.Kind, d.Destination = known.Kind, Counted(cfg, d.Destination); known.Service() {
			d.Checks, words[d.Name] = erasure.Checks{}, onWord(r, *d, known)
		}
		if words[d.Name] != "" {
			r.Exceptions = slices.DeleteFunc(r.Exceptions, func(e erasure.Exception) bool { return e.Kind == erasure.Uneditable && e.Destination == d.Name })
			r.Exceptions = append(r.Exceptions, unverified(d.Name, words[d.Name]+"."))
		} else if known.Service() && d.State == erasure.Verified && len(d.Calls) == 0 && (known.Unverified || r.Scope != nil) {
			if words[d.Name] = "not asked"; r.Scope == nil {
				r.Exceptions = append(r.Exceptions, erasure.Exception{Kind: erasure.Uneditable, Destination: d.Name, Text: d.Name + " was not asked."})
			}
		}
	}
	r.State, r.Why = Final(r)
	r.Controller, r.DigestsUntil = erasure.Controller(cfg.Controller), r.ClosedAt.Add(cfg.Limits.KeepDigests)
	for i := range r.Destinations {
		d := &r.Destinations[i]
		if d.State == erasure.Verified && words[d.Name] != "" {
			d.State, d.Problems = erasure.Inconclusive, []string{words[d.Name]}
		}
		if d.State == erasure.Skipped {
			r.Exceptions = append(r.Exceptions, erasure.Exception{Kind: erasure.NotSearched, Destination: d.Name,
				Text: d.Name + " was skipped on request, and may still hold the subject."})
		}
		switch {
		case d.Kind == "manual" && MarkedDone(r.Acts, d.Name) != nil:
			d.Summary = "A manual step, " + words[d.Name] + "."
		case d.Kind == "manual":
			d.Summary = "A manual step, which nobody marked done in this case."
		case outside(*d) && d.State == erasure.Verified:
			d.Summary = asked(*d) + " Unrecall saw none of its records, so that is the service's own word."
		case outside(*d):
			d.Summary = asked(*d) + " " + checked(d)
		default:
			d.Summary = done(d, r.State) + " " + checked(d)
		}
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
	case d.Found == 0 && d.Checks.Searched == 0 && state == erasure.Refused:
		return "It was not searched."
	case d.Found == 0 && (d.State == erasure.Pending || d.State == erasure.Failed) && state != erasure.Planned:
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
	if r.Scope != nil && !r.Scope.Expired && r.State != erasure.Refused {
		all = append(all, "The search went by declared links and by words, in the owner's records, their conversations and records that nobody owns. "+
			"The same thing in wholly other words may remain.")
	}
	if slices.ContainsFunc(r.Destinations, func(d erasure.ReceiptDestination) bool { return !outside(d) && d.Deleted+d.Rewritten > 0 }) {
		all = slices.Insert(all, 0, bytesStay)
	}
	for _, d := range r.Destinations {
		if note := stores.Driver(d.Kind).Note; note != "" && d.Deleted+d.Rewritten > 0 {
			all = append(all, d.Name+": "+note)
		}
	}
	switch {
	case r.State == erasure.Planned:
		all = append(all, "This was a dry run. Its manifest stays sealed in the casefile for 24 hours, or until the subject is erased, and the subject's details until the request ends.")
	case (r.State == erasure.Cancelled || r.State == erasure.Refused) && r.Closure == nil:
		all = append(all, "The subject's details stay sealed in the casefile until the request is carried out or closed.")
	case r.State == erasure.Incomplete:
		all = append(all, "The manifest stays sealed in the casefile until the case is finished or given up.")
	case r.State == erasure.ErasedWithExceptions && slices.ContainsFunc(r.Exceptions, func(e erasure.Exception) bool { return e.Kind == erasure.OnHold }):
		all = append(all, "The request, the directory, the keys of the manifest and the text of the held items stay sealed in the casefile until the holds are released and the erasure resumes.")
	}
	return all
}
