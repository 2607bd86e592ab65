package copies

import (
	"bytes"
	"hash/crc32"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/record"
	"unrecall/internal/search/find"
	"unrecall/internal/text/echo"
	"unrecall/internal/text/fingerprint"
	"unrecall/internal/text/lang"
)

// A print is common once severalOwners other customers have it. A single word is also common once it is seen
// in wordContexts different contexts. Records with no owner never make a run of words common, because one
// message can be copied into any number of prompts.
const (
	severalOwners = 3
	wordContexts  = 8
)

// Tracer holds a case's originals, indexed for searching. It is safe for concurrent use.
type Tracer struct {
	*Origins
	originals []Original
	index     *fingerprint.Index
}

// NewTracer indexes the originals. It sorts the slice and keeps it.
func NewTracer(origins *Origins, originals []Original) *Tracer {
	slices.SortStableFunc(originals, earlier)
	texts := make([]string, len(originals))
	for i := range originals {
		texts[i] = originals[i].Text
	}
	return &Tracer{origins, originals, fingerprint.NewIndex(texts)}
}

// Counts record who else has each print. They are stored encrypted.
type Counts map[fingerprint.Print]*count

type count struct {
	Common   bool     `json:"common,omitempty"`
	Owners   []uint32 `json:"owners,omitempty"`
	Contexts []uint32 `json:"contexts,omitempty"`
	// Tellers are owners whose records mention the subject. They may be quoting the subject, so together they
	// count as one owner.
	Tellers []uint32 `json:"tellers,omitempty"`
	// Near are owners in the subject's conversations. They may all be quoting the subject, so they never make a print common.
	Near []uint32 `json:"near,omitempty"`
}

func (c *count) size() int { return len(c.Owners) + len(c.Contexts) + len(c.Near) }

func (c *count) owners() int {
	return min(len(union(slices.Clone(c.Owners), c.Tellers)), len(c.Owners)+1)
}

// Watch looks for copies in one scan. Only a Sieve may use it from a second goroutine.
type Watch struct {
	*Tracer
	search *fingerprint.Search
	// known are the prints that were already common when the watch started.
	known  []fingerprint.Print
	counts Counts
	// unsaved are the counts that changed since the last call of Unsaved.
	unsaved Counts
}

// Watch returns a new watch, given the prints that are already known to be common.
func (t *Tracer) Watch(common []fingerprint.Print) *Watch {
	w := &Watch{Tracer: t, search: t.index.Search(), known: common, counts: Counts{}, unsaved: Counts{}}
	for _, p := range common {
		w.search.Spare(p)
	}
	return w
}

// Visit counts a record's prints, and reports whether the record holds a copy according to the counts so far.
// Later counts can only make more prints common, so a rejected record never needs a second visit.
func (w *Watch) Visit(s *find.Search, r *adapters.Record, look fingerprint.Look) bool {
	h, ok := w.holder(s, r)
	if !ok {
		return false
	}
	var sightings []fingerprint.Sighting
	eachText(r, s.Collection, func(text []byte) {
		w.search.Sightings(text, look, func(seen fingerprint.Sighting) { sightings = append(sightings, seen) })
	})
	for _, seen := range sightings {
		c, word := count{Common: h.hadFirst(&w.originals[seen.Original])}, seen.Kind == fingerprint.Word
		if owner := []uint32{crc32.ChecksumIEEE([]byte(h.owner))}; h.apart() && !h.mentions {
			c.Owners = owner
		} else if h.apart() {
			c.Tellers = owner
		} else if h.peer && !word {
			c.Near = owner
		}
		if word && !h.near {
			c.Contexts = []uint32{seen.Context}
		}
		w.add(seen.Print, c)
	}
	return len(sightings) > 0 && len(w.copies(h, s.Collection, r)) > 0
}

func (w *Watch) add(p fingerprint.Print, more count) {
	c := w.counts[p]
	if c == nil {
		c = &count{}
	}
	if c.Common {
		return
	}
	before := c.size() + len(c.Tellers)
	if len(c.Tellers) < severalOwners {
		c.Tellers = union(c.Tellers, more.Tellers)
	}
	if c.Owners, c.Contexts = union(c.Owners, more.Owners), union(c.Contexts, more.Contexts); len(c.Near) < severalOwners {
		c.Near = union(c.Near, more.Near)
	}
	switch {
	case more.Common || c.owners() >= severalOwners || len(c.Contexts) >= wordContexts:
		*c = count{Common: true}
		w.search.Spare(p)
	case c.size()+len(c.Tellers) == before:
		return
	}
	w.counts[p], w.unsaved[p] = c, c
}

func union(all, more []uint32) []uint32 {
	for _, n := range more {
		if !slices.Contains(all, n) {
			all = append(all, n)
		}
	}
	return all
}

// Unsaved returns the counts that have changed since it was last called.
func (w *Watch) Unsaved() Counts {
	const mostKept = 50_000
	unsaved := w.unsaved
	if w.unsaved = (Counts{}); len(w.counts) > mostKept { // free memory; the saved counts are added up at the end
		w.counts = Counts{}
	}
	return unsaved
}

// Add merges in another scan's counts.
func (w *Watch) Add(counts Counts) {
	for p, c := range counts {
		w.add(p, *c)
	}
}

// Common returns the prints that are known to be common.
func (w *Watch) Common() []fingerprint.Print {
	prints := slices.Clone(w.known)
	for p, c := range w.counts {
		if c.Common {
			prints = append(prints, p)
		}
	}
	slices.Sort(prints)
	return slices.Compact(prints)
}

// Copies returns the passages of a record that were copied from the subject's texts.
func (w *Watch) Copies(s *find.Search, r *adapters.Record) []echo.Echo {
	if h, ok := w.holder(s, r); ok {
		found := w.copies(h, s.Collection, r)
		for i := range found {
			found[i].Unread = s.Matcher.Languages().Of(nil, found[i].Clause) == lang.Unknown
		}
		return found
	}
	return nil
}

func (w *Watch) copies(h holder, c *config.Collection, r *adapters.Record) (all []echo.Echo) {
	const maxShown = 600
	seen := map[string]bool{}
	eachText(r, c, func(text []byte) {
		for _, p := range w.search.Passages(text, h.bar()) {
			if !seen[p.Text] {
				seen[p.Text] = true
				all = append(all, echo.Echo{Clause: p.Text, Repeats: strings.ToValidUTF8(p.Original[:min(len(p.Original), maxShown)], ""),
					Copy: true, Apart: h.apart() || p.Loose || h.mayBeAuthor(&w.originals[p.From]) || w.nearlyCommon(p.Prints) || otherKey(text, []byte(p.Original))})
			}
		}
	})
	return all
}

// nearlyCommon reports whether each of these prints was seen with at least two other owners or contexts. In
// an app with few customers, the text may then be a template.
func (w *Watch) nearlyCommon(prints []fingerprint.Print) bool {
	return !slices.ContainsFunc(prints, func(p fingerprint.Print) bool { return w.counts[p] == nil || w.counts[p].size() < 2 })
}

// otherKey reports whether a text lacks a random key that the original sentence has, and has a different one.
// Both may then come from one template, such as "Refund issued for order KEY", and the text may be about another customer.
func otherKey(text, original []byte) bool {
	return hasKeyBesides(original, text) && hasKeyBesides(text, original)
}

func hasKeyBesides(text, other []byte) (has bool) {
	record.Tokens(text, func(token []byte) {
		has = has || record.Distinctive(string(token)) && !bytes.Contains(other, token)
	})
	return has
}
