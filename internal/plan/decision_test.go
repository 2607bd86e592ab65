package plan

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestTheManualPrintsTheDecisionTable(t *testing.T) {
	want := "| First match: the record | Class | What happens |\n|---|---|---|\n"
	for _, r := range Decisions {
		happens := map[Action]string{Delete: "deleted", Retain: "emptied", Redact: "redacted", Clear: "loses the reference", "": "review"}[r.Action]
		if r.Policy != "" {
			happens += fmt.Sprintf(", or the request's `--%s`", r.Policy)
		}
		want += fmt.Sprintf("| %s | `%s` | %s |\n", r.Says, r.Class, happens)
	}
	if page, err := os.ReadFile("../../docs/cases.md"); err != nil || !strings.Contains(string(page), want+"\n") {
		t.Errorf("docs/cases.md (%v) should have:\n%s", err, want)
	}
}

func TestNoRowOfTheDecisionTableIsHiddenByAnEarlierOne(t *testing.T) {
	for _, r := range Decisions {
		if first := ruleFor(r.When); first != r {
			t.Errorf("%q is never reached, since %q comes first", r.Says, first.Says)
		}
	}
}
