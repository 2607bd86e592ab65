package find

import (
	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/record"
)

// Traces are what a closed case and its rechecks did in one collection.
type Traces struct {
	byRef map[keyring.Digest]map[keyring.Digest]plan.Trace
	// byVersion serves graphs, whose records come back under new ids.
	byVersion map[keyring.Digest]plan.Trace
}

// Add notes what was done with one version of a record. The last word on it counts.
func (t *Traces) Add(ref, version keyring.Digest, trace plan.Trace) {
	if t.byRef == nil {
		t.byRef, t.byVersion = map[keyring.Digest]map[keyring.Digest]plan.Trace{}, map[keyring.Digest]plan.Trace{}
	}
	if t.byRef[ref] == nil {
		t.byRef[ref] = map[keyring.Digest]plan.Trace{}
	}
	t.byRef[ref][version] = trace
	if t.byVersion[version].Action != erasure.Keep { // if any record like it was someone else's, this one may be
		t.byVersion[version] = trace
	}
}

// Refs visits the digests of the records that have a trace.
func (t Traces) Refs(visit func(keyring.Digest)) {
	for ref := range t.byRef {
		visit(ref)
	}
}

func (t Traces) has(key keyring.Key, c *config.Collection, r *adapters.Record) bool {
	return t.byRef != nil && t.byRef[record.Ref(key, c, r.Key)] != nil
}

// of returns the trace of a record that is back as it was.
func (t Traces) of(c *config.Collection, r *adapters.Record, ref, version keyring.Digest, certain bool) *plan.Trace {
	trace, found := t.byRef[ref][version]
	if graph := c.Layer == config.Node || c.Layer == config.Edge; graph && certain && !found {
		trace, found = t.byVersion[version]
	} else if graph && !certain && found && trace.Action != erasure.Keep {
		// A graph reuses ids, so a bare node or edge of someone else's can look just the same.
		found = len(record.Texts(r, c)) > 0 && (c.Layer == config.Node || record.Main(r, c, nil) != "")
	}
	if !found {
		return nil
	}
	return &trace
}
