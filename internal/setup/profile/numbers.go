package profile

import (
	"math"
	"strconv"
	"strings"
)

// numbers links the small numbers that neither a foreign key nor a table's name accounts for. Any table could have
// such keys, so it takes more than a fit. Without more, the tables that fit are noted in Column.Maybe.
type numbers struct {
	keys []*Column
	// declared holds the target of the foreign keys that have each name, or nil if they differ.
	declared map[string]*Column
	// suffixed is true if the app ends the names of its links in "id", so that a name without it is none.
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
	// An app gives a link the same name everywhere. A name such as col2 or parent_id says nothing.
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
		// An app without foreign keys has a few rows that lead nowhere.
		if part, _ := key.covers(c.Values); part >= 0.7 && key.Table != t {
			fits = append(fits, key)
		}
	}
	if c.Pattern != "" && (!t.Files() && c.Whole != t.ID() && c.Path != "$key" || c.Whole.Distinctive()) ||
		c.Pattern == "" && (c.Parent != nil || n.suffixed && !c.NamedAsID()) {
		return nil
	}
	// An English name would have been matched to its table, if the app had one.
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

// chance is how likely that many numbers are to be keys of a table by accident. It is low where the keys have wide gaps.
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
