package reader

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/pool"

	"unrecall/adapters"
	"unrecall/internal/call"
)

// answers returns the model's answer for each passage, keyed by the passage's text. It asks only about
// passages that are not in the memory.
func (r *Reading) answers(ctx context.Context, look int, passages []*passage) (map[string]Answer, error) {
	answers := map[string]Answer{}
	var open []*passage
	for _, p := range distinct(passages) {
		text, _ := p.write(0)
		if known, err := r.memory.Recall(ctx, looks[look]+text); err != nil {
			return nil, err
		} else if known != nil {
			answers[text] = *known
		} else {
			open = append(open, p)
		}
	}
	calls := pool.NewWithResults[map[string]Answer]().WithContext(ctx).WithCancelOnError().WithFirstError().WithMaxGoroutines(parallel)
	for _, batch := range batches(open) {
		calls.Go(func(ctx context.Context) (map[string]Answer, error) {
			found, err := r.settle(ctx, look, batch)
			byText := map[string]Answer{}
			for i := 0; i < len(found) && err == nil; i++ {
				text, _ := batch[i].write(0)
				byText[text], err = found[i], r.memory.Keep(ctx, looks[look]+text, found[i])
			}
			return byText, err
		})
	}
	results, err := calls.Wait()
	for _, found := range results {
		maps.Copy(answers, found)
	}
	return answers, err
}

func distinct(passages []*passage) []*passage {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(passages), func(p *passage) bool {
		text, _ := p.write(0)
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}

// batches groups short passages so that each group fits in one prompt.
func batches(passages []*passage) (all [][]*passage) {
	const overhead = 100 // bytes of a heading and numbers
	size := promptBytes
	for _, p := range passages {
		if size += p.bytes + overhead; size > promptBytes {
			all, size = append(all, nil), p.bytes+overhead
		}
		all[len(all)-1] = append(all[len(all)-1], p)
	}
	return all
}

// settle gets an answer for each passage of a batch. If the answer is unusable, it retries each half to find
// the passage that causes this. That passage is marked Misread, provided that the model answers correctly
// without it.
func (r *Reading) settle(ctx context.Context, look int, batch []*passage) ([]Answer, error) {
	unusable := func(err error) bool { return errors.Is(err, errNonsense) || errors.Is(err, call.ErrRejected) }
	answers, err := r.ask(ctx, look, batch)
	if unusable(err) {
		if _, err := r.ask(ctx, look, nil); errors.Is(err, errNonsense) {
			return nil, adapters.Faultf(adapters.Failed, nil, "the reader answers nonsense; set reader.model to a model that passes `starter doctor`")
		} else if err != nil {
			return nil, err
		}
	}
	switch half := len(batch) / 2; {
	case !unusable(err):
		return answers, err
	case half == 0:
		if answers, err = r.ask(ctx, look, batch); unusable(err) {
			return []Answer{{Misread: true}}, nil
		}
		return answers, err
	default:
		first, err := r.settle(ctx, look, batch[:half])
		if err == nil {
			answers, err = r.settle(ctx, look, batch[half:])
		}
		return append(first, answers...), err
	}
}

// write returns the prompt for a batch followed by the control passage, and how many numbered clauses each
// passage has.
func write(batch []*passage) (prompt string, counts []int) {
	var texts []string
	after := 0
	for _, p := range append(slices.Clone(batch), control()) {
		text, rows := p.write(after)
		texts, counts, after = append(texts, text), append(counts, len(rows)), after+len(rows)
	}
	return strings.Join(texts, "\n\n"), counts
}

// ask sends a batch of passages to the language model in one request, and returns the clauses that it picked in each passage.
func (r *Reading) ask(ctx context.Context, look int, batch []*passage) ([]Answer, error) {
	prompt, counts := write(batch)
	if err := r.memory.Sending(ctx, tokens(looks[look])+tokens(prompt)); err != nil {
		return nil, err
	}
	most := 0
	for _, n := range counts {
		most += n
	}
	picked, err := r.client.pick(ctx, looks[look], prompt, most)
	if err != nil {
		return nil, err
	}
	if !picked[most-1] || picked[most] { // the control's first clause must be picked, and its second must not
		return nil, errNonsense
	}
	answers, after := make([]Answer, len(batch)), 0
	for i := range answers {
		for at := range counts[i] {
			if picked[after+at+1] {
				answers[i].Picked = append(answers[i].Picked, at)
			}
		}
		after += counts[i]
	}
	return answers, nil
}
