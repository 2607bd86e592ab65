package scope

import (
	"context"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/search/copies"
	"unrecall/internal/search/find"
	"unrecall/internal/search/share"
	"unrecall/internal/text/echo"
	"unrecall/internal/text/fingerprint"
)

// trace visits a collection's records that have a fingerprint of the text being forgotten.
func (s *Search) trace(ctx context.Context, scan share.Scan, visit func(row, fingerprint.Look)) error {
	c := scan.Search.Collection
	scan.Trace = func(r *adapters.Record, look fingerprint.Look) error {
		visit(s.row(c, new(*r)), look)
		return nil
	}
	scan.Mark = func(mark share.Mark) error {
		s.Count(c).Searched, s.Count(c).Unreadable = s.Count(c).Searched+mark.Read, s.Count(c).Unreadable+mark.Unreadable
		return nil
	}
	return s.Share(ctx, scan)
}

// cutCopies looks for the forgotten text in records with no owner, such as traces. If it finds any, it also
// reads other people's records, to see whether they said the same thing.
func (j *judge) cutCopies(ctx context.Context) error {
	watch := j.tracer.Watch(nil)
	var candidates []row
	var others *corpus
	for _, owned := range []bool{false, true} {
		for _, c := range j.Collections {
			owner, _ := j.in(c)
			scan := share.Scan{Search: owner, Watch: watch, CopiesOnly: true}
			if c.Layer == config.Cache || c.OwnerOnly || j.Owner.IsPeople(c) || owned && (len(c.Owner) == 0 || len(candidates) == 0) {
				continue
			}
			if !owned && len(c.Owner) > 0 && c.Owner[0].Pattern == nil && c.Owner[0].Where == nil {
				scan.Having = map[string][]string{c.Owner[0].Path: {""}}
			}
			err := j.trace(ctx, scan, func(x row, look fingerprint.Look) {
				if e := j.byRef[j.ref(x)]; x.own || x.other != owned || j.seen[c][x.Key] || e != nil && e.goes || !watch.Visit(owner, x.Record, look) {
					return
				}
				if owned {
					others = j.index(others, clausesOf(watch.Copies(owner, x.Record))...)
				} else {
					candidates = append(candidates, x)
				}
			})
			if err != nil {
				return err
			}
		}
	}
	for _, x := range candidates {
		if err := j.cutCopy(ctx, watch, x, others); err != nil {
			return err
		}
	}
	return nil
}

// cutCopy removes the copied text from a record, unless the record turns out to be another person's. It sends
// the record to review if the text may have come from elsewhere.
func (j *judge) cutCopy(ctx context.Context, watch *copies.Watch, x row, others *corpus) error {
	owner, _ := j.in(x.c)
	echoes := j.unsupported(watch.Copies(owner, x.Record), j.weighing(x))
	if len(echoes) == 0 || j.isMessage(x) && len(x.c.Owner) == 0 {
		return nil
	}
	owned, err := j.whose(ctx, x, false)
	facts := owner.Again(x.Record).Facts
	mentions := facts.Certain || facts.Authored
	if err != nil || len(owned) > 0 && !slices.ContainsFunc(owned, func(y row) bool { return y.own }) || facts.Claimed && !mentions {
		return err
	}
	// Without dates, a manual that the owner quoted would look like a copy of the owner's words. So trust the match only if both sides have
	// dates, or if the record has a whole forgotten statement.
	_, dated := find.Written(x.Record, x.c)
	traced := dated && j.first != 0 || slices.ContainsFunc(j.own.texts, func(said []string) bool {
		return !strings.HasSuffix(said[0], "?") && slices.ContainsFunc(record.Texts(x.Record, x.c), func(text string) bool { return strings.Contains(text, said[0]) })
	})
	for i, e := range echoes {
		its := j.words(e.Clause)
		echoes[i].Apart = !mentions && (e.Apart && x.c.Conversation == nil || !traced && x.c.Shared || others.most(its) == len(its))
	}
	j.cut(x, echoes)
	return nil
}

// sweep finds the cache entries that hold the forgotten text or the key of a changed record. Another person's
// own entries stay.
func (s *Search) sweep(ctx context.Context) error {
	graph := find.NewGraph(s.Owner.Config, s.Owner.Ties)
	for _, c := range s.Collections {
		if c.Layer != config.Cache {
			continue
		}
		owner, nobody := s.in(c)
		var seeds find.Seeds
		for _, e := range s.entries {
			// When verifying, ignore rewritten records: anything cached since the cache was cleared has the
			// new text.
			if it := *e.item; e.c.Layer != config.Cache && (e.goes || e.changes() && !s.Verifying) {
				it.Facts.Echoes, it.Facts.Owned = nil, it.Facts.Owned && !s.Verifying
				seeds.Add(graph, c, &it, it.Seen)
				seeds.Flush = (c.Flush || c.FlushUnowned) && !s.Verifying
			}
		}
		owner.Seeds, nobody.Seeds = seeds, seeds
		scan, j := share.Scan{Search: owner}, s.judge
		visit := func(x row, _ fingerprint.Look) {
			f := nobody.Outline(x.Record).Facts
			var echoes []echo.Echo
			if j != nil && !x.other {
				if echoes = scan.Watch.Copies(owner, x.Record); x.own || slices.ContainsFunc(x.Fields, func(f adapters.Field) bool { return s.Owner.Matcher.Mentions(f.Value) }) {
					echoes = append(echoes, s.repeats(x, j.weighing(x))...)
				}
			}
			holds := !x.other && (len(f.Keys) > 0 || seeds.Reach(x.Record, c) && len(f.Sources) == 0)
			if f.Flush || holds || len(echoes) > 0 {
				facts := &s.add(x).item.Facts
				facts.Keys, facts.Owned, facts.Echoes = nil, facts.Owned || holds, echoes
				if s.add(x).goes = holds; !holds && len(echoes) == 0 {
					*facts = plan.Facts{Key: x.Key, Flush: true, Weight: f.Weight} // someone else's cache entry: keep only its key
				}
			}
		}
		if j != nil {
			scan.Watch = j.tracer.Watch(nil)
		}
		scan.Visit = func(r *adapters.Record, _ int) error {
			visit(s.row(c, new(*r)), fingerprint.WithWords)
			return nil
		}
		if err := s.trace(ctx, scan, visit); err != nil {
			return err
		}
	}
	return nil
}
