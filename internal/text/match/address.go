package match

import (
	"crypto/md5"  //nolint:gosec // what apps hash addresses with is looked for, not relied on
	"crypto/sha1" //nolint:gosec // the same
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"strings"
)

// hashNeedles returns needles for the unsalted hashes of a party's e-mails and phones. Avatar services,
// mailing lists and ad networks use such hashes.
func hashNeedles(p Party) (all []needle) {
	var addresses []string
	for _, s := range p.Emails {
		if checkEmail(s) == nil {
			if addresses = append(addresses, foldEmail(s)); foldEmail(s) != strings.TrimSpace(s) {
				addresses = append(addresses, strings.TrimSpace(s))
			}
		}
	}
	for _, s := range p.Phones {
		if number, ok := parsePhone(s); ok && number.country != "" {
			for _, plus := range [...]string{"", "+"} {
				sum := sha256.Sum256([]byte(plus + number.country + number.national))
				all = append(all, needle{shape: hashShape, text: hex.EncodeToString(sum[:])})
			}
		}
	}
	for _, s := range addresses {
		a, b, c, d := md5.Sum([]byte(s)), sha1.Sum([]byte(s)), sha256.Sum256([]byte(s)), sha512.Sum512([]byte(s)) //nolint:gosec // see the imports
		for _, sum := range [][]byte{a[:], b[:], c[:], d[:]} {
			all = append(all, needle{shape: hashShape, text: hex.EncodeToString(sum)})
		}
		all = append(all, needle{shape: idShape, text: base64.StdEncoding.EncodeToString(c[:])})
	}
	for i := range all {
		all[i].key, all[i].why = key(all[i].text), whyHash
	}
	return all
}

// nameHashNeedles returns needles for the hashes of a party's names, which graphs and caches use as keys.
func nameHashNeedles(p Party) (all []needle) {
	for _, name := range append([]string{p.Name}, p.Aliases...) {
		if name = strings.TrimSpace(name); checkName(name) != nil {
			continue
		}
		for _, s := range []string{name, strings.ToLower(name), strings.ToUpper(name)} {
			a, b, c := md5.Sum([]byte(s)), sha1.Sum([]byte(s)), sha256.Sum256([]byte(s)) //nolint:gosec // see the imports
			for _, sum := range [][]byte{a[:], b[:], c[:]} {
				text := hex.EncodeToString(sum)
				all = append(all, needle{shape: nameHashShape, text: text, key: key(text), why: whyNameHash})
			}
		}
	}
	return all
}

const shortestHash = 2 * md5.Size

func isHex(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 6 }

// hashAt returns the end of the hex hash that starts at text[i], or i if none does.
func hashAt(text string, i int) int {
	end := i
	for end < len(text) && end-i <= 2*sha512.Size && isHex(text[end]) {
		end++
	}
	switch end - i {
	case 2 * md5.Size, 2 * sha1.Size, 2 * sha256.Size, 2 * sha512.Size:
		if !inWord(classAt(text, end)) {
			return end
		}
	}
	return i
}

// disguises returns needles for altered forms of an e-mail address: with another character for the @, as in a
// bounce address or a file name, or with the words "at" and "dot".
func disguises(email string) []needle {
	at := strings.Replace(email, "@", " at ", 1)
	local, domain, _ := strings.Cut(email, "@")
	var all []needle
	for _, s := range []string{email, at, strings.ReplaceAll(at, ".", " dot "), local + " at " + strings.ReplaceAll(domain, ".", " dot ")} {
		all = append(all, needle{shape: disguisedShape, text: s, why: whyEmail})
	}
	return all
}

// disguised reports whether text[start:end], which has the needle's letters, is an altered form of the
// address, such as ilsa=v.example or deleted_ilsa@v.example.
func (n *needle) disguised(text string, start, end int) bool {
	written := text[start:end]
	if strings.Contains(written, "@") {
		return strings.EqualFold(written, n.text) && decorated(text, start, end)
	}
	if edgeAt(text, start) != hardEdge || edgeAt(text, end) != hardEdge || start > 1 && text[start-1] == '.' && inWord(classBefore(text, start-1)) {
		return false
	}
	// A dot does not count as a replacement for the @, because ilsa.v.example may be a host name.
	at := strings.IndexByte(n.text, '@')
	return at < 0 || len(written) == len(n.text) && strings.IndexByte("=_#", written[at]) >= 0 && strings.EqualFold(written[:at], n.text[:at])
}

// decorations are the words that apps add to the e-mail address of a closed account.
var decorations = set(`deleted delete del removed old archived archive disabled deactivated inactive closed banned blocked suspended
	erased anonymized anon invalid bak backup dup duplicate merged bounce bounced unsubscribed tmp`)

// decorated reports whether only decorations, timestamps and hex tokens were added to the address at
// text[start:end], as in deleted_1712000000_ilsa@v.example. Any other addition makes it someone else's
// address.
func decorated(text string, start, end int) bool {
	part := func(c byte) bool { return c < 0x80 && (latin[c].class != gap || isLocalSign(c)) }
	from, to := start, end
	for from > max(0, start-maxTermBytes) && part(text[from-1]) {
		from--
	}
	for to < min(len(text), end+maxTermBytes) && part(text[to]) {
		to++
	}
	if wholeEmail(text, start, end) || edgeAt(text, start) == noEdge {
		return false
	}
	const fewestDigits = 4
	for _, affix := range [...]string{text[from:start], text[end:to]} {
		marked, plain := false, true
		for w := range strings.FieldsFuncSeq(affix, func(r rune) bool { return isLocalSign(byte(r)) }) {
			marked = marked || decorations[strings.ToLower(strings.Trim(w, "0123456789"))] || len(w) >= fewestDigits && hasDigit(w) && strings.Trim(w, "0123456789abcdefTZ") == ""
			plain = false
		}
		if !marked && !plain {
			return false
		}
	}
	return true
}
