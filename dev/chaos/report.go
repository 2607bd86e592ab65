package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"unrecall/dev/chaos/truth"
)

// report is what happened over all rounds.
type report struct {
	mu                          sync.Mutex
	seeds, cases, runs, records int
	// faults counts those that struck, by kind, and redone the activities that needed another attempt, by type.
	faults, redone, states map[string]int
	// incomplete counts the runs that ended so, by their reason.
	incomplete map[string]int
	violations []violation
}

// violation is a broken promise, and the flags that play its seeds again.
type violation struct {
	truth.Violation
	rerun string
}

func newReport() *report {
	return &report{faults: map[string]int{}, redone: map[string]int{}, states: map[string]int{}, incomplete: map[string]int{}}
}

func (r *report) add(to map[string]int, name string, n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if n > 0 {
		to[name] += n
	}
}

func (r *report) addScenario(s *scenario, log truth.Log, broken []truth.Violation) {
	r.seeds++
	r.records += len(s.records)
	for _, c := range s.cases {
		r.cases++
		r.runs += len(c.Runs)
		r.add(r.states, cmp.Or(log.Last(c).State, "open"), 1)
		for _, run := range c.Runs {
			if receipt := log.Of(c, run); receipt.State == "incomplete" {
				r.add(r.incomplete, receipt.Why, 1)
			}
		}
	}
	r.addViolations(s.seed, 1, broken)
}

func (r *report) addViolations(first, seeds int, broken []truth.Violation) {
	for _, v := range broken {
		r.violations = append(r.violations, violation{v, fmt.Sprintf("-first %d -seeds %d", first, seeds)})
	}
}

func (r *report) markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d seeds: %d cases in %d runs, on %d records.\n\n| Fault | Times |\n|---|--:|\n", r.seeds, r.cases, r.runs, r.records)
	for _, kind := range slices.Sorted(maps.Keys(r.faults)) {
		fmt.Fprintf(&b, "| %s | %d |\n", kind, r.faults[kind])
	}
	fmt.Fprintf(&b, "\n- Activities that needed another attempt: %s.\n- Runs that ended incomplete and were retried: %s.\n- Final states: %s.\n",
		list(r.redone), list(r.incomplete), list(r.states))
	b.WriteString("\n| Violation | Times |\n|---|--:|\n")
	for _, promise := range []string{truth.FalseErased, truth.Bystander, truth.WrongCount, truth.BrokenLog, truth.Unfinished, truth.CopyKept} {
		fmt.Fprintf(&b, "| %s | %d |\n", promise, len(r.broke(promise)))
	}
	if len(r.violations) > 0 {
		b.WriteString("\n")
	}
	for _, v := range r.violations {
		fmt.Fprintf(&b, "- `%s` %s: %s\n", v.rerun, v.Promise, v.Detail)
	}
	return b.String()
}

func (r *report) broke(promise string) []violation {
	return slices.DeleteFunc(slices.Clone(r.violations), func(v violation) bool { return v.Promise != promise })
}

func list(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s (%d)", name, counts[name]))
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}
