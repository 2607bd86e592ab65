package find

import (
	"bytes"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/text/decode"
	"unrecall/internal/text/match"
)

// Excerpt returns about size bytes of a long record's text, starting just before the first mention.
func (s *Search) Excerpt(r *adapters.Record, facts *plan.Facts, size int) string {
	var start, around []byte
	tags := record.Select(r, slices.Concat(s.Collection.Owner, s.Collection.Refers, s.Collection.Conversation))
	for i := range r.Fields {
		if f := &r.Fields[i]; f.Kind == adapters.Scalar || f.Fixed || slices.Contains(tags, string(f.Value)) || len(around) >= size {
			continue
		}
		decode.Texts(record.Searched(r, &r.Fields[i], s.Collection), func(text []byte) {
			for _, passage := range match.Passages(text, size) {
				if len(around) >= size || len(start) >= size && len(facts.Matched) == 0 {
					return
				}
				if len(start) < size {
					start = append(append(start, passage[:min(len(passage), size)]...), '\n')
				}
				found := around != nil
				if !found && len(facts.Matched) > 0 && s.Matcher.MayMention(passage) {
					if spans := s.Matcher.Find(string(passage)); len(spans) > 0 {
						found, passage = true, passage[max(0, spans[0].Start-size/8):]
					}
				}
				if found && len(around) < size {
					around = append(append(around, passage[:min(len(passage), size)]...), '\n')
				}
			}
		})
	}
	if around == nil || bytes.HasPrefix(start, around[:min(len(around), size/8)]) {
		return string(start)
	}
	return "… " + string(around)
}
