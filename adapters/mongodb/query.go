package mongodb

import (
	"context"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"unrecall/adapters"
)

// Query runs an aggregation that is written as a collection's name and a pipeline in JSON:
//
//	users [{"$project": {"id": "$_id", "name": 1, "emails": "$email"}}]
func (s *Store) Query(ctx context.Context, query string, visit func(*adapters.Record) error) error {
	name, pipeline, _ := strings.Cut(query, "[")
	database, own := s.split(strings.TrimSpace(name))
	var stages []bson.D
	if own == "" || bson.UnmarshalExtJSON([]byte("["+pipeline), false, &stages) != nil {
		return adapters.Faultf(adapters.Unsupported, nil, `the query must be a collection and a pipeline in JSON, such as: users [{"$project": {"id": "$_id", "name": 1}}]`)
	}
	p, err := s.primary(ctx)
	if err != nil {
		return err
	}
	db := p.client.Database(database)
	found, err := s.describe(ctx, db, command("name", own))
	if err != nil {
		return err
	} else if found[own] == nil { // report a missing collection, for which MongoDB would just return no documents
		return adapters.Faultf(adapters.Missing, nil, "MongoDB has no collection %s; correct the query", strings.TrimSpace(name))
	}
	// With this last stage the server also refuses $out and $merge, which write, because they must come last.
	stages = append(stages, command("$unset", idField))
	d := decoder{collection: found[own]}
	return s.each(ctx, db, aggregate(own, stages...), func(doc bson.Raw) error {
		r, err := d.decode(ctx, "", doc, false)
		if err != nil {
			return err
		}
		return visit(r)
	})
}
