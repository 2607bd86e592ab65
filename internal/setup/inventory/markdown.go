package inventory

import (
	"cmp"
	"fmt"
	"strings"
)

// markup escapes Markdown in names and notes, such as the * in a Redis key pattern.
var markup = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", "&lt;", "&", "&amp;", "|", `\|`, "~", `\~`,
	"\r", " ", "\n", " ",
)

// Markdown returns the inventory as a page.
func (inv Inventory) Markdown() string {
	var page strings.Builder
	write := func(format string, texts ...string) {
		var args []any
		for _, text := range texts {
			args = append(args, markup.Replace(strings.TrimSpace(text)))
		}
		fmt.Fprintf(&page, format, args...)
	}
	write("## What delete does\n\n| Where | What | What happens |\n|---|---|---|\n")
	for _, d := range inv.Destinations {
		for _, c := range d.Collections {
			write("| %s (%s) | %s | %s |\n", d.Name, d.Kind, c.Name, c.Delete+" "+c.Limit)
		}
		if len(d.Excluded) > 0 {
			write("| %s (%s) | %s | Not searched: declared to hold no user content. |\n", d.Name, d.Kind, strings.Join(d.Excluded, ", "))
		}
	}
	write("\n## What is kept\n\n| What | Why | Until |\n|---|---|---|\n")
	for _, r := range inv.Retained {
		until := "no end is set"
		if r.Days == 1 {
			until = fmt.Sprintf("a day after the delete (%s, for one today)", r.Until)
		} else if r.Days > 0 {
			until = fmt.Sprintf("%d days after the delete (%s, for one today)", r.Days, r.Until)
		}
		write("| %s | %s | %s |\n", r.Name, cmp.Or(r.Why, r.Kind, "no reason is given"), until)
	}
	write("\n")
	for _, note := range inv.Notes {
		write("- %s\n", note)
	}
	return page.String()
}
