package profile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"unrecall/adapters"
)

// A part is an id inside a longer value, such as u_1001 in u_1001_notes.txt. Each pattern that could pick one
// becomes a column, and is linked as any other is. The best of those that lead somewhere are kept.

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

// candidate is a pattern, and the word before what it picks.
type candidate struct{ pattern, name string }

func (t *Table) addParts() {
	if before, after, ok := strings.Cut(t.Name, "*"); ok && t.Driver.Shape.Declared() && !strings.Contains(after, "*") {
		names := t.column(adapters.FieldCollection, "")
		for i, member := range t.Members {
			names.addText(t.Rows+i, member) // an empty member has a name too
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

// candidates returns the patterns that its values suggest, the most frequent and then the tightest first.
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
				continue // an id in it may be a mention, unless it is such a key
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

// segments offers the stretches between a value's separators, whatever they look like.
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

// As returns the column as a pattern reads it, which may pick a list.
func (c *Column) As(pattern string) *Column {
	part := c.part(candidate{pattern: pattern})
	part.List = true
	return part
}

// Joined reports whether the column is the entries of a list that is held in one string.
func (c *Column) Joined() bool { return c.List && strings.Contains(c.Pattern, entry) }

// explains measures how much of the sampled values the column accounts for. The longest known id is the right one:
// u_1001_b_chat is not u_1001's, if u_1001_b is someone too.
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

// accountsFor reports whether the column already reads a value of which the other is a reading too.
func (c *Column) accountsFor(other *Column) bool {
	for row := range other.cells {
		if c.cells[row] != nil && (c.Links == nil || c.Type != nil || slices.ContainsFunc(c.cells[row], c.known)) {
			return true
		}
	}
	return false
}

func (c *Column) person() bool { return c.Unlisted || slices.ContainsFunc(c.Links, (*Link).ToPerson) }

// chooseParts keeps, of the readings of one value, the best that leads to a person and the best that leads to a record.
func (t *Table) chooseParts(tables []*Table) {
	// A pattern is written into the config, so the word in it must be the app's and nobody's name.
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
	// Keys that lead to no table's own may still be those of records that have them too.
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
