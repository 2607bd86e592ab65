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

// guessServedAt finds the prefixes, such as "/uploads/", that rows put before the paths of this
// destination's files. It adds them to the destination's URL.
func (p *destination) guessServedAt(ctx context.Context, profiles []*profile.Table) {
	var prefixes []string
	for _, t := range filter(p.tables, (*table).Files) {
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

// guessFiles links files to the rows that hold their paths. If several columns hold paths, each column whose files are
// in a folder of their own gets a separate config entry for that folder.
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
		// Make every column that holds paths a source, so that a file is deleted only when no remaining row has its path.
		names := func(s *source) bool { return s.link == nil }
		t.source, t.moreSources, t.otherSources = rest[0], filter(rest[1:], names), slices.DeleteFunc(rest[1:], names)
	}
}

// folder returns the top directory of the files that a column names. It returns "" if they are in
// several directories, or if the directory is named after a person.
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

// placesOfFiles returns the largest number of files that one sampled record names in its `files`
// fields.
func (t *table) placesOfFiles() (most int) {
	for i := 0; t.declared != nil && i < len(t.Sample); i++ {
		most = max(most, record.Files(&t.Sample[i], t.declared))
	}
	return most
}
