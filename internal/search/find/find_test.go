package find_test

import (
	"slices"
	"testing"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/search/find"
	"unrecall/internal/text/match"
)

func TestACacheEntryThatHoldsAnErasedKey(t *testing.T) {
	const uuid = "6f1c2a90-52d3-4c1e-9a57-0b8e1f3d7c44"
	cache := &config.Collection{Destination: "cache", Name: "*", Layer: config.Cache}
	subject := match.Party{Name: "Ilsa Varnhagen"}
	search := find.NewSubject(&config.Config{}, subject, nil, datamap.Ties{}).In(cache, keyring.NewKey())
	for n, key := range []string{uuid, "17"} {
		search.Seeds.Add(find.NewGraph(&config.Config{}, datamap.Ties{}), cache, &plan.Item{N: n + 1, Collection: "public.memories", Layer: config.Content, Facts: plan.Facts{Key: key}}, 1)
	}
	for _, c := range []struct {
		key, value string
		holds      bool
	}{
		{"q:a", `{"hits": [{"id": "` + uuid + `"}]}`, true},
		{"mem_" + uuid, "tea", true},
		{"q:b", uuid + "0", false},
		{"q:c", `{"memory_ids": [4, 17]}`, true},
		{"q:d", `[17]`, true},
		{"memory:17", "tea", true},
		{"user:17", `{"user_id": 17, "score": 17, "ids": [170]}`, false},
		{"count", "17", false},
	} {
		r := &adapters.Record{Key: c.key, Fields: []adapters.Field{
			{Name: adapters.FieldKey, Value: []byte(c.key)}, {Name: adapters.FieldValue, Value: []byte(c.value)},
		}}
		hit, _ := search.Screen(r)
		if item, _ := search.Describe(r); hit != c.holds || (item != nil) != c.holds {
			t.Errorf("%s = %s: screened %t, described %t", c.key, c.value, hit, item != nil)
		}
	}
}

func TestSourcesAreSearchedBeforeWhatDerivesFromThem(t *testing.T) {
	rows := &config.Collection{Destination: "app", Name: "rows", Layer: config.Content}
	rows.Sources = []*config.Source{{Of: rows}}
	nodes := &config.Collection{Destination: "graph", Name: "nodes", Layer: config.Node, Sources: rows.Sources}
	edges := &config.Collection{Destination: "graph", Name: "edges", Layer: config.Edge}
	other := &config.Collection{Destination: "app", Name: "other", Layer: config.Content}
	cache := &config.Collection{Destination: "cache", Name: "cache", Layer: config.Cache}
	due := []*config.Collection{cache, edges, nodes, rows, other}
	cfg := &config.Config{Destinations: []*config.Destination{{Collections: slices.Clone(due)}}}
	for i, want := range [][]*config.Collection{{rows, other}, {nodes}, {edges}, {cache}} {
		wave := find.NewGraph(cfg, datamap.Ties{}).Wave(due)
		if !slices.Equal(wave, want) {
			t.Fatalf("wave %d has %d collections, first %s", i, len(wave), wave[0].Name)
		}
		due = slices.DeleteFunc(due, func(c *config.Collection) bool { return slices.Contains(wave, c) })
	}
}

func TestAKeyWithOthersMembersIsNotTheSubjectsAlone(t *testing.T) {
	keys := &config.Collection{Destination: "redis", Name: "*", Layer: config.Content}
	search := find.NewSubject(&config.Config{}, match.Party{ID: "u_1001", Name: "Ilsa Varnhagen"}, nil, datamap.Ties{}).In(keys, keyring.NewKey())
	for _, c := range []struct {
		key    string
		fields []string
		shared bool
	}{
		{"jobs", []string{"$value", `["{\"user_id\":\"u_1001\"}","{\"user_id\":\"u_1002\"}"]`}, true},
		{"log", []string{"$value", `["user=u_1001 ip=1","user=u_1002 ip=2"]`}, true},
		{"online", []string{"$value", `["Ilsa Varnhagen","bob77"]`}, true},
		{"scores", []string{"$value", `{"bob77":7,"Ilsa Varnhagen":5}`}, true},
		{"scores", []string{"bob77", "7", "Ilsa Varnhagen", "5"}, true},
		{"names", []string{"7", "Ilsa Varnhagen", "8", "bob77"}, true},
		{"online", []string{"$value", `["Ilsa Varnhagen"]`}, false},
		{"likes:u_1001", []string{"$value", `["tea","jazz"]`}, false},
		{"session:9", []string{"$value", `{"user":"u_1001","plan":"pro"}`}, false},
		{"session:9", []string{"user", "u_1001", "plan", "pro"}, false},
	} {
		r := &adapters.Record{Key: c.key, Fields: []adapters.Field{{Name: adapters.FieldKey, Value: []byte(c.key)}}}
		for pair := range slices.Chunk(c.fields, 2) {
			r.Fields = append(r.Fields, adapters.Field{Name: pair[0], Value: []byte(pair[1]), Dynamic: pair[0] != adapters.FieldValue})
		}
		if item, _ := search.Describe(r); item == nil || item.Facts.General != c.shared {
			t.Errorf("%s = %q: %+v", c.key, c.fields, item)
		}
	}
}
