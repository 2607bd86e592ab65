package mysql

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/names"
	"unrecall/adapters/internal/sqlstore"
)

// table is a collection as the catalog describes it now.
type table struct {
	sqlstore.Table
	relation
	// stamped are the columns with ON UPDATE CURRENT_TIMESTAMP.
	stamped []*column
	// pageable is true if an index has the rows in the key's order.
	pageable bool
}

type relation struct {
	name, kind, engine string
	// rows and bytes are estimates.
	rows, bytes int64
}

// versioned is MariaDB's kind for a table that keeps every old version of its rows.
const versioned = "SYSTEM VERSIONED"

// relations returns the database's tables and views that meet a condition.
func (s *session) relations(ctx context.Context, condition string) ([]relation, error) {
	rows, err := s.rows(ctx, "SELECT table_name, table_type, engine, table_rows, data_length FROM information_schema.tables WHERE table_schema = DATABASE() AND "+condition+" ORDER BY 1")
	return sqlstore.Map(rows, func(row []string) relation {
		r := relation{name: row[0], kind: row[1], engine: row[2]}
		r.rows, _ = strconv.ParseInt(row[3], 10, 64) // for a view the value is empty, which gives 0
		r.bytes, _ = strconv.ParseInt(row[4], 10, 64)
		return r
	}), err
}

func (s *session) tables(ctx context.Context) ([]relation, error) {
	return s.relations(ctx, "table_type IN ('BASE TABLE', '"+versioned+"')")
}

// jsonCheck finds MariaDB's JSON columns, which are texts with a CHECK.
var jsonCheck = regexp.MustCompile(`CHECK \(json_valid\("([^"]+)"\)\)`)

func (s *session) Describe(ctx context.Context, name string, collection names.Entry) (*table, error) {
	// Reading from the table blocks ALTER TABLE until this transaction ends.
	if _, err := s.rows(ctx, "SELECT 1 FROM "+quote(name)+" LIMIT 0"); isMissing(err) {
		return nil, sqlstore.NoTable(collection.Collection)
	} else if err != nil {
		return nil, err
	}
	found, err := s.relations(ctx, "table_name = "+literal(name))
	i := slices.IndexFunc(found, func(r relation) bool { return r.name == name })
	switch {
	case err != nil:
		return nil, err
	case i < 0: // the name differs only in case; reject it, since foreign keys and exclusions are matched exactly
		return nil, adapters.Faultf(adapters.Missing, nil, "the catalog spells %s in another case; write it as SHOW TABLES does", name)
	case found[i].kind == "VIEW":
		return nil, adapters.Faultf(adapters.Unsupported, nil, "%s is a view; list the tables behind it", name)
	}
	t, err := s.describe(ctx, found[i], collection)
	if err != nil {
		return nil, err
	}
	definition, err := s.rows(ctx, "SHOW CREATE TABLE "+quote(name))
	if err != nil {
		return nil, err
	}
	t.MarkChoices(definition[0][1])
	for _, groups := range jsonCheck.FindAllStringSubmatch(definition[0][1], -1) {
		if c := t.Column(groups[1]); c != nil {
			c.Kind = adapters.JSON
		}
	}
	return t, nil
}

