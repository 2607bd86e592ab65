package scope

import (
	"context"
	"maps"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/search/copies"
	"unrecall/internal/search/find"
	"unrecall/internal/text/echo"
	"unrecall/internal/text/lang"
)

// judge decides what to remove from each of the owner's other records.
type judge struct {
	*Search
	*world
	// own is the forgotten text that the owner wrote. all adds forgotten text that a model wrote, which is
	// not searched for in the model's other answers.
	own, all *corpus
	tracer   *copies.Tracer
	watch    *copies.Watch
	// spoke has the collections of the forgotten records. first is the time of the earliest one, or 0 if any
	// has no time.
	spoke map[*config.Collection]bool
	first float64
	// messages holds the messages that stay. twins holds those that say the same as the forgotten text, and
	// near holds the messages by conversation and speaker.
	messages *corpus
	twins    *corpus
	near     map[speaking]*corpus
	turns    map[*config.Collection]map[string]int
	// later holds the clauses in other people's later turns that refer to the forgotten text.
	later map[*adapters.Record][]echo.Echo
}

// speaking is one person in a conversation. An empty owner means everyone in it.
type speaking struct{ conversation, owner string }

func speakingIn(x row) speaking {
	if x.own {
		return speaking{conversationOf(x), "the owner"}
	}
	return speaking{conversationOf(x), strings.Join(record.Select(x.Record, x.c.Owner), " ")}
}

func (s *Search) newJudge(w *world) *judge {
	j := &judge{Search: s, world: w, own: &corpus{with: map[string][]int{}}, spoke: map[*config.Collection]bool{},
		near: map[speaking]*corpus{}, turns: map[*config.Collection]map[string]int{}, later: map[*adapters.Record][]echo.Echo{}}
	if language := s.languageOf(strings.Join(s.Said[0].all(), "\n")); language != lang.Unknown {
		s.language = language
	}
	origins := &copies.Origins{}
	origins.Sources(nil)
	g := copies.Gather(s.matcher, origins, nil)
	for i, said := range s.Said {
		x, known := s.rowOf(said)
		if !known {
			continue
		}
		at, _ := find.Written(x.Record, x.c)
		if j.spoke[x.c], w.said[conversationOf(x)] = true, true; i == 0 || at < j.first {
			j.first = at
		}
		for _, text := range said.Own {
			j.index(j.own, text)
		}
		for _, text := range said.all() {
			j.all = j.index(j.all, text)
		}
		if !g.Add(said.all(), nil, x.Record, x.c) {
			s.Count(x.c).Overflow++
		}
	}
	for _, x := range w.rows {
		if j.turns[x.c] == nil {
			j.turns[x.c] = map[string]int{}
		}
		j.turns[x.c][conversationOf(x)]++
	}
	j.tracer = copies.NewTracer(origins, g.Originals)
	j.watch = j.tracer.Watch(nil)
	return j
}

func (s *Search) rowOf(said Said) (row, bool) {
	if c := s.Owner.Config.Lookup(said.Collection); c != nil {
		return s.row(c, &said.Record), true
	}
	return row{}, false
}

// older reports whether a record was last written before all the forgotten records.
func (j *judge) older(x row) bool {
	at, known := find.Written(x.Record, x.c)
	return known && at < j.first
}

// isMessage reports whether a person wrote a record. Such a record stays, because it was not generated from
// the forgotten text.
func (j *judge) isMessage(x row) bool {
	id := conversationOf(x)
	_, nobody := j.in(x.c)
	switch upstream := slices.ContainsFunc(slices.Collect(maps.Keys(j.spoke)), func(c *config.Collection) bool { return c.DerivesFrom(x.c) }); {
	case len(spoken(x).Own) == 0:
		return false
	case j.spoke[x.c] && (j.Topic == "" || id != "" || roleOf(x) == person):
		return true
	case upstream:
		return !nobody.Outline(x.Record).Facts.Heads // a chat's own row is no message: it holds only a title, or copies of messages
	}
	// Count an older record as a message only if its conversation has several records here. A single record is a summary, which the app keeps
	// rewriting, so its date means nothing.
	return id != "" && (x.own || x.other) && j.older(x) && j.turns[x.c][id] > 1
}

// rewritten reports whether this case has already rewritten a record, and the record has not changed since.
func (s *Search) rewritten(x row) bool {
	return slices.ContainsFunc(s.earlier[s.ref(x)], func(it *plan.Item) bool {
		return it.State == plan.Done && len(it.Facts.Echoes) > 0 && it.Expected != it.Version && it.Expected == record.Version(s.Key, x.Record, x.c)
	})
}

func (j *judge) cutTheirs(x row, echoes []echo.Echo) {
	if e := j.cut(x, echoes); e != nil && j.theirs(x) {
		e.item.Facts.Owners, e.item.Facts.OtherOwner = true, false
	}
}

// weighMessages indexes the messages that stay, and counts the owner's messages that say the same as the
// forgotten text.
func (j *judge) weighMessages() {
	for _, x := range j.rows {
		texts := spoken(x).Own
		if e := j.byRef[j.ref(x)]; e != nil {
			texts = j.remainder(e)
		}
		if !j.isMessage(x) {
			// Messages stored inside another record stay too, unless they are copies of a forgotten message.
			texts = nil
			for _, p := range partsOf(x) {
				if p.by == person && j.isCopy(p.text) == "" && j.Topic == "" {
					texts = append(texts, p.text)
				}
			}
		}
		if id := conversationOf(x); len(texts) > 0 && id != "" {
			j.near[speaking{id, ""}] = j.index(j.near[speaking{id, ""}], texts...)
			if by := speakingIn(x); by.owner != "" {
				j.near[by] = j.index(j.near[by], texts...)
			}
		}
		if len(texts) == 0 || x.other {
			continue
		}
		j.messages = j.index(j.messages, texts...)
		if j.isMessage(x) && j.saysTheSame(texts) {
			j.SaidElsewhere, j.twins = j.SaidElsewhere+1, j.index(j.twins, texts...)
		}
	}
}

