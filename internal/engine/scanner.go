package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/search/copies"
	"unrecall/internal/search/directory"
	"unrecall/internal/search/find"
	"unrecall/internal/search/share"
)

const (
	// hitBatch and hitBytes limit what a scan holds in memory before it saves. Cases that share a scan divide the
	// limits, by at most ten.
	hitBatch = 1000
	hitBytes = 4 << 20
	// maxBody is the largest record that is kept whole for a reviewer, and maxExcerpt what is kept of a larger one.
	maxBody    = 256 << 10
	maxExcerpt = 4 << 10
)

// scanner turns the records that a scan gives one case into its items.
type scanner struct {
	open *open
	*find.Search
	in    Search
	scan  casefile.Scan
	began time.Time

	// meeting collects the other customers that the records mention. known is how many of them the matcher has been
	// given.
	meeting *directory.Meeting
	known   int

	// unread are records that passed the quick filter. They are matched in a batch, after the matcher has learned whom
	// they mention.
	unread []*adapters.Record
	bytes  int
	hits   []casefile.Hit
	turns  map[string]casefile.Turn // by key, since a scan may repeat a record
	// possible are the hits that will be skipped if their name forms turn out to be common. forms counts the hits for
	// each form.
	possible []casefile.Hit
	forms    map[string]int
	// tried counts the values of each unmapped field that were looked up in the people tables.
	tried map[string]int

	// watch is nil unless the scan looks for copies. saves counts how often the candidates were saved.
	watch                 *copies.Watch
	candidates            []candidate
	candidateBytes, saves int
}

func (sc *scanner) visit(ctx context.Context, r *adapters.Record, cases int) error {
	hit, unreadable := sc.Screen(r)
	if _, isTurn := sc.Turn(r); !hit && !isTurn {
		if unreadable {
			sc.scan.Unreadable++
		}
		return nil
	}
	sc.unread, sc.bytes = append(sc.unread, r), sc.bytes+r.Size()
	part := min(cases, 10)
	if len(sc.unread) < hitBatch/part && sc.bytes < hitBytes/part && !isStreamed(r) {
		return nil
	}
	if err := sc.read(ctx); err != nil {
		return err
	}
	return sc.save(ctx)
}

// meet tells the matcher about the other customers that these records mention.
func (sc *scanner) meet(records ...*adapters.Record) {
	for _, r := range records {
		sc.meeting.Record(r, sc.Collection)
	}
	if met := sc.meeting.Met; len(met) > sc.known {
		sc.Subject, sc.known = sc.Among(met[sc.known:]), len(met)
	}
}

func (sc *scanner) read(ctx context.Context) error {
	if err := sc.lookUpPeople(ctx); err != nil {
		return err
	}
	sc.meet(sc.unread...)
	for _, r := range sc.unread {
		if turn, is := sc.Turn(r); is {
			sc.turns[r.Key] = casefile.Turn{Ref: record.Ref(sc.Key, sc.Collection, r.Key), Version: record.Version(sc.Key, r, sc.Collection), Turn: turn, Record: *r}
			if hit, unreadable := sc.Screen(r); !hit && !unreadable {
				continue
			}
		}
		if forms, slight := sc.Slight(r); slight && sc.allCommon(forms) {
			sc.scan.Passed += min(len(forms), 1)
		} else if sc.describe(r) {
			sc.scan.Unreadable++
		}
	}
	sc.unread, sc.bytes = nil, 0
	sc.passCommon()
	return nil
}

func (sc *scanner) describe(r *adapters.Record) (unreadable bool) {
	item, unreadable := sc.Describe(r)
	if item == nil {
		return unreadable
	}
	f := &item.Facts
	ours := f.Certain || f.Owned || len(f.Keys) > 0
	if item.Layer == config.Cache && sc.in.Purpose == ToVerify && len(f.Forms) > 0 && !ours {
		return unreadable // skip it: the cache was already cleared, so this is a new entry for someone with a similar name
	}
	if sc.open.reviewsCommon() || !sc.OnlyPossible(r, item) {
		sc.add(item, *r)
	} else {
		sc.holdBack(item, *r)
	}
	return unreadable
}

