package receipt

import (
	"slices"
	"strings"
	"time"

	"unrecall/internal/erasure"
)

// bytesStay is a note on receipts, which is replaced once a purge has checked the stores' files.
const bytesStay = "Deletion is logical: bytes stay in heap files and write-ahead logs until each store compacts."

// Purged returns the receipt with notes on when a purge confirmed that the erased bytes had left
// each destination's files. These notes replace bytesStay.
func Purged(r erasure.Receipt, gone map[string]time.Time) erasure.Receipt {
	if len(gone) == 0 {
		return r
	}
	r.BytesGone = gone
	var notes []string
	for _, d := range r.Destinations {
		if at, found := gone[d.Name]; found {
			notes = append(notes, "On "+Date(at.In(r.ReceivedAt.Location()))+", a search of the files of "+d.Name+" for samples of the erased bytes found them gone.")
		}
	}
	if _, rest := purged(r); rest != nil {
		notes = append(notes, "Erased bytes may stay in the files and logs of "+strings.Join(rest, ", ")+".")
	}
	r.Notes = append(notes, slices.DeleteFunc(slices.Clone(r.Notes), func(note string) bool { return note == bytesStay })...)
	return r
}

// purged returns the latest time at which a purge confirmed that erased bytes were gone. rest lists
// the changed destinations for which no purge has confirmed that.
func purged(r erasure.Receipt) (last time.Time, rest []string) {
	for _, d := range r.Destinations {
		if at, found := r.BytesGone[d.Name]; found && at.After(last) {
			last = at
		} else if !found && !outside(d) && d.Deleted+d.Rewritten > 0 {
			rest = append(rest, d.Name)
		}
	}
	return last, rest
}

// traces returns the letter's sentence on whether deleted data can remain in the stores' files.
func traces(r erasure.Receipt, day func(time.Time) string) string {
	switch last, rest := purged(r); {
	case last.IsZero():
		return "Traces of deleted data can remain in our systems' own files and logs until they are overwritten."
	case rest != nil || r.Earlier != nil: // this receipt does not show the purges of earlier cases
		return "On " + day(last) + " we searched the files and logs of some of those systems, and the deleted data had gone from them too. In the others, traces can remain until they are overwritten."
	default:
		return "On " + day(last) + " we searched those systems' own files and logs, and the deleted data had gone from them too."
	}
}
