package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"unrecall/adapters"
)

var directoryColumns = []string{"id", "kind", "name", "aliases", "emails", "phones", "parent_id"}

func directory(ctx context.Context, store adapters.Store, query string) []Check {
	const part = "directory"
	rows, columns := 0, map[string]bool{}
	// The type assertion is safe: the config allows a directory only in a store that answers
	// queries.
	err := store.(adapters.Querier).Query(ctx, query, func(r *adapters.Record) error {
		rows++
		for _, f := range r.Fields {
			columns[f.Name] = true
		}
		return nil
	})
	switch {
	case err != nil:
		return []Check{Failed(part, err)}
	case rows == 0:
		return []Check{{Part: part, Level: Warning, Text: "the query gives no rows", Fix: "check directory.query"}}
	case !columns["id"]:
		return []Check{{Part: part, Level: Blocks, Text: "the query gives no id column", Fix: "name the customer's id with AS id"}}
	}
	checks := []Check{{Part: part, Level: OK, Text: fmt.Sprintf("lists %d customers and contacts", rows)}}
	for _, column := range slices.Sorted(maps.Keys(columns)) {
		if !slices.Contains(directoryColumns, column) {
			checks = append(checks, Check{Part: part, Level: Warning, Text: "the column " + column + " is not read",
				Fix: "rename it with AS, to one of " + strings.Join(directoryColumns, ", ")})
		}
	}
	return checks
}
