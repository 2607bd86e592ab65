package cases

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/record"
	"unrecall/internal/search/directory"
	"unrecall/internal/search/share"
	"unrecall/internal/text/match"
)

const (
	// trialTimeout is how long a reviewer waits to see what an alias would find.
	trialTimeout = 15 * time.Second
	maxSamples   = 5
	// manyRecords is the number of matches from which the reviewer is warned that an alias may also
	// match other customers.
	manyRecords = 50
)

// Trial is the result of TryAlias: the records that a new alias would find. It is personal data.
type Trial struct {
	Alias string
	// Records counts the records that match the alias, certainly or possibly.
	Records int
	// Partial is true if some store could not be read to its end.
	Partial  bool
	Samples  []Item
	Warnings []string
}

// TryAlias reads the stores for an alias, and changes nothing.
func (s *Service) TryAlias(ctx context.Context, id, alias string) (Trial, error) {
	v, alias, err := s.inReview(ctx, id, alias)
	if err != nil {
		return Trial{}, err
	}
	slog.InfoContext(ctx, "alias tried", "case", id)
	t := Trial{Alias: alias}
	m := match.New(match.Party{Kind: v.wanted.Party.Kind, Aliases: []string{alias}}, nil)
	ctx, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	others, err := s.customersLike(ctx, alias)
	t.Partial, others = s.Stores == nil || err != nil, slices.Concat(others, v.parties.Others, v.parties.Shared)
	others = slices.DeleteFunc(others, func(other match.Party) bool { return v.matcher.Owns(other.ID) })
	for _, c := range s.Config.Collections() {
		if s.Stores != nil && !c.OwnerOnly && c.Layer != config.Cache {
			t.Partial = t.scan(ctx, s.Stores, c, m) != nil || t.Partial
		}
	}
	if among := v.wanted.Among(others).Matcher; among.Lists(alias) || among.Knows(alias) || !among.Is(alias) && sharesWord(others, alias) {
		t.Warnings = append(t.Warnings, "Another customer in the directory has this name, or a part of it. Their records would join the queue.")
	}
	if match.Everyday(alias) {
		t.Warnings = append(t.Warnings, "This is everyday language, so it would match records that have nothing to do with the subject.")
	}
	if t.Records >= manyRecords {
		t.Warnings = append(t.Warnings, "It is in many records. Check that the samples are all about the subject.")
	}
	return t, nil
}

// customersLike queries the customer directory for the customers who share a word with an alias.
// The case's own list is not enough: it has only the customers that its records mention.
func (s *Service) customersLike(ctx context.Context, alias string) (like []match.Party, err error) {
	if s.Stores == nil || s.Config.Directory == nil {
		return nil, nil
	}
	store, ok := s.Stores.Get(s.Config.Directory.Destination).(adapters.Querier)
	if !ok {
		return nil, nil
	}
	clues := map[string]bool{}
	match.ValueClues([]byte(alias), func(clue []byte) { clues[string(clue)] = true })
	err = store.Query(ctx, s.Config.Directory.Query, func(r *adapters.Record) error {
		customer, alike := directory.Read(r).Party, false
		if match.Clues(customer, func(clue, _ string) { alike = alike || clues[clue] }); alike && len(like) < manyRecords {
			like = append(like, customer)
		}
		return nil
	})
	return like, err
}

func sharesWord(others []match.Party, alias string) bool {
	folded := match.Fold(alias)
	return slices.ContainsFunc(others, func(other match.Party) bool {
		return slices.ContainsFunc(strings.Fields(other.Name), func(word string) bool { return match.Fold(word) == folded })
	})
}

func (t *Trial) scan(ctx context.Context, stores share.Stores, c *config.Collection, m *match.Matcher) error {
	alone := &view{matcher: m}
	return share.Read(ctx, stores, c, adapters.Scan{Visit: func(r *adapters.Record) error {
		for i := range r.Fields {
			value := record.Searched(r, &r.Fields[i], c)
			if hit, _ := m.Screen(value); !hit {
				continue
			}
			if reading := m.Read(value); !reading.Certain && len(reading.Forms) == 0 {
				continue
			}
			if t.Records++; len(t.Samples) < maxSamples {
				text := strings.Clone(alone.text(r, c))
				t.Samples = append(t.Samples, Item{Destination: c.Destination, Collection: c.Name, Text: text, Spans: alone.spans(text, nil)})
			}
			break
		}
		return nil
	}})
}
