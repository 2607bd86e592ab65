package postgres_test

import (
	"strings"
	"testing"

	"unrecall/adapters"
	"unrecall/adapters/adaptertest"
)

func TestDeleteThatKeepsTheRowIsRefused(t *testing.T) {
	const hide = "UPDATE memories SET hidden = true WHERE id = OLD.id"
	for name, c := range map[string]struct{ setup, collection, reason string }{
		"Trigger":       {trigger("BEFORE DELETE ON memories", hide+"; RETURN NULL"), "memories", "keeps the row"},
		"NoKey":         {"ALTER TABLE memories DROP CONSTRAINT memories_pkey;" + trigger("BEFORE DELETE ON memories", hide+"; RETURN NULL"), "memories", "keeps the row"},
		"Rule":          {"CREATE RULE soft AS ON DELETE TO memories DO INSTEAD " + hide, "memories", "keeps the row"},
		"Reinsertion":   {trigger("AFTER DELETE ON memories", "INSERT INTO memories VALUES (OLD.id, OLD.body, true); RETURN NULL"), "memories", "keeps the row"},
		"Exception":     {trigger("BEFORE DELETE ON memories", "RAISE '% stays', OLD.body"), "memories", "raised an error"},
		"ViewTrigger":   {"CREATE VIEW live AS SELECT * FROM memories WHERE NOT hidden;" + trigger("INSTEAD OF DELETE ON live", hide+"; RETURN OLD"), "live", "keeps the row"},
		"AggregateView": {"CREATE VIEW live AS SELECT body, count(*) FROM memories GROUP BY 1", "live", "cannot be locked"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDatabase(t, memories+c.setup)
			store := d.open(adapters.Options{}, c.collection)
			outcomes(t, remove(t, store, c.collection, keyWith(t, store, c.collection, "Ilsa again")), c.reason)
			d.want("SELECT id FROM memories WHERE NOT hidden", "1", "2", "3")
		})
	}
}

func TestDeleteThroughAView(t *testing.T) {
	d := newDatabase(t, memories+"CREATE VIEW live AS SELECT * FROM memories WHERE NOT hidden")
	store := d.list(adapters.Collection{Name: "live", Key: []string{"id"}})
	outcomes(t, remove(t, store, "live", "1", "1"), "done", "absent")
	outcomes(t, rewrite(t, store, "live", "3", set("body", "again")), "done")
	d.want("SELECT body FROM memories", "Tobin", "again")
}

func TestOnlyKeysThatReachOtherRowsAreRefused(t *testing.T) {
	for clause, reason := range map[string]string{
		"ON DELETE CASCADE":             "also delete rows of @.replies",
		"ON DELETE RESTRICT":            "replies_memory_fkey of @.replies",
		"DEFERRABLE INITIALLY DEFERRED": "replies_memory_fkey of @.replies",
	} {
		t.Run(clause, func(t *testing.T) {
			d := newDatabase(t, memories+`CREATE TABLE replies (id int PRIMARY KEY, memory int REFERENCES memories `+clause+`);
				INSERT INTO memories VALUES (4, 'Ilsa'), (5, 'Ilsa'); INSERT INTO replies VALUES (1, 3), (2, 2)`)
			store := d.open(adapters.Options{}, "memories", "replies")
			outcomes(t, remove(t, store, "memories", "1", "3", "4", "5"), "done", d.expand(reason), "done", "done")
			d.want("SELECT id FROM memories", "2", "3")
			d.want("SELECT id FROM replies", "1", "2")

			// The connection's counters still hold this delete when the next one is judged.
			outcomes(t, remove(t, store, "replies", "1"), "done")
			outcomes(t, remove(t, store, "memories", "3"), "done")
			d.want("SELECT id FROM memories", "2")
		})
	}
}

func TestCascadeWithinATable(t *testing.T) {
	d := newDatabase(t, memories+`ALTER TABLE memories ADD parent int REFERENCES memories ON DELETE CASCADE;
		UPDATE memories SET parent = 1 WHERE id = 3`)
	store := d.open(adapters.Options{}, "memories")
	outcomes(t, remove(t, store, "memories", "1"), "other rows of memories")
	d.want("SELECT id FROM memories", "1", "2", "3")
	outcomes(t, remove(t, store, "memories", "1", "3"), "done", "done")
	d.want("SELECT id FROM memories", "2")
}

