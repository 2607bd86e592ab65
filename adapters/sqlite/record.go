package sqlite

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// stored is a row as it was read: its record, its columns' values and its handle.
type stored struct {
	adapters.Record
	values, handle row
}

func valueText(value any) []byte {
	switch value := value.(type) {
	case nil:
		return nil
	case []byte:
		return value
	case string:
		return []byte(value)
	case time.Time:
		return []byte(value.Format(time.RFC3339Nano))
	}
	return fmt.Append(nil, value)
}

var timePattern = regexp.MustCompile(`^\d{4}-\d\d-\d\d[T ]\d\d:[\d:.Z+-]+$`)

// field takes the Kind from the value, because a SQLite column can hold values of any type.
func field(c *column, value any) adapters.Field {
	f := adapters.Field{Name: c.Name, Kind: adapters.Scalar, Value: valueText(value), Required: c.Required, Fixed: c.Fixed}
	switch value := value.(type) {
	case []byte:
		f.Kind = adapters.Binary
	case string:
		if strings.HasPrefix(value, "\x01") && tooLarge.MatchString(value) {
			return adapters.Unread(c.Name, value)
		} else if (c.Kind == adapters.JSON || strings.HasPrefix(value, "{") || strings.HasPrefix(value, "[")) && json.Valid(f.Value) {
			f.Kind = adapters.JSON
		} else if !timePattern.MatchString(value) {
			f.Kind, f.Typed = adapters.Text, c.Typed
		}
	}
	return f
}

// tooLarge matches the placeholder that our queries return, with a length, instead of a value over adapters.MaxValue.
var tooLarge = regexp.MustCompile(`^\x01too large\x01\d+$`)

// read selects rows; rest is the statement from WHERE on.
func (s *session) read(ctx context.Context, t *table, withVectors bool, rest string, args ...any) ([]stored, error) {
	return s.readUpTo(ctx, math.MaxInt, t, withVectors, rest, args...)
}

func (s *session) readUpTo(ctx context.Context, most int, t *table, withVectors bool, rest string, args ...any) ([]stored, error) {
	// The unary plus hides a column's declared type, for which the driver would reformat times.
	var list []string
	for _, c := range t.Columns {
		if c.Vector && !withVectors {
			list = append(list, "NULL")
		} else {
			list = append(list, fmt.Sprintf("iif(octet_length(%[1]s) > %d, char(1) || 'too large' || char(1) || octet_length(%[1]s), +%[1]s)", c.SQL, adapters.MaxValue))
		}
	}
	rows, _, err := s.query(ctx, most, "SELECT "+strings.Join(list, ", ")+", +"+strings.Join(t.handle, ", +")+" FROM "+quote(t.name)+rest, args...)
	if err != nil {
		return nil, err
	}
	all := make([]stored, len(rows))
	for i, r := range rows {
		all[i] = stored{values: r[:len(list)], handle: r[len(list):]}
		if all[i].Record, err = t.decode(r); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (t *table) decode(values row) (adapters.Record, error) {
	r := adapters.Record{Fields: make([]adapters.Field, 0, len(t.Columns))}
	var parts []string
	for _, c := range t.Key {
		switch value := t.value(values, c).(type) {
		case nil:
			return r, t.BadKey()
		case []byte:
			parts = append(parts, `\x`+hex.EncodeToString(value))
		default:
			parts = append(parts, string(valueText(value)))
		}
	}
	r.Key = adapters.JoinKey(parts)
	for i, c := range t.Columns {
		switch {
		case values[i] == nil:
		case quantized(c):
			numbers := make([]float32, len(valueText(values[i])))
			for n, b := range valueText(values[i]) {
				numbers[n] = float32(int8(b))
			}
			r.Vectors = append(r.Vectors, adapters.Vector{Name: c.Name, Values: numbers})
		case c.Vector:
			numbers, ok := parseVector(values[i])
			if !ok {
				return r, adapters.Faultf(adapters.Unsupported, nil, "%s of %s holds neither packed floats nor a JSON list; correct the collection's vector column", c.Name, t.name)
			}
			r.Vectors = append(r.Vectors, adapters.Vector{Name: c.Name, Values: numbers, Auto: c.Generated})
		// Leave out a generated column, since it only repeats other columns, and as a field it would block rewrites.
		case !c.Generated || slices.Contains(t.Key, c) || slices.Contains(t.Collection.Owner, c.Name):
			r.Fields = append(r.Fields, field(c, values[i]))
		}
	}
	return r, nil
}

// parseVector reads little-endian floats in a blob, or a JSON list.
func parseVector(value any) (numbers []float32, ok bool) {
	if packed, isBlob := value.([]byte); isBlob {
		return sqlstore.Unpack(packed)
	}
	err := json.Unmarshal(valueText(value), &numbers)
	return numbers, err == nil
}

// fetch returns the rows at a key. There can be several only where no index forbids it.
func (s *session) fetch(ctx context.Context, t *table, key string, withVectors bool) ([]stored, error) {
	parts, err := adapters.SplitKey(key, len(t.Key))
	if err != nil {
		return nil, nil // no row has such a key
	}
	// A column can hold any type, so look for the key as text, and also as a number or blob if it parses as one.
	var conditions []string
	var args []any
	for i, part := range parts {
		readings := []any{part}
		if n, err := strconv.ParseInt(part, 10, 64); err == nil {
			readings = append(readings, n)
		} else if f, err := strconv.ParseFloat(part, 64); err == nil {
			readings = append(readings, f)
		} else if blob, err := hex.DecodeString(strings.TrimPrefix(part, `\x`)); err == nil && strings.HasPrefix(part, `\x`) {
			readings = append(readings, blob)
		}
		// For a sqlite-vec key, pass a single value of the key's type. With a list of values, sqlite-vec would scan every row.
		if t.vectors() && t.Key[i] == t.Columns[0] {
			if readings = readings[len(readings)-1:]; textKeyPattern.MatchString(t.definition) {
				readings[0] = part
			}
		}
		conditions = append(conditions, t.Key[i].SQL+" IN (?"+strings.Repeat(", ?", len(readings)-1)+")")
		args = append(args, readings...)
	}
	rows, err := s.read(ctx, t, withVectors, " WHERE "+strings.Join(conditions, " AND "), args...)
	// Keep only exact matches. SQLite's own comparison also finds other spellings: 007 for 7, or ana for Ana under NOCASE.
	return slices.DeleteFunc(rows, func(r stored) bool { return r.Key != key }), err
}

func (s *session) Fetch(ctx context.Context, t *table, keys []string, withVectors bool) (sqlstore.Rows, error) {
	return s.fetchEach(ctx, t, keys, withVectors, func(*stored) {})
}

// Lock only has to remember the rows, since the transaction holds the lock on the whole file.
func (s *session) Lock(ctx context.Context, t *table, keys []string, withVectors bool) (sqlstore.Rows, error) {
	t.locked = map[string]*stored{}
	return s.fetchEach(ctx, t, keys, withVectors, func(r *stored) { t.locked[r.Key] = r })
}

// fetchEach is Fetch, and also passes each row as it is stored to visit.
func (s *session) fetchEach(ctx context.Context, t *table, keys []string, withVectors bool, visit func(*stored)) (sqlstore.Rows, error) {
	found := sqlstore.Rows{}
	for _, key := range keys {
		rows, err := s.fetch(ctx, t, key, withVectors)
		if err != nil {
			return nil, err
		}
		found[key] = sqlstore.Map(rows, func(r stored) adapters.Record {
			visit(&r)
			return r.Record
		})
	}
	return found, nil
}
