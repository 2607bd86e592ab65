package engine_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"unrecall/adapters/memory"
	"unrecall/dev/embedder"
	"unrecall/internal/embed"
	"unrecall/internal/engine"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/text/match"
)

// world is a random app. It knows whose each record is because it wrote them, and asks Unrecall nothing.
type world struct {
	*rig
	rapid *rapid.T
	// ids are the subject's and two bystanders'.
	ids    []string
	uuids  bool
	rows   map[[2]string]*truth
	order  []*truth
	serial int
	// linked says which tables have something that leads to their records, by the config or the catalog.
	linked map[string]bool
	// decided holds the records that a decision was given on, or on one that they follow.
	decided map[[2]string]bool
}

// truth is one record as the app last wrote it.
type truth struct {
	table, key string
	owner      int // an index of ids
	marker     string
	row        memory.Row
	parent     *truth
	removed    bool
}

const mention = "Ilsa Varnhagen pays late. "

func (w *world) chance(label string) bool { return rapid.Bool().Draw(w.rapid, label) }

func newWorld(t *rapid.T, o *office) *world {
	w := &world{rig: &rig{t: t, office: o}, rapid: t, rows: map[[2]string]*truth{}, decided: map[[2]string]bool{}, linked: map[string]bool{}}
	w.ids = rapid.SampledFrom([][]string{
		{"7", "70", "8"}, {"u_1001", "u_10011", "u_1002"},
		{"11111111-aaaa-4bbb-8ccc-0123456789a1", "11111111-aaaa-4bbb-8ccc-0123456789b2", "11111111-aaaa-4bbb-8ccc-0123456789c3"},
	}).Draw(t, "ids")
	w.uuids = w.chance("uuid keys")
	id, key := map[bool]string{true: "#"}[w.ids[0] == "7"], map[bool]string{false: "#"}[w.uuids]
	foreign := func(name, to string) string {
		arrow := rapid.SampledFrom([]string{"", ">", ">?", ">>"}).Draw(t, name)
		if w.linked[name] = arrow != ""; arrow == "" {
			return ""
		}
		return arrow + to
	}
	w.db = memory.New(tables(
		"users id"+id+" email name",
		"threads id"+key+" user_id"+id+foreign("threads.user_id", "users")+" assignee_id"+id+foreign("assignee", "users")+" body",
		"messages id"+key+" user_id"+id+foreign("messages.user_id", "users")+" thread_id"+key+foreign("messages", "threads")+" body",
		"steps id"+key+" message_id"+key+foreign("steps", "messages")+" body",
		"vectors id message_id",
	)...)
	maybe := func(name, setting string) string {
		if !w.chance("config has " + name) {
			return ""
		}
		w.linked[name] = true
		return ", " + setting
	}
	w.configure("", people,
		"name: threads"+maybe("threads.user_id", "owner: user_id")+maybe("assignee", "refers: assignee_id")+maybe("head", "conversation: id"),
		"name: messages"+maybe("messages.user_id", "owner: user_id")+maybe("messages", "source: {field: thread_id, of: threads}")+maybe("conversation", "conversation: thread_id"),
		"name: steps"+maybe("steps", "source: {field: message_id, of: messages}"),
		"index:name: vectors, layer: embedding, source: {field: message_id, of: app/messages}, vector: {of: body}")
	for i, values := range []string{"|email=ilsa@v.example|name=Ilsa Varnhagen", "|email=tobin@m.example|name=Tobin Marsh", "|email=oren@k.example|name=Oren Kahl"} {
		w.write(&truth{table: "users", key: w.ids[i], owner: i, row: row("id=" + w.ids[i] + values)})
	}
	for range rapid.IntRange(1, 4).Draw(t, "threads") {
		thread := w.create("threads", w.someone(), nil)
		for range rapid.IntRange(0, 3).Draw(t, "messages") {
			w.reply(thread)
		}
	}
	return w
}

func (w *world) someone() int { return rapid.IntRange(0, len(w.ids)-1).Draw(w.rapid, "owner") }

func (w *world) reply(thread *truth) {
	owner := thread.owner
	if w.chance("by another") {
		owner = w.someone()
	}
	if message := w.create("messages", owner, thread); message != nil && w.chance("step") {
		w.create("steps", owner, message)
	}
}

// word returns one that no other record has, and that shares no stem with another.
func (w *world) word() string {
	w.serial++
	return fmt.Sprintf("z%c%cquil", 'a'+w.serial/26, 'a'+w.serial%26)
}

