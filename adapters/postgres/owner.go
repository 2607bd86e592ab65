package postgres

import (
	"fmt"
	"slices"
	"strings"
)

// ownerColumn resolves an owner path into a column, which may be nil, and the steps within it.
func (t *table) ownerColumn(path string) (*column, []string) {
	if c := findColumn(t.columns, path); c != nil {
		return c, nil
	}
	steps := strings.Split(path, ".")
	return findColumn(t.columns, steps[0]), steps[1:]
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
	if len(owners) == 0 || len(t.owner) == 0 {
		return ""
	}
	var conditions []string
	more := slices.Clone(*args)
	for _, path := range t.owner {
		c, steps := t.ownerColumn(path)
		if c == nil {
			return ""
		}
		condition := ownerCondition(c, steps, owners, &more)
		if condition == "" {
			return ""
		}
		conditions = append(conditions, condition)
	}
	*args = more
	return " AND (" + strings.Join(conditions, " OR ") + ")"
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
		// json may hold escapes, such as that of NUL, on which its operators fail.
		return fmt.Sprintf("CASE WHEN strpos(%s::text, chr(92) || 'u') > 0 THEN true ELSE %s END", c.sql, jsonCondition(c, steps, values, args))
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
	return c.sql + " = ANY(" + values + "::" + c.Cast + "[])"
}

// jsonCondition also keeps the rows in which the path meets a list, or a string that may itself be JSON.
func jsonCondition(c *column, steps []string, values string, args *params) string {
	var conditions []string
	at := c.sql
	for _, step := range steps {
		conditions = append(conditions, fmt.Sprintf("%s_typeof(%s) IN ('array', 'string')", c.Base, at))
		at += " -> " + args.add(step)
	}
	return strings.Join(append(conditions,
		fmt.Sprintf("%s_typeof(%s) IN ('array', 'object')", c.Base, at),
		fmt.Sprintf("(%s) #>> '{}' = ANY(%s)", at, values)), " OR ")
}
