package receipt

import (
	"slices"
	"strings"

	"unrecall/internal/erasure"
)

// Final returns a run's final state, and the reason. It is the only code that declares a case
// erased.
//
// On entry, r.State says how the steps ended: cancelled, refused or incomplete if they stopped
// early, and planned or erased if they finished. In the second case, the counts and exceptions
// decide.
func Final(r *erasure.Receipt) (erasure.State, string) {
	if r.State != erasure.Planned && !r.State.Verified() {
		return r.State, r.Why
	}
	var skipped, unfinished []string
	found, byHand := 0, len(r.Destinations) > 0
	for _, d := range r.Destinations {
		found, byHand = found+d.Found, byHand && MarkedDone(r.Acts, d.Name) != nil
		if d.State == erasure.Skipped {
			skipped = append(skipped, d.Name)
		}
		if d.State != erasure.Verified {
			unfinished = append(unfinished, d.Name+" is "+string(d.State))
		} else if fates := d.Deleted + d.Rewritten + d.Kept + d.Held + d.Absent; fates != d.Found {
			unfinished = append(unfinished, d.Name+" has "+Count(d.Found-fates, "record")+" left")
		}
	}
	switch {
	case r.State == erasure.Planned && len(skipped) > 0:
		return erasure.Incomplete, "the dry run skipped " + strings.Join(skipped, ", ")
	case r.State == erasure.Planned:
		return erasure.Planned, r.Why
	case len(unfinished) > 0:
		return erasure.Incomplete, strings.Join(unfinished, ", ")
	case found == 0 && !byHand && (len(r.Earlier) == 0 || has(r, erasure.NoID)):
		return erasure.NothingFound, ""
	case len(r.Exceptions) > 0:
		return erasure.ErasedWithExceptions, ""
	}
	return erasure.Erased, ""
}

func has(r *erasure.Receipt, kind erasure.ExceptionKind) bool {
	return slices.ContainsFunc(r.Exceptions, func(e erasure.Exception) bool { return e.Kind == kind })
}
