package cases

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/plan/finding"
	"unrecall/internal/record"
	"unrecall/internal/text/match"
)

// inReview opens a case and checks that the alias can be added to it. It returns the alias trimmed.
func (s *Service) inReview(ctx context.Context, id, alias string) (*view, string, error) {
	v, err := s.view(ctx, id)
	if err != nil {
		return nil, "", err
	}
	waiting, err := v.Waiting(ctx)
	if err != nil {
		return nil, "", casefileError(err)
	}
	// Refuse if the case is not in review. Check Status.Pending as well as the queue, because an added alias can empty the queue until the
	// new search ends.
	if v.Closed || len(waiting) == 0 && v.Status.Pending == 0 {
		return nil, "", invalidf("the case is not in review; to erase another name, start a case for it")
	}
	if v.Scoped() {
		return nil, "", invalidf("the case has a scope, and looks for no name")
	}
	alias = strings.TrimSpace(alias)
	if err := (match.Party{ID: "-", Aliases: []string{alias}}).Validate(); err != nil {
		return nil, "", invalidf("the alias cannot be used: %s", strings.TrimPrefix(err.Error(), "aliases[0]: "))
	}
	return v, alias, nil
}

// AddAlias gives the subject (the customer being erased) another name during review, and starts a
// new search. Everything found from then on waits for review, so that an alias alone cannot erase
// another customer. Reviewed items that contain the alias return to the queue under a new id.
func (s *Service) AddAlias(ctx context.Context, id, alias, reviewer string) error {
	v, alias, err := s.inReview(ctx, id, alias)
	if err != nil {
		return err
	}
	add := func(p *casefile.Parties) error {
		if !slices.Contains(p.Subject.Aliases, alias) { // adding the same alias twice only repeats the search
			p.Subject.Aliases, p.Added = append(slices.Clone(p.Subject.Aliases), alias), append(slices.Clone(p.Added), casefile.Alias{Name: alias, After: v.LastItem})
		}
		if p.Cautious = true; !slices.Contains(p.AliasesBy, reviewer) {
			p.AliasesBy = append(slices.Clone(p.AliasesBy), reviewer)
		}
		if err := p.Subject.Validate(); err != nil {
			return invalidf("the alias was not added: %w", err)
		}
		return nil
	}
	items, touched, err := v.touchedBy(ctx, add)
	if err != nil {
		return err
	}
	if err := v.ChangeAliases(ctx, add, reviewed(items, touched), nil); err != nil {
		return casefileError(err)
	}
	if err := s.signal(ctx, id, erasure.SignalSearch, nil); err != nil {
		return fmt.Errorf("the alias was added, but not searched for: %w", err)
	}
	return nil
}

// WithdrawAlias removes an alias that a reviewer added, and drops the items that only this alias
// found. It fails if such an item has already been changed, or has a decision other than keep.
func (s *Service) WithdrawAlias(ctx context.Context, id, alias, reviewer string) error {
	status, _, err := s.Status(ctx, id)
	if err != nil {
		return err
	}
	if !status.State.NeedsPerson() {
		return invalidf("an alias can be withdrawn only while the case waits; it is %s", status.State)
	}
	v, err := s.view(ctx, id)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(v.parties.Added, func(a casefile.Alias) bool { return a.Name == alias })
	if at < 0 {
		return invalidf("no reviewer has added that alias")
	}
	withdraw := func(p *casefile.Parties) error {
		p.Subject.Aliases = slices.DeleteFunc(slices.Clone(p.Subject.Aliases), func(a string) bool { return a == alias })
		p.Added = slices.DeleteFunc(slices.Clone(p.Added), func(a casefile.Alias) bool { return a.Name == alias })
		p.WithdrawnBy = slices.Compact(append(slices.Clone(p.WithdrawnBy), reviewer))
		return nil
	}
	items, touched, err := v.touchedBy(ctx, withdraw)
	if err != nil {
		return err
	}
	forget, err := foundBy(v.parties.Added[at], items, touched)
	if err != nil {
		return err
	}
	if err := v.ChangeAliases(ctx, withdraw, reviewed(items, touched), forget); err != nil {
		return casefileError(err)
	}
	return s.signal(ctx, id, erasure.SignalSearch, nil)
}

