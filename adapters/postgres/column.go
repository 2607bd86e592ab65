package postgres

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// dataType is a column's type with its domains unwrapped.
type dataType struct {
	// Base is a name such as int4, or _int4 for an array. Category is pg_type.typcategory. Cast has no length limit,
	// since a cast to varchar(20) would silently truncate a value.
	sqlstore.Type
	NotNull bool
}

const typesQuery = `
	WITH RECURSIVE chain(i, oid, required) AS (
		SELECT i, oid, false FROM unnest($1::oid[]) WITH ORDINALITY u(oid, i)
		UNION ALL
		SELECT i, typbasetype, required OR typnotnull FROM chain JOIN pg_type USING (oid) WHERE typtype = 'd')
	SELECT t.typname, format_type(t.oid, -1), n.nspname, t.typcategory::text, required
	FROM chain JOIN pg_type t USING (oid) JOIN pg_namespace n ON n.oid = t.typnamespace
	WHERE t.typtype <> 'd' ORDER BY i`

func (s *session) types(ctx context.Context, oids []uint32) ([]dataType, error) {
	types, err := lookUp[dataType](ctx, s, typesQuery, oids)
	if err == nil && len(types) != len(oids) {
		return nil, adapters.Faultf(adapters.Failed, nil, "a type was dropped while in use; try again")
	}
	return types, err
}

type column = sqlstore.Column

// newColumn describes a column of a table or of a query. Every statement calls its table t.
func newColumn(d sqlstore.Type, name, sql string) *column {
	c := &column{Type: d, Field: adapters.Field{Name: name, Kind: kindOf(d)}, SQL: sql, KeyText: sql, Label: d.Base == "uuid" || d.Category == "E"}
	takesAnyText := d.Category == "S" || slices.Contains([]string{"char", "tsvector", "tsquery", "xml", "ltree", "varbit"}, d.Base)
	c.Typed, c.HexInCopies = c.Kind == adapters.Text && !takesAnyText, c.Kind == adapters.Binary
	c.Whole, c.Bounded = wholeValue(c), boundedValue(c)
	return c
}

var vectorTypes = []string{"vector", "halfvec", "sparsevec"}

// nested is true of arrays, composite types and hstore, which are converted to JSON for reading and writing.
func nested(d sqlstore.Type) bool {
	return d.Category == "A" || d.Category == "C" || d.Base == "hstore" || d.Base == "record" || d.Base == "_record"
}

func kindOf(d sqlstore.Type) adapters.Kind {
	switch {
	case d.Base == "bytea", d.Base == "_bytea":
		return adapters.Binary
	case d.Base == "json", d.Base == "jsonb", nested(d):
		return adapters.JSON
	case strings.Contains("NBDT", d.Category):
		return adapters.Scalar
	}
	return adapters.Text
}

// wholeValue is the expression that gives the column's field.
func wholeValue(c *column) string {
	switch {
	case c.Base == "_bytea": // join the elements as bytes: as JSON they would be in hex, and could not be searched
		return "(SELECT string_agg(e, decode('0a', 'hex')) FROM unnest(" + c.SQL + ") e)"
	case nested(c.Type):
		return "to_json(" + c.SQL + ")"
	case c.Base == "bool":
		return c.SQL + "::text"
	}
	return c.SQL
}

// boundedValue is wholeValue, except that a value which is too large stays on the server.
func boundedValue(c *column) string {
	const choice = "CASE WHEN %[1]s THEN (E'\\x01too large\\x01' || md5(%[2]s))::%[3]s ELSE %[2]s END"
	switch value := wholeValue(c); {
	case c.Kind == adapters.Binary:
		return fmt.Sprintf(choice, fmt.Sprintf("octet_length(%s) > %d", value, adapters.MaxValue), value, "bytea")
	case c.Base == "text", c.Base == "varchar", c.Base == "citext":
		return fmt.Sprintf(choice, fmt.Sprintf("octet_length(%s::text) > %d", value, adapters.MaxValue), value+"::text", "text")
	case c.Kind == adapters.JSON:
		// Measuring a JSON value's text is slow, so check its stored size first. Compression shrinks a value at most
		// 255 times.
		large := fmt.Sprintf("pg_column_size(%s) > %d AND octet_length(%s::text) > %d", c.SQL, adapters.MaxValue/256, value, adapters.MaxValue)
		return fmt.Sprintf(choice, large, value+"::text", "text")
	default:
		return value
	}
}

var uuidPattern = regexp.MustCompile(`^[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}$`)

// admits is false for a text that the type certainly cannot hold, such as "abc" for int4. Sending such a text would
// fail the statement.
func admits(d sqlstore.Type, text string) bool {
	if bits, ok := map[string]int{"int2": 16, "int4": 32, "int8": 64}[d.Base]; ok {
		_, err := strconv.ParseInt(text, 10, bits)
		return err == nil
	}
	if d.Base == "uuid" {
		return uuidPattern.MatchString(text)
	}
	return utf8.ValidString(text) && !strings.Contains(text, "\x00")
}
