// Package doctor checks whether an erasure would work on the configured destinations, and what it
// would miss. It reads the stores and uses packages profile and survey, and must change nothing.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/embed"
	"unrecall/internal/setup/survey"
	"unrecall/internal/stores"
)

// Level says how serious a check's result is.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Warning Level = "warning" // an erasure would run, and might need review or end with an exception
	Blocks  Level = "blocks"  // an erasure would fail, or miss what the config means it to find
)

// Check is the result of one check. It may name tables and fields, but never quotes a record.
type Check struct {
	// Part is what was checked: a destination's name, or "casefile", "key", "temporal", "embedder",
	// "reader" or "directory".
	Part       string `json:"part"`
	Collection string `json:"collection,omitempty"`
	Level      Level  `json:"level"`
	Text       string `json:"text"`
	Fix        string `json:"mend,omitempty"`
	// Unmapped is true if the warning is about a collection or field that the config does not
	// cover. With --strict, such a warning makes doctor fail.
	Unmapped bool `json:"unmapped,omitempty"`
	// Line is the number of the config line that the problem is about.
	Line int `json:"line,omitempty"`
}

// Failed turns an error into a blocking check. Errors have the form "cause; how to fix it", so the
// text is split at the first semicolon.
func Failed(part string, err error) Check {
	text, fix, _ := strings.Cut(err.Error(), "; ")
	return Check{Part: part, Level: Blocks, Text: text, Fix: fix}
}

// Examine checks the embedding model, the language model, the customer directory and every destination.
func Examine(ctx context.Context, cfg *config.Config, set *stores.Set) []Check {
	var checks []Check
	embedder := stores.Embedder(cfg)
	if embedder != nil {
		if vectors, err := embedder.Embed(ctx, []string{"A test sentence."}); err != nil {
			checks, embedder = append(checks, Failed("embedder", err)), nil
		} else {
			checks = append(checks, Check{Part: "embedder", Level: OK, Text: fmt.Sprintf("answers with %d dimensions", len(vectors[0]))})
		}
	}
	if model := stores.Reader(cfg); model != nil {
		checks = append(checks, Reader(ctx, model))
	}
	exams := make([]exam, len(cfg.Destinations))
	var wg sync.WaitGroup
	for i, d := range cfg.Destinations {
		exams[i] = exam{cfg: cfg, set: set, destination: d, store: set.Get(d.Name), embedder: embedder}
		wg.Go(func() { exams[i].connect(ctx) })
	}
	wg.Wait()
	// A collection's source can be in another destination, so every catalog is read before any
	// check.
	listings := map[*config.Collection]*adapters.Listing{}
	for _, e := range exams {
		for _, c := range e.destination.Collections {
			listings[c] = e.listing(c)
		}
	}
	for i := range exams {
		if exams[i].listings = listings; exams[i].connected {
			wg.Go(func() { exams[i].run(ctx) })
		}
	}
	wg.Wait()
	checks = append(checks, checkValues(ctx, cfg, exams)...)
	for _, e := range exams {
		checks = append(checks, e.checks...)
	}
	return checks
}

// exam gathers the checks of one destination.
type exam struct {
	cfg         *config.Config
	set         *stores.Set
	destination *config.Destination
	store       adapters.Store
	embedder    *embed.Client

	connected bool
	catalog   []adapters.Listing
	byName    map[string]*adapters.Listing
	listings  map[*config.Collection]*adapters.Listing
	checks    []Check
}

func (e *exam) add(level Level, collection, text, fix string) {
	check := Check{Part: e.destination.Name, Collection: collection, Level: level, Text: text, Fix: fix}
	if level != OK {
		check.Line = e.destination.Lines[collection]
	}
	e.checks = append(e.checks, check)
}

func (e *exam) fail(collection string, err error) {
	check := Failed(e.destination.Name, err)
	check.Collection, check.Line = collection, e.destination.Lines[collection]
	e.checks = append(e.checks, check)
}

func (e *exam) connect(ctx context.Context) {
	var err error
	var findings []adapters.Finding
	if examiner, ok := e.store.(adapters.Examiner); ok {
		findings, err = examiner.Examine(ctx)
	}
	if err == nil {
		e.catalog, err = e.store.Catalog(ctx)
	}
	if e.connected = err == nil; !e.connected {
		e.fail("", err)
	} else if e.destination.Manual() {
		e.add(OK, "", "a manual step: each case waits until someone marks it done", "")
	} else if !e.destination.Unverified {
		e.add(OK, "", "connected to "+e.destination.Kind, "")
	}
	e.byName = survey.Index(e.destination, e.catalog)
	linked := e.linked()
	for _, f := range findings {
		if f.Blocks {
			e.add(Blocks, f.Collection, f.Problem, f.Fix)
		} else if !followed(f, linked) {
			e.add(Warning, f.Collection, f.Problem, f.Fix)
		}
	}
}

// followed reports whether an adapter's warning about a foreign key can be dropped. Adapters do not
// see the config, so they always ask for "an owner or a source", even if the table has one.
func followed(f adapters.Finding, linked map[string]bool) bool {
	rest, asks := strings.CutPrefix(f.Fix, "give ")
	name, _, forLink := strings.Cut(rest, " an owner or a source")
	return asks && forLink && linked[name]
}

// linked returns the names of the collections that have an `owner`, `refers` or `source`.
func (e *exam) linked() map[string]bool {
	linked := map[string]bool{}
	for _, c := range e.destination.Collections {
		if h := e.listing(c); h != nil && len(c.Sources)+len(c.Owner)+len(c.Refers) > 0 {
			linked[cmp.Or(h.Pattern, h.Name)] = true
		}
	}
	return linked
}

func (e *exam) run(ctx context.Context) {
	d := e.destination
	if d.Service() {
		return
	}
	for _, c := range d.Collections {
		if !slices.ContainsFunc(e.checks, func(k Check) bool { return k.Collection == c.Name && k.Level == Blocks }) {
			e.collection(ctx, c)
		}
	}
	if d.Driver().Shape.Declared() && !slices.ContainsFunc(d.Collections, func(c *config.Collection) bool { return !c.Optional || e.listings[c] != nil }) {
		e.add(Blocks, "", "none of the listed collections exists, so nothing would be found", "check the database in `url`, and the preset's `names`")
	}
	for _, via := range d.ContactsVia {
		if !slices.ContainsFunc(e.catalog, func(h adapters.Listing) bool { return h.Name == via }) {
			e.add(Warning, "", "no relationship has the type "+via+", so it finds no contacts", "check its spelling in contacts_via")
		}
	}
	if dir := e.cfg.Directory; dir != nil && dir.Destination == d.Name {
		e.checks = append(e.checks, directory(ctx, e.store, dir.Query)...)
	}
}

// listing returns a collection's entry in the store's catalog; for a name with *, the first match. It returns nil for
// what the catalog does not list, such as an SQL view or an alias.
func (e *exam) listing(c *config.Collection) *adapters.Listing { return e.byName[c.Name] }
