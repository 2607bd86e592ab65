package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"unrecall/adapters"
)

const (
	writeAheadLog = "the write-ahead log"
	// simple runs a query without a prepared statement, which a connection pooler could lose.
	simple = pgx.QueryExecModeSimpleProtocol
)

func (s *session) logStep(ctx context.Context) (adapters.PurgeStep, error) {
	step := adapters.PurgeStep{ID: "log", What: writeAheadLog, Lock: "nothing waits"}
	grants, err := lookUp[struct{ Statements string }](ctx, s, `
		SELECT concat_ws(' ',
			CASE WHEN rolsuper THEN NULL WHEN to_regrole('pg_checkpoint') IS NULL THEN format('ALTER ROLE %I SUPERUSER;', rolname)
				WHEN NOT pg_has_role(to_regrole('pg_checkpoint')::oid, 'USAGE') THEN format('GRANT pg_checkpoint TO %I;', rolname) END,
			(SELECT string_agg(format('GRANT EXECUTE ON FUNCTION %s TO %I;', f, rolname), ' ')
				FROM unnest(ARRAY['pg_switch_wal()', 'pg_ls_waldir()']) f WHERE NOT has_function_privilege(f, 'EXECUTE')))
		FROM pg_roles WHERE rolname = current_user`)
	if err == nil && grants[0].Statements != "" {
		step.Obstacle = "the role may not renew " + writeAheadLog + "; " + grants[0].Statements
	}
	return step, err
}

// overwriteLog overwrites the current contents of the write-ahead log. Postgres keeps old segments for reuse, with
// their bytes. A switch fills the rest of the current segment with zeros, so overwriteLog switches until it has used
// every segment.
func (s *Store) overwriteLog(ctx context.Context) error {
	const (
		next     = "SELECT txid_current(); SELECT pg_switch_wal()" // txid_current logs a record, without which the switch does nothing
		segments = `SELECT coalesce(min(name), ''), coalesce(max(name), ''), pg_walfile_name(pg_current_wal_insert_lsn() + 1) FROM pg_ls_waldir() WHERE name ~ '^[0-9A-F]{24}$'`
	)
	return s.outside(ctx, writeAheadLog, func(conn *pgxpool.Conn) (err error) {
		var oldest, newest, current string
		run := func(statements ...string) {
			for i := 0; i < len(statements) && err == nil; i++ {
				_, err = conn.Exec(ctx, statements[i], simple)
			}
			if err == nil {
				err = conn.QueryRow(ctx, segments, simple).Scan(&oldest, &newest, &current)
			}
		}
		run(next)
		firstClean := current
		run("CHECKPOINT")
		if err == nil && oldest < firstClean {
			var keeper string
			err = conn.QueryRow(ctx, `SELECT coalesce(
				(SELECT format('the replication slot %I needs it; let its consumer catch up, or drop it', slot_name) FROM pg_replication_slots
					WHERE pg_walfile_name(restart_lsn) < $1 LIMIT 1),
				'wal_keep_size, or an archiver that is behind, keeps it; lower the one, or wait for the other')`, simple, firstClean).Scan(&keeper)
			if err == nil {
				return adapters.Faultf(adapters.Timeout, nil, "%s from before the erasure is still there, since %s, and purge again", writeAheadLog, keeper)
			}
		}
		for last := newest; err == nil && current <= last; {
			run(next)
		}
		run("CHECKPOINT")
		return err
	})
}
