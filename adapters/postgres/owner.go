package postgres

import (
	"fmt"
	"slices"
	"strings"

	"unrecall/adapters/internal/sqlstore"
)

// having returns a condition to append, which keeps at least the rows that have one of the values at its path.
func (t *table) having(values map[string][]string, args *params) string {
	more := slices.Clone(*args)
	filter := t.Filter(values, func(c *column, steps, values []string) string {
		switch condition := ownerCondition(c, steps, values, &more); {
		case !slices.Contains(values, ""):
			return condition
		case condition == "" || c.Base == "json":
			return ""
		default:
			return condition + " OR " + lacking(c, steps, &more)
		}
	})
	if filter != "" {
		*args = more
	}
	return filter
}

// lacking returns a condition for the rows that have no value at a path. ownerCondition handles the empty string.
func lacking(c *column, steps []string, args *params) string {
	switch {
	case c.Base == "jsonb":
		return c.SQL + " #>> " + args.list(steps) + " IS NULL"
	case c.Category == "A":
		return "NOT EXISTS (SELECT FROM unnest(" + c.SQL + ") u(owner) WHERE u.owner IS NOT NULL)"
	}
	return c.SQL + " IS NULL"
}

// plainTypes are the types for which SQL equality matches at least the rows whose text is equal.
var plainTypes = []string{"text", "varchar", "citext", "uuid", "int2", "int4", "int8"}

func ownerCondition(c *column, steps, owners []string, args *params) string {
	element := sqlstore.Type{Base: strings.TrimPrefix(c.Base, "_")}
	values := args.list(slices.DeleteFunc(slices.Clone(owners), func(owner string) bool { return !admits(element, owner) }))
	switch {
	case c.Base == "jsonb":
		return jsonCondition(c, steps, values, args)
	case c.Base == "json":
		// The json operators fail on some escapes and ignore duplicate keys, so search the column's text instead.
		return fmt.Sprintf("EXISTS (SELECT FROM unnest(%s || chr(92)) u(owner) WHERE strpos(%s::text, u.owner) > 0)", values, c.SQL)
	case len(steps) > 0:
		return ""
	case c.Category == "E":
		return c.SQL + "::text = ANY(" + values + ")"
	case !slices.Contains(plainTypes, element.Base):
		return ""
	case c.Category == "A":
		return c.SQL + "::" + c.Cast + " && " + values + "::" + c.Cast
	}
	// Cast the values and not the column, so that the column's index can be used.
	condition := c.SQL + " = ANY(" + values + "::" + c.Cast + "[])"
	if c.Category == "S" { // a text column may hold a JSON list of owners, so also return every such list
		condition += " OR " + c.SQL + " LIKE '[%'"
	}
	return condition
}

// jsonCondition matches the values at a jsonb path. It also keeps rows where the path runs into an array, or a string
// that may hold JSON.
func jsonCondition(c *column, steps []string, values string, args *params) string {
	var conditions []string
	at := c.SQL
	for _, step := range steps {
		conditions = append(conditions, fmt.Sprintf("jsonb_typeof(%s) IN ('array', 'string')", at))
		at += " -> " + args.add(step)
	}
	return strings.Join(append(conditions,
		fmt.Sprintf("jsonb_typeof(%s) IN ('array', 'object')", at),
		fmt.Sprintf("jsonb_typeof(%s) = 'number' AND (%[1]s)::text LIKE '%%.%%'", at), // return all decimals, since 7.0 may mean the id 7
		fmt.Sprintf("(%s) #>> '{}' = ANY(%s)", at, values)), " OR ")
}
