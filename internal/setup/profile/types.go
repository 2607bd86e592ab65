package profile

import (
	"cmp"
	"slices"
	"strings"

	"unrecall/internal/setup/rules"
)

var typeWords, anyRecord, machines = rules.Get("type"), rules.Get("any_record"), rules.Get("machine")

// TypeBeside returns the field that says what kind of thing the column's id is of, as owner_type does for owner_id.
func (c *Column) TypeBeside() *Column {
	stem := slices.DeleteFunc(slices.Clone(c.Words), idWords.Has)
	for _, other := range c.Table.Columns {
		words := slices.DeleteFunc(slices.Clone(other.Words), idWords.Has)
		if n := len(words) - 1; n >= 0 && other != c && c.Pattern == "" && other.Parent == c.Parent && typeWords.Has(words[n]) &&
			slices.Equal(words[:n], stem) && (n > 0 || c.Parent != nil && len(c.Stem()) > 0) {
			return other
		}
	}
	return nil
}

// TableNames returns the field that says which table a record is about, as in a log of changes.
func (t *Table) TableNames(tables []*Table) *Column {
	for _, c := range t.Columns {
		if !c.Field() || c == t.ID() || !rules.All(c.Words, typeWords, anyRecord, idWords, identifying) || !typeWords.Any(c.Words) && !slices.Contains(c.Words, "entity") {
			continue
		}
		if len(c.Values) == 0 && slices.Contains(c.Words, "table") || c.Most(func(value string) bool { return c.tableOf(value, tables) != nil }) {
			return c
		}
	}
	return nil
}

func (c *Column) findType(tables []*Table) {
	if c.Pattern != "" || c == c.Table.ID() {
		return
	}
	if !c.NamedAsID() && !c.NamesPerson() {
		c.Type = c.typeBefore(tables)
		return
	}
	by := c.TypeBeside()
	if stem := c.Stem(); by == nil && (c.Parent == nil && len(stem) == 1 && anyRecord.Has(stem[0]) || c.copiedKey()) {
		by = c.Table.TableNames(tables)
	}
	if by == nil {
		by = cmp.Or(c.typeByValues(tables), c.typeBefore(tables))
	}
	if by == nil || by == c {
		return
	}
	// If the column is named after a table, accept a type field only if its values name other
	// tables. For example, user_type beside user_id may only say "free" or "paid".
	named := slices.IndexFunc(tables, func(t *Table) bool { return t.Relational() && t != c.Table && t.Fits(c.Stem()) >= Short })
	if named < 0 && !slices.Equal(c.Stem(), []string{"user"}) || slices.ContainsFunc(by.Values, func(value string) bool {
		t := by.tableOf(value, tables)
		return t != nil && (named < 0 || t != tables[named])
	}) {
		c.Type = by
	}
}

// ownID reports whether a JSON member is the id of its own object, as in the message {"id": 7, "type": "human"}. The type
// then describes the object, and the id points to nobody. Such ids never repeat. They equal the record's own key, or match no other table's keys.
func (c *Column) ownID(tables []*Table) bool {
	const fewest = 10
	if c.Parent == nil || c.NamesPerson() || len(c.Values) < fewest || !c.Unique() {
		return false
	}
	return c.Table.ID() != nil && c.Agrees(c.Table.ID()) || !slices.ContainsFunc(tables, func(t *Table) bool {
		meant := t.Rank != 0 || !c.Counters() || slices.ContainsFunc(c.Type.Values, func(value string) bool { return c.Type.tableOf(value, tables) == t })
		if t == c.Table || t.ID() == nil || !meant { // small numbers are some table's keys by chance
			return false
		}
		part, _ := t.ID().covers(c.Values)
		return part >= 0.5 || part > 0 && !c.Counters()
	})
}

