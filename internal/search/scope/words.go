package scope

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/rewrite"
	"unrecall/internal/search/find"
	"unrecall/internal/text/echo"
	"unrecall/internal/text/match"
	"unrecall/internal/text/redact"
)

// Said is what one record loses. It is stored sealed.
type Said struct {
	Collection string `json:"collection"`
	// Record has its key and its short fields, which say where and when it was said.
	Record adapters.Record `json:"record"`
	// Own are the owner's words, and Others those of a model.
	Own    []string `json:"own,omitempty"`
	Others []string `json:"others,omitempty"`
	// Partial is true if the record keeps most of what it says, so that the replies to it may answer that.
	Partial bool `json:"partial,omitempty"`
}

func (s Said) all() []string { return slices.Concat(s.Own, s.Others) }

func (s *Search) say(x row, said Said) {
	const shortField = 256
	said.Collection, said.Record.Key = x.c.Ref(), x.Key
	said.Record.Fields = slices.DeleteFunc(slices.Clone(x.Fields), func(f adapters.Field) bool {
		return f.Parts != nil || len(f.Value) > shortField && (f.Kind != adapters.JSON || len(f.Value) > shortField*shortField)
	})
	if len(said.all()) > 0 && !slices.ContainsFunc(s.Said, func(known Said) bool {
		return known.Record.Key == x.Key && known.Collection == said.Collection && slices.Equal(known.all(), said.all())
	}) {
		s.Said = append(s.Said, said)
	}
}

// role is who wrote a message, where it says.
type role string

const (
	person role = "person"
	model  role = "model"
)

var roles = map[string]role{"user": person, "human": person, "assistant": model, "ai": model, "model": model, "bot": model, "system": model, "tool": model}

func roleOf(x row) role {
	for _, name := range []string{"role", "type", "sender", "author", "speaker"} {
		for _, f := range x.Fields {
			value := ""
			if f.Name == name {
				value = string(f.Value)
			} else if len(f.Value) > 0 && f.Value[0] == '{' {
				value = gjson.GetBytes(f.Value, name).Str
			}
			if is := roles[strings.ToLower(value)]; is != "" {
				return is
			}
		}
	}
	return ""
}

func conversationOf(x row) string {
	if ids := record.Select(x.Record, x.c.Conversation); len(ids) > 0 {
		return strings.ToLower(ids[0])
	}
	return ""
}

// part is a text in a record.
type part struct {
	text string
	by   role
}

var nameless = match.New(match.Party{}, nil)

// partsOf returns a record's texts in order. A node's name and a person's own details are no text: they say what the record is.
func partsOf(x row) (parts []part) {
	bare := adapters.Record{Key: x.Key, Fields: slices.DeleteFunc(slices.Clone(x.Fields), func(f adapters.Field) bool {
		return x.c.Layer == config.Node && f.Name == "name" || slices.Contains(x.c.Identity.Paths(), f.Name)
	})}
	texts, by := record.Texts(&bare, x.c), roleOf(x)
	main, owners := record.Main(&bare, x.c, texts), record.Select(x.Record, x.c.Owner)
	for _, value := range find.Said(&bare, x.c, find.Turn{}).Values {
		for _, p := range redact.Parts(nameless, value, false) {
			// Of the texts with no space, most are labels and codes.
			if p.Text == main || strings.ContainsFunc(p.Text, func(r rune) bool { return r == ' ' || r > 0x2e7f }) {
				speaker := cmp.Or(roles[strings.ToLower(p.Speaker)], by)
				if slices.Contains(owners, p.Speaker) {
					speaker = person
				}
				parts = append(parts, part{p.Text, speaker})
			}
		}
	}
	return slices.Compact(parts)
}

// spoken returns all that a record says. One with no owner, in a collection that has them, is a model's.
func spoken(x row) (said Said) {
	for _, p := range partsOf(x) {
		if p.by == model || p.by == "" && !x.own && !x.other && len(x.c.Owner) > 0 && len(x.c.Conversation) > 0 {
			said.Others = append(said.Others, p.text)
		} else {
			said.Own = append(said.Own, p.text)
		}
	}
	return said
}

func clausesOf(echoes []echo.Echo) (clauses []string) {
	for _, e := range echoes {
		clauses = append(clauses, e.Clause)
	}
	return clauses
}

// edit returns what would be left of an entry's record.
func (s *Search) edit(e *entry) (rewrite.Result, error) {
	edit := rewrite.Edit{Subject: s.Nobody, Collection: e.c, Action: plan.Redact, Drop: echo.Clauses(e.item.Facts.Echoes), Scoped: true}
	if e.item.Facts.Lasting {
		edit.Action = plan.Shell
	}
	return edit.Apply(e.Record)
}

// remainder returns what an entry's record will still say.
func (s *Search) remainder(e *entry) []string {
	x := e.row
	if result, err := s.edit(e); e.goes || result.Empty {
		return nil
	} else if err == nil {
		x.Record = &result.After
	}
	return spoken(x).all()
}

// cut has a record lose some clauses, and returns its entry if there are any.
func (s *Search) cut(x row, echoes []echo.Echo) *entry {
	if len(echoes) == 0 {
		return nil
	}
	if x.c.WholeConversation {
		s.Count(x.c).Uneditable++
		return nil
	}
	e := s.add(x)
	f := &e.item.Facts
	f.EvidenceOnly, f.Echoes = false, echo.Merge(append(f.Echoes, echoes...))
	// The edit knows no names, so it may divide a sentence otherwise. What it would leave goes word for word.
	left := strings.Join(s.remainder(e), "\n")
	for i := range f.Echoes {
		one := &f.Echoes[i]
		one.Copy = one.Copy || strings.Contains(one.Clause, " ") && strings.Contains(left, one.Clause)
		one.Apart = one.Apart || f.Retained // the law may want those very words kept
	}
	if result, err := s.edit(e); err == nil && result.Empty && !e.goes {
		e.goes, e.followed = true, false
	}
	return e
}
