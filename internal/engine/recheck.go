package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sourcegraph/conc/pool"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/receipt"
	"unrecall/internal/record"
	"unrecall/internal/search/directory"
	"unrecall/internal/search/find"
	"unrecall/internal/search/recheck"
	"unrecall/internal/search/share"
	"unrecall/internal/text/match"
)

// maxJudges limits how many matchers a recheck caches.
const maxJudges = 64

// RecheckScan is the recheck of one collection.
type RecheckScan struct {
	Case        string `json:"case,omitempty"`
	Destination string `json:"destination"`
	Collection  string `json:"collection"`
	// Survey is set on one scan of each destination. That scan also counts the collections that the config does not
	// list.
	Survey bool `json:"survey,omitempty"`
}

// RecheckPlan is what a recheck is to read.
type RecheckPlan struct {
	Rechecked  int           `json:"rechecked"`
	Scans      []RecheckScan `json:"lookouts"`
	Unsearched []string      `json:"unsearched,omitempty"`
}

// PlanRecheck lists the collections to read, if there is any erased case to look for.
func (e *Engine) PlanRecheck(ctx context.Context, request erasure.RecheckRequest) (RecheckPlan, error) {
	_, kinds, err := e.Casefile.Terms(ctx, request.Case)
	switch {
	case err != nil:
		return RecheckPlan{}, err
	case len(kinds) == 0 && request.Case != "":
		return RecheckPlan{}, Refusal{errors.New("only an erased case can be rechecked, and only until its digests expire")}
	case len(kinds) == 0:
		return RecheckPlan{}, nil
	}
	todo := RecheckPlan{Rechecked: len(kinds)}
	for _, c := range e.Config.Collections() {
		if c.OwnerOnly { // filtering by owner needs the id, and only its digest is left
			todo.Unsearched = append(todo.Unsearched, c.Ref()+", which is searched by owner alone")
		} else {
			first := !slices.ContainsFunc(todo.Scans, func(l RecheckScan) bool { return l.Destination == c.Destination })
			todo.Scans = append(todo.Scans, RecheckScan{request.Case, c.Destination, c.Name, first})
		}
	}
	return todo, nil
}

// Recheck reads one collection once, looking for the subjects of all erased cases. It deletes nothing. For each subject
// whose data is back, it stores the names and ids that it saw in a repair case.
func (e *Engine) Recheck(ctx context.Context, l RecheckScan) (report erasure.Recheck, err error) {
	c := e.Config.Collection(l.Destination, l.Collection)
	if c == nil {
		return report, adapters.Faultf(adapters.Missing, nil, "this worker's config does not list %s", l.Collection)
	}
	w := &watch{Engine: e, collection: c, judges: map[string]*find.Search{}, sighted: map[string][]recheck.Sighting{}, hits: map[string]int{}}
	index, err := w.load(ctx, l.Case)
	if err != nil {
		return report, err
	}
	if l.Survey {
		listings, err := e.Stores.Get(c.Destination).Catalog(ctx)
		if err != nil {
			return report, err
		}
		// Report only the count, since a collection's name may contain an erased subject's name.
		if n := len(slices.DeleteFunc(listings, func(h adapters.Listing) bool { return h.Covered })); n > 0 {
			report.Unsearched = append(report.Unsearched, receipt.Count(n, "unlisted collection")+" in "+c.Destination+"; starter doctor names them")
		}
	}
	unreadable := 0
	if report.Searched, unreadable, err = w.read(ctx, index); err != nil {
		return report, err
	}
	if unreadable > 0 {
		report.Unsearched = append(report.Unsearched, receipt.Count(unreadable, "unreadable record")+" in "+c.Ref())
	}
	for id, hits := range w.hits {
		repair, err := e.Casefile.Recheck(ctx, id)
		if err != nil {
			return report, err
		}
		err = repair.ChangeParties(ctx, func(p *casefile.Parties) error {
			p.Subject = recheck.Recover(p.Subject, w.sighted[id])
			for _, claim := range w.tiesOf(id, p.Subject).Claims {
				p.Ties = p.Ties.With(claim)
			}
			return nil
		})
		if errors.Is(err, casefile.ErrNoKey) {
			// the retry creates a new repair case
			return report, adapters.Faultf(adapters.Failed, nil, "an earlier repair closed meanwhile")
		}
		if err != nil {
			return report, err
		}
		report.Returned = append(report.Returned, erasure.Returned{Of: id, Case: repair.ID, Hits: hits})
	}
	return report, nil
}

// watch is the state of one collection's recheck. The maps kinds, traces, sighted and hits are keyed by the erased
// case's id.
type watch struct {
	*Engine
	collection *config.Collection
	key        keyring.Key
	kinds      map[string]string
	traces     map[string]find.Traces
	held       map[keyring.Digest]bool
	customers  *directory.Index
	judges     map[string]*find.Search
	terms      map[keyring.Digest][]recheck.Term
	ties       datamap.Ties

	sighted map[string][]recheck.Sighting
	hits    map[string]int
}

