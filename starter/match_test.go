package main

import (
	"errors"
	"strings"
	"testing"
	"unrecall/internal/cases"
)

func runMatchCommand(a *app, input string, args ...string) (stdout, stderr string, err error) {
	var out, errs strings.Builder
	cmd := newMatchCommand(a)
	cmd.SilenceUsage, cmd.SilenceErrors = true, true
	cmd.SetArgs(append([]string{}, args...))
	cmd.SetIn(strings.NewReader(input))
	cmd.SetOut(&out)
	cmd.SetErr(&errs)
	err = cmd.Execute()
	return out.String(), errs.String(), err
}

func TestMatchAnswersEachLine(t *testing.T) {
	got, warnings, err := runMatchCommand(&app{}, `
{"subject":{"name":"Jörg Weiß"},"others":[{"name":"Tobin Okwuosa"}],"texts":["Jörg Weiß met Okwuosa.","No."],"trigger":"gdpr"}
{"subject":{"name":"X"},"texts":["X"]}`)
	want := `{"results":[{"class":"mixed","spans":[[0,11]],"redacted":"[removed] met Okwuosa.","why":["name"],"others":["Okwuosa"]},{"class":"none","spans":[],"redacted":"No."}]}
{"results":[{"class":"none","spans":[],"redacted":"X"}]}
`
	if err != nil || got != want || !strings.Contains(warnings, "line 3") {
		t.Errorf("got %s%s%v\nwant %s", got, warnings, err, want)
	}
}

func TestMatchHighlights(t *testing.T) {
	got, _, err := runMatchCommand(&app{}, "Acme Corp sued Beta Inc.\nAcme left.\nRates rose.\x1b\n", "--name", "Acme Corp", "--kind", "organization")
	want := `mixed      «Acme Corp» sued Beta Inc.
  why      name
  others   Beta Inc
  after    [removed] sued Beta Inc.
uncertain  ‹Acme› left.
  why      part_of_name
  after    (nothing is left)
none       Rates rose.` + "\ufffd\n"
	if err != nil || got != want {
		t.Errorf("got\n%s%v\nwant\n%s", got, err, want)
	}
	got, _, err = runMatchCommand(&app{json: true}, "", "--id", "cus_42", "--anonymize", "for cus_42")
	if want := `{"results":[{"class":"sole","spans":[[4,10]],"redacted":"for Customer A","why":["id"]}]}` + "\n"; err != nil || got != want {
		t.Errorf("got %s%v, want %s", got, err, want)
	}
}

func TestMatchRefusesBadInput(t *testing.T) {
	for _, c := range []struct{ input, args, want string }{
		{"plain text", "", "--name"},
		{`{"subject":{"id":"a"},"text":[]}`, "", "unknown field"},
		{`{"subject":{"id":"a"}} {}`, "", "one a line"},
		{`{"subject":{}}`, "", "nothing to search for"},
		{`{"subject":{"name":" "}}`, "", "name: blank"},
		{`{"subject":{"id":"a","kind":"robot"}}`, "", "kind"},
		{`{"subject":{"id":"a"},"trigger":"whim"}`, "", "trigger"},
		{"", "--name X text", "name: fewer"},
		{"", "text", "nothing to search for"},
	} {
		got, _, err := runMatchCommand(&app{}, c.input, strings.Fields(c.args)...)
		if got != "" || !errors.As(err, new(cases.InputError)) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s%s: got %q, %v; want %s", c.input, c.args, got, err, c.want)
		}
	}
}
