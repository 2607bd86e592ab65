package rules_test

import (
	"testing"

	"unrecall/internal/setup/rules"
)

func TestEachRuleFitsItsExamples(t *testing.T) {
	for id, rule := range rules.Table {
		if rule.Says == "" || len(rule.Is) == 0 || len(rule.Not) == 0 {
			t.Errorf("%s needs `says`, `is` and `not`", id)
		}
		for want, names := range map[bool][]string{true: rule.Is, false: rule.Not} {
			for _, name := range names {
				if rule.In(name) != want {
					t.Errorf("%s matches %s: %v, want %v", id, name, !want, want)
				}
			}
		}
	}
}