// typeBefore returns the field just before a column of numbers, if that field is the column's type.
// Its name does not matter: each of its values must name a table that has the ids in the same rows.
func (c *Column) typeBefore(tables []*Table) *Column {
	at := slices.Index(c.Table.Fields, c.Path)
	if at < 1 || !c.Counters() {
		return nil
	}
	by := c.Table.Column(c.Table.Fields[at-1])
	if len(by.Values) < 2 || by.Numbers() || slices.ContainsFunc(by.Values, func(value string) bool { return !c.ofTable(by, value, tables) }) {
		return nil
	}
	return by
}

// typeByValues returns a field such as scope (beside owner_id or scope_id) or role (beside
// sender_id), if its values show that it says what kind of id the column holds.
func (c *Column) typeByValues(tables []*Table) *Column {
	stem := c.Stem()
	if len(stem) != 1 || !c.Counters() {
		return nil
	}
	for _, by := range c.Table.Columns {
		if by == c || by.Parent != c.Parent || len(by.Words) != 1 {
			continue
		}
		isRole := by.Words[0] == "role" && authors.Has(stem[0])
		switch {
		case by.Words[0] == "scope" && stem[0] == "scope":
			// Accept a scope such as "user" only if it occurs with several scope_id values. With only one, scope_id is the scope's own
			// number and not a person's id.
			if slices.ContainsFunc(by.Values, func(value string) bool { return by.meansPerson(value) && len(c.beside(by, value)) > 1 }) {
				return by
			}
		case isRole, (by.Words[0] == "scope" || by.Words[0] == "level") && (stem[0] == "owner" || stem[0] == "holder"):
			if slices.ContainsFunc(by.Values, func(value string) bool { return c.ofThings(by, value, tables) }) {
				c.TypeInDoubt = !isRole || slices.ContainsFunc(by.Values, func(value string) bool { return !by.meansPerson(value) && !c.ofTable(by, value, tables) })
				return by
			}
		}
	}
	return nil
}

