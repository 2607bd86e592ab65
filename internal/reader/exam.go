package reader

import (
	"context"
	_ "embed" // the exam
	"slices"
	"strings"

	"unrecall/internal/text/echo"
	"unrecall/internal/text/match"
)

// exam holds short conversations, separated by blank lines. Each line is "speaker: text", and the text that
// must be removed is between asterisks.
//
//go:embed exam.txt
var exam string

// Marks are the result of the exam.
type Marks struct {
	// Clauses is how many clauses were judged. Model and Rules are how many each of them got right.
	Clauses, Model, Rules int
}

// Exam has the model and the rules judge the same invented conversations.
func (c *Client) Exam(ctx context.Context) (marks Marks, err error) {
	const name = "Ilsa Varnhagen"
	m := match.New(match.Party{Name: name}, []match.Party{{Name: "Tobin Marsh"}})
	var texts []*Text
	var rules [][]echo.Echo
	var starred [][]string
	for conversation := range strings.SplitSeq(strings.TrimSpace(exam), "\n\n") {
		listener := echo.New(m)
		for i, line := range strings.Split(conversation, "\n") {
			speaker, text, _ := strings.Cut(line, ": ")
			echoes, lines := listener.Lines(echo.Record{Values: [][]byte{[]byte(strings.ReplaceAll(text, "*", ""))}, Own: speaker == "ilsa", Owner: speaker})
			texts, rules = append(texts, &Text{Lines: lines, Starts: i == 0, Ask: true}), append(rules, echoes)
			starred = append(starred, strings.Split(text, "*"))
		}
	}
	if err := c.OfPerson(forgetful{}, name).Read(ctx, texts); err != nil {
		return marks, err
	}
	for i, t := range texts {
		for _, line := range t.Lines {
			for _, piece := range line.Pieces {
				if piece.Verdict >= echo.Empty {
					continue
				}
				goes := slices.IndexFunc(starred[i], func(part string) bool { return strings.Contains(part, piece.Echo.Clause) })%2 == 1
				right := func(echoes []echo.Echo) bool { return slices.Contains(echo.Clauses(echoes), piece.Echo.Clause) == goes }
				if marks.Clauses++; right(rules[i]) {
					marks.Rules++
				}
				if right(t.Echoes) && !t.Misread {
					marks.Model++
				}
			}
		}
	}
	return marks, nil
}

// forgetful is a memory that keeps nothing.
type forgetful struct{}

func (forgetful) Recall(context.Context, string) (*Answer, error) { return nil, nil }
func (forgetful) Keep(context.Context, string, Answer) error      { return nil }
func (forgetful) Sending(context.Context, int) error              { return nil }
