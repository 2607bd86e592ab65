// Package residue searches a store's files for the bytes of erased records. It keeps only a few
// keyed digests of each record, and nothing readable. It depends on packages adapters and keyring,
// and never writes a file. See docs/stay-erased.md.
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

// For speed, the search hashes a window of a file only at every stride-th byte. A sample therefore
// has a tag (a short hash) for each of its first stride windows, one of which must line up with
// such a position. When a tag matches, a digest of the whole sample confirms the hit.
const (
	window   = 16
	stride   = 8
	shortest = window + stride - 1
	longest  = 48
	// compressedAbove is the size past which Postgres compresses a value.
	compressedAbove = 2000
	// block is the size of the pieces in which Neo4j stores a long value, in bytes.
	block = 120
)

// Sample is the fingerprint of 23 to 48 bytes of a record. It is stored in encoding/binary's
// format.
type Sample struct {
	Tags   [stride]uint32
	Digest uint64
	// Record is a short hash of the record's key, which groups the samples of one record.
	Record uint16
	Length uint8
	Vector bool
}

// Sampler makes samples under one key.
type Sampler struct {
	k0, k1 uint64
	digest func([]byte) keyring.Digest
}

// NewSampler returns a sampler for the casefile's digest key.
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

// Of returns a sample of the first bytes of run. It returns none if run is too short, or has too
// few different bytes to identify a record.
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

// Record returns samples of a record's longest sentences and of its vectors. For a redacted record,
// left is the record afterwards, and nothing that is still in left is sampled. Otherwise left is
// nil.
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
		// Also sample the start of the value, which is the only part whose compressed form is
		// predictable.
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

// unbroken handles a run that Neo4j would split across two blocks: it returns the longer piece. It
// returns nil for a run that fits in one block.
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

// plainRuns splits a value at the ends of sentences, and at characters that a store may escape.
func plainRuns(value []byte) (runs [][]byte) {
	const enough = 64 << 10
	for run := range bytes.FieldsFuncSeq(value[:min(len(value), enough)], func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == '<' || r == '>' || r == '&' }) {
		runs = append(runs, bytes.Split(run, []byte(". "))...)
	}
	return runs
}

// densest returns the 12 consecutive numbers of a vector with the fewest zeros, as little-endian
// float32. It returns nil if over half of them are zero.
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

// Compressed returns the first bytes of a value after Postgres's default compression (pglz), or nil
// if the value is too short to be compressed. In pglz, a byte of flags precedes every eight items.
// An item is a literal byte, or the distance and length of an earlier match of four or more bytes.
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

// Encode returns samples in their stored form. Two encodings can be concatenated.
func Encode(samples []Sample) []byte {
	encoded, _ := binary.Append([]byte{}, binary.LittleEndian, samples) // a Sample has a fixed size
	return encoded
}

// Decode returns the samples in the bytes that Encode wrote.
func Decode(encoded []byte) []Sample {
	samples := make([]Sample, len(encoded)/binary.Size(Sample{}))
	_, _ = binary.Decode(encoded, binary.LittleEndian, samples) // samples was sized to fit
	return samples
}
