package mysql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// foreignKeys returns the keys that point to this database's tables. A table of another database is named database.table.
// They are read from InnoDB's own list, because the standard views leave out tables on which the user has no rights.
func (s *session) foreignKeys(ctx context.Context) (keys []adapters.ForeignKey, _ error) {
	// InnoDB writes a name as database/table. MariaDB also encodes both parts as it does for file names.
	part := func(column string, first bool) string {
		expression := "SUBSTRING(" + column + ", LOCATE('/', " + column + ") + 1)"
		if first {
			expression = "SUBSTRING_INDEX(" + column + ", '/', 1)"
		}
		return s.choose(expression, "CONVERT(CONVERT(CAST("+expression+" AS BINARY) USING filename) USING utf8mb4)")
	}
	catalog := s.choose("information_schema.INNODB_FOREIGN", "information_schema.INNODB_SYS_FOREIGN")
	rows, err := s.rows(ctx, fmt.Sprintf("SELECT id, %s, %s, %s, %s, type FROM %s ORDER BY 1",
		part("for_name", true), part("for_name", false), part("ref_name", true), part("ref_name", false), catalog))
	if err != nil {
		return nil, err
	}
	// Read the columns in a second query, because the server would take quadratic time to join them to the keys.
	columns, err := s.rows(ctx, "SELECT id, for_col_name, ref_col_name FROM "+catalog+"_COLS ORDER BY pos")
	if err != nil {
		return nil, err
	}
	fields, toFields := map[string][]string{}, map[string][]string{}
	for _, c := range columns {
		fields[c[0]], toFields[c[0]] = append(fields[c[0]], c[1]), append(toFields[c[0]], c[2])
	}
	spelled := map[string]string{} // maps a lower-case name, as InnoDB may store it, to the table's real name
	if s.foldsNames {
		tables, err := s.tables(ctx)
		if err != nil {
			return nil, err
		}
		for _, r := range tables {
			spelled[strings.ToLower(r.name)] = r.name
		}
	}
	here := func(database string) bool {
		return database == s.store.database || s.foldsNames && strings.EqualFold(database, s.store.database)
	}
	for _, row := range rows {
		id, fromDatabase, from, toDatabase, to := row[0], row[1], row[2], row[3], row[4]
		if !here(toDatabase) || fields[id] == nil {
			continue
		}
		if from = cmp.Or(spelled[strings.ToLower(from)], from); !here(fromDatabase) {
			from = fromDatabase + "." + row[2]
		}
		flags, _ := strconv.Atoi(row[5]) // its lowest two bits are the action on delete
		action := cmp.Or(map[int]adapters.OnDelete{1: adapters.Cascade, 2: adapters.SetNull}[flags&3], adapters.Restrict)
		keys = append(keys, adapters.ForeignKey{From: from, To: cmp.Or(spelled[strings.ToLower(to)], to), Fields: fields[id], ToFields: toFields[id], OnDelete: action})
	}
	return keys, nil
}

// tableSQL writes the From of a foreign key as SQL, and reports whether that table is in this database.
func (s *session) tableSQL(ctx context.Context, name string) (sql string, here bool, err error) {
	database, table, dotted := strings.Cut(name, ".")
	if !dotted {
		return quote(name), true, nil
	}
	own, err := s.relations(ctx, "table_name = "+literal(name)) // try the whole name first, since a table's name may hold a dot
	if own != nil {
		return quote(name), true, nil
	}
	return quote(database, table), false, err
}

type trigger struct{ table, name, event, body string }

func (s *session) triggers(ctx context.Context) ([]trigger, error) {
	rows, err := s.rows(ctx, "SELECT event_object_table, trigger_name, event_manipulation, action_statement FROM information_schema.triggers WHERE event_object_schema = DATABASE() ORDER BY 2")
	return sqlstore.Map(rows, func(row []string) trigger { return trigger{row[0], row[1], strings.ToLower(row[2]), row[3]} }), err
}

