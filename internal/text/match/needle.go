package match

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"unrecall/internal/text/decode"
)

// The reasons for a match. They go into history and receipts, so they hold no content.
const (
	whyID           = "id"
	whyConversation = "conversation"
	whyName         = "name"
	whyAlias        = "alias"
	whyEmail        = "email"
	whyPhone        = "phone"
	whyHash         = "hash"
	whyNameHash     = "name_hash"
	whyContact      = "contact"
	whyPart         = "part_of_name"
	whyInitials     = "initials"
	whyAcronym      = "acronym"
	whyTypo         = "typo"
	whyShared       = "shared_name"
	whyLonger       = "longer_name"
	whyKey          = "id_in_key"
	whyOtherName    = "other_name"
	whyWord         = "common_word"
)

// shape says by which rules a needle is compared with the text that has its key.
type shape uint8

const (
	nameShape      shape = iota // a full name or alias
	idShape                     // exactly, and not inside a longer id
	emailShape                  // in any case
	hashShape                   // in any case, as a whole word
	phoneShape                  // by its digits
	partShape                   // some words of a name
	capitalsShape               // initials or an acronym
	taggedShape                 // the start of an e-mail address, before a +tag
	disguisedShape              // an e-mail address with an app's mark on it, or without its @
	typoShape                   // within one edit
	nameHashShape               // as hashShape, but anyone of that name has the same
)

// needle is one thing to look for.
type needle struct {
	key, text string
	why       string
	party     int // 0 for the subject, n for its nth contact
	shape     shape
	capital   bool // counts only with a capital, being an everyday word too
	weak      bool // counts only where it is no part of another name
	middle    bool // is neither the first word of a person's name nor the last
	person    bool
	shared    bool // another party has it too
}

func (n *needle) certain() bool { return n.shape <= phoneShape }

func (n *needle) isHash() bool { return n.why == whyHash || n.why == whyNameHash }

// minTextID is the length below which an id would turn up in text by chance.
const minTextID = 4

// idSpellings returns the ways an id may be written: one, unless it is a UUID.
func idSpellings(id string) []string {
	if checkID(id) != nil {
		return nil
	}
	u, err := uuid.Parse(id)
	if err != nil || len(id) != 32 && len(id) != 36 {
		return []string{id}
	}
	bare := strings.ReplaceAll(u.String(), "-", "")
	spellings := []string{u.String(), bare, strings.ToUpper(u.String()), strings.ToUpper(bare)}
	if id != strings.ToLower(id) && id != strings.ToUpper(id) {
		spellings = append(spellings, id)
	}
	return spellings
}

func (p Party) spelledIDs() (spellings []string) {
	for _, id := range p.AllIDs() {
		spellings = append(spellings, idSpellings(id)...)
	}
	return spellings
}

// textSpellings adds what an id turns into if it has escapes of its own, since texts are unescaped.
func textSpellings(id string) []string {
	spellings := idSpellings(id)
	if plain := decode.Views([]byte(id))[0].Text; spellings != nil && len(plain) < len(id) {
		spellings = append(spellings, string(plain))
	}
	return spellings
}

func matchesInText(id string) bool {
	return utf8.RuneCountInString(id) >= minTextID && (strings.ContainsFunc(id, unicode.IsLetter) || len(id) >= 32 && hasDigit(id))
}

// needles returns what to look for of one party, without its contacts, skipping invalid terms.
func needles(p Party, hints bool) (all []needle) {
	ids := p.AllIDs()
	for i, id := range append(ids, p.Conversations...) {
		for _, s := range textSpellings(id) {
			if n := (needle{shape: idShape, text: s, why: whyID}); matchesInText(s) {
				if i >= len(ids) {
					n.why = whyConversation
				}
				all = append(all, n)
			}
		}
	}
	for i, s := range append([]string{p.Name}, p.Aliases...) {
		if checkName(s) != nil {
			continue
		}
		why := whyAlias
		if i == 0 {
			why = whyName
		}
		if checkEmail(s) == nil {
			all = append(all, needle{shape: emailShape, text: strings.TrimSpace(s), why: why})
			continue
		}
		n := parseName(s, p.Kind != Organization)
		for _, spelling := range n.spellings() {
			all = append(all, needle{shape: nameShape, text: spelling, why: why, person: n.person})
		}
		if hints {
			for _, hint := range n.hints() {
				hint.why, hint.person = cmp.Or(hint.why, whyPart), n.person
				all = append(all, hint)
			}
		}
	}
	for _, s := range p.Emails {
		if checkEmail(s) == nil {
			all = append(all, needle{shape: emailShape, text: strings.TrimSpace(s), why: whyEmail})
			if hints {
				all = append(all, needle{shape: taggedShape, text: strings.TrimSpace(s), why: whyEmail})
				all = append(all, disguises(strings.TrimSpace(s))...)
			}
		}
	}
	for i := range all {
		n := &all[i]
		if local, _, _ := strings.Cut(n.text, "@"); n.shape == taggedShape {
			n.key = key(local)
		} else {
			n.key = key(n.text)
		}
	}
	return all
}

