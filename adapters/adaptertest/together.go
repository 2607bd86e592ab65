package adaptertest

import (
	"fmt"
	"testing"
	"unrecall/adapters"
)

func oneMember(t *testing.T, h Harness) {
	g, rows := h.Group(t), subjectRows(3)
	for i := range rows {
		rows[i].Vector = []float32{1, 2, 3}
	}
	ours, other := g.Create(g.Prefix+"u1"), g.Create(g.Prefix+"u2")
	store, own, others := g.open(t, h, nil, "u*"), ours.Put(rows[:2]), other.Put(rows[2:])
	first, second, apart := adapters.MemberKey(g.Prefix+"u1", own[0]), adapters.MemberKey(g.Prefix+"u1", own[1]), adapters.MemberKey(g.Prefix+"u2", others[0])
	for _, c := range []struct {
		key  string
		done bool
	}{{apart, false}, {second, true}} {
		done := together(t, store, g.Prefix+"u*", adapters.Edit{Key: first, Guard: accept, Change: setText("new")}, adapters.Edit{Key: c.key, Guard: accept, Change: setText("new")})
		a, _ := ours.Get(own[0])
		b, _ := ours.Get(own[1])
		if bystander, _ := other.Get(others[0]); done != c.done || (a.Text == "new") != done || (b.Text == "new") != done || bystander.Text == "new" {
			t.Errorf("done is %t, want %t, and the texts are %q, %q and %q", done, c.done, a.Text, b.Text, bystander.Text)
		}
	}
}

func together(t *testing.T, store adapters.Store, collection string, edits ...adapters.Edit) (done bool) {
	t.Helper()
	result, err := whileBusy(adapters.Result{Outcome: adapters.Busy}, func() (adapters.Result, error) {
		return store.(adapters.BatchRewriter).RewriteTogether(t.Context(), collection, edits)
	})
	if err != nil {
		t.Fatalf("RewriteTogether: %v", err)
	}
	return result.Outcome == adapters.Done
}

func allOrNothing(t *testing.T, h Harness) {
	x := start(t, h)
	keys := x.put(subjectRows(4)...)
	x.delete(keys[3:], accept, adapters.Done)
	edit := func(i int) adapters.Edit {
		return adapters.Edit{Key: keys[i], Guard: accept, Change: setText(fmt.Sprint("[removed] ", i))}
	}
	rejected, unfit := edit(1), edit(1)
	rejected.Guard, unfit.Change = func(*adapters.Record) bool { return false }, adapters.Change{Clear: []string{"unheard_of"}}
	for name, obstacle := range map[string]adapters.Edit{"a rejected record": rejected, "an absent record": edit(3), "a missing column": unfit} {
		if together(t, x.Store, x.Collection, edit(0), obstacle, edit(2)) {
			t.Errorf("a batch with %s was done", name)
		}
		x.intact()
	}
	if !together(t, x.Store, x.Collection, edit(0), edit(1), edit(2)) {
		t.Fatal("a plain batch was not done")
	}
	for i, key := range keys[:3] {
		row := x.rows[key]
		row.Text = fmt.Sprint("[removed] ", i)
		x.rows[key] = row
	}
	x.intact()
}
