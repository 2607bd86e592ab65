package scope

import (
	"cmp"
	"slices"
	"strconv"

	"unrecall/internal/record"
	"unrecall/internal/search/find"
	"unrecall/internal/text/echo"
)

// replies is how many turns after a message count as answers to it, unless the owner speaks again first.
const replies = 3

// cutReplies removes, from the replies to a forgotten message, the clauses that repeat that message.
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
			m, _ := strconv.ParseFloat(a.Key, 64) // only numeric keys show the order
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
			// Skip turns that are already forgotten or rewritten, and the turn of a person who wrote the same words themselves.
			case t.said != nil || j.rewritten(t.row) || human && j.isCopy(spoken(t.row).Own[0]) != "":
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

// answer gives a conversation its next turn, and returns the turn's echoes of the forgotten text. The owner's
// name is allowed to stay.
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
