package drill

import (
	"slices"

	"unrecall/internal/config"
)

// Result is how a check, or the whole drill, came out.
type Result string

// The results. Noted is only information about one check, and does not affect the verdict.
const (
	Pass         Result = "pass"
	Fail         Result = "fail"
	Inconclusive Result = "inconclusive"
	Noted        Result = "noted"
)

// Report is what a drill found. It holds nothing of any real user.
type Report struct {
	// Verdict is Fail if any check failed, or else Inconclusive if any was inconclusive, or else
	// Pass.
	Verdict Result `json:"verdict"`
	// Canary and Control are the ids of the two made-up users.
	Canary  string `json:"canary"`
	Control string `json:"control"`
	// ErasedBy is "app" or "workflow". For "workflow", Case is the id of the erasure case.
	ErasedBy     string        `json:"erased_by,omitempty"`
	Case         string        `json:"case,omitempty"`
	Checks       []Check       `json:"checks"`
	Destinations []Destination `json:"destinations"`
	NotInspected []string      `json:"not_inspected"`
	// LeftBehind says what cleaning up could not remove.
	LeftBehind []string `json:"left_behind"`
	Scope      string   `json:"scope"`
}

// Check is the result of one of the drill's checks, as shown in its report.
type Check struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	Detail string `json:"detail"`
}

// Destination counts the records of the canary and of the control, before and after the erasure. A
// count is nil if the destination was not read.
type Destination struct {
	Name          string `json:"name"`
	CanaryBefore  *int   `json:"canary_before"`
	CanaryAfter   *int   `json:"canary_after"`
	ControlBefore *int   `json:"control_before"`
	ControlAfter  *int   `json:"control_after"`
}

func newReport(canary, control string) Report {
	return Report{
		Verdict: Pass, Canary: canary, Control: control, Destinations: []Destination{}, LeftBehind: []string{},
		NotInspected: []string{"every store, since the drill ended early"},
		Scope:        "This speaks for this canary and this path alone: not for other data, other ways into the app, or a model's weights.",
	}
}

func (r *Report) add(c Check) {
	r.Checks = append(r.Checks, c)
	if c.Result == Fail || c.Result == Inconclusive && r.Verdict == Pass {
		r.Verdict = c.Result
	}
}

func (r *Report) noteBefore(cfg *config.Config, in *inspection, canary, control *probe) {
	for _, d := range cfg.Destinations {
		counts := Destination{Name: d.Name}
		if in.covered[d.Name] {
			counts.CanaryBefore, counts.ControlBefore = new(in.count(canary, d.Name)), new(in.count(control, d.Name))
		}
		r.Destinations = append(r.Destinations, counts)
	}
}

func (r *Report) noteAfter(cfg *config.Config, in *inspection, canary, control *probe) {
	for i := range r.Destinations {
		if d := &r.Destinations[i]; in.covered[d.Name] {
			d.CanaryAfter, d.ControlAfter = new(in.count(canary, d.Name)), new(in.count(control, d.Name))
		}
	}
	r.NotInspected = slices.Concat(in.problems, in.skipped)
	for _, retained := range cfg.Retained {
		r.NotInspected = append(r.NotInspected, retained.Name+", which the config lists as retained")
	}
	if cfg.Drill.Chat == nil {
		r.NotInspected = append(r.NotInspected, "the assistant, since the config has no drill.chat")
	}
	r.NotInspected = append(r.NotInspected, "any store, log or provider that the config does not name")
}
