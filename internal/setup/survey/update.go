package survey

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"unrecall/internal/config"
	"unrecall/internal/setup/yamledit"
)

// Updated is the result of Update. Text is the new config.
type Updated struct {
	Text string
	// Settled are the gaps in the config that Update filled, and Left are those that need a person.
	Settled, Left []Gap
}

// Update reads the config's stores, and adds the missing collections and fields to the config's
// text. It keeps what the config already declares.
func Update(ctx context.Context, text string, getenv func(string) string) (Updated, error) {
	// Repeat, because one round's additions can reveal more, such as the children of a new table.
	const rounds = 3
	u := Updated{Text: text, Settled: []Gap{}}
	for round := 0; ; round++ {
		cfg, err := config.Parse([]byte(u.Text), getenv)
		if err != nil {
			return u, err
		}
		s, err := compareAll(ctx, cfg)
		if err != nil {
			return u, err
		}
		u.Left = append([]Gap{}, s.Gaps()...)
		automatic := filter(u.Left, func(g Gap) bool { return g.Added != "" })
		if len(automatic) == 0 || round == rounds {
			return u, nil
		}
		if u.Text, err = s.amend(u.Text, getenv); err != nil {
			return u, fmt.Errorf("cannot add to this config in place: %w; add the lines that `starter doctor --strict` gives", err)
		}
		u.Settled = append(u.Settled, automatic...)
	}
}

func compareAll(ctx context.Context, cfg *config.Config) (*Survey, error) {
	var catalogs []Catalog
	for _, d := range filter(cfg.Destinations, func(d *config.Destination) bool { return !d.Service() }) {
		listings, err := catalog(ctx, d)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", d.Name, err)
		}
		catalogs = append(catalogs, Catalog{d, listings, d.Collections})
	}
	return Compare(ctx, cfg, catalogs)
}

// amend adds the missing lines to the config's text. It fails if another entry would change too,
// which can happen through a YAML anchor.
func (s *Survey) amend(text string, getenv func(string) string) (string, error) {
	file, err := yamledit.Parse(text)
	if err != nil {
		return "", err
	}
	amended := map[*config.Collection]bool{}
	for _, p := range s.destinations {
		if err := s.app.amend(file, p, amended); err != nil {
			return "", err
		}
	}
	after, err := config.Parse([]byte(file.String()), getenv)
	if err != nil {
		return "", withoutLines(err)
	}
	for _, c := range s.cfg.Collections() {
		if now := after.Collection(c.Destination, c.Name); now == nil || !amended[c] && roles(now) != roles(c) {
			return "", fmt.Errorf("%s shares an anchor with what would change", c.Ref())
		}
	}
	return file.String(), nil
}

func roles(c *config.Collection) string {
	return fmt.Sprint(each(c.Owner, writtenSelector), each(c.Refers, writtenSelector), each(slices.Concat(c.Sources, c.Joins, c.NotesOn), writtenLink), c.Shared)
}

func (a *app) amend(file *yamledit.File, p *destination, amended map[*config.Collection]bool) error {
	own := yamledit.Own(yamledit.Own(file.Root, "destinations"), p.Name)
	var entries []string
	for _, t := range filter(p.tables, func(t *table) bool { return t.declared != nil }) {
		lines := a.amendments(t)
		if amended[t.declared] = len(lines) > 0; len(lines) == 0 {
			continue
		}
		if entry := t.entryIn(yamledit.Own(own, "collections")); entry != nil {
			amendEntry(file, entry, t.declared, lines)
		} else {
			entries = append(entries, a.override(t))
		}
	}
	for _, t := range p.listed() {
		entries = append(entries, each(t.entries(), a.entry)...)
	}
	for _, list := range []struct {
		key    string
		blocks []string
	}{{"collections", entries}, {"exclude", each(p.exclude, literal)}} {
		switch value := yamledit.Own(own, list.key); {
		case len(list.blocks) == 0:
		case own == nil || own.Kind != yaml.MappingNode || value != nil && value.Kind == yaml.AliasNode:
			return errors.New(p.Name + " takes its " + list.key + " from an alias")
		case value == nil:
			var w writer
			w.line(0, "%s:", list.key)
			for _, block := range list.blocks {
				w.item(1, block)
			}
			file.Add(own, w.String())
		default:
			file.Append(own, list.key, each(list.blocks, func(block string) yamledit.Item { return yamledit.Item{Text: yamledit.Inline(block), Block: block} }))
		}
	}
	return nil
}

// entryIn returns the collection's entry in the config file, or nil if only a preset has one.
func (t *table) entryIn(collections *yaml.Node) *yaml.Node {
	for _, entry := range yamledit.List(collections) {
		name := yamledit.Own(entry, "name")
		if name == nil {
			name = yamledit.Own(yamledit.Own(entry, "<<"), "name")
		}
		if name != nil && name.Line == t.destination.config.Lines[t.Name] &&
			(strings.EqualFold(name.Value, t.Name) || strings.Contains(name.Value, "${") || name.Value == "*" && t.catchAll()) {
			return entry
		}
	}
	return nil
}

func amendEntry(file *yamledit.File, entry *yaml.Node, c *config.Collection, lines []line) {
	var added []line
	for _, l := range lines {
		value := yamledit.Own(entry, l.key)
		switch {
		case value == nil || entry.Anchor != "":
			added = append(added, l.after(c))
		case value.Kind == yaml.AliasNode || l.value != "": // replace a single value, such as `shared: false`
			file.Replace(value, l.after(c).text())
		default:
			for i, text := range l.replaces {
				file.Replace(yamledit.List(value)[i], text)
			}
			file.Append(entry, l.key, each(l.items, func(text string) yamledit.Item { return yamledit.Item{Text: text} }))
		}
	}
	if len(added) > 0 {
		var w writer
		w.lines(added)
		file.Add(entry, w.String())
	}
}
