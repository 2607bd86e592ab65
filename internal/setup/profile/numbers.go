package profile

import (
	"math"
	"strconv"
	"strings"
)

// numbers links the columns of small numbers that no foreign key or table name explains. Small
// numbers match the keys of almost any table, so a link needs more evidence. Without it, the
// matching tables are only listed in Column.Maybe.
type numbers struct {
	keys []*Column
	// declared maps a field name to the column that the foreign keys with that name point to. The
	// value is nil if they point to different columns.
	declared map[string]*Column
	// suffixed is true if most of the app's links have names like user_id. A column without such a
	// name is then not taken for a link.
	suffixed bool
}

func newNumbers(tables []*Table) *numbers {
	n := &numbers{declared: map[string]*Column{}}
	with, without := 0, 0
	for _, t := range tables {
		if id := t.ID(); id != nil && t.Relational() && t.Kind != "virtual table" && !strings.Contains(t.Name, "*") {
			n.keys = append(n.keys, id)
		}
		for _, l := range t.Links() {
			switch c := l.From; {
			case !c.Field() || c == t.ID():
				continue
			case c.NamedAsID():
				with++
			default:
				without++
			}
			if to, seen := n.declared[l.From.Path]; l.ForeignKey != nil && seen && to != l.To {
				n.declared[l.From.Path] = nil
			} else if l.ForeignKey != nil {
				n.declared[l.From.Path] = l.To
			}
		}
	}
	n.suffixed = with > 2*without
	return n
}

func (n *numbers) link(c *Column) *Link {
	t := c.Table
	if len(c.Values) > 0 && (!c.Counters() || c.Times()) || c.Quantity() || c.Counts() || c.Prose || c == t.ID() || money.Any(c.Words) || tenants.Any(c.Words) {
		return nil
	}
	// If a foreign key in another table has the same name, assume the same target. Vague names such
	// as col2 or parent_id do not count.
	if to := n.declared[c.Path]; to != nil && c.Field() && len(c.Stem()) > 0 && !vague.Any(c.Words) && !strings.ContainsAny(c.Path, "0123456789") {
		if part, known := to.covers(c.Values); part >= 0.5 || !known {
			return &Link{From: c, To: to}
		}
	}
	var fits []*Column
	for _, key := range n.keys {
		if len(c.Values) == 0 && key.Table.People() && key.Table != t && key.Table.Fits(c.Stem()) == Exact {
			return &Link{From: c, To: key}
		}
		// 70% is enough, because an app without foreign keys has some rows that point to nothing.
		if part, _ := key.covers(c.Values); part >= 0.7 && key.Table != t {
			fits = append(fits, key)
		}
	}
	if c.Pattern != "" && (!t.Files() && c.Whole != t.ID() && c.Path != "$key" || c.Whole.Distinctive()) ||
		c.Pattern == "" && (c.Parent != nil || n.suffixed && !c.NamedAsID()) {
		return nil
	}
	// Do not guess from the numbers if the column's name is English: had it pointed to a table, an earlier step would have linked it.
	if stem := c.Stem(); len(stem) > 0 && (share(stem, english) == 1 || c.NamedAsID() && t.Column(strings.Join(stem, "_")) != nil) {
		return nil
	}
	if len(fits) == 1 && c.Pattern == "" && chance(fits[0], len(c.Values)) < 0.01 {
		return &Link{From: c, To: fits[0]}
	}
	for _, key := range fits {
		c.Maybe = append(c.Maybe, key.Table)
	}
	return nil
}

// chance estimates the probability that this many random numbers are all keys of a table. It is low
// if the table's keys have wide gaps.
func chance(key *Column, values int) float64 {
	highest := 1.0
	for _, value := range key.Values {
		n, _ := strconv.ParseFloat(value, 64)
		highest = max(highest, n)
	}
	if !key.Table.Complete || values < 2 {
		return 1
	}
	return math.Pow(float64(len(key.Values))/highest, float64(min(values, 3)))
}
