package profile

import (
	"context"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/setup/rules"
)

// Link says that the column From holds values of the column To, which is usually a table's key.
type Link struct {
	From, To *Column
	// ForeignKey is set if the store declares the link. A composite foreign key has more fields
	// than From.
	ForeignKey *adapters.Reference
	// When lists the values of From.Type for which the link applies, such as "User" in owner_type.
	// Rows counts the sampled records that have one of these values.
	When []string
	Rows int
}

// ToPerson reports whether the link points to the id or the e-mail address in a table of people.
func (l *Link) ToPerson() bool {
	return l.To.Table.Rank != 0 && (l.To == l.To.Table.ID() || l.To.Emails())
}

// Chance reports whether the link is probably a coincidence: there is no foreign key, the values
// are small numbers, and under half of them are keys of the target table.
func (l *Link) Chance() bool {
	part, known := l.To.covers(l.From.Values)
	return l.ForeignKey == nil && l.When == nil && known && part < 0.5 && l.From.Counters()
}

// OnDelete returns the action of the link's foreign key, if it has one.
func (l *Link) OnDelete() adapters.OnDelete {
	for _, fk := range l.From.Table.Keys {
		if l.ForeignKey != nil && slices.Equal(fk.Fields, l.ForeignKey.Fields) {
			return fk.OnDelete
		}
	}
	return ""
}

// Connect finds the links between the tables, and ranks the tables of people. The tables must have
// been read. It calls correct right after ranking, so that the caller can override ranks from a
// config.
func Connect(ctx context.Context, tables []*Table, correct func()) {
	japanese := slices.ContainsFunc(tables, (*Table).hasKana)
	usualKeys := map[string]bool{}
	for _, t := range tables {
		t.declare()
		if t.japanese, t.usualKeys = japanese, usualKeys; len(t.Key) == 1 && t.Fits(Words(t.Key[0])) == NoFit && len(Words(t.Key[0])) == 1 {
			usualKeys[t.Key[0]] = true
		}
	}
	for _, t := range tables {
		for _, ref := range t.References {
			if to := t.target(ref, tables); to != nil {
				to.Referenced = true
			}
		}
	}
	for _, t := range tables {
		t.addParts()
	}
	var keys []*Column
	for _, t := range tables {
		t.lookUp(ctx, tables)
		if id := t.ID(); id != nil && t.Relational() {
			keys = append(keys, id)
		}
	}
	each := func(find func(*Column) *Link) {
		for _, t := range tables {
			for _, c := range t.Columns {
				if c.Links != nil || c.Type != nil || c.Object && !c.List || c.Path == adapters.FieldCollection && c.Pattern == "" {
					continue
				}
				if link := find(c); link != nil {
					c.Links = []*Link{link}
				}
			}
		}
	}
	each(func(c *Column) *Link { return c.declared(tables) })
	each(func(c *Column) *Link { c.findType(tables); return nil })
	each(func(c *Column) *Link { return c.likeliest(keys) })
	findPeople(tables)
	correct()
	for _, t := range tables {
		for _, c := range t.Columns {
			c.resolveType(tables)
		}
	}
	each(func(c *Column) *Link { return c.byRole(tables) })
	others := otherKeys(tables)
	each(func(c *Column) *Link { return c.byOtherKey(others) })
	each(func(c *Column) *Link { return c.byText(keys) })
	each(func(c *Column) *Link { return c.byVectors(keys) })
	each(newNumbers(tables).link)
	findUnlisted(tables)
	for _, t := range tables {
		t.chooseParts(tables)
	}
}

// target returns the table that a foreign key of this table points to, or nil.
func (t *Table) target(ref adapters.Reference, tables []*Table) *Table {
	for _, to := range tables {
		same := to.Name == ref.To || to.Driver.Fold != nil && to.Driver.Fold(to.Name) == to.Driver.Fold(ref.To) || slices.Contains(to.Members, ref.To)
		if same && to.Destination == t.Destination && len(ref.ToFields) == len(ref.Fields) {
			return to
		}
	}
	return nil
}

