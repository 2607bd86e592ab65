package survey

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/record"
	"unrecall/internal/setup/profile"
)

// guessServedAt adds to the URL of some files the prefixes that rows put before their paths.
func (p *destination) guessServedAt(ctx context.Context, profiles []*profile.Table) {
	var prefixes []string
	for _, t := range those(p.tables, (*table).Files) {
		prefixes = union(prefixes, t.Prefixes(ctx, profiles))
	}
	if len(prefixes) == 0 || p.config != nil {
		return
	}
	more := "?"
	if strings.Contains(p.tables[0].URL, "?") {
		more = "&"
	}
	more += strings.NewReplacer("%2F", "/", "%3A", ":").Replace(url.Values{adapters.ServedAt: prefixes}.Encode())
	for _, t := range p.tables {
		t.URL += more
	}
	p.Settings = slices.Clone(p.Settings)
	p.Settings[slices.IndexFunc(p.Settings, func(s Setting) bool { return s.Key == "url" })].Value += more
}

// guessFiles links files to the rows that name them. Where several columns do, each has the folder that it alone leads to.
func (a *app) guessFiles(t *table, profiles []*profile.Table) {
	var all []*source
	for _, c := range t.Naming(profiles) {
		if of := a.byKey[c.Table]; !of.Covered || of.declared != nil {
			all = append(all, &source{selector: selector{Column: t.ID()}, of: of, key: c})
		}
	}
	if len(all) == 0 {
		all = a.parents(t)
	}
	var rest []*source
	for _, s := range all {
		folder := a.folder(t, s)
		if len(all) == 1 || t.declared != nil || folder == "" || slices.ContainsFunc(all, func(other *source) bool { return other != s && a.folder(t, other) == folder }) {
			rest = append(rest, s)
			continue
		}
		part := *t.Table
		part.Name = folder + "/*"
		t.folders = append(t.folders, &table{Table: &part, destination: t.destination, guess: guess{owner: t.owner, source: s}})
	}
	if rest = prefer(rest, func(s *source) bool { return s.of.reached() }); len(rest) > 0 {
		// A file goes with the last row that names it, in whichever column.
		names := func(s *source) bool { return s.link == nil }
		t.source, t.moreSources, t.otherSources = rest[0], those(rest[1:], names), slices.DeleteFunc(rest[1:], names)
	}
}

// folder returns the topmost directory of all the files that a column names, if it is one and no customer's.
func (a *app) folder(files *table, s *source) (name string) {
	for _, stored := range s.key.Values {
		key, inside := files.Driver.KeyOf(files.URL, stored)
		top, _, nested := strings.Cut(key, "/")
		if inside && (!nested || !word.MatchString(top) || name != "" && top != name) {
			return ""
		} else if inside {
			name = top
		}
	}
	if slices.ContainsFunc(a.people, func(people *table) bool { return people.Identifies(name) }) {
		return ""
	}
	return name
}

// placesOfFiles is the most files that a sampled record names, by its preset's `files`.
func (t *table) placesOfFiles() (most int) {
	for i := 0; t.declared != nil && i < len(t.Sample); i++ {
		most = max(most, record.Files(&t.Sample[i], t.declared))
	}
	return most
}
