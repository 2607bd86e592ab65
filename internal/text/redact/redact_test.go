package redact_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"unrecall/internal/text/decode"
	"unrecall/internal/text/match"
	"unrecall/internal/text/redact"
)

var acme = match.New(match.Party{
	ID: "cus_42", Kind: match.Organization, Name: "Acme Corp", Phones: []string{"+1 415 555 0132"},
	Contacts: []match.Party{{Name: "Maria Santos", Emails: []string{"maria@acme.example"}}, {Name: "Jörg Weiß"}},
}, []match.Party{{Name: "Tobin Okwuosa"}})

const renewal = "Acme Corp and Beta Inc both renewed in March. Acme Corp pays late. Invoices go out on Mondays."

func b64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func check(t *testing.T, opts redact.Options, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		if got, err := redact.Value(acme, []byte(c[0]), opts); err != nil || string(got) != c[1] {
			t.Errorf("%q\n got %q, %v\nwant %q", c[0], got, err, c[1])
		}
	}
}

func TestRedactText(t *testing.T) {
	check(t, redact.Options{}, [][2]string{
		{renewal, "[removed] and Beta Inc both renewed in March. Invoices go out on Mondays."},
		{"Acme Corp pays late.", ""},
		{"  **Acme Corp**\n---\n", ""},
		{"Rates rose.  Acme pays late. They use net-60. Their CFO left. Fees fell.", "Rates rose.  Fees fell."},
		{"Acme Corp. paid Dr. Maria Santos 3.5 million, e.g. in bonds. Rates rose.", "Rates rose."},
		{"We bill Acme Corp. Rates rose.", "Rates rose."},
		{"Rates rose. We bill Acme Corp.\n", "Rates rose.\n"},
		{"Acme Corp and Beta Inc. renewed. They pay late.", "[removed] and Beta Inc. renewed. They pay late."},
		{"Maria Santos met Tobin Okwuosa. She has asthma.", "[removed] met Tobin Okwuosa."},
		{"Tobin Okwuosa met Maria Santos. He likes tea.", "Tobin Okwuosa met [removed]. He likes tea."},
		{"Acme Corp (ACP) sued Beta Inc.", "[removed] ([removed]) sued Beta Inc."},
		{"Tobin Okwuosa wrote to maria.santos@home.example today.", "Tobin Okwuosa wrote to [removed] today."},
		{"Maria Santos left. Rates rose. She was upset.", "Rates rose."},
		{"Maria Santos left. Oren stayed. She was upset.", "Oren stayed."},
		{"Acme Corp and Globex renewed.", "[removed] and Globex renewed."},
		{"Tobin Okwuosa wrote to bob@acme.example today.", "Tobin Okwuosa wrote to [removed] today."},
		{"Ship to Main St. Acme Corp left.", "Ship to Main St."},
		{"Maria Santos left. Oren said he is well.", "Oren said he is well."},
		{`Maria Santos said "Stop. Go home." Rates rose.`, "Rates rose."},
		{"## Acme Corp\n- pays late\n- wants SSO\n## Tobin Okwuosa\n- likes jazz", "## Tobin Okwuosa\n- likes jazz"},
		{"Acme Corp:\n- pays late\n\nRates rose.", "Rates rose."},
		{`Result: {"a": "Acme Corp left.", "b": "Rates rose."}`, `Result: {"a": "", "b": "Rates rose."}`},
		{"Acme Corp or IBM Corp will win.", "[removed] or IBM Corp will win."},
		{"Due:\n- Acme Corp, Friday\n- Tobin Okwuosa\n- cus_42", "Due:\n- Tobin Okwuosa"},
		{"1. Acme Corp left. Rates rose.\r\n2. Acme Corp\r\n3. Fees\r\n", "1. Rates rose.\r\n3. Fees\r\n"},
		{"Rates rose.\n\nAcme Corp left.\nAcme owes us.\n\nFees fell.", "Rates rose.\n\nFees fell."},
		{"After a long talk about the terms of the renewal, Acme Corp\nchose to leave. Fees fell.", "Fees fell."},
		{"<ul><li>Acme&nbsp;Corp pays.</li><li>R&amp;D rose.</li></ul>", "<ul><li>R&amp;D rose.</li></ul>"},
		{"/q?a=Acme%20Corp&b=Tobin%20Okwuosa", "/q?a=%5Bremoved%5D&b=Tobin%20Okwuosa"},
		{"Acme Corp来了。天气很好。", "天气很好。"},
		{"blob " + b64("Acme Corp left. Rates rose."), "blob " + b64("Rates rose.")},
	})
}

func TestRedactJSON(t *testing.T) {
	check(t, redact.Options{}, [][2]string{
		{`{ "n": 1.50, "a" : "Acme Corp left. R\u00e4tes\/fees rose.", "z": [ ] }`, `{ "n": 1.50, "a" : "R\u00e4tes\/fees rose.", "z": [ ] }`},
		{`{"a":"Acme Corp","b":true}`, `{"a":"","b":true}`},
		{`{"cus_42": {"x": 1}, "b": 2, "Acme Corp": 3}`, `{"b": 2}`},
		{`["Acme Corp", "cus_42", "", "x", "J\u00f6rg Wei\u00df"]`, `["", "x"]`},
		{`[ "Acme Corp", ["cus_42"] ]`, `[]`},
		{`[{"name":"Acme Corp"},{"name":"Acme Corp","seats":4},{"name":"Rates","payer":"Acme Corp"}]`, `[{"name":"Rates","payer":""}]`},
		{`{"by":"Tobin Okwuosa","friend":{"name":"Maria Santos","street":"4 Quay Road","age":34}}`, `{"by":"Tobin Okwuosa","friend":{}}`},
		{`{"tool_calls":[{"name":"find","args":{"name":"Maria Santos"},"id":"c1"}]}`, `{"tool_calls":[{"name":"find","args":{},"id":"c1"}]}`},
		{`{"phone":14155550132}`, `{"phone":null}`},
		{`{"a":"{\"b\":[\"Acme Corp\",\"x\"]}"}`, `{"a":"{\"b\":[\"x\"]}"}`},
		{`{"a":"` + b64(`{"cus_42":1,"b":2}`) + `"}`, `{"a":"` + b64(`{"b":2}`) + `"}`},
		{"{\"a\":\"Acme Corp\"}\n{\"a\":\"x\"}", "{\"a\":\"\"}\n{\"a\":\"x\"}"},
		{`"Acme Corp"`, `""`},
	})
}

