package find_test

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/plan"
	"unrecall/internal/search/find"
	"unrecall/internal/text/match"
)

// The sieve and Slight are both short cuts to Describe.
func TestNoShortCutLeavesOutARecordThatASearchWouldTake(t *testing.T) {
	const token = "6f1c2a90-52d3-4c1e-9a57-0b8e1f3d7c4"
	subjects := []match.Party{
		{ID: "u_1001", Name: "Ilsa Varnhagen", Emails: []string{"ilsa@v.example"}},
		{ID: "7", Name: "Zoë Müller", Phones: []string{"+44 7700 900461"}, Conversations: []string{"t9"}},
		{ID: "org-4", Kind: match.Organization, Name: "Acme Corp", Contacts: []match.Party{{ID: "12", Name: "Tobin Okwuosa"}}},
	}
	values := rapid.SampledFrom([]string{
		"u_1001", "u_10010", "7", "12", "org-4", "t9", "t0", "t1", "k0", "k2", "p1", "ILSA@v.example", "Met Varnhgaen today", "Zoe Mueller", "447700900461", "Okwuosa",
		`{"user_id": 7}`, `[{"user":{"id":"12"}}]`, "users/7/a b.png", `["12", "k1"]`, "by:7", "by:ilsa%40v.example", "see " + token + "0", "file-" + token + "2_a", base64.StdEncoding.EncodeToString([]byte("Acme Corp pays")),
		"Nothing here.", "\x00\x01\xfe\xff\x02",
	})
	taken, spared, slight := 0, 0, 0
	rapid.Check(t, func(t *rapid.T) {
		rows := &config.Collection{Destination: "app", Name: "rows", Layer: config.Content, Conversation: []config.Selector{{Path: "thread"}}}
		c := &config.Collection{Destination: "app", Name: "notes", Layer: rapid.SampledFrom([]config.Layer{config.Content, config.Cache}).Draw(t, "layer"),
			Owner: []config.Selector{{Path: "user_id"}}, Conversation: rows.Conversation, Sources: []*config.Source{{Of: rows, Field: []config.Selector{{Path: "row"}}}},
			Ignore: rapid.SliceOfN(rapid.SampledFrom([]string{"user_id", "body", "parent"}), 0, 1).Draw(t, "ignore")}
		if rapid.Bool().Draw(t, "pattern") {
			c.Refers = []config.Selector{{Path: "by", Pattern: regexp.MustCompile("^by:(.+)$")}}
		}
		cfg := &config.Config{Destinations: []*config.Destination{{Name: "app", Collections: []*config.Collection{rows, c}}}}
		ties := datamap.Ties{}.Learn("app", adapters.Schema{ForeignKeys: []adapters.ForeignKey{{From: "notes", Fields: []string{"parent"}, To: "rows", ToFields: []string{"id"}}}}, nil)
		var searches []*find.Search
		for _, i := range rapid.SliceOfNDistinct(rapid.IntRange(0, 2), 1, 3, rapid.ID).Draw(t, "subjects") {
			s := find.NewSubject(cfg, subjects[i], nil, ties).In(c, []byte("key"))
			if rapid.Bool().Draw(t, "seeded") {
				key := fmt.Sprint("k", i)
				it := &plan.Item{N: 1, Destination: "app", Collection: "rows", Layer: config.Content}
				it.Facts.Key, it.Facts.Owned, it.Facts.Conversations = key, true, []string{fmt.Sprint("t", i)}
				it.Facts.Links = map[datamap.Link][]string{"app/notes": {key}, "app/rows/(id)": {fmt.Sprint("p", i)}}
				s.Seeds.Add(find.NewGraph(cfg, ties), c, it, 1)
				trail := s.NewTrail(1, false, false)
				trail.Tokens[fmt.Sprint(token, i)] = 1
				s.Seeds = trail.Seeds(s.Collection, &trail.Joins)
			}
			searches = append(searches, s)
		}
		sieve := find.NewSieve(searches)
		for range 20 {
			r := &adapters.Record{Key: "1"}
			for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"user_id", "thread", "row", "parent", "by", "body"}), 1, 2, rapid.ID).Draw(t, "fields") {
				r.Fields = append(r.Fields, adapters.Field{Name: name, Value: []byte(values.Draw(t, name))})
			}
			found, unreadable := sieve.Sift(r)
			for i, s := range searches {
				hit, opaque := s.Screen(r)
				_, isTurn := s.Turn(r)
				if forms, is := s.Slight(r); is {
					it, _ := s.Describe(r)
					if slight += len(forms); it == nil && forms != nil || it != nil && (!s.OnlyPossible(r, it) || !slices.Equal(it.Facts.Forms, forms)) {
						t.Fatalf("%s: slight with the forms %q, and described as %+v", s.Party.Name, forms, it)
					}
				}
				switch {
				case slices.Contains(found, i):
					taken++
				case hit || isTurn || opaque != unreadable:
					t.Fatalf("%s: hit %t, turn %t, unreadable %t against the sieve's %t", s.Party.Name, hit, isTurn, opaque, unreadable)
				default:
					spared++
				}
			}
		}
	})
	if spared < taken || slight == 0 {
		t.Errorf("the sieve took %d and left out %d; %d forms were slight", taken, spared, slight)
	}
}

func TestTheSieveSeesWhereALaterKeyCouldBe(t *testing.T) {
	const token = "6f1c2a90-52d3-4c1e-9a57-0b8e1f3d7c41"
	c := &config.Collection{Destination: "app", Name: "notes", Layer: config.Content, Owner: []config.Selector{{Path: "user_id"}}, Ignore: []string{"trace"}}
	cfg := &config.Config{Destinations: []*config.Destination{{Name: "app", Collections: []*config.Collection{c}}}}
	for _, test := range []struct {
		field, value string
		saw          bool
	}{
		{"body", "Nothing but ordinary, unremarkable words.", false},
		{"user_id", token, false},
		{"body", token, true},
		{"trace", token, true},
		{"body", "Ilsa Varnhagen opened /files/" + token + ".pdf", true},
		{"body", `{"file":"6f1c2a90\u002d52d3\u002d4c1e\u002d9a57\u002d0b8e1f3d7c41"}`, true},
		{"body", "1182736450918273645", true},
	} {
		sieve := find.NewSieve([]*find.Search{find.NewSubject(cfg, match.Party{ID: "u_1001", Name: "Ilsa Varnhagen"}, nil, datamap.Ties{}).In(c, []byte("key"))})
		sieve.Sift(&adapters.Record{Key: "1", Fields: []adapters.Field{{Name: "title", Value: []byte("Ilsa Varnhagen")}, {Name: test.field, Value: []byte(test.value)}}})
		if sieve.SawTokens != test.saw {
			t.Errorf("%s %q: saw a key: %t", test.field, test.value, sieve.SawTokens)
		}
	}
}
