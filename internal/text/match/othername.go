package match

import (
	"regexp"
	"slices"
	"strings"
)

// reach is the furthest, in bytes, that an alternative name can be from the mention that introduces it.
const reach = 200

// These patterns match the text between a mention and an alternative name for the same party.
var (
	bracketCue  = regexp.MustCompile(`^(?: (?:of|in|the|\p{Lu}[\pL-]+)){0,5}\.? ?[(<][;,/ ]*(?:or |[A-Z][a-z]+: )?["“]?$`)
	nicknameCue = regexp.MustCompile(`^(?:,? or|, the| \(|) ?["“]$`)
	renamedCue  = regexp.MustCompile(`(?:(?:known|referred to)(?: [\pL]+){0,3} as|(?:later|trading|or simply) as|` +
		`(?:also|later|now|originally|previously|formerly|often|sometimes|commonly|simply) (?:called|named|spelled|written|styled)|` +
		`(?:stage|pen|ring|maiden|married|birth|brand|trade|user|screen|the) ?names?(?: of| is| was)?|name to|` +
		`(?:rebranded|renamed|credited|billed|founded|business|abbreviated|styli[sz]ed) as|shortened to|abbreviated|alias|nickname|dubbed|` +
		`pseudonyms?|formerly|née|\baka|a\.k\.a\.|nicknamed|renamed|goes by)(?: the)? ["“]?$`)
	listCue = regexp.MustCompile(`^(?:["”]?,? or(?: simply| just)?(?: the)? ["“]?|,?["”],?(?: and)?(?: the)? ["“])$`)
	// The mention may come second: Ilsa Roth (born Ilsa Varnhagen).
	formerCue = regexp.MustCompile(`^(?: \((?:[^()]*; )?|, )(?:born|née|formerly|now|also known as|aka|a\.k\.a\.) (?:the )?$`)
)

// renamedEnds are the possible endings of renamedCue. They are checked first, because the expression is slow.
var renamedEnds = strings.Split("as,called,named,spelled,written,styled,name,names,name of,names of,name is,names is,name to,shortened to,"+
	"abbreviated,dubbed,pseudonym,pseudonyms,formerly,née,aka,a.k.a.,goes by", ",")

func renames(text string) bool {
	const longestCue = 7 // in words, as in "referred to in the local press as"
	cue := strings.TrimSuffix(strings.TrimRight(text, ` "“`), " the")
	if !slices.ContainsFunc(renamedEnds, func(end string) bool { return strings.HasSuffix(cue, end) }) {
		return false
	}
	from := len(cue)
	for range longestCue {
		from = max(0, strings.LastIndexByte(cue[:from], ' '))
	}
	return renamedCue.MatchString(text[from:])
}

// noStops removes full stops after which the text is still about the same party.
var noStops = strings.NewReplacer("a.k.a.", "", ". He ", "", ". She ", "")

// findOtherNames adds the alternative names that the text itself gives the subject: "Acme Corp (ACM)", "Ilsa
// Varnhagen, née Roth". If they stayed next to a placeholder, they would reveal who was removed.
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
	e.addMentions(found)
	e.addMentions(e.repeats(found))
}

func (e *examination) addMentions(found []Mention) {
	if len(found) > 0 {
		e.mentions = append(e.mentions, found...)
		slices.SortFunc(e.mentions, func(a, b Mention) int { return a.Start - b.Start })
	}
}

// repeats finds later uses of the alternative names, like the second Roth in "née Roth. Roth says ...".
func (e *examination) repeats(names []Mention) (found []Mention) {
	if len(names) == 0 {
		return nil
	}
	contacts := map[string]int{} // by the last word of each name
	for _, s := range names {
		if w := e.words[e.wordAt(s.End-1)]; w.class == upper && w.letters() > 2 && senseOf(w.fold)&^alsoName == 0 && !e.m.otherWords[w.fold] {
			contacts[w.text] = s.Contact
		}
	}
	for _, w := range e.words {
		if contact, ok := contacts[w.text]; ok && e.mentionOver(w.start, w.end) == nil {
			if before, after := e.neighbours(w.start, w.end); before == nil && after == nil {
				found = append(found, Mention{Span: Span{w.start, w.end, false, whyOtherName}, Contact: contact})
			}
		}
	}
	return found
}

// nameBefore returns the name before mention s if the text says that s is its former name, as in "Ilsa Roth
// (born Ilsa Varnhagen)". It does not look before offset floor.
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

// namesAfter finds alternative names after a mention, up to another party or the end of the sentence.
func (e *examination) namesAfter(s Mention, limit int) (found []Mention) {
	from := s.End
	for k := e.wordAt(from); k < len(e.words) && e.words[k].start < min(limit, from+reach); k++ {
		w := e.words[k]
		if w.start < from || w.class == lower || w.class == digit || strings.HasPrefix(e.text[w.end:], ":") || w.text == "He" || w.text == "She" {
			continue
		}
		last := e.runEnd(k)
		for w.class != upper && last+1 < len(e.words) && e.words[last+1].class == w.class && e.joined(e.words[last].end, e.words[last+1].start) {
			last++
		}
		between, end := e.text[from:w.start], e.words[last].end
		inside, equal := e.listedAround(hit{start: w.start, end: end})
		if end > limit || inside != nil || equal != nil || e.inPlaceholder(w.start, end) ||
			strings.Contains(between, "\n") || strings.Contains(noStops.Replace(between), ". ") && !bracketCue.MatchString(between) {
			break
		}
		if e.introduced(between, w, from > s.End || renames(e.text[max(0, s.Start-40):s.Start])) {
			found = append(found, Mention{Span: Span{w.start, end, false, whyOtherName}, Contact: s.Contact})
			from = end
		} else if !is(w.fold, everyday) && between != " " && len(e.readName(e.words[k:last+1])) > 0 {
			break
		}
		k = last
	}
	return found
}

// introduced reports whether the text between a name and w shows that w starts an alternative name.
func (e *examination) introduced(between string, w word, inList bool) bool {
	// In brackets, accept only an acronym or another script. An ordinary name there is usually an employer or
	// a town.
	acronym := w.class == upper && allCaps(w.text) && w.letters() > 1 && !hasDigit(w.text) && !is(w.fold, everyday)
	otherScript := w.fold != "" && w.fold[0] > 'z' && e.text[max(0, w.start-len(between)-1)] < 0x80
	if (acronym && e.m.organization || otherScript) && (bracketCue.MatchString(between) || inList && (between == "/" || between == "-")) {
		return true
	}
	if inList && listCue.MatchString(between) {
		return true
	}
	return nicknameCue.MatchString(between) || renames(between) || acronym && e.akin(w)
}

// akin reports whether w abbreviates one of the subject's names: its letters occur in the name in the same
// order.
func (e *examination) akin(w word) bool {
	return w.letters() > 2 && slices.ContainsFunc(e.m.names, func(name string) bool {
		rest := w.fold
		for i := 0; i < len(name) && rest != ""; i++ {
			rest = strings.TrimPrefix(rest, name[i:i+1])
		}
		return rest == "" && name[0] == w.fold[0]
	})
}
