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

// Habit is a kind of item that reviewers have lately always decided alike.
type Habit struct {
	Times int
	// Policy is the entry for the config's policies that would decide it.
	Policy string
}

// habits looks through the latest cases. It reads no record, since a closed case keeps its items' reasons and decisions.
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
			row.Decision = erasure.Hold // no policy would do the same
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
