package postgres

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"unrecall/adapters"
)

// maxDimensions bounds a sparse vector, which is written out in full.
const maxDimensions = 1 << 20

// parseVector reads pgvector's types, arrays, JSON lists, and little-endian floats in a bytea.
func parseVector(c *column, value []byte) ([]float32, bool) {
	if c.Base == "bytea" {
		values := make([]float32, len(value)/4)
		_, err := binary.Decode(value, binary.LittleEndian, values)
		return values, err == nil && len(value)%4 == 0
	}
	text, dimensions, sparse := strings.Cut(string(value), "/")
	var values []float32
	if sparse {
		n, err := strconv.Atoi(dimensions)
		if err != nil || n < 0 || n > maxDimensions {
			return nil, false
		}
		values = make([]float32, n)
	}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`[]{},"`, r) }) {
		if strings.EqualFold(item, "null") {
			continue
		}
		position := 0
		if sparse {
			index, rest, _ := strings.Cut(item, ":")
			position, _ = strconv.Atoi(index) // 0 is out of range
			item = rest
		} else {
			values = append(values, 0)
			position = len(values)
		}
		number, err := strconv.ParseFloat(item, 32)
		if err != nil || position < 1 || position > len(values) {
			return nil, false
		}
		values[position-1] = float32(number)
	}
	return values, true
}

func formatVector(d dataType, values []float32) string {
	if d.Base == "bytea" {
		packed, _ := binary.Append(nil, binary.LittleEndian, values) // floats always encode
		return `\x` + hex.EncodeToString(packed)
	}
	var items []string
	for i, value := range values {
		if item := strconv.FormatFloat(float64(value), 'g', -1, 32); d.Base != "sparsevec" {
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

// indexQuery finds how a column's vector index orders rows. The index may be on a cast of it.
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
	err := s.inTable(ctx, reading, collection, func(tx *session, t *table) error {
		c := findColumn(t.columns, vector.Name)
		if c == nil || !c.vector {
			return adapters.Faultf(adapters.Missing, nil, "%s has no vector column %q; correct the config", t.name, vector.Name)
		}
		var args params
		order, err := tx.byDistance(ctx, t, c, vector.Values, &args)
		if err != nil {
			return err
		}
		// An HNSW index gives no more rows than this, whatever the limit.
		if _, err := tx.exec(ctx, fmt.Sprint("SET LOCAL hnsw.ef_search = ", min(max(n, 40), 1000)), nil); err != nil {
			return err
		}
		l := t.layout(false)
		sql := fmt.Sprintf("%s%s AND %s IS NOT NULL %s LIMIT %d", l.selection(), t.from(), c.sql, order, max(n, 0))
		_, err = tx.stream(ctx, sql, args, l.formats, func(values [][]byte) error {
			return l.visit(values, func(r *adapters.Record) error {
				keys = append(keys, r.Key)
				return nil
			})
		})
		return err
	})
	return keys, err
}

// byDistance returns the end of a WHERE clause and an ORDER BY clause.
func (s *session) byDistance(ctx context.Context, t *table, c *column, values []float32, args *params) (string, error) {
	indexes, err := lookUp[struct{ Expression, Operator, Base, Cast string }](ctx, s, indexQuery, t.tree[0].OID, c.name, vectorTypes)
	switch {
	case err != nil:
		return "", err
	case len(indexes) > 0:
		i := indexes[0]
		return fmt.Sprintf("ORDER BY %s %s %s::%s", i.Expression, i.Operator, args.add(formatVector(dataType{Base: i.Base}, values)), i.Cast), nil
	case slices.Contains(vectorTypes, c.Base):
		order := fmt.Sprintf("ORDER BY %s OPERATOR(%s.<=>) %s::%s", c.sql, quote(c.Schema), args.add(formatVector(c.dataType, values)), c.Cast)
		if c.Base != "sparsevec" { // a column with no declared size may mix models
			order = fmt.Sprintf("AND %s.vector_dims(%s) = %d %s", quote(c.Schema), c.sql, len(values), order)
		}
		return order, nil
	case c.Base == "bytea", slices.Contains(vectorTypes, strings.TrimPrefix(c.Base, "_")):
		return "", adapters.Faultf(adapters.Unsupported, nil, "Postgres cannot search %s of %s by distance", c.name, t.name)
	}
	return fmt.Sprintf(`ORDER BY (SELECT sum(a * b) / nullif(sqrt(sum(a * a)), 0)
		FROM unnest(translate(nullif(%s::text, 'null'), '[]', '{}')::float8[], %s::float8[]) u(a, b)) DESC NULLS LAST`,
		c.sql, args.add(formatVector(dataType{Category: "A"}, values))), nil
}
