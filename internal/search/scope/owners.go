package scope

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/search/copies"
	"unrecall/internal/search/find"
	"unrecall/internal/search/recheck"
	"unrecall/internal/text/echo"
	"unrecall/internal/text/lang"
	"unrecall/internal/text/match"
)

const (
	// maxOwners bounds the bytes of the owner's records that a search holds.
	maxOwners = 128 << 20
	// replies is how many turns after a message are taken to answer it, unless the owner speaks first.
	replies = 3
)

// world is the owner's records, and all that are in their conversations.
type world struct {
	rows []row
	seen map[*config.Collection]map[string]bool
	// shared holds the conversations in which another person has a record, and said those in which something is forgotten.
	shared, said map[string]bool
	bytes        int
}

// theirs reports whether a record is the owner's, by its tag or by a conversation that is theirs alone.
func (w *world) theirs(x row) bool {
	return x.own || (!x.other || roleOf(x) == model) && !w.shared[conversationOf(x)]
}

// readOwners looks for what is forgotten where no link leads: in the replies, in the owner's other records, and in those that nobody owns.
func (s *Search) readOwners(ctx context.Context) error {
	if len(s.Said) == 0 && s.Topic == "" {
		return nil
	}
	w, err := s.readWorld(ctx)
	if err != nil {
		return err
	}
	w.rows = slices.DeleteFunc(w.rows, func(x row) bool { return s.byRef[s.ref(x)] != nil && s.byRef[s.ref(x)].goes })
	s.meet(w)
	if err := s.cutTopic(ctx, w); err != nil || len(s.Said) == 0 {
		return err
	}
	j := s.newJudge(w)
	j.cutReplies()
	j.weighMessages()
	for _, x := range w.rows {
		j.cutRepeats(x)
	}
	if err := j.cutNodes(ctx); err != nil {
		return err
	}
	s.judge = j
	return j.cutCopies(ctx)
}

