// Package residue looks for the bytes of erased records in a store's files. It keeps a few keyed digests of each record,
// and nothing that can be read. It depends on adapters and keyring, and only ever reads files. docs/purge.md has the method.
package residue

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/keyring"
)

// The search hashes only every stride-th window of a file. So a sample has a tag for each of its first stride
// windows, of which one must lie at such a place. A digest of the whole sample then confirms a hit.
const (
	window   = 16
	stride   = 8
	shortest = window + stride - 1
	longest  = 48
	// compressedAbove is the size past which Postgres compresses a value.
	compressedAbove = 2000
	// block is how many bytes of a value Neo4j writes in one piece.
	block = 120
)

// Sample stands for a run of 23 to 48 bytes of a record. It is stored as encoding/binary writes it.
type Sample struct {
	Tags   [stride]uint32
	Digest uint64
	// Record is the same for the samples of one record.
	Record uint16
	Length uint8
	Vector bool
}

// Sampler makes samples under one key.
type Sampler struct {
	k0, k1 uint64
	digest func([]byte) keyring.Digest
}

// NewSampler takes the casefile's key for digests.
func NewSampler(key keyring.Key) Sampler {
	key = key.Derive("residue")
	return Sampler{binary.LittleEndian.Uint64(key), binary.LittleEndian.Uint64(key[8:]), key.Quick()}
}

func (s Sampler) tag(w []byte) uint32 {
	high, low := bits.Mul64(binary.LittleEndian.Uint64(w)^s.k0, binary.LittleEndian.Uint64(w[8:window])^s.k1)
	return uint32((high ^ low) >> 32)
}

func (s Sampler) sum(run []byte) uint64 {
	digest := s.digest(run)
	return binary.LittleEndian.Uint64(digest[:])
}

// Of returns a sample of the start of some bytes, or none if they are too short or too plain to tell one record from another.
func (s Sampler) Of(run []byte) []Sample {
	run = run[:min(len(run), longest)]
	if len(run) < shortest || len(slices.Compact(slices.Sorted(slices.Values(run[:shortest])))) < stride {
		return nil
	}
	sample := Sample{Digest: s.sum(run), Length: uint8(len(run))}
	for i := range sample.Tags {
		sample.Tags[i] = s.tag(run[i:])
	}
	return []Sample{sample}
}

// Record returns samples of a record's longest sentences and of its vectors. If only a part of the record goes,
// left is what stays, with the vectors that stay.
func (s Sampler) Record(r, left *adapters.Record) (all []Sample) {
	const sentences = 2
	var runs, starts [][]byte
	for _, f := range r.Fields {
		if f.Kind == adapters.Scalar || f.Fixed {
			continue
		}
		plain := slices.DeleteFunc(plainRuns(f.Value), func(run []byte) bool {
			return len(run) < shortest || len(bytes.Trim(run, "0123456789abcdef-:+.TZ ")) == 0 ||
				left != nil && slices.ContainsFunc(left.Fields, func(f adapters.Field) bool { return bytes.Contains(f.Value, run[max(0, len(run)-longest):]) })
		})
		// Compression leaves only the start of a value as it was, or in a form that can be foreseen.
		if len(plain) > 0 && len(f.Value) > longest && bytes.HasPrefix(f.Value, plain[0]) && (left == nil || !hasPrefix(left, f.Name, f.Value[:shortest])) {
			starts = append(starts, plain[0][:shortest], Compressed(f.Value))
		}
		runs = append(runs, plain...)
	}
	slices.SortStableFunc(runs, func(a, b []byte) int { return len(b) - len(a) })
	for _, run := range runs[:min(len(runs), sentences)] {
		run = run[max(0, len(run)-longest):]
		all = append(append(all, s.Of(run)...), s.Of(unbroken(r, run))...)
	}
	for _, start := range starts[:min(len(starts), 2*sentences)] {
		all = append(all, s.Of(start)...)
	}
	for _, v := range r.Vectors {
		if left == nil || !slices.ContainsFunc(left.Vectors, func(kept adapters.Vector) bool { return slices.Equal(kept.Values, v.Values) }) {
			for _, sample := range append(s.Of(densest(v.Values)), s.Of(outline(v.Values))...) {
				sample.Vector = true
				all = append(all, sample)
			}
		}
	}
	for i := range all {
		all[i].Record = uint16(s.sum([]byte(r.Key)))
	}
	return all
}

