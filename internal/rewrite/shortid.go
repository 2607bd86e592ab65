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

// sharesValue reports whether the subject's short id is in JSON that also involves another customer.
func (e Edit) sharesValue(r *adapters.Record) bool {
	return slices.ContainsFunc(r.Fields, func(f adapters.Field) bool {
		return slices.ContainsFunc(e.ShortIDsIn(e.Collection, r, &f, f.Value), func(p find.Place) bool { return p.Shared })
	})
}

// dropShortIDs removes the subject's ids that are too short for the matcher, and the personal details next to
// them. In JSON, the details and a numeric id become null.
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
		// The id was a JSON number if putting "" in its place gives valid JSON.
		if !bytes.HasSuffix(before, []byte(`"`)) && json.Valid(slices.Concat(before, []byte(`""`), after)) {
			with = "null"
		}
		cuts = append(cuts, cut{place.Start, place.End, with})
		for _, span := range place.Beside {
			// Set the values next to the id to null. A value that mentions the subject is normally left to the later redaction. But in a
			// top-level object shared with another customer, null it now, since redaction could remove the whole object.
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
