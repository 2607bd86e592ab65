package engine

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/progress"
	"unrecall/internal/search/copies"
	"unrecall/internal/text/fingerprint"
)

// These notes hold what the scans found, until the search ends and it is known which texts are boilerplate.
const (
	noteCounts     = casefile.NoteCopies + "counts/"
	noteCandidates = casefile.NoteCopies + "candidates/"
	// noteBoilerplate holds the fingerprints of texts that are too common to be the subject's, such as a system prompt.
	noteBoilerplate = casefile.NoteCopies + "common"
)

// candidate is a record that holds a copy of the subject's text, unless that text turns out to be boilerplate.
type candidate struct {
	Destination string `json:"destination"`
	Collection  string `json:"collection"`
	// Key is in bytes, since it need not be UTF-8. Record is nil if the record is large, and is then read again later.
	Key    []byte           `json:"key"`
	Record *adapters.Record `json:"record,omitempty"`
}

// searchNotes returns the prefix for one search's notes of a kind. It has the search's number, so searches never mix.
func searchNotes(kind string, s Search) string { return fmt.Sprintf("%s%d/", kind, s.Round) }

// traceCopies runs at the end of a search, when all of the subject's texts are known. It returns scans for the
// collections that have not yet been searched for copies of them all. If there are none, it adds the copies to the
// manifest, and found is true if those may lead to further records.
func (o *open) traceCopies(ctx context.Context, s Search, all []*config.Collection, read map[string]reading) (scans []casefile.Scan, found bool, err error) {
	t, err := o.takeOriginals(ctx, s)
	if err != nil || t.Originals == 0 {
		return nil, false, err
	}
	due := slices.DeleteFunc(slices.Clone(all), func(c *config.Collection) bool { return c.OwnerOnly || read[c.Ref()].originals >= t.Originals })
	// Scan the collections that have owners first, since they reveal boilerplate. Otherwise every record that contains
	// the system prompt would be saved as a candidate.
	owned := slices.ContainsFunc(due, func(c *config.Collection) bool { return len(c.Owner) > 0 })
	for _, c := range due {
		if len(c.Owner) > 0 || !owned {
			scans = append(scans, casefile.Scan{Destination: c.Destination, Collection: c.Name, Reading: -t.Originals, Cursor: casefile.Cursor{Originals: t.Originals}})
		}
	}
	if owned {
		return scans, false, nil
	}
	w, err := o.sumCounts(ctx, s, t)
	if err != nil || len(due) > 0 || w == nil {
		return scans, false, err
	}
	if found, err = o.addCopies(ctx, s, w); err != nil {
		return nil, false, err
	}
	return nil, found, o.file.DropNotes(ctx, noteCandidates)
}

// watchesFor calls watches if any of these scans looks for copies, and otherwise returns nil.
func (o *open) watchesFor(ctx context.Context, scans []casefile.Scan) (func() *copies.Watch, error) {
	if !slices.ContainsFunc(scans, func(s casefile.Scan) bool { return s.Originals > 0 }) {
		return nil, nil
	}
	t, err := o.tracing(ctx)
	if err != nil {
		return nil, err
	}
	return o.watches(ctx, t)
}

// watches returns a function that creates a Watch, which looks for copies during one scan.
func (o *open) watches(ctx context.Context, t tracing) (func() *copies.Watch, error) {
	var common []fingerprint.Print
	if err := o.file.Note(ctx, noteBoilerplate, &common); err != nil {
		return nil, err
	}
	tracer, err := o.tracer(ctx, t)
	return func() *copies.Watch { return tracer.Watch(common) }, err
}

// sumCounts adds up the scans' counts of each fingerprint, and stores the boilerplate. It returns nil if no scan saved
// counts.
func (o *open) sumCounts(ctx context.Context, s Search, t tracing) (w *copies.Watch, err error) {
	err = casefile.EachNote(ctx, o.file, searchNotes(noteCounts, s), func(counts copies.Counts) error {
		if w == nil {
			watch, err := o.watches(ctx, t)
			if err != nil {
				return err
			}
			w = watch()
		}
		w.Add(counts)
		return nil
	})
	if err != nil || w == nil {
		return nil, err
	}
	return w, o.file.SetNote(ctx, noteBoilerplate, w.Common())
}

func (o *open) addCopies(ctx context.Context, s Search, w *copies.Watch) (found bool, err error) {
	l := &echoFinder{open: o, in: s, scanners: map[*config.Collection]*scanner{}}
	meter := progress.Start(ctx, "telling copies from boilerplate", 0)
	err = casefile.EachNote(ctx, o.file, searchNotes(noteCandidates, s), func(candidates []candidate) error {
		for _, one := range candidates {
			c := o.Config.Collection(one.Destination, one.Collection)
			if c == nil || slices.Contains(s.Skipped, c.Destination) {
				continue
			}
			r, err := o.recordOf(ctx, c, one)
			if err != nil {
				return err
			}
			sc, err := l.scanner(ctx, c)
			if err != nil {
				return err
			}
			if r == nil {
				continue
			}
			if echoes := w.Copies(sc.Search, r); len(echoes) > 0 {
				found = found || c.Layer != config.Cache
				sc.addEchoes(r, echoes)
			}
		}
		meter.Add(len(candidates))
		return l.save(ctx)
	})
	return found, err
}

// recordOf returns a candidate's record. A large one is read from the store, and is nil if it has been deleted.
func (o *open) recordOf(ctx context.Context, c *config.Collection, one candidate) (*adapters.Record, error) {
	if one.Record != nil {
		one.Record.Key = string(one.Key)
		return one.Record, nil
	}
	records, err := o.readKeys(ctx, c, []string{string(one.Key)})
	if r := records[string(one.Key)]; r != nil {
		r.Vectors = nil
	}
	return records[string(one.Key)], err
}

// trace handles a record that shares fingerprints with the subject's texts, and keeps it if it may be a copy.
func (sc *scanner) trace(ctx context.Context, r *adapters.Record, look fingerprint.Look) error {
	if !sc.watch.Visit(sc.Search, r, look) {
		return nil
	}
	one := candidate{Destination: sc.Collection.Destination, Collection: sc.Collection.Name, Key: []byte(r.Key)}
	if r.Size() <= maxBody && !isStreamed(r) {
		one.Record = r
	}
	sc.candidates, sc.candidateBytes = append(sc.candidates, one), sc.candidateBytes+r.Size()
	if len(sc.candidates) < hitBatch && sc.candidateBytes < hitBytes/4 {
		return nil
	}
	return sc.saveTraces(ctx)
}

// saveTraces stores the scan's counts and candidates. It always stores counts with candidates, since sumCounts looks
// only for counts.
func (sc *scanner) saveTraces(ctx context.Context) error {
	if sc.watch == nil {
		return nil
	}
	// Drop the candidates whose text has meanwhile turned out to be boilerplate.
	candidates := slices.DeleteFunc(sc.candidates, func(one candidate) bool { return one.Record != nil && len(sc.watch.Copies(sc.Search, one.Record)) == 0 })
	counts := sc.watch.Unsaved()
	if sc.candidates, sc.candidateBytes = nil, 0; len(counts)+len(candidates) == 0 {
		return nil
	}
	name := fmt.Sprintf("%020d/%06d/%s", sc.scan.ID, sc.saves, rand.Text())
	if sc.saves++; len(candidates) > 0 {
		if err := sc.open.file.SetNote(ctx, searchNotes(noteCandidates, sc.in)+name, candidates); err != nil {
			return err
		}
	}
	return sc.open.file.SetNote(ctx, searchNotes(noteCounts, sc.in)+name, counts)
}
