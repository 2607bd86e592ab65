package residue

import (
	"encoding/binary"
	"math"
)

// Form converts file data that may hold vectors in another number format. It appends to out the
// bytes that a sample of those numbers would have.
type Form func(out, data []byte) []byte

// Doubles is the Form for a store that writes vectors as float64. It converts them to float32.
func Doubles(out, data []byte) []byte {
	for ; len(data) >= 8; data = data[8:] {
		out = binary.LittleEndian.AppendUint32(out, math.Float32bits(float32(math.Float64frombits(binary.LittleEndian.Uint64(data)))))
	}
	return out
}

// Scaled is the Form for a store that normalizes its float32 vectors, which changes all their
// bytes. It gives one byte for each number, with what scaling does not change: the sign, and which
// of the three previous numbers are smaller in magnitude.
func Scaled(out, data []byte) []byte {
	var a, b, c uint32
	for ; len(data) >= 4; data = data[4:] {
		number := binary.LittleEndian.Uint32(data)
		size := number &^ (1 << 31)
		out = append(out, byte(number>>31|(a-size)>>31<<1|(b-size)>>31<<2|(c-size)>>31<<3))
		a, b, c = size, a, b
	}
	return out
}

// outline returns the start of a vector in the Scaled form, or nil if over half of it is zeros.
func outline(values []float32) []byte {
	const before = 3
	if values = values[:min(len(values), before+longest)]; len(values) < before || 2*count(values, 0) > len(values) {
		return nil
	}
	data, _ := binary.Append(nil, binary.LittleEndian, values) // float32 values always encode
	return Scaled(nil, data)[before:]
}
