package postgres_test

import (
	"testing"
	"time"

	"unrecall/adapters"
)

// BenchmarkScan reports a scan's time as a multiple of streaming the same rows and discarding them.
// Random keys are the hard case: key order is then not the order on disk.
func BenchmarkScan(b *testing.B) {
	for name, id := range map[string]string{"SerialKey": "n", "RandomKey": "gen_random_uuid()"} {
		b.Run(name, func(b *testing.B) {
			d := newDatabase(b, `CREATE UNLOGGED TABLE big AS SELECT `+id+` AS id, 'cus_' || n % 1000 AS owner, repeat(md5(n::text), 6) AS body
				FROM generate_series(1, 1000000) n; ALTER TABLE big ADD PRIMARY KEY (id)`)
			d.exec("VACUUM ANALYZE big")
			store := d.open(adapters.Options{}, "big")
			var floor, scan time.Duration
			for b.Loop() {
				began := time.Now()
				rows := d.conn.PgConn().ExecParams(b.Context(), "TABLE big", nil, nil, nil, nil)
				if _, err := rows.Close(); err != nil {
					b.Fatal(err)
				}
				floor += time.Since(began)
				began = time.Now()
				if err := store.Scan(b.Context(), "big", adapters.Scan{Visit: func(*adapters.Record) error { return nil }}); err != nil {
					b.Fatal(err)
				}
				scan += time.Since(began)
			}
			b.ReportMetric(float64(scan)/float64(floor), "x-floor")
		})
	}
}
