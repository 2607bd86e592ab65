package sqlite

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"unrecall/adapters"
)

// effects is what a statement did to each table, by way of triggers, cascades and REPLACE too.
type effects struct {
	deleted map[string]int
	written map[string]string // the text of the rows written to excluded tables
}

// watch runs a statement under the pre-update hook. total_changes could not tell a cascade from a
// SET NULL or an index's upkeep, and misses the rows that REPLACE removes.
func (s *session) watch(ctx context.Context, t *table, statement string, args row) (effects, error) {
	e := effects{deleted: map[string]int{}, written: map[string]string{}}
	var unread error
	hook := func(change sqlite.SQLitePreUpdateData) {
		switch name := t.holder(change.TableName); {
		case name == "":
		case change.Op == codes.SQLITE_DELETE:
			e.deleted[name]++
		case s.excluded(name):
			values := make(row, change.Count())
			if err := change.New(values...); err != nil {
				unread = err
			}
			for i := range values {
				e.written[name] += values.text(i) + "\n"
			}
		}
	}
	// Each statement puts its own hook in place, and the last goes with the connection.
	err := s.conn.Raw(func(conn any) error {
		conn.(sqlite.HookRegisterer).RegisterPreUpdateHook(hook)
		return nil
	})
	if err == nil {
		err = s.exec(ctx, statement, args...)
	}
	if err == nil {
		err = unread
	}
	return e, err
}

// holder returns the table whose rows a physical table holds, or "" for the insides of an index.
func (t *table) holder(name string) string {
	if !slices.ContainsFunc(t.schema, func(r relation) bool { return r.name == name && r.kind == "shadow" }) {
		return name
	}
	if virtual, ok := strings.CutSuffix(name, "_content"); ok {
		return virtual
	}
	return ""
}

// judge returns a reason if other rows went, or if the erased text was copied to a table that
// nobody will search or report.
func (s *session) judge(t *table, e effects, erased []string) string {
	if e.deleted[t.name] > 0 {
		return "the change would take other rows of " + t.name + " with it; erase or detach them first"
	}
	for _, name := range slices.Sorted(maps.Keys(e.deleted)) {
		if e.deleted[name] > 0 && !s.excluded(name) {
			return "the change would also delete rows of " + name + "; list that table so that its rows are erased first, or exclude it if it holds no user content"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.written)) {
		if slices.ContainsFunc(erased, func(excerpt string) bool { return strings.Contains(e.written[name], excerpt) }) {
			return "a trigger copies the text to " + name + ", which is excluded; list that table instead, so that the copy is erased too"
		}
	}
	return ""
}

// excerpts returns pieces of a row's text by which a copy is known, however it was quoted. Keys and
// owner tags are left out: a log of those alone repeats no text.
func (t *table) excerpts(r *adapters.Record) []string {
	const shortest = 4
	var found []string
	add := func(text string) {
		pieces := strings.FieldsFunc(text, func(r rune) bool { return r < ' ' || strings.ContainsRune(`"'\`, r) })
		if piece := slices.MaxFunc(append(pieces, ""), func(a, b string) int { return len(a) - len(b) }); len(piece) >= shortest {
			found = append(found, piece)
		}
	}
	for _, f := range r.Fields {
		switch {
		case f.Fixed, f.Kind == adapters.Scalar, slices.Contains(t.collection.Owner, f.Name):
		case f.Kind == adapters.JSON:
			add(string(f.Value))
			decoder := json.NewDecoder(strings.NewReader(string(f.Value)))
			for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
				if text, ok := token.(string); ok && !strings.HasPrefix(string(f.Value[decoder.InputOffset():]), ":") {
					add(text)
				}
			}
		default:
			add(string(f.Value))
		}
	}
	return found
}

// objection returns why the schema rejects a change, or the error again if a retry might cure it.
func (s *session) objection(ctx context.Context, t *table, err error) (string, error) {
	switch code := code(err); {
	case code == codes.SQLITE_CONSTRAINT_FOREIGNKEY, code == codes.SQLITE_CONSTRAINT_TRIGGER && strings.Contains(err.Error(), "FOREIGN KEY"):
		// SQLite does not say which.
		referrers, err := s.referrers(ctx, t)
		var names []string
		for _, r := range referrers {
			names = append(names, r.text(0))
		}
		if names == nil {
			names = []string{t.name}
		}
		return "a foreign key of " + strings.Join(slices.Compact(names), " or ") + " would be broken; list that table so that its rows are erased first, or clear their references", err
	case code == codes.SQLITE_CONSTRAINT_TRIGGER:
		return "a trigger on " + t.name + " raised an error; drop or narrow the trigger", nil
	case code&0xff == codes.SQLITE_CONSTRAINT, code == codes.SQLITE_MISMATCH:
		// These messages name columns and constraints, never values.
		return "the change does not fit " + t.name + " (" + strings.TrimPrefix(err.Error(), "constraint failed: ") + "); choose another decision, or relax the constraint", nil
	}
	return "", err
}

// referrers lists the tables with a foreign key that a delete can trip over, and its action.
func (s *session) referrers(ctx context.Context, t *table) ([]row, error) {
	return s.rows(ctx, `SELECT DISTINCT m.name, k.on_delete FROM sqlite_schema m, pragma_foreign_key_list(m.name) k
		WHERE m.type = 'table' AND k."table" = ? COLLATE NOCASE AND k.on_delete NOT LIKE 'SET %' ORDER BY 1, 2`, t.name)
}
