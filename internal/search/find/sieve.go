package find

import (
	"encoding/json"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/record"
	"unrecall/internal/text/decode"
	"unrecall/internal/text/match"
)

// Sieve finds, in one pass, which of several searches in a collection may want a record. It never misses a
// search whose Screen or Turn would accept the record. It runs on every record of every store, so it usually
// allocates nothing. It is not safe for concurrent use.
type Sieve struct {
	// SawTokens becomes true once any record contains something that could be another record's key. If it
	// stays false, the collection need not be read again when more keys become known.
	SawTokens bool
	// Also, if set, is called with each decoded text. It is only sure to have seen all of a record's texts if
	// Sift returns no search.
	Also func(text []byte)
	// watching is true while the current text must be checked for SawTokens.
	watching bool

	collection *config.Collection
	searches   int
	terms      match.Screener
	phones     bool
	// values maps each id, conversation and link value to the searches that want it. selectors are the fields
	// to look up.
	values    map[string][]int
	selectors []config.Selector
	// indirect is true if a selected value may differ from the searched text, so that it must be screened
	// separately.
	indirect bool
	// anyField is true if every field must be looked up in values, for foreign keys or ids too short for the
	// matcher.
	anyField, linked bool
	shortIDs         [][]string
	anyShortID       bool
	derived          []*config.Collection
	always           []int
	keys             *keySet
	tokens           *tokenSet
	holders          [][]int // the searches that want each token, if there are several searches

	marked []bool
	found  []int
}

// NewSieve returns a sieve for searches of one collection, using their current seeds.
func NewSieve(searches []*Search) *Sieve {
	c := searches[0].Collection
	v := &Sieve{collection: c, searches: len(searches), values: map[string][]int{}, marked: make([]bool, len(searches)),
		selectors: slices.Concat(c.Owner, c.Conversation, c.Refers)}
	for _, link := range slices.Concat(c.Joins, c.NotesOn) {
		v.selectors = append(v.selectors, link.Field...)
	}
	v.indirect = len(c.Ignore) > 0 || slices.ContainsFunc(v.selectors, func(s config.Selector) bool { return s.Pattern != nil })
	var matchers []*match.Matcher
	for i, s := range searches {
		matchers, v.phones, v.shortIDs = append(matchers, s.Matcher), v.phones || s.hasPhones(), append(v.shortIDs, s.shortIDs)
		v.anyShortID = v.anyShortID || len(s.shortIDs) > 0
		for _, term := range match.Terms(s.Party) {
			if strings.HasSuffix(term.Role, "id") || term.Role == "conversation" {
				v.anyField = v.anyField || !s.Matcher.MayMention([]byte(term.Canonical))
				v.want(i, term.Canonical)
			}
		}
		for _, value := range slices.Concat(s.Party.AllIDs(), s.Party.Conversations) {
			v.want(i, value)
		}
		v.follow(i, &s.Seeds)
		if s.Seeds.Flush || s.Traces.byRef != nil || s.Traces.sources != nil {
			v.always = append(v.always, i)
		}
	}
	v.terms = match.NewScreener(matchers)
	return v
}

func (v *Sieve) want(search int, value string) {
	if !slices.Contains(v.values[value], search) {
		v.values[value] = append(v.values[value], search)
	}
}

func (v *Sieve) follow(search int, seeds *Seeds) {
	v.linked = v.linked || seeds.sources != nil
	for _, set := range []map[string]bool{seeds.sources, seeds.nodes, seeds.wholes, seeds.conversations} {
		for value := range set {
			v.want(search, value)
		}
	}
	for p := range seeds.holders {
		v.want(search, p.value)
	}
	for p := range seeds.pointers {
		v.anyField = true
		v.want(search, p.value)
		if parts := []string(nil); strings.HasPrefix(p.value, "[") && json.Unmarshal([]byte(p.value), &parts) == nil && len(parts) > 0 {
			v.want(search, parts[len(parts)-1]) // the last part of a composite key is the most selective
		}
	}
	for _, joined := range []Joined{seeds.joined, seeds.held} {
		for _, values := range joined {
			for value := range values {
				v.anyField = true
				v.want(search, value)
			}
		}
	}
	for _, d := range seeds.derived {
		if !slices.Contains(v.derived, d) {
			v.derived = append(v.derived, d)
		}
	}
	if seeds.keys != nil {
		if v.keys == nil {
			v.keys = &keySet{items: map[string][]keyed{}}
		}
		for key, items := range seeds.keys.items {
			for _, it := range items {
				v.keys.addKey(key, keyed{search, it.stem})
			}
		}
	}
	if v.searches == 1 {
		v.tokens = seeds.tokens
	} else if seeds.tokens != nil {
		v.addTokens(search, seeds.tokens)
	}
}

