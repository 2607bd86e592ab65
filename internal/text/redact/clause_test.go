package redact_test

import (
	"testing"

	"unrecall/internal/text/redact"
)

func checkIlsa(t *testing.T, opts redact.Options, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		if got, err := redact.Value(ilsa, []byte(c[0]), opts); err != nil || string(got) != c[1] {
			t.Errorf("%q\n got %q, %v\nwant %q", c[0], got, err, c[1])
		}
	}
}

func TestClauses(t *testing.T) {
	checkIlsa(t, redact.Options{}, [][2]string{
		{"Ilsa Varnhagen told Tobin Marsh that she has lupus. " + kayak, kayak},
		{"Ilsa Varnhagen told Tobin Marsh about the move to Quillmoor. He bought a kayak.", kayak},
		{"Tobin Marsh told Ilsa Varnhagen that he bought a kayak.", "Tobin Marsh told someone that he bought a kayak."},
		{"Ilsa Varnhagen said that Tobin Marsh bought a kayak.", kayak},
		{"Ilsa Varnhagen congratulated Tobin Marsh on his new job.", ""},
		{"Tobin Marsh congratulated Ilsa Varnhagen on the new job.", ""},
		{"Ilsa Varnhagen keeps bees, and " + kayak, kayak},
		{"Ilsa Varnhagen keeps bees while " + kayak, kayak},
		{"Tobin Marsh bought a kayak; Ilsa Varnhagen keeps bees.", kayak},
		{"Tobin Marsh praised Ilsa's honey and mentioned that he rows.", "Tobin Marsh mentioned that he rows."},
		{"Tobin Marsh said that Ilsa Varnhagen has lupus and takes a steroid.", ""},
		{"Tobin Marsh knows Ilsa Varnhagen keeps bees.", ""},
		{"Tobin Marsh met Ilsa Varnhagen, who keeps bees.", "Tobin Marsh met [removed]."},
		{"Ilsa Varnhagen, who keeps bees, met Tobin Marsh.", "[removed] met Tobin Marsh."},
		{"Ilsa Varnhagen met Tobin Marsh, who rows.", "[removed] met Tobin Marsh, who rows."},
		{"Ilsa Varnhagen keeps bees and owes Tobin Marsh 40 euros.", "[removed] owes Tobin Marsh 40 euros."},
		{"Tobin Marsh met Ilsa Varnhagen. She keeps bees. He rows.", "Tobin Marsh met [removed]. He rows."},
		{"Thanks, Ilsa Varnhagen! My aunt is back. She gave me a kayak.", "Thanks! My aunt is back. She gave me a kayak."},
		{"Lene Roth called. Ilsa Varnhagen left. She met Tobin Marsh.", "Lene Roth called. [removed] met Tobin Marsh."},
		{"Tobin Marsh drove Ilsa Varnhagen to her pottery class.", ""},
		{"Ilsa Varnhagen discussed her bees with Tobin Marsh.", ""},
		{"Ilsa Varnhagen was diagnosed with lupus by Lene Roth.", ""},
		{"According to Tobin Marsh, Ilsa Varnhagen keeps bees.", ""},
		{"Tobin Marsh's friend Ilsa Varnhagen keeps bees.", ""},
		{`Ilsa Varnhagen told Tobin Marsh: "I keep bees."`, ""},
		{"While Ilsa Varnhagen keeps bees, Tobin Marsh rows.", "Tobin Marsh rows."},
		{"While Tobin Marsh rows, Ilsa Varnhagen keeps bees.", "Tobin Marsh rows."},
		{"Ilsa Varnhagen (34, a nurse) met Tobin Marsh.", "[removed] met Tobin Marsh."},
		{"Ilsa Varnhagen met Tobin Marsh. They both row. Her dog is old.", "[removed] met Tobin Marsh. They both row."},
		{"Tobin Marsh heard from Ilsa Varnhagen that her son was expelled.", ""},
		{"@ilsavarnhagen sorry about the bees. I sold my kayak.", "I sold my kayak."},
		{"Name: Ilsa Varnhagen\nStreet: 4 Quay Road\nName: Tobin Marsh\nBoat: kayak", "Name: Tobin Marsh\nBoat: kayak"},
		{`{"a":{"first_name":"Ilsa","last_name":"Varnhagen","age":34},"b":{"name":{"family":"Varnhagen","given":"Ilsa"},"age":34},"c":1}`, `{"a":{},"b":{},"c":1}`},
		{`{"created_by":"u_1001","theme":"dark"}`, `{"created_by":"","theme":"dark"}`},
		{"Hi Ilsa! How are your bees? I bought a kayak.", "Hi! I bought a kayak."},
		{"Thanks Ilsa, I bought a kayak.", "Thanks, I bought a kayak."},
		{"Ilsa, you should see my kayak.", "You should see my kayak."},
		{"I row on Sundays too, Ilsa!", "I row on Sundays too!"},
		{"Ilsa Varnhagen owes 900.<SEP>The pottery sells kilns.", "The pottery sells kilns."},
		{"Kilns are hot<SEP>Ilsa Varnhagen owes 900<SEP>Clay is wet<SEP>Ilsa left", "Kilns are hot<SEP>Clay is wet"},
		{"Am 3. März hat Ilsa Varnhagen gekündigt.", ""},
		{"Ilsa Varnhagen: I keep bees. They sting.\nTobin Marsh: I row.", "Tobin Marsh: I row."},
	})
}

