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

// How many other owners make a print common. A word is also common if it stands among so many different neighbours.
// Records that nobody owns never make a run of words common: one message can go into any number of prompts.
const (
	severalOwners = 3
	wordContexts  = 8
)

// Tracer holds a case's originals, ready to be looked for. It is safe for concurrent use.
type Tracer struct {
	*Origins
	originals []Original
	index     *fingerprint.Index
}

// NewTracer takes over the originals.
func NewTracer(origins *Origins, originals []Original) *Tracer {
	slices.SortStableFunc(originals, earlier)
	texts := make([]string, len(originals))
	for i := range originals {
		texts[i] = originals[i].Text
	}
	return &Tracer{origins, originals, fingerprint.NewIndex(texts)}
}

// Counts say who else has each print. They are stored sealed.
type Counts map[fingerprint.Print]*count

type count struct {
	Common   bool     `json:"common,omitempty"`
	Owners   []uint32 `json:"owners,omitempty"`
	Contexts []uint32 `json:"contexts,omitempty"`
	// Tellers are owners whose records mention the subject. They may be quoting, so only one of them counts.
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
	// known were common from the start.
	known  []fingerprint.Print
	counts Counts
	// unsaved are the counts that have changed since they were last asked for.
	unsaved Counts
}

// Watch starts from the prints that are known to be common.
func (t *Tracer) Watch(common []fingerprint.Print) *Watch {
	w := &Watch{Tracer: t, search: t.index.Search(), known: common, counts: Counts{}, unsaved: Counts{}}
	for _, p := range common {
		w.search.Spare(p)
	}
	return w
}

// Visit counts a record's prints, and reports whether it holds a copy for all that is known so far.
// More counts can only spare more, so a record that it turns down need not be seen again.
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
		if owner := []uint32{crc32.ChecksumIEEE([]byte(h.owner))}; h.apart() && !h.tells {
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
	if w.unsaved = (Counts{}); len(w.counts) > mostKept { // the sum of all scans will have them
		w.counts = Counts{}
	}
	return unsaved
}

// Add takes in another scan's counts.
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

// Copies returns the copies in a record.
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

// nearlyCommon reports whether more than one other owner has each of these prints. In an app with few customers, that may be a template.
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
