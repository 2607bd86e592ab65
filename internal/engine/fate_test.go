package engine_test

import (
	"errors"
	"strings"
	"testing"

	"unrecall/adapters"
	"unrecall/adapters/memory"
	"unrecall/internal/casefile"
	"unrecall/internal/engine"
	"unrecall/internal/erasure"
)

const (
	shared   = "Ilsa Varnhagen pays late. Invoices go out on Mondays."
	redacted = "Invoices go out on Mondays."
)

// withVectors has a note of Tobin's with a vector that has no text, and one of his that mentions her.
func withVectors(t *testing.T) *rig {
	r := newRig(t, tables(notes, "vectors id note body"), owned, "index:name: vectors, layer: embedding, source: {field: note, of: app/notes}, vector: {of: body}")
	r.put("notes", tobins)
	r.embed("vectors", "id=v0|note=his", "Likes short answers.")
	return r
}

func TestAVectorOfTheOldTextIsRebuiltWhateverTheDecision(t *testing.T) {
	for _, decision := range []erasure.Decision{erasure.Keep, erasure.Redact} {
		t.Run(string(decision), func(t *testing.T) {
			r := withVectors(t)
			r.put("notes", "id=n|user_id=u_1002|body="+shared)
			r.embed("vectors", "id=v|note=n", shared)
			c := r.erase(ilsa).waits("notes n name")
			r.put("notes", "id=n|user_id=u_1002|body=The office is closed.")
			c.decide(erasure.Redact).waits("notes n changed").decide(decision).is(erasure.Erased)
			r.holds("notes", tobins, "id=n|user_id=u_1002|body=The office is closed.")
			r.embeds("vectors", "v", "The office is closed.")
		})
	}
}

func TestARowThatIsGivenAwayBeforeItsTurnStaysWithItsVector(t *testing.T) {
	r := withVectors(t)
	r.put("notes", "id=n|user_id=u_1001|body=The boiler is serviced in May.")
	r.embed("vectors", "id=v|note=n", "The boiler is serviced in May.")
	r.before = func(step string) {
		if step == "delete embedding" {
			r.put("notes", "id=n|user_id=u_1002|body=The boiler is serviced in May.")
		}
	}
	r.erase(ilsa).waits("notes n changed").decide(erasure.Keep).is(erasure.Erased).counts(erasure.Destination{Found: 1, Kept: 1})
	r.embeds("vectors", "v", "The boiler is serviced in May.")
}

func TestACopyOfJSONIsRebuilt(t *testing.T) {
	r := withVectors(t)
	r.put("notes", `id=n|user_id=u_1002|body={"role":"user","text":"`+shared+`"}`)
	r.embed("vectors", `id=v|note=n|body={"text": "`+shared+`", "role": "user"}`, `{"text": "`+shared+`", "role": "user"}`)
	r.erase(ilsa, policy(erasure.Redact)).is(erasure.Erased)
	r.embeds("vectors", "v", `{"text": "`+redacted+`", "role": "user"}`)
}

func TestAChunkOfWhatStaysIsLeftAlone(t *testing.T) {
	r := withVectors(t)
	r.put("notes", "id=n|user_id=u_1002|body="+shared)
	r.embed("vectors", "id=stays|note=n|body="+redacted, redacted)
	r.embed("vectors", "id=goes|note=n|body=A customer is slow with money.", "A customer is slow with money.")
	r.erase(ilsa, policy(erasure.Redact)).is(erasure.Erased)
	r.same("vectors", r.db.Keys("vectors"), []string{"stays", "v0"})
}

func TestOneWrongNotFoundCostsNoVector(t *testing.T) {
	for _, nth := range []int{1, 2, 3, 4, 5} {
		r := &rig{t: t, office: newOffice(t), db: memory.New(tables(notes, "vectors id note body")...)}
		r.configure("", owned, "index:name: vectors, layer: embedding, source: {field: note, of: app/notes}, vector: {of: body}")
		r.put("notes", tobins, "id=n|user_id=u_1002|body="+shared)
		r.embed("vectors", "id=v|note=n", shared)
		c, reads := r.erase(ilsa).waits("notes n name"), 0
		r.stores["app"].hides = func(string) bool { reads++; return reads == nth }
		c.decide(erasure.Redact)
		r.holds("notes", tobins, "id=n|user_id=u_1002|body="+redacted)
		r.embeds("vectors", "v", redacted)
	}
}

func TestARowThatTheAppRemovesIsCountedAndTakesItsVector(t *testing.T) {
	r := withVectors(t)
	r.put("notes", "id=n|user_id=u_1002|body="+shared)
	r.embed("vectors", "id=v|note=n", shared)
	c := r.erase(ilsa).waits("notes n name")
	r.must(r.db.Remove("notes", "n"))
	c.decide(erasure.Redact).is(erasure.Erased).counts(erasure.Destination{Found: 1, Absent: 1})
	r.same("vectors", r.db.Keys("vectors"), []string{"v0"})
}