// memberNeedles is needles for the ith of the subject's family. A contact whose name is one word
// has only a given name, which is too little to be sure of.
func memberNeedles(i int, p Party, hints bool) []needle {
	all := append(needles(p, hints), hashNeedles(p)...)
	if hints {
		all = append(all, nameHashNeedles(p)...)
	}
	given := i > 0 && !strings.ContainsFunc(strings.TrimSpace(p.Name), func(r rune) bool {
		c := glyphOf(r).class
		return c != upper && c != lower && c != mark
	})
	for k := range all {
		n := &all[k]
		if n.party = i; given && n.why == whyName {
			n.shape, n.why, n.capital = partShape, whyPart, is(plain(n.text), everyday|thing)
		}
	}
	return all
}

// fit checks text[start:end], which has the needle's key, by the rules that need no allocation
// and no wider context. It returns the span with any punctuation that belongs to the term.
func (n *needle) fit(text string, start, end int) (from, to int, ok bool) {
	switch n.shape {
	case idShape:
		from = start - leadingSigns(n.text)
		to = from + len(n.text)
		return from, to, from >= 0 && strings.HasPrefix(text[from:], n.text) && (wholeID(text, from, to) || setOff(text, from, to))
	case emailShape:
		from = start - leadingSigns(n.text)
		return from, end, from >= 0 && strings.Contains(text[from:end], "@") && wholeEmail(text, from, end)
	case taggedShape:
		from, to = start, emailEnd(text, end)
		domain := n.text[strings.IndexByte(n.text, '@'):]
		return from, to, to-len(domain) > end && text[end] == '+' && strings.EqualFold(text[to-len(domain):to], domain) && wholeEmail(text, from, to)
	case disguisedShape:
		return start, end, n.disguised(text, start, end)
	case hashShape, nameHashShape:
		ok = strings.EqualFold(text[start:end], n.text)
	case nameShape:
		return start, end, true
	case capitalsShape:
		ok = classAt(text, start) == upper && writtenAsCapitals(text[start:end])
	default:
		ok = !n.capital || classAt(text, start) != lower
	}
	return start, end, ok && edgeAt(text, start) == hardEdge && edgeAt(text, end) == hardEdge
}

// leadingSigns returns the length of the punctuation that s starts with.
func leadingSigns(s string) int {
	return max(0, strings.IndexFunc(s, func(r rune) bool { return glyphOf(r).class > mark }))
}

// writtenAsCapitals is true of ABC, A.B.C, A. B. C, A&B and DoD.
func writtenAsCapitals(s string) bool {
	small, capitals := 0, 0
	for i, r := range s {
		switch c := glyphOf(r).class; {
		case c == lower:
			small++
		case c == upper:
			capitals++
		case r == ' ' && s[i-1] == '.', r == '.', r == '&', c == mark:
		default:
			return false
		}
	}
	return capitals > small && capitals > 1
}

// wholeID reports whether text[start:end] is no part of a longer id, number or e-mail address.
func wholeID(text string, start, end int) bool {
	// No other id holds a UUID by chance, so user_<UUID> is a key made from it.
	if size := end - start; (size == 32 || size == 36) && uuid.Validate(text[start:end]) == nil {
		return setOff(text, start, end)
	}
	if from, to := token(text, start, end); from != start || to != end {
		return false
	}
	if end+1 < len(text) {
		next := classAt(text, end+1)
		if text[end] == '.' && next == digit && classBefore(text, end) == digit || text[end] == '@' && emailEnd(text, end) > end {
			return false
		}
	}
	return start == 0 || text[start-1] != '@' || !inWord(classBefore(text, start-1))
}

// setOff reports whether text[start:end] has no letter or digit on either side. An id that stands so
// may be what a key was made of, as in u_1001_chat1, or the start of another id, as in u_1001_b.
func setOff(text string, start, end int) bool {
	return !inWord(classBefore(text, start)) && !inWord(classAt(text, end))
}

func isLocalSign(c byte) bool { return c == '.' || c == '+' || isJoiner(c) }

// wholeEmail reports whether text[start:end] is no part of a longer address.
func wholeEmail(text string, start, end int) bool {
	if inWord(classBefore(text, start)) || inWord(classAt(text, end)) {
		return false
	}
	// A plus before an address is taken for a space in a query string.
	if start > 1 && isLocalSign(text[start-1]) && text[start-1] != '+' && inWord(classBefore(text, start-1)) {
		return false
	}
	return end == len(text) || text[end] != '.' && text[end] != '-' || classAt(text, end+1) != lower && classAt(text, end+1) != digit
}

// emailEnd returns the end of the address whose local part goes on at text[i], or i if there is none.
func emailEnd(text string, i int) int {
	end, inDomain, dot := i, false, false
	for j := i; j < len(text) && j-i < maxTermBytes; {
		g, size := glyphAt(text, j)
		switch c := text[j]; {
		case inWord(g.class):
			if dot {
				end = j + size
			}
		case c == '@' && !inDomain:
			inDomain = true
		case c == '.' && inDomain:
			dot = true
		case c == '-', isLocalSign(c) && !inDomain:
		default:
			return end
		}
		j += size
	}
	return end
}
