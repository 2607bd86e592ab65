package plan

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestTheManualDrawsTheTable(t *testing.T) {
	list := func(states []State) string {
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(states), "[]"), " ", ", ")
	}
	want := "| Move | From | To |\n|---|---|---|\n"
	for _, r := range Table {
		want += fmt.Sprintf("| %s | %s | %s |\n", r.Move, list(r.From), list(r.To))
	}
	if page, err := os.ReadFile("../../CONTRIBUTING.md"); err != nil || !strings.Contains(string(page), want+"\n") {
		t.Errorf("CONTRIBUTING.md (%v) should have:\n%s", err, want)
	}
}

func TestAMoveThatTheTableLacksStopsTheStep(t *testing.T) {
	it := &Item{Verdict: Verdict{State: Waiting}}
	defer func() {
		if recover() == nil || it.State != Waiting {
			t.Errorf("an item that waits for review was carried out, and is %s", it.State)
		}
	}()
	it.Move(Finished)
}
