package match

import (
	"bytes"
	"strings"

	"unrecall/internal/text/decode"
)

// A name's canonical form is its first maxCanonical letters, which bounds the windows to try.
// The prefixes keep names and phones apart from ids, which stand as they are.
const (
	maxCanonical = 32
	namePrefix   = "name "
	phonePrefix  = "phone "
)

// Term is one spelling of a certain term, in a form that can be compared by its digest.
type Term struct {
	// Role is id, conversation, name, alias, email, phone, contact, contact_id, contact_email or contact_phone;
	// or hash or contact_hash for the hash of an address, which a Matcher finds if it is given as an id.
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
	case n.key != "": // a name, or an id with spaces, which only a name's windows reach
		return asName(n.key)
	}
	return ""
}

func asName(key string) string { return namePrefix + key[:min(len(key), maxCanonical)] }

// Candidates visits every stretch of value that could be a certain term, in the form that Terms
// gives and as it is written. Both are valid only during the call. A candidate that equals a term
// still has to be judged by a Matcher: it may lie in a longer name.
func Candidates(value []byte, visit func(canonical, written []byte)) {
	decode.Walk(value, func(text []byte) { candidatesIn(text, visit) })
}

func candidatesIn(raw []byte, visit func(canonical, written []byte)) {
	buf := make([]byte, 0, 2*maxCanonical)
	var w windows
	text := string(raw)
	w.read(text)
	starts := text
	if decode.IsUUID(text) {
		starts = text[:1]
	}
	for i, r := range starts {
		c := glyphOf(r).class
		if c <= mark || c == lower && i > 0 && text[i-1]-'a' < 26 {
			continue
		}
		edge := edgeAt(text, i)
		if edge == hardEdge || edge == softEdge && c == upper {
			buf = w.names(buf, i, func(canonical []byte, end int) { visit(canonical, raw[i:end]) })
		}
		if edge != hardEdge {
			continue
		}
		if end := hashAt(text, i); end > i {
			visit(bytes.ToLower(raw[i:end]), raw[i:end])
		}
		idCandidates(text, i, func(start, end int) {
			written := text[start:end]
			if matchesInText(written) && (wholeID(text, start, end) || len(starts) > 1 && setOff(text, start, end)) {
				visit(raw[start:end], raw[start:end])
			}
			if strings.Contains(written, "@") && (wholeEmail(text, start, end) || decorated(text, start, end)) {
				visit([]byte(foldEmail(written)), raw[start:end])
			}
		})
		for n, ok := numberAt(text, i); c == digit && ok && n.next(text); {
			_, national := splitPhone(n.digits[:n.n], n.plus)
			buf = append(append(buf[:0], phonePrefix...), national...)
			visit(buf, raw[n.start:n.end])
		}
	}
}

// windows holds a text's words folded once, since each is in the windows of several before it.
type windows struct {
	letters []byte
	passed  int       // how many of them lie before ends
	ends    []wordEnd // those that no window has left behind yet
}

// wordEnd is a place where a name may end, in the text and in its letters.
type wordEnd struct {
	text, letters int
	far           bool // the gap before the word is too wide for a name
}

func (w *windows) read(text string) {
	w.letters, w.ends = w.letters[:0], make([]wordEnd, 0, len(text)/5+1)
	for i, last, far := 0, 0, false; i < len(text); {
		g, size := glyphAt(text, i)
		if i += size; g.class == gap {
			continue
		}
		w.letters, far, last = append(w.letters, g.fold...), far || i-size-last > maxGap, i
		if (g.class != lower || i == len(text) || text[i]-'a' >= 26) && edgeAt(text, i) != noEdge {
			w.ends, far = append(w.ends, wordEnd{i, len(w.letters), far}), false
		}
	}
	w.passed = 0
}

// names yields the windows that start at offset start, which must not go down from call to call.
func (w *windows) names(buf []byte, start int, visit func(canonical []byte, end int)) []byte {
	const full = len(namePrefix) + maxCanonical
	for len(w.ends) > 0 && w.ends[0].text <= start {
		w.passed, w.ends = w.ends[0].letters, w.ends[1:]
	}
	buf, from := append(buf[:0], namePrefix...), w.passed
	for k, end := range w.ends {
		if len(buf) >= full || k > 0 && (end.far || end.text-start > 16*maxGap) {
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

// idCandidates yields the stretches whose first letter is text[i] and that end with a word or
// with the signs after it, up to the next space.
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
