package profile

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"unrecall/internal/record"
)

var (
	email   = regexp.MustCompile(`^[^@\s]+@[^@\s]+\.[^@\s]+$`)
	date    = regexp.MustCompile(`^\d{4}-\d\d-\d\d($|[T ])`)
	epoch   = regexp.MustCompile(`^1\d{9}(\d{3})?$`)
	number  = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
	cents   = regexp.MustCompile(`^-?\p{Sc}?\d[\d,]*\.\d\d$`)
	phone   = regexp.MustCompile(`^[+(0][\d ()./-]{7,20}$|^1[3-9]\d{9}$`)
	code    = regexp.MustCompile(`^[A-Z]{3}$`)
	serial  = regexp.MustCompile(`^(\pL{1,4}[-/]?)?\d[\d/-]{0,11}$`)
	fileEnd = regexp.MustCompile(`\S\.[a-z]\w{1,3}$`)

	sentenceEnd    = regexp.MustCompile(`[.!?。！？]$`)
	sentenceInJSON = regexp.MustCompile(`\pL{2}[.!?。！？]\\*"`)
)

// prose reports whether a value is running text, in a script with spaces or without.
func prose(value string) bool {
	const longestName = 6
	unspaced := 0
	for _, r := range value[:min(len(value), longestValue)] {
		if r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
			unspaced++
		}
	}
	spaces := strings.Count(value, " ")
	return (unspaced > longestName || spaces > 1) && (spaces > longestName || len(value) > longestValue || !fileEnd.MatchString(value))
}

// Sentences reports whether the column holds sentences, and not titles or labels.
func (c *Column) Sentences() bool { return c.Prose && 2*c.sentences >= len(c.cells) }

// Emails reports whether the column holds e-mail addresses. An empty column is judged by its name.
func (c *Column) Emails() bool {
	if len(c.Values) > 0 {
		return c.Most(email.MatchString)
	}
	name := strings.Join(c.Words, "")
	return !c.Object && (strings.HasSuffix(name, "email") || strings.HasSuffix(name, "emailaddress"))
}

func (c *Column) phones() bool { return !c.Scalar && !c.Times() && c.Most(phone.MatchString) }

// Times reports whether the column holds dates or times.
func (c *Column) Times() bool {
	return c.Most(date.MatchString) || c.Scalar && c.Links == nil && c.Most(epoch.MatchString)
}

// Numbers reports whether the column holds numbers.
func (c *Column) Numbers() bool { return c.Most(number.MatchString) }

// Cents reports whether the column holds numbers with two decimals, like amounts of money.
func (c *Column) Cents() bool { return share(probes(c.Values), cents.MatchString) == 1 }

// Reaches reports whether some value is a number whose absolute value is least or more.
func (c *Column) Reaches(least float64) bool {
	return slices.ContainsFunc(c.Values, func(value string) bool {
		n, err := strconv.ParseFloat(value, 64)
		return err == nil && max(n, -n) >= least
	})
}

// Currencies reports whether the column holds currency codes such as EUR.
func (c *Column) Currencies() bool { return c.Most(code.MatchString) }

// Serials reports whether the column holds document numbers such as F-2026-001.
func (c *Column) Serials() bool {
	return !c.Scalar && c.Unique() && !c.Numbers() && !c.phones() && c.Most(serial.MatchString)
}

// Quantity reports whether the column's name says that it holds a count or a measurement.
func (c *Column) Quantity() bool {
	return !c.NamedAsID() && (quantities.Any(c.Words) || measurements.Any(c.Words))
}

// Distinctive reports whether the values are ids that cannot match by chance, such as UUIDs.
func (c *Column) Distinctive() bool { return c.Most(distinctive) }

// Tokens reports whether the values are ids such as u_1001, and not plain numbers or words.
func (c *Column) Tokens() bool { return !c.Prose && c.Most(token) }

// Counters reports whether the values are plain numbers or dates, which could match any table's
// keys.
func (c *Column) Counters() bool { return c.Most(counter) }

// Counts reports whether the column holds a count and not an id, like a number in a field "users".
func (c *Column) Counts() bool {
	return c.plural && !c.List && c.Pattern == "" && !c.NamedAsID() && c.Numbers() && c.Counters()
}

func distinctive(value string) bool { return record.Distinctive(value) }

// counter reports whether a value is a plain number or a date, which could be a key of any table.
func counter(value string) bool {
	return value != "" && (value[0] == '-' || value[0]-'0' < 10) && (number.MatchString(value) || date.MatchString(value)) && !distinctive(value)
}

// token reports whether a value is an id such as u_1001, and not a plain number or a word.
func token(value string) bool {
	return distinctive(value) || !counter(value) && strings.ContainsAny(value, "0123456789") && !strings.Contains(value, " ")
}

func share(values []string, pass func(string) bool) float64 {
	n := 0
	for _, value := range values {
		if pass(value) {
			n++
		}
	}
	return float64(n) / float64(max(len(values), 1))
}