func TestQuotations(t *testing.T) {
	const reply = "Get well soon."
	var cases [][2]string
	for _, quote := range []string{
		"Ilsa Varnhagen wrote:\n> I have asthma.\n>\n> It is bad.\n\n",
		"On 3 Jan 2026, at 10:02, Ilsa Varnhagen <ilsa@v.example> wrote:\r\n\r\n> I have asthma.\r\n\r\n",
		"Am 03.01.2026 um 10:02 schrieb Ilsa Varnhagen:\n> Ich habe Asthma.\n\n",
		"Ilsa Varnhagen said:\nI have asthma.\nIt is bad.\n\n",
		"> **Ilsa Varnhagen**: I have asthma.\n> It is bad.\n\n",
		"> I have asthma.\n> — Ilsa Varnhagen\n\n",
		"[quote=\"Ilsa Varnhagen, post:3\"]\nI have asthma. It is bad.\n[/quote]\n",
		"<p>Ilsa Varnhagen wrote:</p><blockquote><p>I have asthma.</p></blockquote>",
		"<blockquote>I have asthma. <cite>Ilsa Varnhagen</cite></blockquote>",
		`Ilsa Varnhagen said: "I have asthma. It is bad." `,
	} {
		cases = append(cases, [2]string{quote + reply, reply})
	}
	checkIlsa(t, redact.Options{}, append(cases,
		[2]string{reply + "\n\n-----Original Message-----\nFrom: Ilsa Varnhagen\nSent: Monday\nSubject: asthma\n\nI have asthma.", reply},
		[2]string{"Tobin Marsh wrote:\n> I row.\n\nIlsa Varnhagen left.", "Tobin Marsh wrote:\n> I row."},
	))
}

func TestDrop(t *testing.T) {
	checkIlsa(t, redact.Options{Drop: []string{"How is the treatment going?", "lupus is hard"}}, [][2]string{
		{"How is the treatment going? I bought a kayak.", "I bought a kayak."},
		{"Ilsa left. I row, but lupus is hard.", "I row."},
		{"I row; lupus is hard.", "I row."},
		{`[{"text":"lupus is hard; R\u0026D is fun"},{"text":"Lupus."}]`, `[{"text":"R\u0026D is fun"},{"text":"Lupus."}]`},
		{"Nothing of it.", "Nothing of it."},
	})
	if _, err := redact.Value(ilsa, []byte("\x91\xadlupus is hard"), redact.Options{Drop: []string{"lupus is hard"}}); err == nil {
		t.Error("a clause in msgpack stays, and no error says so")
	}
}

func TestFormats(t *testing.T) {
	checkIlsa(t, redact.Options{}, [][2]string{
		{"<p><b>I</b>lsa <b>V</b>arnhagen keeps bees.</p>", ""},
		{"<p><b>I</b>lsa <b>V</b>arnhagen met <i>Tobin Marsh</i>.</p>", "<p><b>[removed]</b> met <i>Tobin Marsh</i>.</p>"},
		{"Rates rose. Ilsa Varn=\r\nhagen keeps b=C3=A9es. Caf=C3=A9s closed.", "Rates rose. Caf=C3=A9s closed."},
		{"Subject: =?utf-8?Q?Ilsa_Varnhagen_left=2E_Caf=C3=A9?=", "Subject: =?utf-8?q?Caf=C3=A9?="},
		{`{"a":"deleted_1712000000_ilsa@v.example","b":1}`, `{"a":"","b":1}`},
		{`{"avatar":"https://gravatar.example/avatar/8078c18f7a92eebbffb280eac075bb2a","b":1}`, `{"avatar":"","b":1}`},
	})
	for _, pickled := range []string{"Vilsa@v.example\np0\n.", "\x80\x04\x95\x12\x00\x00\x00\x00\x00\x00\x00\x8c\x0eilsa@v.example\x94."} {
		if got, err := redact.Value(ilsa, []byte(pickled), redact.Options{}); err == nil {
			t.Errorf("%q became %q", pickled, got)
		}
	}
}
