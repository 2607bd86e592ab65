package profile

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/jinzhu/inflection"

	"unrecall/internal/setup/rules"
	"unrecall/internal/text/match"
)

var (
	idWords, linkWords       = rules.Get("id"), rules.Get("link_field")
	endUsers, anyUsers       = rules.Get("end_user"), rules.Get("any_user")
	staff, tenants           = rules.Get("staff"), rules.Get("tenant")
	money                    = rules.Get("money")
	quantities, measurements = rules.Get("quantity"), rules.Get("measure")
)

// singulars caches inflection.Singular, which runs dozens of regular expressions for each word.
var singulars sync.Map

// Words divides a name into words, in the singular and without numbers. A name such as c3 has none.
func Words(name string) (words []string) {
	for _, word := range rules.Words(name) {
		if word = strings.Trim(word, "0123456789"); len(word) > 1 {
			singular, known := singulars.Load(word)
			if !known {
				singular = inflection.Singular(word)
				singulars.Store(word, singular)
			}
			words = append(words, singular.(string))
		}
	}
	return words
}

// Noun returns the words of a table's name, without its schema.
func (t *Table) Noun() []string {
	if t.noun == nil {
		t.noun = Words(t.Bare())
	}
	return t.noun
}

// Bare returns a table's name without its schema.
func (t *Table) Bare() string {
	if t.Driver.Qualified {
		return strings.Trim(t.Name[strings.Index(t.Name, ".")+1:], `"`)
	}
	return t.Name
}

// Is reports whether the table's name ends in one of a rule's nouns.
func (t *Table) Is(nouns *rules.Rule) bool { return nouns.Ends(t.Noun()) }

// Has reports whether the name of any top-level field contains one of a rule's words.
func (t *Table) Has(words *rules.Rule) bool {
	return slices.ContainsFunc(t.Columns, func(c *Column) bool { return c.Field() && words.Any(c.Words) })
}

// English reports whether at least half of the words in the table's names are English. If not, the
// rules cannot read the names, and the absence of a word such as "invoice" proves nothing.
func (t *Table) English() bool {
	words := slices.Clone(t.Noun())
	for _, c := range t.Columns {
		if c.Field() {
			words = append(words, c.Words...)
		}
	}
	return share(slices.DeleteFunc(words, linkWords.Has), english) >= 0.5
}

// Unread reports whether the column's name has no words, or has a word that is not English.
func (c *Column) Unread() bool { return share(c.Words, english) < 1 }

func english(word string) bool { return rules.Known(word) || match.Everyday(word) }

// Fit is how well a column's name fits a table's name.
type Fit int

// The fits, from the worst.
const (
	NoFit     Fit = iota
	Qualified     // the column's name is longer: last_message and messages
	Short         // the table's name is longer: message and ticket_messages
	Exact
)

// Fits says how well the words, such as those of a column's name, fit the table's name.
func (t *Table) Fits(words []string) Fit {
	noun := t.Noun()
	endsIn := func(long, short []string) bool {
		for i := 1; i < len(long); i++ {
			if alike(strings.Join(long[i:], ""), strings.Join(short, "")) {
				return true
			}
		}
		return false
	}
	switch {
	case len(words) == 0 || len(noun) == 0:
		return NoFit
	case alike(strings.Join(noun, ""), strings.Join(words, "")):
		return Exact
	case endsIn(noun, words):
		return Short
	case endsIn(words, noun):
		return Qualified
	}
	return NoFit
}

// alike reports whether two words are equal or differ only in their ending, like cliente and
// clienti. English words must be equal, because "poster" is not "post", and Words has removed their
// plurals.
func alike(a, b string) bool {
	const root, ending = 4, 2
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return a == b || n >= root && utf8.RuneCountInString(a[n:]) <= ending && utf8.RuneCountInString(b[n:]) <= ending && !english(a) && !english(b)
}
