package match

import (
	"bytes"
	"iter"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// PassageBytes is roughly how much of a long text is examined at once. Examining takes many times the text's
// size in memory.
const PassageBytes = 16 << 10

// Passages splits a text at sentence ends into pieces of at least size bytes, and yields each with its
// offset.
func Passages(text []byte, size int) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for start := 0; start < len(text); {
			end := PassageEnd(text, start+size)
			if !yield(start, text[start:end]) {
				return
			}
			start = end
		}
	}
}

// PassageEnd returns the first offset at or after i where a sentence certainly ends, including the following
// space. If no sentence ends soon, it accepts the end of a lower-case word, and finally any space.
func PassageEnd(text []byte, i int) int {
	small := func(end int) bool { // whether a lower-case word ends here, so not a title, initial or name
		start := bytes.LastIndexByte(text[max(0, end-maxTermBytes):end], ' ') + 1 + max(0, end-maxTermBytes)
		return end-start > 3 && text[start]-'A' >= 26 && text[start] < utf8.RuneSelf
	}
	for at := max(i, 1); at < len(text); at++ {
		if c := text[at]; c > ' ' && c != 0x82 {
			continue
		}
		switch c, before := text[at], text[at-1]; {
		case c == '\n' && before == '\n', c == 0x82 && bytes.HasSuffix(text[:at+1], []byte("。")),
			c <= ' ' && (before == '.' || before == '!' || before == '?') && small(at),
			c <= ' ' && at-i > PassageBytes && (c == '\n' || small(at) || at-i > 2*PassageBytes):
			return at + 1
		}
	}
	return len(text)
}

// readLong adds one text of a long value to r. In passages that do not mention the subject, it only looks for
// general prose and for other parties' names.
func (m *Matcher) readLong(r *Reading, text []byte) {
	for _, passage := range Passages(text, PassageBytes) {
		if m.hits(view(passage)) || !r.General && bytes.ContainsFunc(passage, func(c rune) bool { return c <= ' ' || c >= utf8.RuneSelf }) {
			r.add(m.examine(string(passage)))
			continue
		}
		for _, sentence := range Passages(passage, 1) {
			if len(r.Others) == maxListed {
				break
			}
			if m.mayNameOthers(view(sentence)) {
				e := m.examine(string(sentence))
				for _, s := range e.others {
					r.Others = addDistinct(r.Others, e.text[s.Start:s.End])
				}
			}
		}
	}
}

// mayNameOthers is a quick check before findOthers. It returns false only if the text has no e-mail address,
// no directory term, and no capitalized word except single common words.
func (m *Matcher) mayNameOthers(text string) bool {
	listed := len(m.directory.needles) > 0 || len(m.phones) > 0
	stop := func(hit) bool { return false }
	afterCapital := false
	for i := 0; i < len(text); {
		c := text[i]
		if c == '@' || c >= utf8.RuneSelf {
			return true
		} else if latin[c].class == gap {
			i++
			continue
		}
		start := i
		for i < len(text) && text[i] < utf8.RuneSelf && latin[text[i]].class != gap {
			i++
		}
		if listed && (!m.directory.probe(text, start, stop) || m.smallWords[plain(text[start:i])] || c <= '9' && !probePhones(m.phones, text, start, stop)) {
			return true
		}
		capital := latin[c].class == upper
		if capital {
			if s := senseOf(plain(text[start:i])); afterCapital || s&common == 0 || s&(title|body) != 0 || i-start == 1 && strings.HasPrefix(text[i:], ".") {
				return true
			}
		}
		afterCapital = capital
	}
	return false
}

// view returns bytes as a string without copying. The caller must not keep the string.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
