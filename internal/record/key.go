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

// Distinctive reports whether a key could not be anything else's: a UUID, a long random token or a
// number as long as a snowflake id, and not a counter, a word or a time.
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
		// A word that starts with a capital is no sign of chance.
		if class != 0 && last != 0 && class != last && (last != 'A' || class != 'a') {
			switches++
		}
		last = class
	}
	random := switches >= fewestSwitches || digits >= fewestDigits || len(key) >= 36 && uuid.Validate(key[len(key)-36:]) == nil
	return random && (digits == len(key) || !counterOrTime.MatchString(key))
}

// Tokens visits the stretches of a text that could hold a distinctive key. A scan does this for every value.
func Tokens(text []byte, visit func(token []byte)) {
	// Each is read from where it could end at the earliest, backwards, so most of a prose is never looked at.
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

// KeyedBy reports whether a field of a record's key passes a test, or one of the entries that are joined in it does.
func KeyedBy(r *adapters.Record, test func(part string) bool) bool {
	return slices.ContainsFunc(r.Fields, func(f adapters.Field) bool {
		isKey := f.Fixed && (f.Name == adapters.FieldKey || !strings.HasPrefix(f.Name, "$"))
		return isKey && slices.ContainsFunc(strings.Split(string(f.Value), match.Separator), test)
	})
}
