package postgres

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

func formatVector(d sqlstore.Type, values []float32) string {
	if d.Base == "bytea" {
		return `\x` + hex.EncodeToString(sqlstore.Pack(values))
	}
	var items []string
	for i, value := range values {
		if item := sqlstore.FormatNumber(value); d.Base != "sparsevec" {
			items = append(items, item)
		} else if value != 0 {
			items = append(items, fmt.Sprint(i+1, ":", item))
		}
	}
	list := strings.Join(items, ",")
	switch {
	case d.Base == "sparsevec":
		return fmt.Sprintf("{%s}/%d", list, len(values))
	case d.Category == "A":
		return "{" + list + "}"
	}
	return "[" + list + "]"
}

// indexQuery finds a column's vector index and its distance operator. The index may be on a cast of the column.
const indexQuery = `
	SELECT pg_get_indexdef(i.indexrelid, 1, false), format('OPERATOR(%s.%s)', o.oprnamespace::regnamespace, o.oprname),
		y.typname, format_type(y.oid, -1)
	FROM pg_index i
	JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attname = $2
	JOIN pg_opclass c ON c.oid = i.indclass[0]
	JOIN pg_amop m ON m.amopfamily = c.opcfamily AND m.amoppurpose = 'o'
	JOIN pg_operator o ON o.oid = m.amopopr
	JOIN pg_type y ON y.oid = o.oprright AND y.typname = ANY($3)
	WHERE i.indrelid = $1 AND i.indisvalid AND i.indpred IS NULL AND (i.indkey[0] = a.attnum OR i.indkey[0] = 0 AND EXISTS (
		SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = i.indexrelid AND refobjid = i.indrelid AND refobjsubid = a.attnum))
	ORDER BY i.indexrelid LIMIT 1`

// Nearest searches a vector column with the operator of its index, or by cosine distance.
func (s *Store) Nearest(ctx context.Context, collection, _ string, vector adapters.Vector, n int) ([]string, error) {
	var keys []string
	err := s.InTable(ctx, reading, collection, func(tx *session, t *table) error {
		c, index, err := tx.vectorColumn(ctx, t, vector.Name)
		if err != nil {
			return err
		}
		var args params
		order := byDistance(c, index, vector.Values, &args)
		// Raise ef_search to n, because an HNSW index returns at most that many rows, whatever the LIMIT.
		if _, err := tx.exec(ctx, fmt.Sprint("SET LOCAL hnsw.ef_search = ", min(max(n, 40), 1000)), nil); err != nil {
			return err
		}
		l := t.Layout(false)
		sql := fmt.Sprintf("%s%s AND %s IS NOT NULL %s LIMIT %d", l.Select(), t.From, c.SQL, order, max(n, 0))
		_, err = tx.records(ctx, l, sql, args, func(r *adapters.Record) error {
			keys = append(keys, r.Key)
			return nil
		})
		return err
	})
	return keys, err
}

type vectorIndex struct{ Expression, Operator, Base, Cast string }

// vectorColumn returns a column that can be searched by distance, and its index if it has one.
func (s *session) vectorColumn(ctx context.Context, t *table, name string) (*column, *vectorIndex, error) {
	c := t.Column(name)
	if c == nil || !c.Vector {
		return nil, nil, adapters.Faultf(adapters.Missing, nil, "%s has no vector column %q; correct the config", t.Name, name)
	}
	indexes, err := lookUp[vectorIndex](ctx, s, indexQuery, t.tree[0].OID, c.Name, vectorTypes)
	if len(indexes) > 0 {
		return c, &indexes[0], err
	} else if err == nil && (c.Base == "bytea" || c.Category == "A" && slices.Contains(vectorTypes, c.Base[1:])) {
		err = adapters.Faultf(adapters.Unsupported, nil, "Postgres cannot search %s of %s by distance", c.Name, t.Name)
	}
	return c, nil, err
}

// byDistance returns the end of a WHERE clause and an ORDER BY clause.
func byDistance(c *column, i *vectorIndex, values []float32, args *params) string {
	switch {
	case i != nil:
		return fmt.Sprintf("ORDER BY %s %s %s::%s", i.Expression, i.Operator, args.add(formatVector(sqlstore.Type{Base: i.Base}, values)), i.Cast)
	case slices.Contains(vectorTypes, c.Base):
		order := fmt.Sprintf("ORDER BY %s OPERATOR(%s.<=>) %s::%s", c.SQL, quote(c.Schema), args.add(formatVector(c.Type, values)), c.Cast)
		if c.Base != "sparsevec" { // skip vectors of another length, which a column with no declared size may hold
			order = fmt.Sprintf("AND %s.vector_dims(%s) = %d %s", quote(c.Schema), c.SQL, len(values), order)
		}
		return order
	}
	return fmt.Sprintf(`ORDER BY (SELECT sum(a * b) / nullif(sqrt(sum(a * a)), 0)
		FROM unnest(translate(nullif(%s::text, 'null'), '[]', '{}')::float8[], %s::float8[]) u(a, b)) DESC NULLS LAST`,
		c.SQL, args.add(formatVector(sqlstore.Type{Category: "A"}, values)))
}

// ScanVectors streams a vector column that has no index.
func (s *Store) ScanVectors(ctx context.Context, collection, _, name string, visit func(key string, values []float32) error) error {
	return s.InTable(ctx, reading, collection, func(tx *session, t *table) error {
		c, index, err := tx.vectorColumn(ctx, t, name)
		if err != nil {
			return err
		} else if index != nil {
			return adapters.Faultf(adapters.Unsupported, nil, "%s of %s has an index, so it is searched through that", c.Name, t.Name)
		}
		kind, parse := adapters.Text, sqlstore.ParseList
		if c.Base == "vector" { // read the binary form, which is much quicker: a four-byte header, then big-endian floats
			var values []float32
			kind, parse = adapters.Binary, func(raw []byte) ([]float32, bool) {
				values = values[:0]
				for i := 4; i+4 <= len(raw); i += 4 {
					values = append(values, math.Float32frombits(binary.BigEndian.Uint32(raw[i:])))
				}
				return values, true
			}
		}
		l := t.KeyLayout(&column{Field: adapters.Field{Kind: kind}, SQL: c.SQL})
		return tx.cursor(ctx, l.Select()+t.From+" AND "+c.SQL+" IS NOT NULL", nil, l, func(r *adapters.Record) error {
			values, ok := parse(r.Fields[0].Value)
			if !ok {
				return t.BadVector(c)
			} else if len(values) == 0 {
				return nil
			}
			return visit(r.Key, values)
		})
	})
}
