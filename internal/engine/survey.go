package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/erasure"
	"unrecall/internal/progress"
	"unrecall/internal/receipt"
	"unrecall/internal/search/directory"
	"unrecall/internal/search/share"
	"unrecall/internal/text/match"
)

const (
	noteSurvey = "survey/"
	// maxRanges bounds the scans of one collection.
	maxRanges = 8
	// rangesLast is how long a collection's ranges are reused, so that cases can share its scans.
	rangesLast = time.Minute
)

// Purpose is what a search is for.
type Purpose string

// The purposes of a search.
const (
	ToIdentify Purpose = "identify"
	ToVerify   Purpose = "verify"
	// ToSweep reads only the caches, which the app may have refilled while the other layers were being deleted.
	ToSweep Purpose = "sweep"
	// ToFollowLinks finds a scope's own records, and what the declared links lead to.
	ToFollowLinks Purpose = "follow links"
)

// Search describes one search of the stores. Its Round is its number.
type Search struct {
	Step
	Purpose Purpose `json:"purpose"`
	// Skipped are the destinations to leave out.
	Skipped []string `json:"skipped,omitempty"`
	// Scan is the id of the scan for Identify to run. If Through is set, Identify runs the destination's scans from
	// Scan to Through.
	Scan    int64 `json:"scan,omitempty"`
	Through int64 `json:"through,omitempty"`
}

// Survey prepares the search of a destination: it looks for new namesakes of the subject, and divides the collections
// into ranges. It returns the receipt's exceptions (caveats) for what the search will not cover.
func (e *Engine) Survey(ctx context.Context, step Step) ([]erasure.Exception, error) {
	o, err := e.openAt(ctx, step)
	if err != nil {
		return nil, err
	}
	d := e.Config.Destination(step.Destination)
	if err := o.rereadOthers(ctx, d, step.Pass); err != nil {
		return nil, err
	}
	progress.Start(ctx, "surveying "+d.Name, 0)
	view, err := share.Once(ctx, &e.hub, step.Case, "the survey of "+d.Name, func(ctx context.Context) (v view, err error) {
		err = e.withSlot(ctx, d.Name, func() error { return e.look(ctx, d, &v) })
		return v, err
	})
	if err != nil {
		return nil, err
	}
	if step.Pass == 1 || o.file.Scoped() {
		if err := o.checkListed(ctx, d, view.unlisted); err != nil {
			return nil, err
		}
	}
	unreached, err := o.tidy(ctx, d.Name)
	if err != nil {
		return nil, err
	}
	for _, gap := range view.gaps {
		unreached = o.addUnreached(unreached, d.Name, gap)
	}
	reshaped, err := o.reshaped(ctx, d.Name)
	if unreached = append(unreached, reshaped...); err != nil {
		return nil, err
	}
	impersonal := receipt.Impersonal(e.Config)
	exceptions := receipt.Unlisted(d.Name, slices.Clone(view.unlisted), func(name string) bool { return !impersonal(name) || o.personal(ctx, name) })
	exceptions = append(exceptions, receipt.Unmapped(view.unnamed, func(string) bool { return false })...)
	owned := slices.ContainsFunc(d.Collections, func(c *config.Collection) bool { return len(c.Owner) > 0 })
	if owned && d.By != "email" && len(o.Party.AllIDs()) == 0 && o.file.RecheckOf == "" && !o.file.Scoped() {
		exceptions = append(exceptions, receipt.NoID(d.Name))
	}
	return append(exceptions, unreached...), o.file.SetNote(ctx, noteSurvey+d.Name, view.survey)
}

// rereadOthers looks for other customers with the subject's name. A case with a scope skips this, since it matches no
// names.
func (o *open) rereadOthers(ctx context.Context, d *config.Destination, pass int) error {
	if o.file.Scoped() {
		return nil
	}
	if dir := o.Config.Directory; dir != nil && dir.Destination == d.Name && pass > 1 {
		if err := o.rereadDirectory(ctx); err != nil {
			return err
		}
	}
	return o.rereadPeople(ctx, d)
}

// survey is what the scans of a destination are planned from.
type survey struct {
	// Config is the digest of the config that the survey was made with.
	Config string `json:"config"`
	// Ranges has, for each collection, the ranges that can be scanned in parallel.
	Ranges map[string][][]byte `json:"ranges,omitempty"`
	// Largest estimates the records in its largest collection. It is 0 if the catalog does not say, or if a collection was worth splitting.
	Largest int64 `json:"largest,omitempty"`
}

