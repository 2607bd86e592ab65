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

// inReview opens a case for a new alias, and returns that without the space around it.
func (s *Service) inReview(ctx context.Context, id, alias string) (*view, string, error) {
	v, err := s.view(ctx, id)
	if err != nil {
		return nil, "", err
	}
	waiting, err := v.Waiting(ctx)
	if err != nil {
		return nil, "", casefileError(err)
	}
	// An alias can void all that waited, until its search has ended.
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

// AddAlias gives the subject another name while the case is in review, and has the stores searched
// again. A reviewer may not erase whom they like, so whatever is found from then on waits for review.
// What was shown or kept without regard to the alias comes back under a new id.
func (s *Service) AddAlias(ctx context.Context, id, alias, reviewer string) error {
	v, alias, err := s.inReview(ctx, id, alias)
	if err != nil {
		return err
	}
	add := func(p *casefile.Parties) error {
		if !slices.Contains(p.Subject.Aliases, alias) { // a repeat only searches again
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

// WithdrawAlias takes back an alias that a reviewer added, unless something has been done because of it.
// What only the alias found leaves the manifest.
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

// touchedBy returns the manifest, and the numbers of the items whose records read differently after a change of aliases.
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
		it.Facts = plan.Facts{} // a manifest can be large
		return nil
	})
	return items, touched, casefileError(err)
}

// reviewed returns the items that wait or were decided, and that are touched or decide for one that is.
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

// foundBy returns the items that came with an alias, and refuses if one of them has been acted on.
func foundBy(alias casefile.Alias, items []*plan.Item, touched map[int]bool) (numbers []int, err error) {
	earlier := map[[16]byte]bool{}
	for _, it := range items {
		// Adding the alias voided all that it touched in the queue, so one that is there under an older number
		// had only been next to an item. Whatever else waits is found again, if it has a reason of its own.
		undecided := it.State == plan.Waiting || it.State == plan.Following || it.State == plan.Kept
		switch touches := touched[it.N] || touched[it.Head()]; {
		case it.N <= alias.After && touches && undecided && it.Class != "":
			numbers = append(numbers, it.N)
		case it.N <= alias.After:
			earlier[it.Ref] = earlier[it.Ref] || it.Class != ""
		case !touches && undecided && it.Decision == "" && !earlier[it.Ref] && !it.Findings.Any(finding.Echo|finding.Copy):
			numbers = append(numbers, it.N)
		case !touches, it.Layer == config.Cache && it.Intended: // a cache fills again
		case it.Intended || it.State != plan.Changed && it.Decision != "" && it.Decision != erasure.Keep:
			return nil, invalidf("the alias can no longer be withdrawn: %s has it, and has been decided or changed; keep what else it found", erasure.ItemID(it.Head()))
		case !earlier[it.Ref]:
			numbers = append(numbers, it.N)
		}
	}
	return numbers, nil
}

// ReviewCommon sends to review what an open case has passed over as too common.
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
