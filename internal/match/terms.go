package match

import (
	"strings"

	"unrecall/internal/decode"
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
	// Role is id, conversation, name, alias, email, phone, contact, contact_id, contact_email or contact_phone.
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
		for _, id := range idSpellings(member.ID) {
			add(whyID, id)
		}
		for _, conversation := range member.Conversations {
			for _, id := range idSpellings(conversation) {
				add(whyConversation, id)
			}
		}
		for _, n := range needles(member, false) {
			switch {
			case n.shape == emailShape:
				add(whyEmail, foldEmail(n.text))
			case n.shape == idShape && isCandidate(n.text):
				add(n.why, n.text)
			case n.key != "": // a name, or an id with spaces, which only a name's windows reach
				add(n.why, namePrefix+n.key[:min(len(n.key), maxCanonical)])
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

// Candidates visits every stretch of value that could be a certain term, in the form that Terms
// gives and as it is written. Both are valid only during the call. A candidate that equals a term
// still has to be judged by a Matcher: it may lie in a longer name.
func Candidates(value []byte, visit func(canonical, written []byte)) {
	var buf []byte
	decode.Walk(value, func(raw []byte) {
		text := string(raw)
		for i, r := range text {
			c := glyphOf(r).class
			if c <= mark {
				continue
			}
			edge := edgeAt(text, i)
			if edge == hardEdge || edge == softEdge && c == upper {
				buf = nameCandidates(buf, text, i, func(canonical []byte, end int) { visit(canonical, raw[i:end]) })
			}
			if edge != hardEdge {
				continue
			}
			idCandidates(text, i, func(start, end int) {
				written := text[start:end]
				if matchesInText(written) && wholeID(text, start, end) {
					visit(raw[start:end], raw[start:end])
				}
				if strings.Contains(written, "@") && wholeEmail(text, start, end) {
					visit([]byte(foldEmail(written)), raw[start:end])
				}
			})
			for n, ok := numberAt(text, i); c == digit && ok && n.next(text); {
				_, national := splitPhone(n.digits[:n.n], n.plus)
				buf = append(append(buf[:0], phonePrefix...), national...)
				visit(buf, raw[n.start:n.end])
			}
		}
	})
}

func nameCandidates(buf []byte, text string, start int, visit func(canonical []byte, end int)) []byte {
	const full = len(namePrefix) + maxCanonical
	buf = append(buf[:0], namePrefix...)
	for i, wordEnd := start, start; i < len(text) && i-wordEnd <= maxGap && i-start < 16*maxGap; {
		g, size := glyphAt(text, i)
		if i += size; g.class == gap {
			continue
		}
		wordEnd, buf = i, appendKey(buf, g.fold)
		if edgeAt(text, i) != noEdge {
			visit(buf[:min(len(buf), full)], i)
			if len(buf) >= full {
				break
			}
		}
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
				if signs = 0; edgeAt(text, end) != hardEdge {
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
