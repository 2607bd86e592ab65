package engine

import (
	"context"
	"errors"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/progress"
	"unrecall/internal/receipt"
	"unrecall/internal/search/find"
	"unrecall/internal/search/scope"
	"unrecall/internal/search/share"
	"unrecall/internal/text/echo"
	"unrecall/internal/text/match"
)

const noteOutcome = "scope/outcome"

// outcome is what the last full search of a scope found but could not erase.
type outcome struct {
	Exceptions    []erasure.Exception `json:"exceptions,omitempty"`
	SaidElsewhere int                 `json:"said_elsewhere,omitempty"`
}

// Trouble names the destination that failed, in a step that works on all destinations.
type Trouble struct {
	Destination string
	error
}

func (t Trouble) Unwrap() error { return t.error }

func troubleIn(destination string, err error) error {
	if err == nil {
		return nil
	}
	return Trouble{destination, err}
}

// scopeStores adapts the stores for a scope's search. Each error names its destination.
type scopeStores struct{ *open }

func (s scopeStores) Read(ctx context.Context, c *config.Collection, keys []string) (map[string]*adapters.Record, error) {
	records, err := s.readKeys(ctx, c, keys)
	return records, troubleIn(c.Destination, err)
}

func (s scopeStores) Scan(ctx context.Context, c *config.Collection, scan adapters.Scan) error {
	return troubleIn(c.Destination, share.Read(ctx, s.Stores, c, scan))
}

func (s scopeStores) Share(ctx context.Context, scan share.Scan) error {
	scan.Case = s.file.ID
	return troubleIn(scan.Search.Collection.Destination, s.hub.Scan(ctx, s.Stores, scan))
}

