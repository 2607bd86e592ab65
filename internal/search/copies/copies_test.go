package copies

import (
	"fmt"
	"strings"
	"testing"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/plan"
	"unrecall/internal/text/match"
)

func fields(pairs ...string) *adapters.Record {
	r := &adapters.Record{Key: "1"}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		r.Fields = append(r.Fields, adapters.Field{Name: name, Value: []byte(value)})
	}
	return r
}

func TestARecordIsOlderOnlyIfAllItsTimesSurelyAre(t *testing.T) {
	hers, _ := written(fields("creato=2026-03-02 10:00:00+00", "aggiornato=2026-06-01 10:00:00+00"), &config.Collection{})
	for _, c := range []struct {
		record *adapters.Record
		older  bool
	}{
		{fields("erstellt=2026-03-02T09:00:00Z"), true},
		{fields(`meta={"作成": "2025-01-01T00:00:00"}`), true},
		{fields("created_at=1700000000000"), true},
		{fields("created_at=2026-03-01"), true},
		{fields("created_at=2026-03-02"), false},
		{fields("at=2026-03-02T09:59:00Z"), false},
		{fields("at=2026-03-02 02:00:00"), false}, // its zone is unknown
		{fields("at=2026-04-01T00:00:00Z"), false},
		{fields("at=2025-01-01T00:00:00Z", `log=[{"t": 1780000000}]`), false},
		{fields("phone=1212555014", "born=2010-05-05"), false},
	} {
		if _, last := written(c.record, &config.Collection{}); last.precedes(hers) != c.older {
			t.Errorf("%s: older is %t, want %t", c.record.Fields[len(c.record.Fields)-1].Value, !c.older, c.older)
		}
	}
}

func TestTextPastTheBoundIsCountedAndARepeatTakesNoRoom(t *testing.T) {
	var origins Origins
	origins.Sources(nil)
	g := Gather(match.New(match.Party{ID: "u_1001"}, nil), &origins, nil)
	g.bytes = MaxBytes - 50
	for i, n := range []int{1, 1, 2} {
		it := &plan.Item{Destination: "app"}
		it.Ref[0] = byte(i)
		g.Take(it, Source{Own: true, Whole: true}, fields(fmt.Sprintf("body=I keep %d axolotls in the cellar.", n)), &config.Collection{})
	}
	if len(g.Originals) != 1 || g.Untraced["app"] != 1 {
		t.Errorf("got %d originals and %v untraced, want one of each", len(g.Originals), g.Untraced)
	}
}
