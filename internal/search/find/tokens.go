package find

import (
	"bytes"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/text/decode"
	"unrecall/internal/text/shape"
)

// Tokens maps the distinctive keys of records that may be deleted to their item numbers. These keys are
// searched for in every field of every collection, whether or not the config declares the field.
type Tokens map[string]int

// Add adds an item's key, if the item's record may be deleted.
func (t Tokens) Add(it *plan.Item) {
	going := it.Action == plan.Delete || it.Own() || !it.Facts.OtherOwner && it.State.Open() && it.State != plan.Changed
	if it.Facts.Token != "" && going && !it.Reused {
		t[it.Facts.Token] = max(t[it.Facts.Token], it.N)
	}
}

// Spellings returns the ways in which a key is written: a UUID also without its dashes, and in capitals.
func Spellings(key string) []string {
	if len(key) != len("00000000-0000-0000-0000-000000000000") || strings.Count(key, "-") != 4 {
		return []string{key}
	}
	return []string{key, strings.ReplaceAll(key, "-", ""), strings.ToUpper(key), strings.ToLower(key)}
}

// tokenSet finds Tokens in records. It is safe for concurrent use.
type tokenSet struct {
	items    map[string]int // keys in lower case, without dashes
	lengths  []int
	shortest int
}

func newTokenSet(tokens Tokens) *tokenSet {
	if len(tokens) == 0 {
		return nil
	}
	t := &tokenSet{items: make(map[string]int, len(tokens))}
	for key, n := range tokens {
		t.items[string(appendFolded(nil, []byte(key)))] = n
		for _, spelling := range Spellings(key) {
			t.addLength(len(spelling))
		}
	}
	return t
}

func (t *tokenSet) addLength(length int) {
	if !slices.Contains(t.lengths, length) {
		t.lengths = append(t.lengths, length)
		t.shortest = slices.Min(t.lengths)
	}
}

func appendFolded(to, key []byte) []byte {
	for _, b := range key {
		if b-'A' < 26 {
			b += 'a' - 'A'
		}
		if b != '-' {
			to = append(to, b)
		}
	}
	return to
}

// in returns the items whose keys a record holds.
func (t *tokenSet) in(r *adapters.Record, c *config.Collection) (found []int) {
	for i := range r.Fields {
		f := &r.Fields[i]
		if f.Dynamic {
			found = t.inText(found, []byte(f.Name))
		}
		if found = t.inText(found, record.Searched(r, f, c)); f.Parts != nil {
			for part := range f.Parts {
				found = t.inText(found, part)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// isIndex reports whether a record lists one of the keys next to the key of a record that stays.
func (t *tokenSet) isIndex(r *adapters.Record) (is bool) {
	weigh := func(entries []string) {
		var going, staying bool
		for _, entry := range entries {
			held := len(t.inText(nil, []byte(entry))) > 0
			going, staying = going || held, staying || !held && shape.IsReference(entry) && hasToken([]byte(entry))
		}
		is = is || going && staying
	}
	var names []string
	for _, f := range r.Fields {
		if shape.Lists(f.Value, weigh); f.Dynamic {
			names = append(names, f.Name)
		}
	}
	weigh(names)
	return is
}

// inText adds the items whose keys a value holds.
func (t *tokenSet) inText(found []int, value []byte) []int {
	if len(value) >= record.MinDistinctive {
		decode.Walk(value, func(text []byte) { t.each(text, func(n int) { found = append(found, n) }) })
	}
	return found
}

// each visits the items whose keys a decoded text holds. A key may have a prefix or a suffix, as in file-<uuid>_report.
func (t *tokenSet) each(text []byte, visit func(n int)) {
	record.Tokens(text, func(token []byte) {
		for start := range len(token) - t.shortest + 1 {
			if start > 0 && !separates(token[start-1]) {
				continue
			}
			for _, length := range t.lengths {
				if end := start + length; end == len(token) || end < len(token) && separates(token[end]) {
					var buf [64]byte
					if n, ok := t.items[string(appendFolded(buf[:0], token[start:end]))]; ok {
						visit(n)
					}
				}
			}
		}
	})
}

func separates(b byte) bool { return b == '_' || b == '-' }

// hasToken reports whether a decoded text has anything that could be a record's key.
func hasToken(text []byte) (has bool) {
	record.Tokens(text, func(token []byte) {
		has = has || bytes.ContainsAny(token, "0123456789") && !isTime(token) || record.Distinctive(string(token))
	})
	return has
}

// linksOnly reports whether a field only holds the record's owner, source or own key. A key there cannot lead
// to anything new.
func linksOnly(r *adapters.Record, f *adapters.Field, c *config.Collection) bool {
	// Skip the record's own key. The exception is a derived collection with no declared source, where that key may be the source's key.
	if f.Fixed && string(f.Value) == r.Key && (c.Layer == config.Content || len(c.Sources) > 0) && bytes.IndexByte(f.Value, ':') < 0 && bytes.IndexByte(f.Value, '/') < 0 {
		return true
	}
	isField := func(s config.Selector) bool { return s.Path == f.Name && s.Pattern == nil }
	return slices.ContainsFunc(c.Owner, isField) || slices.ContainsFunc(c.Sources, func(s *config.Source) bool { return slices.ContainsFunc(s.Field, isField) })
}

func isTime(token []byte) bool {
	return len(token) == len("2006-01-02T15") && token[4] == '-' && token[10] == 'T'
}
