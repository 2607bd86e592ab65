package mysql

import (
	"context"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// Tidy renews the table's column statistics, which hold sample values. A table has them only if someone has asked for them.
func (s *Store) Tidy(ctx context.Context, collection string) error {
	return s.InTable(ctx, sqlstore.Writing, collection, func(tx *session, t *table) error {
		statements, err := tx.renewals(ctx, t)
		for _, statement := range statements {
			messages, err := tx.rows(ctx, statement)
			if err != nil {
				return err
			} else if slices.ContainsFunc(messages, func(row []string) bool { return strings.EqualFold(row[2], "error") }) {
				return stale(t, "run ANALYZE TABLE on it")
			}
		}
		return err
	})
}

// renewals returns the statements that renew a table's column statistics, or a stale fault if the user lacks a right.
func (s *session) renewals(ctx context.Context, t *table) ([]string, error) {
	rows, err := s.rows(ctx, s.choose(
		`SELECT column_name, histogram->>'$."number-of-buckets-specified"' FROM information_schema.column_statistics WHERE schema_name = DATABASE() AND table_name = `+literal(t.name),
		"SELECT 1 FROM mysql.column_stats WHERE db_name = DATABASE() AND table_name = "+literal(t.name)+" LIMIT 1"))
	if isDenied(err) {
		return nil, stale(t, "GRANT SELECT ON mysql.column_stats TO "+s.user+";")
	} else if rows != nil && !s.granted("INSERT") { // ANALYZE TABLE needs the INSERT right
		return nil, stale(t, s.grant("INSERT"))
	}
	return sqlstore.Map(rows, func(row []string) string {
		if s.mariaDB {
			return "ANALYZE TABLE " + quote(t.name) + " PERSISTENT FOR ALL"
		}
		return "ANALYZE TABLE " + quote(t.name) + " UPDATE HISTOGRAM ON " + quote(row[0]) + " WITH " + row[1] + " BUCKETS"
	}), err
}

func stale(t *table, fix string) error {
	return adapters.Faultf(adapters.Unsupported, nil, "the column statistics of %s may keep erased values; %s", t.Name, fix)
}

// PurgeSteps rebuilds each table and its indexes. It leaves the binary log alone, since replicas and backups depend on
// it.
func (s *Store) PurgeSteps(ctx context.Context, changes adapters.Changes) (steps []adapters.PurgeStep, _ error) {
	for _, collection := range changes.Collections {
		err := s.InTable(ctx, sqlstore.Reading, collection, func(tx *session, t *table) error {
			step := adapters.PurgeStep{ID: collection, Collection: collection, What: collection, Bytes: t.bytes,
				Lock: "reads and writes of it wait for a moment at the start and the end; with a FULLTEXT or SPATIAL index, writes wait throughout"}
			if !tx.granted("ALTER") {
				step.Obstacle = "the user may not rebuild " + collection + "; " + tx.grant("ALTER")
			}
			step.Run = func(ctx context.Context) error {
				// A rebuild may take as long as it needs. It gives up after a second if the app's transactions hold the table.
				if _, err := s.db.ExecContext(ctx, "ALTER TABLE "+quote(collection)+" FORCE"); err != nil {
					return s.Fault(err, t.Name)
				}
				return s.Tidy(ctx, collection)
			}
			steps = append(steps, step)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return steps, nil
}
