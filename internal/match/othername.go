package match

import (
	"regexp"
	"slices"
	"strings"
)

// reach is how many bytes from a mention another name for it may lie.
const reach = 120

// What comes between a mention and another name for the same party.
var (
	bracketCue  = regexp.MustCompile(`^(?: (?:of|in|the|\p{Lu}[\pL-]+)){0,5}\.? ?[(<][;,/ ]*(?:or |[A-Z][a-z]+: )?["“]?$`)
	nicknameCue = regexp.MustCompile(`^(?:,? or|, the| \(|) ?["“]$`)
	renamedCue  = regexp.MustCompile(`(?:(?:known|referred to)(?: [\pL]+){0,3} as|(?:later|trading|or simply) as|` +
		`(?:also|later|now) (?:called|named|spelled)|(?:stage|pen|ring|maiden|brand|the) name|` +
		`pseudonyms?|formerly|née|\baka|a\.k\.a\.|nicknamed|renamed|goes by)(?: the)? ["“]?$`)
	// The mention may come second: Ilsa Roth (born Ilsa Varnhagen).
	formerCue = regexp.MustCompile(`^(?: \((?:[^()]*; )?|, )(?:born|née|formerly|now|also known as|aka|a\.k\.a\.) (?:the )?$`)
)

// findOtherNames adds the names that the text itself gives the subject: "Acme Corp (ACM)", "Ilsa
// Varnhagen, née Roth". Left beside a placeholder, they would say whom it stands for.
func (e *examination) findOtherNames() {
	var found []Mention
	floor := 0
	for i, s := range e.mentions {
		if before, ok := e.nameBefore(s, floor); ok && !s.Address {
			found = append(found, before)
		}
		limit := len(e.text)
		if i+1 < len(e.mentions) {
			limit = e.mentions[i+1].Start
		}
		if !s.Address {
			found = append(found, e.namesAfter(s, limit)...)
		}
		if floor = s.End; len(found) > 0 {
			floor = max(floor, found[len(found)-1].End)
		}
	}
	e.mentions = append(e.mentions, found...)
	slices.SortFunc(e.mentions, func(a, b Mention) int { return a.Start - b.Start })
}

// nameBefore returns the name, from offset floor on, that a mention is given as the former name of.
func (e *examination) nameBefore(s Mention, floor int) (Mention, bool) {
	for k := e.wordAt(max(floor, s.Start-reach)); k < len(e.words) && e.words[k].end < s.Start; k++ {
		if w := e.words[k]; w.class == upper && w.start >= floor && !is(w.fold, common) {
			k = e.runEnd(k)
			end := e.words[k].end
			inside, equal := e.listedAround(hit{start: w.start, end: end})
			if end < s.Start && inside == nil && equal == nil && formerCue.MatchString(e.text[end:s.Start]) {
				return Mention{Span: Span{w.start, end, false, whyOtherName}, Contact: s.Contact}, true
			}
		}
	}
	return Mention{}, false
}

// namesAfter reads on from a mention, up to another party or the end of the sentence.
func (e *examination) namesAfter(s Mention, limit int) (found []Mention) {
	from := s.End
	for k := e.wordAt(from); k < len(e.words) && e.words[k].start < min(limit, from+reach); k++ {
		w := e.words[k]
		if w.start < from || w.class == lower || w.class == digit || strings.HasPrefix(e.text[w.end:], ":") {
			continue
		}
		last := e.runEnd(k)
		for w.class != upper && last+1 < len(e.words) && e.words[last+1].class == w.class && e.joined(e.words[last].end, e.words[last+1].start) {
			last++
		}
		between, end := e.text[from:w.start], e.words[last].end
		inside, equal := e.listedAround(hit{start: w.start, end: end})
		if end > limit || inside != nil || equal != nil || e.inPlaceholder(w.start, end) ||
			strings.Contains(between, "\n") || strings.Contains(strings.ReplaceAll(between, "a.k.a.", ""), ". ") && !bracketCue.MatchString(between) {
			break
		}
		if e.introduced(between, w, from > s.End) {
			found = append(found, Mention{Span: Span{w.start, end, false, whyOtherName}, Contact: s.Contact})
			from = end
		} else if !is(w.fold, everyday) && between != " " && len(e.readName(e.words[k:last+1])) > 0 {
			break
		}
		k = last
	}
	return found
}

// introduced reports whether the text between a name and w makes w the start of another name for it.
func (e *examination) introduced(between string, w word, inList bool) bool {
	// In brackets, a name in plain Latin letters is more often an employer or a town.
	acronym := w.class == upper && allCaps(w.text) && w.letters() > 1 && !hasDigit(w.text) && !is(w.fold, everyday)
	otherScript := w.fold != "" && w.fold[0] > 'z' && e.text[max(0, w.start-len(between)-1)] < 0x80
	if (acronym && e.m.organization || otherScript) && (bracketCue.MatchString(between) || inList && (between == "/" || between == "-")) {
		return true
	}
	return nicknameCue.MatchString(between) || renamedCue.MatchString(between) || acronym && e.akin(w)
}

// akin reports whether w can be read out of one of the subject's names, letter by letter.
func (e *examination) akin(w word) bool {
	return w.letters() > 2 && slices.ContainsFunc(e.m.names, func(name string) bool {
		rest := w.fold
		for i := 0; i < len(name) && rest != ""; i++ {
			rest = strings.TrimPrefix(rest, name[i:i+1])
		}
		return rest == "" && name[0] == w.fold[0]
	})
}
