package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/record"
	"unrecall/internal/stores"
)

const sampleSize = 200

// collection checks the field names in a collection's config, first against the store's schema and
// then against a sample of its records.
func (e *exam) collection(ctx context.Context, c *config.Collection) {
	if c.Layer == config.Cache && len(c.Owner)+len(c.Sources) == 0 && !c.Flush && !c.FlushUnowned {
		e.add(Warning, c.Name, "a cache can paraphrase, so this one is an exception on every receipt", "give it an `owner`, a `source` or `flush: true`")
	}
	h := e.listings[c]
	if h != nil && e.destination.Driver().Shape.Declared() && !e.declared(c, h) {
		return
	}
	if h != nil && slices.Contains(h.Key, adapters.FieldTenant) {
		e.add(OK, c.Name, "has tenants; no object was read, since that would wake the inactive ones", "")
		return
	}
	sample, err := stores.Sample(ctx, e.store, c.Name, sampleSize)
	switch {
	case err != nil:
		e.fail(c.Name, err)
	case len(sample) == 0 && h == nil && c.Optional:
		e.add(OK, c.Name, "does not exist yet, and is optional", "")
	case len(sample) == 0:
		e.add(OK, c.Name, "is empty", "")
	default:
		e.selectors(c, sample)
		for _, source := range c.Sources {
			e.source(ctx, c, source, sample)
		}
		e.vectors(ctx, c, sample)
	}
}

// declared checks that the store's schema has the fields that the config names. It returns false if
// a field is missing that an erasure needs to find records.
func (e *exam) declared(c *config.Collection, h *adapters.Listing) bool {
	// Outside SQL, a collection may get a field only when a record has it, so an empty one is not
	// checked.
	shape := e.destination.Driver().Shape
	if shape != adapters.Tables && h.Records == 0 {
		return true
	}
	missing := datamap.Check(c, func(of *config.Collection) *adapters.Listing {
		if e.cfg.Destination(of.Destination).Kind != e.destination.Kind {
			return nil
		}
		return e.listings[of]
	})
	level, problem := Blocks, "%s has no field %s"
	if shape == adapters.Documents { // only warn, because the fields of documents are known only from a sample
		level, problem = Warning, "no sampled document of %s has the field %s"
	}
	for _, m := range missing {
		e.add(level, c.Name, fmt.Sprintf(problem, m.In.Name, strings.Join(m.Fields, " or ")),
			fmt.Sprintf("correct `%s`; its fields are %s", m.Setting, strings.Join(m.In.Fields, ", ")))
	}
	for _, path := range c.Ignore {
		if !datamap.Has(h, path) {
			e.add(Warning, c.Name, "has no field "+path, "correct `ignore`")
		}
	}
	for _, twin := range c.Twins {
		for _, path := range []string{twin.Field, twin.Of} {
			if !datamap.Has(h, path) {
				e.add(Warning, c.Name, "has no field "+path+", so that twin is not renewed", "correct `twins`, if the field has another name")
			}
		}
	}
	return len(missing) == 0 || level == Warning
}

// selectors reports how many sampled records have an owner and a conversation, and how many
// distinct values there are. A wrong path or pattern shows up as no value, or as a single one.
func (e *exam) selectors(c *config.Collection, sample []adapters.Record) {
	summary := fmt.Sprintf("%d sampled", len(sample))
	for _, setting := range []struct {
		name      string
		selectors []config.Selector
	}{{"owner", c.Owner}, {"conversation", c.Conversation}} {
		having, distinct := 0, map[string]bool{}
		for i := range sample {
			values := record.Select(&sample[i], setting.selectors)
			having += min(len(values), 1)
			for _, value := range values {
				distinct[value] = true
			}
		}
		switch {
		case having > 0:
			summary += fmt.Sprintf(", %d with their %s (%d distinct)", having, setting.name, len(distinct))
		case len(setting.selectors) > 0:
			e.add(Warning, c.Name, fmt.Sprintf("no sampled record has a value at %s, so its %s finds nothing there",
				strings.Join(datamap.Paths(setting.selectors), " or "), setting.name), "correct `"+setting.name+"`")
		}
	}
	if len(c.Owner)+len(c.Refers)+len(c.Conversation)+len(c.Sources) == 0 && !c.Flush {
		summary += "; with no owner or source, records are found by what they say"
	}
	e.add(OK, c.Name, summary, "")
}

// source checks that a `source` link is right: at least one sampled record must point to a record
// that exists in the source collection.
func (e *exam) source(ctx context.Context, c *config.Collection, source *config.Source, sample []adapters.Record) {
	var keys []string
	for i := range sample {
		keys = append(keys, record.SourceKeys(&sample[i], source)...)
	}
	if len(keys) == 0 && len(c.Sources) > 1 && source.Field[0].Where != nil {
		e.add(Warning, c.Name, "no sampled record has a source in "+source.Of.Ref(), "correct that link's `where`, unless there are none of that type yet")
		return
	}
	if len(keys) == 0 {
		e.add(Warning, c.Name, "no sampled record has a value at "+strings.Join(datamap.Paths(source.Field), " and "), "correct `source.field`")
		return
	}
	sources, complete, err := e.sources(ctx, source, keys)
	switch {
	case err != nil: // say nothing here: the checks of the source's own destination report the error
	case slices.ContainsFunc(keys, func(key string) bool { return sources[key] != nil }):
		e.add(OK, c.Name, "links to "+source.Of.Ref(), "")
	case complete || len(sources) == 0:
		e.add(Warning, c.Name, "no sampled record's source is in "+source.Of.Ref(), "correct `source`, unless these are all orphans")
	}
}

// sources returns the source records, by the value with which other records point to them. If that
// value is not the source's key, the records cannot be looked up and are taken from a sample;
// complete is then false if the sample did not cover the whole collection.
func (e *exam) sources(ctx context.Context, source *config.Source, keys []string) (found map[string]*adapters.Record, complete bool, err error) {
	of := source.Of
	if h := e.listings[of]; h != nil && slices.Contains(h.Key, adapters.FieldTenant) {
		return nil, false, fmt.Errorf("reading %s would wake its tenants", of.Name)
	}
	var records []adapters.Record
	if complete = len(source.Key) == 0; complete {
		records, err = e.set.Get(of.Destination).Read(ctx, of.Name, keys[:min(len(keys), sampleSize)])
	} else {
		records, err = stores.Sample(ctx, e.set.Get(of.Destination), of.Name, 10*sampleSize)
		complete = len(records) < 10*sampleSize
	}
	found = map[string]*adapters.Record{}
	for i := range records {
		for _, link := range record.KnownBy(&records[i], source) {
			found[link] = &records[i]
		}
	}
	return found, complete, err
}
