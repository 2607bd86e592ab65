package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"unrecall/internal/cases"
	"unrecall/internal/erasure"
)

// describeGroup shows a group of items (one conversation, or the copies of one passage), with every
// change that redacting them would make.
func describeGroup(g cases.Group, colour bool) string {
	marks := map[string]string{"": "%s", "removed": "[-%s-]", "added": "{+%s+}"}
	if colour {
		marks["removed"], marks["added"] = "\x1b[9;31m[-%s-]\x1b[0m", "\x1b[32m{+%s+}\x1b[0m"
	}
	var out strings.Builder
	if g.Bond == cases.OneConversation {
		fmt.Fprintf(&out, "%d items in the conversation %s, in order.", len(g.Shown), oneLine(g.Shown[0].Conversation))
	} else {
		fmt.Fprintf(&out, "%d copies of one passage.", len(g.Shown))
	}
	out.WriteString(" Redact takes out [-this-] and puts in {+this+}.\n")
	for _, m := range g.Shown {
		fmt.Fprintf(&out, "\n%s  %s  %s/%s  %s  (%s)\n", m.ID, m.Class, m.Destination, oneLine(m.Collection), oneLine(strings.Join(m.Owners, ", ")), strings.Join(m.Why, ", "))
		redact := m.Preview.Redact
		changes := redact.Changes
		if redact.Deleted {
			changes = []cases.Change{{Before: m.Text}}
		} else if len(changes) == 0 {
			changes = []cases.Change{{Before: m.Text, After: m.Text}}
		}
		for _, change := range changes {
			out.WriteString("    ")
			for _, run := range change.Runs() {
				fmt.Fprintf(&out, marks[run.Kind], oneLine(run.Text))
			}
			out.WriteString("\n")
		}
		for _, e := range m.Echoes {
			fmt.Fprintf(&out, "      the subject said: %s\n", oneLine(e.Repeats))
		}
		if redact.Refusal != "" || redact.Deleted || redact.Retained || len(redact.Derived)+len(redact.Edges) > 0 {
			out.WriteString(describeEffect(erasure.Redact, redact))
		}
	}
	return out.String() + "\n"
}

func describeEffect(decision erasure.Decision, e cases.Effect) string {
	const indent = "\n             "
	text := strings.ReplaceAll(plain(e.Text), "\n", indent)
	switch {
	case e.Refusal != "":
		text = "would be refused: " + oneLine(e.Refusal)
	case e.Deleted && decision != erasure.Delete:
		text = "nothing would be left, so the record goes"
	case e.Deleted:
		text = "the record goes"
	case e.Retained, e.Shell && text == "":
		text = e.Outcome()
	case text == "":
		text = "(there is no text to show)"
	}
	for _, l := range e.Derived {
		text += fmt.Sprintf("%s- %s: what derives from it in %s/%s: %.60s", indent, l.Fate, l.Destination, oneLine(l.Collection), oneLine(l.Text))
	}
	for _, l := range e.Edges {
		text += fmt.Sprintf("%s- %s: the edge %.100s", indent, l.Fate, oneLine(l.Text))
	}
	for _, fate := range slices.Sorted(maps.Keys(e.Unlisted)) {
		text += fmt.Sprintf("%s- %s: %d more", indent, fate, e.Unlisted[fate])
	}
	return fmt.Sprintf("  %-10s %s\n", decision, text)
}
