package match

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"unrecall/internal/text/decode"
)

// A name's canonical form is its first maxCanonical letters, which limits the work per position. Names and
// phones get a prefix so that they differ from ids, which have none.
const (
	maxCanonical = 32
	namePrefix   = "name "
	phonePrefix  = "phone "
)

// Term is one certain spelling of a name, id or address, in a canonical form whose digest can be compared.
type Term struct {
	// Role is id, conversation, name, alias, email, phone, contact, contact_id, contact_email or
	// contact_phone. For the hash of an address it is hash or contact_hash; give such a term to a Matcher as
	// an id.
	Role      string
	Canonical string
}

// Terms returns the certain terms of a party and its contacts. An id is its own canonical form,
// and is listed even if it is too short to match in text.
func Terms(p Party) (terms []Term) {
	seen := map[Term]bool{}
	for i, member := range family(p) {
		add := func(role, canonical string) {
			switch {
			case i == 0 || role == whyConversation:
			case role == whyName || role == whyAlias:
				role = whyContact
			default:
				role = whyContact + "_" + role
			}
			if t := (Term{role, canonical}); !seen[t] {
				seen[t], terms = true, append(terms, t)
			}
		}
		for _, id := range member.spelledIDs() {
			add(whyID, id)
		}
		for _, conversation := range member.Conversations {
			for _, id := range idSpellings(conversation) {
				add(whyConversation, id)
			}
		}
		for _, n := range memberNeedles(i, member, false) {
			switch canonical := n.canonical(); {
			case !n.certain() || canonical == "":
			case n.shape == emailShape:
				add(whyEmail, canonical)
			default:
				add(n.why, canonical)
			}
		}
		for _, s := range member.Phones {
			if number, ok := parsePhone(s); ok {
				for _, digits := range number.spellings() {
					add(whyPhone, phonePrefix+digits)
				}
			}
		}
	}
	return terms
}

func (n *needle) canonical() string {
	switch {
	case n.shape == emailShape:
		return foldEmail(n.text)
	case n.shape == hashShape, n.shape == idShape && isCandidate(n.text):
		return n.text
	case n.key != "": // a name, or an id with spaces, which is found the same way as a name
		return asName(n.key)
	}
	return ""
}

func asName(key string) string { return namePrefix + key[:min(len(key), maxCanonical)] }

// Candidates finds every piece of a value that could be a Term. A candidate that equals a term must still be
// checked by a Matcher, because it may be part of a longer name. It is not safe for concurrent use.
type Candidates struct {
	// Visit receives each candidate in the form that Terms gives, and as it is written. Both are valid only during the call.
	Visit func(canonical, written []byte)
	// Openings, if set, holds the opening of every wanted term. Most other candidates are then skipped.
	Openings *Openings

	outline   outline
	windows   windows
	canonical []byte
}

// In visits the candidates in a value, and reports whether some part of it could not be read.
func (c *Candidates) In(value []byte) (unreadable bool) { return decode.Search(value, c.inText) }

func (c *Candidates) inText(raw []byte, _ bool) {
	text := view(raw)
	c.outline.read(text)
	c.windows.restart(0)
	words, isUUID := c.outline.words[:len(c.outline.words)-1], decode.IsUUID(text)
	if isUUID { // no term starts inside a UUID
		words = words[:1]
	}
	// Openings do not cover e-mail addresses, so every word of an address is tried.
	address, addressEnd := 0, 0
	for k, word := range words {
		i := word.text
		for i >= addressEnd {
			address, addressEnd = nextAddress(text, addressEnd)
		}
		if c.Openings == nil || i >= address || c.outline.opens(k, c.Openings) {
			c.termsAt(raw, text, i, isUUID)
		}
		if first := text[i]; (first-'0' < 10 || first >= utf8.RuneSelf && classAt(text, i) == digit) && roomForPhone(text[i:]) && edgeAt(text, i) == hardEdge {
			for n, ok := numberAt(text, i); ok && n.next(text); {
				_, national := splitPhone(n.digits[:n.n], n.plus)
				c.canonical = append(append(c.canonical[:0], phonePrefix...), national...)
				c.Visit(c.canonical, raw[n.start:n.end])
			}
		}
	}
}

