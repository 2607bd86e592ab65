package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/plan"
	"unrecall/internal/progress"
	"unrecall/internal/search/copies"
)

const (
	noteTracing = casefile.NoteCopies + "tracing"
	// originalsPage bounds the text in one note.
	originalsPage = 1 << 20
)

// tracing is a case's progress in collecting the originals: the subject's own texts, whose copies are searched for.
type tracing struct {
	// Round and LastItem are the search and the highest item number when originals were last collected.
	Round    int `json:"round"`
	LastItem int `json:"last_item"`
	// Edition counts how often the originals were saved, and Originals is how many there are.
	Edition   int `json:"edition"`
	Originals int `json:"originals"`
	// Untraced counts, by destination, the subject's records whose text could not be included.
	Untraced map[string]int `json:"untraced,omitempty"`
}

func (t tracing) prefix() string {
	return fmt.Sprintf("%soriginals/%d/", casefile.NoteCopies, t.Edition)
}

// tracerCache lets the scans of a case share one tracer. It is dropped when a search ends, since a large one must not stay in memory beside the manifest.
type tracerCache struct {
	mu      sync.Mutex
	edition int
	tracer  *copies.Tracer
}

func (c *tracerCache) drop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tracer = nil
}

func (o *open) tracing(ctx context.Context) (t tracing, err error) {
	err = o.file.Note(ctx, noteTracing, &t)
	return t, err
}

func (o *open) tracer(ctx context.Context, t tracing) (*copies.Tracer, error) {
	cache := &o.tracers
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.tracer != nil && cache.edition == t.Edition {
		return cache.tracer, nil
	}
	cache.tracer = nil
	var origins copies.Origins
	if err := o.file.Note(ctx, t.prefix()+"origins", &origins); err != nil {
		return nil, err
	}
	originals, err := o.originals(ctx, t)
	if err != nil {
		return nil, err
	}
	cache.edition, cache.tracer = t.Edition, copies.NewTracer(&origins, originals)
	return cache.tracer, nil
}

func (o *open) originals(ctx context.Context, t tracing) ([]copies.Original, error) {
	originals := make([]copies.Original, 0, t.Originals)
	err := casefile.EachNote(ctx, o.file, t.prefix()+"texts/", func(page []copies.Original) error {
		originals = append(originals, page...)
		return nil
	})
	return originals, err
}

// takeOriginals adds the texts of newly found records of the subject's to the originals. They are stored apart from the
// manifest, so that copies can still be searched for after the records are deleted.
func (o *open) takeOriginals(ctx context.Context, s Search) (tracing, error) {
	t, err := o.tracing(ctx)
	if err != nil || t.Round == s.Round && t.LastItem == o.file.LastItem {
		return t, err
	}
	var origins copies.Origins
	if err := o.file.Note(ctx, t.prefix()+"origins", &origins); err != nil {
		return t, err
	}
	known := len(origins.Versions)
	before, undecided, sources := t, origins.Undecided, map[int]copies.Source{}
	origins.Undecided = nil
	if err := o.itemsToTake(ctx, s, t, undecided, func(items []*plan.Item) { maps.Copy(sources, origins.Sources(items)) }); err != nil {
		return t, err
	}
	slices.Sort(origins.Undecided)
	if t.Round, t.LastItem = s.Round, o.file.LastItem; len(sources) == 0 && len(origins.Versions) == known && slices.Equal(origins.Undecided, undecided) {
		return t, o.file.SetNote(ctx, noteTracing, t)
	}
	originals, err := o.originals(ctx, t)
	if err != nil {
		return t, err
	}
	g := copies.Gather(o.Matcher, &origins, originals)
	if err := o.gatherOriginals(ctx, s, g, sources); err != nil {
		return t, err
	}
	t.Edition, t.Originals, t.Untraced = t.Edition+1, len(g.Originals), g.Untraced
	if err := o.saveOriginals(ctx, t, g); err != nil {
		return t, err
	}
	return t, o.file.DropNotes(ctx, before.prefix())
}

// itemsToTake visits, in batches, the items that are new or were undecided at the last call, with their verdicts.
func (o *open) itemsToTake(ctx context.Context, s Search, t tracing, undecided []int, visit func([]*plan.Item)) error {
	numbers := slices.Clone(undecided)
	for n := t.LastItem + 1; n <= o.file.LastItem; n++ {
		numbers = append(numbers, n)
	}
	if len(numbers) == 0 {
		return nil
	}
	if t.LastItem > 0 && len(numbers) <= o.batchSize() {
		items, err := o.file.Items(ctx, casefile.Filter{Numbers: numbers})
		if err != nil || !slices.ContainsFunc(items, func(it *plan.Item) bool { return it.State == plan.Found }) {
			visit(items)
			return err
		}
	}
	// Plan the items without saving that, since only planning shows which records are the subject's through links.
	o.tracers.drop()
	d, err := o.divide(ctx)
	if err != nil {
		return err
	}
	return d.each(ctx, numbers, func(items []*plan.Item) error {
		plan.Settle(items, plan.Rules{Pass: s.Pass, Round: s.Round, Common: d.parts.Common})
		visit(items)
		return nil
	})
}

func (o *open) gatherOriginals(ctx context.Context, s Search, g *copies.Gatherer, sources map[int]copies.Source) error {
	const batch = 2000
	meter := progress.Start(ctx, "taking fingerprints", len(sources))
	var large []*plan.Item
	for numbers := range slices.Chunk(slices.Sorted(maps.Keys(sources)), batch) {
		err := o.file.EachBody(ctx, casefile.Filter{Numbers: numbers}, func(it *plan.Item, body casefile.Body) error {
			if c := o.Config.Collection(it.Destination, it.Collection); body.Excerpt != "" {
				large = append(large, it)
			} else if meter.Add(1); c != nil {
				g.Take(it, sources[it.N], &body.Record, c)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	// The casefile has only an excerpt of a large record, so read it from its store. Large records come last, so that
	// one long file cannot use up the limit on originals.
	for c, items := range o.byCollection(large) {
		var records map[string]*adapters.Record
		if !g.Full() && !slices.Contains(s.Skipped, c.Destination) {
			var err error
			if records, err = o.read(ctx, c, items); err != nil {
				return err
			}
		}
		for _, it := range items {
			if r := records[it.Facts.Key]; r != nil && o.version(c, r) == it.Version {
				g.Take(it, sources[it.N], r, c)
			} else if sources[it.N].Own && (r == nil || it.State == plan.Done) {
				g.Skip(it, sources[it.N])
			}
		}
		meter.Add(len(items))
	}
	return nil
}

// saveOriginals writes a new edition of the originals. It writes the note that points to them last, so that a crash
// leaves the old edition valid.
func (o *open) saveOriginals(ctx context.Context, t tracing, g *copies.Gatherer) error {
	if err := o.file.DropNotes(ctx, t.prefix()); err != nil { // remove what a failed attempt left
		return err
	}
	for page, rest := 0, g.Originals; len(rest) > 0; page++ {
		n := 0
		for bytes := 0; n < len(rest) && bytes < originalsPage; n++ {
			bytes += len(rest[n].Text)
		}
		if err := o.file.SetNote(ctx, fmt.Sprintf("%stexts/%06d", t.prefix(), page), rest[:n]); err != nil {
			return err
		}
		rest = rest[n:]
	}
	if err := o.file.SetNote(ctx, t.prefix()+"origins", g.Origins); err != nil {
		return err
	}
	return o.file.SetNote(ctx, noteTracing, t)
}
