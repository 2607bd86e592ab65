package receipt

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"unrecall/internal/erasure"
)

// Date formats a day, in the time's own zone.
func Date(t time.Time) string { return t.Format("2 January 2006") }

// Moment formats a time to the minute, in UTC.
func Moment(t time.Time) string { return t.UTC().Format("2 January 2006, 15:04 UTC") }

func total(r *erasure.Receipt) (t erasure.Destination) {
	for _, d := range r.Destinations {
		t.Found, t.Deleted, t.Rewritten, t.Kept = t.Found+d.Found, t.Deleted+d.Deleted, t.Rewritten+d.Rewritten, t.Kept+d.Kept
		t.Held, t.Absent, t.Left = t.Held+d.Held, t.Absent+d.Absent, t.Left+d.Left
		t.Cleared, t.Retained = t.Cleared+d.Cleared, t.Retained+d.Retained
	}
	return t
}

// Headline gives a receipt's outcome as a title and a sentence, and says whether the request was met.
func Headline(r erasure.Receipt) (title, meaning string, met bool) {
	t, each, looked := total(&r), "Each system below", "searched"
	if slices.ContainsFunc(r.Destinations, outside) {
		each, looked = "Each system below that Unrecall can read", "searched or asked"
	}
	switch untouched := t.Deleted+t.Rewritten == 0 && len(r.Earlier) == 0; {
	case r.Scope != nil && r.State.Verified() && untouched:
		return "Nothing changed", each + " was searched for " + Asked(r.Scope) + ". No record was deleted or rewritten.", true
	case r.Scope != nil && r.State == erasure.Erased:
		return "Forgotten", each + " was rid of " + Asked(r.Scope) + " and of what derives from that, and was checked afterwards.", true
	case r.Scope != nil && r.State == erasure.ErasedWithExceptions:
		return "Forgotten, with exceptions", each + " was rid of " + Asked(r.Scope) + ". Some of it may remain where the exceptions say.", true
	case r.State == erasure.NothingFound && len(r.Exceptions) == 0:
		return "Nothing found", "Each system below was " + looked + " for the subject as described in the request. Nothing matched, so nothing was deleted.", false
	case r.State.Erased() && untouched && t.Found == 0 && slices.ContainsFunc(r.Acts, func(a erasure.Act) bool { return a.Kind == erasure.DidStep }):
		return "Done by hand", "Each step below was marked done. Unrecall could check none of them.", true
	case r.State.Verified() && untouched && t.Found == 0:
		return "Nothing found, with exceptions", "Nothing matched in what was " + looked + ". The subject may remain where the exceptions below say.", false
	case r.State == erasure.ErasedWithExceptions && untouched:
		return "Nothing changed, with exceptions", "No record was deleted or rewritten. The subject may remain where the exceptions below say.", true
	case r.State == erasure.Erased && untouched:
		return "Nothing needed changing", "What matched was judged not to be about the subject, or had already gone.", true
	case r.State == erasure.Erased:
		return "Erased", "The subject was erased from each system below that held them, and each was checked afterwards.", true
	case r.State == erasure.ErasedWithExceptions:
		return "Erased, with exceptions", "What was found of the subject was dealt with as below. They may remain where the exceptions say.", true
	case r.State == erasure.Planned:
		return "Dry run: nothing was erased", "This run only worked out what an erasure would do. It changed nothing.", false
	case r.State == erasure.Incomplete:
		return "Not complete", "Something on the subject is left, or could not be checked. This is not evidence of a finished erasure.", false
	case r.State == erasure.Cancelled:
		return "Cancelled", "The erasure was stopped on request. The figures count what had gone by then; the rest remains.", false
	case r.State == erasure.Refused:
		return "Refused: nothing was erased", "The request was refused, and nothing was changed.", false
	}
	return string(r.State), "", false
}

