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

// shape selects the rules for comparing a needle with text that has the same key.
type shape uint8

const (
	nameShape      shape = iota // a full name or alias
	idShape                     // an id: exact case, and not inside a longer id
	emailShape                  // an e-mail, in upper or lower case
	hashShape                   // a hash, in upper or lower case, as a whole word
	phoneShape                  // a phone number, compared by its digits
	partShape                   // some words of a name
	capitalsShape               // initials or an acronym
	taggedShape                 // the start of an e-mail address, before a +tag
	disguisedShape              // an e-mail such as deleted_ilsa@v.example, or one without its @
	typoShape                   // a name with one typo
	nameHashShape               // like hashShape, but uncertain: namesakes have the same hash
)

// needle is one search term, with the rules for matching it.
type needle struct {
	key, text string
	why       string
	party     int // 0 for the subject, n for its nth contact
	shape     shape
	capital   bool // also an everyday word, so it counts only when capitalized
	weak      bool // counts only if it is not part of another name
	middle    bool // a middle word of a person's name
	person    bool
	shared    bool // another party has the same term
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

// textSpellings is idSpellings plus the unescaped form of an id that contains escapes, because texts are
// unescaped before matching.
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

// needles returns the search terms of one party, without its contacts. It skips invalid terms.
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

// memberNeedles returns the needles of the subject (i is 0) or of its ith contact. A contact with a one-word
// name has only a given name, so that name is never a certain match.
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

// fit checks text[start:end], which has the needle's key, with the cheap rules that need no allocation or
// context. It returns the span including any punctuation that belongs to the term.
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

// writtenAsCapitals reports whether s looks like an acronym: ABC, A.B.C, A. B. C, A&B or DoD.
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

// wholeID reports whether text[start:end] is not part of a longer id, number or e-mail address.
func wholeID(text string, start, end int) bool {
	// A UUID never appears in another id by chance, so user_<UUID> counts as a match.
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

// setOff reports whether text[start:end] has no letter or digit on either side. Such an id may be part of a
// key, as in u_1001_chat1, or the start of another id, as in u_1001_b.
func setOff(text string, start, end int) bool {
	return !inWord(classBefore(text, start)) && !inWord(classAt(text, end))
}

func isLocalSign(c byte) bool { return c == '.' || c == '+' || isJoiner(c) }

// wholeEmail reports whether text[start:end] is not part of a longer address.
func wholeEmail(text string, start, end int) bool {
	if inWord(classBefore(text, start)) || inWord(classAt(text, end)) {
		return false
	}
	// A plus sign before an address is treated as a space, as in a query string.
	if start > 1 && isLocalSign(text[start-1]) && text[start-1] != '+' && inWord(classBefore(text, start-1)) {
		return false
	}
	return end == len(text) || text[end] != '.' && text[end] != '-' || classAt(text, end+1) != lower && classAt(text, end+1) != digit
}

// emailEnd returns the end of the e-mail address whose local part continues at text[i], or i if there is
// none.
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