func TestWhatOurOwnTriggerChangesKeepsItsAction(t *testing.T) {
	r := newRig(t, tables("a_steps id user_id body", "threads id user_id title"), "name: a_steps, owner: user_id", "name: threads, owner: user_id")
	r.put("a_steps", "id=1|user_id=u_1001|body=I have lupus.")
	r.put("threads", "id=t|user_id=u_1001|title=Treatment options")
	r.stores["app"].triggers = true
	r.stores["app"].onDelete = func(collection string) {
		if collection == "a_steps" {
			r.put("threads", "id=t|title=Treatment options")
		}
	}
	r.erase(ilsa).is(erasure.Erased).counts(erasure.Destination{Found: 2, Deleted: 2})
	r.holds("threads")
}

func TestControlsThatVanish(t *testing.T) {
	for name, c := range map[string]struct {
		early, late []string
		want        erasure.State
	}{
		"two, while we delete":  {nil, []string{"c1", "c2"}, erasure.Incomplete},
		"one, at any time":      {nil, []string{"c1"}, erasure.Erased},
		"two, before we delete": {[]string{"c1", "c2"}, nil, erasure.Erased},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tables(notes), owned)
			r.put("notes", "id=c1|user_id=u_2", "id=c2|user_id=u_3", "id=c3|user_id=u_4", "id=hers|user_id=u_1001")
			remove := func(keys []string) {
				for _, key := range keys {
					r.must(r.db.Remove("notes", key))
				}
			}
			r.before = func(step string) {
				if step == "delete content" {
					remove(c.early)
				}
			}
			r.stores["app"].onDelete = func(string) { remove(c.late) }
			r.erase(ilsa).is(c.want)
		})
	}
}

func TestAnUnlistedNameThatMayBeACustomersIsOnlyCounted(t *testing.T) {
	r := newRig(t, tables(notes, "audit_log id", "TobinMarsh id", "chat_u_1002 id"), owned)
	c := r.erase(ilsa).is(erasure.NothingFound, erasure.Unlisted, erasure.Unlisted)
	if e := c.status.Exceptions; e[0].Name != "audit_log" || e[1].Count != 2 || e[1].Name != "" || strings.Contains(e[1].Text, "Tobin") {
		t.Errorf("%+v", e)
	}
}

func TestAWorkerWithAnotherConfigDeclinesWhileOneHasTheCases(t *testing.T) {
	r := newRig(t, tables(notes, "extra id user_id"), owned, "name: extra, owner: user_id")
	r.put("extra", "id=1|user_id=u_1001")
	first, digest := r.connect(t), r.engine.Config.Digest()
	r.must(first.Announce(ctx, digest))
	c, _, err := r.file.Create(ctx, casefile.Opening{Request: erasure.Request{Subject: ilsa}, Config: digest})
	r.must(err)

	r.configure("", owned)
	_, err = r.engine.Survey(ctx, engine.Step{Case: c.ID, Destination: "app"})
	if fault, ok := errors.AsType[*adapters.Fault](err); !ok || !strings.Contains(fault.Hint, "different configs") {
		t.Fatalf("got %v", err)
	}
	first.Close()
	for err != nil { // until Postgres has seen the connection close
		_, err = r.engine.Begin(ctx, "run", engine.Step{Case: c.ID})
	}
	r.begin(c.ID).is(erasure.NothingFound, erasure.Unlisted)
}

// recheck returns the cases that a recheck opens for an erased one.
func (r *rig) recheck(of *run) (repairs []string) {
	r.t.Helper()
	todo, err := r.engine.PlanRecheck(ctx, erasure.RecheckRequest{Case: of.step.Case})
	r.must(err)
	for _, scan := range todo.Scans {
		report, err := r.engine.Recheck(ctx, scan)
		r.must(err)
		for _, returned := range report.Returned {
			repairs = append(repairs, returned.Case)
		}
	}
	return repairs
}

func TestACopyStaysACopyThoughAnEditHasReachedOnlyItsSource(t *testing.T) {
	r := newRig(t, tables("notes id user_id body", "copies id note body"), "name: notes, owner: user_id", "index:name: copies, layer: embedding, source: {field: note, of: app/notes}")
	r.put("notes", "id=1|user_id=u_1002|body=Ilsa Varnhagen pays late. Tea is at four. The van is blue.")
	r.put("copies", "id=c|note=1|body=Ilsa Varnhagen pays late. Tea is at four. The van is blue.")
	c := r.erase(ilsa).waits("notes 1 other_owner")
	r.put("notes", "id=1|user_id=u_1002|body=Ilsa Varnhagen pays late. Tea is at four.")
	c.identify(engine.ToIdentify)
	c.decide(erasure.Redact).is(erasure.Erased)
	r.holds("notes", "id=1|user_id=u_1002|body=Tea is at four.")
	r.holds("copies", "id=c|note=1|body=Tea is at four. The van is blue.")
}
