package redact

import (
	"slices"

	"unrecall/internal/text/match"
)

const (
	// longText is the size past which a plain text is rewritten a window at a time, to bound memory.
	longText = 512 << 10
	window   = 128 << 10
	// margin is how far a window must extend past its last edit, to be sure that the text about the subject
	// has ended.
	margin = 4 << 10
)

// longEdits rewrites a long plain text one window at a time. A window ends either well after its last edit or
// just before a sentence that mentions the subject. That keeps pronouns and quotations in the same window as
// the name.
func (r rewriter) longEdits(text []byte, layer int) (edits []edit) {
	for from, size := 0, window; from < len(text); {
		end := match.PassageEnd(text, from+size)
		part := text[from:end]
		var found []edit
		if r.concerns(part) {
			found = r.plainEdits(part, layer)
		}
		// A mention near the end of the window may belong with text in the next window, even if it was not
		// edited.
		next := r.lastMention(part)
		unsettled := next > len(part)-margin || slices.ContainsFunc(found, func(e edit) bool { return e.end > len(part)-margin })
		switch {
		case end == len(text) || !unsettled:
			next = len(part)
		case next <= 0:
			size *= 2
			continue
		}
		for _, e := range found {
			if e.start < next && e.end > next && e.with != "" {
				next = e.end
			}
			// A cut at the end of the window also removed the space before it. Keep that space, since the
			// text continues.
			for e.end > next && e.start < next && part[e.start] <= ' ' {
				e.start++
			}
			if e.start < next {
				edits = append(edits, edit{from + e.start, from + min(e.end, next), e.with})
			}
		}
		from, size = from+next, window
	}
	return edits
}

// lastMention returns where the last sentence that may mention the subject starts, or -1.
func (r rewriter) lastMention(text []byte) int {
	last := -1
	if r.m.MayMention(text) {
		for at, sentence := range match.Passages(text, 1) {
			if r.m.MayMention(sentence) {
				last = at
			}
		}
	}
	return last
}

// longOwnEdits is ownEdits for a long plain text. In each passage, it keeps only what is clearly about
// another party.
func (r rewriter) longOwnEdits(text []byte, v voice) (edits []edit, states bool) {
	for at, passage := range match.Passages(text, match.PassageBytes) {
		found, stated := r.ownPlainEdits(passage, v)
		if stated && states {
			edits = append(edits, edit{at, at, "\n"})
		}
		for _, e := range found {
			edits = append(edits, edit{at + e.start, at + e.end, e.with})
		}
		if states = states || stated; states && r.firstOnly {
			break
		}
	}
	if !states {
		return []edit{{0, len(text), ""}}, false
	}
	return edits, true
}