func (sc *scanner) add(item *plan.Item, r adapters.Record) {
	hit, f := casefile.Hit{Item: item}, &item.Facts
	if bystander := f.EvidenceOnly || f.Flush && !f.Certain && !f.Owned && len(f.Keys) == 0; !bystander {
		hit.Body = sc.body(item, r)
	}
	sc.hits = append(sc.hits, hit)
}

func (sc *scanner) body(item *plan.Item, r adapters.Record) *casefile.Body {
	if r.Size() <= maxBody {
		return &casefile.Body{Record: r}
	}
	text := sc.Excerpt(&r, &item.Facts, maxExcerpt)
	return &casefile.Body{Excerpt: strings.ToValidUTF8(text[:min(len(text), maxExcerpt)], "") + " …"}
}

func (sc *scanner) save(ctx context.Context) error {
	if err := sc.markBlocked(ctx); err != nil {
		return err
	}
	if err := sc.open.followEdits(ctx, sc.Collection, sc.hits); err != nil {
		return err
	}
	// Do not reopen items of a service that has no check call, since it reports everyone as present even after a
	// delete.
	reopen := !sc.Config.Destination(sc.Collection.Destination).Unverified
	err := sc.open.file.SaveHits(ctx, sc.in.Pass, sc.hits, reopen)
	err = cmp.Or(err, sc.open.file.SaveTurns(ctx, slices.Collect(maps.Values(sc.turns))))
	clear(sc.turns)
	sc.hits = nil
	return err
}

// saveAll matches and saves every record that is still only in memory.
func (sc *scanner) saveAll(ctx context.Context) error {
	if err := sc.read(ctx); err != nil {
		return err
	}
	sc.hits, sc.possible = append(sc.hits, sc.possible...), nil
	if err := sc.save(ctx); err != nil || sc.known == 0 {
		return err
	}
	return sc.open.addOthers(ctx, sc.meeting.Met, listedOthers) // saved so that previews and rewrites need not read the directory
}

func (sc *scanner) checkpoint(ctx context.Context, mark share.Mark) error {
	if err := cmp.Or(sc.saveAll(ctx), sc.saveTraces(ctx)); err != nil {
		return err
	}
	scan := &sc.scan
	scan.Searched, scan.Unreadable, scan.Tokens = scan.Searched+mark.Read, scan.Unreadable+mark.Unreadable, scan.Tokens || mark.Tokens
	scan.Position, scan.Done = []byte(mark.Position), mark.Done
	if mark.Done && sc.began.After(time.Now().Add(-checkpointEvery)) {
		return nil // Identify saves the ends of short scans together
	}
	return sc.open.file.SaveScans(ctx, *scan)
}

// markBlocked marks the hits that cannot be deleted because a row in an unlisted table refers to them.
func (sc *scanner) markBlocked(ctx context.Context) error {
	c := sc.Collection
	for _, fk := range sc.Ties.Schemas[c.Destination].ForeignKeys {
		harmless := fk.OnDelete == adapters.SetNull || fk.FromExcluded && fk.OnDelete == adapters.Cascade
		store, ok := sc.open.Stores.Get(c.Destination).(adapters.Relational)
		if !ok || fk.To != c.Name || harmless || len(sc.hits) == 0 || sc.Config.Collection(c.Destination, fk.From) != nil {
			continue
		}
		byKey := map[string]*plan.Item{}
		for _, hit := range sc.hits {
			byKey[hit.Item.Facts.Key] = hit.Item
		}
		keys, err := store.Referenced(ctx, fk, slices.Collect(maps.Keys(byKey)))
		if adapters.HasCode(err, adapters.Denied) {
			continue // we may not read that table; the deletion will report any conflict
		}
		if err != nil {
			return err
		}
		for _, key := range keys {
			byKey[key].Facts.Blocked = true
		}
	}
	return nil
}
