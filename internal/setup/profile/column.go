package profile

import (
	"slices"
	"strings"
)

// Column holds the sampled values of a field, of a member of a JSON field, or of a part. A part is
// an id inside a longer value, such as u_1001 in the key "chat:u_1001:7".
type Column struct {
	Table *Table
	Path  string
	// Pattern is set only for a part. It is the regular expression that picks the part out of
	// Whole.
	Pattern string
	Whole   *Column
	// Parent is the JSON object that this column is a member of, or nil.
	Parent *Column
	// Words are the words of the column's name, in the singular.
	Words []string

	// Required and Fixed are as in adapters.Field. Scalar is true of numbers and times that are not stored as text.
	Required, Fixed, Scalar bool
	// Prose is true if some value is running text. Encoded is true for a string that holds JSON.
	List, Object, Encoded, Prose bool
	// Values are the distinct short values, in the order in which they were read.
	Values []string
	// Links are the tables that the column points to. There can be several if Type is set: Type is
	// the column that says which table is meant, as owner_type does for owner_id.
	Links []*Link
	Type  *Column
	// TypeInDoubt is true if Type is a field such as scope or role. Such a field may not be a type
	// at all: it may only say who can see the record, or in what role its author wrote.
	TypeInDoubt bool
	// Maybe are the tables whose keys match the column's small numbers, with no other evidence of a
	// link.
	Maybe []*Table
	// Unlisted is true if the column holds the ids of people who are in no table of the app.
	Unlisted bool

	word      string // for a part, the word just before it
	plural    bool   // the column's name is a plural
	sentences int    // how many values end like a sentence
	cells     map[int][]string
	rows      map[string][]int
	// texts are the values from which parts are picked.
	texts []cell
}

type cell struct {
	row  int
	text string
}

func newColumn(t *Table, path, name string) *Column {
	words := Words(name)
	plural := len(words) > 0 && strings.HasSuffix(strings.ToLower(name), "s") && !strings.HasSuffix(words[len(words)-1], "s")
	return &Column{Table: t, Path: path, Words: words, plural: plural, cells: map[int][]string{}, rows: map[string][]int{}}
}

func (c *Column) add(row int, value string) {
	if prose(value) {
		if c.Prose = true; sentenceEnd.MatchString(value[max(0, len(value)-4):]) {
			c.sentences++
		}
	} else {
		c.addText(row, value)
	}
	if value == "" || len(value) > longestValue || len(c.cells[row]) == mostProbes {
		return
	}
	if c.rows[value] == nil {
		c.Values = append(c.Values, value)
	}
	c.cells[row], c.rows[value] = append(c.cells[row], value), append(c.rows[value], row)
}

func (c *Column) addText(row int, text string) {
	if text != "" && c.Pattern == "" && len(c.texts) < 2*SampleSize {
		c.texts = append(c.texts, cell{row, strings.Clone(text[:min(len(text), longestValue)])})
	}
}

// Field reports whether the column is a top-level field, and not a JSON member or a part.
func (c *Column) Field() bool { return c.Parent == nil && c.Pattern == "" }

// All returns the column's values in one row of the sample.
func (c *Column) All(row int) []string { return c.cells[row] }

// At returns the column's first value in one row of the sample, or "".
func (c *Column) At(row int) string {
	if len(c.cells[row]) == 0 {
		return ""
	}
	return c.cells[row][0]
}

// Holds reports whether the sample has this value.
func (c *Column) Holds(value string) bool { return c.rows[value] != nil }

// Rows returns the rows of the sample that have this value.
func (c *Column) Rows(value string) []int { return c.rows[value] }

// Filled reports whether every sampled record has a value.
func (c *Column) Filled() bool { return len(c.cells) == c.Table.Rows }

// Sparse reports whether most of the sampled records have no value.
func (c *Column) Sparse() bool { return 2*len(c.cells) < c.Table.Rows }

// Unique reports whether no sampled value repeats.
func (c *Column) Unique() bool { return !c.List && len(c.Values) == len(c.cells) }

// Most reports whether over half of the column's distinct values pass a test. It is false for an
// empty column. If there are many values, it tests an evenly spread selection.
func (c *Column) Most(pass func(string) bool) bool {
	tried, passed := 0, 0
	for i := 0; i < len(c.Values); i += 1 + len(c.Values)/mostProbes {
		if tried++; pass(c.Values[i]) {
			passed++
		}
	}
	return 2*passed > tried
}

// Beside reports whether some record has a value in both columns.
func (c *Column) Beside(other *Column) bool {
	for row := range c.cells {
		if other.cells[row] != nil {
			return true
		}
	}
	return false
}

// Agrees reports whether two columns are equal in every row where both have a value. There must be
// at least one such row.
func (c *Column) Agrees(other *Column) bool {
	for row, values := range c.cells {
		if other.cells[row] != nil && !slices.Equal(values, other.cells[row]) {
			return false
		}
	}
	return c.Beside(other)
}

// Stem returns the words of the column's name without "id": "user" for both user_id and user.id.
func (c *Column) Stem() []string {
	stem := slices.DeleteFunc(slices.Clone(c.Words), idWords.Has)
	if len(stem) == 0 && c.Parent != nil && c.Pattern == "" {
		return c.Parent.Stem()
	}
	return stem
}

// NamedAsID reports whether the column is named like a key, as user_id and created_by are.
func (c *Column) NamedAsID() bool {
	return len(c.Words) > 0 && (idWords.Has(c.Words[len(c.Words)-1]) || idWords.Has(c.Words[0]) || c.Words[len(c.Words)-1] == "by")
}
