package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/plan/finding"
	"unrecall/internal/receipt"
)

// maxRefusals is how many of a review's refusals go into the workflow's history. The casefile stores them all.
const maxRefusals = 10

// Signal is a review signal as it arrived.
type Signal struct {
	Review json.RawMessage `json:"review"`
	// Announced is the latest planning round that reviewers could see when the signal arrived.
	Announced int `json:"announced"`
}

// Decided is what a review did.
type Decided struct {
	Refused []erasure.Refusal `json:"refused,omitempty"`
	// Stale is true if a reviewed record has changed. Another search is needed to put it back in the review queue.
	Stale bool           `json:"stale,omitempty"`
	Tally casefile.Tally `json:"tally"`
}

// Decide applies or refuses a review signal, item by item. Repeating a review changes nothing.
func (e *Engine) Decide(ctx context.Context, step Step, signal Signal) (Decided, error) {
	o, err := e.open(ctx, step.Case)
	if err != nil {
		return Decided{}, err
	}
	outcome, err := o.decide(ctx, step, signal)
	if err != nil {
		return Decided{}, err
	}
	refusals := slices.Clone(outcome.Refused)
	for _, id := range outcome.Stale {
		refusals = append(refusals, refusedItem(erasure.ItemNumber(id), erasure.StaleWhy))
	}
	var changed []*plan.Item
	if len(outcome.Stale) > 0 {
		changed, err = o.file.Items(ctx, casefile.Filter{Numbers: erasure.ItemNumbers(outcome.Stale), States: []plan.State{plan.Changed, plan.Done}, Newest: true, Limit: 1})
	}
	if err == nil && len(outcome.Stale) > 0 && len(changed) == 0 { // else look for any changed item, which the stale ones may follow
		changed, err = o.file.Items(ctx, casefile.Filter{States: []plan.State{plan.Changed}, Listed: true, Newest: true, Limit: 1})
	}
	if err != nil {
		return Decided{}, err
	}
	tally, err := o.tally(ctx, o.file)
	return Decided{Refused: refusals[:min(len(refusals), maxRefusals)], Stale: len(changed) > 0, Tally: tally}, err
}

func (o *open) decide(ctx context.Context, step Step, signal Signal) (erasure.Outcome, error) {
	var review erasure.Review
	if err := erasure.Decode(signal.Review, &review); err != nil {
		return refused(err), nil
	}
	ticket := &casefile.Ticket{Review: review}
	if review.Ticket != "" {
		stored, answered, err := o.file.Ticket(ctx, review.Ticket)
		switch {
		case err != nil:
			return erasure.Outcome{}, err
		case answered != nil:
			return *answered, nil
		case stored == nil || !reflect.DeepEqual(stored.Review, review):
			return refused(errors.New("the ticket is not this review's; leave it out")), nil
		}
		ticket = stored
	}
	err := review.Validate(o.request.Trigger, time.Now())
	switch {
	case o.request.DryRun:
		err = errors.New("a dry run takes no reviews")
	case receipt.Names(o.Matcher, review.Ground):
		err = erasure.ErrGround
	}
	if err != nil {
		outcome := refused(err)
		return outcome, o.file.SavePlan(ctx, nil, nil, &casefile.Answer{Ticket: review.Ticket, Outcome: outcome})
	}

	m, err := o.manifest(ctx, step, need{whole: review.All != "", items: erasure.ItemNumbers(review.Items)})
	if err != nil {
		return erasure.Outcome{}, err
	}
	placed, err := o.file.PlacedHolds(ctx)
	if err != nil {
		return erasure.Outcome{}, err
	}
	taken, repeated, outcome := m.apply(ticket, signal.Announced, placed)
	undone, err := m.repeat(ctx, repeated, &outcome)
	if err != nil {
		return outcome, err
	}
	taken = append(taken, undone...)
	for again := len(taken) > 0; again; {
		if err := m.settle(ctx, nil); err != nil {
			return outcome, err
		}
		// A review with its own wording has exactly one item. Refuse the wording if the whole record would be deleted.
		if again = taken[0].Reworded && taken[0].Action == plan.Delete && slices.Contains(plan.Before(plan.Bounced), taken[0].State); again {
			taken[0].Bounce("nothing of the record would stay, so the wording cannot be written; decide without one")
		}
	}
	for _, it := range taken {
		switch {
		case it.State == plan.Changed:
			outcome.Stale = append(outcome.Stale, erasure.ItemID(it.N))
			it.Review = plan.Review{} // drop the decision, even if the record later returns unchanged
		case it.Decision == "":
			outcome.Refused = append(outcome.Refused, refusedItem(it.N, it.Refusal))
		case it.State == plan.Gone && it.Decision != erasure.Delete:
			outcome.Refused = append(outcome.Refused, refusedItem(it.N, "the app has removed the record"))
			it.Review = plan.Review{}
		default:
			take(&outcome, it)
		}
	}
	return outcome, m.commit(ctx, m.holds(review), &casefile.Answer{Ticket: review.Ticket, Outcome: outcome})
}

