package doctor

import (
	"slices"
	"strings"

	"unrecall/internal/config"
	"unrecall/internal/record"
	"unrecall/internal/setup/profile"
)

// checkShared warns about a collection that has no `conversation`, although several customers write
// under the same source, such as a thread. Without `conversation`, a reply that repeats the words
// of an erased customer is not found.
func checkShared(all []sampled) {
	type place struct {
		of         *config.Collection
		key, value string
	}
	first, shared := map[place]string{}, map[place]bool{}
	note := func(source *config.Source, values, owners []string) {
		for _, value := range values {
			// Only records with one owner count. Two owners, such as a sender and a recipient, do
			// not show that two people wrote.
			if at := (place{source.Of, strings.Join(source.Key, ","), value}); len(owners) == 1 && first[at] == "" {
				first[at] = owners[0]
			} else if len(owners) == 1 && first[at] != owners[0] {
				shared[place{at.of, at.key, ""}] = true
			}
		}
	}
	samples := map[*config.Collection]sampled{}
	for _, s := range all {
		samples[s.config] = s
	}
	texts := slices.DeleteFunc(slices.Clone(all), func(s sampled) bool {
		return s.config.Layer != config.Content || !slices.ContainsFunc(s.Columns, func(c *profile.Column) bool { return c.Prose })
	})
	for _, s := range texts {
		for _, source := range s.config.Sources {
			for i := range s.Sample {
				note(source, record.SourceKeys(&s.Sample[i], source), s.writers(i))
			}
			if of, ok := samples[source.Of]; ok {
				for i := range of.Sample {
					note(source, record.KnownBy(&of.Sample[i], source), of.writers(i))
				}
			}
		}
	}
	for _, s := range texts {
		for _, source := range s.config.Sources {
			if len(s.config.Conversation) == 0 && source.Of != s.config && shared[place{source.Of, strings.Join(source.Key, ","), ""}] {
				s.warn("give it `conversation: "+source.Field[0].Path+"`, and give one to the other collections of that conversation",
					"several customers share one of its sources in %s, and it has no conversation, so what it repeats of the subject's words is not looked for", source.Of.Ref())
			}
		}
	}
}

// writers returns the owners of a sampled record, leaving out the ghost id.
func (s sampled) writers(i int) []string {
	return slices.DeleteFunc(record.Select(&s.Sample[i], s.config.Owner), func(id string) bool { return id == s.exam.destination.Ghost })
}
