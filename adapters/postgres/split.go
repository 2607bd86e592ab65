package postgres

import (
	"context"
	"fmt"
	"slices"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

const (
	smallestRange = 4 << 20 // bytes; a smaller range is not worth its own activity
	sampledBytes  = 4 << 20
	// If rows are not stored in key order, each range reads every page of the table, so use only a few large ranges. Two are worth it
	// sooner, since the worker searches each range on one core.
	smallestScatteredRange = 128 << 20
	smallestScatteredHalf  = 16 << 20
	mostScatteredRanges    = 4
)

// storage is how a table with a unique key lies on disk.
type storage struct {
	Bytes     int64
	Toasted   int64  // the bytes of long values, which are stored apart from their rows
	Pages     int    // the number of pages in the largest partition
	Files     string // a hash of the file names, which changes on VACUUM FULL
	Ordered   bool   // the rows are stored roughly in key order
	Sweepable bool   // the server can read a range of pages
	Horizon   string // the oldest transaction whose work the snapshot may not see
}

func (s *session) storage(ctx context.Context, t *table) (storage, error) {
	rows, err := lookUp[storage](ctx, s, `
		SELECT coalesce(sum(pg_relation_size(o)), 0)::int8,
			(SELECT coalesce(sum(pg_relation_size(reltoastrelid)), 0)::int8 FROM pg_class WHERE oid = ANY($1) AND reltoastrelid <> 0),
			coalesce(max(pg_relation_size(o)), 0) / current_setting('block_size')::int,
			md5(coalesce(string_agg(pg_relation_filepath(o), ' ' ORDER BY o), '')),
			coalesce((SELECT bool_and(abs(correlation) > 0.9) FROM pg_stats WHERE schemaname = $2 AND tablename = $3 AND attname = $4), $5),
			current_setting('server_version_num')::int >= 140000,
			(txid_snapshot_xmin(txid_current_snapshot()) % 4294967296)::text
		FROM unnest($1::oid[]) o`, t.oids(), t.tree[0].Schema, t.tree[0].Name, t.Key[0].Name, t.Key[0].Kind == adapters.Scalar)
	if err != nil {
		return storage{}, err
	}
	// A compressed TimescaleDB chunk cannot be read by page.
	rows[0].Sweepable = rows[0].Sweepable && !slices.ContainsFunc(t.tree, func(m member) bool { return m.Schema == "_timescaledb_internal" })
	return rows[0], nil
}

// Split cuts a table at keys drawn from a sample of its pages.
func (s *Store) Split(ctx context.Context, collection string, n int) ([]string, error) {
	ranges := []string{""}
	err := s.InTable(ctx, reading, collection, func(tx *session, t *table) error {
		if !t.Unique || t.tiny || n < 2 {
			return nil
		}
		stored, err := tx.storage(ctx, t)
		if err != nil {
			return err
		}
		all := stored.Bytes + stored.Toasted
		if stored.Sweepable && !stored.Ordered {
			n = min(n, mostScatteredRanges, int(max(all/smallestScatteredRange, min(2, all/smallestScatteredHalf))))
		}
		if n = min(n, int(all/smallestRange)); n < 2 {
			return nil
		}
		sql := fmt.Sprintf(`SELECT DISTINCT ON (t."$tile") %[1]s FROM (
				SELECT %[1]s, ntile(%[2]d) OVER (ORDER BY %[1]s) AS "$tile" FROM %[3]s t TABLESAMPLE SYSTEM (%[4]g)) t
			WHERE t."$tile" > 1 ORDER BY t."$tile", %[1]s`, t.KeyList(), n, t.sql, min(100, 100*sampledBytes/float64(stored.Bytes)))
		var cuts [][]string
		_, err = tx.stream(ctx, sql, nil, nil, func(values [][]byte) error {
			cuts = append(cuts, sqlstore.Map(values, func(value []byte) string { return string(value) }))
			return nil
		})
		ranges = t.Ranges(cuts)
		return err
	})
	return ranges, err
}
