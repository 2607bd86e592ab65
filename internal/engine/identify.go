package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/conc/pool"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/plan"
	"unrecall/internal/progress"
	"unrecall/internal/search/share"
	"unrecall/internal/text/fingerprint"
)

// checkpointEvery is how often finished scans are saved, and so the most work that a crash loses.
const checkpointEvery = 2 * time.Second

// Identify runs scans, each over one range of one collection, and adds what they find to the manifest. It returns the
// number of items in the manifest. After a crash it resumes from its last checkpoint.
func (e *Engine) Identify(ctx context.Context, s Search) (items int, err error) {
	o, err := e.openAt(ctx, s.Step)
	if err != nil {
		return 0, err
	}
	scans, err := o.file.Scans(ctx, s.Round)
	if err != nil {
		return 0, err
	}
	due, first := s.due(scans)
	if len(due) == 0 {
		return o.file.LastItem, nil
	}
	collections := map[string]*config.Collection{}
	for _, scan := range due {
		if collections[scan.Collection], err = o.collection(s.Destination, scan.Collection); err != nil {
			return 0, err
		}
	}
	scanners, err := o.scanners(ctx, s)
	if err != nil {
		return 0, err
	}
	watch, err := o.watchesFor(ctx, due)
	if err != nil {
		return 0, err
	}
	unfinished := func(*config.Collection) bool { return false }
	if s.Pass > 1 {
		if unfinished, err = o.mayHave(ctx, e.Config.Destination(s.Destination), casefile.Filter{States: plan.OpenStates()}); err != nil {
			return 0, err
		}
	}
	var ended []casefile.Scan
	for saved := time.Now(); len(due) > 0; {
		n := 1
		for n < len(due) && due[n].Collection == due[0].Collection {
			n++
		}
		ranges := make([]*scanner, n)
		for i := range ranges {
			if ranges[i], err = scanners(collections[due[i].Collection]); err != nil {
				return 0, err
			}
			ranges[i].scan, ranges[i].began = due[i], time.Now()
			if due[i].Originals > 0 {
				ranges[i].watch = watch()
			}
		}
		if sc := ranges[0]; first[due[0].Collection] == due[0].ID && unfinished(sc.Collection) && sc.Collection.Layer != config.Cache {
			if err := o.withSlot(ctx, s.Destination, func() error { return sc.reread(ctx) }); err != nil {
				return 0, err
			}
		}
		if err := runAll(ctx, ranges); err != nil {
			return 0, err
		}
		for _, sc := range ranges {
			ended = append(ended, sc.scan)
		}
		if due = due[n:]; len(due) == 0 || time.Since(saved) > checkpointEvery {
			if err := o.file.SaveScans(ctx, ended...); err != nil {
				return 0, err
			}
			ended, saved = nil, time.Now()
		}
	}
	now, err := e.Casefile.Case(ctx, s.Case)
	if err != nil {
		return 0, err
	}
	return now.LastItem, nil
}

// due returns the requested scans that have not finished, and the id of each collection's first scan. After a change of
// config the scans no longer exist, and the next wave plans new ones.
func (s Search) due(scans []casefile.Scan) (due []casefile.Scan, first map[string]int64) {
	first = map[string]int64{}
	for _, scan := range scans {
		if scan.Destination == s.Destination && first[scan.Collection] == 0 {
			first[scan.Collection] = scan.ID
		}
		if scan.Destination == s.Destination && scan.ID >= s.Scan && scan.ID <= max(s.Scan, s.Through) && !scan.Done {
			due = append(due, scan)
		}
	}
	return due, first
}

// runAll reads the ranges of a collection in parallel. A panic in one is raised again in the caller, which can recover
// it.
func runAll(ctx context.Context, ranges []*scanner) error {
	meter := progress.Start(ctx, "reading "+ranges[0].Collection.Ref(), 0)
	scans := pool.New().WithContext(ctx).WithCancelOnError().WithFirstError()
	for _, sc := range ranges {
		meter.Add(sc.scan.Searched)
		scans.Go(func(ctx context.Context) error { return sc.run(ctx, meter) })
	}
	return scans.Wait()
}

