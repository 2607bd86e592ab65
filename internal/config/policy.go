package config

import (
	"regexp"
	"slices"
)

// Policy decides the items that match it, so that they need no review. An item matches a list if it
// has any one of the list's values. An empty list matches everything.
type Policy struct {
	Name                           string
	Reasons, Triggers, Collections []string
	Class, Decision                string
	// Recheck is true if the policy is for rechecks. Other policies never apply to a recheck,
	// because by then another customer may have the erased customer's name.
	Recheck bool
}

// PolicyReasons are the reason codes that a policy can name, the most specific first.
var PolicyReasons = []string{
	"copy", "echo", "serves_other", "note_on_theirs", "about_them", "particulars", "last_holder", "holds_key", "repeats_source", "shared_source",
	"erased_source", "depended_on", "shared_conversation", "subject_node", "owner", "scope", "refers", "unsure_id", "shared_name", "longer_name",
	"common_word", "typo", "initials", "acronym", "part_of_name", "other_name", "contact", "name", "alias", "email", "phone", "id", "id_in_key",
	"hash", "name_hash", "conversation", "theirs", "derived", "part_of_other", "other_party", "other_owner", "general", "unconfirmed",
}

var policyName = regexp.MustCompile(`^[\pL\pN][\pL\pN ._/-]{0,99}$`)

func readPolicies(v value, cfg *Config) (all []Policy) {
	for _, item := range v.list() {
		m := item.mapping("name", "when", "decision", "accept_risk")
		when := m.get("when").mapping("reason", "trigger", "collection", "class", "recheck")
		p := Policy{
			Name: m.get("name").required(), Decision: m.get("decision").oneOf("", "delete", "redact", "anonymize", "keep"), Recheck: when.get("recheck").flag(),
		}
		for _, reason := range when.get("reason").list() {
			if slices.Contains([]string{"unmapped", "unknown_language", "misread"}, reason.text()) {
				reason.fail("no policy decides such an item; a person must read it")
				continue
			}
			p.Reasons = append(p.Reasons, reason.oneOf("", PolicyReasons...))
		}
		for _, trigger := range when.get("trigger").list() {
			p.Triggers = append(p.Triggers, trigger.oneOf("", "gdpr", "ccpa", "business"))
		}
		for _, ref := range when.get("collection").list() {
			if c := cfg.Lookup(ref.text()); c != nil {
				p.Collections = append(p.Collections, c.Ref())
			} else {
				ref.fail("is not a listed collection; write it as destination/name")
			}
		}
		if class := when.get("class"); class.set() {
			p.Class = class.oneOf("", "mixed", "uncertain")
		}
		switch accepted := m.get("accept_risk").flag(); {
		case len(when.get("reason").list())+len(when.get("trigger").list())+len(when.get("collection").list()) == 0 && p.Class == "" && !p.Recheck:
			item.fail("a policy needs a condition, such as when: {reason: echo}")
		case p.Name != "" && !policyName.MatchString(p.Name):
			m.get("name").fail("goes on receipts, so it takes up to 100 letters, digits, spaces and . _ / -")
		case slices.ContainsFunc(all, func(other Policy) bool { return other.Name == p.Name }):
			m.get("name").fail("two policies have this name; give each its own")
		case p.Decision == "anonymize" && !accepted && !slices.Equal(p.Triggers, []string{"business"}):
			m.get("decision").fail("under gdpr and ccpa, anonymize needs accept_risk: true, since a nameless sentence can still single someone out")
		}
		all = append(all, p)
	}
	return all
}

// Covers reports whether the policy is for a case of this kind.
func (p Policy) Covers(trigger string, recheck bool) bool {
	return p.Recheck == recheck && anyOf(p.Triggers, trigger)
}

// Fits reports whether the policy is for an item of this collection and class, with these reason codes.
func (p Policy) Fits(collection, class string, why []string) bool {
	return anyOf(p.Collections, collection) && anyOf(p.Reasons, why...) && (p.Class == "" || p.Class == class)
}

func anyOf(wanted []string, values ...string) bool {
	return len(wanted) == 0 || slices.ContainsFunc(values, func(value string) bool { return slices.Contains(wanted, value) })
}
