package cases

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
)

// Release ends the legal holds that a case placed on the given items, or on all items if none is
// given. Every case that those holds blocked is resumed, and its items go back to review. Release
// returns the ids of the resumed cases.
func (s *Service) Release(ctx context.Context, id string, items []string, by string) (resumed []string, err error) {
	c, err := s.open(ctx, id)
	if err != nil {
		return nil, err
	}
	if err := erasure.CheckLabel("reviewer", by); err != nil {
		return nil, Invalid(err)
	}
	if v, err := s.view(ctx, id); err == nil {
		by = receipt.Person(v.matcher, by)
	}
	numbers, err := c.HeldItems(ctx)
	if err != nil {
		return nil, err
	}
	for i, item := range items {
		if !slices.Contains(numbers, erasure.ItemNumber(item)) {
			return nil, invalidf("item %d of those given is under no hold that this case placed", i+1)
		}
	}
	release := erasure.Release{Format: erasure.ReceiptFormat, Case: id, At: time.Now().UTC(), By: by}
	numbers = slices.DeleteFunc(numbers, func(n int) bool { return len(items) > 0 && !slices.Contains(items, erasure.ItemID(n)) })
	for _, n := range numbers {
		release.Items = append(release.Items, erasure.ItemID(n))
	}
	if len(numbers) > 0 {
		entry, err := json.Marshal(release)
		if err != nil {
			return nil, err
		}
		if _, err := s.Log.Append(ctx, "release/"+rand.Text(), entry); err != nil {
			return nil, err
		}
		if err := c.Release(ctx, numbers); err != nil {
			return nil, err
		}
	}
	// Ask the casefile for all unblocked cases, so that those left by an interrupted release resume
	// too.
	if resumed, err = s.Casefile.Unheld(ctx); err != nil {
		return nil, err
	}
	if len(numbers) == 0 && len(resumed) == 0 {
		return nil, invalidf("the case has placed no hold; if it is bound by one, its receipt says which case placed that")
	}
	for _, bound := range resumed {
		if err := s.resume(ctx, bound); err != nil {
			return resumed, err
		}
	}
	return resumed, nil
}

// resume continues a case whose hold was released. That can be years later, when another customer
// may have the same name, so Cautious is set to send every new match to review.
func (s *Service) resume(ctx context.Context, id string) error {
	c, err := s.sealed(ctx, id)
	if err != nil {
		return err
	}
	err = c.ChangeParties(ctx, func(p *casefile.Parties) error {
		p.Cautious = true
		return nil
	})
	if err != nil {
		return err
	}
	if !c.Closed {
		if err := s.signal(ctx, id, erasure.SignalSearch, nil); !errors.As(err, &InputError{}) {
			return err
		}
	}
	return s.rerun(ctx, id, erasure.StartSealed)
}
