package match

import (
	"cmp"
	"slices"
	"strings"

	"unrecall/internal/text/decode"
)

// maxListed is the most forms, and the most other parties, that a Reading lists.
const maxListed = 100

// Reading is the result of reading one value for mentions of the subject and of other parties.
type Reading struct {
	Certain    bool     // it holds a certain match
	Forms      []string // the uncertain mentions, folded and without duplicates
	Why        []string // distinct reason codes, which hold no content
	Others     []string // the other parties that it names, as written
	Prose      bool     // it holds a sentence, and not only ids, enums, dates and labels
	General    bool     // it holds a sentence that is not about the subject
	Unreadable bool     // some of it could not be read
}

// Class returns none, sole, mixed or uncertain, for a text that nobody owns.
func (r Reading) Class() string {
	switch {
	case r.Certain && (r.General || len(r.Others) > 0):
		return "mixed"
	case r.Certain:
		return "sole"
	case len(r.Forms) > 0:
		return "uncertain"
	}
	return "none"
}

// Read examines every text inside value, whether or not it mentions the subject.
func (m *Matcher) Read(value []byte) Reading {
	var r Reading
	r.Unreadable = decode.Walk(value, func(text []byte) {
		switch {
		case len(value) > PassageBytes || len(text) > PassageBytes:
			m.readLong(&r, text)
		case !m.isPlainToken(text):
			e := m.examine(string(text))
			r.add(e)
			e.keep()
		}
	})
	if len(r.Others) < maxListed && (slices.Contains(r.Why, whyID) || slices.Contains(r.Why, whyEmail) || slices.Contains(r.Why, whyHash)) {
		m.eachSibling(value, func(sibling string) { r.Others = addDistinct(r.Others, sibling) })
	}
	return r
}

// Mentions reports whether a Reading of the value would have a certain or a possible match. It stops at the first.
func (m *Matcher) Mentions(value []byte) (mentions bool) {
	decode.Walk(value, func(text []byte) {
		if mentions || !m.hits(view(text)) {
			return
		}
		for _, passage := range Passages(text, PassageBytes) {
			mentions = mentions || m.hits(view(passage)) && len(m.examine(string(passage)).mentions) > 0
		}
	})
	return mentions
}

// isPlainToken reports whether text is a UUID, hash, number or time that matches nobody. Most fields are, and they
// need not be examined.
func (m *Matcher) isPlainToken(raw []byte) bool {
	text, digits := view(raw), 0
	for i, c := range raw {
		switch {
		case c-'0' < 10:
			digits++
		case c-'a' < 6, c == '-', c == ':', c == '+', c == '.' && digits > 0, c == 'T' && i == 10, c == 'Z' && i == len(raw)-1, c == ' ' && i == 10 && digits == 8:
		default:
			return false
		}
	}
	const fewestDigits = 8
	if digits < fewestDigits || m.hits(text) {
		return false
	}
	none := func(hit) bool { return false }
	for i, c := range raw {
		if isAlnum := latin[c].class != gap; isAlnum && (i == 0 || latin[raw[i-1]].class == gap) &&
			(!m.directory.probe(text, i, none) || c <= '9' && len(m.phones) > 0 && !probePhones(m.phones, text, i, none)) {
			return false
		}
	}
	return true
}

// Skim is a faster Read for callers that only need Certain, Forms and Why.
func (m *Matcher) Skim(value []byte) (r Reading) {
	if len(value) > PassageBytes {
		return m.Read(value)
	}
	decode.Walk(value, func(text []byte) {
		if len(text) > PassageBytes {
			m.readLong(&r, text)
		} else if text := string(text); m.hits(text) {
			e := m.examine(text)
			r.addMentions(e)
			e.keep()
		}
	})
	return r
}

func (r *Reading) addMentions(e *examination) {
	for _, s := range e.mentions {
		r.Why = addDistinct(r.Why, s.Why)
		if s.Contact > 0 {
			r.Why = addDistinct(r.Why, whyContact)
		}
		if s.Certain {
			r.Certain = true
			continue
		}
		var form []string
		for _, w := range splitWords(e.text[s.Start:s.End]) {
			form = append(form, w.fold)
		}
		r.Forms = addDistinct(r.Forms, strings.Join(form, " "))
	}
}

func (r *Reading) add(e *examination) {
	r.addMentions(e)
	for _, s := range e.others {
		r.Others = addDistinct(r.Others, e.text[s.Start:s.End])
	}
	for _, s := range e.sentences() {
		r.Prose = r.Prose || s.Prose
		r.General = r.General || s.Prose && (!s.About || s.doubt || e.stranger(s) || slices.ContainsFunc(s.Mentions, e.doubtful))
	}
}

func addDistinct(list []string, s string) []string {
	if len(list) == maxListed || slices.Contains(list, s) {
		return list
	}
	return append(list, strings.Clone(s))
}

// Find returns the mentions in a text, in order and not overlapping. It decodes escapes and JSON. A mention
// inside base64 or hex gets the span of the whole encoded string.
func (m *Matcher) Find(text string) []Span {
	found := m.find([]byte(text), 0)
	slices.SortStableFunc(found, func(a, b Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	var spans []Span
	for _, s := range found {
		if n := len(spans); n == 0 || s.Start >= spans[n-1].End {
			spans = append(spans, s)
		}
	}
	return spans
}

func (m *Matcher) find(text []byte, layer int) (spans []Span) {
	add := func(view decode.View, offset int, s Span) {
		s.Start, s.End = offset+view.Source(s.Start), offset+view.Source(s.End)
		spans = append(spans, s)
	}
	if layer < decode.MaxLayers && decode.IsJSON(text) {
		decode.Tokens(text, func(start, end int) {
			view := decode.Unquote(text[start:end])
			for _, s := range m.find(view.Text, layer+1) {
				add(view, start, s)
			}
		})
		return spans
	}
	for _, view := range decode.Views(text) {
		if len(view.Text) < len(text) && layer < decode.MaxLayers && decode.IsJSON(view.Text) {
			for _, s := range m.find(view.Text, layer+1) {
				add(view, 0, s)
			}
			continue
		}
		readings := []decode.View{view}
		if bare, ok := decode.Bare(view); ok {
			readings = append(readings, bare)
		}
		for _, view := range readings {
			if plain := string(view.Text); m.hits(plain) {
				for _, s := range m.examine(plain).mentions {
					add(view, 0, s.Span)
				}
			}
		}
		for _, run := range decode.Runs(view.Text) {
			if r := m.Read(run.Data); len(r.Why) > 0 {
				add(view, 0, Span{run.Start, run.End, r.Certain, r.Why[0]})
			}
		}
	}
	return spans
}
