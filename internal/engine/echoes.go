package engine

import (
	"bytes"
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
	"unrecall/internal/reader"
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
	starts     bool // true for the first turn of a conversation
}

// FindEchoes goes through the subject's conversations in order, and adds to the manifest the records that repeat what
// the subject said. It uses the turns that the scans have saved.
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
	l := &echoFinder{open: o, in: s, scanners: map[*config.Collection]*scanner{}, meter: progress.Start(ctx, "looking for echoes", total), reading: o.reading()}
	// Short conversations are fetched together.
	var batch []turn
	read := map[keyring.Digest]bool{}
	for _, turns := range conversations {
		turns[0].starts = true
		for part := range slices.Chunk(turns, turnBatch) {
			if len(batch)+len(part) > turnBatch {
				if err := l.read(ctx, batch, read); err != nil {
					return err
				}
				batch = batch[:0]
			}
			batch = append(batch, part...)
		}
	}
	if err := l.read(ctx, batch, read); err != nil {
		return err
	}
	if err := l.paraphrases(ctx); err != nil {
		return err
	}
	if err := l.mentions(ctx, read); err != nil {
		return err
	}
	return o.file.TurnsRead(ctx)
}

// echoesDue reports whether FindEchoes has anything to do.
func (o *open) echoesDue(ctx context.Context, s Search) (bool, error) {
	if due, err := o.paraphrasesDue(ctx, s); due || err != nil {
		return due, err
	}
	if due, err := o.mentionsDue(ctx); due || err != nil {
		return due, err
	}
	return o.file.HasFreshTurns(ctx)
}

// conversations returns the conversations that need checking for echoes (text that repeats what the subject said), each
// sorted by time. Such a conversation has a new turn by someone else, and records that would not be deleted anyway.
func (o *open) conversations(ctx context.Context) (all [][]turn, err error) {
	byRef, byID := map[string]*config.Collection{}, map[string][]turn{}
	for _, c := range o.Config.Collections() {
		byRef[c.Ref()] = c
	}
	err = o.file.EachTurn(ctx, func(ref keyring.Digest, t find.Turn, fresh bool) {
		if c := byRef[t.Collection]; c != nil {
			byID[t.Conversation] = append(byID[t.Conversation], turn{ref, c, t.Owner, t.At, t.Own, fresh, false})
		}
	})
	if err != nil {
		return nil, err
	}
	// A conversation that only the subject took part in is deleted whole. Find the exceptions: staying gets the records that are also about
	// other people, and claimed gets those that seem to have another owner.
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
		// If no message has an owner and no other customer takes part, the messages being deleted count as the
		// subject's own words.
		if !slices.ContainsFunc(turns, func(t turn) bool { return t.owner != "" || claimed[t.ref] }) {
			for i := range turns {
				turns[i].own = turns[i].own || !staying[turns[i].ref]
			}
		}
		rank := func(t turn) int { // for equal times: the subject's turns, then other people's, then derived records
			return slices.Index([]bool{t.own, len(t.collection.Sources) == 0 && t.owner != "", true}, true)
		}
		slices.SortFunc(turns, func(a, b turn) int {
			return cmp.Or(cmp.Compare(a.at, b.at), rank(a)-rank(b), strings.Compare(string(a.ref[:]), string(b.ref[:])))
		})
		all = append(all, turns)
	}
	// The oldest come first, so that a retry sends the language model the same prompts.
	slices.SortFunc(all, func(a, b []turn) int {
		return cmp.Or(cmp.Compare(a[0].at, b[0].at), bytes.Compare(a[0].ref[:], b[0].ref[:]))
	})
	return all, err
}

// echoFinder checks records for text that repeats the subject's (echoes or copies), and adds the matching ones to the manifest.
type echoFinder struct {
	*open
	in           Search
	conversation *echo.Conversation
	reading      *reader.Reading // nil if no language model is configured
	scanners     map[*config.Collection]*scanner
	meter        *progress.Meter
}

// read checks a batch of turns for echoes. It marks in asked the turns that were sent to the reader (a language model).
func (l *echoFinder) read(ctx context.Context, turns []turn, asked map[keyring.Digest]bool) error {
	refs := make([]keyring.Digest, len(turns))
	for i, t := range turns {
		refs[i] = t.ref
	}
	records, err := l.file.TurnRecords(ctx, refs)
	if err != nil {
		return err
	}
	all := make([]*echoResult, len(turns))
	for i, t := range turns {
		if before := l.conversation; t.starts {
			if l.conversation = echo.New(l.Matcher); before != nil {
				l.conversation.Called = before.Called
			}
		}
		h := &echoResult{collection: t.collection, record: records[t.ref], Text: reader.Text{Starts: t.starts, Ask: t.fresh}}
		if h.echoes, h.Lines = l.conversation.Lines(find.Said(h.record, t.collection, find.Turn{Own: t.own, Owner: t.owner})); l.reading != nil {
			asked[t.ref] = slices.ContainsFunc(h.Lines, func(line echo.Line) bool { return line.Near })
		}
		all[i] = h
	}
	defer l.meter.Add(len(turns))
	return l.settle(ctx, l.reading, all)
}

// settle asks the language model, if one is configured. It then adds to the manifest the records that repeat what the subject said.
func (l *echoFinder) settle(ctx context.Context, reading *reader.Reading, all []*echoResult) error {
	if err := l.consult(ctx, reading, all); err != nil {
		return err
	}
	for _, h := range all {
		if len(h.echoes) == 0 || !h.Ask {
			continue
		}
		sc, err := l.scanner(ctx, h.collection)
		if err != nil {
			return err
		}
		sc.addEchoes(h.record, h.echoes)
	}
	return l.save(ctx)
}

func (l *echoFinder) scanner(ctx context.Context, c *config.Collection) (*scanner, error) {
	if l.scanners[c] == nil {
		scanners, err := l.open.scanners(ctx, l.in)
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

func (l *echoFinder) save(ctx context.Context) error {
	for _, sc := range l.scanners {
		if err := sc.saveAll(ctx); err != nil {
			return err
		}
	}
	return nil
}