// saysTheSame reports whether some texts have two thirds of the words of a forgotten one.
func (j *judge) saysTheSame(texts []string) bool {
	said, shared := j.own.closest(j.words(texts...))
	return len(shared) > 0 && 3*len(shared) >= 2*len(j.words(said...))
}

// isCopy returns the forgotten text that equals text, ignoring case, or "".
func (j *judge) isCopy(text string) string {
	for _, texts := range j.own.texts {
		if strings.EqualFold(strings.TrimSpace(texts[0]), strings.TrimSpace(text)) {
			return texts[0]
		}
	}
	return ""
}

func (j *judge) weighing(x row) weighing {
	id := conversationOf(x)
	w := weighing{lost: j.all, all: j.messages, twins: j.twins, near: j.near[speaking{id, ""}], own: j.near[speakingIn(x)], nearness: related}
	if e := j.byRef[j.ref(x)]; e != nil {
		w.declared = e.support
	}
	switch rewritten := id != "" && j.turns[x.c][id] == 1 || x.c.Layer == config.Node || j.Owner.IsPeople(x.c); {
	case id != "" && !j.said[id] && !j.said[""], j.older(x) && !rewritten:
		w.nearness = unrelated
	case j.said[id] && w.near != nil && !x.other:
		w.nearness = beside
	}
	return w
}

// cutRepeats removes the clauses that repeat the forgotten text from a record. Another person's record is
// changed only in a conversation where something is being forgotten.
func (j *judge) cutRepeats(x row) {
	id, w, theirs := conversationOf(x), j.weighing(x), j.theirs(x)
	switch {
	case !theirs && (!j.said[id] || id == "") && x.other:
		return
	case x.other && !theirs && (j.spoke[x.c] || roleOf(x) == person):
		j.cut(x, j.unsupported(j.later[x.Record], weighing{lost: j.own, all: j.messages, nearness: related}))
		return
	case j.isMessage(x):
		return
	}
	if len(spoken(x).Own) == 0 && (j.spoke[x.c] || roleOf(x) == model) {
		w.lost = j.own
	}
	owner, _ := j.in(x.c)
	echoes := j.watch.Copies(owner, x.Record)
	for i := range echoes {
		// Clear the flags that force a review: always Apart, and Unread (unknown language) if the record is the owner's.
		echoes[i].Apart, echoes[i].Unread = false, echoes[i].Unread && !theirs
	}
	echoes = j.unsupported(echoes, w)
	// A record may hold a whole conversation, so look for the forgotten message and its answers inside it.
	conversation, answering := echo.New(j.matcher), false
	for _, p := range partsOf(x) {
		switch same := j.isCopy(p.text); {
		case !theirs && !j.said[id]:
		case p.by == person || p.by == "" && same != "":
			its := j.words(p.text)
			if answering = same != "" && (j.said[id] && id != "" || j.messages.most(its) < len(its)); answering {
				echoes = append(echoes, echo.Echo{Clause: p.text, Repeats: same, Copy: true})
				conversation.Next(asRecord([]string{p.text}, true))
			}
		case answering && p.by == model && !j.rewritten(x):
			echoes = append(echoes, j.answer(conversation, echo.Record{Values: [][]byte{[]byte(p.text)}, Owner: "assistant"})...)
			fallthrough
		default:
			echoes = append(echoes, j.repeatsIn(x, p.text, w)...)
		}
	}
	j.cutTheirs(x, echoes)
}

// cutNodes deletes the owner's graph nodes whose name appears in the forgotten text and in no message that
// stays.
func (j *judge) cutNodes(ctx context.Context) error {
	named := map[string]map[string]row{}
	for _, x := range j.rows {
		name, _ := record.Text(x.Record, "name")
		its := j.words(name)
		if x.c.Layer != config.Node || !x.own || len(its) == 0 || len(its) < len(stems(j.languageOf(name), name)) || find.IsNamed(j.matcher, x.Record) || j.isMessage(x) {
			continue
		}
		if j.all.most(its) == len(its) && j.messages.most(its) < len(its) {
			if named[x.c.Destination] == nil {
				named[x.c.Destination] = map[string]row{}
			}
			named[x.c.Destination][x.Key] = x
		}
	}
	if err := j.follow(ctx); err != nil {
		return err
	}
	for _, c := range j.Collections {
		nodes := named[c.Destination]
		if c.Layer != config.Edge {
			continue
		}
		// Keep a node if one of its edges stays. A node with vectors was extracted from text, so a bare edge is not enough to keep
		// it: the edge must derive from some record, or belong to another customer.
		edges := newQuery(nil, func(r *adapters.Record) []string { return r.Ends }, slices.Collect(maps.Keys(nodes)))
		err := j.lookUp(ctx, c, []query{edges}, func(edge row) {
			for _, end := range edge.Ends {
				e, node := j.byRef[j.ref(edge)], nodes[end]
				if node.c != nil && (e == nil || !e.goes) && (edge.other || len(node.c.Vectors) == 0 || len(record.Sources(edge.Record, c)) > 0) {
					delete(nodes, end)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	for _, nodes := range named {
		for _, x := range nodes {
			e := j.add(x)
			e.goes, e.followed, e.item.Facts.Owned = true, false, true
		}
	}
	return nil
}
