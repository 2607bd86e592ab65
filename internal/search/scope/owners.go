package scope

import (
	"context"
	"maps"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/record"
	"unrecall/internal/search/recheck"
	"unrecall/internal/text/echo"
	"unrecall/internal/text/match"
)

// maxOwners limits how many bytes of the owner's records a search holds in memory.
const maxOwners = 128 << 20

// world is the owner's records, and all records in the owner's conversations.
type world struct {
	rows []row
	seen map[*config.Collection]map[string]bool
	// shared holds the conversations in which another person has a record. said holds the conversations in
	// which something is being forgotten.
	shared, said map[string]bool
	bytes        int
}

// theirs reports whether a record is the owner's, by its owner field or because no other person is in its
// conversation.
func (w *world) theirs(x row) bool {
	return x.own || (!x.other || roleOf(x) == model) && !w.shared[conversationOf(x)]
}

// readOwners looks for the forgotten text where no link leads: in replies, in the owner's other records, and
// in records with no owner.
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
			for _, link := range c.Sources { // a record with no owner belongs to its source's owner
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

// meet looks up the names of the owner and of the people they talk with. Names show whom a clause is about,
// and are left out when words are compared.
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

// cutTopic removes the clauses about the topic from the owner's records, and adds those clauses to Said.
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
