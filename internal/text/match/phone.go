package match

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	minPhoneDigits = 7
	maxPhoneDigits = 17 // E.164's fifteen digits, plus the prefix 00
	// minBarePhone is the fewest digits that make a certain match when the number has no phone formatting.
	minBarePhone = 9
)

// phone is a number without its formatting and its dialling prefixes.
type phone struct {
	country  string // empty if it was not given
	national string
}

type phoneNeedle struct {
	needle
	phone
}

func parsePhone(s string) (p phone, ok bool) {
	s = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(s)), "tel:")
	if i := strings.IndexAny(s, "ex#;"); i > 0 { // drop an extension such as x123
		s = s[:i]
	}
	digits := []byte(plain(s))
	if len(digits) < minPhoneDigits || len(digits) > maxPhoneDigits || bytes.ContainsFunc(digits, func(r rune) bool { return r < '0' || r > '9' }) {
		return p, false
	}
	country, national := splitPhone(digits, strings.Contains(s[:leadingSigns(s)], "+"))
	return phone{string(country), string(national)}, len(national) >= minPhoneDigits-1
}

func splitPhone(digits []byte, plus bool) (country, national []byte) {
	switch {
	case plus, len(digits) == 11 && digits[0] == '1':
	case digits[0] == '0' && digits[1] == '0':
		digits = digits[2:]
	case len(digits) > 12 && string(digits[:3]) == "011":
		digits = digits[3:]
	default:
		return nil, bytes.TrimLeft(digits, "0")
	}
	// Country codes have three digits, except 1, 7 and the ones listed here (ITU-T E.164).
	const twoDigits = "20 27 30 31 32 33 34 36 39 40 41 43 44 45 46 47 48 49 51 52 53 54 55 56 57 58 60 61 62 63 64 65 66 81 82 84 86 90 91 92 93 94 95 98"
	n := 3
	if digits[0] == '1' || digits[0] == '7' {
		n = 1
	} else if strings.Contains(twoDigits, string(digits[:2])) {
		n = 2
	}
	return digits[:n], bytes.TrimLeft(digits[n:], "0")
}

// spellings returns the number's digits without and with the country code.
func (p phone) spellings() []string {
	if p.country == "" {
		return []string{p.national}
	}
	return []string{p.national, p.country + p.national}
}

func addPhones(to map[string][]phoneNeedle, p Party, party int) {
	for _, s := range p.Phones {
		if number, ok := parsePhone(s); ok {
			n := phoneNeedle{needle{shape: phoneShape, text: s, why: whyPhone, party: party}, number}
			for _, digits := range number.spellings() {
				to[digits] = append(to[digits], n)
			}
		}
	}
}

func isPhoneSign(r rune) bool {
	return strings.ContainsRune(" .-/()\u00a0\u202f\u2009（）", r) || r > utf8.RuneSelf && unicode.Is(unicode.Pd, r)
}

// number is a piece of text that may be a phone number.
type number struct {
	start, end int
	digits     [maxPhoneDigits]byte
	n          int
	plus       bool
}

// roomForPhone quickly rules out most numbers: those with a letter, comma or colon in their first few bytes.
func roomForPhone(s string) bool {
	if len(s) < minPhoneDigits {
		return false
	}
	for i := range minPhoneDigits {
		if c := s[i]; c > '9' && c < utf8.RuneSelf || c == ',' || c == '"' {
			return false
		}
	}
	return true
}

// unbroken reports whether s starts with enough digits in a row to be a phone number even next to other
// numbers, as in wa-1-447700900461.
func unbroken(s string) bool {
	const fewest = 10
	return len(s) >= fewest && strings.Trim(s[:fewest], "0123456789") == ""
}

// amidNumbers reports whether a hyphen joins text[start:end] to another number.
func amidNumbers(text string, start, end int) bool {
	return start > 1 && text[start-1] == '-' && classBefore(text, start-1) == digit || end+1 < len(text) && text[end] == '-' && classAt(text, end+1) == digit
}

// numberAt starts reading a number at the digit text[i]. ok is false if that digit is in the middle of a
// number.
func numberAt(text string, i int) (n number, ok bool) {
	if !roomForPhone(text[i:]) || i > 1 && (text[i-1] == '-' && !unbroken(text[i:]) || text[i-1] == '.') && classBefore(text, i-1) == digit {
		return n, false
	}
	n.start, n.end = i, i
	if i > 0 && text[i-1] == '+' {
		n.start, n.plus = i-1, true
	}
	if n.start > 0 && text[n.start-1] == '(' && strings.Contains(text[i:min(len(text), i+7)], ")") {
		n.start--
	}
	// Skip digits that follow a country code such as "+44 ". They were already read together with the code.
	if before := strings.TrimRight(text[max(0, i-6):i], " ("); !n.plus {
		if code := strings.TrimRight(before, "0123456789"); len(code) < len(before) && strings.HasSuffix(code, "+") {
			return n, false
		}
	}
	return n, true
}

// next reads more groups of digits, up to the next place where the number may end.
func (n *number) next(text string) bool {
	const widestGap = 3
	for i, signs := n.end, 0; i < len(text) && signs <= widestGap; {
		r, size := utf8.DecodeRuneInString(text[i:])
		i += size
		g := glyphOf(r)
		if g.class != digit {
			if signs++; !isPhoneSign(r) {
				return false
			}
			continue
		}
		if n.n == len(n.digits) || len(g.fold) != 1 {
			return false
		}
		n.digits[n.n], n.end, signs = g.fold[0], i, 0
		n.n++
		if n.n < minPhoneDigits || inWord(classAt(text, i)) && text[i] != 'x' || classAt(text, i) == digit {
			continue
		}
		if i+1 >= len(text) || text[i] != '-' && text[i] != '.' || classAt(text, i+1) != digit || text[i] == '-' && i-n.start <= n.n+1 && unbroken(text[i-n.n:]) {
			return true
		}
	}
	return false
}

func probePhones(phones map[string][]phoneNeedle, text string, start int, yield func(hit) bool) bool {
	n, ok := numberAt(text, start)
	for ok && n.next(text) {
		country, national := splitPhone(n.digits[:n.n], n.plus)
		found := phones[string(national)]
		for i := range found {
			p := &found[i]
			agree := len(country) == 0 || p.national == string(national) && (p.country == "" || p.country == string(country))
			if agree && !yield(hit{n.start, n.end, &p.needle}) {
				return false
			}
		}
	}
	return true
}
