package survey

import (
	"slices"

	"unrecall/internal/setup/profile"
	"unrecall/internal/setup/rules"
)

// This file finds sources for strays. A stray is a sampled record with no owner and no source.
// Key-value stores often mix strays with owned records, linked only by an id that both contain.

var tenants = rules.Get("tenant")

// tie returns a record's owner, or else the key of its source, or "" if the record is a stray.
func (t *table) tie(row int) string {
	for _, s := range t.owner {
		if id := s.At(row); id != "" {
			return id
		}
	}
	for _, s := range t.sources() {
		found := s.link != nil || !slices.ContainsFunc(s.All(row), func(key string) bool { return !s.key.Holds(key) })
		if key := s.At(row); key != "" && found && (s.when == nil || slices.Contains(s.when, s.by.At(row))) {
			return key
		}
	}
	return ""
}

// strays returns the sampled rows that have a value in a column, but no owner and no source.
func (t *table) strays(c *profile.Column) (rows []int) {
	for row := range t.Rows {
		if c.At(row) != "" && t.tie(row) == "" {
			rows = append(rows, row)
		}
	}
	return rows
}

// ties reports whether a value in a column belongs to one customer: some row with the value has an
// owner or a source, and no two such rows have different owners.
func (t *table) ties(c *profile.Column, value string) bool {
	rows := filter(c.Rows(value), func(row int) bool { return t.tie(row) != "" })
	return len(rows) > 0 && !slices.ContainsFunc(rows, func(row int) bool { return len(t.owner) > 0 && t.owner[0].At(row) != t.owner[0].At(rows[0]) })
}

// adopt finds a source for a table's strays: records that have the same distinctive id, and belong
// to a customer. It reports whether it found one.
func (a *app) adopt(t *table) bool {
	var best *source
	most := 0
	for _, c := range filter(t.Columns, identifies) {
		rows := t.strays(c)
		for _, of := range filter(a.tables, func(of *table) bool { return len(rows) > 0 && !of.People() && (of == t || !of.derivesFrom(t)) }) {
			for _, key := range filter(of.Columns, func(key *profile.Column) bool { return key != c && key.Pattern == "" && !key.List && identifies(key) }) {
				s := &source{selector: selector{Column: c}, of: of, key: key}
				if n := s.adopts(rows, t.sources()); n > most && (of != t || !c.Agrees(key) || s.narrow(t, rows)) {
					best, most = s, n
				}
			}
		}
	}
	const mostSources = 4
	if best == nil || len(t.sources()) == mostSources {
		return false
	}
	if best.narrow(t, t.strays(best.Column)); t.source == nil {
		t.source = best
	} else {
		t.moreSources = append(t.moreSources, best)
	}
	return true
}

// identifies reports whether a column holds distinctive record ids that no link explains. Members
// of JSON that is stored as a string are skipped, because a pattern on the whole string covers
// them.
func identifies(c *profile.Column) bool {
	if c.Whole != nil && slices.ContainsFunc(c.Whole.Links, (*profile.Link).ToPerson) {
		return false
	}
	for in := c.Parent; in != nil; in = in.Parent {
		if in.Encoded {
			return false
		}
	}
	return c.Distinctive() && !c.Unlisted && !tenants.Any(c.Words) &&
		!slices.ContainsFunc(c.Links, func(l *profile.Link) bool { return l.ToPerson() || l.To.Table.Tenant() || l.ForeignKey != nil })
}

// adopts scores a source by how many of the strays' values it explains. Ties are broken in favour
// of a key that is a top-level field, is unique, or is the table's id.
func (s *source) adopts(rows []int, known []*source) (score int) {
	for _, row := range rows {
		score += 4 * len(filter(s.All(row), func(value string) bool {
			return s.of.ties(s.key, value) && !slices.ContainsFunc(known, func(other *source) bool { return other.Column == s.Column && other.key.Holds(value) })
		}))
	}
	for _, likelier := range []bool{s.key.Field(), s.key.Unique(), s.key == s.of.ID()} {
		if likelier && score > 0 {
			score++
		}
	}
	return score
}

// narrow adds a `where` condition to a source, so that it applies only to the strays. It needs a
// field, such as type, with a value that all strays have and no owned record has.
func (s *source) narrow(t *table, strays []int) bool {
	for _, label := range filter(t.Columns, func(c *profile.Column) bool {
		return c.Field() && c.Filled() && c.Links == nil && !c.Prose && !c.Tokens() && !c.Numbers() && !c.Times()
	}) {
		value := label.At(strays[0])
		same := label.Rows(value)
		apart := len(same) > 1 && len(same) < t.Rows && !slices.ContainsFunc(strays, func(row int) bool { return !slices.Contains(same, row) })
		if apart && !slices.ContainsFunc(same, func(row int) bool { return len(t.owner) > 0 && t.owner[0].At(row) != "" }) {
			s.by, s.when = label, []string{value}
			return true
		}
	}
	return false
}
