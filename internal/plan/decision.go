package plan

import (
	"unrecall/internal/erasure"
	"unrecall/internal/plan/finding"
)

// Policy names the field of a request that may decide an item in place of a person.
type Policy string

// The policies.
const (
	MixedPolicy  Policy = "mixed"
	EchoesPolicy Policy = "echoes"
)

// Rule is a row of the decision table.
type Rule struct {
	// When are the findings (conclusions about a record) that must all hold for this row to apply. Says is the same condition in words.
	When  finding.Set
	Says  string
	Class erasure.Class
	// Action is carried out without review. If it is empty, the record waits for review unless Policy decides
	// it.
	Action Action
	Policy Policy
}

// Decisions is the decision table. The first row that matches wins. docs/cases.md prints it.
var Decisions = []Rule{
	{finding.Cached, "is a hit in a cache", erasure.Sole, Delete, ""},
	{finding.Unmapped, "is tied to the subject or to someone else by something unmapped", erasure.Uncertain, "", ""},
	{finding.Unconfirmed, "was found after an alias, a hold or a recheck, and would go unreviewed", erasure.Uncertain, "", ""},
	{finding.Doubtful, "is tied to the subject by a number or a key that may mean something else", erasure.Uncertain, "", ""},
	{finding.Sure | finding.Shared | finding.Apart, "is mixed as in the next row, and has a copy that may be someone else's own words", erasure.Mixed, "", ""},
	{finding.Sure | finding.Shared, "is surely the subject's or about them, and another has a stake, a statement in it, or a record that needs it", erasure.Mixed, "", MixedPolicy},
	{finding.Sure | finding.Retained, "is surely the subject's or about them, and is retained", erasure.Sole, Retain, ""},
	{finding.Sure, "is surely the subject's or about them", erasure.Sole, Delete, ""},
	{finding.Possible, "has a possible mention", erasure.Uncertain, "", ""},
	{finding.Apart, "has a copy that may be someone else's own words", erasure.Uncertain, "", ""},
	{finding.Forgotten, "is the owner's, and repeats or links to what a scope forgets", erasure.Sole, Redact, ""},
	{finding.Copy, "has a copy of their words", erasure.Uncertain, "", EchoesPolicy},
	{finding.Echo, "has an echo", erasure.Uncertain, "", EchoesPolicy},
	{finding.Refers | finding.Shared, "only refers to them, and is another's", erasure.Mixed, Clear, ""},
	{finding.Refers, "only refers to them", erasure.Uncertain, "", ""},
}

// ruleFor returns the first row that fits. Its class is empty if none does.
func ruleFor(is finding.Set) Rule {
	for _, rule := range Decisions {
		if is&rule.When == rule.When {
			return rule
		}
	}
	return Rule{}
}

// sole is a record that is surely the subject's alone. mixed is one that is surely the subject's, and is shared with someone else.
const (
	sole  = finding.Sure
	mixed = finding.Sure | finding.Shared
)

// decide plans an item that follows no other item. A hold, a reviewer's decision or an earlier case's action
// takes priority over the table.
func (s *settler) decide(it *Item, is finding.Set) Verdict {
	f := &it.Facts
	if ruleFor(is).Class == "" {
		return Verdict{State: map[bool]State{true: Passed, false: Spared}[len(f.Forms) > 0]}
	}
	is |= finding.If(f.has(TiesOther) || f.has(TiesSubject) && is.Any(finding.Shared), finding.Unmapped) | finding.If(f.Retained, finding.Retained)
	if s.Cautious && ruleFor(is).Class == erasure.Sole && !is.Any(finding.Cached) && (f.Was == nil || it.Refusal != "") {
		is |= finding.Unconfirmed
	}
	rule := ruleFor(is)
	policy := map[Policy]erasure.Decision{MixedPolicy: s.Mixed, EchoesPolicy: s.Echoes}[rule.Policy]
	if rule.Action != "" {
		is &^= finding.Unread // the language does not matter, since no text is cut
	} else if is.Any(finding.Unread|finding.Misread) && policy != erasure.Keep {
		policy = ""
	}
	switch {
	case it.Decision != "" || it.Refusal != "" || s.Held[it.Ref] || rule.Action == Clear || is.Any(finding.Cached):
	case f.Was != nil:
		it.Decision, it.DecidedBy = f.Was.Action.decision(), erasure.ByRecheck
	case policy != "" && !s.Cautious:
		it.Decision, it.DecidedBy = policy, erasure.ByPolicy
	case rule.Action == "":
		s.standing(it, rule, is)
	}
	v := Verdict{State: Ready, Class: rule.Class, Findings: is}
	switch {
	case rule.Action == Clear || is.Any(finding.Cached) || it.Decision == "" && rule.Action != "":
		v.Action = rule.Action
	case it.Decision == "":
		v.State = Waiting
	case it.Decision == erasure.Keep:
		v.State, v.Findings = Kept, is|finding.If(erasure.IsPolicy(it.DecidedBy) && is.Any(finding.Echo|finding.Copy), finding.EchoKept)
	case it.Decision == erasure.Hold:
		v.State = Held
	case it.Decision.Rewrites() && !it.Empty && !f.IsSubject:
		v.Action = Action(it.Decision)
	default:
		v.Action = Delete
	}
	return v
}

// follow gives an item the same outcome as its lead. If the lead is rewritten, so is the item.
func follow(lead *Item, why finding.Set) Verdict {
	v := Verdict{State: lead.State, Class: lead.Class, Findings: why, Lead: lead.Head()}
	switch {
	case lead.unsettled():
		v.State = Following
	case lead.acts():
		v.State, v.Action = Ready, lead.Action
	case lead.State != Kept && lead.State != Held:
		return Verdict{State: Spared}
	}
	return v
}
