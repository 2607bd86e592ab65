package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/search/find"
)

const (
	// maxRepeats limits how often one search reads a collection. The next pass follows any remaining links.
	maxRepeats = 20
	// maxWave limits the activities of one wave in one destination, since Temporal limits pending activities and
	// history size.
	maxWave = 16
	// noteLeads holds the join rows' links as they were when the latest wave was planned.
	noteLeads = "leads"
)

type leads struct {
	Joins find.Joins `json:"joins,omitzero"`
}

// Wave is the scans that can run in parallel now. If there are none, and no survey or echo step is due, the search is
// complete.
type Wave struct {
	Scans []ScanRef `json:"scans,omitempty"`
	// Workers has one Temporal task queue name for each worker process, if several are running.
	Workers []string `json:"workers,omitempty"`
	// Survey is true if the config has changed, so that the destinations must be surveyed again first.
	Survey bool `json:"survey,omitempty"`
	// Echoes is true if FindEchoes must run before the next wave.
	Echoes bool `json:"echoes,omitempty"`
	// Destinations are the names in the config. Read has each one's counts, at the end of the search.
	Destinations []string        `json:"destinations,omitempty"`
	Read         map[string]Read `json:"read,omitempty"`
}

// ScanRef refers to the scans of one destination whose ids in the casefile run from ID to Through.
type ScanRef struct {
	ID          int64  `json:"id"`
	Through     int64  `json:"through,omitempty"`
	Destination string `json:"destination"`
	// Collection is the first scan's collection, and More counts the other collections.
	Collection string `json:"collection"`
	More       int    `json:"more,omitempty"`
	// Small is true if the collections are read in a fraction of a second.
	Small bool `json:"small,omitempty"`
}

// Read counts the records that a search read in one destination.
type Read struct {
	Searched   int `json:"searched"`
	Unreadable int `json:"unreadable,omitempty"`
}

// NextWave plans the next scans. A source collection is read before the collections derived from it, so that one scan
// of those usually finds both direct matches and derived records.
func (e *Engine) NextWave(ctx context.Context, s Search) (wave Wave, err error) {
	o, err := e.open(ctx, s.Case)
	if err != nil {
		return wave, err
	}
	if o.file.Scoped() {
		return wave, Refusal{errors.New("the case has a scope, and the worker that runs its workflow knows none; upgrade it, and retry")}
	}
	for _, d := range e.Config.Destinations {
		wave.Destinations = append(wave.Destinations, d.Name)
	}
	if s.Purpose == ToSweep && !slices.ContainsFunc(e.Config.Collections(), isCache) {
		return wave, nil
	}
	if err := o.file.Advance(ctx, s.Pass, s.Round); err != nil {
		return wave, err
	}
	scans, err := o.file.Scans(ctx, s.Round)
	if err != nil {
		return wave, err
	}
	surveys := map[string]survey{}
	for _, name := range wave.Destinations {
		var last survey
		if err := o.file.Note(ctx, noteSurvey+name, &last); err != nil {
			return wave, err
		}
		surveys[name] = last
		wave.Survey = wave.Survey || len(scans) == 0 && s.Purpose != ToSweep && !slices.Contains(s.Skipped, name) && last.Config != e.configDigest()
	}
	for planned := wave.Survey; !wave.Survey; planned = true {
		if due := refer(scans, s.Skipped, surveys); len(due) > 0 {
			return Wave{Scans: due}, nil
		}
		if planned {
			break
		}
		if scans, wave.Echoes, err = o.planScans(ctx, s, scans, surveys); err != nil || wave.Echoes {
			return Wave{Echoes: wave.Echoes}, err
		}
	}
	o.tracers.drop()
	o.trails.drop()
	wave.Read = map[string]Read{}
	for _, scan := range latest(scans) {
		read := wave.Read[scan.Destination]
		wave.Read[scan.Destination] = Read{read.Searched + scan.Searched, read.Unreadable + scan.Unreadable}
	}
	return wave, nil
}

