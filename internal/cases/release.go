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

// Release ends the holds that a case placed, on these items or on all, and resumes every case that
// they bound. The items go back to review. It returns the resumed cases.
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
	// Asking the casefile, and not the list above, also resumes what an interrupted release left.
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

// resume goes on with a case, perhaps years later, when someone else may have the subject's name.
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