// take counts an item as decided. If it is still to be changed, it is listed in Accepted, so that the sender can wait
// for it.
func take(outcome *erasure.Outcome, it *plan.Item) {
	if outcome.Taken++; it.State.Open() {
		outcome.Accepted = append(outcome.Accepted, erasure.ItemID(it.N))
	}
}

// repeat handles items that already have this decision. It rereads the finished ones, since the app may have written
// the data back, and returns those that are back unchanged, to be done again.
func (m *manifest) repeat(ctx context.Context, items []*plan.Item, outcome *erasure.Outcome) (undone []*plan.Item, err error) {
	back := map[int]bool{}
	for c, batch := range m.byCollection(slices.DeleteFunc(slices.Clone(items), func(it *plan.Item) bool { return it.State != plan.Done || it.Reused })) {
		records, err := m.read(ctx, c, batch)
		if err != nil {
			return nil, err
		}
		for _, it := range batch {
			switch r := records[it.Facts.Key]; {
			case r == nil || m.version(c, r) == it.Expected:
			case m.version(c, r) == it.Version:
				it.Move(plan.Undone)
				back[it.N], undone = true, append(undone, it)
			case m.search(c).Again(r).Facts.Matches():
				back[it.N], outcome.Stale = true, append(outcome.Stale, erasure.ItemID(it.N))
			}
		}
	}
	for _, it := range items {
		if !back[it.N] {
			take(outcome, it)
		}
	}
	return undone, nil
}

func refused(err error) erasure.Outcome {
	return erasure.Outcome{Refused: []erasure.Refusal{{Signal: erasure.SignalReview, Why: err.Error()}}}
}

func refusedItem(n int, why string) erasure.Refusal {
	return erasure.Refusal{Signal: erasure.SignalReview, Item: erasure.ItemID(n), Why: why}
}

// covered returns the items that a review is about: those it lists, or all of a class.
func (m *manifest) covered(review erasure.Review) (items []*plan.Item, unknown int) {
	var numbers []int
	for _, id := range append(slices.Clone(review.Items), review.ConversationOf) {
		n := erasure.ItemNumber(id)
		if it := m.byNumber[n]; id != "" && (it == nil || it.Class == "") {
			return nil, n
		}
		numbers = append(numbers, n)
	}
	slices.Sort(numbers)
	of := m.byNumber[erasure.ItemNumber(review.ConversationOf)]
	for _, it := range m.items {
		_, listed := slices.BinarySearch(numbers, it.N)
		switch {
		case review.All == "" && listed, review.All != "" && it.Class == review.All,
			review.All == erasure.Echoes && it.IsEcho() && (of == nil || it.Conversation() == of.Conversation()):
			items = append(items, it)
		}
	}
	return items, 0
}

