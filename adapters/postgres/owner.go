package postgres

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// ownerColumn resolves an owner path into a column, which may be nil, and the steps within it.
func (t *table) ownerColumn(path string) (*column, []string) {
	// A column's own name may hold dots, so the longest name wins.
	steps := strings.Split(path, ".")
	for n := len(steps); n > 0; n-- {
		if c := findColumn(t.columns, strings.Join(steps[:n], ".")); c != nil {
			return c, steps[n:]
		}
	}
	return nil, nil
}

func (t *table) isOwner(c *column) bool {
	return slices.ContainsFunc(t.owner, func(path string) bool {
		owner, _ := t.ownerColumn(path)
		return owner == c
	})
}

// ownedBy returns a condition to append that keeps at least the owners' rows. Where it cannot be
// sure of that for every owner field, there is no condition.
func (t *table) ownedBy(owners []string, args *params) string {
	values := map[string][]string{}
	for _, path := range t.owner {
		if len(owners) > 0 {
			values[path] = owners
		}
	}
	return t.having(values, args)
}

// having is the same for Scan.Having.
func (t *table) having(values map[string][]string, args *params) string {
	var conditions []string
	more := slices.Clone(*args)
	for _, path := range slices.Sorted(maps.Keys(values)) {
		c, steps := t.ownerColumn(path)
		if c == nil {
			return ""
		}
		condition := ownerCondition(c, steps, values[path], &more)
		if condition == "" || slices.Contains(values[path], "") && c.Base == "json" {
			return ""
		}
		if conditions = append(conditions, condition); slices.Contains(values[path], "") {
			conditions = append(conditions, lacking(c, steps, &more))
		}
	}
	if len(conditions) == 0 {
		return ""
	}
	*args = more
	return " AND (" + strings.Join(conditions, " OR ") + ")"
}

// lacking keeps the rows with no value at a path. An empty text is kept by its ownerCondition.
func lacking(c *column, steps []string, args *params) string {
	switch {
	case c.Base == "jsonb":
		return c.sql + " #>> " + args.list(steps) + " IS NULL"
	case c.Category == "A":
		return "NOT EXISTS (SELECT FROM unnest(" + c.sql + ") u(owner) WHERE u.owner IS NOT NULL)"
	}
	return c.sql + " IS NULL"
}

// plainTypes compare as their text does, or more loosely.
var plainTypes = []string{"text", "varchar", "citext", "uuid", "int2", "int4", "int8"}

func ownerCondition(c *column, steps, owners []string, args *params) string {
	element := dataType{Base: strings.TrimPrefix(c.Base, "_")}
	values := args.list(slices.DeleteFunc(slices.Clone(owners), func(owner string) bool { return !element.admits(owner) }))
	switch {
	case c.Base == "jsonb":
		return jsonCondition(c, steps, values, args)
	case c.Base == "json":
		// Its operators fail on some escapes and pass over repeated names, so its text is searched.
		return fmt.Sprintf("EXISTS (SELECT FROM unnest(%s || chr(92)) u(owner) WHERE strpos(%s::text, u.owner) > 0)", values, c.sql)
	case len(steps) > 0:
		return ""
	case c.Category == "E":
		return c.sql + "::text = ANY(" + values + ")"
	case !slices.Contains(plainTypes, element.Base):
		return ""
	case c.Category == "A":
		return c.sql + "::" + c.Cast + " && " + values + "::" + c.Cast
	}
	// The values are cast, and not the column, so that an index on it can serve.
	condition := c.sql + " = ANY(" + values + "::" + c.Cast + "[])"
	if c.Category == "S" { // text may hold a JSON list of owners
		condition += " OR " + c.sql + " LIKE '[%'"
	}
	return condition
}

// jsonCondition also keeps the rows in which the path meets a list, or a string that may itself be JSON.
func jsonCondition(c *column, steps []string, values string, args *params) string {
	var conditions []string
	at := c.sql
	for _, step := range steps {
		conditions = append(conditions, fmt.Sprintf("jsonb_typeof(%s) IN ('array', 'string')", at))
		at += " -> " + args.add(step)
	}
	return strings.Join(append(conditions,
		fmt.Sprintf("jsonb_typeof(%s) IN ('array', 'object')", at),
		fmt.Sprintf("jsonb_typeof(%s) = 'number' AND (%[1]s)::text LIKE '%%.%%'", at), // 7.0 may be read as 7
		fmt.Sprintf("(%s) #>> '{}' = ANY(%s)", at, values)), " OR ")
}
