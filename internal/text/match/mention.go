package match

import (
	"cmp"
	"hash/maphash"
	"slices"
	"sort"
	"strings"
	"sync/atomic"

	"unrecall/internal/text/lang"
)

// Span is a mention's place in a text, in bytes.
type Span struct {
	Start, End int
	Certain    bool
	Why        string
}

// Mention is a span with the extra details that a rewrite needs.
type Mention struct {
	Span
	Contact int  // n for the subject's nth contact, or 0 for the subject
	Address bool // it is an e-mail address or a phone number
}

// examination is the detailed analysis of one text.
type examination struct {
	m        *Matcher
	text     string
	words    []word
	shouted  bool      // the text is all capitals, so capitals do not indicate names
	listed   []hit     // terms of the directory, in order
	mentions []Mention // in order, and not overlapping
	others   []Span    // other parties, in order
	spoken   *lang.Language
}

// language detects the text's language on first use.
func (e *examination) language() *lang.Language {
	if e.spoken == nil {
		e.spoken = e.m.Languages().Of(nil, e.text)
	}
	return e.spoken
}

// minHandle is the fewest letters that a name written as one word needs to be certain. A shorter one may be
// an everyday word, like "timely" for Tim Ely.
const minHandle = 8

// recent holds a matcher's latest examinations, since a text is often skimmed, read and split into sentences in a row. A caller
// takes an examination out while it uses it, so no two goroutines share one.
type recent struct {
	seed  maphash.Seed
	slots [16]atomic.Pointer[examination]
}

func (r *recent) slot(text string) *atomic.Pointer[examination] {
	return &r.slots[maphash.String(r.seed, text)%uint64(len(r.slots))]
}

// keep offers an examination, unchanged and no longer in use, to the next caller with the same text.
func (e *examination) keep() { e.m.recent.slot(e.text).Store(e) }

func (m *Matcher) examine(text string) *examination {
	if e := m.recent.slot(text).Swap(nil); e != nil && e.text == text {
		return e
	}
	e := &examination{m: m, text: text, words: splitWords(text), shouted: allCaps(text)}
	e.findListed()
	var found []Mention
	m.subject.scan(text, func(h hit) bool {
		if why, certain := e.judge(h); why != "" {
			address := h.shape == emailShape || h.shape == taggedShape || h.shape == phoneShape || h.shape == disguisedShape || h.isHash()
			found = append(found, Mention{Span{h.start, h.end, certain, why}, h.party, address})
		}
		return true
	})
	if !slices.ContainsFunc(found, func(s Mention) bool { return s.Certain }) {
		found = slices.DeleteFunc(found, e.claimed)
	}
	e.merge(found)
	e.findOtherNames()
	e.findOthers()
	e.widen()
	return e
}

// claimed reports whether a partial name is the full name of another person in the directory. It then refers
// to that person, unless the text also names the subject.
func (e *examination) claimed(s Mention) bool {
	_, equal := e.listedAround(hit{start: s.Start, end: s.End})
	return s.Why == whyPart && equal != nil && equal.person && equal.why == whyName
}

// spelled reports whether written, which has the same key as the needle, really is a spelling of it.
func (n *needle) spelled(written string) bool {
	if written == n.text {
		return true
	}
	switch n.shape {
	case nameShape:
		// Be strict with "Surname, Given": the end of one phrase and the start of the next can look the same.
		turned := n.person && strings.Contains(n.text, ", ")
		return alike(written, n.text) && breaksWithin(written, n.text) &&
			(!turned || closelySet(written, false) && strings.Count(written, ". ") <= strings.Count(n.text, ".")+strings.Count(n.text, " ")-1)
	case partShape:
		return alike(written, n.text) && breaksWithin(written, n.text) && closelySet(written, n.person)
	case capitalsShape:
		return plain(written) == n.text
	case emailShape:
		return foldEmail(written) == foldEmail(n.text)
	}
	return true
}

// closelySet reports whether s has no punctuation that would be unusual inside a name.
func closelySet(s string, person bool) bool {
	return !strings.ContainsAny(s, ";:!?()") && (!person || !strings.Contains(s, ","))
}

// judge returns the reason why a hit is a mention, or "" if it is not a mention.
func (e *examination) judge(h hit) (why string, certain bool) {
	written := e.text[h.start:h.end]
	if !h.spelled(written) {
		// Extra spaces need capitals: "Wal Mart" may be Walmart, but "just in time" is not Justin Time.
		if h.shape == nameShape && alike(written, h.text) && e.capitalized(h) {
			return whyTypo, false
		}
		return "", false
	}
	inside, equal := e.listedAround(h)
	switch {
	case inside != nil && (h.shape != nameShape || inside.shape != nameShape), equal != nil && equal.shape == idShape && h.shape != idShape:
		return "", false
	case h.shape == nameShape:
		return e.judgeName(h, inside)
	case h.shared:
		return whyShared, false
	case h.shape == idShape:
		return e.judgeID(h)
	case h.shape == phoneShape && amidNumbers(e.text, h.start, h.end):
		const withCountry = 11
		return h.why, len(written) >= withCountry
	case h.shape == phoneShape:
		return h.why, len(written) >= minBarePhone || len(plain(written)) < len(written)
	case h.certain() || h.shape == taggedShape || h.shape == disguisedShape || h.shape == nameHashShape:
		return h.why, h.certain()
	case equal != nil && h.shape == typoShape, !e.plausible(h):
		return "", false
	}
	return h.why, false
}

