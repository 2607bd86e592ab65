package decode

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// A Python pickle is a program of opcodes. This file only steps through the opcodes to find the strings.
// Pickle libraries do not fit, because they build the objects and fail on unknown classes.
const (
	bareOps  = "(012NQRabd}el]ost)u\x81\x85\x86\x87\x88\x89\x8f\x90\x91\x92\x93\x94\x97\x98"
	lineOps  = "FILPSVgp"
	twoLines = "ci"
	stop     = '.'
)

// operands gives the number of bytes that follow each opcode. If counted is true, those bytes hold the length
// of a payload.
var operands = map[byte]struct {
	size            int
	counted, number bool
}{
	'K': {size: 1}, 'h': {size: 1}, 'q': {size: 1}, 0x80: {size: 1}, 0x82: {size: 1}, 'M': {size: 2}, 0x83: {size: 2},
	'J': {size: 4}, 'j': {size: 4}, 'r': {size: 4}, 0x84: {size: 4}, 'G': {size: 8}, 0x95: {size: 8},
	'U': {1, true, false}, 'C': {1, true, false}, 0x8c: {1, true, false}, 'T': {4, true, false}, 'X': {4, true, false}, 'B': {4, true, false},
	0x8d: {8, true, false}, 0x8e: {8, true, false}, 0x96: {8, true, false}, 0x8a: {1, true, true}, 0x8b: {4, true, true},
}

// isPickle reports whether b is exactly one pickle, of any protocol.
func isPickle(b []byte) bool {
	const newestProtocol = 5
	if len(b) < 4 || b[len(b)-1] != stop {
		return false
	}
	if b[0] == 0x80 {
		return b[1] >= 2 && b[1] <= newestProtocol && eachPickled(b, func(byte, []byte) {})
	}
	// Protocols 0 and 1 have no header, but they label the first object with a memo opcode such as "p0".
	return strings.IndexByte("(cVSXU]}", b[0]) >= 0 && (bytes.IndexByte(b, '\n') > 0 || bytes.IndexByte(b, 0) > 0) && (bytes.Contains(b, []byte("p0\n")) || bytes.Contains(b, []byte("p1\n")) || bytes.Contains(b, []byte("q\x00"))) &&
		eachPickled(b, func(byte, []byte) {})
}

// eachPickled visits the strings and bytes of a pickle, and reports whether it is well formed.
func eachPickled(b []byte, visit func(op byte, payload []byte)) bool {
	for len(b) > 0 {
		op := b[0]
		b = b[1:]
		operand, sized := operands[op]
		switch {
		case op == stop:
			return len(b) == 0
		case strings.IndexByte(bareOps, op) >= 0:
		case strings.IndexByte(lineOps+twoLines, op) >= 0:
			line, rest, ok := bytes.Cut(b, []byte("\n"))
			if ok && strings.IndexByte(twoLines, op) >= 0 {
				_, rest, ok = bytes.Cut(rest, []byte("\n"))
			}
			if b = rest; !ok {
				return false
			}
			if op == 'S' || op == 'V' {
				visit(op, line)
			}
		case !sized || len(b) < operand.size:
			return false
		default:
			var length uint64
			for i := operand.size - 1; operand.counted && i >= 0; i-- {
				length = length<<8 | uint64(b[i])
			}
			if b = b[operand.size:]; length > uint64(len(b)) {
				return false
			}
			if operand.counted && !operand.number {
				visit(op, b[:length])
			}
			b = b[length:]
		}
	}
	return false
}

func (w *walker) pickle(b []byte, layer int) {
	eachPickled(b, func(op byte, payload []byte) {
		if op == 'V' { // opcode V holds Latin-1 text, with \u escapes for other characters
			var text []byte
			for _, c := range payload {
				text = utf8.AppendRune(text, rune(c))
			}
			payload = text
		}
		w.payload(payload, layer+1)
	})
}
