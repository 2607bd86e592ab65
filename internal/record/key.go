package record

import (
	"slices"
	"strings"

	"github.com/google/uuid"

	"unrecall/adapters"
	"unrecall/internal/text/match"
)

// MinDistinctive is the length of the shortest distinctive key.
const MinDistinctive = 12

// Distinctive reports whether a key is unlikely to appear anywhere by chance: a UUID, a long random token, or
// a number as long as a snowflake id. Counters, words and times are not distinctive.
func Distinctive(key string) bool {
	const fewestDigits, fewestSwitches = 15, 4
	if len(key) < MinDistinctive {
		return false
	}
	digits, switches, last := 0, 0, byte(0)
	for i := range len(key) {
		var class byte
		switch c := key[i]; {
		case c-'0' < 10:
			class, digits = '0', digits+1
		case c-'a' < 26:
			class = 'a'
		case c-'A' < 26:
			class = 'A'
		case c != '-' && c != '_':
			return false
		}
		// Count changes between digits, lower case and capitals as signs of randomness, except after a word's
		// first capital.
		if class != 0 && last != 0 && class != last && (last != 'A' || class != 'a') {
			switches++
		}
		last = class
	}
	random := switches >= fewestSwitches || digits >= fewestDigits || len(key) >= 36 && uuid.Validate(key[len(key)-36:]) == nil
	return random && (digits == len(key) || !counterOrTime.MatchString(key))
}

// Tokens visits the pieces of a text that could hold a distinctive key. It must be fast, since a scan calls
// it for every value.
func Tokens(text []byte, visit func(token []byte)) {
	// Jump to the earliest possible end of a token and check backwards, so that most bytes of prose are
	// skipped.
	for start := 0; start+MinDistinctive <= len(text); {
		i := start + MinDistinctive - 1
		for i >= start && InToken(text[i]) {
			i--
		}
		if i < start {
			for i = start + MinDistinctive; i < len(text) && InToken(text[i]); {
				i++
			}
			visit(text[start:i])
		}
		start = i + 1
	}
}

// InToken reports whether a byte can be part of a key that is written in a text.
func InToken(b byte) bool { return (b|0x20)-'a' < 26 || b-'0' < 10 || b == '_' || b == '-' }

// KeyedBy reports whether test accepts one of a record's key fields, or one of the entries joined with <SEP>
// in such a field.
func KeyedBy(r *adapters.Record, test func(part string) bool) bool {
	return slices.ContainsFunc(r.Fields, func(f adapters.Field) bool {
		isKey := f.Fixed && (f.Name == adapters.FieldKey || !strings.HasPrefix(f.Name, "$"))
		return isKey && slices.ContainsFunc(strings.Split(string(f.Value), match.Separator), test)
	})
}
