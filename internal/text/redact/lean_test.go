package redact_test

import (
	"testing"

	"unrecall/internal/text/match"
	"unrecall/internal/text/redact"
)

func TestWhatStaysIsNotReadWithAnEarlierSentence(t *testing.T) {
	m := match.New(match.Party{Name: "Bo Kessler"}, []match.Party{{ID: "d1", Name: "Dov Pruitt"}, {ID: "k1", Name: "Keiko Brandt"}})
	for text, want := range map[string]string{
		"Keiko Brandt rows. Bo Kessler has gout. So does Dov Pruitt.":                   "Keiko Brandt rows.",
		"Keiko Brandt was arrested. Bo Kessler was promoted. Dov Pruitt was too.":       "Keiko Brandt was arrested.",
		"Keiko Brandt pays tax. Bo Kessler smokes. Dov Pruitt does not.":                "Keiko Brandt pays tax.",
		"Bo Kessler smokes. Keiko Brandt rows. So does Dov Pruitt.":                     "Keiko Brandt rows. So does Dov Pruitt.",
		"Bo Kessler smokes. Dov Pruitt does not row.":                                   "Dov Pruitt does not row.",
		"Dov Pruitt has a mole. Bo Kessler has a tumour. It is malignant.":              "Dov Pruitt has a mole.",
		"Dov Pruitt had a test. Bo Kessler had a biopsy. The result was positive.":      "Dov Pruitt had a test.",
		"Bo Kessler had a biopsy. The office closes at noon.":                           "The office closes at noon.",
		"Dov Pruitt cooked. Bo Kessler sold bad eggs. As a result, Keiko Brandt quit.":  "Dov Pruitt cooked. Keiko Brandt quit.",
		"Dov Pruitt drinks. Bo Kessler crashed the van. That is why the shop was shut.": "Dov Pruitt drinks. The shop was shut.",
		"Dov Pruitt drinks. Bo Kessler crashed the van. That's why he walks.":           "Dov Pruitt drinks.",
		"Dov Pruitt has a cold, Bo Kessler syphilis. Keiko Brandt rows.":                "Dov Pruitt has a cold. Keiko Brandt rows.",
	} {
		if got, err := redact.Value(m, []byte(text), redact.Options{}); err != nil || string(got) != want {
			t.Errorf("%q\n got %q, %v\nwant %q", text, got, err, want)
		}
	}
}

func TestARowOfTheSubjectsGoesWhole(t *testing.T) {
	m := match.New(match.Party{ID: "u_1001", Name: "Bo Kessler"}, []match.Party{{ID: "u_1002", Name: "Dov Pruitt"}})
	for text, want := range map[string]string{
		`{"log":[["Bo Kessler","i have herpes"],["Dov Pruitt","i row"]]}`: `{"log":[["Dov Pruitt","i row"]]}`,
		`{"rows":[[1,"Bo Kessler","psoriasis"],[2,"Dov Pruitt","none"]]}`: `{"rows":[[2,"Dov Pruitt","none"]]}`,
		`{"log":[["u_1001","i have herpes"],["u_1002","i row"]]}`:         `{"log":[["u_1002","i row"]]}`,
		`{"teams":[["Bo Kessler","Oren"],["Bo Kessler","Dov Pruitt"]]}`:   `{"teams":[]}`,
		`{"pairs":[["u_1001","u_1077"]]}`:                                 `{"pairs":[]}`,
		`{"tags":["Bo Kessler","urgent"]}`:                                `{"tags":["urgent"]}`,
	} {
		if got, err := redact.Value(m, []byte(text), redact.Options{}); err != nil || string(got) != want {
			t.Errorf("%s\n got %s, %v\nwant %s", text, got, err, want)
		}
	}
}
