package find

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"unrecall/internal/datamap"
	"unrecall/internal/setup/rules"
	"unrecall/internal/text/redact"
)

// object is one of the objects in a JSON value.
type object struct {
	outer   *object // nil at the top level; a top-level list counts as an object with no members
	name    string
	members []member
}

type member struct {
	name  string
	value gjson.Result
}

func (m member) span() [2]int { return [2]int{m.value.Index, m.value.Index + len(m.value.Raw)} }

func objectsIn(value []byte) (all []*object) {
	objectsOf(member{value: gjson.ParseBytes(value)}, nil, 0, func(o *object) { all = append(all, o) })
	return all
}

func objectsOf(m member, outer *object, depth int, visit func(*object)) {
	const deepest = 64
	o, value := outer, m.value
	if value.IsObject() || outer == nil {
		o = &object{outer: outer, name: m.name}
		visit(o)
	}
	value.ForEach(func(name, inner gjson.Result) bool {
		if inner.Type == gjson.JSON && depth < deepest {
			objectsOf(member{name.Str, inner}, o, depth+1, visit)
		}
		if value.IsObject() {
			o.members = append(o.members, member{name.Str, inner})
		}
		return true
	})
}

// placeInJSON completes the places of short ids in a JSON value. It finds the personal details next to each
// id, and decides whether the id is the value's owner.
func (s *Subject) placeInJSON(value []byte, places []Place) {
	if len(places) == 0 || value[0] != '{' && value[0] != '[' || !gjson.ValidBytes(value) {
		return
	}
	objects := objectsIn(value)
	var otherHolder, otherParty, money bool
	for _, o := range objects {
		for _, m := range o.members {
			text := m.value.String()
			if !datamap.IsNumber(text) {
				continue
			}
			money = money || rules.IsMoney(m.name)
			if slices.Contains(s.shortIDs, text) {
				continue
			}
			stem := cmp.Or(rules.Stem(m.name), rules.Stem(o.name))
			otherHolder = otherHolder || s.names.holds(stem)
			otherParty = otherParty || s.names.party(stem) && !handles.In(m.name)
		}
	}
	for _, o := range objects {
		for _, m := range o.members {
			i, _ := slices.BinarySearchFunc(places, m.value.Index, func(p Place, at int) int { return p.Start - at })
			if i == len(places) || places[i].End > m.span()[1] || string(value[places[i].Start:places[i].End]) != m.value.String() {
				continue
			}
			p, held := &places[i], o
			if rules.Stem(m.name) == "" && o.outer != nil { // the inner object describes the person, as in {"payee": {"id": 42}}
				p.Beside, held = o.texts(), o.outer
			}
			p.Beside = append(p.Beside, o.details(m.name)...)
			nested := held.outer != nil
			if p.Holder && (nested || p.writer || money && otherParty) {
				p.Beside = append(p.Beside, held.texts()...)
			}
			p.Shared, p.Nested = otherHolder || otherParty, nested
			p.Holder = p.Holder && (!nested || !p.writer && !otherHolder) && (!money || !otherParty)
		}
	}
}

// pair matches a name and its value in a log line, such as user_id=42.
var pair = regexp.MustCompile(`([\pL][\pL\d_.-]*)(?:=|: )("[^"]*"|'[^']*'|[^\s,;&)]+)`)

// DetailsIn returns the spans of the subject's details next to their id in JSON or a log line, such as
// payee_iban next to payee_id. places are where the subject's short ids are; for JSON, those already list
// their details in Beside.
func (s *Subject) DetailsIn(value []byte, places []Place) (spans [][2]int) {
	visit := func(o *object) {
		for _, m := range o.members {
			id := strings.Trim(m.value.Raw, `"'`)
			placed := m.value.Type == gjson.Null && slices.ContainsFunc(places, func(p Place) bool { return p.Start >= m.span()[0] && p.End <= m.span()[1] })
			if placed || slices.Contains(s.Party.AllIDs(), id) && !slices.Contains(s.shortIDs, id) {
				spans = append(spans, o.details(m.name)...)
			}
		}
	}
	switch {
	case !slices.ContainsFunc(s.Party.AllIDs(), func(id string) bool { return bytes.Contains(value, []byte(id)) }):
	case gjson.ValidBytes(value):
		for _, o := range objectsIn(value) {
			visit(o)
		}
	default:
		at := 0
		for line := range bytes.Lines(value) {
			var o object
			for _, m := range pair.FindAllSubmatchIndex(line, -1) {
				o.members = append(o.members, member{string(line[m[2]:m[3]]), gjson.Result{Index: at + m[4], Raw: string(line[m[4]:m[5]])}})
			}
			visit(&o)
			at += len(line)
		}
	}
	return spans
}

// texts returns the spans of an object's strings and personal details. It leaves out structural fields, ids
// and amounts of money.
func (o *object) texts() (spans [][2]int) {
	for _, m := range o.members {
		words := rules.Words(m.name)
		if (m.value.Type == gjson.String || rules.IsDetail(m.name)) && !redact.Structural(m.name) && !rules.IsMoney(m.name) && !slices.Contains(words, "id") && !slices.Contains(words, "currency") {
			spans = append(spans, m.span())
		}
	}
	return spans
}

// details returns the spans of the members that describe the person whose id is in the named member.
func (o *object) details(name string) (spans [][2]int) {
	for _, m := range o.members {
		if len(rules.Details("", name, []string{m.name})) > 0 {
			spans = append(spans, m.span())
		}
	}
	return spans
}
