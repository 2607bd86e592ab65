package survey

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/setup/rules"
	"unrecall/internal/setup/yamledit"
)

// Gap is something that a config leaves unlisted or unmapped.
type Gap struct {
	Destination string `json:"destination"`
	Collection  string `json:"collection"`
	Problem     string `json:"problem"`
	// Fix says how to add what the config is missing. Added is the text that Update writes, or "" if a person must
	// decide.
	Fix   string `json:"fix"`
	Added string `json:"added,omitempty"`

	field string
	lines []line
}

// Gaps returns what is unlisted or unmapped, by the foreign keys or by the values.
func (s *Survey) Gaps() (all []Gap) {
	ties := datamap.Ties{Schemas: map[string]adapters.Schema{}, Tables: map[string]string{}}
	for _, t := range filter(s.app.people, func(t *table) bool { return t.Rank != 0 && t.declared != nil && len(t.declared.Owner) > 0 }) {
		ties.Tables[t.Ref()] = t.ID().Path
	}
	m := datamap.New(s.cfg, ties)
	for _, p := range s.destinations {
		ties.Schemas[p.Name] = p.schema
		var gaps []Gap
		for _, t := range filter(p.tables, func(t *table) bool { return t.declared != nil }) {
			gaps = append(gaps, s.app.gaps(t, m.Mapped(t.declared))...)
		}
		// Add the config gaps that only the schema shows, such as those of collections that were not sampled.
		for _, g := range m.Gaps(p.config) {
			if !slices.ContainsFunc(gaps, func(o Gap) bool { return o.Collection == g.Collection && (o.field == g.Field || o.field == "") }) {
				gaps = append(gaps, Gap{Destination: p.Name, Collection: g.Collection, Problem: strings.TrimSpace(g.Field + " " + g.Problem), Fix: "add " + g.Lines})
			}
		}
		for _, t := range p.listed() {
			gaps = append(gaps, t.unlisted("`- "+yamledit.Inline(s.app.entry(t))+"` under `collections`", ", or its name under `exclude` if it holds no user content"))
		}
		for _, t := range filter(p.tables, func(t *table) bool { return slices.Contains(p.exclude, t.Name) }) {
			gaps = append(gaps, t.unlisted("`"+literal(t.Name)+"` under `exclude`", ""))
		}
		all = append(all, gaps...)
	}
	return all
}

func (t *table) unlisted(added, otherwise string) Gap {
	return Gap{Destination: t.Destination, Collection: t.Name, Fix: "add " + added + otherwise, Added: added,
		Problem: "is not mapped (" + t.Kind + "), so it is never searched and is an exception on every receipt"}
}

func quoted(lines []line) string {
	return strings.Join(each(lines, func(l line) string { return "`" + l.key + ": " + l.text() + "`" }), " and ")
}

// gaps returns what is guessed about a listed collection but missing from its entry in the config.
func (a *app) gaps(t *table, mapped bool) (all []Gap) {
	c := t.declared
	add := func(field, problem string, lines ...line) {
		all = append(all, Gap{t.Destination, t.Name, problem, "add " + quoted(lines), quoted(lines), field, lines})
	}
	leave := func(field, problem, fix string) {
		all = append(all, Gap{Destination: t.Destination, Collection: t.Name, Problem: problem, Fix: fix, field: field})
	}
	if c.Layer == config.Cache {
		return nil
	}
	if !mapped {
		return []Gap{a.unmapped(t)}
	}
	for i, s := range slices.Concat(t.owner, t.refers) {
		// Skip what the config already maps. Inside a framework's JSON, trust the preset over a
		// guess.
		if t.says(s) || s.link == nil && !s.Unlisted || t.destination.hasPresets() && (!s.Field() || s.link == nil) && !t.ownerlessPreset() {
			continue
		}
		key := "refers"
		if i < len(t.owner) && (picks(c.Owner, s.Path) || len(c.Owner) == 0 && (!t.destination.hasPresets() || t.ownerlessPreset())) {
			key = "owner"
		} else if s.byEmail() && !s.keyed() {
			continue // the matcher finds e-mail addresses anyway, and the field may hold other things
		} else if s.as == "" {
			s.as = config.Party
		}
		whose := "people"
		if s.link != nil {
			whose = s.link.To.Table.Ref()
		}
		add(s.Path, fmt.Sprintf("%s holds ids of %s, and is not mapped", s.name(), whose), line{key: key, items: []string{a.person(s)}})
	}
	if t.ownerlessPreset() && t.source != nil {
		add(t.source.Path, t.source.Path+" holds keys of "+t.source.of.Ref(), line{key: "source", items: []string{t.source.String()}})
	}
	for _, s := range filter(t.joins, func(s *source) bool {
		return !datamap.Declares(c, s.Path) && (s.of.declared == nil || !a.mapsItself(s.of))
	}) {
		add(s.Path, s.Path+" attaches records of "+s.of.Ref()+", which have no owner", line{key: "joins", items: []string{s.String()}})
	}
	if c.NotesOn == nil && t.notesOn != nil && !t.destination.hasPresets() {
		add("notes_on", "may hold remarks on a customer's record, which tell of that customer", line{key: "notes_on", items: each(t.notesOn, (*source).String)})
	}
	for _, s := range filter(t.refers, func(s selector) bool { return s.as != config.Reference || s.details != nil }) {
		bare := slices.IndexFunc(c.Refers, func(r config.Selector) bool { return r.Path == s.Path && r.As == "" })
		if more := rules.As(t.Name, s.Path, t.paths(), t.numbers()) != config.Reference || s.details != nil; bare >= 0 && more && len(c.Owner) > 0 {
			r := c.Refers[bare]
			r.As, r.Details = s.as, s.details
			add(s.Path, s.Path+" seems to be more than a reference, and has no `as`", line{key: "refers", replaces: map[int]string{bare: writtenSelector(r)}})
			g := &all[len(all)-1]
			g.Added = "`" + writtenSelector(r) + "` in `refers`"
			g.Fix = "write it as " + g.Added
		}
	}
	for _, s := range filter(t.refers, func(s selector) bool { return s.demoted && picks(c.Owner, s.Path) }) {
		leave(s.Path, s.Path+" is a second owner, and nothing says whose words these are", "move it from `owner` to `refers: "+a.person(s)+"`")
	}
	return all
}

