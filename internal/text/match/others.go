package match

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// Other is another party's name, id or address in a text.
type Other struct {
	Start, End int
	Listed     bool // the name, or a distinctive word of it, is in the directory
	Body       bool // it has a word for an organization, such as Clinic or Corp
	Firm       bool // it has a legal form, such as Ltd
	Plain      bool // all its words are everyday words, as in Blue Cross
	Titled     bool // it has a title, as in Dr. Roth
}

func (e *examination) describe(s Span) Other {
	o := Other{Start: s.Start, End: s.End}
	i := sort.Search(len(e.listed), func(i int) bool { return e.listed[i].start >= s.Start })
	o.Listed = i < len(e.listed) && e.listed[i].start < s.End
	words := e.words[e.wordAt(s.Start):max(e.wordAt(s.Start), e.wordAt(s.End))]
	known := 0
	o.Plain = !slices.ContainsFunc(words, func(w word) bool { return senseOf(w.fold) == 0 })
	for k, w := range words {
		if e.m.otherWords[w.fold] || e.m.otherWords[w.text] {
			known++
		}
		o.Body = o.Body || is(w.fold, body)
		o.Firm = o.Firm || k > 0 && legalSpellings[w.fold] != nil
		o.Titled = o.Titled || k == 0 && is(w.fold, title)
	}
	o.Listed = o.Listed || known > 0 && known*2 >= len(words)
	return o
}

// findListed finds the names, ids and addresses of parties in the directory.
func (e *examination) findListed() {
	if len(e.m.directory.needles) == 0 && len(e.m.phones) == 0 {
		return
	}
	keep := func(h hit) bool {
		written := e.text[h.start:h.end]
		s, small := senseOf(plain(written)), classAt(written, 0) == lower
		everydayWord := s&common != 0 || small && (s&everyday != 0 || s&thing != 0 && h.shape == nameShape)
		if edgeAt(e.text, h.end) == hardEdge && h.spelled(written) && !everydayWord && !e.inPlaceholder(h.start, h.end) {
			e.listed = append(e.listed, h)
		}
		return true
	}
	for _, w := range e.words {
		for i := range w.text {
			if i > 0 && w.class != unspaced {
				break
			}
			e.m.directory.probe(e.text, w.start+i, keep)
		}
		if w.class == digit && len(e.m.phones) > 0 {
			probePhones(e.m.phones, e.text, w.start, keep)
		}
	}
	slices.SortStableFunc(e.listed, func(a, b hit) int { return a.start - b.start })
}

// listedAround returns a directory term that overlaps h and extends beyond it (inside), and a term that has
// exactly h's span (equal).
func (e *examination) listedAround(h hit) (inside, equal *needle) {
	first := sort.Search(len(e.listed), func(i int) bool { return e.listed[i].start >= h.start-2*maxTermBytes })
	for _, o := range e.listed[first:] {
		switch {
		case o.start >= h.end:
			return inside, equal
		case o.start == h.start && o.end == h.end:
			equal = o.needle
		case o.end <= h.start, o.start >= h.start && o.end <= h.end:
		case o.start <= h.start && o.end >= h.end, !strings.Contains(e.text[o.start:o.end], ","):
			// The hit is inside, or overlaps, another party's name. An overlap counts only if that name has no comma, because in a list one
			// surname and the next given name can look like "Surname, Given".
			inside = o.needle
		}
	}
	return inside, equal
}

// findOthers lists the other parties in the text: directory entries, e-mail addresses, and anything that
// looks like a name.
func (e *examination) findOthers() {
	var found []Span
	add := func(start, end int) {
		if !e.mentioned(start, end) {
			found = append(found, Span{Start: start, End: end})
		}
	}
	for _, o := range e.listed {
		add(o.start, o.end)
	}
	addressed := strings.Contains(e.text, "@")
	for k := 0; k < len(e.words); k++ {
		w := e.words[k]
		if addressed && inWord(w.class) {
			if end := emailEnd(e.text, w.end); end > w.end {
				if s := e.mentionOver(w.start, end); !e.ownAddress(k) && (s == nil || !s.Address) {
					add(w.start, end)
				}
				k = e.wordAt(end) - 1
				continue
			}
		}
		if e.isHandle(k) || w.class != upper && e.m.smallWords[w.fold] && (w.letters() > 3 || k > 0 && takesParty[e.words[k-1].fold]) {
			add(w.start, w.end)
		}
		if w.class != upper {
			continue
		}
		last := e.runEnd(k)
		if last == k && e.coupled(k) {
			add(w.start, w.end)
		}
		if start, end := w.start, e.words[last].end; e.dotted(k) && e.m.otherWords[strings.ToUpper(plain(e.text[start:end]))] {
			add(start, end)
		}
		for _, run := range e.unclaimed(k, last) {
			if run = e.readName(run); len(run) > 0 {
				add(run[0].start, run[len(run)-1].end)
			}
		}
		k = last
	}
	slices.SortFunc(found, func(a, b Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	for _, s := range found {
		if n := len(e.others); n == 0 || s.Start >= e.others[n-1].End {
			e.others = append(e.others, s)
		}
	}
}

// ownAddress reports whether the unknown e-mail address at word k is presented as the speaker's or the
// subject's: "Her e-mail is ...".
func (e *examination) ownAddress(k int) bool {
	if k > 1 && (e.words[k-1].fold == "is" || e.words[k-1].fold == "address") {
		k--
	}
	if k > 1 && e.words[k-1].fold == "address" {
		k--
	}
	return k > 0 && (e.words[k-1].fold == "email" || e.words[k-1].fold == "mail") &&
		(e.words[k].fold == "is" || e.words[k].fold == "address" || e.text[e.words[k-1].end] == ':')
}

// isHandle reports whether word k is someone's @handle in running text.
func (e *examination) isHandle(k int) bool {
	w := e.words[k]
	return strings.HasSuffix(e.text[:w.start], " @") && w.class != digit && w.letters() > 2 && !is(w.fold, common|thing) && e.mentionOver(w.start, w.end) == nil
}

// coupled reports whether word k is an unknown name that "and" joins to a mention: "Acme Corp and Globex".
func (e *examination) coupled(k int) bool {
	w := e.words[k]
	if w.letters() < 3 || senseOf(w.fold)&^alsoName != 0 || e.shouted {
		return false
	}
	const and = " and "
	return strings.HasSuffix(e.text[:w.start], and) && e.mentionOver(w.start-len(and)-1, w.start-len(and)) != nil ||
		strings.HasPrefix(e.text[w.end:], and) && e.mentionOver(w.end+len(and), w.end+len(and)+1) != nil
}

// mentionOver returns the first mention that overlaps a span, or nil.
func (e *examination) mentionOver(start, end int) *Mention {
	i := sort.Search(len(e.mentions), func(i int) bool { return e.mentions[i].End > start })
	if i == len(e.mentions) || e.mentions[i].Start >= end {
		return nil
	}
	return &e.mentions[i]
}

// mentioned reports whether a span lies within one mention.
func (e *examination) mentioned(start, end int) bool {
	s := e.mentionOver(start, end)
	return s != nil && s.Start <= start && end <= s.End
}
