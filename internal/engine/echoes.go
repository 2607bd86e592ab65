package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/progress"
	"unrecall/internal/search/find"
	"unrecall/internal/text/echo"
)

// turnBatch is how many records of conversations are in memory at once.
const turnBatch = 200

// turn is a casefile.Turn without its record, in as little memory as a long conversation allows.
type turn struct {
	ref        keyring.Digest
	collection *config.Collection
	owner      string
	at         float64
	own, fresh bool
}

// FindEchoes reads the conversations that the subject wrote in, in order, and adds to the manifest
// the records that repeat what they said. It works on the turns that the scans have put by.
func (e *Engine) FindEchoes(ctx context.Context, s Search) error {
	o, err := e.open(ctx, s.Case)
	if err != nil {
		return err
	}
	conversations, err := o.conversations(ctx)
	if err != nil {
		return err
	}
	total := 0
	for _, turns := range conversations {
		total += len(turns)
	}
	l := &listener{open: o, in: s, scanners: map[*config.Collection]*scanner{}, meter: progress.Start(ctx, "looking for echoes", total)}
	// Short conversations are fetched together.
	var batch []turn
	var starts []bool
	for _, turns := range conversations {
		for i, t := range turns {
			if batch, starts = append(batch, t), append(starts, i == 0); len(batch) == turnBatch {
				if err := l.read(ctx, batch, starts); err != nil {
					return err
				}
				batch, starts = batch[:0], starts[:0]
			}
		}
	}
	if err := l.read(ctx, batch, starts); err != nil {
		return err
	}
	if err := l.paraphrases(ctx); err != nil {
		return err
	}
	return o.file.TurnsRead(ctx)
}

// echoesDue reports whether FindEchoes has anything to do.
func (o *open) echoesDue(ctx context.Context, s Search) (bool, error) {
	if due, err := o.paraphrasesDue(ctx, s); due || err != nil {
		return due, err
	}
	return o.file.HasFreshTurns(ctx)
}

// conversations returns, each in order, those in which a new turn may be an echo that would otherwise stay.
func (o *open) conversations(ctx context.Context) (all [][]turn, err error) {
	byRef, byID := map[string]*config.Collection{}, map[string][]turn{}
	for _, c := range o.Config.Collections() {
		byRef[c.Ref()] = c
	}
	err = o.file.EachTurn(ctx, func(ref keyring.Digest, t find.Turn, fresh bool) {
		if c := byRef[t.Collection]; c != nil {
			byID[t.Conversation] = append(byID[t.Conversation], turn{ref, c, t.Owner, t.At, t.Own, fresh})
		}
	})
	if err != nil {
		return nil, err
	}
	// A conversation that is the subject's alone goes whole, but for its statements about others.
	staying, claimed := map[keyring.Digest]bool{}, map[keyring.Digest]bool{}
	err = o.file.EachItem(ctx, casefile.Filter{Newest: true, Staying: true}, func(it *plan.Item) {
		if f := &it.Facts; f.Claimed || len(f.Others) > 0 && !f.InPassing {
			staying[it.Ref], claimed[it.Ref] = true, f.Claimed
		}
	})
	for _, turns := range byID {
		if !slices.ContainsFunc(turns, func(t turn) bool { return t.owner != "" || staying[t.ref] }) ||
			!slices.ContainsFunc(turns, func(t turn) bool { return t.fresh && !t.own }) {
			continue
		}
		// Where messages have no owner and nobody else has a part, those that go are the subject's own words.
		if !slices.ContainsFunc(turns, func(t turn) bool { return t.owner != "" || claimed[t.ref] }) {
			for i := range turns {
				turns[i].own = turns[i].own || !staying[turns[i].ref]
			}
		}
		rank := func(t turn) int { // at one time, what is said comes before what is made of it
			return slices.Index([]bool{t.own, len(t.collection.Sources) == 0 && t.owner != "", true}, true)
		}
		slices.SortFunc(turns, func(a, b turn) int {
			return cmp.Or(cmp.Compare(a.at, b.at), rank(a)-rank(b), strings.Compare(string(a.ref[:]), string(b.ref[:])))
		})
		all = append(all, turns)
	}
	return all, err
}

// listener follows one conversation after another.
type listener struct {
	*open
	in           Search
	conversation *echo.Conversation
	scanners     map[*config.Collection]*scanner
	meter        *progress.Meter
}

func (l *listener) read(ctx context.Context, turns []turn, starts []bool) error {
	refs := make([]keyring.Digest, len(turns))
	for i, t := range turns {
		refs[i] = t.ref
	}
	records, err := l.file.TurnRecords(ctx, refs)
	if err != nil {
		return err
	}
	l.meter.Add(len(turns))
	for i, t := range turns {
		if starts[i] {
			l.conversation = echo.New(l.Matcher, l.meaning(ctx))
		}
		r := records[t.ref]
		echoes, err := l.conversation.Next(find.Said(r, t.collection, find.Turn{Own: t.own, Owner: t.owner}))
		if err != nil {
			return err
		}
		if len(echoes) == 0 || !t.fresh {
			continue
		}
		if err := l.add(ctx, t.collection, r, echoes); err != nil {
			return err
		}
	}
	return l.save(ctx)
}

// add puts a record into the manifest with its echoes.
func (l *listener) add(ctx context.Context, c *config.Collection, r *adapters.Record, echoes []echo.Echo) error {
	sc, err := l.scanner(ctx, c)
	if err == nil {
		sc.addEchoes(r, echoes)
	}
	return err
}

func (l *listener) scanner(ctx context.Context, c *config.Collection) (*scanner, error) {
	if l.scanners[c] == nil {
		seeded := []*config.Collection{c}
		if c.Layer == config.Cache { // an entry with a copy goes, whatever else leads to it
			seeded = nil
		}
		scanners, err := l.open.scanners(ctx, l.in, seeded)
		if err != nil {
			return nil, err
		}
		sc, err := scanners(c)
		if err != nil {
			return nil, err
		}
		l.scanners[c] = sc
	}
	return l.scanners[c], nil
}

func (sc *scanner) addEchoes(r *adapters.Record, echoes []echo.Echo) {
	sc.meet(r)
	item := sc.Again(r)
	item.Facts.AddEchoes(append(item.Facts.Echoes, echoes...))
	sc.add(item, *r)
}

func (l *listener) save(ctx context.Context) error {
	for _, sc := range l.scanners {
		if err := sc.saveAll(ctx); err != nil {
			return err
		}
	}
	return nil
}

// meaning returns the embedder as the finder of echoes takes it, or nil. A text that it rejects is like no other.
func (o *open) meaning(ctx context.Context) echo.Embed {
	if o.Embedder == nil {
		return nil
	}
	var each echo.Embed
	each = func(texts []string) ([][]float32, error) {
		vectors, err := o.Embedder.Embed(ctx, texts)
		switch half := len(texts) / 2; {
		case !o.rejected(ctx, err):
			return vectors, err
		case half == 0:
			return [][]float32{{}}, nil
		default:
			first, err := each(texts[:half])
			if err == nil {
				vectors, err = each(texts[half:])
			}
			return append(first, vectors...), err
		}
	}
	return each
}
