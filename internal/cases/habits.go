package cases

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/plan/finding"
)

// habitFrom is how often a kind of item must have got the same decision, and never another, before a policy is offered.
const habitFrom = 3

// Habit is a kind of item to which reviewers have always given the same decision in recent cases.
type Habit struct {
	Times int
	// Policy is a YAML entry for the config's `policies` that would make this decision
	// automatically.
	Policy string
}

// habits finds the habits in the latest cases. It needs only the items' reason codes and decisions,
// which a closed case still has, and reads no record.
func (s *Service) habits(ctx context.Context) (habits []Habit, err error) {
	rows, err := s.Casefile.LatestDecisions(ctx)
	if err != nil {
		return nil, casefileError(err)
	}
	type kind struct {
		collection, class, reason, trigger string
		recheck                            bool
	}
	var kinds []kind
	decisions, times := map[kind][]erasure.Decision{}, map[kind]map[string]bool{}
	for _, row := range rows {
		is, c := finding.Set(row.Findings), s.Config.Collection(row.Destination, row.Collection)
		at := slices.IndexFunc(config.PolicyReasons, func(reason string) bool { return slices.Contains(row.Why, reason) })
		if c == nil || at < 0 || is.Any(plan.ForPeople) || row.Class == erasure.Sole || erasure.Automatic(row.DecidedBy) {
			continue
		}
		k := kind{c.Ref(), string(row.Class), config.PolicyReasons[at], row.Trigger, row.Recheck}
		if times[k] == nil {
			kinds, times[k] = append(kinds, k), map[string]bool{}
		}
		if row.Reworded || !plan.PolicyMay(row.Decision, is) {
			row.Decision = erasure.Hold // no policy could make this decision; count it as Hold, which is never suggested below
		}
		decisions[k], times[k][row.Occasion] = append(decisions[k], row.Decision), true
	}
	for _, k := range kinds {
		made := slices.Compact(decisions[k])
		if len(made) > 1 || made[0] == erasure.Hold || len(times[k]) < habitFrom || slices.ContainsFunc(s.Config.Policies, func(p config.Policy) bool {
			return p.Covers(k.trigger, k.recheck) && p.Fits(k.collection, k.class, []string{k.reason})
		}) {
			continue
		}
		name := strings.Join(wordsOf(fmt.Sprint(k.class, " ", k.reason, " in ", k.collection)), " ")
		name, when, risk := fmt.Sprintf("%.70s for %s", name, k.trigger), "", ""
		if k.recheck {
			name, when = name+" rechecks", ", recheck: true"
		}
		if made[0] == erasure.Anonymize && k.trigger != erasure.Business {
			risk = "\n    accept_risk: true"
		}
		habits = append(habits, Habit{len(times[k]), fmt.Sprintf("  - name: %s\n    when: {reason: %s, class: %s, collection: %q, trigger: %s%s}\n    decision: %s%s",
			name, k.reason, k.class, k.collection, k.trigger, when, made[0], risk)})
	}
	return habits, nil
}
