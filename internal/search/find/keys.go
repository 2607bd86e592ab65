package find

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"unrecall/adapters"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/text/decode"
)

// minKey is the length from which a key identifies a record wherever it appears. A shorter or numeric key,
// such as 17, counts only where a cache entry labels it as an id.
const minKey = 6

// maxKeyDepth is how far into a cache entry's JSON short keys are looked for.
const maxKeyDepth = 16

// keySet finds the manifest's keys inside cache entries.
type keySet struct {
	items   map[string][]keyed
	lengths []int // of the long keys, ascending
	short   bool
}

type keyed struct {
	n int
	// stem is the start of a field name for this kind of record: "memo" for public.memories.
	stem string
}

func (k *keySet) add(it *plan.Item) {
	key := it.Facts.Key
	var parts []string
	if json.Unmarshal([]byte(key), &parts) == nil && len(parts) > 0 {
		key = parts[len(parts)-1] // an app would cache the last part of a composite key
	}
	stem := strings.ToLower(it.Collection[strings.LastIndexByte(it.Collection, '.')+1:])
	// Skip a derived record whose key is a word or a name. Other customers' cache entries may contain it by chance.
	if len(it.Facts.Sources) == 0 || strings.ContainsAny(key, "0123456789") {
		k.addKey(key, keyed{it.N, stem[:min(len(stem), 4)]})
	}
	// Also look for the start of each echo (a clause that repeats the subject). A cache may hold that text without the
	// subject's name or the record's key.
	for _, e := range it.Facts.Echoes {
		const shortest, longest = 16, 48
		opening := e.Clause
		if len(opening) > longest {
			opening = opening[:max(0, strings.LastIndexByte(opening[:longest], ' '))]
		}
		if len(opening) >= shortest {
			k.addKey(opening, keyed{n: it.N})
		}
	}
}

func (k *keySet) addKey(key string, of keyed) {
	k.items[key] = append(k.items[key], of)
	if isShort(key) {
		k.short = true
	} else if at, found := slices.BinarySearch(k.lengths, len(key)); !found {
		k.lengths = slices.Insert(k.lengths, at, len(key))
	}
}

func isShort(key string) bool { return len(key) < minKey || strings.Trim(key, "0123456789") == "" }

// in returns the numbers of the manifest's items whose keys appear in the record r, such as a cache entry.
func (k *keySet) in(r *adapters.Record) []int {
	var found []int
	for _, f := range r.Fields {
		if f.Dynamic {
			found = k.longKeys(found, []byte(f.Name))
		}
		if len(k.lengths) > 0 {
			decode.Walk(f.Value, func(text []byte) { found = k.longKeys(found, text) })
		}
		switch {
		case !k.short:
		case f.Name == adapters.FieldKey:
			segments := strings.Split(string(f.Value), ":")
			for i := 1; i < len(segments); i++ {
				found = k.shortKey(found, segments[i-1], segments[i])
			}
		case gjson.ValidBytes(f.Value):
			found = k.shortKeys(found, f.Name, gjson.ParseBytes(f.Value), 0)
		default:
			for part := range bytes.SplitSeq(f.Value, []byte(",")) {
				found = k.shortKey(found, f.Name, string(bytes.TrimSpace(part)))
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (k *keySet) longKeys(found []int, text []byte) []int {
	for start := range text {
		// A key starts at a word boundary, or after a prefix that ends in _ or -, as in mem_<uuid>.
		if start > 0 && record.InToken(text[start-1]) && text[start-1] != '_' && text[start-1] != '-' {
			continue
		}
		for _, length := range k.lengths {
			end := start + length
			if end > len(text) {
				break
			}
			if end == len(text) || !record.InToken(text[end]) {
				for _, it := range k.items[string(text[start:end])] {
					found = append(found, it.n)
				}
			}
		}
	}
	return found
}

func (k *keySet) shortKeys(found []int, name string, value gjson.Result, depth int) []int {
	switch {
	case value.Type != gjson.JSON:
		if depth == 0 && name == adapters.FieldValue && value.Type == gjson.Number {
			return found // a bare number is a counter and not a key, so skip it
		}
		return k.shortKey(found, name, value.String())
	case depth < maxKeyDepth:
		value.ForEach(func(member, element gjson.Result) bool {
			if value.IsArray() {
				member.Str = name
			}
			found = k.shortKeys(found, member.Str, element, depth+1)
			return true
		})
	}
	return found
}

// shortKey adds the items that have this key, if the field name suggests such a record, like "id" or
// "memory_id".
func (k *keySet) shortKey(found []int, name, key string) []int {
	items := k.items[key]
	if len(items) == 0 {
		return found
	}
	name = strings.ToLower(name)
	anyRecord := slices.Contains([]string{adapters.FieldValue, "id", "ids", "key", "keys", "hits", "results", "sources"}, name)
	for _, it := range items {
		if anyRecord || strings.HasPrefix(name, it.stem) || name == "mem" && it.stem == "memo" {
			found = append(found, it.n)
		}
	}
	return found
}
