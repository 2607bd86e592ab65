package residue

import (
	"encoding/binary"
	"math"
)

// Form is another way in which a store may write a vector. It appends to out what a sample would have of the numbers in data.
type Form func(out, data []byte) []byte

// Doubles is for vectors of float64.
func Doubles(out, data []byte) []byte {
	for ; len(data) >= 8; data = data[8:] {
		out = binary.LittleEndian.AppendUint32(out, math.Float32bits(float32(math.Float64frombits(binary.LittleEndian.Uint64(data)))))
	}
	return out
}

// Scaled is for vectors of float32 that were normalized, and so have none of their bytes. It gives a byte for each number:
// its sign, and which of the three before it are smaller in size.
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

// outline returns the start of a vector as Scaled gives it, if at least half of those numbers are not zero.
func outline(values []float32) []byte {
	const before = 3
	if values = values[:min(len(values), before+longest)]; len(values) < before || 2*count(values, 0) > len(values) {
		return nil
	}
	data, _ := binary.Append(nil, binary.LittleEndian, values) // they have a fixed size
	return Scaled(nil, data)[before:]
}
