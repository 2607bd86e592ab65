package survey

import (
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/setup/profile"
	"unrecall/internal/setup/rules"
)

var stock, recollections = rules.Get("stock"), rules.Get("recollection")

// guessShared handles a table with no link to a customer. A field that might be such a link is
// added to `refers`, which leads to review. If the records may be customers' own and no config line
// would find them, the table is left unmapped. Otherwise it gets `shared: true`.
func (a *app) guessShared(t *table) {
	if t.layer() == config.Cache || t.declared != nil && a.mapsItself(t) {
		return
	}
	// In a price list, small numbers are quantities such as stock, and not links.
	priced := slices.ContainsFunc(t.Columns, (*profile.Column).Cents) && !slices.ContainsFunc(t.Columns, (*profile.Column).Times) && t.Referenced
	for _, c := range filter(t.Columns, func(c *profile.Column) bool { return t.unowned() && !priced || c.Pattern != "" && t.strays(c) != nil }) {
		for _, to := range c.Maybe {
			switch of := a.byKey[to]; {
			case to.Rank != 0:
				if !slices.ContainsFunc(t.refers, func(s selector) bool { return s.Column == c }) {
					t.refers = append(t.refers, selector{Column: c, as: config.Reference, details: t.contents(c)})
				}
			case of.reached() && (!of.billing() || !t.Prose()) && t.unowned():
				t.doubt = c.Path + " may hold keys of " + of.Name
				t.otherSources = append(t.otherSources, &source{selector: selector{Column: c}, of: of, key: to.ID()})
			}
		}
	}
	if !t.unowned() || t.doubt != "" {
		return
	}
	says := t.Prose() || len(t.Vectors) > 0
	parents := a.parents(t)
	unexplained := slices.IndexFunc(t.Columns, func(c *profile.Column) bool {
		return c.Unexplained() || c.NamesPerson() && c.Links == nil || len(a.people) == 0 && c.Field() && c.Scalar &&
			c.Counters() && !c.Times() && !c.Cents() && !c.Unique() && c.Links == nil && !t.English()
	})
	switch {
	case len(t.refers) > 0:
		t.shared = "these may be others' too, so the subject's go to review; if they are not, write an owner instead"
	case len(parents) > 0 && says && !slices.ContainsFunc(parents, func(s *source) bool { return s.keyed() && s.link.OnDelete() != adapters.SetNull }):
		t.shared, t.notesOn = "these may derive from a customer's record, so `notes_on` sends them to review", parents
	case len(parents) > 0:
		t.shared = "a foreign key to a record of the subject's sends these to review"
	case t.Tenant():
		t.shared = "these are groups of people"
	case t.Is(recollections) || slices.Contains(t.Key, adapters.FieldTenant) || t.Files() || !t.Driver.Shape.Declared() && (says || t.ID() != nil && t.ID().Tokens()):
		t.doubt = "these may be customers' own"
	case unexplained >= 0 && (says || t.Columns[unexplained].NamesPerson()):
		t.doubt = t.Columns[unexplained].Path + " holds ids that may be customers'"
	default:
		t.shared = "nothing ties these to a customer, so they are found by what they say"
	}
}

// join proposes `joins` on the tables that point to the ownerless table t, as chat_documents points
// to documents. It skips tables that belong to the app itself, such as tags and products.
func (a *app) join(t *table) bool {
	says := slices.ContainsFunc(t.Columns, func(c *profile.Column) bool {
		return c != t.ID() && c.Links == nil &&
			(c.Prose || c.Object || c.Most(func(value string) bool { return strings.ContainsAny(value, " ./@") }) && !c.Times() && !c.Numbers())
	})
	if !t.Relational() || t.pattern() || t.Tenant() || t.Is(stock) || slices.ContainsFunc(t.Columns, t.isAmount) || t.declared != nil && t.declared.Shared ||
		!says && len(t.Vectors) == 0 && (t.Rows > 0 || !t.English()) {
		return false
	}
	for _, from := range filter(a.tables, func(from *table) bool { return from != t && from.reached() && from.Relational() }) {
		for _, l := range filter(from.Links(), func(l *profile.Link) bool {
			return l.To.Table == t.Table && l.When == nil && !pointers.Any(l.From.Words)
		}) {
			attaches := from.onlyLinks() && rules.Attaches(from.Name, t.Name, nil)
			// exclusive means that every row of t is used, each by a single record or conversation.
			exclusive := t.Rows > 0 && len(l.From.Values) >= len(l.To.Values) && (l.From.Unique() || from.Prose() && !t.Is(openTalks)) && !from.onlyLinks()
			if attaches || exclusive {
				from.joins, t.joined = append(from.joins, linkSource(l, t)), true
			}
		}
	}
	return t.joined
}