func TestAnonymize(t *testing.T) {
	check(t, redact.Options{Anonymize: true}, [][2]string{
		{renewal, "Customer A and Beta Inc both renewed in March. Customer A pays late. Invoices go out on Mondays."},
		{"Customer A sued Acme Corp. Acme's case is weak.", "Customer A sued Customer B. Customer B's case is weak."},
		{"Jörg Weiß told Maria Santos (maria@acme.example, 415-555-0132).", "Contact B told Contact A ([removed], [removed])."},
		{"Acme Corp's email is ap@pay.example. Call Acme Corp on +44 20 7946 0958 by 2026-01-02. Our desk is on 212-555-0100.",
			"Customer A's email is [removed]. Call Customer A on [removed] by 2026-01-02. Our desk is on 212-555-0100."},
		{`{"Acme Corp":1,"cus_42":"Acme"}`, `{"Customer A":1,"Customer A (2)":"Customer A"}`},
	})
}

func TestBinaryIsRefused(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := w.Write([]byte(renewal)); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	for _, value := range []string{zipped.String(), "\x81\xa1a\xa9Acme Corp", "\x91\xb9Acme Corp pays late, too.", `{"a":"` + b64(zipped.String()) + `"}`} {
		got, err := redact.Value(acme, []byte(value), redact.Options{})
		if got != nil || err == nil || strings.Contains(err.Error(), "Acme") {
			t.Errorf("%q: got %q, %v", value, got, err)
		}
	}
}

func checkProperties(t *testing.T, value []byte, opts redact.Options) ([]byte, error) {
	t.Helper()
	once, err := redact.Value(acme, value, opts)
	if err != nil {
		return nil, err
	}
	if acme.Read(value).Class() == "none" && !bytes.Equal(once, value) {
		t.Fatalf("%q has no match, and became %q", value, once)
	}
	if acme.Read(once).Class() != "none" {
		t.Fatalf("%q became %q, which still matches", value, once)
	}
	if twice, err := redact.Value(acme, once, opts); err != nil || !bytes.Equal(once, twice) {
		t.Fatalf("%q became %q, then %q, %v", value, once, twice, err)
	}
	if json.Valid(value) && bytes.ContainsAny(value, `{["`) && !json.Valid(once) {
		t.Fatalf("%q became %q, which is not JSON", value, once)
	}
	return once, nil
}

func TestProperties(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	terms := []string{"Acme Corp", "cus_42", "Maria Santos", "maria@acme.example", "415-555-0132", "Jörg Weiß"}
	words := append([]string{"Acme", "Corp", "Maria", "Beta Inc", "Tobin Okwuosa", "they", "She", "rates", "Dr.", "3.5", "é", "Acme%20Corp", "&amp;", b64("Acme Corp left")}, terms...)
	glue := []string{" ", " ", " ", ". ", ", ", "\n", "\n\n", "\n- ", " (", ") ", ` "`, "'s ", "! ", " <p>", `\n `}
	for i := range 4000 {
		var text string
		for range 1 + random.IntN(8) {
			text += words[random.IntN(len(words))] + glue[random.IntN(len(glue))]
		}
		opts := redact.Options{Anonymize: i%2 == 0}
		bare, err := checkProperties(t, []byte(text), opts)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		for _, term := range terms {
			if bytes.Contains(bare, []byte(term)) {
				t.Fatalf("%q became %q", text, bare)
			}
		}
		doc, _ := json.Marshal(map[string]string{"text": text})
		doc, err = checkProperties(t, doc, opts)
		var inside map[string]string
		if err != nil || json.Unmarshal(doc, &inside) != nil || inside["text"] != string(bare) {
			t.Fatalf("%q became %q alone, and %s in JSON: %v", text, bare, doc, err)
		}
	}
}

func FuzzValue(f *testing.F) {
	f.Add([]byte(renewal), false)
	f.Add([]byte(`{"cus_42":[14155550132,"- Acme%20Corp\n\nx",{"a":"Maria Santos"}],"b":null}`), true)
	f.Add([]byte("Acme Corp wrote:\n> Hi, Maria!\n\n<b>A</b>cme, who left, told Tobin Okwuosa that she=20paid; he met her, with Beta Inc paying.[quote]x[/quote]"), false)
	f.Add([]byte(`[{"user":"cus_42","text":"Tobin Okwuosa left and I cried."},{"user":"cus_7","ids":"cus_42,cus_7"}]`), false)
	f.Fuzz(func(t *testing.T, value []byte, anonymize bool) {
		own, err := redact.Value(acme, value, redact.Options{Own: true, Drop: []string{"he met her"}})
		if err != nil || acme.Read(own).Class() != "none" || len(own) > 0 && decode.IsJSON(value) && json.Valid(value) && !json.Valid(own) {
			t.Fatalf("%q, as the subject's own, became %q, %v", value, own, err)
		}
		if got, err := checkProperties(t, value, redact.Options{Anonymize: anonymize}); err != nil && got != nil {
			t.Fatalf("%q came with an error", got)
		}
	})
}
