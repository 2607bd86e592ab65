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

// byText links a SQLite full-text table to the table that it indexes: the one whose rows have the
// same text under the same rowid. It returns nil if there is no such table.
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
		// Allow some differences, because an index can be out of date. If its rowids were unrelated
		// to the table's, nearly all rows would differ.
		if same, differ := t.copies(key.Table); same > most && same >= 3*differ {
			best, most = &Link{From: c, To: key}, same
		}
	}
	return best
}

var ofVectors = rules.Get("of_vectors")

// byVectors links a sqlite-vec table to the table whose rows it embeds. Row numbers would fit any
// table, and a wrong link would delete other people's vectors. So the vector table must be named
// after the other table, or that table must be the only one with text.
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

// copies compares the sampled records that have the same key in both tables. It counts those that
// contain a text of the other table's record (same), and those that do not (differ).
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

// Prefixes returns the prefixes that other tables' columns put before the paths of this table's
// files, such as "/uploads/" or a URL.
func (t *Table) Prefixes(ctx context.Context, tables []*Table) (prefixes []string) {
	const enough = 3 // with fewer matches, the file names may be equal by chance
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

// prefixOf returns the shortest prefix to remove from a value to get the path of one of the files.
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
	records, _ := t.store.Read(ctx, t.Name, []string{key}) // an error counts as no such file
	return len(records) > 0
}
