package survey

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/setup/profile"
)

// line is one key of a collection's entry in the config. It has either a value or a list of items.
type line struct {
	key, value string
	items      []string
	comment    string
	// replaces maps the index of an existing list item to its new text.
	replaces map[int]string
}

func (l line) text() string {
	switch {
	case l.value != "":
		return l.value
	case len(l.items) == 1 && l.key != "owner" && l.key != "refers":
		return l.items[0]
	}
	return "[" + strings.Join(l.items, ", ") + "]"
}

func (s selector) pick() config.Selector {
	picked := config.Selector{Path: s.Path, As: s.as, Details: s.details}
	if s.Pattern != "" {
		picked.Pattern = regexp.MustCompile(s.Pattern)
	}
	if s.when != nil {
		picked.Where = map[string][]string{s.by.Path: s.when}
	}
	return picked
}

// person returns the YAML for one item of `owner` or `refers`. If the app has several tables of
// people, it adds `of` to say which one.
func (a *app) person(s selector) string {
	picked := s.pick()
	if s.byID() && len(a.people) > 1 {
		if of := a.byKey[s.link.To.Table]; len(of.owner) > 0 || of.declared != nil && len(of.declared.Owner) > 0 {
			picked.Of = of.Ref()
		}
	}
	return writtenSelector(picked)
}

func writtenSelector(s config.Selector) string {
	var more string
	if s.Pattern != nil {
		more += ", pattern: " + pattern(s.Pattern.String())
	}
	more += writtenWhere(s.Where)
	if s.Of != "" {
		more += ", of: " + literal(s.Of)
	}
	if s.As != "" {
		more += ", as: " + string(s.As)
	}
	if len(s.Details) > 0 {
		more += ", details: " + literals(s.Details)
	}
	if more == "" {
		return literal(s.Path)
	}
	return "{field: " + literal(s.Path) + more + "}"
}

func writtenWhere(where map[string][]string) string {
	var all []string
	for _, path := range slices.Sorted(maps.Keys(where)) {
		all = append(all, literal(path)+": "+literals(where[path]))
	}
	if all == nil {
		return ""
	}
	return ", where: {" + strings.Join(all, ", ") + "}"
}

func writtenLink(s *config.Source) string {
	fields := line{items: each(s.Field, func(field config.Selector) string { field.Where = nil; return writtenSelector(field) })}
	text := fmt.Sprintf("{field: %s, of: %s", fields.text(), literal(s.Of.Ref()))
	if len(s.Key) > 0 {
		text += ", key: " + line{items: each(s.Key, literal)}.text()
	}
	return text + writtenWhere(s.Field[0].Where) + "}"
}

func (s *source) String() string {
	link := &config.Source{Field: []config.Selector{s.pick()}, Of: &config.Collection{Destination: s.of.Destination, Name: s.of.Name}}
	if fields := s.composite(); fields != nil {
		link.Field = each(fields, func(path string) config.Selector { return config.Selector{Path: path, Where: link.Field[0].Where} })
	} else if len(s.of.Key) != 1 || s.key.Path != s.of.Key[0] || s.of.pattern() {
		link.Key = []string{s.key.Path}
	}
	return writtenLink(link)
}

func each[T, R any](all []T, turn func(T) R) (turned []R) {
	for _, one := range all {
		turned = append(turned, turn(one))
	}
	return turned
}

