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

// Said is the text that is removed from one record. It is stored encrypted.
type Said struct {
	Collection string `json:"collection"`
	// Record has the record's key and short fields, which say where and when the text was written.
	Record adapters.Record `json:"record"`
	// Own holds the owner's words, and Others holds a model's words.
	Own    []string `json:"own,omitempty"`
	Others []string `json:"others,omitempty"`
	// Partial is true if most of the record's text stays. Replies may then be answering the part that stays.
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

// role is who wrote a message, if the record says.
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

// partsOf returns a record's texts in order. It leaves out a node's name and a person's identity fields,
// which only say what the record is.
func partsOf(x row) (parts []part) {
	bare := adapters.Record{Key: x.Key, Fields: slices.DeleteFunc(slices.Clone(x.Fields), func(f adapters.Field) bool {
		return x.c.Layer == config.Node && f.Name == "name" || slices.Contains(x.c.Identity.Paths(), f.Name)
	})}
	texts, by := record.Texts(&bare, x.c), roleOf(x)
	main, owners := record.Main(&bare, x.c, texts), record.Select(x.Record, x.c.Owner)
	for _, value := range find.Said(&bare, x.c, find.Turn{}).Values {
		for _, p := range redact.Parts(nameless, value, false) {
			// Skip texts with no space, which are mostly labels and codes, except the main text and scripts
			// such as Chinese.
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

// spoken returns all of a record's text. A message with no owner, in a collection that has owners, counts as
// a model's.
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

// edit returns what would be left of a manifest entry's record.
func (s *Search) edit(e *entry) (rewrite.Result, error) {
	edit := rewrite.Edit{Subject: s.Nobody, Collection: e.c, Action: plan.Redact, Drop: echo.Clauses(e.item.Facts.Echoes), Scoped: true}
	if e.item.Facts.Lasting {
		edit.Action = plan.Shell
	}
	return edit.Apply(e.Record)
}

// remainder returns what a manifest entry's record will still say.
func (s *Search) remainder(e *entry) []string {
	x := e.row
	if result, err := s.edit(e); e.goes || result.Empty {
		return nil
	} else if err == nil {
		x.Record = &result.After
	}
	return spoken(x).all()
}

// cut marks clauses for removal from a record, and returns its manifest entry. It returns nil if there is nothing that
// can be removed.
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
	// The edit does not know the speakers' names, so it may split a sentence differently. If a clause would
	// survive the edit, mark it as a copy, which is removed word for word.
	left := strings.Join(s.remainder(e), "\n")
	for i := range f.Echoes {
		one := &f.Echoes[i]
		one.Copy = one.Copy || strings.Contains(one.Clause, " ") && strings.Contains(left, one.Clause)
		one.Apart = one.Apart || f.Retained // ask a person: the law may require these words to be kept
	}
	if result, err := s.edit(e); err == nil && result.Empty && !e.goes {
		e.goes, e.followed = true, false
	}
	return e
}
