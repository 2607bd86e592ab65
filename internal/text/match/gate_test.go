package match

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The gate only saves time: trying every offset must give the same hits.
func TestTheGateKeepsOutNoHit(t *testing.T) {
	parties := []Party{
		{ID: "cus_42", Name: "Zoë Wielgórska", Aliases: []string{"Aaron Müller", "Bo Li"}, Emails: []string{"a.b@v.example"}, Phones: []string{"+44 7700 900461"}},
		{ID: "7f3a9c", Kind: Organization, Name: "B2 Queueing Corp", Contacts: []Party{{ID: "u1x9", Name: "Иван Петров"}, {Name: "McDonald O'Keefe"}}},
		{ID: "x-100", Name: "Raael Oeuvrard", Aliases: []string{"Thadeu Korvin"}},
		{Name: "Людмила Прокофьева", Aliases: []string{"欧阳文静", "김민준", "محمد الفارسي", "Ёж Ёлкин", "Ἀθηνᾶ Νικολάου", "प्रिया शर्मा"}, Phones: []string{"+7 912 345 6789"}},
	}
	signs := []rune("aeouzlAEZ19 -._'éЖжп中٣\u0301")
	hits := 0
	rapid.Check(t, func(t *rapid.T) {
		p := rapid.SampledFrom(parties).Draw(t, "party")
		f := New(p, nil).subject
		for range 200 {
			text := strings.Repeat(rapid.SampledFrom([]string{"x ", "x ", "ж", "яд ", "дом, ", "中"}).Draw(t, "filler"), rapid.IntRange(0, 40).Draw(t, "before"))
			for range rapid.IntRange(1, 2).Draw(t, "terms") {
				term := rapid.SampledFrom(f.needles).Draw(t, "term").text
				letters := []rune(rapid.SampledFrom([]string{term, term, plain(term), spelledOut(term), strings.ToUpper(term), strings.ToLower(term)}).Draw(t, "spelling"))
				switch i := rapid.IntRange(0, max(0, min(7, len(letters)-2))).Draw(t, "at"); rapid.IntRange(0, 4).Draw(t, "edit") {
				case 1:
					letters[i] = rapid.SampledFrom(signs).Draw(t, "sign")
				case 2:
					letters = slices.Insert(letters, i, rapid.SampledFrom(signs).Draw(t, "sign"))
				case 3:
					letters = slices.Delete(letters, i, i+1)
				case 4:
					slices.Reverse(letters[i:min(i+2, len(letters))])
				}
				text += string(letters) + rapid.SampledFrom([]string{"", " ", " 07700 900461 ", "Smith", "99", "s and more"}).Draw(t, "after")
			}
			var got, want []hit
			f.scan(text, func(h hit) bool { got = append(got, h); return true })
			for i := range text {
				// Inside a word, only a capital or a longer character starts a term.
				if c := text[i]; i == 0 || text[i-1] >= 0x80 || latin[text[i-1]].class == gap || c-'A' < 26 || c >= 0x80 {
					f.at(text, i, func(h hit) bool { want = append(want, h); return true })
				}
			}
			if hits += len(want); !slices.Equal(got, want) {
				t.Fatalf("%q: got %v, want %v", text, got, want)
			}
		}
	})
	if hits < 1000 {
		t.Errorf("only %d hits were compared", hits)
	}
}
