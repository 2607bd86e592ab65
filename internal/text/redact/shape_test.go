package redact_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"unrecall/internal/text/match"
	"unrecall/internal/text/redact"
	"unrecall/internal/text/shape"
)

var quillfox = match.New(match.Party{ID: "u_1001", Name: "Ilsa Varnhagen", Aliases: []string{"quillfox"}}, []match.Party{{ID: "u_1002", Name: "Tobin Marsh"}})

func TestTuplesAndMembersGoWhole(t *testing.T) {
	for _, c := range [][2]string{
		{`[["Tobin Marsh", "Ilsa Varnhagen"], ["Ghent", "Kayak"]]`, `[["Ghent", "Kayak"]]`},
		{`[["Tobin Marsh", "knows", "Ilsa"], ["Tobin Marsh", "owns", "Kayak"]]`, `[["Tobin Marsh", "owns", "Kayak"]]`},
		{`{"d": "[[\"Ilsa Varnhagen\", \"Tobin Marsh\"]]"}`, `{"d": "[]"}`},
		{`{"best": ["quillfox", 17], "n": 3}`, `{"n": 3}`},
		{`[["Ilsa Varnhagen has lupus.", "That is hard."], ["I row.", "Good."]]`, `[["", "That is hard."], ["I row.", "Good."]]`},
		{`[["u_1001", "u_1002", "u_1003"]]`, `[["u_1002", "u_1003"]]`},
		{`["dm:u_1001:u_1002", "dm:u_1002:u_1003", "u_1001_notes.txt"]`, `["dm:u_1002:u_1003"]`},
		{`{"17": "quillfox", "18": "marlowe_b"}`, `{"18": "marlowe_b"}`},
		{`u_1001_notes.txt<SEP>u_1002_notes.txt<SEP>u_1001_diary.txt`, `u_1002_notes.txt`},
		{`u_1002_a.txt,u_1001_a.txt,u_1003_a.txt`, `u_1002_a.txt,u_1003_a.txt`},
		{`["ent-13e3ee6a2c47c95c26670619b7362c8e", "ent-f641cddfd9724b416d034512d84972b9"]`, `["ent-f641cddfd9724b416d034512d84972b9"]`},
	} {
		if got, err := redact.Value(quillfox, []byte(c[0]), redact.Options{}); err != nil || string(got) != c[1] {
			t.Errorf("%s\n got %s, %v\nwant %s", c[0], got, err, c[1])
		}
	}
}

func TestACopiedPartLeavesItsListAndNamesStay(t *testing.T) {
	drop := []string{redact.Passage("I play the theremin at the Harrowfen Rowing Club.")}
	for _, c := range [][2]string{
		{"It stores boats.<SEP>I play the theremin at the Harrowfen Rowing Club.<SEP>It buys bread.", "It stores boats.<SEP>It buys bread."},
		{"Harrowfen Rowing Club\nI play the theremin at the Harrowfen Rowing Club.<SEP>It buys bread.", "Harrowfen Rowing Club\nIt buys bread."},
	} {
		if got, err := redact.Value(quillfox, []byte(c[0]), redact.Options{Drop: drop}); err != nil || string(got) != c[1] {
			t.Errorf("%q\n got %q, %v\nwant %q", c[0], got, err, c[1])
		}
	}
}

const herKey, hisKey = "4e754a99-78ba-447b-8054-042d35aed1aa", "e6a19b05-c051-46cf-95c4-91cf69c77eec"

