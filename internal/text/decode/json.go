package decode

import "bytes"

// minNumber is the fewest digits that a JSON number needs to be searched. It is the length of a short phone
// number.
const minNumber = 7

// IsJSON reports whether b looks like JSON: it has only JSON tokens, starts with an object, list or string,
// and its brackets balance within MaxNesting. It is several times faster than json.Valid. It also accepts
// JSON lines and misplaced commas, which do not change the strings.
func IsJSON(b []byte) bool {
	i := 0
	for i < len(b) && b[i] <= ' ' {
		i++
	}
	if i == len(b) || b[i] != '{' && b[i] != '[' && b[i] != '"' {
		return false
	}
	if b[i] == '"' {
		end := StringEnd(b, i)
		return end > 0 && len(bytes.TrimSpace(b[end:])) == 0
	}
	depth, quoted := 0, false
	for ; i < len(b); i++ {
		switch c := b[i]; c {
		case '"':
			end := StringEnd(b, i)
			if end < 0 {
				return false
			}
			i, quoted = end-1, true
		case '{', '[':
			if depth++; depth > MaxNesting {
				return false
			}
		case '}', ']':
			depth--
		case ',', ':', ' ', '\n', '\r', '\t':
		case 't', 'n', 'f':
			word := literal(b[i:])
			if word == 0 {
				return false
			}
			i += word - 1
		default:
			if depth == 0 || !isNumeric(c) || c == '+' && b[i-1]|0x20 != 'e' {
				return false
			}
		}
	}
	return depth == 0 && (quoted || bytes.IndexByte(b, ',') >= 0 || bytes.IndexByte(b, ' ') < 0)
}

func isNumeric(c byte) bool {
	return isDigit(c) || c == '.' || c == '-' || c == '+' || c|0x20 == 'e'
}

func literal(b []byte) int {
	for _, word := range [...]string{"true", "false", "null"} {
		if len(b) >= len(word) && string(b[:len(word)]) == word {
			return len(word)
		}
	}
	return 0
}

// StringEnd returns the offset after the JSON string that opens at b[start], or -1.
func StringEnd(b []byte, start int) int {
	for i := start + 1; ; i++ {
		n := bytes.IndexByte(b[i:], '"')
		if n < 0 {
			return -1
		}
		i += n
		slashes := 0
		for b[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i + 1
		}
	}
}

// overNested reports whether IsJSON rejected b because it is nested too deeply.
func overNested(b []byte) bool {
	if len(b) <= MaxNesting || b[0] != '{' && b[0] != '[' {
		return false
	}
	depth := 0
	for _, c := range b {
		switch c {
		case '{', '[':
			if depth++; depth > MaxNesting {
				return true
			}
		case '}', ']':
			depth--
		}
	}
	return false
}

// Tokens calls visit with the bounds of each string of a JSON document, without its quotes, and
// of each long whole number.
func Tokens(doc []byte, visit func(start, end int)) {
	for i := 0; i < len(doc); i++ {
		switch start := i; {
		case doc[i] == '"':
			i = StringEnd(doc, i) - 1
			visit(start+1, i)
		case isDigit(doc[i]):
			whole := true
			for i+1 < len(doc) && isNumeric(doc[i+1]) {
				i++
				whole = whole && isDigit(doc[i])
			}
			if whole && i+1-start >= minNumber {
				visit(start, i+1)
			}
		}
	}
}

func (w *walker) json(doc []byte, layer int) {
	if w.document != nil {
		w.document(doc)
	}
	// seen caches the positions of recent strings by hash, so that repeats are skipped. In a small document
	// the cache costs more than it saves.
	const smallDocument = 1024
	var seen *[256]struct{ start, end int32 }
	if w.skipRepeats && len(doc) > smallDocument {
		seen = new([256]struct{ start, end int32 })
	}
	Tokens(doc, func(start, end int) {
		token := doc[start:end]
		if n := len(token); seen != nil && n > 0 {
			last := &seen[token[0]*31+token[n/2]*7+token[n-1]+byte(n)*67] //nolint:gosec // any hash will do
			if bytes.Equal(doc[last.start:last.end], token) {
				return
			}
			last.start, last.end = int32(start), int32(end) //nolint:gosec // a value is far smaller than 2 GB
		}
		if bytes.IndexByte(token, '\\') < 0 {
			w.value(token, layer+1)
			return
		}
		buf := scratch.Get().(*[]byte)
		u := unescaper{json: true, out: (*buf)[:0]}
		u.run(token)
		*buf = u.out
		w.value(u.out, layer+1)
		scratch.Put(buf)
	})
}
