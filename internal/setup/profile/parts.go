package profile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"unrecall/adapters"
)

// This file finds parts. A part is an id inside a longer value, such as u_1001 in u_1001_notes.txt.
// Each pattern that could pick out a part becomes a column, and is linked like any other column.
// Only the best of the linked patterns are kept.

const (
	mostParts    = 24
	mostSegments = 6
	uuidPattern  = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`
	boundary     = `(?:^|[\W_])`
	entry        = `)\s*([^`
	alphanumeric = `[A-Za-z0-9]+`
)

var (
	// idInside finds what may be an id, with the word and the separator before it.
	idInside = regexp.MustCompile(`(?:(?:^|[\W_])(\pL+)([_:/=-]))??(` + uuidPattern + `|[A-Za-z]*\d[A-Za-z0-9]*)`)
	random   = regexp.MustCompile(`^(` + uuidPattern + `|[0-9a-f]{16,})$`)
	glued    = regexp.MustCompile(`^([A-Za-z]+)\d+$`)
	joiner   = regexp.MustCompile(`<[^<>]{1,10}>|[,;|]`)
	letters  = regexp.MustCompile(`^\pL+$`)
)

// candidate is a pattern that picks out a part. name is the word before the part, such as "user".
type candidate struct{ pattern, name string }

func (t *Table) addParts() {
	if before, after, ok := strings.Cut(t.Name, "*"); ok && t.Driver.Shape.Declared() && !strings.Contains(after, "*") {
		names := t.column(adapters.FieldCollection, "")
		for i, member := range t.Members {
			names.addText(t.Rows+i, member) // include the names of empty tables too
		}
		t.Columns = append(t.Columns, names.part(candidate{"^" + regexp.QuoteMeta(before) + "(.+)" + regexp.QuoteMeta(after) + "$", before}))
	}
	for _, c := range t.Columns {
		if c.Path == adapters.FieldCollection || c.Scalar || c.Prose && !c.Encoded && 2*len(c.texts) < len(c.cells) ||
			c.Emails() || c.Counters() || c.Most(random.MatchString) {
			continue
		}
		for _, one := range c.candidates() {
			if part := c.part(one); len(part.Values) > 0 && !slices.Equal(part.Values, c.Values) {
				t.Columns = append(t.Columns, part)
			}
		}
	}
}

// candidates returns the patterns that could pick an id out of the column's values. If there are
// more than mostParts, it keeps those that match most often.
func (c *Column) candidates() (all []candidate) {
	counts := map[candidate]int{}
	offer := func(name, format string, args ...any) {
		one := candidate{fmt.Sprintf(format, args...), name}
		if counts[one]++; counts[one] == 1 {
			all = append(all, one)
		}
	}
	for _, cell := range c.texts {
		for _, found := range idInside.FindAllStringSubmatch(cell.text, mostSegments) {
			word, separator, id := found[1], regexp.QuoteMeta(found[2]), found[3]
			shape := alphanumeric
			if random.MatchString(id) {
				shape = cmp.Or(map[int]string{36: uuidPattern}[len(id)], fmt.Sprintf("[0-9a-f]{%d}", len(id)))
				offer(word, "(%s)", shape)
			} else if c.Object {
				continue // inside JSON, a short id may be only a mention, so accept only random ids such as UUIDs
			}
			if separator == "_" || separator == "-" {
				offer(word, "%s(%s%s%s)", boundary, word, separator, shape)
			}
			if word != "" && shape == alphanumeric {
				offer(word, "%s%s%s(%s)", boundary, word, separator, shape)
			}
			if prefix := glued.FindStringSubmatch(id); prefix != nil && shape == alphanumeric {
				offer("", `%s(%s\d+)`, boundary, prefix[1])
				offer(prefix[1], `%s%s(\d+)`, boundary, prefix[1])
			}
		}
		if !c.Object {
			segments(cell.text, offer)
		}
	}
	if len(all) > mostParts {
		frequent := slices.SortedStableFunc(slices.Values(all), func(a, b candidate) int { return counts[b] - counts[a] })[:mostParts]
		all = slices.DeleteFunc(all, func(one candidate) bool { return !slices.Contains(frequent, one) })
	}
	return all
}

// segments offers a pattern for each piece of a value between separators such as "/" and ":".
func segments(value string, offer func(name, format string, args ...any)) {
	if joint := joiner.FindString(value); joint != "" {
		offer("", "(?:^|%s%s%s]+)", regexp.QuoteMeta(joint), entry, joint[:1])
	}
	for _, separator := range []string{"/", ":"} {
		parts := strings.Split(value, separator)
		for i := 0; len(parts) > 1 && i < min(len(parts), mostSegments); i++ {
			if i > 0 && letters.MatchString(parts[i-1]) {
				offer(parts[i-1], "(?:^|%[1]s)%[2]s%[1]s([^%[1]s]+)", separator, parts[i-1])
			} else {
				offer("", "^%s([^%s]+)", strings.Repeat("[^"+separator+"]*"+separator, i), separator)
			}
		}
	}
	if strings.Contains(value, "/") {
		offer("", `([^/]+)$`)
	}
	if strings.Contains(value, ".") {
		offer("", `(?:^|/)([^/.]+)\.[^/]*$`)
	}
	if strings.ContainsAny(value, "_-") {
		offer("", `^([^_/-]+)[_-]`)
		offer("", `^(.+)[_-][^_-]+$`)
		offer("", `^[A-Za-z]+[_-](.+)$`)
	}
}

func (c *Column) part(of candidate) *Column {
	part, pick := newColumn(c.Table, c.Path, of.name), regexp.MustCompile(of.pattern)
	part.word = of.name
	part.Pattern, part.Whole, part.Parent, part.Required, part.Fixed = of.pattern, c, c.Parent, c.Required, c.Fixed
	for _, cell := range c.texts {
		for _, groups := range pick.FindAllStringSubmatch(cell.text, mostProbes) {
			part.add(cell.row, groups[1])
		}
		part.List = part.List || c.List || c.Object || len(part.cells[cell.row]) > 1
	}
	return part
}

// As returns a new column with the values that a pattern picks from this one, treated as a list.
func (c *Column) As(pattern string) *Column {
	part := c.part(candidate{pattern: pattern})
	part.List = true
	return part
}

// Joined reports whether the column is a list that is stored as one string, such as "a,b,c".
func (c *Column) Joined() bool { return c.List && strings.Contains(c.Pattern, entry) }

// explains returns the total length of the column's values that are known ids. The pattern that
// picks the longest ids wins: if u_1001 and u_1001_b both exist, u_1001_b_chat belongs to u_1001_b.
func (c *Column) explains() (length int) {
	for value, rows := range c.rows {
		if c.known(value) {
			length += len(value) * len(rows)
		}
	}
	return length
}

func (c *Column) known(value string) bool {
	return c.Unlisted || slices.ContainsFunc(c.Links, func(l *Link) bool { return l.To.has(value) })
}

// accountsFor reports whether this column already explains a row from which other also picks a
// value. Both columns come from the same field.
func (c *Column) accountsFor(other *Column) bool {
	for row := range other.cells {
		if c.cells[row] != nil && (c.Links == nil || c.Type != nil || slices.ContainsFunc(c.cells[row], c.known)) {
			return true
		}
	}
	return false
}

func (c *Column) person() bool { return c.Unlisted || slices.ContainsFunc(c.Links, (*Link).ToPerson) }

// chooseParts drops most of the patterns that were tried on each field. It keeps the best pattern
// that points to a person, and the best that points to a record.
func (t *Table) chooseParts(tables []*Table) {
	// Patterns are written into the config, so drop any whose fixed word could be a person's name.
	t.Columns = slices.DeleteFunc(t.Columns, func(c *Column) bool {
		return c.word != "" && (c.Links != nil || c.Maybe != nil) && !c.afterPerson() &&
			(c.Maybe != nil && len(c.Values) < 2 || slices.ContainsFunc(tables, func(people *Table) bool { return people.Identifies(c.word) }))
	})
	readings := slices.DeleteFunc(slices.Clone(t.Columns), func(c *Column) bool { return c.Links == nil && !c.Unlisted && c.Maybe == nil })
	length := map[*Column]int{}
	for _, c := range readings {
		if length[c] = c.explains(); c.Pattern == "" && (c.Type != nil || c.Links != nil && c.Links[0].ForeignKey != nil) {
			length[c] = 1 << 30
		}
	}
	slices.SortStableFunc(readings, func(a, b *Column) int { return length[b] - length[a] })
	var kept []*Column
	for _, c := range readings {
		if slices.ContainsFunc(kept, func(better *Column) bool {
			return better.Path == c.Path && better.accountsFor(c) && (better.person() == c.person() || c.Maybe != nil || better.Pattern == "")
		}) {
			c.Links, c.Maybe, c.Unlisted = nil, nil, false
		} else {
			kept = append(kept, c)
		}
	}
	// Also keep distinctive ids, such as UUIDs, that match no table's key. Other records may have
	// them too.
	for _, c := range t.Columns {
		if c.Pattern != "" && c.Distinctive() && !c.Whole.Distinctive() &&
			!slices.ContainsFunc(kept, func(other *Column) bool { return other.Path == c.Path && !other.person() }) {
			kept = append(kept, c)
		}
	}
	t.Columns = slices.DeleteFunc(t.Columns, func(c *Column) bool {
		return c.Pattern != "" && (!slices.Contains(kept, c) || t.People() && c.Whole == t.ID())
	})
}
