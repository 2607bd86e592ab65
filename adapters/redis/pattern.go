package redis

import (
	"strings"
	"unicode/utf8"

	"unrecall/adapters"
)

// pattern is a glob as Redis writes them. It works on bytes, since keys need not be text.
type pattern struct {
	text  string
	steps []step
	// filter is the MATCH argument for SCAN. It has ? in place of each class such as [a-z], so it never matches fewer
	// keys than the pattern.
	filter string
}

// step is the set of bytes that one position of a pattern accepts. A nil step is a *.
type step *[256]bool

func parsePattern(text string) (pattern, error) {
	p := pattern{text: text}
	invalid := adapters.Faultf(adapters.Failed, nil, `the key pattern %q is empty, or ends in an open [ or \; put a \ before one that stands for itself`, text)
	for i := 0; i < len(text); i++ {
		s, filter := step(new([256]bool)), "?"
		switch text[i] {
		case '*':
			if strings.HasSuffix(p.filter, "*") && p.steps[len(p.steps)-1] == nil {
				continue
			}
			s, filter = nil, "*"
		case '?':
			invert(s)
		case '[':
			i = parseClass(text, i+1, s)
		case '\\':
			i++
			fallthrough
		default:
			if i < len(text) {
				s[text[i]], filter = true, escapes.Replace(text[i:i+1])
			}
		}
		if i >= len(text) {
			return p, invalid
		}
		p.steps, p.filter = append(p.steps, s), p.filter+filter
	}
	if text == "" {
		return p, invalid
	}
	return p, nil
}

// parseClass reads a class such as [a-z] into s, starting after the [. It returns the index of the ].
func parseClass(text string, i int, s step) int {
	if strings.HasPrefix(text[i:], "^") {
		defer invert(s)
		i++
	}
	for ; i < len(text) && text[i] != ']'; i++ {
		low, high := text[i], text[i]
		if low == '\\' && i+1 < len(text) {
			i++
			low, high = text[i], text[i]
		} else if i+2 < len(text) && text[i+1] == '-' {
			i += 2
			low, high = min(low, text[i]), max(low, text[i])
		}
		for b := int(low); b <= int(high); b++ {
			s[b] = true
		}
	}
	return i
}

func invert(s step) {
	for b := range s {
		s[b] = !s[b]
	}
}

// covers reports whether the pattern matches a key. It backtracks only to the last *, so it never takes exponential
// time.
func (p pattern) covers(key string) bool {
	at, star, retry := 0, -1, 0
	for i := 0; i < len(key); {
		switch {
		case at < len(p.steps) && p.steps[at] == nil:
			if at == len(p.steps)-1 {
				return true
			}
			star, retry, at = at, i, at+1
		case at < len(p.steps) && p.steps[at][key[i]]:
			at, i = at+1, i+1
		case star >= 0:
			retry++
			at, i = star+1, retry
		default:
			return false
		}
	}
	return at == len(p.steps) || (at == len(p.steps)-1 && p.steps[at] == nil)
}

// example returns a key that the pattern covers.
func (p pattern) example() string {
	var key []byte
	for _, s := range p.steps {
		for b := 0; s != nil && b < len(s); b++ {
			if s[b] {
				key = append(key, byte(b))
				break
			}
		}
	}
	return string(key)
}

var escapes = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// family returns the pattern for a key's first segment, such as session:* for session:42.
func family(key string) string {
	first, _, more := strings.Cut(key, ":")
	if !utf8.ValidString(first) || key == "" {
		return "*"
	}
	if more {
		return escapes.Replace(first) + ":*"
	}
	return escapes.Replace(first)
}
