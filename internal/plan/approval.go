package plan

import (
	"fmt"
	"maps"
	"slices"

	"unrecall/internal/config"
	"unrecall/internal/erasure"
)

// halfAppliesFrom is the smallest collection for which deleting over half of the records needs approval.
const halfAppliesFrom = 1000

// Large returns why a plan needs approval, or "". sizes holds the number of records in each collection that
// was read whole, by destination/name.
func Large(items []*Item, sizes map[string]int, approveAbove int) string {
	byPerson := map[int]bool{}
	for _, it := range items {
		byPerson[it.N] = it.Decision != "" && !erasure.Automatic(it.DecidedBy)
	}
	total, each := 0, map[string]int{}
	for _, it := range items {
		if it.State != Ready && it.State != Deferred || it.Action != Delete && it.Action != Retain || byPerson[it.Head()] || it.Facts.Flush {
			continue
		}
		total++
		if it.Layer != config.Cache {
			each[it.Destination+"/"+it.Collection]++
		}
	}
	if total > approveAbove {
		return fmt.Sprintf("%d records would be deleted unreviewed, and the limit is %d", total, approveAbove)
	}
	for _, name := range slices.Sorted(maps.Keys(each)) {
		if size := sizes[name]; size >= halfAppliesFrom && each[name]*2 > size {
			return fmt.Sprintf("%d of the %d records in %s would be deleted unreviewed", each[name], size, name)
		}
	}
	return ""
}
