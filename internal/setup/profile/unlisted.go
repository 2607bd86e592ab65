package profile

import (
	"regexp"
	"slices"
	"strings"

	"unrecall/internal/setup/rules"
)

// This file finds people's ids in an app that has no table of people, for example because it uses a
// single sign-on service.

var (
	idPrefixes, ownerFields = rules.Get("id_prefix"), rules.Get("owner_field")
	prefixed                = regexp.MustCompile(`^([A-Za-z]+)[_-]?[A-Za-z0-9]*\d[A-Za-z0-9]*$`)
	// idLike matches an id such as u_1001, but not a version or a model name such as v2 or gpt-4.
	idLike = regexp.MustCompile(`^[A-Za-z]{1,10}[_-]?\d{3,}$`)
)

// findUnlisted sets Column.Unlisted on the columns that hold ids of people who are in no table. It
// first finds columns by their name or by the look of their values, and then those with the same
// values.
func findUnlisted(tables []*Table) {
	listed := slices.ContainsFunc(tables, (*Table).People)
	var open, seeds []*Column
	for _, t := range tables {
		for _, c := range t.Columns {
			if c.Links == nil && c.Type == nil && !c.Prose && !c.Most(isRole) &&
				(!t.People() || c.Pattern == "" && len(c.Stem()) > 0 && c.NamedAsID() && c != t.ID()) && (!listed || !c.Counters()) {
				// c may hold the ids of people. If the app has a table of people, columns of small numbers are not added, because they
				// would be confused with that table's ids.
				open = append(open, c)
			}
		}
	}
	for _, c := range open {
		c.Unlisted = c.NamesPerson() || c.afterPerson() && !c.Most(letters.MatchString) && !listed && !c.Most(hasSeparator) ||
			!listed && (c.Pattern == "" && ownerFields.Has(strings.Join(c.Words, "")) || c.Most(hasPersonPrefix))
		if c.Unlisted {
			seeds = append(seeds, c)
		}
	}
	if len(seeds) == 0 && !listed {
		seeds = likeliestOwners(open)
	}
	known := map[string]bool{}
	for _, c := range seeds {
		c.Unlisted = true
		for _, id := range c.Values {
			known[id] = token(id) || !listed && !counter(id) && c.Role(nil) == Holder
		}
	}
	for _, c := range open {
		c.Unlisted = c.Unlisted || share(c.Values, func(id string) bool { return known[id] }) >= 0.5
	}
}

func isRole(value string) bool { return machines.Has(value) || anyUsers.Has(value) }

func hasSeparator(value string) bool { return !distinctive(value) && strings.ContainsAny(value, "./:") }

func hasPersonPrefix(id string) bool {
	found := prefixed.FindStringSubmatch(id)
	return found != nil && idPrefixes.Has(strings.ToLower(found[1]))
}

// likeliestOwners guesses the owner column when no name helps. Among the id columns of tables with
// running text, it picks the one whose values occur in the most tables, and then repeat the most.
func likeliestOwners(columns []*Column) []*Column {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c *Column) bool {
		whole := c.Pattern == "" || c.Whole == c.Table.ID() || c.Whole.Unique()
		return len(c.Values) < 2 || c.List || !whole || c.Pattern == "" && c.Unique() && (c == c.Table.ID() || c.Distinctive()) ||
			!c.Most(idLike.MatchString) && (!c.Distinctive() || c.Pattern != "" && c.Unique()) || !c.Table.Prose() ||
			len(c.Stem()) > 0 && english(c.Stem()[len(c.Stem())-1])
	})
	var best *Column
	var most float64
	for _, c := range columns {
		tables := map[*Table]bool{}
		for _, other := range columns {
			if slices.ContainsFunc(probes(other.Values), c.Holds) {
				tables[other.Table] = true
			}
		}
		if score := float64(len(tables)) - float64(len(c.Values))/float64(len(c.cells)+1); best == nil || score > most {
			best, most = c, score
		}
	}
	if best == nil {
		return nil
	}
	return []*Column{best}
}

// Unexplained reports whether the column holds ids that point to no known table, although they
// repeat across records or the column is named like a link.
func (c *Column) Unexplained() bool {
	return (c.Most(idLike.MatchString) || c.Distinctive()) && c.Links == nil && !c.Unlisted && c != c.Table.ID() && !c.List &&
		(!c.Unique() || c.NamedAsID() && len(c.Stem()) > 0) && !tenants.Any(c.Words)
}