// mapsItself reports whether the config already says whose a listed collection's records are,
// through `owner`, `source`, `conversation`, `shared`, or another collection's `joins`.
func (a *app) mapsItself(t *table) bool {
	c := t.declared
	return len(c.Owner)+len(c.Sources)+len(c.Conversation) > 0 || c.Shared || slices.ContainsFunc(a.tables, func(from *table) bool {
		return from.declared != nil && slices.ContainsFunc(from.declared.Joins, func(join *config.Source) bool { return join.Of == c })
	})
}

// unmapped returns the gap for a collection with no owner, source or conversation. Its fix is to add all the guessed
// lines that the collection's config entry does not have yet.
func (a *app) unmapped(t *table) Gap {
	c, unowned := t.declared, datamap.Unowned(t.declared)
	g := Gap{Destination: t.Destination, Collection: t.Name, Problem: "is not mapped: it " + unowned.Problem, Fix: "add " + unowned.Lines}
	rest := *t
	rest.refers = filter(t.refers, func(s selector) bool { return !t.says(s) })
	said := map[string]bool{"": true, "layer": true, "retain": c.Retain != nil, "joins": c.Joins != nil, "notes_on": c.NotesOn != nil}
	lines := filter(a.lines(&rest), func(l line) bool { return !said[l.key] })
	switch {
	case t.Rank != 0:
		g.Problem = "looks like a table of people, and has no owner, so no id can be found from an e-mail"
	case t.doubt != "":
		g.Problem += ", and " + t.doubt
		return g
	case t.source != nil:
		g.Problem = fmt.Sprintf("%s holds keys of %s, and is not mapped, so nothing leads to these records when that one's go", t.source.name(), t.source.of.Ref())
	case t.joined && len(lines) == 0:
		g.Fix = "add `joins` to the table that points to it"
		return g
	}
	g.Fix, g.Added, g.lines = "add "+quoted(lines), quoted(lines), lines
	return g
}

// says reports whether the collection's entry in the config already maps a field that holds people.
func (t *table) says(s selector) bool {
	c := t.declared
	roles := filter(slices.Concat(c.Owner, c.Refers), func(r config.Selector) bool { return r.Path == s.Path })
	if len(roles) == 0 {
		return datamap.Declares(c, s.Path) && (s.Pattern == "" || !picks(c.Conversation, s.Path)) && (!s.keyed() || picks(c.SourceFields(), s.Path))
	}
	return s.when == nil || slices.ContainsFunc(roles, func(r config.Selector) bool {
		return r.Where[s.by.Path] == nil || slices.ContainsFunc(s.when, func(value string) bool { return slices.Contains(r.Where[s.by.Path], value) })
	})
}

func (s selector) name() string {
	if s.Pattern != "" {
		return "a part of " + s.Path
	}
	return s.Path
}

// amendments returns the config lines to add to a listed collection, merged into one line for each
// key.
func (a *app) amendments(t *table) (all []line) {
	for _, g := range a.gaps(t, a.mapsItself(t) || t.declared.Layer == config.Edge) {
		for _, l := range g.lines {
			i := slices.IndexFunc(all, func(other line) bool { return other.key == l.key })
			if i < 0 {
				i, all = len(all), append(all, line{key: l.key, value: l.value, comment: l.comment, replaces: map[int]string{}})
			}
			all[i].items = append(all[i].items, l.items...)
			maps.Copy(all[i].replaces, l.replaces)
		}
	}
	return all
}

// after returns the line with the collection's existing items put before its own. A config entry that overrides a
// preset replaces the whole list, so it must repeat them.
func (l line) after(c *config.Collection) line {
	had := map[string][]string{
		"owner": each(c.Owner, writtenSelector), "refers": each(c.Refers, writtenSelector),
		"source": each(c.Sources, writtenLink), "joins": each(c.Joins, writtenLink),
	}[l.key]
	for i, item := range l.replaces {
		had[i] = item
	}
	l.items = append(had, l.items...)
	return l
}
