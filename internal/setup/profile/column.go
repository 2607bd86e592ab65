package profile

import (
	"slices"
	"strings"
)

// Column is a field, a member of its JSON, or a part of a key or of a collection's name.
type Column struct {
	Table *Table
	Path  string
	// Pattern picks the part of Whole, where it is one.
	Pattern string
	Whole   *Column
	// Parent is the JSON object that it is a member of.
	Parent *Column
	// Words are those of its name, in the singular.
	Words []string

	// Required and Fixed are as in adapters.Field. Scalar is true of numbers and times that are not stored as text.
	Required, Fixed, Scalar bool
	// Prose is true if some value is running text. Encoded is true of a string that holds JSON.
	List, Object, Encoded, Prose bool
	// Values are the distinct short values, in the order met.
	Values []string
	// Links are what it points to: several, if a Type beside it says which.
	Links []*Link
	Type  *Column
	// TypeInDoubt is true if that is a scope or a role, which may also only say who can see a record, or in what part its author wrote.
	TypeInDoubt bool
	// Maybe are the tables whose keys its small numbers could be, where nothing more shows a link.
	Maybe []*Table
	// Unlisted is true if it holds the ids of people whom no table lists.
	Unlisted bool

	word      string // stands before a part
	plural    bool   // its name is
	sentences int    // counts the values that end as one does
	cells     map[int][]string
	rows      map[string][]int
	// texts are what its parts are picked from.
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

// Field reports whether it is a whole field of its record.
func (c *Column) Field() bool { return c.Parent == nil && c.Pattern == "" }

// All returns its values in a row of the sample.
func (c *Column) All(row int) []string { return c.cells[row] }

// At returns its value in a row of the sample, or nothing.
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

// Unique reports whether no sampled value repeats.
func (c *Column) Unique() bool { return !c.List && len(c.Values) == len(c.cells) }

// Most reports whether it has values, and over half of them pass. Of many, it tries some from all over.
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

// Agrees reports whether the two columns are the same wherever both have a value, as some record does.
func (c *Column) Agrees(other *Column) bool {
	for row, values := range c.cells {
		if other.cells[row] != nil && !slices.Equal(values, other.cells[row]) {
			return false
		}
	}
	return c.Beside(other)
}

// Stem is what its name says that it points to: "user", for user_id and for user.id.
func (c *Column) Stem() []string {
	stem := slices.DeleteFunc(slices.Clone(c.Words), idWords.Has)
	if len(stem) == 0 && c.Parent != nil && c.Pattern == "" {
		return c.Parent.Stem()
	}
	return stem
}

// NamedAsID reports whether its name ends as that of a key does.
func (c *Column) NamedAsID() bool {
	return len(c.Words) > 0 && (idWords.Has(c.Words[len(c.Words)-1]) || idWords.Has(c.Words[0]) || c.Words[len(c.Words)-1] == "by")
}
