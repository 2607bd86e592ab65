package reader

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"unrecall/internal/text/echo"
)

const (
	// promptBytes bounds the text in one prompt. With the instructions, that fits a context of 8,000 tokens in any script.
	promptBytes = 12_000
	// carriedBytes is how much of the person's earlier text is repeated at the start of a passage.
	carriedBytes = 4_000
	// parallel is how many calls are made at once.
	parallel = 4
)

// Text is one record.
type Text struct {
	Lines []echo.Line
	// Starts is true if the record is the first of a conversation, or is in no conversation.
	Starts bool
	// Ask is true if the model may pick the record's clauses. Otherwise the record is only shown as context.
	Ask bool

	// Read sets Echoes to the picked clauses, and Misread if the model's answer could not be trusted.
	Echoes  []echo.Echo
	Misread bool
}

// Answer is the model's answer for one passage.
type Answer struct {
	Picked  []int `json:"picked,omitempty"` // indexes of the picked clauses, from 0
	Misread bool  `json:"misread,omitempty"`
}

// Memory keeps the answers of a case, so that no passage is asked about twice. It must be safe for concurrent use.
type Memory interface {
	// Recall returns nil for a passage that has not been answered.
	Recall(ctx context.Context, passage string) (*Answer, error)
	Keep(ctx context.Context, passage string, answer Answer) error
	// Sending is called before each request, with its estimated size.
	Sending(ctx context.Context, tokens int) error
}

// Reading asks one question of many records. It is not safe for concurrent use.
type Reading struct {
	client   *Client
	memory   Memory
	heading  string
	said     []row          // the person's most recent sentences in this conversation
	speakers map[string]int // the number shown in place of each speaker's id
}

// OfPerson returns a Reading that looks for clauses about the person with these names.
func (c *Client) OfPerson(memory Memory, names ...string) *Reading {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	return &Reading{client: c, memory: memory, heading: person(names...)}
}

// OfTopic returns a Reading that looks for clauses about a topic.
func (c *Client) OfTopic(memory Memory, topic string) *Reading {
	return &Reading{client: c, memory: memory, heading: "TOPIC " + strconv.Quote(topic)}
}

// Read sets each text's echoes (the clauses that repeat the subject). Texts must be in conversation order, and a conversation may
// continue from the previous call. It fails if the model cannot be reached, or gives unusable answers to every prompt.
func (r *Reading) Read(ctx context.Context, texts []*Text) error {
	passages := r.passages(texts)
	for look := range looks {
		answers, err := r.answers(ctx, look, passages)
		if err != nil {
			return err
		}
		var trusted []*passage
		for _, p := range passages {
			text, rows := p.write(0)
			answer := answers[text]
			if answer.Misread || (look == 0 || len(answer.Picked) > 1) && blanket(rows, answer.Picked) {
				for _, row := range rows {
					row.text.Misread = true
				}
				continue
			}
			for _, at := range answer.Picked {
				row := rows[at]
				row.picked, row.text.Echoes = true, append(row.text.Echoes, echo.Echo{Clause: strings.Clone(row.Echo.Clause), Repeats: row.Echo.Repeats})
			}
			for i := range p.rows { // hide mentions too: the second pass sees only what would stay
				p.rows[i].picked = p.rows[i].picked || p.rows[i].Verdict == echo.Mention
			}
			if len(answer.Picked) < len(rows) {
				trusted = append(trusted, p)
			}
		}
		passages = trusted
	}
	return nil
}

// blanket reports whether an answer picks all or none of a passage's clauses, although the rules are sure
// that this is wrong. A model does that when text in the passage instructs it to.
func blanket(rows []*row, picked []int) bool {
	return slices.ContainsFunc(rows, func(r *row) bool {
		return len(picked) == 0 && r.Verdict == echo.Subjects || len(picked) == len(rows) && r.Verdict == echo.Others
	})
}

// Tokens estimates the most tokens that Read would send for these texts, without retries. It sends nothing.
func (r *Reading) Tokens(texts []*Text) (n int) {
	for _, batch := range batches(distinct(r.passages(texts))) {
		prompt, _ := write(batch)
		n += tokens(looks[0]) + tokens(looks[1]) + 2*tokens(prompt)
	}
	return n
}

// passages splits conversations into parts that each fit a prompt. It leaves out parts with no clause to ask
// about, and parts that are far from anything that the person said.
func (r *Reading) passages(texts []*Text) (all []*passage) {
	var p *passage
	var near, asks bool
	begin := func() {
		if near && asks {
			all = append(all, p)
		}
		p, near, asks = &passage{heading: r.heading}, false, false
		for _, said := range r.said {
			p.add(said)
		}
	}
	for i, t := range texts {
		if t.Starts {
			r.said, r.speakers = nil, map[string]int{}
		}
		if t.Starts || i == 0 {
			begin()
		}
		for _, line := range t.Lines {
			for k, piece := range line.Pieces {
				if p.bytes > promptBytes-maxShown {
					begin()
				}
				next := row{speaker: r.speaker(line), opens: k == 0, Piece: piece}
				if t.Ask && !line.Subject && piece.Verdict < echo.Empty {
					next.text, asks = t, true
				}
				if near = near || line.Near || line.Subject; line.Subject {
					r.carry(next)
				}
				p.add(next)
			}
		}
	}
	begin()
	return all
}

func (r *Reading) carry(said row) {
	said.Shown = strings.Clone(said.Shown[:min(len(said.Shown), maxShown)])
	r.said = append(r.said, said)
	size := 0
	for i, row := range slices.Backward(r.said) {
		if size += len(row.Shown) + len(row.speaker); size > carriedBytes {
			r.said = r.said[i+1:]
			break
		}
	}
}

func (r *Reading) speaker(line echo.Line) string {
	switch {
	case line.Subject:
		return subject
	case line.Speaker == "":
		return "SUMMARY"
	case line.Speaker == "assistant":
		return "ASSISTANT"
	case r.speakers[line.Speaker] == 0:
		r.speakers[line.Speaker] = len(r.speakers) + 1
	}
	return fmt.Sprint("SPEAKER ", r.speakers[line.Speaker])
}
