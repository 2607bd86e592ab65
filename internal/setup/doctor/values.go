package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/setup/profile"
	"unrecall/internal/setup/survey"
)

// sampled is a collection's config together with the profile of its sampled values.
type sampled struct {
	*profile.Table
	config *config.Collection
	exam   *exam
}

// checkValues compares the config with the sampled values of each field, and reports what the
// config leaves unmapped. It adds its checks to the exams, and returns only those that belong to no
// single destination.
func checkValues(ctx context.Context, cfg *config.Config, exams []exam) []Check {
	var catalogs []survey.Catalog
	byName := map[string]*exam{}
	for i := range exams {
		if e := &exams[i]; e.connected && !e.destination.Service() {
			catalogs, byName[e.destination.Name] = append(catalogs, survey.Catalog{Destination: e.destination, Listings: e.catalog, Read: e.toSample()}), e
		}
	}
	found, err := survey.Compare(ctx, cfg, catalogs)
	if err != nil {
		return []Check{Failed("config", err)}
	}
	for _, gap := range found.Gaps() {
		e := byName[gap.Destination]
		e.checks = append(e.checks, Check{Part: gap.Destination, Collection: gap.Collection, Level: Warning, Text: gap.Problem, Fix: gap.Fix,
			Unmapped: true, Line: cmp.Or(e.destination.Lines[gap.Collection], e.lastLine())})
	}
	var all []sampled
	samples, byTable := found.Samples(), map[*profile.Table]sampled{}
	for _, c := range cfg.Collections() {
		if t := samples[c]; t != nil {
			byTable[t] = sampled{t, c, byName[c.Destination]}
			all = append(all, byTable[t])
		}
	}
	for _, s := range all {
		for _, c := range s.Columns {
			s.column(c, byTable)
		}
	}
	checkShared(all)
	for i := range exams {
		exams[i].ghost(ctx, slices.DeleteFunc(slices.Clone(all), func(s sampled) bool { return s.exam != &exams[i] }), all)
	}
	return nil
}

// lastLine returns the config line of the destination's last collection, where a new one would go.
func (e *exam) lastLine() (last int) {
	for _, line := range e.destination.Lines {
		last = max(last, line)
	}
	return last
}

// toSample returns the collections that checkValues samples. It skips those with a blocking problem. Of tables that
// have the same fields and mapping, such as one for each tenant, it takes only the first few: comparing tables is slow,
// and more would repeat the same warnings.
func (e *exam) toSample() []*config.Collection {
	const few = 10
	alike := map[string]int{}
	return slices.DeleteFunc(slices.Clone(e.destination.Collections), func(c *config.Collection) bool {
		h := e.listings[c]
		if slices.ContainsFunc(e.checks, func(k Check) bool { return k.Collection == c.Name && k.Level == Blocks }) {
			return true
		}
		if h == nil || !e.destination.Driver().Shape.Declared() {
			return false
		}
		shape := fmt.Sprintf("%q", [][]string{h.Fields, h.Key, datamap.Paths(c.Owner), datamap.Paths(c.Refers), datamap.Paths(c.Conversation), c.Ignore, datamap.Paths(c.SourceFields())})
		alike[shape]++
		return alike[shape] > few
	})
}

func picks(selectors []config.Selector, c *profile.Column) bool {
	return slices.ContainsFunc(selectors, func(s config.Selector) bool { return s.Path == c.Path })
}

func (s sampled) warn(fix, format string, args ...any) {
	s.exam.add(Warning, s.config.Name, fmt.Sprintf(format, args...), fix)
}

func (s sampled) column(c *profile.Column, tables map[*profile.Table]sampled) {
	cfg := s.config
	mapped := slices.Concat(cfg.Owner, cfg.Refers, cfg.Conversation, cfg.SourceFields())
	name := c.Path
	if c.Pattern != "" {
		name = "a part of " + c.Path
	}
	switch {
	case slices.ContainsFunc(cfg.Ignore, func(path string) bool { return c.Path == path || strings.HasPrefix(c.Path, path+".") }), cfg.Flush:
	case c == s.ID() && s.PerTenant && picks(cfg.Owner, c):
		s.exam.add(Blocks, cfg.Name, "several people have the same "+c.Path+", so erasing one would take the others' records",
			"make the e-mail field its `owner`, and give the other tables a `source` with the whole key")
	case c.Type != nil &&
		slices.ContainsFunc(mapped, func(m config.Selector) bool { return m.Path == c.Path && m.Where == nil && cfg.NarrowedOwner(m) < 0 }) && !c.Distinctive():
		s.warn(fmt.Sprintf("write it as {field: %s, where: {%s: VALUE}}", c.Path, c.Type.Path),
			"%s stands beside %s, so it may hold ids of several kinds, and user 42 would be taken for team 42", c.Path, c.Type.Path)
	case c.Pattern == "" && picks(cfg.Owner, c) && c != s.ID():
		s.owner(c)
	}
	for _, l := range c.Links {
		to := tables[l.To.Table].config
		switch covered := slices.ContainsFunc(mapped, func(m config.Selector) bool { return follows(m, l) }); {
		case covered, cfg.Flush, slices.Contains(cfg.Ignore, c.Path), to == nil, to.DerivesFrom(cfg), l.ToPerson():
		case l.ForeignKey == nil && l.To.Counters() && (cfg.Shared || l.When != nil) && l.To.Table != s.Table && len(to.Owner)+len(to.Sources) > 0:
			s.warn("add it to `source`, if these should go too", "%s holds keys of %s, and nothing leads to its records when that one's go", name, to.Ref())
		}
	}
}

// follows reports whether a selector in the config covers a link that was found in the values. The
// field must be the same and, if both have a condition on a type field, the conditions must
// overlap.
func follows(s config.Selector, l *profile.Link) bool {
	if s.Path != l.From.Path || l.When == nil || s.Where[l.From.Type.Path] == nil {
		return s.Path == l.From.Path
	}
	return slices.ContainsFunc(l.When, func(value string) bool { return slices.Contains(s.Where[l.From.Type.Path], value) })
}

// owner warns if an `owner` field looks wrong, so that erasing could delete other people's records.
func (s sampled) owner(c *profile.Column) {
	switch {
	case len(c.Links) == 1 && c.Type == nil && c.Links[0].To.Table.Rank == 0 && c.Links[0].To.Table.Tenant():
		s.warn("take it out of `owner`, unless your customers are those", "the owner %s holds keys of %s, which are groups of people", c.Path, c.Links[0].To.Table.Ref())
	case len(s.config.Owner) == 1 && c.Role(nil) == profile.Referred:
		s.warn("list it under `refers`", "the owner %s is named as a reference is, so other people's records could be deleted", c.Path)
	}
}

// read returns the rows with this id in a table of people. If the name has a *, it reads every
// table that matches.
func (s sampled) read(ctx context.Context, id string) ([]adapters.Record, error) {
	keys := []string{id}
	if strings.Contains(s.Name, "*") {
		keys = nil
		for _, member := range s.Members {
			keys = append(keys, adapters.MemberKey(member, id))
		}
	}
	return s.exam.store.Read(ctx, s.Name, keys)
}
