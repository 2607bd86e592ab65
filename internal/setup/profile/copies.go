package profile

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/setup/rules"
)

// byText links the rowid of a full-text index that keeps its own copy to the table whose rows, by that number, have its text.
func (c *Column) byText(keys []*Column) *Link {
	t := c.Table
	if t.Kind != "virtual table" || c.Path != "rowid" || slices.ContainsFunc(t.Links(), func(l *Link) bool { return !l.To.Table.Tenant() }) {
		return nil
	}
	var best *Link
	var most int
	for _, key := range keys {
		if key.Table.Destination != t.Destination || key.Table.Kind == t.Kind || !key.Counters() {
			continue
		}
		// Some rows of an index are always out of date, but one that numbers its own rows soon differs in nearly all.
		if same, differ := t.copies(key.Table); same > most && same >= 3*differ {
			best, most = &Link{From: c, To: key}, same
		}
	}
	return best
}

var ofVectors = rules.Get("of_vectors")

// byVectors links the key of a table of sqlite-vec to the table that it embeds. Any table's row numbers would fit,
// and a wrong link deletes others' vectors. So it must be named after that table, or that must be the only one with text.
func (c *Column) byVectors(keys []*Column) *Link {
	t := c.Table
	if t.Kind != "virtual table" || len(t.Vectors) == 0 || c != t.ID() ||
		slices.ContainsFunc(t.Links(), func(l *Link) bool { return !l.ToPerson() && !l.To.Table.Tenant() }) {
		return nil
	}
	name := slices.DeleteFunc(slices.Clone(t.Noun()), ofVectors.Has)
	var best []*Column
	fit := Short
	for _, key := range keys {
		of := key.Table
		if of.Destination != t.Destination || of.Kind == t.Kind {
			continue
		}
		part, known := key.covers(c.Values)
		switch fits := of.Fits(name); {
		case len(name) == 0 && of.Prose():
			best = append(best, key)
		case fits < fit || known && part <= 0.5:
		case fits > fit:
			best, fit = []*Column{key}, fits
		default:
			best = append(best, key)
		}
	}
	if len(best) != 1 {
		return nil
	}
	if part, _ := best[0].covers(c.Values); len(name) == 0 && part <= 0.5 {
		return nil
	}
	return &Link{From: c, To: best[0]}
}

// copies counts the sampled records that have, and that lack, a text of the other table's record with their key.
func (t *Table) copies(of *Table) (same, differ int) {
	for _, r := range t.Sample {
		i := slices.IndexFunc(of.Sample, func(other adapters.Record) bool { return other.Key == r.Key })
		switch {
		case i < 0:
		case slices.ContainsFunc(of.Sample[i].Fields, func(original adapters.Field) bool {
			return original.Kind == adapters.Text && len(original.Value) > 0 && slices.ContainsFunc(r.Fields, func(f adapters.Field) bool {
				return f.Kind == adapters.Text && (bytes.Equal(f.Value, original.Value) || bytes.ContainsRune(original.Value, ' ') && bytes.Contains(f.Value, original.Value))
			})
		}):
			same++
		default:
			differ++
		}
	}
	return same, differ
}

// Prefixes returns what columns put before the paths of a table's files, such as /uploads/ or a web address.
func (t *Table) Prefixes(ctx context.Context, tables []*Table) (prefixes []string) {
	const enough = 3 // fewer files may only have the names of those elsewhere
	root, _, _ := strings.Cut(t.URL, "?")
	for _, from := range tables {
		for _, c := range from.Columns {
			if !from.Relational() || c.Pattern != "" {
				continue
			}
			values, counts := probes(c.Values), map[string]int{}
			for _, value := range values {
				counts[t.prefixOf(ctx, value)]++
			}
			for prefix, n := range counts {
				if prefix != "" && 2*n > len(values) && (n >= enough || path.Base(prefix) == path.Base(root)) {
					prefixes = append(prefixes, prefix)
				}
			}
		}
	}
	return prefixes
}

// prefixOf returns the least that must come off a value to leave the path of one of the files.
func (t *Table) prefixOf(ctx context.Context, value string) string {
	if !strings.Contains(value, "/") || strings.Count(value, " ") > 1 || t.hasFile(ctx, value) {
		return ""
	}
	if strings.Contains(value, "://") {
		value, _, _ = strings.Cut(value, "?")
	}
	for i := range len(value) {
		if value[i] == '/' && t.hasFile(ctx, value[i+1:]) {
			return value[:i+1]
		}
	}
	return ""
}

func (t *Table) hasFile(ctx context.Context, stored string) bool {
	key := t.keyOf(stored)
	if key == "" || t.ID() == nil || t.Complete || t.store == nil || path.Ext(key) == "" {
		return key != "" && t.ID() != nil && t.ID().Holds(key)
	}
	records, _ := t.store.Read(ctx, t.Name, []string{key}) // what cannot be read gives no prefix
	return len(records) > 0
}