func (w *world) create(table string, owner int, parent *truth) *truth {
	r := &truth{table: table, owner: owner, parent: parent, marker: w.word()}
	if r.key = fmt.Sprint(w.serial); w.uuids {
		r.key = fmt.Sprintf("%08x-1d2e-4f3a-9b4c-5d6e7f8a9b0c", w.serial)
	}
	r.row = memory.Row{"id": r.key, "body": "I have " + r.marker + "."}
	if owner != 0 && table != "steps" && rapid.IntRange(0, 3).Draw(w.rapid, "mention") == 0 {
		r.row["body"] = mention + "Bring " + r.marker + " too."
	}
	if table != "steps" {
		r.row["user_id"] = w.ids[owner]
	}
	if table == "threads" && w.chance("assigned") {
		r.row["assignee_id"] = w.ids[w.someone()]
	}
	if parent != nil {
		r.row[strings.TrimSuffix(parent.table, "s")+"_id"] = parent.key
	}
	if !w.write(r) {
		return nil
	}
	if table == "messages" {
		w.embed("vectors", "id=v"+r.key+"|message_id="+r.key, r.row["body"])
	}
	return r
}

// write reports false if the database refuses, as it may once a parent has been erased.
func (w *world) write(r *truth) bool {
	if _, err := w.db.Put(r.table, r.row); err != nil {
		return false
	}
	if at := [2]string{r.table, r.key}; w.rows[at] == nil {
		w.rows[at], w.order = r, append(w.order, r)
	}
	return true
}

// act is the app, at a moment between two steps. It only touches a record that is still as it wrote it.
func (w *world) act(step string) {
	if rapid.IntRange(0, 3).Draw(w.rapid, "the app acts before "+step) != 0 {
		return
	}
	r := rapid.SampledFrom(w.order).Draw(w.rapid, "on")
	if r.table == "users" || r.removed || !maps.Equal(w.db.Get(r.table, r.key), r.row) {
		return
	}
	childless := !slices.ContainsFunc(w.order, func(c *truth) bool { return c.parent == r })
	switch rapid.IntRange(0, 3).Draw(w.rapid, "edit") {
	case 0:
		if r.table == "threads" {
			w.reply(r)
		}
	case 1:
		r.row["body"] = strings.TrimPrefix(r.row["body"], mention) + " Noted."
		if w.write(r); r.table == "messages" && w.db.Get("vectors", "v"+r.key) != nil {
			w.embed("vectors", "id=v"+r.key+"|message_id="+r.key, r.row["body"])
		}
	case 2:
		if childless && r.table != "steps" && (r.table == "threads" || w.db.Get("vectors", "v"+r.key) != nil) {
			r.owner, r.row["user_id"] = 1, w.ids[1]
			w.write(r)
		}
	case 3:
		if childless && w.db.Remove(r.table, r.key) == nil {
			r.removed = true
			_ = w.db.Remove("vectors", "v"+r.key) // only a message has one
		}
	}
}

// review decides as a reviewer would who can read the records: what is hers or tells of her is redacted.
func (w *world) review(c *run) {
	items := c.items()
	for _, it := range c.items(plan.Waiting) {
		r, decision := w.rows[[2]string{it.Collection, it.Facts.Key}], erasure.Redact
		switch {
		case r == nil || r.owner == 0 && it.Refusal != "" && !slices.Contains(it.Why, "depended_on"):
			decision = erasure.Delete
		case r.owner != 0 && it.Own():
			decision = erasure.Keep
		}
		for _, other := range items {
			if other.Head() == it.N && other.Class != "" {
				w.decided[[2]string{other.Collection, other.Facts.Key}] = decision != erasure.Keep
			}
		}
		c.send(decision, it)
	}
}