// refer groups the unfinished scans into at most maxWave activities per destination. The ranges of a collection stay
// together.
func refer(scans []casefile.Scan, skipped []string, surveys map[string]survey) (refs []ScanRef) {
	due := map[string][]ScanRef{}
	for _, scan := range scans {
		switch all := due[scan.Destination]; {
		case scan.Done || slices.Contains(skipped, scan.Destination):
		case len(all) > 0 && all[len(all)-1].Collection == scan.Collection:
			all[len(all)-1].Through = scan.ID
		default:
			due[scan.Destination] = append(all, ScanRef{ID: scan.ID, Through: scan.ID, Destination: scan.Destination, Collection: scan.Collection})
		}
	}
	for _, all := range due {
		for part := range slices.Chunk(all, (len(all)+maxWave-1)/maxWave) {
			ref := part[0]
			ref.Through, ref.More = part[len(part)-1].Through, len(part)-1
			ref.Small = surveys[ref.Destination].small(len(part))
			refs = append(refs, ref)
		}
	}
	slices.SortFunc(refs, func(a, b ScanRef) int { return cmp.Compare(a.ID, b.ID) })
	return refs
}

// latest returns only the last reading of each collection, and leaves out the scans that looked only for copies.
func latest(scans []casefile.Scan) []casefile.Scan {
	read := readings(scans)
	return slices.DeleteFunc(slices.Clone(scans), func(s casefile.Scan) bool { return s.Reading < read[s.Destination+"/"+s.Collection].last.Reading })
}

// reading is what a search has done in one collection so far.
type reading struct {
	times          int
	last           casefile.Scan
	tokens, passed bool
	// originals is how many of the subject's texts the collection has been searched for.
	originals int
}

func readings(scans []casefile.Scan) map[string]reading {
	all := map[string]reading{}
	for _, scan := range scans {
		r := all[scan.Destination+"/"+scan.Collection]
		if r.originals = max(r.originals, scan.Originals); !scan.CopiesOnly() && (r.times == 0 || scan.Reading > r.last.Reading) {
			r.times, r.last = r.times+1, scan
		}
		r.tokens, r.passed = r.tokens || scan.Tokens && !scan.CopiesOnly(), r.passed || scan.Passed > 0
		all[scan.Destination+"/"+scan.Collection] = r
	}
	return all
}

// planScans adds the next wave to a search's scans, or reports that the next step is to look for echoes (replies that repeat the subject).
func (o *open) planScans(ctx context.Context, s Search, done []casefile.Scan, surveys map[string]survey) (_ []casefile.Scan, echoes bool, err error) {
	all := slices.DeleteFunc(o.Config.Collections(), func(c *config.Collection) bool {
		return slices.Contains(s.Skipped, c.Destination) || s.Purpose == ToSweep && c.Layer != config.Cache
	})
	read := readings(done)
	var scans []casefile.Scan
	t, err := o.tracing(ctx)
	if err == nil && t.Edition == 0 && len(done) == 0 && o.file.LastItem == 0 && s.Pass == 1 && s.Purpose == ToIdentify {
		t, err = o.lookAhead(ctx, s, all)
	}
	if err != nil {
		return nil, false, err
	}
	// Follow the items' links, unless the last scan looked only for copies and no item has been added since.
	follow := len(done) == 0 || !done[len(done)-1].CopiesOnly() || t.LastItem != o.file.LastItem
	for {
		if follow {
			if scans, echoes, err = o.followLeads(ctx, s, all, read, t.Originals); echoes || err != nil {
				return done, echoes, err
			}
		}
		if len(scans) > 0 || s.Purpose == ToSweep {
			break
		}
		if scans, follow, err = o.traceCopies(ctx, s, all, read); err != nil {
			return nil, false, err
		} else if !follow {
			break
		}
	}
	if len(scans) == 0 {
		return done, false, nil
	}
	if err := o.file.PlanScans(ctx, s.Round, inRanges(scans, surveys)); err != nil {
		return nil, false, err
	}
	scans, err = o.file.Scans(ctx, s.Round)
	return scans, false, err
}