// lines returns the config lines that are guessed for a collection. A line without a key is a
// comment.
func (a *app) lines(t *table) (all []line) {
	add := func(when bool, l line) {
		if when {
			all = append(all, l)
		}
	}
	owner := line{key: "owner", items: each(t.owner, a.person)}
	if t.Rank != 0 {
		owner.comment = "each row is a person"
	} else if t.PerTenant {
		owner.comment = "each row is a person, whose id others have too; so erase by e-mail"
	}
	add(string(t.layer()) != t.Driver.Layer || t.catchAll(), line{key: "layer", value: string(t.layer())})
	add(len(t.owner) > 0, owner)
	if id := writtenIdentity(t.Table); t.Rank != 0 && id != "" {
		all = append(all, line{key: "identity", value: id})
	}
	add(t.joined && t.source == nil && t.conversation == nil, line{comment: "Another table `joins` these."})
	add(t.shared != "", line{key: "shared", value: "true", comment: t.shared})
	add(t.doubt != "", line{comment: "Unmapped: " + t.doubt + ". Add `owner`, `source`, or `shared: true` if nobody owns these."})
	add(len(t.refers) > 0, line{key: "refers", items: each(t.refers, a.person)})
	add(slices.Contains(t.Key, adapters.FieldTenant), line{comment: "If each customer is a tenant, the owner is $tenant."})
	if t.conversation != nil {
		all = append(all, line{key: "conversation", value: literal(t.conversation.Path)})
	}
	add(t.order != "", line{key: "order", value: literal(t.order)})
	add(t.source != nil, line{key: "source", items: each(t.sources(), (*source).String), comment: "these go when their source does"})
	for _, s := range t.otherSources {
		all = append(all, line{comment: fmt.Sprintf("source: %s  # add this, if these should go when that does", s)})
	}
	add(t.joins != nil, line{key: "joins", items: each(t.joins, (*source).String), comment: "what only the subject's rows hold goes to review"})
	add(t.notesOn != nil, line{key: "notes_on", items: each(t.notesOn, (*source).String), comment: "the records whose owner these tell of"})
	add(t.retain != nil, line{key: "retain", value: "{fields: " + literals(t.retain) + ", ground: tax and accounting law}", comment: "looks like bookkeeping; check both"})
	add(t.layer() == config.Cache && t.partlyLinked(), line{key: "flush", value: "unowned", comment: "an entry with no source may be anyone's"})
	add(t.layer() == config.Cache && !t.partlyLinked(), line{comment: "flush: true  # empties it on each erasure, since a cached answer can paraphrase"})
	return all
}

func writtenIdentity(t *profile.Table) string {
	id := t.Identity()
	var parts []string
	for i, paths := range [][]string{id.Name, id.Email, id.Phone} {
		if len(paths) > 0 {
			parts = append(parts, []string{"name", "email", "phone"}[i]+": "+line{items: each(paths, literal)}.text())
		}
	}
	if parts == nil {
		return ""
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (t *table) entryName() string {
	if t.catchAll() {
		return literal("*")
	}
	return literal(t.Name)
}

// entry returns the YAML for a new collection's config entry, without the list's dash and indentation.
func (a *app) entry(t *table) string {
	var w, vectors writer
	w.line(0, "name: %s", t.entryName())
	w.lines(a.lines(t))
	if t.layer() != config.Cache {
		vectors.vectors(t)
	}
	return w.String() + margin.ReplaceAllString(vectors.String(), "")
}

var margin = regexp.MustCompile(`(?m)^ {8}`)

// override returns the YAML for a config entry that adds settings to a preset's collection.
func (a *app) override(t *table) string {
	var w writer
	w.line(0, "name: %s  # with what the preset does not know", t.entryName())
	w.lines(each(a.amendments(t), func(l line) line { return l.after(t.declared) }))
	return w.String()
}

func (w *writer) lines(all []line) {
	const widest = 120
	for _, l := range all {
		comment := ""
		if l.comment != "" {
			comment = "  # " + strings.Map(printable, l.comment)
		}
		switch {
		case l.key == "":
			w.line(0, "%s", strings.TrimSpace(comment))
		case len(l.items) > 1 && len(l.text()) > widest:
			w.line(0, "%s:%s", l.key, comment)
			for _, item := range l.items {
				w.line(1, "- %s", item)
			}
		default:
			w.line(0, "%s: %s%s", l.key, l.text(), comment)
		}
	}
}

// printable replaces control characters, so that a line break in a name cannot end a YAML comment.
func printable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return ' '
}
