package mongodb

import (
	"math"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// shortestVector is the length from which a list of fractions counts as a vector, even if the config does not name it.
const shortestVector = 32

// isVector reports whether a value at the top of a document is an embedding.
func (c *collection) isVector(name []byte, v bson.RawValue) bool {
	if v.Type != bson.TypeArray {
		subtype, _, _ := v.BinaryOK()
		return subtype == bson.TypeBinaryVector
	}
	length, fractions := 0, false
	for _, number := range elements(v.Value) {
		value, ok := number.AsFloat64OK()
		if !ok {
			return false
		}
		length, fractions = length+1, fractions || value != math.Trunc(value)
	}
	return length >= shortestVector && fractions || length > 0 && slices.Contains(c.entry.Vectors, string(name))
}

// vectorValues reads a value that isVector accepts. A binary vector of single bits gives its bytes.
func vectorValues(v bson.RawValue) (values []float32) {
	subtype, data, isBinary := v.BinaryOK()
	if !isBinary {
		for _, number := range elements(v.Value) {
			values = append(values, float32(number.AsFloat64()))
		}
		return values
	}
	if vector, err := bson.NewVectorFromBinary(bson.Binary{Subtype: subtype, Data: data}); err == nil && vector.Type() == bson.Float32Vector {
		return vector.Float32()
	}
	for _, b := range data[min(len(data), 2):] { // skip the first two bytes, which give the type and the padding
		values = append(values, float32(int8(b)))
	}
	return values
}

// encodeVector writes new values in the form of the old vector. It cannot quantize them as the app did.
func encodeVector(old bson.RawValue, values []float32) (vector any, ok bool) {
	if len(values) != len(vectorValues(old)) {
		return nil, false
	}
	if _, data, isBinary := old.BinaryOK(); isBinary {
		return bson.NewVector(values).Binary(), len(data) > 0 && data[0] == bson.Float32Vector
	}
	return values, true
}
