package rules_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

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

func TestWordsDividesANameAsItsPatternDoes(t *testing.T) {
	pattern := regexp.MustCompile(`\p{Lu}*[\p{Ll}\p{Lo}\p{M}\d]+|\p{Lu}+`)
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringOf(rapid.SampledFrom([]rune("abAB19_. éÉЖж中ǅ٣\u0301"))).Draw(t, "name")
		name = name[:min(len(name), 200)]
		var want []string
		for _, word := range pattern.FindAllString(name, -1) {
			want = append(want, strings.ToLower(word))
		}
		if got := rules.Words(name); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