func (c *Column) declared(tables []*Table) *Link {
	for _, ref := range c.Table.References {
		if c.Pattern != "" || !slices.Contains(ref.Fields, c.Path) {
			continue
		}
		to := c.Table.target(ref, tables)
		if to == nil {
			continue
		}
		// Of a composite key, link only the id field. The other fields usually identify the tenant.
		at := len(ref.Fields) - 1
		if id := to.ID(); id != nil && slices.Contains(ref.ToFields, id.Path) {
			at = slices.Index(ref.ToFields, id.Path)
		}
		if key := to.Column(ref.ToFields[at]); ref.Fields[at] == c.Path && key != nil {
			return &Link{From: c, To: key, ForeignKey: &ref}
		}
	}
	return nil
}

// Composite returns the fields that together hold the target's composite key, in the key's order.
// It returns nil if the key has one field, or if this table lacks a field for some part of the key.
func (l *Link) Composite() (fields []string) {
	from, to := l.From.Table, l.To.Table
	if len(to.Key) < 2 || !slices.Contains(to.Key, l.To.Path) || l.From.List || l.From.Pattern != "" || strings.Contains(to.Name, "*") {
		return nil
	}
	for _, name := range to.Key {
		same := slices.IndexFunc(from.Columns, func(c *Column) bool { return c != l.From && c.Field() && c.Path == name && len(c.Words) > 0 })
		if same < 0 {
			same = slices.IndexFunc(from.Columns, func(c *Column) bool { return c != l.From && c.Field() && l.scopes(c, to.Column(name)) })
		}
		switch {
		case name == l.To.Path:
			fields = append(fields, l.From.Path)
		case l.ForeignKey != nil && slices.Contains(l.ForeignKey.ToFields, name):
			fields = append(fields, l.ForeignKey.Fields[slices.Index(l.ForeignKey.ToFields, name)])
		case same >= 0:
			fields = append(fields, from.Columns[same].Path)
		default:
			return nil
		}
	}
	return fields
}

// scopes reports whether mine always has the same value as theirs has in the record that the link
// points to. That is the case when both are the same tenant id.
func (l *Link) scopes(mine, theirs *Column) bool {
	for row := range l.From.cells {
		if rows := l.To.rows[l.From.At(row)]; theirs == nil || rows != nil && !slices.ContainsFunc(rows, func(to int) bool { return theirs.At(to) == mine.At(row) }) {
			return false
		}
	}
	return mine.Beside(l.From)
}

// likeliest links the column to the table key that its name and values fit best. It returns nil if
// no key fits well enough.
func (c *Column) likeliest(keys []*Column) *Link {
	var best *Link
	var most float64
	for _, key := range keys {
		if score := c.score(key); score > most {
			best, most = &Link{From: c, To: key}, score
		}
	}
	return best
}

func (c *Column) score(key *Column) float64 {
	from, to := c.Table, key.Table
	if key == c || c.Prose || c.Counts() {
		return 0
	}
	fit := c.fit(to)
	part, known := key.covers(c.Values)
	named := fit != NoFit && (c.NamedAsID() || c.Pattern != "" || fit == Exact && len(c.Values) > 0 && part > 0.5)
	ownKey := c == from.ID() && from.Relational()
	switch {
	case ownKey && from.Fits(c.Stem()) >= max(fit, Short):
		return 0
	case ownKey && !named && !from.extends(to):
		return 0 // the tables share their keys, and nothing shows that this one depends on the other
	case named && (part >= 0.5 || !known && (fit > Qualified || len(c.Values) == 0 && c.Role(to) != Unknown)):
	case named && fit == Exact && part > 0:
	case part > 0 && slices.ContainsFunc(probes(c.Values), func(v string) bool { return distinctive(v) && (key.Holds(v) || to.found[v]) }):
	case part > 0.5 && c.Most(token):
	case part > 0.5 && !c.Most(counter) && (c.NamedAsID() || c.NamesPerson() || c.Pattern != ""):
	default:
		return 0
	}
	score := 1 + 4*part + float64(fit)
	if len(key.Stem()) > 0 && to.Fits(key.Stem()) == NoFit || to.Column(key.Path).Links != nil {
		score -= 2 // the target's key is itself a link to another table
	}
	if to.Destination == from.Destination {
		score += 0.5
	}
	if a, b := from.Noun(), to.Noun(); len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		score += 0.25
	}
	// Prefer the table with the shorter name: user_id points to users, and not to channel_users.
	return max(score-float64(len(to.Noun()))/2, 0.1)
}

