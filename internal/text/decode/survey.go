package decode

import (
	"unicode/utf8"

	fastutf8 "github.com/segmentio/asm/utf8"
)

// trait is a set of flags that say which kinds of bytes a text contains. One pass collects them all, so that
// plain text can skip the decoders.
type trait uint8

const (
	controlByte trait = 1 << iota
	highByte
	escapeByte
	otherByte // not a base64 or hex character
	markByte  // may be part of markup or MIME
	longRun   // minRun base64 or hex characters in a row
)

var byteTraits = func() (t [256]trait) {
	for i := range t {
		switch c := byte(i); {
		case isAlnum(c) || c == '+' || c == '/' || c == '-' || c == '_':
		case c == '=':
			t[c] = markByte
		case c == '<' || c == '*' || c == '`' || c == '~' || c == '[':
			t[c] = otherByte | markByte
		case c >= utf8.RuneSelf:
			t[c] = otherByte | highByte
		case c == '\\' || c == '%' || c == '&':
			t[c] = otherByte | escapeByte
		case c < ' ' && (c < '\t' || c > '\r') && c != 0x1b:
			t[c] = otherByte | controlByte
		default:
			t[c] = otherByte
		}
	}
	return t
}()

// spread is byteTraits with each flag moved into its own byte of a uint64, so that survey can combine the
// flags of eight input bytes by shifting. A byte that ends a run also sets minRun bits, starting at bit
// runAt.
var spread = func() (t [256]uint64) {
	for c, traits := range byteTraits {
		for i := range runAt / 8 {
			t[c] |= uint64(traits>>i&1) << (8 * i)
		}
		if traits&otherByte != 0 {
			t[c] |= (1<<minRun - 1) << runAt
		}
	}
	return t
}()

const runAt = 40

// survey returns the traits of b. Every stored value passes through it, so it reads eight bytes at a time
// without branches. It finds runs with the shift-or algorithm.
func survey(b []byte) (traits trait) {
	const runEnds = 0xff << (minRun - 1)
	var all uint64
	run, broken := ^uint64(0), ^uint64(0)
	for t := &spread; len(b) >= 8; b = b[8:] {
		eight := t[b[0]]<<7 | t[b[1]]<<6 | t[b[2]]<<5 | t[b[3]]<<4 | t[b[4]]<<3 | t[b[5]]<<2 | t[b[6]]<<1 | t[b[7]]
		all |= eight
		run = run<<8 | eight>>runAt
		broken &= run
	}
	for _, c := range b {
		traits |= byteTraits[c]
		run = run<<1 | spread[c]>>runAt
		broken &= run
	}
	const low = 0x7f7f7f7f7f
	traits |= trait((all&low + low | all) >> 7 & 0x0101010101 * 0x0102040810 >> 32 & 0x1f) // pack each non-zero byte into one bit
	if broken&runEnds != runEnds {
		traits |= longRun
	}
	return traits
}

// IsUUID reports whether a text is a UUID with its dashes.
func IsUUID[T string | []byte](s T) bool {
	return len(s) == 36 && s[8] == '-' && s[13] == '-' && s[18] == '-' && s[23] == '-' &&
		allHex(four(s, 0), four(s, 4)) && allHex(four(s, 9), four(s, 14)) && allHex(four(s, 19), four(s, 24)) && allHex(four(s, 28), four(s, 32))
}

func four[T string | []byte](s T, i int) uint32 {
	return uint32(s[i]) | uint32(s[i+1])<<8 | uint32(s[i+2])<<16 | uint32(s[i+3])<<24
}

// allHex reports whether all eight bytes are hex digits. It compares them at once: adding 0x80-n to a byte
// sets its high bit exactly when the byte is at least n.
func allHex(a, b uint32) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	x := uint64(a) | uint64(b)<<32
	small := x | ones*0x20
	return ((x+ones*(0x80-'0'))&^(x+ones*(0x7f-'9'))|(small+ones*(0x80-'a'))&^(small+ones*(0x7f-'f')))&^x&highs == highs
}

// IsText reports whether b is UTF-8 with few control characters, and is not a Python pickle.
func IsText(b []byte) bool { return isText(b, survey(b)) && !isPickle(b) }

func isText(b []byte, traits trait) bool {
	if traits&highByte != 0 && !fastutf8.Valid(b) { // unicode/utf8 is twenty times slower on Russian text
		return false
	}
	if traits&controlByte == 0 {
		return true
	}
	controls := 0
	for _, c := range b {
		controls += int(byteTraits[c] & controlByte)
	}
	return controls*8 <= len(b)
}

func isAlnum(c byte) bool { return isDigit(c) || isLower(c|0x20) }
func isDigit(c byte) bool { return c-'0' < 10 }
func isLower(c byte) bool { return c-'a' < 26 }
func isHex(c byte) bool   { return isDigit(c) || (c|0x20)-'a' < 6 }
