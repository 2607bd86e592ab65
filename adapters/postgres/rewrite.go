package postgres

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

func (s *session) Update(ctx context.Context, t *table, old *adapters.Record, assignments []sqlstore.Assignment) ([]sqlstore.Effect, error) {
	var args params
	var set []string
	for _, a := range assignments {
		if a.Column.Base == "_bytea" { // a bytea[] is read as one joined value, which cannot be split again
			return nil, t.CannotChange(a.Column)
		}
		set = append(set, quote(a.Column.Name)+" = "+assigned(a, &args))
	}
	sql := "UPDATE " + t.sql + " t SET " + strings.Join(set, ", ") + " WHERE " + t.scope + " AND " + t.at([]string{old.Key}, &args)
	_, seen, err := s.watch(ctx, sql, args, t)
	if err == nil {
		err = s.unlink(ctx, t, []adapters.Record{*old})
	}
	if err != nil {
		return nil, err
	}
	effects, err := s.sideEffects(ctx, seen)
	own := seen.on(t) // moving a row to another partition counts as a delete and an insert, so subtract the inserts
	return append(effects, sqlstore.Effect{Target: &t.Table, ExtraDeletes: own.Deleted - own.Inserted}), err
}

func (s *session) Holds(ctx context.Context, t *table, key string, a sqlstore.Assignment) (bool, error) {
	var args params
	sql := "SELECT " + t.From + " AND " + t.at([]string{key}, &args) + " AND " + a.Column.SQL + "::text IS NOT DISTINCT FROM (" + assigned(a, &args) + ")::text"
	return s.exists(ctx, sql, args)
}

// assigned writes an assignment's value as SQL. For a field it undoes wholeValue.
func assigned(a sqlstore.Assignment, args *params) string {
	c := a.Column
	if a.Vector != nil {
		return args.add(formatVector(c.Type, a.Vector.Values)) + "::" + c.Cast
	} else if a.Field == nil {
		return "NULL::" + c.Cast
	}
	value := a.Field.Value
	text := string(value)
	var pairs map[string]*string
	switch {
	case c.Base == "bytea":
		text = `\x` + hex.EncodeToString(value)
	case c.Base == "tsvector":
		return "to_tsvector(" + args.add(text) + ")"
	case c.Base == "hstore" && json.Unmarshal(value, &pairs) == nil:
		var list []string
		for name, value := range pairs {
			quoted := "NULL"
			if value != nil {
				quoted = quoteElement(*value)
			}
			list = append(list, quoteElement(name)+"=>"+quoted)
		}
		text = strings.Join(list, ",")
	case nested(c.Type):
		return fmt.Sprintf("(SELECT v FROM json_to_record(json_build_object('v', %s::json)) AS x(v %s))", args.add(text), c.Cast)
	}
	return args.add(text) + "::" + c.Cast
}
