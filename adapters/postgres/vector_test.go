package postgres_test

import (
	"slices"
	"testing"

	"unrecall/adapters"
)

func TestScanVectors(t *testing.T) {
	d := newDatabase(t, `CREATE TABLE x (part int, id bytea, plain vector(2), half halfvec(2), list real[], indexed vector(2), packed bytea, PRIMARY KEY (part, id));
		CREATE INDEX ON x USING hnsw (indexed vector_cosine_ops);
		INSERT INTO x VALUES (1, 'a', '[1,-2.5]', '[1,-2.5]', '{1,-2.5}', '[1,2]', ''), (1, 'b', '[3,4]', '[3,4]', '{3,4}', NULL, NULL), (2, 'c', NULL, NULL, NULL, NULL, NULL)`)
	store := d.list(adapters.Collection{Name: "x", Vectors: []string{"list", "packed"}})
	for _, name := range []string{"plain", "half", "list", "indexed", "packed"} {
		got := map[string][]float32{}
		err := store.ScanVectors(t.Context(), "x", "", name, func(key string, values []float32) error {
			got[key] = slices.Clone(values)
			return nil
		})
		if name == "indexed" || name == "packed" {
			wantFault(t, err, adapters.Unsupported, name)
			equal(t, got, nil)
		} else {
			equal(t, err, nil)
			equal(t, got, map[string][]float32{`["1","\\x61"]`: {1, -2.5}, `["1","\\x62"]`: {3, 4}})
		}
	}
}