func (w *watch) load(ctx context.Context, only string) (_ *recheck.Index, err error) {
	if w.key, err = w.Casefile.Ready(ctx); err != nil {
		return nil, err
	}
	if w.terms, w.kinds, err = w.Casefile.Terms(ctx, only); err != nil {
		return nil, err
	}
	if w.traces, err = w.Casefile.Traces(ctx, only, "", w.collection); err != nil {
		return nil, err
	}
	if err := w.followHolds(ctx); err != nil {
		return nil, err
	}
	if w.held, err = w.Casefile.Held(ctx, nil); err != nil {
		return nil, err
	}
	if w.Config.Directory != nil {
		w.customers, _ = w.readDirectory(ctx, "") // without the directory more records count as hits, which is safe
	}
	for _, d := range w.Config.Destinations {
		w.ties, _ = w.readTies(ctx, d, w.ties) // ignore an error: without these ties more records count as hits, which is safe
	}
	return recheck.NewIndex(w.key, w.collection, w.terms, w.traces), nil
}

// read scans the collection and counts its hits. Like a search, it reads a large collection in parallel ranges.
func (w *watch) read(ctx context.Context, index *recheck.Index) (searched, unreadable int, err error) {
	c := w.collection
	ranges, err := w.Stores.Get(c.Destination).Split(ctx, c.Name, min(w.Config.Destination(c.Destination).Concurrency, maxRanges))
	if err != nil {
		return 0, 0, err
	}
	var mu sync.Mutex // guards w and the counts
	scans := pool.New().WithContext(ctx).WithCancelOnError().WithFirstError()
	for _, part := range ranges {
		scans.Go(func(ctx context.Context) error {
			reader := index.Reader()
			return share.Read(ctx, w.Stores, c, adapters.Scan{Range: part, Visit: func(r *adapters.Record) error {
				hits, partly := reader.Hits(r)
				mu.Lock()
				defer mu.Unlock()
				if searched++; partly {
					unreadable++
				}
				for id, sightings := range hits {
					w.judge(id, sightings, r.Clone())
				}
				return nil
			}})
		})
	}
	err = scans.Wait()
	return searched, unreadable, err
}

// tiesOf adds what an erased case had learned about its subject's ids: in which tables each one means the subject.
func (w *watch) tiesOf(id string, subject match.Party) datamap.Ties {
	ties, digest := w.ties, w.key.Quick()
	for ref, field := range ties.Tables {
		table, _ := ties.Target(datamap.Table{Ref: ref}, field)
		for _, subjectID := range subject.AllIDs() {
			for _, term := range w.terms[digest([]byte(datamap.Canonical(table, subjectID)))] {
				if term.Case == id {
					ties = ties.With(datamap.Claim{ID: subjectID, Table: table, Whose: datamap.Whose(term.Role)})
				}
			}
		}
	}
	return ties
}

// judge counts a record as a hit if the full matcher confirms it, and it was neither kept nor held. The terms seen in
// it are saved either way, since they may help to match another record.
func (w *watch) judge(id string, sightings []recheck.Sighting, r adapters.Record) {
	w.sighted[id] = recheck.Merge(w.sighted[id], sightings)
	name := fmt.Sprint(id, sightings)
	if w.judges[name] == nil {
		if len(w.judges) == maxJudges {
			clear(w.judges)
		}
		subject, others := w.customers.ResolveByID(recheck.Recover(match.Party{Kind: w.kinds[id]}, sightings))
		w.judges[name] = find.NewSubject(w.Config, subject, others, w.tiesOf(id, subject)).In(w.collection, w.key)
		w.judges[name].Traces = w.traces[id]
	}
	judge := *w.judges[name]
	meeting := w.customers.Meet(judge.Party, nil)
	if meeting.Record(&r, w.collection); len(meeting.Met) > 0 {
		judge.Subject = judge.Among(meeting.Met)
	}
	if w.kinds[id] == casefile.ScopeKind {
		if judge.Returned(&r) && !w.held[record.Ref(w.key, w.collection, r.Key)] {
			w.hits[id]++
		}
		return
	}
	item, _ := judge.Describe(&r)
	if item == nil || w.held[item.Ref] || item.Facts.Emptied || item.Facts.Was != nil && item.Facts.Was.Action == plan.Keep {
		return
	}
	// Ignore an uncertain match in a cache. It may be a namesake's entry, which would come back after every repair.
	if item.Layer != config.Cache || item.Facts.Certain || item.Facts.Owned {
		w.hits[id]++
	}
}

// Repair calls start for each repair case that is new or under way, and writes the recheck to the audit log.
func (e *Engine) Repair(ctx context.Context, run Run, request erasure.RecheckRequest, report erasure.Recheck, start func(erasure.Returned) error) (erasure.Recheck, error) {
	unstarted, err := e.Casefile.Unstarted(ctx, request.Case)
	if err != nil {
		return report, err
	}
	for _, u := range unstarted {
		if !slices.ContainsFunc(report.Returned, func(r erasure.Returned) bool { return r.Case == u.Case }) {
			report.Returned = append(report.Returned, u)
		}
	}
	for _, r := range report.Returned {
		c, err := e.Casefile.Case(ctx, r.Case)
		if err == nil && c.Sealed() {
			err = start(r)
		}
		if err != nil {
			return report, err
		}
	}
	report.Format, report.ID, report.At = erasure.ReceiptFormat, run.WorkflowID, time.Now().UTC().Truncate(time.Millisecond)
	entry, err := json.Marshal(report)
	if err == nil {
		_, err = e.Log.Append(ctx, "recheck/"+run.RunID, entry)
	}
	return report, err
}
