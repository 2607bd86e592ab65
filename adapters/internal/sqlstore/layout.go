package sqlstore

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"unrecall/adapters"
)

// TooLarge, followed by 32 characters of a digest, is what a server sends in place of a value over adapters.MaxValue.
const TooLarge = "\x01too large\x01"

// Layout is a select list, and turns the raw values of its rows into records. It reuses one record, and copies no value.
type Layout struct {
	// Formats has an entry for each selected value: 1 to receive it as raw bytes, 0 to receive it as text.
	Formats []int16

	table    *Table
	list     []string
	fields   []adapters.Field // the fields, which come first in a row
	key      []int            // the index in a row of each key column
	vectors  []*Column        // the vector columns, which come last in a row
	keyParts []string         // the key of the row that was decoded last
	record   adapters.Record
}

func (l *Layout) add(sql string, raw bool) int {
	l.list, l.Formats = append(l.list, sql), append(l.Formats, 0)
	if raw {
		l.Formats[len(l.list)-1] = 1
	}
	return len(l.list) - 1
}

// AddField adds a column's field, as given by an expression.
func (l *Layout) AddField(c *Column, sql string) {
	l.add(sql, c.Kind == adapters.Binary)
	l.fields = append(l.fields, c.Field)
}

// Layout returns the layout of the table's records.
func (t *Table) Layout(withVectors bool) *Layout {
	l := &Layout{table: t}
	owners := Map(t.Collection.Owner, func(path string) *Column {
		c, _ := t.ColumnAt(path)
		return c
	})
	for _, c := range t.Columns {
		switch {
		case c.Vector:
		case slices.Contains(t.Key, c):
			l.AddField(c, c.Whole)
		case !c.Generated || slices.Contains(owners, c): // a generated column only repeats others, and as a field it would block rewrites
			l.AddField(c, c.Bounded)
		}
	}
	l.addKey()
	for _, c := range t.Columns {
		if c.Vector && withVectors {
			l.add(c.SQL, c.Kind == adapters.Binary)
			l.vectors = append(l.vectors, c)
		}
	}
	return l
}

// KeyLayout returns the layout of records that have a key and one field.
func (t *Table) KeyLayout(c *Column) *Layout {
	l := &Layout{table: t}
	l.AddField(c, c.SQL)
	l.addKey()
	return l
}

// addKey adds the key's parts, except those that a field already gives as text.
func (l *Layout) addKey() {
	t := l.table
	for _, c := range t.Key {
		i := slices.Index(l.list, c.KeyText)
		if i < 0 || c.Kind == adapters.Binary {
			i = l.add(c.KeyText, false)
		}
		l.key = append(l.key, i)
	}
	if t.Key == nil {
		l.key = []int{l.add(t.Digest, false)}
	}
}

// Select is the SELECT clause, with a space after it.
func (l *Layout) Select() string { return "SELECT " + strings.Join(l.list, ", ") + " " }

// Visitor returns a function that decodes a row and passes its record to visit.
func (l *Layout) Visitor(visit func(*adapters.Record) error) func(values [][]byte) error {
	return func(values [][]byte) error {
		if err := l.decode(values); err != nil {
			return err
		}
		return FromCaller(visit(&l.record))
	}
}

// Add keeps a copy of a record.
func (rows Rows) Add(r *adapters.Record) error {
	rows[r.Key] = append(rows[r.Key], r.Clone())
	return nil
}

func (l *Layout) decode(values [][]byte) error {
	r := &l.record
	r.Fields, r.Vectors, l.keyParts = r.Fields[:0], nil, l.keyParts[:0]
	for i := range l.fields {
		if value := values[i]; len(value) == len(TooLarge)+32 && string(value[:len(TooLarge)]) == TooLarge {
			r.Fields = append(r.Fields, adapters.Unread(l.fields[i].Name, string(value)))
		} else if value != nil {
			r.Fields = append(r.Fields, l.fields[i])
			r.Fields[len(r.Fields)-1].Value = value
		}
	}
	for _, i := range l.key {
		if values[i] == nil {
			return l.table.BadKey()
		}
		l.keyParts = append(l.keyParts, string(values[i]))
	}
	if l.key != nil {
		r.Key = adapters.JoinKey(l.keyParts)
	}
	for i, value := range values[len(values)-len(l.vectors):] {
		c, parse := l.vectors[i], ParseList
		if c.Kind == adapters.Binary {
			parse = Unpack
		}
		if numbers, ok := parse(value); !ok {
			return l.table.BadVector(c)
		} else if len(numbers) > 0 {
			r.Vectors = append(r.Vectors, adapters.Vector{Name: c.Name, Values: numbers, Auto: c.Generated})
		}
	}
	return nil
}

// BadVector is the fault for a value that cannot be read as a vector.
func (t *Table) BadVector(c *Column) error {
	return adapters.Faultf(adapters.Unsupported, nil, "%s of %s does not hold a vector of at most %d numbers; correct the collection's vector column", c.Name, t.Name, maxDimensions)
}

// Pack writes a vector as little-endian 32-bit floats.
func Pack(numbers []float32) []byte {
	packed, _ := binary.Append([]byte{}, binary.LittleEndian, numbers) // floats always encode
	return packed
}

// Unpack decodes the bytes that Pack wrote back into a vector.
func Unpack(packed []byte) ([]float32, bool) {
	numbers := make([]float32, len(packed)/4)
	_, err := binary.Decode(packed, binary.LittleEndian, numbers)
	return numbers, err == nil && len(packed)%4 == 0
}

// FormatNumber writes one number of a vector.
func FormatNumber(number float32) string { return strconv.FormatFloat(float64(number), 'g', -1, 32) }

// maxDimensions bounds a sparse vector, which is returned with all its zeros.
const maxDimensions = 1 << 20

// ParseList reads a vector that is written as [1,2], as {1,2}, or sparsely as {2:5}/3.
func ParseList(value []byte) (numbers []float32, ok bool) {
	text, dimensions, sparse := strings.Cut(string(value), "/")
	if sparse {
		n, err := strconv.Atoi(dimensions)
		if err != nil || n < 0 || n > maxDimensions {
			return nil, false
		}
		numbers = make([]float32, n)
	}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`[]{},"`, r) }) {
		if strings.EqualFold(item, "null") {
			continue
		}
		position := len(numbers) + 1
		if sparse {
			index, rest, _ := strings.Cut(item, ":")
			position, _ = strconv.Atoi(index) // on an error the position is 0, which is rejected below
			item = rest
		} else {
			numbers = append(numbers, 0)
		}
		number, err := strconv.ParseFloat(item, 32)
		if err != nil || position < 1 || position > len(numbers) {
			return nil, false
		}
		numbers[position-1] = float32(number)
	}
	return numbers, true
}
