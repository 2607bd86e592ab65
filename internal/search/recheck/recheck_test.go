package recheck

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/keyring"
	"unrecall/internal/text/match"
)

func TestACaseIsFoundWithOrWithoutItsOpenings(t *testing.T) {
	key := keyring.NewKey()
	parties := map[string]match.Party{
		"ilsa": {ID: "cus_42", Name: "Ilsa Varnhagen", Emails: []string{"iv@v.example"}, Phones: []string{"+44 7700 900461"}},
		"wen":  {Name: "欧阳文静"},
	}
	texts := map[string]string{
		"Ask ILSA VARNHAGEN.": "ilsa", "key:cus_42_chat": "ilsa", "To: IV@v.example": "ilsa", "Call 07700 900461": "ilsa", "我和欧阳文静吃饭": "wen", "Ask Tobin.": "",
	}
	for _, earlier := range []string{"", "ilsa", "wen"} { // this case was closed by a release that stored no openings
		stored := map[keyring.Digest][]Term{}
		for id, party := range parties {
			terms := match.Terms(party)
			for _, term := range terms {
				stored[key.Quick()([]byte(term.Canonical))] = []Term{{id, term.Role}}
			}
			for _, opening := range Openings(key, terms) {
				if id != earlier {
					stored[opening] = []Term{{id, OpeningRole}}
				}
			}
		}
		index := NewIndex(key, &config.Collection{}, stored, nil)
		if used := index.openings != nil; used != (earlier == "") {
			t.Errorf("with the earlier case %q, the use of openings is %v", earlier, used)
		}
		for text, want := range texts {
			hits, _ := index.Reader().Hits(&adapters.Record{Fields: []adapters.Field{{Name: "body", Value: []byte(text)}}})
			if len(hits) != min(len(want), 1) || want != "" && len(hits[want]) == 0 {
				t.Errorf("with the earlier case %q, %q gives %v; want %q", earlier, text, hits, want)
			}
		}
	}
}

// A stored opening that is made in another way would hide its case from every later recheck.
func TestStoredOpeningsStayAsTheyAre(t *testing.T) {
	terms := []match.Term{{Canonical: "name zowielgorska"}, {Canonical: "name 欧阳文静"}, {Canonical: "Cus_42"}, {Canonical: "iv@v.example"}, {Canonical: "phone 7700900461"}}
	const want = "1e7d1edfb4b89a0c129bca1749a8aecd83e7b0a54db310e8911e4c2067cd898c"
	if got := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%x", Openings(make(keyring.Key, 32), terms)))); got != want {
		t.Errorf("the openings have the checksum %s, want %s", got, want)
	}
}
