package cases

import (
	"testing"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/text/match"
)

func TestARecordsTextReadsAsProse(t *testing.T) {
	v := &view{matcher: match.New(match.Party{ID: "cus_42", Name: "Ilsa Varnhagen"}, nil)}
	for value, want := range map[string]string{
		`Ilsa Varnhagen pays late.`: "Ilsa Varnhagen pays late.",
		`{"role": "user", "content" : "Ilsa Varnhagen pays late.", "conditions": {"asthma": true}}`:           "Ilsa Varnhagen pays late.\nuser\n{role, content, conditions, asthma}",
		`{"cus_42": "owes for March", "Tobin Okwuosa": "paid"}`:                                               "owes for March\nTobin Okwuosa\npaid\ncus_42",
		`{"t1": "Ilsa pays late.", "t2": "5f9c4ab08cac7457e9111a30e4664920607ea2c115a1433d7be98e97e64244ca"}`: "Ilsa pays late.",
		`{"t1": "Ilsa pays her bills late.", "t2": "aGFzIGFzdGhtYQ=="}`:                                       "Ilsa pays her bills late.\naGFzIGFzdGhtYQ==\nhas asthma",
	} {
		if got := v.text(&adapters.Record{Fields: []adapters.Field{{Name: "body", Value: []byte(value)}}}, &config.Collection{}); got != want {
			t.Errorf("%s reads as %q, want %q", value, got, want)
		}
	}
}