// followLeads returns the scans that are due. Each collection is read once, and again if new items link into it. Then
// conversations are checked for replies that repeat the subject, and the caches are read last.
func (o *open) followLeads(ctx context.Context, s Search, all []*config.Collection, read map[string]reading, originals int) (scans []casefile.Scan, echoes bool, err error) {
	trail, err := o.trail(ctx, s)
	if err != nil {
		return nil, false, err
	}
	leads := leads{trail.Joins}
	joins := func(c *config.Collection) (int, int) {
		joined, held := leads.Joins.In(trail.Graph, c)
		return joined.Len(), held.Len()
	}
	again := func(c *config.Collection, r reading) bool {
		return r.times > 0 && r.times < maxRepeats && !c.OwnerOnly && c.Layer != config.Cache
	}
	var due []*config.Collection
	concluded := false
	for _, wanted := range []func(*config.Collection, reading) bool{
		func(c *config.Collection, r reading) bool { return r.times == 0 && c.Layer != config.Cache },
		func(c *config.Collection, r reading) bool {
			joined, _ := joins(c)
			return again(c, r) && (trail.Links(c) > r.last.Links || joined > r.last.Joined)
		},
		func(c *config.Collection, r reading) bool {
			return again(c, r) && (r.tokens && len(trail.Tokens) > r.last.Keys || r.passed && len(trail.Scopes) > r.last.Scopes)
		},
		func(c *config.Collection, r reading) bool {
			if !concluded {
				leads.Joins, concluded = leads.Joins.Concluded(), true
			}
			_, held := joins(c)
			return again(c, r) && held > r.last.Held
		},
		func(_ *config.Collection, r reading) bool { return r.times == 0 },
	} {
		if len(due) == 0 {
			due = slices.DeleteFunc(slices.Clone(all), func(c *config.Collection) bool { return !wanted(c, read[c.Ref()]) })
		}
	}
	if s.Purpose != ToSweep && (len(due) == 0 || due[0].Layer == config.Cache) {
		if echoes, err = o.echoesDue(ctx, s); echoes || err != nil {
			return nil, echoes, err
		}
	}
	// After the first pass, derived collections are scanned without waiting for their sources, which are already known. A new source causes
	// another scan. Edges and whole conversations still wait, because they are found only through this pass's records.
	wave := slices.DeleteFunc(slices.Clone(due), func(c *config.Collection) bool {
		return s.Pass == 1 || read[c.Ref()].times > 0 || c.Layer == config.Edge || c.WholeConversation || c.OwnerOnly || isCache(c)
	})
	if len(wave) == 0 {
		wave = trail.Wave(due)
	}
	for _, c := range wave {
		r := read[c.Ref()]
		joined, held := joins(c)
		scan := casefile.Scan{
			Destination: c.Destination, Collection: c.Name, Reading: r.last.Reading + 1, Keys: max(len(trail.Tokens), r.last.Keys),
			Cursor: casefile.Cursor{Links: max(trail.Links(c), r.last.Links), Scopes: max(len(trail.Scopes), r.last.Scopes),
				Joined: max(joined, r.last.Joined), Held: max(held, r.last.Held)},
		}
		if s.Purpose != ToSweep && !c.OwnerOnly && r.originals < originals {
			scan.Originals = originals
		}
		scans = append(scans, scan)
	}
	if len(scans) > 0 && len(leads.Joins.Theirs) > 0 {
		err = o.file.SetNote(ctx, noteLeads, leads)
	}
	return scans, false, err
}

// inRanges splits the scan of each collection into those of its ranges.
func inRanges(whole []casefile.Scan, surveys map[string]survey) (scans []casefile.Scan) {
	for _, scan := range whole {
		parts := surveys[scan.Destination].Ranges[scan.Collection]
		if len(parts) == 0 {
			parts = [][]byte{nil}
		}
		for _, scan.Range = range parts {
			scans = append(scans, scan)
		}
	}
	return scans
}

func isCache(c *config.Collection) bool { return c.Layer == config.Cache }
