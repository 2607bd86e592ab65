package record

import (
	"errors"
	"fmt"
	"regexp"
	"testing"

	"unrecall/adapters"
	"unrecall/internal/config"
)

func TestRemoveTakesHerValueAndNoOther(t *testing.T) {
	joined := regexp.MustCompile(`(u_\d+)`)
	for _, c := range []struct {
		path, before, ghost, want string
		pattern                   *regexp.Regexp
	}{
		{path: "f", before: "u_1", want: "null"},
		{path: "f", before: "u_1", ghost: "nobody", want: "nobody"},
		{path: "f", before: "u_10", want: "u_10"},
		{path: "f", before: `["u_1","u_10"]`, ghost: "nobody", want: `["u_10"]`},
		{path: "f.by", before: `{"by":"u_1","n":1}`, want: `{"n":1}`},
		{path: "f.by", before: `{"by":"u_1","n":1}`, ghost: "nobody", want: `{"by":"nobody","n":1}`},
		{path: "f", pattern: joined, before: "u_1<SEP>u_2<SEP>u_3", want: "u_2<SEP>u_3"},
		{path: "f", pattern: joined, before: "u_2, u_1, u_3", want: "u_2, u_3"},
		{path: "f", pattern: joined, before: "u_2|u_1", want: "u_2"},
	} {
		r := &adapters.Record{Fields: []adapters.Field{{Name: "f", Value: []byte(c.before)}}}
		err := Remove(r, config.Selector{Path: c.path, Pattern: c.pattern}, func(id string) bool { return id == "u_1" }, c.ghost)
		got := "null"
		if f := r.Field("f"); f != nil {
			got = string(f.Value)
		}
		if err != nil || got != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.before, got, err, c.want)
		}
	}
}

func TestRemoveSaysWhyAValueMustStay(t *testing.T) {
	for want, f := range map[error]adapters.Field{ErrKey: {Fixed: true}, ErrRequired: {Required: true}} {
		f.Name, f.Value = "f", []byte("u_1")
		if err := Remove(&adapters.Record{Fields: []adapters.Field{f}}, config.Selector{Path: "f"}, func(string) bool { return true }, ""); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestEmptyKeepsTheKeyAndTheListedFields(t *testing.T) {
	field := func(name, value string, kind adapters.Kind, required bool) adapters.Field {
		return adapters.Field{Name: name, Value: []byte(value), Kind: kind, Required: required, Fixed: name == "id"}
	}
	r := &adapters.Record{Fields: []adapters.Field{
		field("id", "4", adapters.Scalar, true), field("cents", "900", adapters.Scalar, true), field("street", "4 Quay Road", adapters.Text, false),
		field("name", "Ilsa", adapters.Text, true), field("born", "1984-03-02", adapters.Scalar, true), field("age", "42", adapters.Scalar, true),
		field("tax", `{"rate":19,"id":"DE1"}`, adapters.JSON, false), field("tags", `["vip"]`, adapters.JSON, true), field("plan", "2", adapters.Scalar, true),
	}}
	changed, got := Empty(r, []string{"cents", "tax.rate"}, []string{"plan"}), ""
	for _, f := range r.Fields {
		got += fmt.Sprintf("%s=%s ", f.Name, f.Value)
	}
	if want := `id=4 cents=900 name= born=1970-01-01 age=0 tax={"rate":19} tags=[] plan=2 `; !changed || got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if Empty(r, []string{"cents", "tax.rate"}, []string{"plan"}) {
		t.Error("an emptied record changed again")
	}
}

func TestAKeyIsDistinctiveIfItCouldBeNothingElses(t *testing.T) {
	for key, want := range map[string]bool{
		"0b7e1c52-6a1e-4c52-9d1b-5e0a4f7b8c21": true, "clx9f2k1q0000ab8z3h7d": true, "1175923846112059432": true, "507f1f77bcf86cd799439011": true,
		"42": false, "1712000000000": false, "customer_support": false, "GettingStartedGuide": false, "2026-01-02T15:04:05Z": false,
	} {
		if Distinctive(key) != want {
			t.Errorf("%s: want %t", key, want)
		}
	}
}

func TestAPathGoesOnInEachElementOfAList(t *testing.T) {
	const members = `[{"id":"ilsa","n":1},[{"id":["ilsa","runa"]}],{"id":"tobin"},7]`
	for _, c := range []struct{ around, path string }{{"%s", "meta.id"}, {` {"a": 1, "team": {"members": %s}, "z": 2}`, "meta.team.members.id"}} {
		r := &adapters.Record{Fields: []adapters.Field{{Name: "meta", Kind: adapters.JSON, Value: fmt.Appendf(nil, c.around, members)}}}
		if got := fmt.Sprint(Values(r, c.path)); got != "[ilsa ilsa runa tobin]" {
			t.Errorf("%s gives %s", c.path, got)
		}
		err := Remove(r, config.Selector{Path: c.path}, func(id string) bool { return id == "ilsa" }, "")
		if got := string(r.Fields[0].Value); err != nil || got != fmt.Sprintf(c.around, `[{"n":1},[{"id":["runa"]}],{"id":"tobin"},7]`) {
			t.Errorf("without her, %s is %s (%v)", c.path, got, err)
		}
	}
}
