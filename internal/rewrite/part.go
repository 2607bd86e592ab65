package rewrite

import (
	"slices"

	"unrecall/adapters"
	"unrecall/internal/record"
	"unrecall/internal/text/match"
)

// SamePart reports whether two versions of a record have the same owners, links and sentences about the
// subject. Those are the sentences that name the subject, or that the edit removes or changes.
func (e Edit) SamePart(seen, now *adapters.Record) bool {
	return slices.Equal(e.part(seen), e.part(now))
}

func (e Edit) part(r *adapters.Record) []string {
	c := e.Collection
	part := slices.Concat(record.Select(r, slices.Concat(c.Owner, c.Refers, c.Conversation)), record.Sources(r, c), r.Ends)
	before := e.sentences(r)
	after := before
	switch result, err := e.Apply(r); {
	case err != nil:
		part = append(part, "refused")
	case result.Empty:
		after = nil
	default:
		after = e.sentences(&result.After)
	}
	for sentence := range before {
		if !after[sentence] || e.mentions([]byte(sentence[1])) {
			part = append(part, "-"+sentence[0]+"\x00"+sentence[1])
		}
	}
	for sentence := range after {
		if !before[sentence] {
			part = append(part, "+"+sentence[0]+"\x00"+sentence[1])
		}
	}
	slices.Sort(part)
	return part
}

// sentences returns a record's sentences, each with the name of its field.
func (e Edit) sentences(r *adapters.Record) map[[2]string]bool {
	all, bare := map[[2]string]bool{}, record.WithoutTwins(e.Collection)
	for i := range r.Fields {
		f := &r.Fields[i]
		if f.Kind == adapters.Scalar {
			continue
		}
		for _, text := range match.Texts(record.Searched(r, f, bare)) {
			for _, s := range e.Matcher.Sentences(text) {
				all[[2]string{f.Name, text[s.Start:s.End]}] = true
			}
		}
	}
	return all
}
