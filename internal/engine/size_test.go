package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"unrecall/internal/engine"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
)

func TestACommonFormIsCountedAndNotSavedUnlessBesideACertainMatch(t *testing.T) {
	r := newRig(t, tables("notes id user_id body"), "name: notes, owner: user_id")
	for i := range 1500 {
		r.put("notes", fmt.Sprintf("id=%d|user_id=u_%d|body=Lunch with Ilsa today.", i, 2000+i))
	}
	r.put("notes", "id=certain|user_id=u_3400|body=Ilsa Varnhagen pays late. Tea is at four.")
	c := r.erase(ilsa).waits("notes certain other_owner", "notes 1400 part_of_name")
	if n := len(c.items()); n != 2 {
		t.Errorf("%d items were saved, want the two that wait", n)
	}
	c.decide(erasure.Delete).is(erasure.ErasedWithExceptions, erasure.PassedOver)
	if got := c.status.Exceptions[0].Text; !strings.Contains(got, "1499 records") || len(r.db.Keys("notes")) != 1499 {
		t.Errorf("the exception is %q and %d stay, want 1499", got, len(r.db.Keys("notes")))
	}
}

func TestALargeTableWithFewControlsIsReadForThemOnce(t *testing.T) {
	r := newRig(t, tables("notes id user_id body"), "name: notes, owner: user_id")
	for i := range 10_100 {
		r.put("notes", fmt.Sprintf("id=%d|user_id=u_%d|body=Lunch with Ilsa today.", i, 2000+i))
	}
	r.put("notes", "id=a|user_id=u_1002|body=Ilsa Varnhagen pays late. Tea is at four.", "id=b|user_id=u_1002|body=Ilsa Varnhagen rows. Bring chairs.", "id=control|user_id=u_1003|body=Nothing.")
	c := r.erase(ilsa).waits("notes a other_owner", "notes b other_owner")
	before := r.stores[r.engine.Config.Destinations[0].Name].looks.Load()
	c.send(erasure.Delete, c.items(plan.Waiting)[0])
	c.advance()
	if n := r.stores[r.engine.Config.Destinations[0].Name].looks.Load() - before; n != 0 {
		t.Errorf("one decision took %d scans", n)
	}
	c.decide(erasure.Delete)
	if control := c.checks[c.brief.Destinations[0]].Control; control != erasure.ControlIntact {
		t.Errorf("the control is %q", control)
	}
}

func TestAWaveOfManyCollectionsIsBounded(t *testing.T) {
	var definitions, collections []string
	for i := range 100 {
		definitions, collections = append(definitions, fmt.Sprintf("mem%d id user_id", i)), append(collections, fmt.Sprintf("name: mem%d, owner: user_id", i))
	}
	r := newRig(t, tables(definitions...), collections...)
	for i := range 100 {
		r.put(fmt.Sprint("mem", i), "id=1|user_id=u_1001", "id=2|user_id=u_1002")
	}
	var widest []engine.ScanRef
	r.onWave = func(w engine.Wave) {
		widest = slices.MaxFunc([][]engine.ScanRef{widest, w.Scans}, func(a, b []engine.ScanRef) int { return len(a) - len(b) })
	}
	r.erase(ilsa).is(erasure.Erased).counts(erasure.Destination{Found: 100, Deleted: 100})
	if len(widest) > 16 {
		t.Errorf("a wave had %d activities", len(widest))
	}
	for i := range 100 {
		r.holds(fmt.Sprint("mem", i), "id=2|user_id=u_1002")
	}
}

// A decision plans only its own part of the manifest, so each of these must end as it does when everything is planned together.
func TestDecisionsOneAtATimeEndAsOneForAllDoes(t *testing.T) {
	for name, together := range map[string]bool{"singly": false, "together": true} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tables("notes id user_id body", "chunks id note_id>notes body", "answers id body"),
				"name: notes, owner: user_id", "name: chunks, layer: embedding, source: {field: note_id, of: notes}", "name: answers, layer: cache, flush: true")
			for i := range 3 {
				text := fmt.Sprintf("Ilsa Varnhagen pays late. Bring %d chairs.", i)
				r.put("notes", fmt.Sprintf("id=n%d|user_id=u_200%[1]d|body=%s", i, text))
				r.put("chunks", fmt.Sprintf("id=c%d|note_id=n%[1]d|body=%s", i, text))
			}
			r.put("answers", "id=1|body=Someone pays late.")
			c := r.erase(ilsa).waits("notes n0 name", "notes n1 name", "notes n2 name")
			waiting := c.items(plan.Waiting)
			for i := 0; i < 3 && !together; i++ {
				c.send(erasure.Redact, waiting[i])
				if c.advance(); c.tally.Pending != 2-i || c.tally.Destinations[0].Left != 2*(2-i) {
					t.Fatalf("after decision %d: %+v\n%s", i, c.tally, c.manifest())
				}
			}
			if together {
				c.decide(erasure.Redact)
			}
			c.is(erasure.Erased).counts(erasure.Destination{Found: 7, Deleted: 1, Rewritten: 6})
			r.holds("chunks", "id=c0|note_id=n0|body=Bring 0 chairs.", "id=c1|note_id=n1|body=Bring 1 chairs.", "id=c2|note_id=n2|body=Bring 2 chairs.")
			r.holds("answers")
		})
	}
}
