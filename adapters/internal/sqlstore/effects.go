package sqlstore

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"unrecall/adapters"
	"unrecall/adapters/internal/result"
)

// Refusal is a Refused or Busy result in the form of an error. The transaction that gives it is rolled back.
type Refusal adapters.Result

func (r Refusal) Error() string { return r.Reason }

// Refuse returns a Refusal. The reason has the cause, a semicolon and the fix, and never quotes a key or a value.
func Refuse(reason string, args ...any) error {
	return Refusal(result.Refused(fmt.Sprintf(reason, args...)))
}

// Busy is the Refusal for a change that would have to wait for a lock. Holders may name who has the lock, as " (process 17)".
func (t *Table) Busy(holders string) error {
	return Refusal(result.Busy("another transaction holds a lock on a row of " + t.Name + ", or on one that depends on it" + holders + "; end that transaction, and the case goes on"))
}

// CannotChange is the Refusal for a column that a rewrite cannot set.
func (t *Table) CannotChange(c *Column) error {
	return Refuse("the column %s of %s cannot be changed; delete the record instead", c.Name, t.Name)
}

// TakesOwn is the Refusal when a change would delete more rows of its own table than were asked for.
func TakesOwn(table string) error {
	return Refuse("the change would take other rows of %s with it; erase or detach them first, or make the foreign key ON DELETE SET NULL", table)
}

// TakesOthers is the Refusal when rows of another table would be deleted.
func TakesOthers(table string) error {
	return Refuse("the change would also delete rows of %s; list that table so that its rows are erased first, or exclude it if it holds no user content", table)
}

// Copies is the Refusal when a trigger copies the erased text to a table that the config excludes, and so no case searches.
func Copies(table string) error {
	return Refuse("a trigger copies the text to %s, which is excluded; list that table instead, so that the copy is erased too", table)
}

// Breaks is the Refusal when a foreign key forbids the change.
func Breaks(foreignKey string) error {
	return Refuse("%s would be broken; list that table so that its rows are erased first, or clear their references", foreignKey)
}

// Effect is what a change did to one table, including through triggers, rules and cascades.
type Effect struct {
	// Target is set if the change was meant for this table. For any other table, Name is its name in messages.
	Target   *Table
	Name     string
	Excluded bool
	// ExtraDeletes is how many more rows were deleted than were asked for. It is negative if fewer were.
	ExtraDeletes int
	// FindCopy is set if a table excluded in the config may hold a copy of the erased text. It returns a Refusal if it
	// finds one of the excerpts.
	FindCopy func(excerpts []string) error
}

func extraDeletes(effects []Effect, t *Table) (n int) {
	for _, e := range effects {
		if e.Target == t {
			n += e.ExtraDeletes
		}
	}
	return n
}

// judge returns a Refusal if the change removed rows from another table, unless the config excludes that table. It also
// returns one if an excluded table has the erased text.
func judge(effects []Effect, erased func() []string) error {
	erased = sync.OnceValue(erased)
	for _, e := range effects {
		if e.Target == nil && e.ExtraDeletes > 0 && !e.Excluded {
			return TakesOthers(e.Name)
		} else if e.FindCopy != nil {
			if err := e.FindCopy(erased()); err != nil {
				return err
			}
		}
	}
	return nil
}

// excerpts returns pieces of the rows' text, which are used to detect a copy that a trigger made. It skips keys, owners
// and labels, because a log that has only those values contains none of the customer's text.
func (t *Table) excerpts(rows []adapters.Record) (found []string) {
	for _, row := range rows {
		for _, f := range row.Fields {
			var document any
			switch c := t.Column(f.Name); {
			case f.Kind == adapters.Scalar, c.Label, slices.Contains(t.Key, c), slices.Contains(t.Collection.Owner, c.Name):
			case c.HexInCopies:
				found = appendExcerpts(found, hex.EncodeToString(f.Value))
			case f.Kind == adapters.JSON && json.Unmarshal(f.Value, &document) == nil:
				found = appendExcerpts(found, document)
			default:
				found = appendExcerpts(found, string(f.Value))
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// appendExcerpts takes, from each string in a value, the longest piece that quoting would leave unchanged.
func appendExcerpts(found []string, value any) []string {
	const shortest, longest = 4, 200
	switch value := value.(type) {
	case string:
		pieces := strings.FieldsFunc(strings.ToValidUTF8(value, "\x00"), func(r rune) bool { return r < ' ' || strings.ContainsRune(`"'\`, r) })
		if piece := slices.MaxFunc(append(pieces, ""), func(a, b string) int { return len(a) - len(b) }); len(piece) >= shortest {
			found = append(found, strings.ToValidUTF8(piece[:min(len(piece), longest)], ""))
		}
	case []any:
		for _, element := range value {
			found = appendExcerpts(found, element)
		}
	case map[string]any:
		for _, element := range value {
			found = appendExcerpts(found, element)
		}
	}
	return found
}

// removedFrom returns the excerpts that a rewrite took out.
func removedFrom(before, after []string) []string {
	staying := strings.Join(after, "\n")
	return slices.DeleteFunc(before, func(excerpt string) bool { return strings.Contains(staying, excerpt) })
}