// describe reads a table's columns, and chooses its key.
func (s *session) describe(ctx context.Context, r relation, collection names.Entry) (*table, error) {
	t := &table{relation: r, Table: sqlstore.Table{Name: collection.Label(), From: "FROM " + quote(r.name) + " t WHERE TRUE", Collection: collection.Collection, Fold: strings.ToLower}}
	where := " WHERE table_schema = DATABASE() AND table_name = " + literal(r.name)
	columns, err := s.rows(ctx, "SELECT column_name, data_type, column_type, is_nullable, extra, character_set_name, collation_name FROM information_schema.columns"+where+" ORDER BY ordinal_position")
	if err != nil {
		return nil, err
	}
	for _, row := range columns {
		c, extra := newColumn(row[0], row[1], row[2]), strings.ToLower(row[4])
		c.Required, c.Generated = row[3] == "NO", strings.Contains(extra, " generated")
		c.Fixed, c.Vector = c.Generated, c.Vector || slices.Contains(collection.Vectors, c.Name)
		if row[5] != "" {
			c.Cast = "CONVERT(%s USING " + row[5] + ") COLLATE " + row[6]
		}
		if t.Columns = append(t.Columns, c); strings.Contains(extra, "on update") {
			t.stamped = append(t.stamped, c)
		}
	}
	t.Digest = "SHA2(CONCAT_WS(',', " + sqlstore.Join(t.Columns, ", ", func(c *column) string { return "COALESCE(SHA2(" + c.SQL + ", 256), '')" }) + "), 256)"

	// These are the unique indexes whose columns cannot be null, the primary key first. A name cannot hold a zero byte.
	indexes, err := s.rows(ctx, `SELECT GROUP_CONCAT(column_name ORDER BY seq_in_index SEPARATOR '\0'), MIN(sub_part IS NULL AND index_type = 'BTREE')
		FROM information_schema.statistics`+where+` AND non_unique = 0 GROUP BY index_name
		HAVING MIN(column_name IS NOT NULL AND nullable = '') ORDER BY index_name <> 'PRIMARY', index_name`)
	if err != nil {
		return nil, err
	}
	// Leave out the hidden column row_end, which MariaDB adds to the indexes of a versioned table.
	keys := sqlstore.Map(indexes, func(row []string) []string {
		return slices.DeleteFunc(strings.Split(row[0], "\x00"), func(name string) bool { return r.kind == versioned && t.Column(name) == nil })
	})
	if err := t.ChooseKey(keys...); err != nil {
		return nil, err
	}
	inOrder := !slices.ContainsFunc(t.Key, func(c *column) bool { return !orderly(c) })
	for i, key := range keys {
		t.pageable = t.pageable || inOrder && indexes[i][1] == "1" && slices.Equal(key, t.KeyNames())
	}
	for _, c := range t.Key {
		if !t.pageable {
			c.KeyText = exactly(c.KeyText)
		}
	}
	return t, nil
}

// at returns the condition that selects the rows with these keys. In a pageable table it may instead select a row whose
// key differs only in case or trailing spaces. The unique index then guarantees that no row has the exact key.
func (t *table) at(keys []string) string {
	if t.Key == nil {
		return t.Digest + " IN (NULL" + sqlstore.Join(keys, "", func(key string) string { return fmt.Sprintf(", X'%x'", key) }) + ")"
	}
	alternatives := []string{"FALSE"}
	for _, key := range keys {
		parts, err := adapters.SplitKey(key, len(t.Key))
		if err != nil {
			continue // no row has such a key
		}
		var conditions []string
		for i, c := range t.Key {
			if c.Category != scalars && c.Base != "json" { // skip types such as FLOAT, whose text may not equal the stored value
				conditions = append(conditions, c.SQL+" = "+operand(c, parts[i]))
			}
			if !t.pageable {
				conditions = append(conditions, fmt.Sprintf("%s = X'%x'", c.KeyText, parts[i]))
			}
		}
		alternatives = append(alternatives, strings.Join(conditions, " AND "))
	}
	return "(" + strings.Join(alternatives, " OR ") + ")"
}

func (s *session) Fetch(ctx context.Context, t *table, keys []string, withVectors bool) (sqlstore.Rows, error) {
	return s.fetch(ctx, t, keys, withVectors, "")
}

// fetch is Fetch with more SQL at the end of its statement.
func (s *session) fetch(ctx context.Context, t *table, keys []string, withVectors bool, suffix string) (sqlstore.Rows, error) {
	l, rows := t.Layout(withVectors), sqlstore.Rows{}
	return rows, s.stream(ctx, l.Select()+t.From+" AND "+t.at(keys)+suffix, nil, l.Visitor(rows.Add))
}