// check reads every table directly. Plain is true if the case had no exception at all.
func (w *world) check(state erasure.State, plain bool) {
	var erasedKeys []string
	for _, r := range w.order {
		if r.owner == 0 && w.db.Get(r.table, r.key) == nil && !r.removed && len(r.key) == 36 {
			erasedKeys = append(erasedKeys, r.key)
		}
	}
	for _, r := range w.order {
		now := w.db.Get(r.table, r.key)
		if r.owner != 0 && !r.removed {
			w.checkUnharmed(r, now)
		}
		if state == erasure.Erased && now != nil {
			w.checkGone(r, now, erasedKeys, plain)
		}
		vectors := w.db.Vectors("vectors", "v"+r.key)
		switch {
		case r.table != "messages" || r.removed:
		case now == nil && vectors != nil && state == erasure.Erased:
			w.t.Errorf("the vector of message %s is left", r.key)
		case now != nil && r.owner != 0 && vectors == nil && !w.decided[[2]string{r.table, r.key}]:
			w.t.Errorf("a bystander's message %s has lost its vector", r.key)
		case now != nil && vectors != nil && state == erasure.Erased && !embed.Same(vectors[0].Values, embedder.Vector(now["body"])) && now["body"] != "":
			w.t.Errorf("the vector of message %s is not that of %q", r.key, now["body"])
		}
	}
}

func (w *world) checkUnharmed(r *truth, now memory.Row) {
	for name, was := range r.row {
		link := was == w.ids[0] || strings.HasSuffix(name, "_id") && r.parent != nil && was == r.parent.key && w.db.Get(r.parent.table, was) == nil
		switch {
		case now[name] == was, link && now != nil:
		case !w.decided[[2]string{r.table, r.key}]:
			w.t.Errorf("%s %s is a bystander's, and its %s went from %q to %q with no decision", r.table, r.key, name, was, now[name])
		case name == "body" && !strings.Contains(now[name], r.marker):
			w.t.Errorf("%s %s is a bystander's, and redaction took his own words: %v", r.table, r.key, now)
		}
	}
}

func (w *world) checkGone(r *truth, now memory.Row, erasedKeys []string, plain bool) {
	for name, value := range now {
		// A number in a field that nothing maps or names as an owner is no term.
		isID := value == w.ids[0] && (w.ids[0] != "7" || name == "user_id" || name == "assignee_id" && w.linked["assignee"] || r.table == "users")
		kept, reviewed := w.decided[[2]string{r.table, r.key}]
		if strings.Contains(value, "Varnhagen") || strings.Contains(value, "ilsa@") || isID || slices.Contains(erasedKeys, value) && (kept || !reviewed) {
			w.t.Errorf("erased, and %s %s still has %s = %q", r.table, r.key, name, value)
		}
	}
	// Only a step has nothing of its own to be found by, and then the receipt says that its table is unmapped.
	if r.owner == 0 && r.marker != "" && strings.Contains(now["body"], r.marker) && (plain || r.table != "steps" || w.uuids || w.linked["steps"]) {
		w.t.Errorf("erased, and her %s %s still says %q", r.table, r.key, now["body"])
	}
}

// Whatever the schema, whatever the config leaves out and whatever the app does meanwhile, "erased"
// is true and nobody else is harmed.
func TestErasedIsTrueOnAnyApp(t *testing.T) {
	t.Parallel()
	o, ended := newOffice(t), map[erasure.State]int{}
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, o)
		w.before, w.stores["app"].large = w.act, rapid.Bool().Draw(t, "large tables")
		other := w.newWorker(w.engine.Config) // two workers take turns, so what each remembers of the search goes stale
		w.onWave = func(engine.Wave) {
			if rapid.Bool().Draw(t, "the other worker") {
				w.engine, other = other, w.engine
			}
		}
		c := w.erase(match.Party{Emails: ilsa.Emails})
		defer func() { // the next app's case must not take up a request that this one leaves open
			file, err := o.file.Case(ctx, c.step.Case)
			w.must(err)
			w.must(file.CloseRequest(ctx, erasure.Closure{}))
		}()
		for rounds := 0; c.status.State == erasure.AwaitingReview; rounds++ {
			if rounds == 20 {
				t.Fatalf("the review never ends\n%s", c.manifest())
			}
			w.act("review")
			w.review(c)
			t.Logf("%s", c.manifest())
			c.advance()
		}
		t.Logf("%s %s\n%s", c.status.State, c.status.Why, c.manifest())
		// What the config leaves out is on the receipt, and is no excuse.
		state := c.status.State
		if state == erasure.ErasedWithExceptions && !slices.ContainsFunc(c.status.Exceptions, func(e erasure.Exception) bool { return e.Kind != erasure.Unmapped }) {
			state = erasure.Erased
		}
		w.check(state, c.status.State == erasure.Erased)
		ended[state]++
	})
	if total := ended[erasure.Erased] + ended[erasure.Incomplete]; ended[erasure.Erased] < total*9/10 {
		t.Errorf("too few cases end erased for that to have been tested: %v", ended)
	}
}
