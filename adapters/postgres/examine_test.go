package postgres_test

import (
	"slices"
	"strings"
	"testing"

	"unrecall/adapters"
)

func TestCatalog(t *testing.T) {
	d := newDatabase(t, memories+`ANALYZE memories; CREATE VIEW plain AS TABLE memories; CREATE MATERIALIZED VIEW recent AS SELECT body FROM memories;
		CREATE TABLE "Chunks.v2" (n int, memory int REFERENCES memories, v vector(2), PRIMARY KEY (memory, n)) PARTITION BY HASH (n);
		CREATE TABLE part PARTITION OF "Chunks.v2" FOR VALUES WITH (MODULUS 1, REMAINDER 0);
		CREATE TABLE schema_migrations (); CREATE FOREIGN DATA WRAPPER @; CREATE SERVER @ FOREIGN DATA WRAPPER @;
		CREATE FOREIGN TABLE remote (body text) SERVER @`)
	t.Cleanup(func() { d.exec("DROP FOREIGN DATA WRAPPER @ CASCADE") })
	// This role can read none of them.
	listings, err := d.open(adapters.Options{URL: d.role(), Exclude: []string{d.expand("@.schema_*")}}, "@.memories").Catalog(t.Context())
	equal(t, err, nil)
	equal(t, slices.DeleteFunc(listings, func(h adapters.Listing) bool { return !strings.HasPrefix(h.Name, d.schema) }), []adapters.Listing{
		{
			Name: d.expand(`@."Chunks.v2"`), Kind: "table", Records: -1, Key: []string{"memory", "n"}, Fields: []string{"n", "memory"}, Vectors: []string{"v"},
			References: []adapters.Reference{{Fields: []string{"memory"}, To: d.expand("@.memories"), ToFields: []string{"id"}}},
		},
		{Name: d.expand("@.memories"), Kind: "table", Covered: true, Records: 3, Key: []string{"id"}, Fields: []string{"id", "body", "hidden"}},
		{Name: d.expand("@.recent"), Kind: "materialized view", Records: -1, Fields: []string{"body"}},
		{Name: d.expand("@.remote"), Kind: "foreign table", Records: -1, Fields: []string{"body"}},
		{Name: d.expand("@.schema_migrations"), Kind: "table", Covered: true, Records: -1},
	})
}

func TestExaminePrintsTheGrantsNeeded(t *testing.T) {
	d := newDatabase(t, memories+`ALTER TABLE memories ENABLE ROW LEVEL SECURITY; CREATE MATERIALIZED VIEW "Recent" AS TABLE memories`)
	store := d.open(adapters.Options{URL: d.role()}, "@.memories", "@.Recent")
	wantFault(t, scanError(t, store, d.expand("@.memories")), adapters.Denied, "lacks a right")
	findings, err := store.Examine(t.Context())
	if err != nil || len(findings) != 7 {
		t.Fatalf("got %+v, %v", findings, err)
	}
	for _, finding := range findings {
		equal(t, finding.Blocks, !strings.Contains(finding.Problem, "ANALYZE"))
		d.exec(finding.Fix)
	}
	findings, err = store.Examine(t.Context())
	equal(t, err, nil)
	equal(t, findings, nil)

	name := d.expand("@.Recent")
	outcomes(t, remove(t, store, d.expand("@.memories"), "3"), "done")
	outcomes(t, remove(t, store, name, keyWith(t, store, name, "Ilsa again")), "done")
	d.want(`SELECT id FROM "Recent"`, "1", "2")
}

func TestExamineFindsObstacles(t *testing.T) {
	d := newDatabase(t, memories+trigger("BEFORE DELETE ON memories", "RETURN NULL")+`
		CREATE RULE frozen AS ON UPDATE TO memories DO INSTEAD NOTHING;
		CREATE TABLE replies (memory int REFERENCES memories ON DELETE CASCADE, other int REFERENCES memories ON DELETE SET NULL);
		CREATE TABLE marks (memory int REFERENCES memories ON DELETE CASCADE);
		CREATE TABLE log (body text); CREATE VIEW totals AS SELECT hidden FROM memories UNION ALL SELECT true`)
	findings, err := d.open(adapters.Options{Exclude: []string{"marks"}, Collections: []adapters.Collection{
		{Name: "memories"}, {Name: "log", Owner: []string{"typo"}}, {Name: "totals", Key: []string{"hidden"}}, {Name: "gone"}, {Name: "later", Optional: true},
	}}).Examine(t.Context())
	equal(t, err, nil)
	want := []adapters.Finding{
		{Collection: "memories", Problem: d.expand("cascades to @.replies")},
		{Collection: "memories", Problem: "rule frozen"},
		{Collection: "memories", Problem: "trigger react"},
		{Collection: "log", Problem: "no key"},
		{Collection: "log", Problem: "owner typo"},
		{Collection: "totals", Blocks: true, Problem: "through this view"},
		{Collection: "totals", Blocks: true, Problem: "several rows"},
		{Collection: "gone", Blocks: true, Problem: "no table"},
	}
	if !slices.EqualFunc(findings, want, func(got, want adapters.Finding) bool {
		return got.Collection == want.Collection && got.Blocks == want.Blocks && strings.Contains(got.Problem, want.Problem) && got.Fix != ""
	}) {
		t.Errorf("got %+v\nwant %+v", findings, want)
	}
}
