package lang_test

import (
	"strings"
	"testing"

	"unrecall/internal/text/lang"
)

func TestTheLanguageOfAText(t *testing.T) {
	for code, texts := range map[string][]string{
		"en": {"Rates rose.", "Standup moves to ten.", "Prefers dark mode, vegetarian meals and aisle seats", "I like the café in Zürich.", "ok", "rang \x1b]0;title\a The shop opens at nine.", "Owns dog, plays tuba, drives red van"},
		"de": {"Sie hat hohe Schulden.", "Gestern kaufte ich ein Kajak."},
		"fr": {"J'ai réservé la salle.", "Elle a des dettes."},
		"es": {"¿Volverías a la enfermería?", "Tiene tres hijos y una casa."},
		"pt": {"Você voltaria para a enfermagem?", "Ela tem três filhos."},
		"it": {"Io suono il piano.", "Ha comprato una casa al mare."},
		"nl": {"Ik speel viool.", "Ze heeft drie kinderen."},
		"zh": {"她有三个孩子。"},
		"ja": {"子供が三人いる。", "ITの仕事を辞めたよ。"},
		"ko": {"아이가 셋이다."},
		"": {
			"Hon har tre barn och en katt.", "Jeg har købt en ny cykel.", "Ona ma troje dzieci i choruje na astmę.", "Hänellä on kolme lasta ja astma.",
			"Üç çocuğu ve bir kedisi var.", "Dia punya tiga anak yang sedang sakit.", "Ana watoto watatu na ugonjwa wa pumu.", "Cô ấy có ba đứa con.",
			"Három gyereke van, és asztmás.", "Má tři děti a je nemocná.", "У неё трое детей.", "لديها ثلاثة أطفال.", "เธอมีลูกสามคน", "Έχει τρία παιδιά.",
			"Ea are trei copii și suferă de astm.",
		},
	} {
		for _, text := range texts {
			if got := lang.BuiltIn().Of(nil, text); got.Code != code {
				t.Errorf("%q is taken for %q, and is %q", text, got.Code, code)
			}
		}
	}
}

func TestAFileThatIsWrongIsRefusedWithItsCause(t *testing.T) {
	const good = "name: Swedish\ncode: sv\nscripts: [Latin]\nsomeone: någon\nwords:\n  i: jag\n  you: du\n  she: hon\n  he: han\n  and: och, men\n"
	if l, err := lang.Parse([]byte("\ufeff" + strings.ReplaceAll(good, "\n", "\r\n"))); err != nil || !l.Words(nil, "MEN", 0, 3)[0].Is(lang.And) {
		t.Errorf("a file from Windows gives %v", err)
	}
	for cause, file := range map[string]string{
		"words.you is required": strings.Replace(good, "  you: du\n", "", 1),
		"words.verb is unknown": good + "  verb: är\n",
		"Unicode script":        strings.Replace(good, "Latin", "Roman", 1),
		"someone are required":  strings.Replace(good, "someone: någon\n", "", 1),
		"not a language file":   good + "pronouns: jag\n",
		"over 1 MB":             good + strings.Repeat("#\n", 1<<20),
	} {
		if _, err := lang.Parse([]byte(file)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
}

func TestPronounOf(t *testing.T) {
	for name, want := range map[string]lang.Kind{"Ilsa Varnhagen": lang.She, "Roth, Peter": lang.He, "Mrs. Roth": lang.She, "Musa Bello": lang.He, "Sam Pike": 0} {
		if got := lang.PronounOf(name); got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}
