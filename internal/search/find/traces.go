package find

import (
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/record"
)

// Traces are what a closed case and its rechecks did in one collection.
type Traces struct {
	// byRef has the versions of each record, oldest first. Most have one.
	byRef map[keyring.Digest][]versionTrace
	// byVersion is for graphs, whose records get new ids when they are restored.
	byVersion map[keyring.Digest]plan.Trace
	// sources are the deleted records of the collection's source.
	sources map[keyring.Digest]bool
}

type versionTrace struct {
	version keyring.Digest
	plan.Trace
}

// Add notes what was done with one version of a record. If that version is added twice, the later trace counts.
func (t *Traces) Add(ref, version keyring.Digest, trace plan.Trace) {
	if t.byRef == nil {
		t.byRef, t.byVersion = map[keyring.Digest][]versionTrace{}, map[keyring.Digest]plan.Trace{}
	}
	t.byRef[ref] = append(t.byRef[ref], versionTrace{version, trace})
	if t.byVersion[version].Action != plan.Keep { // never overwrite Keep: an identical record was someone else's
		t.byVersion[version] = trace
	}
}

// AddSource notes that a record of the collection's source was deleted.
func (t *Traces) AddSource(ref keyring.Digest) {
	if t.sources == nil {
		t.sources = map[keyring.Digest]bool{}
	}
	t.sources[ref] = true
}

// Refs visits the digests of the records that have a trace, and of the deleted sources.
func (t Traces) Refs(visit func(keyring.Digest)) {
	for ref := range t.byRef {
		visit(ref)
	}
	for ref := range t.sources {
		visit(ref)
	}
}

// SourceRefs returns the digests of a record's sources, assuming that its links hold the sources' own keys.
func SourceRefs(key keyring.Key, c *config.Collection, r *adapters.Record) (refs []keyring.Digest) {
	for _, source := range c.Sources {
		for _, value := range record.SourceKeys(r, source) {
			refs = append(refs, record.Ref(key, source.Of, value))
		}
	}
	return refs
}

func (t Traces) has(key keyring.Key, c *config.Collection, r *adapters.Record) bool {
	return t.byRef != nil && t.byRef[record.Ref(key, c, r.Key)] != nil || t.orphaned(key, c, r)
}

func (t Traces) orphaned(key keyring.Key, c *config.Collection, r *adapters.Record) bool {
	return t.sources != nil && slices.ContainsFunc(SourceRefs(key, c, r), func(ref keyring.Digest) bool { return t.sources[ref] })
}

// trace returns what an earlier case did to a record, if the record is back exactly as it was. Keys get
// reused, so it must also be unlikely that another customer's record would be identical.
func (s *Search) trace(r *adapters.Record, ref, version keyring.Digest, f *plan.Facts) *plan.Trace {
	c := s.Collection
	graph, certain := c.Layer == config.Node || c.Layer == config.Edge, f.Owned || f.Certain || f.IsSubject
	trace, found := plan.Trace{}, false
	for _, t := range s.Traces.byRef[ref] {
		if t.version == version {
			trace, found = t.Trace, true
		}
	}
	if graph && certain && !found {
		trace, found = s.Traces.byVersion[version]
	}
	switch {
	case !found || trace.Action == plan.Keep || f.Owned:
	case graph && s.Party.ID == "" && len(s.Party.Emails) == 0:
		found = false // only the name matches, so the node may be a new customer's: ignore the earlier case's result
	case certain || len(f.Forms) > 0:
	case c.Layer == config.Edge:
		found = record.Main(r, c, nil) != "" // count only the main text, since an edge's other texts may be mere attributes
	case graph || len(c.Sources) > 0:
		found = len(record.Texts(r, c)) > 0
	}
	if !found {
		return nil
	}
	return &trace
}
