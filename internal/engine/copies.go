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

// What the scans of a search have put by, until all have ended and it is known what is boilerplate.
const (
	noteCounts     = casefile.NoteCopies + "counts/"
	noteCandidates = casefile.NoteCopies + "candidates/"
	// noteBoilerplate holds the prints that are known to be common.
	noteBoilerplate = casefile.NoteCopies + "common"
)

// candidate is a record that holds a copy, unless another scan shows that to be boilerplate.
type candidate struct {
	Destination string `json:"destination"`
	Collection  string `json:"collection"`
	// Key is in bytes, since it need not be UTF-8. Record is left out if it is large, and read again.
	Key    []byte           `json:"key"`
	Record *adapters.Record `json:"record,omitempty"`
}

// putBy names a new note of one search. An earlier run's are thus never taken for this one's.
func putBy(kind string, s Search) string { return fmt.Sprintf("%s%d/", kind, s.Round) }

// traceCopies comes when nothing else is left to read, since only then are the subject's texts known. So the first search
// reads everything once more, and later ones look for copies as they go. It returns scans of the collections that have yet to be searched for
// all of the originals. If there are none, it adds the copies to the manifest, and reports whether any may lead further.
func (o *open) traceCopies(ctx context.Context, s Search, all []*config.Collection, read map[string]reading) (scans []casefile.Scan, found bool, err error) {
	t, err := o.takeOriginals(ctx, s)
	if err != nil || t.Originals == 0 {
		return nil, false, err
	}
	due := slices.DeleteFunc(slices.Clone(all), func(c *config.Collection) bool { return c.OwnerOnly || read[c.Ref()].originals >= t.Originals })
	// Owners show what is boilerplate. Knowing that first saves putting by every trace that has the system prompt.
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

// watchesFor is watches, if any of these scans looks for copies.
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

// watches returns the function that starts a watch for one scan.
func (o *open) watches(ctx context.Context, t tracing) (func() *copies.Watch, error) {
	var common []fingerprint.Print
	if err := o.file.Note(ctx, noteBoilerplate, &common); err != nil {
		return nil, err
	}
	tracer, err := o.tracer(ctx, t)
	return func() *copies.Watch { return tracer.Watch(common) }, err
}

// sumCounts adds up what the scans have counted, and notes what is common. The watch is nil if they have put nothing by.
func (o *open) sumCounts(ctx context.Context, s Search, t tracing) (w *copies.Watch, err error) {
	err = casefile.EachNote(ctx, o.file, putBy(noteCounts, s), func(counts copies.Counts) error {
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
	l := &listener{open: o, in: s, scanners: map[*config.Collection]*scanner{}}
	meter := progress.Start(ctx, "telling copies from boilerplate", 0)
	err = casefile.EachNote(ctx, o.file, putBy(noteCandidates, s), func(candidates []candidate) error {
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

// recordOf returns nil if a large record has gone since.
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

// trace takes a record that has some of the subject's fingerprints.
func (sc *scanner) trace(ctx context.Context, r *adapters.Record, look fingerprint.Look) error {
	if !sc.watch.Visit(sc.Search, r, look) {
		return nil
	}
	one := candidate{Destination: sc.Collection.Destination, Collection: sc.Collection.Name, Key: []byte(r.Key)}
	if r.Size() <= maxBody && !slices.ContainsFunc(r.Fields, func(f adapters.Field) bool { return f.Parts != nil }) {
		one.Record = r
	}
	sc.candidates, sc.candidateBytes = append(sc.candidates, one), sc.candidateBytes+r.Size()
	if len(sc.candidates) < hitBatch && sc.candidateBytes < hitBytes/4 {
		return nil
	}
	return sc.saveTraces(ctx)
}

// saveTraces puts by the counts and the candidates. Where there are candidates there are counts, if only empty ones.
func (sc *scanner) saveTraces(ctx context.Context) error {
	if sc.watch == nil {
		return nil
	}
	// What has turned out to be common since need not be kept.
	candidates := slices.DeleteFunc(sc.candidates, func(one candidate) bool { return one.Record != nil && len(sc.watch.Copies(sc.Search, one.Record)) == 0 })
	counts := sc.watch.Unsaved()
	if sc.candidates, sc.candidateBytes = nil, 0; len(counts)+len(candidates) == 0 {
		return nil
	}
	name := fmt.Sprintf("%020d/%06d/%s", sc.scan.ID, sc.saves, rand.Text())
	if sc.saves++; len(candidates) > 0 {
		if err := sc.open.file.SetNote(ctx, putBy(noteCandidates, sc.in)+name, candidates); err != nil {
			return err
		}
	}
	return sc.open.file.SetNote(ctx, putBy(noteCounts, sc.in)+name, counts)
}