// small reports whether any so many of the destination's collections are read in a fraction of a second.
func (s survey) small(collections int) bool {
	const mostRecords = 20_000
	return s.Largest > 0 && s.Largest*int64(collections) <= mostRecords
}

// view is the part of a survey that does not depend on the subject, so that cases can share it.
type view struct {
	survey
	unlisted []adapters.Listing
	gaps     []string
	unnamed  []datamap.Gap
}

type split struct {
	ranges [][]byte
	at     time.Time
}

func (e *Engine) look(ctx context.Context, d *config.Destination, v *view) error {
	store := e.Stores.Get(d.Name)
	listings, err := store.Catalog(ctx)
	if err != nil {
		return err
	}
	if err := checkNames(d, listings); err != nil {
		return err
	}
	if v.unnamed, err = e.unnamedFiles(ctx, d); err != nil {
		return err
	}
	tables := tablesOf(d, listings)
	v.survey = survey{Config: e.configDigest(), Ranges: map[string][][]byte{}, Largest: largest(listings)}
	for _, c := range d.Collections {
		if c.OwnerOnly || !worthSplitting(tables[c.Name]) {
			continue
		}
		if last, ok := e.ranges.Load(c); ok && (time.Since(last.(split).at) < rangesLast || e.hub.Busy(c.Ref())) {
			v.Ranges[c.Name] = last.(split).ranges
			continue
		}
		parts, err := store.Split(ctx, c.Name, min(d.Concurrency, maxRanges))
		if err != nil {
			return err
		}
		for _, part := range parts {
			v.Ranges[c.Name] = append(v.Ranges[c.Name], []byte(part))
		}
		if len(parts) > 1 {
			e.ranges.Store(c, split{v.Ranges[c.Name], time.Now()})
		}
	}
	for _, ranges := range v.Ranges {
		if len(ranges) > 1 { // it is large in bytes, however few its records
			v.Largest = 0
		}
	}
	for _, l := range listings {
		if l.Gap != "" {
			v.gaps = append(v.gaps, l.Gap)
		} else if c := bareVectors(d, l); c != nil {
			v.gaps = append(v.gaps, c.Name+" holds vectors and keys alone, so nothing says whose they are; give it a source")
		}
	}
	v.unlisted = slices.DeleteFunc(listings, func(l adapters.Listing) bool { return l.Covered })
	return nil
}

// largest is the value of survey.Largest. The tables of a pattern count as one collection.
func largest(catalog []adapters.Listing) (most int64) {
	const perTable = 200 // opening a table takes as long as reading this many records
	sizes := map[string]int64{}
	for _, l := range catalog {
		if name := cmp.Or(l.Pattern, l.Name); l.Covered {
			if l.Records < 0 {
				return 0
			}
			sizes[name] += perTable + l.Records
			most = max(most, sizes[name])
		}
	}
	return most
}

// personal reports whether a name from a store's schema, such as a table name, may identify the subject or another
// customer.
func (o *open) personal(ctx context.Context, name string) bool {
	customers, err := o.customers(ctx, nil)
	return err != nil || o.personalAmong(customers, name)
}

func (o *open) personalAmong(customers *directory.Index, name string) bool {
	meeting := customers.Meet(o.Party, nil)
	meeting.Value([]byte(name + " " + strings.ReplaceAll(name, "_", " ")))
	if len(meeting.Met) > 0 && o.wanted.Among(meeting.Met).Matcher.Knows(name) {
		return true
	}
	return receipt.Names(o.Matcher, name) || o.Matcher.Knows(name) || slices.ContainsFunc(o.family(), func(p match.Party) bool {
		return slices.ContainsFunc(p.AllIDs(), func(id string) bool {
			return len(id) > 2 && strings.Contains(strings.ToLower(name), strings.ToLower(id))
		})
	})
}

// family returns the subject (the customer being erased), followed by the subject's contacts.
func (o *open) family() []match.Party { return append([]match.Party{o.Party}, o.Party.Contacts...) }

// bareVectors returns the collection for a table that has only keys and vectors, and no link to a customer or a record.
// Otherwise it returns nil.
func bareVectors(d *config.Destination, l adapters.Listing) *config.Collection {
	driver := d.Driver()
	if driver.Shape != adapters.Tables || len(l.Vectors) == 0 || len(l.Fields) > len(l.Key) || len(l.References) > 0 {
		return nil
	}
	for _, c := range d.Collections {
		if c.Name == l.Pattern || driver.Fold != nil && driver.Fold(c.Name) == driver.Fold(l.Name) {
			if len(c.Sources)+len(c.Owner)+len(c.Conversation)+len(c.Refers) == 0 {
				return c
			}
			break
		}
	}
	return nil
}