// apply gives the decision to the waiting items that the review covers. It returns those items, and the ones that
// already had the decision.
func (m *manifest) apply(ticket *casefile.Ticket, announced int, placed map[int]casefile.Hold) (taken, repeated []*plan.Item, outcome erasure.Outcome) {
	review := ticket.Review
	reviewer := receipt.Person(m.Matcher, review.Reviewer)
	until, _ := review.Until() // Validate has checked the date
	repeats := func(it *plan.Item) bool {
		hold := placed[it.N]
		return it.Decision == review.Decision && it.State != plan.Changed && ticket.Wording == nil && !it.Reworded &&
			(it.Decision != erasure.Hold || hold.Ground == review.Ground && hold.ReviewBy.Equal(until))
	}
	covered, unknown := m.covered(review)
	if unknown != 0 { // refuse the whole review, since other ids may be mistyped too and a deletion is final
		return nil, nil, erasure.Outcome{Refused: []erasure.Refusal{refusedItem(unknown, "there is no such item, so nothing in this review was taken")}}
	}
	if review.All != "" {
		covers := func(it *plan.Item) bool { return it.State == plan.Waiting && it.Round <= announced }
		if !slices.ContainsFunc(covered, covers) { // nothing is waiting, so the review may be a repeat
			if review.All == erasure.Echoes && slices.ContainsFunc(m.items, waitsWithDoubtfulCopy) {
				return nil, nil, refused(errors.New("the copies that still wait may be someone else's own words, so decide each by its id"))
			}
			covers = repeats
		}
		covered = slices.DeleteFunc(covered, func(it *plan.Item) bool { return !covers(it) })
	}
	if len(covered) == 0 {
		return nil, nil, refused(fmt.Errorf("no %s item was waiting when it arrived", strings.TrimSuffix(string(review.All), "es")))
	}
	for _, it := range covered {
		switch {
		case repeats(it):
			repeated = append(repeated, it)
		case review.All != "" && review.All != erasure.Mixed && review.Decision == erasure.Keep && it.Likely():
			outcome.Refused = append(outcome.Refused, refusedItem(it.N, "its owner tag matches the subject, or a key or a conversation ties it to them, so it is not kept with the rest; decide it by its id"))
		case review.All == erasure.Uncertain && review.Decision == erasure.Keep && it.IsEcho():
			outcome.Refused = append(outcome.Refused, refusedItem(it.N, "it repeats what the subject said, so it is not kept with the likenesses of their name; decide it by its id, or with all the echoes"))
		case review.All != "" && review.Decision != erasure.Keep && review.Decision != erasure.Hold && it.Facts.Numbered:
			outcome.Refused = append(outcome.Refused, refusedItem(it.N, "only a number ties it to the subject, and that may be a team's or another table's id, so it is not changed with the rest; decide it by its id"))
		case it.State == plan.Waiting && it.Decision == "":
			it.Review = plan.Review{
				Decision: review.Decision, DecidedBy: reviewer, Authenticated: ticket.Authenticated,
				Reworded: ticket.Wording != nil, AcceptRisk: review.AcceptRisk && review.Decision == erasure.Anonymize,
			}
			m.wordings[it.N] = ticket.Wording
			taken = append(taken, it)
		case it.State == plan.Changed:
			outcome.Stale = append(outcome.Stale, erasure.ItemID(it.N))
		default:
			outcome.Refused = append(outcome.Refused, refusedItem(it.N, notWaiting(it)))
		}
	}
	return taken, repeated, outcome
}

// waitsWithDoubtfulCopy reports whether an item waits with a copy that a decision on all echoes does not cover.
func waitsWithDoubtfulCopy(it *plan.Item) bool {
	return it.State == plan.Waiting && it.Class == erasure.Uncertain && it.Findings.Any(finding.Apart)
}

func notWaiting(it *plan.Item) string {
	switch {
	case it.Reworded:
		return it.DecidedBy + " already decided " + string(it.Decision) + ", with their own wording"
	case it.Decision == erasure.Hold:
		return it.DecidedBy + " already decided hold; to change its ground or date, release it first"
	case it.State == plan.Gone && it.Decision == "":
		return "the app has removed the record"
	case it.Decision != "":
		return fmt.Sprintf("%s already decided %s", it.DecidedBy, it.Decision)
	case it.Lead != 0:
		return "it follows " + erasure.ItemID(it.Lead) + ", and is not reviewed by itself"
	case it.State == plan.Held:
		return "another case holds it"
	}
	return fmt.Sprintf("it is %s, and does not wait for review", it.Class)
}

// holds returns the holds that a review places: one on each held item, and one on each item that follows a held item.
func (m *manifest) holds(review erasure.Review) (holds []casefile.Hold) {
	until, _ := review.Until() // Validate has checked the date
	for _, it := range m.items {
		head := m.byNumber[it.Head()]
		if it.State == plan.Held && head.Decision == erasure.Hold && m.before[head.N].Decision == "" {
			holds = append(holds, casefile.Hold{Ref: it.Ref, Item: head.N, Ground: review.Ground, ReviewBy: until})
		}
	}
	return holds
}
