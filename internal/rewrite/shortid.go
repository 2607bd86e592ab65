package rewrite

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/plan"
	"unrecall/internal/search/find"
)

// sharesValue reports whether the subject's short id stands in JSON that another customer has a part in.
func (e Edit) sharesValue(r *adapters.Record) bool {
	return slices.ContainsFunc(r.Fields, func(f adapters.Field) bool {
		return slices.ContainsFunc(e.ShortIDsIn(e.Collection, r, &f, f.Value), func(p find.Place) bool { return p.Shared })
	})
}

// dropShortIDs takes out the subject's ids that the matcher cannot know, and what tells of them beside one.
// In JSON, those values and a number become null.
func (e Edit) dropShortIDs(r *adapters.Record, f *adapters.Field, value []byte) []byte {
	type cut struct {
		start, end int
		with       string
	}
	var cuts []cut
	places := e.ShortIDsIn(e.Collection, r, f, value)
	for _, span := range e.DetailsIn(value, places) {
		if !e.mentions(value[span[0]:span[1]]) && e.Action != plan.Anonymize {
			cuts = append(cuts, cut{span[0], span[1], "null"})
		}
	}
	for _, place := range places {
		before, after, with := value[:place.Start], value[place.End:], "[removed]"
		// Only where a number stood does an empty string leave the JSON whole.
		if !bytes.HasSuffix(before, []byte(`"`)) && json.Valid(slices.Concat(before, []byte(`""`), after)) {
			with = "null"
		}
		cuts = append(cuts, cut{place.Start, place.End, with})
		for _, span := range place.Beside {
			// A mention may take its whole object with it later, which must not be one that is shared.
			if place.Shared && !place.Nested || !e.mentions(value[span[0]:span[1]]) {
				cuts = append(cuts, cut{span[0], span[1], "null"})
			}
		}
	}
	if len(cuts) == 0 {
		return value
	}
	slices.SortFunc(cuts, func(a, b cut) int { return cmp.Compare(a.start, b.start) })
	var left []byte
	at := 0
	for _, c := range cuts {
		if c.start >= at {
			left, at = append(append(left, value[at:c.start]...), c.with...), c.end
		}
	}
	return append(left, value[at:]...)
}