// scanners returns a function that makes a scanner for a collection. The scanner also looks for records linked to the items found so far.
func (o *open) scanners(ctx context.Context, s Search) (func(*config.Collection) (*scanner, error), error) {
	trail, err := o.trail(ctx, s)
	if err != nil {
		return nil, err
	}
	var planned leads
	if len(trail.Joins.Theirs) > 0 {
		if err := o.file.Note(ctx, noteLeads, &planned); err != nil {
			return nil, err
		}
	}
	customers, err := o.customers(ctx, s.Skipped)
	return func(c *config.Collection) (*scanner, error) {
		sc := &scanner{open: o, Search: o.search(c), in: s, meeting: customers.Meet(o.Party, o.parties.Others),
			turns: map[string]casefile.Turn{}, forms: map[string]int{}, tried: map[string]int{}}
		sc.Seeds = trail.Seeds(c, &planned.Joins)
		if o.file.RecheckOf == "" {
			return sc, nil
		}
		traces, err := o.Casefile.Traces(ctx, o.file.RecheckOf, o.file.ID, c)
		sc.Traces = traces[o.file.RecheckOf]
		return sc, err
	}, err
}

// reread reads the unfinished items' records by key, so that none is forgotten just because it no longer matches the
// search.
func (sc *scanner) reread(ctx context.Context) error {
	c := sc.Collection
	filter := casefile.Filter{Destination: c.Destination, Collection: c.Name, States: plan.OpenStates(), Listed: true, Newest: true, Limit: deleteBatch}
	for {
		items, err := sc.open.file.Items(ctx, filter)
		if err != nil || len(items) == 0 {
			return err
		}
		items = plan.Batch(items, deleteBatch)
		filter.After = items[len(items)-1].N
		items = slices.DeleteFunc(items, func(it *plan.Item) bool { return it.Seen == sc.in.Pass || it.State == plan.Ready && it.Intended })
		records, err := sc.open.read(ctx, c, items)
		if err != nil {
			return err
		}
		for _, it := range items {
			if r := records[it.Facts.Key]; r != nil {
				r.Vectors = nil
				sc.meet(r)
				sc.add(sc.Again(r), *r)
			}
		}
		if err := sc.save(ctx); err != nil {
			return err
		}
	}
}

func (sc *scanner) run(ctx context.Context, meter *progress.Meter) error {
	c := sc.Collection
	scan := share.Scan{
		Case: sc.open.file.ID, Search: sc.Search, Range: string(sc.scan.Range), Resume: string(sc.scan.Position), Meter: meter,
		Visit: func(r *adapters.Record, cases int) error { return sc.visit(ctx, r, cases) },
		Mark:  func(mark share.Mark) error { return sc.checkpoint(ctx, mark) },
		Watch: sc.watch, CopiesOnly: sc.scan.CopiesOnly(),
		Trace: func(r *adapters.Record, look fingerprint.Look) error { return sc.trace(ctx, r, look) },
	}
	if c.OwnerOnly {
		if scan.Owners = sc.open.owners(sc.Config.Destination(c.Destination)); len(scan.Owners) == 0 {
			return sc.checkpoint(ctx, share.Mark{Done: true}) // skip the scan; Verify reports the destination as unchecked
		}
	}
	return sc.open.hub.Scan(ctx, sc.open.Stores, scan)
}

// owners returns the subject's ids, names and addresses by which to filter a destination that is searched by owner.
func (o *open) owners(d *config.Destination) []string {
	var owners []string
	for _, p := range o.family() {
		switch {
		case !d.Service():
			owners = slices.Concat(owners, p.AllIDs(), []string{p.Name}, p.Aliases, p.Emails)
			for _, email := range p.Emails {
				owners = append(owners, strings.ToLower(email))
			}
		case d.By == "email":
			owners = append(owners, p.Emails...)
		default:
			owners = append(owners, p.AllIDs()...)
		}
	}
	slices.Sort(owners)
	return slices.DeleteFunc(slices.Compact(owners), func(owner string) bool { return !o.Matcher.Owns(owner) })
}