// touchedBy returns all items of the case. touched is true for the number of each item whose
// matches would be different after the given change to the aliases.
func (v *view) touchedBy(ctx context.Context, change func(*casefile.Parties) error) (items []*plan.Item, touched map[int]bool, err error) {
	changed := v.parties
	if err := change(&changed); err != nil {
		return nil, nil, err
	}
	after := changed.Wanted(v.config).Matcher
	differs := func(text string) bool { return !slices.Equal(v.matcher.Find(text), after.Find(text)) }
	touched = map[int]bool{}
	err = v.EachBody(ctx, casefile.Filter{}, func(it *plan.Item, body casefile.Body) error {
		c := v.collection(it)
		items, touched[it.N] = append(items, it), body.Excerpt != "" && !it.Intended || differs(body.Excerpt) ||
			slices.ContainsFunc(fields(&body.Record, c), func(f Field) bool { return differs(f.Text) || differs(f.Name) }) ||
			slices.ContainsFunc(record.Select(&body.Record, c.Owner), func(owner string) bool { return v.matcher.Owns(owner) != after.Owns(owner) })
		it.Facts = plan.Facts{} // saves memory, because a case can have many items
		return nil
	})
	return items, touched, casefileError(err)
}

// reviewed returns the numbers of the items that must be reviewed again after a change of aliases.
// These are waiting or decided items where the change affects the item itself or one that follows
// it.
func reviewed(items []*plan.Item, touched map[int]bool) (numbers []int) {
	heads := map[int]bool{}
	for _, it := range items {
		heads[it.Head()] = heads[it.Head()] || touched[it.N] && it.State != plan.Changed
	}
	for _, it := range items {
		if heads[it.N] && it.State != plan.Held && (it.State == plan.Waiting || it.Decision != "") {
			numbers = append(numbers, it.N)
		}
	}
	return numbers
}

// foundBy returns the numbers of the items to drop when an alias is withdrawn. It fails if an item
// that the alias found has been changed, or has a decision other than keep.
func foundBy(alias casefile.Alias, items []*plan.Item, touched map[int]bool) (numbers []int, err error) {
	earlier := map[[16]byte]bool{}
	for _, it := range items {
		// Items up to alias.After were found before the alias was added. One that contains the alias and is undecided joined the queue only
		// because of the alias, so drop it. (Items that were queued already got new numbers when the alias was added.) Newer undecided
		// items can be dropped too: the next search finds them again if they match for another reason.
		undecided := it.State == plan.Waiting || it.State == plan.Following || it.State == plan.Kept
		switch touches := touched[it.N] || touched[it.Head()]; {
		case it.N <= alias.After && touches && undecided && it.Class != "":
			numbers = append(numbers, it.N)
		case it.N <= alias.After:
			earlier[it.Ref] = earlier[it.Ref] || it.Class != ""
		case !touches && undecided && it.Decision == "" && !earlier[it.Ref] && !it.Findings.Any(finding.Echo|finding.Copy):
			numbers = append(numbers, it.N)
		case !touches, it.Layer == config.Cache && it.Intended: // neither blocks the withdrawal: a deleted cache entry is no loss
		case it.Intended || it.State != plan.Changed && it.Decision != "" && it.Decision != erasure.Keep:
			return nil, invalidf("the alias can no longer be withdrawn: %s has it, and has been decided or changed; keep what else it found", erasure.ItemID(it.Head()))
		case !earlier[it.Ref]:
			numbers = append(numbers, it.N)
		}
	}
	return numbers, nil
}

// ReviewCommon sends to review the possible matches that an open case skipped because they were too
// common, such as a first name that is in thousands of records.
func (s *Service) ReviewCommon(ctx context.Context, id string) error {
	c, err := s.sealed(ctx, id)
	if err != nil {
		return err
	}
	if c.Closed {
		return invalidf("the case has ended; erase again with --review-common")
	}
	err = c.ChangeParties(ctx, func(p *casefile.Parties) error {
		p.ReviewCommon = true
		return nil
	})
	if err != nil {
		return casefileError(err)
	}
	return s.signal(ctx, id, erasure.SignalSearch, nil)
}
