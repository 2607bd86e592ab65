package embedded

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/record"
)

const (
	mostFields = 8
	mostKeys   = 20
	deepest    = 4
	// longestText is the longest field that is tried, in bytes. It is about the most an embedder
	// takes.
	longestText = 16 << 10
)

// field is a value in a record, at any depth of its JSON.
type field struct {
	path  string
	value gjson.Result
}

// fields returns a record's values, with those inside its JSON and inside JSON in strings.
func fields(r *adapters.Record) (all []field) {
	var add func(path string, value gjson.Result, depth int)
	add = func(path string, value gjson.Result, depth int) {
		if value.Type == gjson.String && strings.HasPrefix(value.Str, "{") && gjson.Valid(value.Str) {
			value = gjson.Parse(value.Str)
		}
		if all = append(all, field{path, value}); value.IsObject() && depth < deepest {
			value.ForEach(func(name, member gjson.Result) bool {
				if isName(name.Str) {
					add(path+"."+name.Str, member, depth+1)
				}
				return true
			})
		}
	}
	for _, f := range r.Fields {
		switch {
		case !isName(f.Name) || f.Kind == adapters.Binary:
		case f.Kind == adapters.JSON:
			add(f.Name, gjson.ParseBytes(f.Value), 0)
		default:
			add(f.Name, gjson.Result{Type: gjson.String, Str: string(f.Value)}, 0)
		}
	}
	return all
}

// isName reports whether a field's name can be used in a template's {path}.
func isName(name string) bool { return name != "" && !strings.ContainsAny(name, ".,{}\"\n") }

// textFields returns the fields that may have been embedded, without duplicates. Texts of several
// words come first, the longest first.
func textFields(r *adapters.Record) (texts []field) {
	for _, f := range fields(r) {
		text := f.value.Str
		if strings.ContainsFunc(text, unicode.IsLetter) && len(text) <= longestText && !record.Distinctive(text) && !config.Placeholder.MatchString(text[:min(len(text), 20)]) &&
			!slices.ContainsFunc(texts, func(t field) bool { return t.value.Str == text }) {
			texts = append(texts, f)
		}
	}
	weight := func(f field) int {
		if strings.ContainsFunc(f.value.Str, func(r rune) bool { return r == ' ' || r > unicode.MaxASCII }) {
			return len(f.value.Str) + longestText
		}
		return len(f.value.Str)
	}
	slices.SortStableFunc(texts, func(a, b field) int { return cmp.Compare(weight(b), weight(a)) })
	return texts[:min(len(texts), mostFields)]
}

// withPrefix returns candidates that put a prefix before the text, as models such as E5 require.
func withPrefix(of string) (all []config.Vector) {
	for _, prefix := range []string{"passage: ", "search_document: ", "title: none | text: "} {
		all = append(all, config.Vector{Of: of, Template: prefix + "{" + of + "}"})
	}
	return all
}

// signs are the separators with which apps commonly join fields.
var signs = []string{"\n", "\n\n", " ", ": ", ". ", " - ", "\t"}

// rearranged returns other orders and separators for a candidate of three fields. The similarity of
// vectors shows which fields were embedded, but says little about their order.
func rearranged(v config.Vector) (all []config.Vector) {
	chief := "{" + v.Of + "}"
	others := slices.DeleteFunc(config.Placeholder.FindAllString(v.Template, -1), func(f string) bool { return f == chief })
	if len(others) != 2 {
		return nil
	}
	a, b := others[0], others[1]
	for _, order := range [][3]string{{a, b, chief}, {b, a, chief}, {a, chief, b}, {b, chief, a}} {
		for _, first := range signs {
			for _, second := range signs {
				all = append(all, config.Vector{Of: v.Of, Template: order[0] + first + order[1] + second + order[2]})
			}
		}
	}
	return all
}

// joinedTo returns new candidates, each of which adds one more field before or after the candidate
// v.
func joinedTo(v config.Vector, r *adapters.Record) (all []config.Vector) {
	template := cmp.Or(v.Template, "{"+v.Of+"}")
	for _, f := range textFields(r) {
		other := "{" + f.path + "}"
		if strings.Contains(template, other) {
			continue
		}
		for _, sign := range signs {
			all = append(all, config.Vector{Of: v.Of, Template: other + sign + template}, config.Vector{Of: v.Of, Template: template + sign + other})
		}
	}
	return all
}

// withMetadata returns candidates that put "name: value" lines before the text, as LlamaIndex does.
// For each JSON object in the samples it tries these sets of members: all, all except those named
// in a list in the record, all except one, and each one alone.
func withMetadata(of string, samples []Sample) (all []config.Vector) {
	var objects []string
	keys, lists := map[string][]string{}, [][]string{nil}
	for _, s := range samples {
		for _, f := range fields(s.Record) {
			if f.value.IsObject() && keys[f.path] == nil {
				objects, keys[f.path] = append(objects, f.path), []string{}
			}
			if f.value.IsObject() {
				keys[f.path] = merged(keys[f.path], f, of)
			} else if list := stringsIn(f.value); len(list) > 0 && len(lists) < mostKeys && !slices.ContainsFunc(lists, func(l []string) bool { return slices.Equal(l, list) }) {
				lists = append(lists, list)
			}
		}
	}
	for _, path := range objects {
		names := keys[path]
		if len(names) > mostKeys {
			continue
		}
		add := func(leftOut func(name string) bool) {
			template := ""
			for _, name := range slices.DeleteFunc(slices.Clone(names), leftOut) {
				template += name + ": {" + path + "." + name + "}\n"
			}
			if template != "" {
				all = append(all, config.Vector{Of: of, Template: template + "\n{" + of + "}"})
			}
		}
		for _, list := range lists {
			add(func(name string) bool { return slices.Contains(list, name) })
		}
		for _, one := range names {
			add(func(name string) bool { return name == one })
			add(func(name string) bool { return name != one })
		}
	}
	// Try the templates with the most members first. The record being tried may lack a member that
	// other records have, and a shorter template would then match it too.
	slices.SortStableFunc(all, func(a, b config.Vector) int {
		return cmp.Compare(strings.Count(b.Template, "\n"), strings.Count(a.Template, "\n"))
	})
	return all
}

// merged adds the names of an object's plain members to the names seen in other records. A new name
// is inserted after the name that comes before it in this object.
func merged(names []string, object field, of string) []string {
	at := 0
	object.value.ForEach(func(name, member gjson.Result) bool {
		if member.Type == gjson.JSON || strings.HasPrefix(member.Str, "{") || !isName(name.Str) || object.path+"."+name.Str == of {
			return true
		}
		if known := slices.Index(names, name.Str); known >= 0 {
			at = known + 1
		} else {
			names = slices.Insert(names, at, name.Str)
			at++
		}
		return true
	})
	return names
}

func stringsIn(list gjson.Result) (all []string) {
	if list.IsArray() {
		for _, element := range list.Array() {
			if element.Type == gjson.String {
				all = append(all, element.Str)
			}
		}
	}
	return all
}