// Schema reads the foreign keys and triggers of the listed tables.
func (s *Store) Schema(ctx context.Context) (schema adapters.Schema, err error) {
	err = s.Transact(ctx, sqlstore.Reading, "the catalog", func(tx *session) error {
		keys, err := tx.foreignKeys(ctx)
		if err != nil {
			return err
		}
		triggers, err := tx.triggers(ctx)
		schema = sqlstore.SchemaOf(s.List, keys, sqlstore.Map(triggers, func(t trigger) string { return t.table }))
		schema.Triggers = schema.Triggers || !tx.granted("TRIGGER") // without this right triggers are hidden, so assume some
		return err
	})
	return schema, err
}

func (s *session) Referred(ctx context.Context, t *table, keys []string, fk adapters.ForeignKey) (sqlstore.Rows, error) {
	child, _, err := s.tableSQL(ctx, sqlstore.Child(fk))
	if err != nil {
		return nil, err
	}
	rows, err := s.fetch(ctx, t, keys, false, " AND ("+sqlstore.ColumnList("t.", fk.ToFields)+") IN (SELECT "+sqlstore.ColumnList("c.", fk.Fields)+" FROM "+child+" c)")
	if isMissing(err) { // the referring table has been dropped, so no row refers to these keys
		return nil, nil
	}
	return rows, err
}

// dependents works out what a delete means for the rows that refer to the deleted ones.
// The server does not report what a cascade did, so this follows the foreign keys beforehand, and locks the rows on its way.
type dependents struct {
	*session
	keys    []adapters.ForeignKey
	batches []*batch
	// statements apply the ON DELETE actions of the foreign keys, starting with the rows at the end of the cascade.
	statements []string
}

// follow checks the rows that refer to the parent rows, which the clauses in from select. It returns a Refusal if a
// referring row would be deleted or left dangling, unless that row is in a batch or a cascade deletes it from a table
// excluded in the config.
func (d *dependents) follow(ctx context.Context, parent, from string, depth int) error {
	const deepestCascade = 15 // InnoDB's own limit
	for _, fk := range d.keys {
		// Skip SET NULL keys, which the server handles itself. It does not in WritingCycle mode, where its foreign key checks are off.
		if fk.To != parent || fk.OnDelete == adapters.SetNull && d.mode != sqlstore.WritingCycle {
			continue
		}
		child, here, err := d.tableSQL(ctx, fk.From)
		if err != nil {
			return err
		}
		label, where := d.store.List.Label(fk.From), " WHERE TRUE"
		own := slices.IndexFunc(d.batches, func(b *batch) bool { return b.Table.name == fk.From })
		if own >= 0 {
			where = " WHERE " + d.batches[own].Table.at(d.batches[own].Keys) + " IS NOT TRUE" // NOT would pass over a row whose key is null
		}
		join := fmt.Sprintf("(SELECT DISTINCT %s %s) p STRAIGHT_JOIN %s t ON (%s) = (%s)",
			sqlstore.ColumnList("t.", fk.ToFields), from, child, sqlstore.ColumnList("t.", fk.Fields), sqlstore.ColumnList("p.", fk.ToFields))
		count, err := d.rows(ctx, "SELECT COUNT(*) FROM "+join+where+" FOR UPDATE NOWAIT")
		switch {
		case isDenied(err):
			return sqlstore.Refuse("%s refers to the row's table, and the user cannot check its rows; grant SELECT and UPDATE on it", label)
		case err != nil:
			return err
		case count[0][0] == "0":
		case fk.OnDelete == adapters.Restrict:
			return sqlstore.Breaks("a foreign key of " + label)
		case fk.OnDelete == adapters.SetNull:
			d.statements = append(d.statements, "UPDATE "+join+" SET "+sqlstore.Join(fk.Fields, ", ", func(name string) string { return "t." + quote(name) + " = NULL" })+where)
		case own >= 0:
			return sqlstore.TakesOwn(label)
		case !here || !d.store.List.Excluded(fk.From) || depth == deepestCascade:
			return sqlstore.TakesOthers(label)
		default:
			if err := d.follow(ctx, fk.From, "FROM "+join+where, depth+1); err != nil {
				return err
			}
			d.statements = append(d.statements, "DELETE t FROM "+join+where)
		}
	}
	return nil
}
