package rewrite_test

import (
	"fmt"
	"strings"
	"testing"

	"cmp"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/plan"
	"unrecall/internal/rewrite"
	"unrecall/internal/search/find"
	"unrecall/internal/text/match"
)

var subject = match.Party{ID: "cus_42", Kind: match.Organization, Name: "Acme Corp", Conversations: []string{"th-1001"}}

const shared = "Acme Corp pays late. Invoices go out on Mondays."

func text(name, value string) adapters.Field { return adapters.Field{Name: name, Value: []byte(value)} }

func document(name, value string) adapters.Field {
	return adapters.Field{Name: name, Kind: adapters.JSON, Value: []byte(value)}
}

func paths(all ...string) (selectors []config.Selector) {
	for _, path := range all {
		selectors = append(selectors, config.Selector{Path: path})
	}
	return selectors
}

func TestApply(t *testing.T) {
	for name, c := range map[string]struct {
		collection config.Collection
		edit       rewrite.Edit
		fields     []adapters.Field
		want       string
	}{
		"the owner tag goes": {
			collection: config.Collection{Owner: paths("owner"), Conversation: paths("thread")},
			fields:     []adapters.Field{text("owner", "cus_42"), text("thread", "th-1001"), text("body", shared)},
			want:       "set body=Invoices go out on Mondays.; clear owner; clear thread",
		},
		"other owners stay": {
			collection: config.Collection{Owner: paths("owners", "meta.user")},
			fields:     []adapters.Field{document("owners", `["cus_42", "cus_420"]`), document("meta", `{"user": "cus_42", "n": 1}`), text("body", "Invoices go out on Mondays.")},
			want:       `set owners=["cus_420"]; set meta={ "n": 1}`,
		},
		"an erased source is unlinked": {
			collection: config.Collection{Sources: []*config.Source{{Field: paths("links")}}},
			edit:       rewrite.Edit{Unlink: []string{"a1"}},
			fields:     []adapters.Field{document("links", `["a1","b2"]`), text("body", "Quillmoor")},
			want:       `set links=["b2"]`,
		},
		"twins are renewed, and what is ignored stays": {
			collection: config.Collection{Ignore: []string{"p.brand"}, Twins: []config.Twin{{Field: "p.words", Of: "p.data", As: "words"}, {Field: "sum", Of: "p.data", As: "md5"}}},
			fields:     []adapters.Field{document("p", `{"data":"Acme Corp pays late. It sells gin.\nWe sell tea here.","words":"acme corp pay late","brand":"Acme Corp"}`), text("sum", "0")},
			want:       `set p={"data":"We sell tea here.","brand":"Acme Corp","words":"we sell tea here"}; set sum=`,
		},
		"a reviewer's wording replaces each copy": {
			edit:   rewrite.Edit{Wording: &rewrite.Wording{Old: shared, New: `Bill "early".`}},
			fields: []adapters.Field{text("body", shared), document("meta", `{"copy": "`+shared+`"}`)},
			want:   `set body=Bill "early".; set meta={"copy": "Bill \"early\"."}`,
		},
		"a hash field named after the subject goes": {
			fields: []adapters.Field{{Name: "acme corp", Value: []byte("5"), Dynamic: true}, {Name: "beta", Value: []byte("7"), Dynamic: true}},
			want:   "clear acme corp",
		},
		"a memory with nothing left is deleted": {
			collection: config.Collection{Owner: paths("owner")},
			fields:     []adapters.Field{text("owner", "cus_77"), text("role", "user"), text("body", "Acme Corp pays its invoices late.")},
			want:       "empty",
		},
		"another customer's own row is not": {
			fields: []adapters.Field{text("name", "Beta Inc"), text("notes", "Acme Corp pays its invoices late.")},
			want:   "set notes=",
		},
		"a key that holds the name": {
			fields: []adapters.Field{{Name: adapters.FieldKey, Value: []byte("notes:acme-corp"), Fixed: true}, text("body", shared)},
			want:   "refused: the key holds the name",
		},
		"an owner that cannot be null": {
			collection: config.Collection{Owner: paths("owner")},
			fields:     []adapters.Field{{Name: "owner", Value: []byte("cus_42"), Required: true}, text("body", shared)},
			want:       "refused: the owner tag cannot be cleared",
		},
		"a wording that would break the JSON": {
			edit:   rewrite.Edit{Wording: &rewrite.Wording{Old: `{"by": "Acme Corp"}`, New: `{"by": `}},
			fields: []adapters.Field{document("meta", `{"inner": "{\"by\": \"Acme Corp\"}"}`)},
			want:   "refused: the rewrite would break the field meta: JSON in it would no longer parse",
		},
		"a row that is filed under the subject's file and says nothing": {
			fields: []adapters.Field{{Name: "key", Value: []byte("cus_42_notes.txt"), Required: true}, text("space", "docs/hashes"), document("value", `{"n": 3}`)},
			want:   "empty",
		},
		"but not one that says something": {
			fields: []adapters.Field{{Name: "last", Value: []byte("cus_42_notes.txt"), Required: true}, text("body", "Invoices go out on Mondays.")},
			want:   "set last=",
		},
		"a whole conversation": {
			collection: config.Collection{WholeConversation: true},
			fields:     []adapters.Field{text("body", shared)},
			want:       "refused: its conversation",
		},
	} {
		edit := c.edit
		edit.Collection, edit.Subject = &c.collection, find.NewSubject(&config.Config{}, subject, nil, datamap.Ties{})
		edit.Action = cmp.Or(edit.Action, plan.Redact)
		if got := describe(edit.Apply(&adapters.Record{Fields: c.fields})); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, c.want)
		}
	}
}

func describe(result rewrite.Result, err error) string {
	if err != nil {
		return "refused: " + err.Error()
	}
	if result.Empty {
		return "empty"
	}
	var parts []string
	for _, f := range result.Change.Set {
		parts = append(parts, fmt.Sprintf("set %s=%s", f.Name, f.Value))
	}
	for _, name := range result.Change.Clear {
		parts = append(parts, "clear "+name)
	}
	return strings.Join(parts, "; ")
}

func TestAVectorThatTheConfigDoesNotDescribeIsRefused(t *testing.T) {
	r := &adapters.Record{Fields: []adapters.Field{text("body", shared)}, Vectors: []adapters.Vector{{Name: "a"}, {Name: "b"}, {Name: "own", Auto: true}}}
	c := &config.Collection{Vectors: []config.Vector{{Name: "a", Of: "body"}}}
	if _, err := rewrite.Embeddings(r, nil, c); err == nil {
		t.Error("the vector b would be left standing")
	}
	c.Vectors = append(c.Vectors, config.Vector{Name: "b", Of: "body"})
	if all, err := rewrite.Embeddings(r, nil, c); err != nil || len(all) != 2 || all[1].Text != shared {
		t.Errorf("got %+v, %v", all, err)
	}
}