// termsAt visits the names, hashes, ids and addresses that may start at text[i].
func (c *Candidates) termsAt(raw []byte, text string, i int, isUUID bool) {
	class, edge := classAt(text, i), edgeAt(text, i)
	if edge == hardEdge || edge == softEdge && class == upper {
		c.canonical = c.windows.names(c.canonical, text, i, func(canonical []byte, end int) { c.Visit(canonical, raw[i:end]) })
	}
	if edge != hardEdge {
		return
	}
	if end := hashAt(text, i); end > i {
		c.Visit(bytes.ToLower(raw[i:end]), raw[i:end])
	}
	idCandidates(text, i, func(start, end int) {
		written := text[start:end]
		if matchesInText(written) && (!isUUID && setOff(text, start, end) || wholeID(text, start, end)) {
			c.Visit(raw[start:end], raw[start:end])
		}
		if strings.Contains(written, "@") && (wholeEmail(text, start, end) || decorated(text, start, end)) {
			c.Visit([]byte(foldEmail(written)), raw[start:end])
		}
	})
}

// nextAddress returns the first piece of text at or after from that has an @ and no space. If there is none,
// it returns the end of the text.
func nextAddress(text string, from int) (start, end int) {
	at := strings.IndexByte(text[from:], '@')
	if at < 0 {
		return len(text), len(text)
	}
	for start = from + at; start > from && text[start-1] > ' '; {
		start--
	}
	for end = from + at; end < len(text) && text[end] > ' '; {
		end++
	}
	return start, end
}

// windows yields the runs of words that may be a name. It folds each word only once, although runs overlap.
type windows struct {
	letters []byte
	ends    []wordEnd
	passed  int // how many ends are before the most recent start
	read    int // the offset up to which the text is folded
}

// wordEnd is a place where a name may end, as an offset in the text and in the folded letters.
type wordEnd struct {
	text, letters int
	far           bool // the gap before the word is too wide for a name
}

func (w *windows) restart(at int) {
	w.letters, w.ends, w.passed, w.read = w.letters[:0], w.ends[:0], 0, at
}

// readWord folds the text up to the next place where a name may end, and reports whether there is one.
func (w *windows) readWord(text string) bool {
	for i, last, far := w.read, w.read, false; i < len(text); {
		g, size := glyphAt(text, i)
		if i += size; g.class == gap {
			continue
		}
		w.letters, far, last = append(w.letters, g.fold...), far || i-size-last > maxGap, i
		if (g.class != lower || i == len(text) || text[i]-'a' >= 26) && edgeAt(text, i) != noEdge {
			w.ends, w.read = append(w.ends, wordEnd{i, len(w.letters), far}), i
			return true
		}
	}
	w.read = len(text)
	return false
}

// names yields the runs that begin at offset start. start must not decrease between calls.
func (w *windows) names(buf []byte, text string, start int, visit func(canonical []byte, end int)) []byte {
	const full = len(namePrefix) + maxCanonical
	if start >= w.read {
		w.restart(start)
	}
	for w.passed < len(w.ends) && w.ends[w.passed].text <= start {
		w.passed++
	}
	buf, from := append(buf[:0], namePrefix...), 0
	if w.passed > 0 {
		from = w.ends[w.passed-1].letters
	}
	for k := w.passed; len(buf) < full && (k < len(w.ends) || w.readWord(text)); k++ {
		end := w.ends[k]
		if k > w.passed && (end.far || end.text-start > 16*maxGap) {
			break
		}
		for _, c := range w.letters[from:end.letters] {
			if !silent(buf[len(buf)-1], c) {
				buf = append(buf, c)
			}
		}
		from = end.letters
		visit(buf[:min(len(buf), full)], end.text)
	}
	return buf
}

// idCandidates yields the possible ids whose first letter is text[i]. Each ends after a word or its trailing
// punctuation, and contains no space.
func idCandidates(text string, i int, visit func(start, end int)) {
	const mostWords, mostSigns = 16, 2
	for start := i; start >= max(0, i-mostSigns) && (start == i || isSign(text[start])); start-- {
		for end, words, signs := i, 0, 0; end < len(text) && end-start < maxTermBytes && words < mostWords && text[end] > ' '; {
			g, size := glyphAt(text, end)
			end += size
			if g.class != gap {
				if signs = 0; g.class == lower && end < len(text) && text[end]-'a' < 26 || edgeAt(text, end) != hardEdge {
					continue
				}
				words++
			} else if signs++; signs > mostSigns || inWord(classAt(text, end)) {
				continue
			}
			visit(start, end)
		}
	}
}

func isCandidate(id string) (ok bool) {
	idCandidates(id, leadingSigns(id), func(start, end int) { ok = ok || end-start == len(id) })
	return ok
}

func isSign(c byte) bool { return c > ' ' && c < 0x7f && latin[c].class == gap }
