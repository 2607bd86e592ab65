package rewrite

import (
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/text/decode"
	"unrecall/internal/text/match"
	"unrecall/internal/text/redact"
	"unrecall/internal/text/repeat"
)

// standsForSubject reports whether a record's key is the subject's name, the name's hash, or a phrase removed
// from its source. Graph entities and relations have such keys. A key cannot be rewritten, so the record is
// deleted.
func (e Edit) standsForSubject(r *adapters.Record) bool {
	c := e.Collection
	if c.Layer == config.File || len(record.Select(r, c.Owner)) > 0 && len(record.Sources(r, c)) == 0 {
		return false
	}
	// An entity's vector may have a hash as its key, so also look for a field whose whole value is the subject's name.
	if c.Layer == config.Embedding && len(e.Erased)+len(e.Lost) > 0 &&
		slices.ContainsFunc(r.Fields, func(f adapters.Field) bool { return f.Kind == adapters.Text && e.Matcher.Is(string(f.Value)) }) {
		return true
	}
	return record.KeyedBy(r, func(part string) bool { return e.Matcher.StandsFor(part) || !e.Merged && e.isLost(part) })
}

// isLost reports whether all of a text's words are being removed from the record's sources.
func (e Edit) isLost(text string) bool {
	words := repeat.Words(text)
	return len(words) > 0 && repeat.Shared(words, e.Lost) == len(words)
}

// share returns which of a record's sources are erased, using the link that lists the most sources.
func (e Edit) share(r *adapters.Record) repeat.Share {
	share := repeat.Share{Words: e.Erased}
	for _, source := range e.Collection.Sources {
		if keys := record.SourceKeys(r, source); len(keys) > len(share.Erased) {
			share.Erased = nil
			for _, key := range keys {
				share.Erased = append(share.Erased, slices.Contains(e.Unlink, source.Tag+key))
			}
		}
	}
	return share
}

// dropRepeats removes the parts, sentences and list elements that repeat text removed from the record's
// sources.
func (e Edit) dropRepeats(f *adapters.Field, value []byte, share repeat.Share) []byte {
	if len(e.Erased)+len(e.Lost) == 0 || e.Action == plan.Anonymize || e.Wording != nil || !record.Says(f) {
		return value
	}
	all := slices.Sorted(slices.Values(slices.Concat(e.Erased, e.Lost)))
	for _, text := range match.Texts(value) {
		if decode.IsJSON(value) && value[0] == '[' && e.isLost(text) {
			value = withoutElement(value, text)
			continue
		}
		rest, joined := share.Without(text)
		if joined {
			rest = e.withoutSentences(rest, e.Lost)
		} else {
			rest = e.withoutSentences(text, all)
		}
		if rest != text {
			value = replaceText(value, text, rest)
		}
	}
	return value
}

func (e Edit) withoutSentences(text string, lost []uint32) string {
	rest, sentences := text, e.Matcher.Sentences(text)
	for i, s := range slices.Backward(sentences) {
		words := repeat.Words(text[s.Start:s.End])
		n := repeat.Shared(words, lost)
		// Keep a sentence that shares no word with the removed text. Also keep one whose shared words may be chance, because it names someone
		// else or comes mostly from another source. plain overrides this: two or more shared words were redacted from a source.
		plain := len(s.Mentions) == 0 && repeat.Shared(words, e.Lost) > 1
		if !plain && (n == 0 || e.Merged && 2*n < len(words) || s.Others) || !strings.Contains(text, " ") {
			continue
		}
		if i > 0 {
			rest = rest[:sentences[i-1].End] + rest[s.End:]
		} else {
			rest = strings.TrimPrefix(strings.TrimSpace(rest[s.End:]), match.Separator)
		}
	}
	return rest
}

// withoutElement removes a string from a JSON list, along with any tuple that contains it.
func withoutElement(list []byte, text string) []byte {
	var spans [][2]int
	decode.Tokens(list, func(start, end int) {
		if string(decode.Unquote(list[start:end]).Text) == text {
			spans = append(spans, [2]int{start, end})
		}
	})
	return redact.Spans(list, spans)
}