// unbroken returns the longer part of a run that lies across two blocks of its value, and nothing for one that does not.
func unbroken(r *adapters.Record, run []byte) []byte {
	for _, f := range r.Fields {
		if at := bytes.Index(f.Value, run); at >= 0 && at%block+len(run) > block {
			cut := block - at%block
			if 2*cut > len(run) {
				return run[:cut]
			}
			return run[cut:]
		}
	}
	return nil
}

func hasPrefix(r *adapters.Record, name string, prefix []byte) bool {
	f := r.Field(name)
	return f != nil && bytes.HasPrefix(f.Value, prefix)
}

// plainRuns divides a value at the ends of sentences, and at each character that some store writes as an escape.
func plainRuns(value []byte) (runs [][]byte) {
	const enough = 64 << 10
	for run := range bytes.FieldsFuncSeq(value[:min(len(value), enough)], func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == '<' || r == '>' || r == '&' }) {
		runs = append(runs, bytes.Split(run, []byte(". "))...)
	}
	return runs
}

// densest returns the stretch of a vector that has the fewest zeros, as little-endian float32, if at least half are not zero.
func densest(values []float32) (run []byte) {
	const n = longest / 4
	best, most := 0, n/2-1
	for i := 0; i+n <= len(values) && most < n; i++ {
		if set := n - count(values[i:i+n], 0); set > most && values[i] != 0 {
			best, most = i, set
		}
	}
	for i := best; most >= n/2 && i < best+n; i++ {
		run = binary.LittleEndian.AppendUint32(run, math.Float32bits(values[i]))
	}
	return run
}

func count(values []float32, of float32) (n int) {
	for _, v := range values {
		if v == of {
			n++
		}
	}
	return n
}

// Compressed returns how a value starts once Postgres has compressed it in its default way, if it is long enough for that.
// Each eight items follow a
// byte of flags. An item is one plain byte, or the distance and the length of the longest earlier run of four or more like bytes.
func Compressed(value []byte) (out []byte) {
	const longestMatch = 273
	flags := 0
	for at, item := 0, 0; len(value) > compressedAbove && (item%8 != 0 || len(out) < longest); item++ {
		if item%8 == 0 {
			flags, out = len(out), append(out, 0)
		}
		distance, length := 0, 3
		for from := at - 1; from >= 0; from-- {
			n := 0
			for n < longestMatch && at+n < len(value) && value[from+n] == value[at+n] {
				n++
			}
			if n > length {
				distance, length = at-from, n
			}
		}
		switch {
		case at == len(value):
			return out
		case distance == 0:
			out, at = append(out, value[at]), at+1
			continue
		case length > 17:
			out = append(out, byte(distance>>8<<4|0x0f), byte(distance), byte(length-18))
		default:
			out = append(out, byte(distance>>8<<4|(length-3)), byte(distance))
		}
		out[flags] |= 1 << (item % 8)
		at += length
	}
	return out
}

// Encode returns samples as they are stored. Encodings can be joined.
func Encode(samples []Sample) []byte {
	encoded, _ := binary.Append([]byte{}, binary.LittleEndian, samples) // a Sample has a fixed size
	return encoded
}

// Decode undoes Encode.
func Decode(encoded []byte) []Sample {
	samples := make([]Sample, len(encoded)/binary.Size(Sample{}))
	_, _ = binary.Decode(encoded, binary.LittleEndian, samples) // they fit
	return samples
}
