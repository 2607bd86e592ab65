package postgres

import (
	"context"

	"unrecall/adapters"
)

// limitKinds are kinds of table in which erasing is limited. Each query lists such tables, and runs only if its catalog
// exists.
var limitKinds = []struct {
	catalog, query string
	finding        adapters.Finding
}{
	{"pg_dist_partition", "SELECT logicalrelid::oid FROM pg_dist_partition", adapters.Finding{
		Blocks:  true,
		Problem: "Citus spreads it over shards, where rows cannot be locked together and a delete's effects cannot be seen",
		Fix:     "have the app erase it, through a destination of the kind http, or name it under retained",
	}},
	{"timescaledb_information.hypertables", `SELECT c.oid FROM timescaledb_information.hypertables h
	JOIN pg_namespace n ON n.nspname = h.hypertable_schema JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = h.hypertable_name
	WHERE h.compression_enabled`, adapters.Finding{
		Problem: "TimescaleDB compresses it, and rows in a compressed chunk cannot be locked, so they are found and then refused",
		Fix:     "run decompress_chunk on those chunks, then retry the case",
	}},
	{"pg_subscription_rel", "SELECT DISTINCT srrelid FROM pg_subscription_rel", adapters.Finding{
		Problem: "it is a copy, fed by logical replication, and erasing here leaves the original",
		Fix:     "make sure that the publisher is a destination too",
	}},
}

// limits returns the problems that doctor reports for the tables that match limitKinds, by oid.
func (s *session) limits(ctx context.Context) (map[uint32][]adapters.Finding, error) {
	findings := map[uint32][]adapters.Finding{}
	for _, kind := range limitKinds {
		var args params
		exists, err := s.exists(ctx, "SELECT WHERE has_table_privilege(to_regclass("+args.add(kind.catalog)+"), 'SELECT')", args)
		if err != nil {
			return nil, err
		} else if !exists {
			continue
		}
		tables, err := lookUp[struct{ OID uint32 }](ctx, s, kind.query)
		if err != nil {
			return nil, err
		}
		for _, t := range tables {
			findings[t.OID] = append(findings[t.OID], kind.finding)
		}
	}
	return findings, nil
}