func (o *open) scopeSearch(ctx context.Context, skipped []string) (s *scope.Search, err error) {
	o.hub.Hurry(o.file.ID)
	owner := o.parties.Subject
	owner.Contacts, owner.Conversations = nil, nil // the directory may have added these, and a scope does not cover them
	s = &scope.Search{Stores: scopeStores{o}, Owner: find.NewSubject(o.Config, owner, nil, o.parties.Ties), Nobody: o.wanted, Key: o.file.Digests}
	s.Collections = slices.DeleteFunc(o.Config.Collections(), func(c *config.Collection) bool {
		return slices.Contains(skipped, c.Destination) || o.Config.Destination(c.Destination).Service()
	})
	if of := o.file.RecheckOf; of != "" {
		s.Traces = map[*config.Collection]find.Traces{}
		for _, c := range s.Collections {
			traces, err := o.Casefile.Traces(ctx, of, o.file.ID, c)
			if s.Traces[c] = traces[of]; err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

// Locate finds the records that a scope names, and who owns them. It refuses a scope that does not fit the config or is
// not the subject's.
func (e *Engine) Locate(ctx context.Context, s Search) error {
	o, err := e.open(ctx, s.Case)
	if err != nil {
		return err
	}
	var located *scope.Located
	if err := o.file.Note(ctx, casefile.NoteLocated, &located); err != nil || located != nil {
		return err
	}
	if len(match.Terms(o.Party)) > 0 && len(o.Party.AllIDs()) == 0 {
		return Refusal{errors.New("scope: no id was found for its subject, so nothing says which records are theirs; give the id")}
	}
	for _, d := range e.Config.Destinations {
		if !slices.Contains(s.Skipped, d.Name) {
			if _, err := o.learnTies(ctx, d); err != nil {
				return Trouble{d.Name, err}
			}
		}
	}
	if o, err = e.open(ctx, s.Case); err != nil {
		return err
	}
	search, err := o.scopeSearch(ctx, s.Skipped)
	if err != nil {
		return err
	}
	for _, named := range o.request.Scope.Records {
		if c := e.Config.Lookup(named.In); c != nil && slices.Contains(s.Skipped, c.Destination) {
			return Refusal{errors.New("scope: " + c.Destination + " was skipped, so nothing says whose its records are")}
		}
	}
	owners, err := search.Locate(ctx, o.request.Scope)
	if errors.As(err, &scope.Refusal{}) {
		return Refusal{err}
	} else if err != nil {
		return err
	}
	return o.file.Locate(ctx, casefile.NoteLocated, search.Located, func(p *casefile.Parties) error {
		if p.Subject.IDs = append(p.Subject.IDs, owners.IDs...); owners.Doubt != "" {
			p.Guess = owners.Doubt
		}
		for _, claim := range owners.Claims {
			p.Ties = p.Ties.With(claim)
		}
		return nil
	})
}

// Found is the plan after a search of a scope, and how many records the search read in each destination.
type Found struct {
	Plan
	Read map[string]Read `json:"read,omitempty"`
}

// FindInScope searches for a scope and classifies the manifest. It has no checkpoints, so it starts over after a crash.
func (e *Engine) FindInScope(ctx context.Context, s Search) (found Found, err error) {
	o, err := e.open(ctx, s.Case)
	if err != nil {
		return found, err
	}
	search, err := o.runScope(ctx, s)
	if err != nil {
		return found, err
	}
	var hits []*scanner
	search.Found(func(c *config.Collection, it *plan.Item, r *adapters.Record) {
		at := slices.IndexFunc(hits, func(sc *scanner) bool { return sc.Collection == c && len(sc.hits) < hitBatch })
		if at < 0 {
			at, hits = len(hits), append(hits, &scanner{open: o, Search: o.search(c), in: s})
		}
		hits[at].add(it, *r)
	})
	for _, sc := range hits {
		if err := sc.save(ctx); err != nil {
			return found, err
		}
	}
	searched, sizes, left := map[string]bool{}, map[string]int{}, outcome{SaidElsewhere: search.SaidElsewhere}
	found.Read = map[string]Read{}
	for _, c := range search.Collections {
		count, read := search.Count(c), found.Read[c.Destination]
		searched[c.Ref()], sizes[c.Ref()] = true, count.Size
		found.Read[c.Destination] = Read{read.Searched + count.Searched, read.Unreadable + count.Unreadable}
		left.Exceptions = append(left.Exceptions, receipt.Left(c, count.Uneditable, count.Undated, count.Overflow)...)
	}
	if n := search.Textless(); n > 0 {
		owned := false
		if err := o.file.EachItem(ctx, casefile.Filter{}, func(it *plan.Item) { owned = owned || it.Facts.Owned }); err != nil {
			return found, err
		}
		if owned {
			left.Exceptions = append(left.Exceptions, receipt.Textless(n))
		}
	}
	m, err := o.manifest(ctx, s.Step, searched)
	if err != nil {
		return found, err
	}
	if err := m.eachPart(ctx, nil, m.settler(ctx)); err != nil {
		return found, err
	}
	if s.Purpose != ToFollowLinks {
		if err := errors.Join(o.file.SetNote(ctx, noteOutcome, left), m.noteGaps(ctx)); err != nil {
			return found, err
		}
	}
	if err := m.commit(ctx, nil); err != nil {
		return found, err
	}
	found.Tally, err = o.tally(ctx, o.file)
	found.Large = m.needsApproval(sizes)
	return found, err
}

func (o *open) runScope(ctx context.Context, s Search) (*scope.Search, error) {
	search, err := o.scopeSearch(ctx, s.Skipped)
	if err != nil {
		return nil, err
	}
	if search.Held, err = o.Casefile.Held(ctx, nil); err != nil {
		return nil, err
	}
	if err := errors.Join(o.file.Note(ctx, casefile.NoteLocated, &search.Located), o.file.Note(ctx, casefile.NoteSaid, &search.Said)); err != nil {
		return nil, err
	}
	customers := o.directory.peek()
	search.Party = func(id string) match.Party {
		party, _ := customers.ResolveByID(match.Party{ID: id})
		return party
	}
	newcomer := s.Purpose == ToIdentify && slices.ContainsFunc(search.Owner.Party.AllIDs(), func(id string) bool { return search.Party(id).Name == "" })
	if dir := o.Config.Directory; dir != nil && (customers == nil || newcomer) && s.Purpose != ToFollowLinks && search.Now.IsZero() && !slices.Contains(s.Skipped, dir.Destination) {
		if customers, err = o.readDirectory(ctx, o.file.ID); err != nil {
			return nil, Trouble{dir.Destination, err}
		}
	}
	search.Verifying = s.Purpose == ToVerify
	search.Topical = func(ctx context.Context, records []echo.Record) (all [][]echo.Echo, _ error) {
		for batch := range slices.Chunk(records, turnBatch) {
			found, err := o.topicEchoes(ctx, search.Topic, batch)
			if all = append(all, found...); err != nil {
				return nil, err
			}
		}
		return all, nil
	}
	err = o.file.EachBody(ctx, casefile.Filter{}, func(it *plan.Item, body casefile.Body) error {
		search.Recall(it, body.Record)
		return nil
	})
	if err != nil {
		return nil, err
	}
	progress.Start(ctx, "searching "+receipt.Count(len(search.Collections), "collection"), 0)
	known := len(search.Said)
	if err := search.Run(ctx, s.Purpose == ToFollowLinks); err != nil || len(search.Said) == known {
		return search, err
	}
	return search, o.file.SetNote(ctx, casefile.NoteSaid, search.Said)
}
