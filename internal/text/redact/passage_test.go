package redact_test

import (
	"encoding/base64"
	"testing"

	"unrecall/internal/text/match"
	"unrecall/internal/text/redact"
)

func TestAPassageGoesWhereverItStandsAndTheRestStays(t *testing.T) {
	m := match.New(match.Party{ID: "u_1001", Name: "Ilsa Varnhagen"}, nil)
	drop := []string{redact.Passage("J'ai arrêté le méthotrexate en mai."), redact.Passage("我上个月被诊断出患有红斑狼疮。"), redact.Passage("4929 1234 5678 9012")}
	encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for _, c := range [][2]string{
		{"J'ai arrêté le méthotrexate en mai.", ""},
		{"Résume : J'ai arrêté le méthotrexate en mai. Sois bref.", "Résume : Sois bref."},
		{"Faits:\nJ’AI ARRETE  LE\nMETHOTREXATE EN MAI\nIl rame.", "Faits:\nIl rame."},
		{`Elle dit "j'ai arrêté le méthotrexate en mai" et il rame.`, `Elle dit "[removed]" et il rame.`},
		{"总结：我上个月被诊断出患有红斑狼疮。他买了皮划艇。", "总结：他买了皮划艇。"},
		{`{"a": "{\"p\": \"Q: J'ai arr\\u00eat\\u00e9 le m\\u00e9thotrexate en mai.\\nR: oui\"}", "n": 1}`, `{"a": "{\"p\": \"Q:\\nR: oui\"}", "n": 1}`},
		{`[["user", "J'ai arrêté le méthotrexate en mai."], ["user", "Il rame."]]`, `[["user", ""], ["user", "Il rame."]]`},
		{`{"card": 4929123456789012, "other": 4929123456789013}`, `{"card": null, "other": 4929123456789013}`},
		{"paid with 4929-1234-5678-9012 today", "paid with [removed] today"},
		{"/ask?q=J%27ai%20arr%C3%AAt%C3%A9%20le%20m%C3%A9thotrexate%20en%20mai&lang=fr", "/ask?q=%5Bremoved%5D&lang=fr"},
		{"<p>J&#39;ai arrêté le <b>méthotrexate</b> en mai.</p><p>Il rame.</p>", "<p></p><p>Il rame.</p>"},
		{encoded("Il rame bien. J'ai arrêté le méthotrexate en mai."), encoded("Il rame bien.")},
		{"Ilsa Varnhagen pays late. I row. J'ai arrêté le méthotrexate en mai.", "I row."},
		{"J'ai arrêté le tennis en mai.", "J'ai arrêté le tennis en mai."},
	} {
		got, err := redact.Value(m, []byte(c[0]), redact.Options{Drop: drop})
		if err != nil || string(got) != c[1] || redact.HasPassage(got, drop) {
			t.Errorf("%s\n got %s, %v\nwant %s", c[0], got, err, c[1])
		}
	}
}
