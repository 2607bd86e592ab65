package plan

import (
	"unrecall/internal/erasure"
	"unrecall/internal/plan/finding"
)

// ForPeople are the findings (conclusions about a record) that always need a person's decision, instead of a standing policy's.
const ForPeople = finding.Unmapped | finding.Unread | finding.Misread | finding.Apart | finding.Changed

// PolicyMay reports whether a standing policy may give this decision to an item with these findings. Keep
// means that a record is not about the subject, so a policy may not keep a record that is known to be.
func PolicyMay(decision erasure.Decision, is finding.Set) bool {
	const theirs = finding.Sure | finding.OwnWords | finding.HoldsKey | finding.Note | finding.LastHolder | finding.Refers
	return !is.Any(ForPeople) && (decision != erasure.Keep || !is.Any(theirs))
}

// standing applies the first matching standing policy from the config to an item that would otherwise wait.
func (s *settler) standing(it *Item, rule Rule, is finding.Set) {
	if len(s.Standing) == 0 || it.Facts.Numbered || s.Reviewed[MixedPolicy] && rule.Class == erasure.Mixed ||
		s.Reviewed[EchoesPolicy] && is.Any(finding.Echo|finding.Copy) {
		return
	}
	why := explain(&it.Facts, Verdict{Class: rule.Class, Findings: is})
	for _, p := range s.Standing {
		if decision := erasure.Decision(p.Decision); p.Fits(it.CollectionRef(), string(rule.Class), why) {
			harmsNamesake := rule.Class == erasure.Uncertain && decision != erasure.Keep && it.Facts.NamesakesAccount()
			if PolicyMay(decision, is|finding.If(it.Facts.Owned, finding.Sure)) && !harmsNamesake {
				it.Decision, it.DecidedBy = decision, erasure.ByStanding+p.Name
			}
			return
		}
	}
}