// Summary returns plain sentences on what happened to the records, and who did what.
func Summary(r erasure.Receipt) (lines []string) {
	gone := "the subject"
	if r.Scope != nil {
		gone, lines = "what is forgotten", []string{ScopeLine(r.Scope)}
	}
	seen := r
	seen.Destinations = slices.DeleteFunc(slices.Clone(r.Destinations), outside)
	if t := total(&seen); r.State == erasure.Planned && len(seen.Destinations) > 0 {
		lines = append(lines, "The search found "+Count(t.Found, "record")+".")
	} else if t.Found > 0 {
		var parts []string
		for _, part := range []struct {
			n    int
			fate string
		}{
			{t.Deleted, "deleted"}, {t.Rewritten - t.Cleared - t.Retained, "rewritten to take " + gone + " out"}, {t.Cleared, "cleared of a reference to " + gone},
			{t.Retained, "emptied but for what the law wants kept"}, {t.Kept, "left unchanged"}, {t.Held, "under a legal hold"},
			{t.Absent, "removed by someone else first"}, {t.Left, "not dealt with"},
		} {
			if part.n > 0 {
				parts = append(parts, fmt.Sprintf("%d %s", part.n, part.fate))
			}
		}
		lines = append(lines, "The search found "+Count(t.Found, "record")+": "+strings.Join(parts, "; ")+".")
	}
	for _, d := range r.Destinations {
		if d.Kind == "http" {
			lines = append(lines, d.Name+" is a service of its own. "+asked(d))
		}
	}
	for _, e := range r.Earlier {
		lines = append(lines, fmt.Sprintf("Before this, case %s of the same request deleted %s and rewrote %d.", e.Case, Count(e.Deleted, "record"), e.Rewritten))
	}
	if r.Closure != nil {
		lines = append(lines, Closed(*r.Closure))
	}
	if e := r.Extension; e != nil {
		line := fmt.Sprintf("On %s, %s moved the due date from %s to %s", Moment(e.At), actor(e.Actor), Date(e.FirstDue), Date(r.DueAt))
		if e.Late() {
			line += ", when it had already passed"
		}
		lines = append(lines, line+". The reason given: "+strings.TrimSuffix(e.Reason, ".")+".")
	}
	for _, a := range r.Acts {
		what := map[erasure.ActKind]string{
			erasure.DidApprove: "approved a plan (" + a.Of + ")", erasure.DidSkip: "skipped " + a.Of, erasure.DidCancel: "cancelled the case",
			erasure.DidStep: "marked the manual step " + a.Of + " done. That is their word, and Unrecall did not check it",
		}[a.Kind]
		when := "before any record had been changed"
		if a.Changed > 0 {
			when = "after " + Count(a.Changed, "record") + " had been deleted or rewritten"
		}
		// Mention the count of changed records only for an approval. The case is paused then, so only that count is exact.
		if a.Kind != erasure.DidApprove {
			lines = append(lines, fmt.Sprintf("On %s, %s %s.", Moment(a.At), actor(a.Actor), what))
		} else {
			lines = append(lines, fmt.Sprintf("On %s, %s %s, %s.", Moment(a.At), actor(a.Actor), what, when))
		}
	}
	if r.Approved && len(r.Acts) == 0 {
		lines = append(lines, "A plan was approved; this receipt does not record by whom.")
	}
	return lines
}

// Closed says who closed a request, and why.
func Closed(c erasure.Closure) string {
	return fmt.Sprintf("On %s, %s closed the request. The reason given: %s.", Moment(c.At), actor(c.Actor), strings.TrimSuffix(c.Reason, "."))
}

// NothingFound returns the explanation that is shown for a case that found no records.
func NothingFound(s erasure.Status) string {
	text := "Nothing matched in any destination."
	if len(s.Exceptions) > 0 {
		text = "Nothing matched in what was searched, which leaves out the exceptions below."
	}
	switch {
	case s.Scope != nil:
		return "Nothing that was searched is within its scope."
	case s.Met:
		return text + " Another case has erased the subject."
	}
	return text + " Check the spelling."
}

func actor(a erasure.Actor) string {
	switch {
	case a.By == "":
		return "someone who gave no name"
	case a.Authenticated:
		return a.By + " (authenticated)"
	}
	return a.By + " (a name given, not authenticated)"
}