func TestHarmlessCascadesAreAllowed(t *testing.T) {
	d := newDatabase(t, memories+`CREATE TABLE replies (memory int REFERENCES memories ON DELETE SET NULL);
		CREATE TABLE read_marks (memory int REFERENCES memories ON DELETE CASCADE) PARTITION BY LIST (memory);
		CREATE TABLE rest PARTITION OF read_marks DEFAULT;
		INSERT INTO replies VALUES (1), (2); INSERT INTO read_marks VALUES (1), (2), (3)`)
	outcomes(t, remove(t, d.open(adapters.Options{Exclude: []string{"read_*"}}, "memories"), "memories", "1"), "done")
	d.want("TABLE replies", "2", "NULL")
	d.want("TABLE read_marks", "2", "3")

	listedToo := d.open(adapters.Options{Exclude: []string{"*"}}, "memories", "read_marks")
	outcomes(t, remove(t, listedToo, "memories", "3"), "read_marks")
	d.want("TABLE read_marks", "2", "3")
}

func TestAuditTriggers(t *testing.T) {
	for name, c := range map[string]struct {
		entry   string
		exclude []string
		want    string
	}{
		"UnlistedCopy":     {"OLD::text", nil, "done"},
		"ExcludedCopy":     {"OLD::text", []string{"audit"}, "copies the text"},
		"ExcludedJSONCopy": {"to_json(OLD)", []string{"*.audit"}, "copies the text"},
		"ExcludedKeyOnly":  {"OLD.id", []string{"audit"}, "done"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDatabase(t, memories+`CREATE TABLE audit (entry text); INSERT INTO audit VALUES ('older: Ilsa again');`+
				trigger("AFTER DELETE OR UPDATE ON memories", "INSERT INTO audit VALUES ("+c.entry+"); RETURN NULL"))
			store := d.open(adapters.Options{Exclude: c.exclude}, "memories")
			outcomes(t, remove(t, store, "memories", "1"), c.want)
			outcomes(t, rewrite(t, store, "memories", "3", set("body", "again")), c.want)
			if c.want == "done" {
				d.want("SELECT body FROM memories", "Tobin", "again")
			} else {
				d.want("SELECT body FROM memories", "Ilsa again", `Ilsa said "no"`, "Tobin")
				d.want("TABLE audit", "older: Ilsa again")
			}
		})
	}
}

func TestWithoutTrackCounts(t *testing.T) {
	d := newDatabase(t, memories)
	store := d.open(adapters.Options{URL: d.url + "&track_counts=off"}, "memories")
	outcomes(t, remove(t, store, "memories", "1"), "done")
	d.exec("CREATE TABLE replies (memory int REFERENCES memories ON DELETE CASCADE); INSERT INTO replies VALUES (3)")
	outcomes(t, remove(t, store, "memories", "3"), "track_counts")
	d.want("SELECT id FROM memories", "2", "3")
}

func TestKeylessPartitionsKeepTheirNeighbours(t *testing.T) {
	d := newDatabase(t, `CREATE TABLE log (day int, body text) PARTITION BY LIST (day);
		CREATE TABLE one PARTITION OF log FOR VALUES IN (1); CREATE TABLE two PARTITION OF log FOR VALUES IN (2);
		INSERT INTO log VALUES (1, 'Ilsa'), (1, 'Ilsa'), (2, 'Tobin')`)
	d.want("SELECT count(*) FROM log WHERE ctid = '(0,1)'", "2")
	store := d.open(adapters.Options{}, "log")
	key := keyWith(t, store, "log", "Ilsa")
	outcomes(t, rewrite(t, store, "log", key, set("body", "")), "cannot be changed")
	outcomes(t, remove(t, store, "log", key), "done")
	d.want("SELECT body FROM log", "Tobin")
}

func TestMaterializedView(t *testing.T) {
	d := newDatabase(t, memories+"CREATE MATERIALIZED VIEW recent AS TABLE memories; DELETE FROM memories WHERE id = 1")
	store := d.open(adapters.Options{}, "recent")
	outcomes(t, remove(t, store, "recent", keyWith(t, store, "recent", `Ilsa said "no"`), keyWith(t, store, "recent", "Ilsa again")), "done", "after a refresh")
	d.want("SELECT id FROM recent", "2", "3")

	d.exec("REFRESH MATERIALIZED VIEW recent WITH NO DATA")
	equal(t, scan(t, store, "recent", adapters.Scan{}), nil)
}

func TestGuardHoldsTheLock(t *testing.T) {
	d := newDatabase(t, memories)
	results, err := d.open(adapters.Options{}, "memories").Delete(t.Context(), "memories", []string{"1"}, func(*adapters.Record) bool {
		d.want("SELECT id FROM memories FOR UPDATE SKIP LOCKED", "2", "3")
		return true
	})
	equal(t, err, nil)
	outcomes(t, results, "done")
}