// fit says how well the column's name fits a table's name. For a part such as the 7 in
// "user-memory-7", a word for a person ("user") is preferred to the other words.
func (c *Column) fit(to *Table) Fit {
	words := c.Stem()
	if i := slices.IndexFunc(words, func(w string) bool { return anyUsers.Has(w) || endUsers.Has(w) }); i >= 0 && c.Pattern != "" {
		words = words[i : i+1]
	}
	if slices.Equal(words, []string{"parent"}) && to == c.Table {
		return Short
	}
	return to.Fits(words)
}

// extends reports whether this table seems to add fields to the other, as user_profiles does to
// users. It judges by the names, and then by the vectors and the number of rows.
func (t *Table) extends(other *Table) bool {
	mine, theirs := t.Noun(), other.Noun()
	if len(theirs) > 0 && len(mine) > 0 && mine[0] == theirs[0] && len(mine) != len(theirs) {
		return len(mine) > len(theirs)
	}
	isUsers := func(t *Table) bool { return strings.HasSuffix(strings.Join(t.Noun(), ""), "user") }
	if isUsers(t) != isUsers(other) {
		return isUsers(other)
	}
	return len(t.Vectors) > len(other.Vectors) || t.Complete && t.Rows < other.Rows
}

// byRole links a column such as created_by, which holds a person but does not name a table, to the
// table of people that its values fit best.
func (c *Column) byRole(tables []*Table) *Link {
	named := c.NamesPerson() || c.afterPerson() || idPrefixes.Has(strings.ToLower(c.word))
	// If the values are not small numbers, a match with people's ids is enough, whatever the
	// column's name.
	byValues := len(c.Values) > 0 && !c.Counters() && !c.Prose
	if !named && !c.mayNamePerson() && !byValues || c == c.Table.ID() && c.Table.People() {
		return nil
	}
	var best *Link
	var most float64
	for _, t := range tables {
		if !t.People() {
			continue
		}
		part, known := t.ID().covers(c.Values)
		if known && part < 0.5 || !named && part < 1 && (!byValues || part < 0.5) || len(c.Values) == 0 &&
			!c.NamedAsID() || len(c.Values) > 0 && t.Rows > 0 && c.Most(counter) != t.ID().Most(counter) {
			continue
		}
		score := 1 + 4*part - float64(t.Rank)/10
		if staffRoles.Any(c.Words) {
			score += float64(t.Rank) / 5
		}
		if score > most {
			best, most = &Link{From: c, To: t.ID()}, score
		}
	}
	return best
}

var otherIDs, logins = rules.Get("other_id"), rules.Get("login")

// otherKeys returns the columns besides the key by which a record may be known: a public id, or a person's login.
func otherKeys(tables []*Table) (keys []*Column) {
	for _, t := range tables {
		for _, c := range t.Columns {
			if !t.Relational() || c == t.ID() || c.Parent != nil || c.Pattern != "" || c.Links != nil || c.Type != nil || !c.Unique() {
				continue
			}
			own := len(c.Stem()) == 0 && len(c.Words) > 0 || rules.All(c.Stem(), otherIDs) || t.Fits(c.Stem()) >= Short
			if own && c.Most(distinctive) || t.Rank != 0 && (c.ownEmail() || c.login() || c.NamedAsID() && c.Most(token)) {
				keys = append(keys, c)
			}
		}
	}
	return keys
}

func (c *Column) login() bool { return logins.Has(strings.Join(c.Words, "")) }

func (c *Column) byOtherKey(keys []*Column) *Link {
	if c.Prose || slices.Contains(keys, c) || c.Table.Rank != 0 && c == c.Table.ID() {
		return nil
	}
	for _, key := range keys {
		part, known := key.covers(c.Values)
		enough := part > 0.5 || part > 0 && (!known || key.Emails())
		if enough && !c.Most(counter) && (!key.login() || c.NamesPerson() || c.login() || c.Pattern != "") {
			return &Link{From: c, To: key}
		}
	}
	return nil
}

// Naming returns the columns of other tables that hold the paths of this table's files. The column
// with the most paths comes first.
func (t *Table) Naming(tables []*Table) (columns []*Column) {
	named := map[*Column]float64{}
	for _, from := range tables {
		for _, c := range from.Columns {
			if part, _ := t.ID().covers(c.Values); part > 0 && from.Relational() && c.Pattern == "" {
				columns, named[c] = append(columns, c), part*float64(len(c.Values))
			}
		}
	}
	slices.SortStableFunc(columns, func(a, b *Column) int { return int(100 * (named[b] - named[a])) })
	return columns
}
