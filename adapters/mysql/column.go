package mysql

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// column has its data type as Base, and one of the families below as Category.
// If it has a character set, Cast is a format that converts a text to that set and its collation.
type column = sqlstore.Column

// These are the families of column types. For the first five, a value can be written as a SQL literal that compares
// exactly.
const (
	numbers = "numbers"
	dates   = "dates"
	texts   = "texts"
	blobs   = "blobs"
	// uuids are BINARY(16), in which apps keep UUIDs. They are read as text, since that is how a request names a customer.
	uuids = "uuids"
	// scalars are the other numbers and times, and labels are the types that take only certain texts.
	scalars = "scalars"
	labels  = "labels"
)

func familyOf(base string) string {
	switch {
	case slices.Contains([]string{"tinyint", "smallint", "mediumint", "int", "bigint", "decimal"}, base):
		return numbers
	case slices.Contains([]string{"date", "datetime", "timestamp"}, base):
		return dates
	case slices.Contains([]string{"float", "double", "bit", "time", "year"}, base):
		return scalars
	case slices.Contains([]string{"enum", "set", "uuid", "inet4", "inet6"}, base):
		return labels
	case strings.HasSuffix(base, "char"), strings.HasSuffix(base, "text"), base == "json":
		return texts
	}
	return blobs
}

// newColumn describes a column of a table, which every statement calls t. Declared is its full type, such as varchar(20).
func newColumn(name, base, declared string) *column {
	c := &column{Type: sqlstore.Type{Base: base, Category: familyOf(base)}, Field: adapters.Field{Name: name}, SQL: "t." + quote(name)}
	c.Whole, c.KeyText, c.Vector = c.SQL, c.SQL, base == "vector"
	switch {
	case declared == "binary(16)":
		c.Category, c.Typed, c.Label = uuids, true, true
		c.Whole = "LOWER(INSERT(INSERT(INSERT(INSERT(HEX(" + c.SQL + "), 9, 0, '-'), 14, 0, '-'), 19, 0, '-'), 24, 0, '-'))"
		c.KeyText = c.Whole
	case c.Category == blobs:
		c.Kind, c.KeyText = adapters.Binary, `CONCAT('\\x', LOWER(HEX(`+c.SQL+")))"
	case base == "json":
		c.Kind = adapters.JSON
	case base == "bit":
		c.Kind, c.Whole, c.KeyText = adapters.Scalar, c.SQL+" + 0", c.SQL+" + 0"
	case c.Category == labels:
		c.Typed, c.Label = base != "set", true
	case c.Category != texts:
		c.Kind = adapters.Scalar
	}
	if c.Bounded = c.Whole; strings.HasPrefix(base, "long") || base == "json" {
		large := fmt.Sprintf("OCTET_LENGTH(%s) > %d", c.SQL, adapters.MaxValue)
		if base == "json" { // OCTET_LENGTH is slow on JSON, so check the stored size first
			large = fmt.Sprintf("JSON_STORAGE_SIZE(%s) > %d AND %s", c.SQL, adapters.MaxValue/8, large)
		}
		c.Bounded = fmt.Sprintf("IF(%s, CONCAT('%s', LEFT(SHA2(%s, 256), 32)), %[3]s)", large, sqlstore.TooLarge, c.SQL)
	}
	return c
}

// exactly converts an expression to its UTF-8 bytes, so that a comparison does not ignore case or trailing spaces.
func exactly(expression string) string {
	return "CAST(CONVERT(" + expression + " USING utf8mb4) AS BINARY)"
}

// orderly is true if comparisons on the column agree with the order of its index. An ENUM fails this: it sorts by
// number but compares as text.
func orderly(c *column) bool {
	return c.Category != scalars && (c.Category != labels || c.Base == "uuid")
}

var (
	numberPattern = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
	datePattern   = regexp.MustCompile(`^\d{4}-(0\d|1[0-2])-([0-2]\d|3[01])( \d\d:\d\d:\d\d(\.\d+)?)?$`)
)

// operand writes the text of a key or an owner as SQL that can use an index on the column. It returns NULL, which
// equals nothing, for a text that the column cannot hold: the server would compare the text "abc" equal to the number 0.
func operand(c *column, text string) string {
	switch {
	case c.Category == numbers && numberPattern.MatchString(text):
		return text
	case c.Category == dates && datePattern.MatchString(text):
		return "'" + text + "'"
	case c.Category == uuids, c.Category == blobs:
		if value, err := hex.DecodeString(strings.ReplaceAll(strings.TrimPrefix(text, `\x`), "-", "")); err == nil {
			return fmt.Sprintf("X'%x'", value)
		}
	case c.Cast != "" && utf8.ValidString(text):
		return fmt.Sprintf(c.Cast, literal(text))
	case (c.Category == texts || c.Category == labels) && utf8.ValidString(text):
		return literal(text)
	}
	return "NULL"
}

// assigned writes an assignment's value as SQL.
func assigned(a sqlstore.Assignment) string {
	switch c := a.Column; {
	case a.Vector != nil && c.Kind == adapters.Binary:
		return fmt.Sprintf("_binary X'%x'", sqlstore.Pack(a.Vector.Values))
	case a.Vector != nil:
		return literal("[" + sqlstore.Join(a.Vector.Values, ",", sqlstore.FormatNumber) + "]")
	case a.Field == nil:
		return "NULL"
	case c.Kind == adapters.Binary:
		return fmt.Sprintf("_binary X'%x'", a.Field.Value)
	case c.Category == uuids: // store the UUID's 16 bytes; UNHEX fails if the text is not hex
		return "UNHEX(" + literal(strings.ReplaceAll(string(a.Field.Value), "-", "")) + ")"
	case c.Base == "bit":
		return "CAST(" + literal(string(a.Field.Value)) + " AS UNSIGNED)"
	}
	return literal(string(a.Field.Value))
}
