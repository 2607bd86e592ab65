package survey

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// writer writes YAML line by line. A YAML encoder would not do, because a draft is mostly comments.
type writer struct {
	strings.Builder
	// disabled makes the writer write each line as a comment.
	disabled bool
}

func (w *writer) line(depth int, format string, args ...any) {
	if w.disabled {
		w.WriteString("# ")
	}
	fmt.Fprintf(w, strings.Repeat("  ", depth)+format+"\n", args...)
}

// item writes some lines as an item of a list.
func (w *writer) item(depth int, block string) {
	lead := "- "
	for text := range strings.Lines(block) {
		w.line(depth, "%s%s", lead, strings.TrimSuffix(text, "\n"))
		lead = "  "
	}
}

var (
	bare     = regexp.MustCompile(`^[\pL_][\pL\w./-]*$`)
	lineMark = regexp.MustCompile(`(?m)^line \d+: (destinations\.[\w-]+\.)?`)
)

// setting quotes a value that may hold a ${VARIABLE}.
func setting(text string) string {
	if bare.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

// literal quotes a name from a store, and escapes "${" so that it is not read as a variable.
func literal(text string) string { return setting(strings.ReplaceAll(text, "${", "$${")) }

// pattern quotes a regular expression for YAML. It uses single quotes, so backslashes need no
// escaping.
func pattern(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r == '\'' || !strconv.IsPrint(r) }) {
		return literal(text)
	}
	return "'" + strings.ReplaceAll(text, "${", "$${") + "'"
}

func literals(texts []string) string {
	return "[" + strings.Join(each(texts, literal), ", ") + "]"
}

// withoutLines removes the line numbers from a config error, for a draft that the user never sees.
func withoutLines(err error) error { return errors.New(lineMark.ReplaceAllString(err.Error(), "")) }

func render(req Request, destinations []*destination, a *app) string {
	var w writer
	dir := a.directory()
	w.line(0, "# Drafted by `starter init`. What it says of each collection is a guess: read it, then run `starter doctor`.")
	w.line(0, "# Every field of a listed collection is searched for the subject, whether or not it is named here.\n")
	w.line(0, "# Unrecall's own Postgres database, apart from the stores below.")
	w.line(0, "casefile: {url: %s}\n", setting(req.Casefile))

	w.line(0, "# Redacting a record makes its vector again, which needs the model that your app embeds with.")
	embedder := req.Embedder
	if w.disabled = embedder == nil; w.disabled {
		embedder = []Setting{{"url", "${EMBEDDER_URL}"}, {"model", "text-embedding-3-small"}, {"token", "${EMBEDDER_TOKEN}"}}
	}
	w.line(0, "embedder:")
	for _, s := range embedder {
		w.line(1, "%s: %s", s.Key, setting(s.Value))
	}
	w.disabled = false

	w.line(0, "\n# Optional: a list of your customers. They give the subject's other names, and show who else a record is about.")
	if w.disabled = dir == nil; w.disabled {
		dir = exampleDirectory(destinations[0])
	}
	w.line(0, "directory:")
	w.line(1, "destination: %s", dir.destination)
	w.line(1, "query: %s", literal(dir.query))
	w.disabled = false

	w.line(0, "\ndestinations:")
	for _, p := range destinations {
		w.destination(a, p)
	}
	w.line(0, "# Copies that Unrecall does not reach. Each is named on every receipt.")
	w.line(0, "# retained:")
	w.line(0, "#   - {name: nightly backups, kind: backup, expires_after: 35d}")
	return w.String()
}

func (w *writer) destination(a *app, p *destination) {
	if p.empty() {
		w.line(0, "# This store held nothing. List its collections once it does.")
		w.disabled = true
	}
	w.connection(p)
	w.presets(p)
	if g := p.ghost; g.id != "" {
		w.line(2, "ghost: %s  # takes an erased customer's place in a field that must have an id", strconv.Quote(strings.ReplaceAll(g.id, "${", "$${")))
	} else if g.neededBy != "" {
		w.line(2, "# %s cannot be null. Add a row for a deleted user to the table that it points to, and give its id:", literal(g.neededBy))
		w.line(2, "# ghost: ID")
	}
	for _, t := range p.tables {
		if p.graph() && slices.Contains([]string{"WORKS_AT", "WORKS_FOR", "EMPLOYED_BY"}, t.Name) {
			w.line(2, "# contacts_via: [%s]  # to erase an organization's contacts with it", t.Name)
		}
	}
	amended := filter(p.tables, func(t *table) bool { return t.declared != nil && len(a.amendments(t)) > 0 })
	if len(p.listed())+len(amended) > 0 {
		w.line(2, "collections:")
	}
	for _, t := range amended {
		w.item(3, a.override(t))
	}
	for _, t := range p.listed() {
		for _, entry := range t.entries() {
			w.item(3, a.entry(entry))
		}
	}
	if len(p.exclude) > 0 {
		w.line(2, "exclude: %s  # taken to hold no user content", literals(p.exclude))
	}
	w.disabled = false
	w.line(0, "")
}

func (w *writer) connection(p *destination) {
	w.line(1, "%s:", p.Name)
	w.line(2, "kind: %s", p.Kind)
	for _, s := range p.Settings {
		w.line(2, "%s: %s", s.Key, setting(s.Value))
	}
}

func (w *writer) presets(p *destination) {
	if len(p.presets) > 0 {
		w.line(2, "preset:")
	}
	for _, use := range p.presets {
		var names []string
		for _, key := range slices.Sorted(maps.Keys(use.names)) {
			names = append(names, key+": "+literal(use.names[key]))
		}
		if len(names) == 0 {
			w.line(3, "- %s", use.name)
		} else {
			w.line(3, "- {name: %s, names: {%s}}", use.name, strings.Join(names, ", "))
		}
	}
}
