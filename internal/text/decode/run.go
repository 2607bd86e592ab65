package decode

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"math/bits"
	"mime"
)

// The fewest characters that are tried as base64 or hex. Shorter runs are mostly words.
const (
	minRun    = 12 // inside a text
	minWhole  = 8  // as a whole value
	minHexRun = 14 // inside a text: longer than the last group of a UUID
)

// Run is a piece of base64 or hex inside a text.
type Run struct {
	Start, End int
	Data       []byte
	base64     *base64.Encoding // nil for hex
	header     bool             // the run is an encoded mail header, such as =?utf-8?Q?Zo=C3=AB?=
}

// Encode writes data the way the run was written.
func (r Run) Encode(data []byte) string {
	if r.header {
		return mime.QEncoding.Encode("utf-8", string(data))
	}
	if r.base64 == nil {
		return hex.EncodeToString(data)
	}
	return r.base64.EncodeToString(data)
}

// Runs returns the pieces of text that are base64, hex or encoded mail headers, and decode to something
// readable.
func Runs(text []byte) (runs []Run) {
	runs = wordRuns(text)
	eachRun(text, new([]byte), func(run Run) bool {
		w := walker{visit: func([]byte, bool) {}}
		if _, guessed := western(run.Data); !guessed && !w.known(run.Data, 1) {
			return false
		}
		run.Data = bytes.Clone(run.Data)
		runs = append(runs, run)
		return true
	})
	return runs
}

// looksEncrypted reports whether a value that is all base64 is probably ciphertext, and not a hash, token or
// filler.
func (r Run) looksEncrypted(text []byte) bool {
	return r.base64 != nil && len(r.Data) > maxDigest && bytes.ContainsAny(text, "0123456789") &&
		(len(text)%4 == 0 || text[len(text)-1] == '=')
}

// eachRun calls take with every piece of text that decodes as base64 or hex, using buf for the data. If take
// returns false, the piece is split at /, _ and - and tried again, because a path or key prefix may be
// attached.
func eachRun(text []byte, buf *[]byte, take func(Run) bool) {
	try := func(start, end int) bool {
		if end-start < minRun && (end-start < minWhole || end-start < len(text)) {
			return false
		}
		run, ok := decodeRun(text, start, end, buf)
		return ok && take(run)
	}
	for i := 0; i < len(text); {
		if len(text) >= minRun {
			i = nextRun(text, i)
		}
		start := i
		i = runEnd(text, i)
		if i-start >= minWhole && !IsUUID(text[start:i]) && !try(start, i) {
			piece, first := start, true
			for j := start; j < i; j++ {
				if c := text[j]; c != '/' && c != '_' && c != '-' {
					continue
				}
				if first && try(j+1, i) {
					piece = start
					break
				}
				try(piece, j)
				piece, first = j+1, false
			}
			if piece > start {
				try(piece, i)
			}
		}
		i = max(i, start+1)
	}
}

// nextRun returns the first offset at or after i where minRun base64 or hex characters start, or len(text).
func nextRun(text []byte, i int) int {
	// Use the same branch-free method as survey. Words end at random, so a branch per byte would be
	// mispredicted.
	run := ^uint64(0)
	for t := &spread; i+8 <= len(text); i += 8 {
		b := text[i : i+8]
		run = run<<8 | (t[b[0]]<<7|t[b[1]]<<6|t[b[2]]<<5|t[b[3]]<<4|t[b[4]]<<3|t[b[5]]<<2|t[b[6]]<<1|t[b[7]])>>runAt
		if ends := ^uint8(run >> (minRun - 1)); ends != 0 {
			return i + bits.LeadingZeros8(ends) + 1 - minRun
		}
	}
	for ; i < len(text); i++ {
		if run = run<<1 | spread[text[i]]>>runAt; run>>(minRun-1)&1 == 0 {
			return i + 1 - minRun
		}
	}
	return len(text)
}

// runEnd returns the end of the run that starts at i, including PEM or MIME line breaks and = padding.
func runEnd(text []byte, i int) int {
	for {
		line := i
		for i < len(text) && byteTraits[text[i]] == 0 {
			i++
		}
		next := i
		if next < len(text) && text[next] == '\r' {
			next++
		}
		if width := i - line; width < 60 || width > 80 || width%4 != 0 || next+1 >= len(text) || text[next] != '\n' || byteTraits[text[next+1]]&otherByte != 0 {
			break
		}
		i = next + 1
	}
	for i < len(text) && text[i] == '=' {
		i++
	}
	return i
}

const (
	hasUpper = 1 << iota
	hasLower
	hasNonHex
	hasURLSign
)

var alphabet = func() (t [256]uint8) {
	for i := range t {
		c := byte(i)
		switch {
		case isLower(c):
			t[c] = hasLower
		case isLower(c | 0x20):
			t[c] = hasUpper
		case c == '-' || c == '_':
			t[c] = hasURLSign
		}
		if !isHex(c) {
			t[c] |= hasNonHex
		}
	}
	return t
}()

func decodeRun(text []byte, start, end int, buf *[]byte) (Run, bool) {
	whole := end-start == len(text)
	if text[start+1] == 'x' && text[start] == '0' {
		start += 2
	} else if text[start] == 'x' && start > 0 && text[start-1] == '\\' { // skip the x of Postgres's \x prefix for bytea
		start++
	}
	src := text[start:end]
	var has uint8
	for _, c := range src {
		has |= alphabet[c]
	}
	run := Run{Start: start, End: end}
	var err error
	switch padded := src[len(src)-1] == '=' || len(src)%4 == 0; {
	case has&hasNonHex == 0:
		if len(src)%2 != 0 || len(src) < minHexRun && !whole {
			return run, false
		}
		*buf, err = hex.AppendDecode((*buf)[:0], src)
		run.Data = *buf
		return run, err == nil
	case has&hasUpper == 0 || has&hasLower == 0:
		return run, false
	case has&hasURLSign != 0 && padded:
		run.base64 = base64.URLEncoding
	case has&hasURLSign != 0:
		run.base64 = base64.RawURLEncoding
	case padded:
		run.base64 = base64.StdEncoding
	default:
		run.base64 = base64.RawStdEncoding
	}
	// Ignore the padding instead of checking it: in a query string, the = may belong to the text that
	// follows.
	raw := base64.RawStdEncoding
	if has&hasURLSign != 0 {
		raw = base64.RawURLEncoding
	}
	*buf, err = raw.AppendDecode((*buf)[:0], bytes.TrimRight(src, "="))
	run.Data = *buf
	return run, err == nil
}