// beside returns the column's distinct values in the rows where the column by has the given value.
func (c *Column) beside(by *Column, value string) (ids []string) {
	for _, row := range by.rows[value] {
		if id := c.At(row); id != "" {
			ids = append(ids, id)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

// ofTable reports whether a value of the column by names a table, and that table has every id that
// this column holds in the rows with that value.
func (c *Column) ofTable(by *Column, value string, tables []*Table) bool {
	to := by.tableOf(value, tables)
	return to != nil && !slices.ContainsFunc(c.beside(by, value), func(id string) bool { return !to.ID().Holds(id) })
}

// ofThings reports whether this column may hold ids of things, and not of people, in the rows where
// by has the given value (such as "assistant"). Many chats put the user's id on the assistant's
// turns, so ids that also occur in people's rows do not count.
func (c *Column) ofThings(by *Column, value string, tables []*Table) bool {
	ids := c.beside(by, value)
	if len(ids) == 0 || !by.meansThing(value, tables) {
		return false
	}
	return by.tableOf(value, tables) != nil || slices.ContainsFunc(ids, func(id string) bool {
		return !slices.ContainsFunc(c.rows[id], func(row int) bool { return !by.meansThing(by.At(row), tables) })
	})
}

func (c *Column) meansPerson(value string) bool {
	return anyUsers.Ends(c.label(value)) || endUsers.Ends(c.label(value))
}

func (c *Column) meansThing(value string, tables []*Table) bool {
	return !c.meansPerson(value) && (c.tableOf(value, tables) != nil || tenants.Ends(c.label(value)) || machines.Ends(c.label(value)))
}

// copiedKey reports whether the column is the id inside a JSON copy of a row, as in an audit log.
func (c *Column) copiedKey() bool {
	return c.Parent != nil && c.Parent.Parent == nil && slices.Equal(c.Words, []string{"id"})
}

// label returns the words for a value of a type column. "App\Models\User" gives "user". If the
// column links to a table of types, the value 7 gives the name in row 7 of that table.
func (c *Column) label(value string) []string {
	for _, link := range c.Links {
		for _, name := range link.To.Table.Columns {
			if rows := link.To.rows[value]; rows != nil && len(name.Words) == 1 && (name.Words[0] == "model" || name.Words[0] == "name") {
				return Words(name.At(rows[0]))
			}
		}
	}
	return Words(value[strings.LastIndexAny(value, `\:./`)+1:])
}

func (c *Column) tableOf(value string, tables []*Table) (best *Table) {
	words, most := c.label(value), Qualified
	for _, t := range tables {
		if fit := t.Fits(words); t.Relational() && t.ID() != nil && (fit > most || fit == most && best != nil && len(t.Noun()) < len(best.Noun())) {
			best, most = t, fit
		}
	}
	return best
}

// resolveType links a column such as owner_id to one table for each value of its type column.
func (c *Column) resolveType(tables []*Table) {
	if c.Type == nil || c.ownID(tables) {
		c.Type = nil
		return
	}
	people := slices.DeleteFunc(slices.Clone(tables), func(t *Table) bool { return t.Rank == 0 })
	slices.SortStableFunc(people, func(a, b *Table) int { return int(a.Rank - b.Rank) })
	for _, value := range c.Type.Values {
		ids := newColumn(c.Table, c.Path, "id")
		for _, row := range c.Type.rows[value] {
			ids.add(row, c.At(row))
		}
		to := c.Type.tableOf(value, tables)
		for _, t := range tables {
			if to == nil && t.Relational() && t.ID() != nil && t != c.Table && ids.Most(token) && ids.score(t.ID()) > 0 {
				to = t
			}
		}
		if words := c.Type.label(value); to == nil && len(people) > 0 && (c.typedAsPerson(value, tables) || slices.Contains(words, "human")) {
			to = people[0]
		} else if to == nil && len(people) > 0 && staff.Ends(words) && people[len(people)-1].Rank > EndUsers && !slices.Contains(words, "agent") {
			to = people[len(people)-1]
		}
		// Skip a doubtful type: the scope "project" may only mean that the record also has a
		// project_id.
		if to != nil && c.TypeInDoubt && to.Rank == 0 &&
			(!c.ofTable(c.Type, value, tables) || slices.ContainsFunc(c.Table.Links(), func(l *Link) bool { return l.To.Table == to })) {
			continue
		}
		if to != nil {
			c.linkWhen(to, len(ids.cells), value)
		}
	}
	// The sample has no row with a person's type, so add the usual spellings: User, user, USER and
	// users.
	if len(people) > 0 && c.NamesPerson() && !c.Type.Numbers() && !slices.ContainsFunc(c.Links, (*Link).ToPerson) {
		if noun := people[0].Noun(); len(noun) > 0 {
			word := noun[len(noun)-1]
			c.linkWhen(people[0], 0, strings.ToUpper(word[:1])+word[1:], word, strings.ToUpper(word), people[0].Bare())
		}
	}
}

func (c *Column) linkWhen(to *Table, rows int, values ...string) {
	i := slices.IndexFunc(c.Links, func(l *Link) bool { return l.To.Table == to })
	if i < 0 {
		i, c.Links = len(c.Links), append(c.Links, &Link{From: c, To: to.ID()})
	}
	c.Links[i].When, c.Links[i].Rows = slices.Compact(slices.Sorted(slices.Values(append(c.Links[i].When, values...)))), c.Links[i].Rows+rows
}

// typedAsPerson reports whether the column holds people's ids in the rows where its type has this
// value. A scope that names no kind of thing, such as "private", counts as a person's.
func (c *Column) typedAsPerson(value string, tables []*Table) bool {
	return c.Type.meansPerson(value) || c.TypeInDoubt && !c.Type.meansThing(value, tables)
}

// PersonTypes returns the values of the column's type that mean a person, such as "User". It is
// used for an app that has no table of people, and returns nil if no value means a person.
func (c *Column) PersonTypes() (types []string) {
	for _, value := range c.Type.Values {
		if c.typedAsPerson(value, nil) {
			types = append(types, value)
		}
	}
	return types
}