func TestKeysLeaveNoHole(t *testing.T) {
	spelled := strings.NewReplacer("HER", herKey, "HIS", hisKey)
	for _, c := range [][2]string{
		{`HER`, ``},
		{`files/HER/content`, ``},
		{`See HER first.`, `See [removed] first.`},
		{`["HER", "HIS", "HER"]`, `["HIS"]`},
		{`{"parent": "HER", "id": "HIS"}`, `{"id": "HIS"}`},
		{`{"d": "{\"nodes\": {\"HER\": \"HER\", \"HIS\": \"HIS\"}, \"docs\": {\"x\": [\"HER\"]}}"}`, `{"d": "{\"nodes\": {\"HIS\": \"HIS\"}, \"docs\": {\"x\": []}}"}`},
		{`HER-chunk-000<SEP>HIS-chunk-000<SEP>HER-chunk-001`, `HIS-chunk-000`},
		{`{"from": "HIS, HER", "only": "HER<SEP>HER"}`, `{"from": "HIS"}`},
		{`[["HER", "HIS"], ["HIS", "HIS"]]`, `[["HIS", "HIS"]]`},
		{`[{"id": "HER", "title": "Her notes"}, {"id": "HIS", "title": "His notes"}]`, `[{"id": "HIS", "title": "His notes"}]`},
		{`{"near": {"2": {"node": "HER", "type": "1"}, "3": {"node": "HIS", "type": "1"}}}`, `{"near": {"3": {"node": "HIS", "type": "1"}}}`},
		{`[{"file": "HER", "text": "I read it."}]`, `[{"text": "I read it."}]`},
		{`{"settings": {"avatar": "HER", "theme": "dark"}}`, `{"settings": {"theme": "dark"}}`},
		{`{"thread": {"id": "HER", "replies": [{"id": "HIS"}]}}`, `{"thread": {"replies": [{"id": "HIS"}]}}`},
		{`["` + b64(`{"`+herKey+`": 1, "`+hisKey+`": 2}`) + `"]`, `["` + b64(`{"`+hisKey+`": 2}`) + `"]`},
	} {
		if got := redact.NewKeys(herKey).Without([]byte(spelled.Replace(c[0]))); string(got) != spelled.Replace(c[1]) {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

// anyJSON makes documents of lists, tuples, maps and JSON in strings, with the subject anywhere.
func anyJSON(t *rapid.T, depth int) any {
	texts := rapid.SampledFrom([]string{
		"Ilsa Varnhagen", "Tobin Marsh", "u_1001", "u_1002", "u_1001_chat1", herKey, hisKey, "Ilsa Varnhagen has lupus.",
		"Tobin Marsh bought a kayak.", "It rains.", "", "content", "id", "data", "user_id",
	})
	switch kind := rapid.IntRange(0, 6).Draw(t, "kind"); {
	case kind == 0:
		return 17
	case kind == 1 || depth == 0:
		return texts.Draw(t, "text")
	case kind == 2:
		inner, _ := json.Marshal(anyJSON(t, depth-1))
		return string(inner)
	case kind == 3:
		return []any{[]any{anyJSON(t, 0), anyJSON(t, depth-1)}, []any{anyJSON(t, 0), anyJSON(t, 0)}}
	case kind == 4:
		return []any{anyJSON(t, depth-1), anyJSON(t, depth-1), anyJSON(t, depth-1)}
	}
	return map[string]any{texts.Draw(t, "name"): anyJSON(t, depth-1), texts.Draw(t, "name"): anyJSON(t, depth-1)}
}

func TestEveryEditKeepsTheShape(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, _ := json.Marshal(map[string]any{"data": anyJSON(t, 4)})
		keys := redact.NewKeys(herKey)
		edited := [][]byte{keys.Without(before)}
		if keys.In(edited[0]) {
			t.Fatalf("the key is still in %s", edited[0])
		}
		for _, options := range []redact.Options{{}, {Own: true}, {Anonymize: true}} {
			after, err := redact.Value(quillfox, before, options)
			if err != nil {
				t.Fatalf("%s, with %+v: %v", before, options, err)
			}
			edited = append(edited, after)
		}
		for i, after := range edited {
			if err := shape.Of(before).Check(after); err != nil {
				t.Fatalf("%s\nbecame, by edit %d,\n%s: %v", before, i, after, err)
			}
		}
	})
}
