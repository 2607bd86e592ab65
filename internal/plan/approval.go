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

// Unreviewed counts the records that a plan would delete with no person's decision.
type Unreviewed struct {
	total int
	each  map[string]int // by destination/name, except in caches
}

// Add counts planned items. They must include every item that one of them follows.
func (u *Unreviewed) Add(items []*Item) {
	byPerson := map[int]bool{}
	for _, it := range items {
		byPerson[it.N] = it.Decision != "" && !erasure.Automatic(it.DecidedBy)
	}
	if u.each == nil {
		u.each = map[string]int{}
	}
	for _, it := range items {
		if it.State != Ready && it.State != Deferred || it.Action != Delete && it.Action != Retain || byPerson[it.Head()] || it.Facts.Flush {
			continue
		}
		u.total++
		if it.Layer != config.Cache {
			u.each[it.CollectionRef()]++
		}
	}
}

// Large returns why the plan needs approval, or "". sizes holds the number of records in each collection that
// was read whole, by destination/name.
func (u *Unreviewed) Large(sizes map[string]int, approveAbove int) string {
	if u.total > approveAbove {
		return fmt.Sprintf("%d records would be deleted unreviewed, and the limit is %d", u.total, approveAbove)
	}
	for _, name := range slices.Sorted(maps.Keys(u.each)) {
		if size := sizes[name]; size >= halfAppliesFrom && u.each[name]*2 > size {
			return fmt.Sprintf("%d of the %d records in %s would be deleted unreviewed", u.each[name], size, name)
		}
	}
	return ""
}