func (v *Sieve) addTokens(search int, tokens *tokenSet) {
	if v.tokens == nil {
		v.tokens = &tokenSet{items: map[string]int{}}
	}
	for _, length := range tokens.lengths {
		v.tokens.addLength(length)
	}
	for token := range tokens.items {
		n, known := v.tokens.items[token]
		if !known {
			n, v.holders = len(v.holders), append(v.holders, nil)
		}
		v.tokens.items[token], v.holders[n] = n, append(v.holders[n], search)
	}
}

// Sift returns the indexes of the searches that may want a record. The slice is valid until the next call.
// For the other searches, unreadable says whether part of the record could not be decoded.
func (v *Sieve) Sift(r *adapters.Record) (searches []int, unreadable bool) {
	for _, i := range v.found {
		v.marked[i] = false
	}
	c := v.collection
	v.found, v.watching = v.found[:0], false
	v.markAll(v.always)
	record.EachSelected(r, v.selectors, func(value string) {
		if v.markAll(v.values[value]); v.indirect {
			v.text([]byte(value), true)
		}
	})
	if v.linked {
		v.lookUp(record.Sources(r, c))
	}
	v.lookUp(r.Ends)
	for _, d := range v.derived {
		v.lookUp(record.Links(r, c, d))
	}
	for i := range r.Fields {
		if len(v.found) == v.searches && v.SawTokens {
			break
		}
		unreadable = v.field(r, &r.Fields[i]) || unreadable
	}
	if len(v.found) == v.searches {
		return v.found, false
	}
	if v.keys != nil {
		v.markAll(v.keys.in(r))
	}
	return v.found, unreadable
}

func (v *Sieve) field(r *adapters.Record, f *adapters.Field) (unreadable bool) {
	if v.anyField {
		v.markAll(v.values[string(f.Value)])
	}
	if v.anyShortID {
		for i, part := 0, withShortIDs(f, f.Value); part != nil && i < len(v.shortIDs); i++ {
			if mayHaveShortID(part, v.shortIDs[i]) {
				v.mark(i)
			}
		}
	}
	if f.Dynamic {
		for i := 0; v.anyShortID && i < len(v.shortIDs); i++ {
			if mayHaveShortID([]byte(f.Name), v.shortIDs[i]) {
				v.mark(i)
			}
		}
		v.watching = !v.SawTokens
		decode.Search([]byte(f.Name), v.text)
	}
	v.watching = !v.SawTokens && len(f.Value) >= record.MinDistinctive && !linksOnly(r, f, v.collection)
	if v.watching && (f.Kind == adapters.Binary || f.Parts != nil) {
		v.SawTokens, v.watching = true, false
	}
	switch value := record.Searched(r, f, v.collection); {
	case value == nil && f.Value != nil:
		const longestID = 256
		v.text(f.Value[:min(len(f.Value), longestID)], true) // an ignored field may still hold a foreign key
	case f.Kind == adapters.Scalar && !v.phones && v.tokens == nil && !v.watching: // skip numbers when no search wants phones or keys
	case f.Parts != nil:
		return v.parts(f)
	default:
		return decode.Search(value, v.text) && f.Kind != adapters.Scalar
	}
	return false
}

func (v *Sieve) parts(f *adapters.Field) (unreadable bool) {
	for part := range f.Parts {
		if unreadable = decode.Search(part, v.text) || unreadable; len(v.found) == v.searches {
			break
		}
	}
	return unreadable
}

func (v *Sieve) text(text []byte, run bool) {
	if run && v.watching && hasToken(text) {
		v.SawTokens, v.watching = true, false
	}
	if len(v.found) == v.searches {
		return
	}
	if v.terms.Screen(text, v.mark); v.Also != nil {
		v.Also(text)
	}
	if run && v.tokens != nil {
		v.tokens.each(text, func(n int) {
			if v.holders == nil {
				v.mark(0)
			} else {
				v.markAll(v.holders[n])
			}
		})
	}
}

func (v *Sieve) lookUp(values []string) {
	for _, value := range values {
		v.markAll(v.values[value])
	}
}

func (v *Sieve) markAll(searches []int) {
	for _, i := range searches {
		v.mark(i)
	}
}

// mark adds a search to found, and reports whether any search is still unmarked.
func (v *Sieve) mark(search int) bool {
	if !v.marked[search] {
		v.marked[search], v.found = true, append(v.found, search)
	}
	return len(v.found) < v.searches
}