// judgeID treats an id as uncertain if it is part of a longer key, or could be an ordinary word or another
// party's name.
func (e *examination) judgeID(h hit) (why string, certain bool) {
	inSentence := h.start > 0 && e.text[h.start-1] == ' ' && classBefore(e.text, h.start-1) != gap || strings.HasPrefix(e.text[h.end:], " ")
	switch fold := strings.ToLower(h.text); {
	case !wholeID(e.text, h.start, h.end):
		return whyKey, false
	case inSentence && e.m.words[fold]:
		return whyShared, false
	case is(fold, everyday) && (inSentence || is(fold, common)):
		return whyWord, false
	}
	return h.why, true
}

func (e *examination) judgeName(h hit, inside *needle) (why string, certain bool) {
	written := e.text[h.start:h.end]
	oneWord := len(splitWords(h.text)) == 1
	softStart, softEnd := edgeAt(e.text, h.start) == softEdge, edgeAt(e.text, h.end) == softEdge
	from, to := token(e.text, h.start, h.end)
	inToken := from != h.start || to != h.end
	small := classAt(e.text, h.start) == lower
	switch {
	case softStart && (oneWord || strings.Contains(written, " ")), oneWord && e.inForeignID(h), oneWord && e.contraction(h):
		return "", false
	case oneWord && (h.person && inside != nil && inside.person && classAt(written, 0) != unspaced || softEnd && len(written) <= 2):
		return "", false // no match: it is a given name inside another customer's full name, or a prefix like the Mc of McRoth
	case h.shared:
		return whyShared, false
	case inside != nil, softEnd && (oneWord || classAt(e.text, h.end) == digit || strings.Contains(written, " ")),
		inToken && small && (oneWord || e.m.ids[written]), e.inLongerName(h):
		return whyLonger, false
	case oneWord && small && written != h.text && (is(plain(written), everyday) || len(written) < 3),
		oneWord && vocabulary[plain(written)]&(common|body|broad) != 0 && e.opens(e.wordAt(h.start)) && strings.HasPrefix(e.text[h.end:], " "):
		return whyWord, false
	case !oneWord && len(written) < minHandle && len(breaks(written, true)) == 0 && !strings.HasSuffix(e.text[:h.start], "@"):
		if is(plain(written), everyday) {
			return "", false
		}
		return whyWord, false
	}
	return h.why, true
}

// merge combines overlapping mentions, preferring a certain one and then the longest.
func (e *examination) merge(found []Mention) {
	slices.SortStableFunc(found, func(a, b Mention) int {
		return cmp.Or(a.Start-b.Start, b.End-a.End, rank(b)-rank(a), a.Contact-b.Contact)
	})
	for _, next := range found {
		if len(e.mentions) == 0 {
			e.mentions = append(e.mentions, next)
			continue
		}
		last := &e.mentions[len(e.mentions)-1]
		if next.Start >= last.End && !e.oneName(*last, next) {
			e.mentions = append(e.mentions, next)
			continue
		}
		if last.Certain && next.Start < last.End && next.End > last.End && strings.Contains(e.text[last.End:next.End], ",") {
			continue // skip a match that runs across a comma into the next name of a list
		}
		// Merge the two mentions. The result becomes certain, unless the certain one lies inside a shared or longer name.
		if next.Certain && !last.Certain && (next.End > last.End || last.Why != whyShared && last.Why != whyLonger) {
			last.Certain, last.Why = true, next.Why
		}
		last.End = max(last.End, next.End)
	}
}

func rank(m Mention) int {
	switch {
	case m.Certain && (m.Why == whyID || m.Why == whyConversation):
		return 2
	case m.Certain:
		return 3
	case m.Why == whyShared || m.Why == whyLonger || m.Why == whyWord:
		return 1
	}
	return 0
}

// oneName reports whether two partial mentions form one name, with at most a middle name between them.
func (e *examination) oneName(a, b Mention) bool {
	if a.Contact != b.Contact || a.Address || b.Address || a.Certain && b.Certain || b.Start-a.End > maxTermBytes {
		return false
	}
	between := e.words[min(e.wordAt(a.End), e.wordAt(b.Start)):e.wordAt(b.Start)]
	at := a.End
	for _, w := range between {
		if w.start < at || !e.joined(at, w.start) || w.class != upper && !is(w.fold, particle) || is(w.fold, common) && !w.isInitial() {
			return false
		}
		at = w.end
	}
	return len(between) <= 2 && e.joined(at, b.Start) && (len(between) == 0 || !a.Certain && !b.Certain)
}

// widen extends each mention over the initials before it, and over the full stop of a final initial.
func (e *examination) widen() {
	floor := 0
	for i := range e.mentions {
		s := &e.mentions[i]
		for k := e.wordAt(s.Start) - 1; s.Why == whyPart && k >= 0 && e.words[k].start >= floor && e.dotted(k) && e.joined(e.words[k].end, s.Start); k-- {
			s.Start = e.words[k].start
		}
		if k := e.wordAt(s.End) - 1; k >= 0 && e.words[k].end == s.End && strings.HasPrefix(e.text[s.End:], ".") && e.abbreviated(k) && !e.stops(k, s.End+1) {
			s.End++
		}
		floor = s.End
	}
}

// wordAt returns the index of the first word that ends after offset i.
func (e *examination) wordAt(i int) int {
	return sort.Search(len(e.words), func(k int) bool { return e.words[k].end > i })
}