func TestALockedRowIsPassedOver(t *testing.T) {
	d := newDatabase(t, memories+"CREATE TABLE tags (memory int REFERENCES memories ON DELETE CASCADE); INSERT INTO memories VALUES (4, 'Ilsa'); INSERT INTO tags VALUES (4)")
	d.exec("BEGIN; SELECT FROM memories WHERE id = 3 FOR UPDATE; SELECT FROM tags FOR UPDATE")
	store := d.open(adapters.Options{}, "memories")
	results, err := store.Delete(t.Context(), "memories", []string{"1", "3", "4"}, accept)
	equal(t, err, nil)
	rewritten, err := store.Rewrite(t.Context(), "memories", "3", accept, set("body", "x"))
	equal(t, err, nil)
	d.exec("ROLLBACK")
	outcomes(t, results[:1], "done")
	for _, r := range append(results[1:], rewritten) {
		if r.Outcome != adapters.Busy || !strings.Contains(r.Reason, "holds a lock") {
			t.Errorf("got %+v, want it busy", r)
		}
	}
	d.want("SELECT id FROM memories", "2", "3", "4")
}

func TestARowThatWasBusyGoesOnceTheLockHasEnded(t *testing.T) {
	d := newDatabase(t, memories+"CREATE TABLE replies (memory int REFERENCES memories ON DELETE SET NULL); INSERT INTO replies VALUES (1), (2)")
	d.exec("BEGIN; LOCK replies IN SHARE MODE")
	tries := 0
	results, err := adaptertest.Patient{Store: d.open(adapters.Options{}, "memories")}.Delete(t.Context(), "memories", []string{"1"}, func(*adapters.Record) bool {
		if tries++; tries == 2 {
			d.exec("ROLLBACK")
		}
		return true
	})
	equal(t, err, nil)
	outcomes(t, results, "done")
	d.want("SELECT id FROM memories", "2", "3")
	d.want("TABLE replies", "2", "NULL")
}

func TestALargeObjectGoesWithTheLastRowThatPointsToIt(t *testing.T) {
	d := newDatabase(t, `CREATE TABLE scans (id int PRIMARY KEY, body oid);
		INSERT INTO scans VALUES (1, lo_from_bytea(0, 'Ilsa')), (2, lo_from_bytea(0, 'both')); INSERT INTO scans SELECT 3, body FROM scans WHERE id = 2;
		CREATE TEMPORARY TABLE made AS SELECT DISTINCT body::bigint FROM scans`)
	outcomes(t, remove(t, d.open(adapters.Options{}, "scans"), "scans", "1", "2"), "done", "done")
	d.want("SELECT convert_from(lo_get(oid), 'UTF8') FROM pg_largeobject_metadata WHERE oid::bigint IN (TABLE made)", "both")
}

func TestTidyReachesEachPartition(t *testing.T) {
	d := newDatabase(t, `CREATE TABLE events (id int PRIMARY KEY, body text) PARTITION BY RANGE (id); CREATE TABLE early PARTITION OF events DEFAULT;
		INSERT INTO events VALUES (1, 'Ilsa'), (2, 'Ilsa'), (3, 'Tobin'), (4, 'Tobin'); ANALYZE events`)
	const remembered = "SELECT count(*) FROM pg_stats s WHERE schemaname = '@' AND s::text LIKE '%Ilsa%'"
	url := d.role()
	d.exec("GRANT USAGE ON SCHEMA @ TO @; GRANT ALL ON events TO @")
	store := d.open(adapters.Options{URL: url}, "events")
	outcomes(t, remove(t, store, "events", "1", "2"), "done", "done")
	wantFault(t, store.Tidy(t.Context(), "events"), adapters.Unsupported, "pg_stats may still show")
	d.exec("GRANT ALL ON early TO @")
	equal(t, store.Tidy(t.Context(), "events"), nil)
	d.want(remembered, "0")
}

func TestTidyMakesStatisticsForget(t *testing.T) {
	d := newDatabase(t, memories+"ANALYZE memories")
	const remembered = "SELECT count(*) FROM pg_stats s WHERE schemaname = '@' AND s::text LIKE '%Ilsa said%'"
	d.exec("INSERT INTO memories VALUES (4, 'Tobin again')")
	url := d.role()
	d.exec("GRANT USAGE ON SCHEMA @ TO @; GRANT SELECT ON memories TO @")
	store := d.open(adapters.Options{}, "memories")
	outcomes(t, remove(t, store, "memories", "1"), "done")

	wantFault(t, d.open(adapters.Options{URL: url}, "memories").Tidy(t.Context(), "memories"), adapters.Unsupported, "pg_stats may still show")
	d.want(remembered, "1")
	equal(t, store.Tidy(t.Context(), "memories"), nil)
	d.want(remembered, "0")

	d.exec("DELETE FROM memories")
	equal(t, store.Tidy(t.Context(), "memories"), nil)
	d.want("SELECT count(*) FROM pg_stats WHERE schemaname = '@'", "0")
}
