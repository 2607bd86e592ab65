package sqlite

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// observed is what statements did to each table, including through triggers, cascades and REPLACE.
type observed struct {
	targets map[string]*sqlstore.Table
	deleted map[string]int
	written map[string]string // the text of the rows written to excluded tables
	// behind holds the excluded full-text indexes from which a statement deleted nothing. They may still have the erased text.
	behind map[string]bool
}

func newObserved() *observed {
	return &observed{targets: map[string]*sqlstore.Table{}, deleted: map[string]int{}, written: map[string]string{}, behind: map[string]bool{}}
}

// watch runs a statement and records its effects through SQLite's pre-update hook. total_changes is not enough: it does
// not distinguish a cascade from a SET NULL, and it misses the rows that REPLACE removes.
func (s *session) watch(ctx context.Context, e *observed, t *table, statement string, args row) error {
	e.targets[t.name] = &t.Table
	before := sqlstore.Map(s.copies, func(index string) int { return e.deleted[index] })
	var unread error
	hook := func(change sqlite.SQLitePreUpdateData) {
		switch name := t.holder(change.TableName); {
		case name == "":
		case change.Op == codes.SQLITE_DELETE:
			e.deleted[name]++
		case s.list.Excluded(name):
			values := make(row, change.Count())
			if err := change.New(values...); err != nil {
				unread = err
			}
			for i := range values {
				e.written[name] += values.text(i) + "\n"
			}
		}
	}
	// The hook need not be removed. The next statement replaces it, and it ends with the connection.
	err := s.conn.Raw(func(conn any) error {
		conn.(sqlite.HookRegisterer).RegisterPreUpdateHook(hook)
		return nil
	})
	if err == nil {
		err = s.exec(ctx, statement, args...)
	}
	for i, index := range s.copies {
		e.behind[index] = e.behind[index] || e.deleted[index] == before[i]
	}
	return cmp.Or(err, unread)
}

func (s *session) effects(ctx context.Context, e *observed) (effects []sqlstore.Effect) {
	for _, name := range slices.Sorted(maps.Keys(e.deleted)) {
		effects = append(effects, sqlstore.Effect{Target: e.targets[name], Name: s.list.Label(name), Excluded: s.list.Excluded(name), ExtraDeletes: e.deleted[name]})
	}
	return append(effects, sqlstore.Effect{FindCopy: func(excerpts []string) error {
		for _, name := range slices.Sorted(maps.Keys(e.written)) {
			if slices.ContainsFunc(excerpts, func(excerpt string) bool { return strings.Contains(e.written[name], excerpt) }) {
				return sqlstore.Copies(s.list.Label(name))
			}
		}
		return s.findIndexedCopy(ctx, e, excerpts)
	}})
}

func (s *session) Explain(ctx context.Context, t *table, err error) error {
	switch code := code(err); {
	case code == codes.SQLITE_CONSTRAINT_FOREIGNKEY, code == codes.SQLITE_CONSTRAINT_TRIGGER && strings.Contains(err.Error(), "FOREIGN KEY"):
		// SQLite does not say which foreign key failed, so name all the tables that refer to this one.
		keys, err := s.foreignKeys(ctx)
		tables := sqlstore.Map(referrers(keys, t.name), func(fk adapters.ForeignKey) string { return s.list.Label(fk.From) })
		return cmp.Or(err, sqlstore.Breaks("a foreign key of "+cmp.Or(strings.Join(slices.Compact(tables), " or "), t.Name)))
	case code == codes.SQLITE_CONSTRAINT_TRIGGER:
		return sqlstore.Refuse("a trigger on %s raised an error; drop or narrow the trigger", t.Name)
	case code == codes.SQLITE_ERROR:
		return sqlstore.Refuse("the change to %s needs a module or a function that only the app has, such as FTS4 in a trigger; have the app delete the row, or move the index to FTS5", t.Name)
	case code == codes.SQLITE_CORRUPT_VTAB:
		return sqlstore.Refuse("a trigger on %s does not fit the full-text index that it writes to; rebuild the index, and correct the trigger", t.Name)
	case code&0xff == codes.SQLITE_CONSTRAINT, code == codes.SQLITE_MISMATCH:
		// These messages never quote values. But with patterns, a table or constraint may be named after a customer, so
		// omit the message then.
		detail := " (" + strings.TrimPrefix(err.Error(), "constraint failed: ") + ")"
		if s.list.HasPattern() {
			detail = ""
		}
		return sqlstore.Refuse("the change does not fit %s%s; choose another decision, or relax the constraint", t.Name, detail)
	}
	return err
}