func (s *Search) readWorld(ctx context.Context) (*world, error) {
	w := &world{seen: map[*config.Collection]map[string]bool{}, shared: map[string]bool{}, said: map[string]bool{}}
	var fresh []row
	for _, said := range s.Said {
		if c := s.Owner.Config.Lookup(said.Collection); c != nil {
			fresh = append(fresh, s.row(c, &said.Record))
		}
	}
	asked := map[string]bool{}
	for first := true; first || len(fresh) > 0; first = false {
		var conversations []string
		from := fresh
		for _, x := range from {
			for _, id := range record.Select(x.Record, x.c.Conversation) {
				if !asked[id] && !x.other {
					asked[id], conversations = true, append(conversations, id)
				}
			}
		}
		fresh = nil
		for _, c := range s.Collections {
			queries := []query{inAny(c.Conversation, conversations)}
			if first {
				queries = append(queries, inAny(c.Owner, slices.Concat(s.Owner.Party.AllIDs(), s.Owner.Party.Emails)))
			}
			for _, link := range c.Sources { // a part with no owner is its source's owner's
				var keys []string
				for _, x := range from {
					if x.c == link.Of && len(c.Owner) == 0 && !x.other {
						keys = append(keys, record.KnownBy(x.Record, link)...)
					}
				}
				queries = append(queries, linking(link, keys))
			}
			if w.seen[c] == nil {
				w.seen[c] = map[string]bool{}
			}
			if c.Layer == config.Cache {
				continue
			}
			err := s.lookUp(ctx, c, queries, func(x row) {
				switch count := s.Count(c); {
				case w.seen[c][x.Key] || x.other && conversationOf(x) == "":
				case w.bytes > maxOwners:
					count.Overflow++
				default:
					w.seen[c][x.Key], w.bytes, w.rows, fresh = true, w.bytes+x.Size(), append(w.rows, x), append(fresh, x)
					if x.other && roleOf(x) != model {
						w.shared[conversationOf(x)] = true
					} else if c.Layer != config.Embedding && recheck.Unreadable(x.Record, c) || slices.ContainsFunc(x.Fields, func(f adapters.Field) bool { return f.Parts != nil }) {
						count.Unreadable++
					}
				}
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return w, nil
}

// meet learns the names of the owner and of those whom they speak with, which say whom a clause is about and are no part of what it says.
func (s *Search) meet(w *world) {
	const most = 50
	owner, others := s.Owner.Party, map[string]match.Party{}
	for _, x := range w.rows {
		ids := record.Select(x.Record, x.c.Owner)
		if x.own && s.Owner.IsPeople(x.c) && owner.Name == "" {
			owner.Name = strings.Join(record.Select(x.Record, selectors(x.c.Identity.Name)), " ")
		}
		if x.other && len(others) < most && others[ids[0]].ID == "" {
			others[ids[0]] = s.Party(ids[0])
		}
	}
	if ids := owner.AllIDs(); len(ids) > 0 && owner.Name == "" {
		owner.Name = s.Party(ids[0]).Name
	}
	names := append([]string{owner.Name}, owner.Aliases...)
	for _, p := range others {
		names = append(names, p.Name)
	}
	s.matcher, s.names = match.New(owner, slices.Collect(maps.Values(others))), strings.Join(names, " ")
}

func selectors(paths []string) (all []config.Selector) {
	for _, path := range paths {
		all = append(all, config.Selector{Path: path})
	}
	return all
}

// cutTopic has the owner's own records lose the clauses that tell of the topic. Those are then what was said.
func (s *Search) cutTopic(ctx context.Context, w *world) error {
	if s.Topic == "" {
		return nil
	}
	rows := slices.DeleteFunc(slices.Clone(w.rows), func(x row) bool { return !w.theirs(x) })
	records := make([]echo.Record, len(rows))
	for i, x := range rows {
		records[i].Own = x.own && roleOf(x) != model
		for _, p := range partsOf(x) {
			records[i].Values = append(records[i].Values, []byte(p.text))
		}
	}
	found, err := s.Topical(ctx, records)
	for i, echoes := range found {
		x, clauses := rows[i], clausesOf(echo.Shown(echoes))
		if e := s.cut(x, echoes); e != nil {
			e.item.Facts.Owners = true
		}
		whole := spoken(x)
		said := Said{Own: clauses, Partial: 2*len(s.words(clauses...)) < len(s.words(whole.all()...))}
		if len(whole.Own) == 0 {
			said.Own, said.Others = nil, clauses
		}
		if !s.Held[s.ref(x)] {
			s.say(x, said)
		}
	}
	return err
}

// judge decides what each of the owner's other records loses.
type judge struct {
	*Search
	*world
	// own is what the owner said, and all has a model's forgotten words too. Those are not looked for in its other answers.
	own, all *corpus
	tracer   *copies.Tracer
	watch    *copies.Watch
	// spoke has the collections of the forgotten records, and first the time of the earliest, or 0 if one has none.
	spoke map[*config.Collection]bool
	first float64
	// messages stay. They are kept by conversation too.
	messages *corpus
	twins    *corpus
	near     map[speaking]*corpus
	turns    map[*config.Collection]map[string]int
	// later holds the clauses in which others' later turns speak of what was said.
	later map[*adapters.Record][]echo.Echo
}

// speaking is one person in a conversation or, with no owner, everyone there.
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

// older reports whether a record was last written before anything that is forgotten.
func (j *judge) older(x row) bool {
	at, known := find.Written(x.Record, x.c)
	return known && at < j.first
}

// isMessage reports whether a person wrote a record, so that it stays, and was not made from what is forgotten.
func (j *judge) isMessage(x row) bool {
	id := conversationOf(x)
	_, nobody := j.in(x.c)
	switch upstream := slices.ContainsFunc(slices.Collect(maps.Keys(j.spoke)), func(c *config.Collection) bool { return c.DerivesFrom(x.c) }); {
	case len(spoken(x).Own) == 0:
		return false
	case j.spoke[x.c] && (j.Topic == "" || id != "" || roleOf(x) == person):
		return true
	case upstream:
		return !nobody.Outline(x.Record).Facts.Heads // a chat's own row has a title, or all its messages again
	}
	// A summary is rewritten as the conversation goes on, whatever its date. It is the only one there.
	return id != "" && (x.own || x.other) && j.older(x) && j.turns[x.c][id] > 1
}

// cutReplies has the turns that answer a forgotten message lose their echoes.
func (j *judge) cutReplies() {
	type turn struct {
		row
		said *Said
	}
	conversations := map[string][]turn{}
	for _, x := range j.rows {
		if id := conversationOf(x); id != "" && j.said[id] && (j.spoke[x.c] || roleOf(x) == model) {
			conversations[id] = append(conversations[id], turn{row: x})
		}
	}
	for i, said := range j.Said {
		if x, known := j.rowOf(said); known && len(said.Own) > 0 && conversations[conversationOf(x)] != nil {
			others := slices.DeleteFunc(conversations[conversationOf(x)], func(t turn) bool { return t.said == nil && t.c == x.c && t.Key == x.Key })
			conversations[conversationOf(x)] = append(others, turn{x, &j.Said[i]})
		}
	}
	for _, turns := range conversations {
		slices.SortStableFunc(turns, func(a, b turn) int {
			m, _ := strconv.ParseFloat(a.Key, 64) // other keys say nothing of the order
			n, _ := strconv.ParseFloat(b.Key, 64)
			return cmp.Or(cmp.Compare(find.Position(a.Record, a.c), find.Position(b.Record, b.c)), cmp.Compare(m, n), len(spoken(b.row).Own)-len(spoken(a.row).Own))
		})
		conversation, answering := echo.New(j.matcher), 0
		for _, t := range turns {
			said, human := find.Said(t.Record, t.c, find.Turn{Owner: "assistant"}), len(spoken(t.row).Own) > 0
			switch {
			case t.said != nil:
				if said, answering = asRecord(t.said.Own, true), replies; t.said.Partial {
					answering = 0
				}
			case human && !t.other:
				answering = 0
				continue
			case human:
				said.Owner = record.Select(t.Record, t.c.Owner)[0]
			}
			switch echoes := j.answer(conversation, said); {
			case t.said != nil || j.rewritten(t.row) || human && j.isCopy(spoken(t.row).Own[0]) != "": // they said the same of themselves
			case answering > 0:
				j.cutTheirs(t.row, echoes)
			default:
				j.later[t.Record] = echoes
			}
			if t.said == nil {
				answering--
			}
		}
	}
}

// answer gives a conversation its next turn, and returns what that tells of the forgotten words. The owner's name may stay.
func (j *judge) answer(conversation *echo.Conversation, r echo.Record) []echo.Echo {
	echoes, lines := conversation.Lines(r)
	for _, line := range lines {
		for _, p := range line.Pieces {
			if p.Verdict == echo.Mention && (roles[line.Speaker] == model || j.own.most(j.words(p.Echo.Clause)) > 0) {
				echoes = append(echoes, p.Echo)
			}
		}
	}
	return slices.DeleteFunc(echoes, func(e echo.Echo) bool { return e.Nickname })
}

func asRecord(texts []string, own bool) echo.Record {
	r := echo.Record{Own: own}
	for _, text := range texts {
		r.Values = append(r.Values, []byte(text))
	}
	return r
}

// rewritten reports whether a record is as this case has left it.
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

// weighMessages notes what the messages that stay still say, and counts the owner's that say the same as what is forgotten.
func (j *judge) weighMessages() {
	for _, x := range j.rows {
		texts := spoken(x).Own
		if e := j.byRef[j.ref(x)]; e != nil {
			texts = j.remainder(e)
		}
		if !j.isMessage(x) {
			// The messages inside another record stay too, but for those that only mirror a forgotten one.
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

// isCopy returns the forgotten text that another is the same as, if there is one.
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

// cutRepeats has a record lose what it repeats. Another person's only does in a conversation where something is forgotten.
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
		echoes[i].Apart, echoes[i].Unread = false, echoes[i].Unread && !theirs // their own words, in any language
	}
	echoes = j.unsupported(echoes, w)
	// A record may hold a whole conversation, with the forgotten message and its answers.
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

// cutNodes takes the owner's nodes that are named for something which only the forgotten words told of.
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
		// An edge that stays keeps its node, unless that was only extracted, and the edge says nothing of its own.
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
