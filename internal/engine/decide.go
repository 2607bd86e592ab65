package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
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
		return o.refuse(ctx, review, refused(err))
	}

	d := &deciding{Ticket: ticket}
	if d.placed, err = o.file.PlacedHolds(ctx); err != nil {
		return d.outcome, err
	}
	if err := d.cover(ctx, o.file, signal.Announced); err != nil {
		return d.outcome, err
	}
	if len(d.covered) == 0 {
		return o.refuse(ctx, review, d.outcome)
	}
	m, err := o.manifest(ctx, step, nil)
	if err != nil {
		return d.outcome, err
	}
	if err := m.eachChangedPart(ctx, d.covered, func(b *batch) error { return b.decide(ctx, d) }); err != nil {
		return d.outcome, err
	}
	return d.outcome, m.commit(ctx, &casefile.Answer{Ticket: review.Ticket, Outcome: d.outcome})
}

// refuse answers a review of which nothing is taken.
func (o *open) refuse(ctx context.Context, review erasure.Review, outcome erasure.Outcome) (erasure.Outcome, error) {
	return outcome, o.file.SavePlan(ctx, nil, nil, &casefile.Answer{Ticket: review.Ticket, Outcome: outcome})
}

// deciding is a review while it is being applied.
type deciding struct {
	*casefile.Ticket
	// placed are the case's holds, by item. covered are the numbers of the items that the review is about, in order.
	placed  map[int]casefile.Hold
	covered []int
	// changes is true if the review may change an item, so that every batch must be planned.
	changes bool
	outcome erasure.Outcome
}

// decide applies a review to the items of a batch that it covers, and plans the batch again.
func (b *batch) decide(ctx context.Context, d *deciding) error {
	outcome := &d.outcome
	taken, repeated := b.apply(d)
	undone, err := b.repeat(ctx, repeated, outcome)
	if err != nil {
		return err
	}
	taken = append(taken, undone...)
	d.changes = d.changes || len(taken) > 0
	for again := d.changes; again; {
		if err := b.settle(ctx); err != nil {
			return err
		}
		// A review with its own wording has exactly one item. Refuse the wording if the whole record would be deleted.
		if again = len(taken) > 0 && taken[0].Reworded && taken[0].Action == plan.Delete && slices.Contains(plan.Before(plan.Bounced), taken[0].State); again {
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
			take(outcome, it)
		}
	}
	b.placeHolds(d.Review)
	return nil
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
func (b *batch) repeat(ctx context.Context, items []*plan.Item, outcome *erasure.Outcome) (undone []*plan.Item, err error) {
	back := map[int]bool{}
	for c, group := range b.byCollection(slices.DeleteFunc(slices.Clone(items), func(it *plan.Item) bool { return it.State != plan.Done || it.Reused })) {
		records, err := b.read(ctx, c, group)
		if err != nil {
			return nil, err
		}
		for _, it := range group {
			switch r := records[it.Facts.Key]; {
			case r == nil || b.version(c, r) == it.Expected:
			case b.version(c, r) == it.Version:
				it.Move(plan.Undone)
				back[it.N], undone = true, append(undone, it)
			case b.search(c).Again(r).Facts.Matches():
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

// cover finds the items that the review is about: those it lists, or all of a class. If there are none, the outcome says why.
func (d *deciding) cover(ctx context.Context, file *casefile.Case, announced int) error {
	review := d.Review
	known, conversation := map[int]bool{}, ""
	ids := slices.DeleteFunc(append(slices.Clone(review.Items), review.ConversationOf), func(id string) bool { return id == "" })
	if len(ids) > 0 {
		err := file.EachItem(ctx, casefile.Filter{Numbers: erasure.ItemNumbers(ids), Listed: true}, func(it *plan.Item) {
			d.changes = d.changes || it.State == plan.Waiting
			if known[it.N] = true; it.N == erasure.ItemNumber(review.ConversationOf) {
				conversation = it.Conversation()
			}
		})
		if err != nil {
			return err
		}
	}
	for _, n := range erasure.ItemNumbers(ids) {
		if !known[n] { // refuse the whole review, since other ids may be mistyped too and a deletion is final
			d.outcome.Refused = []erasure.Refusal{refusedItem(n, "there is no such item, so nothing in this review was taken")}
			return nil
		}
	}
	if review.All == "" {
		d.covered = slices.Sorted(maps.Keys(known))
		return nil
	}
	var repeated []int
	doubtful := false
	err := file.EachItem(ctx, casefile.Filter{Listed: true}, func(it *plan.Item) {
		switch doubtful = doubtful || waitsWithDoubtfulCopy(it); {
		case it.Class != review.All && (review.All != erasure.Echoes || !it.IsEcho() || review.ConversationOf != "" && it.Conversation() != conversation):
		case it.State == plan.Waiting && it.Round <= announced:
			d.covered = append(d.covered, it.N)
		case d.repeats(it):
			repeated = append(repeated, it.N)
		}
	})
	switch {
	case len(d.covered) > 0:
		d.changes = true
	case review.All == erasure.Echoes && doubtful:
		d.outcome = refused(errors.New("the copies that still wait may be someone else's own words, so decide each by its id"))
	case len(repeated) == 0:
		d.outcome = refused(fmt.Errorf("no %s item was waiting when it arrived", strings.TrimSuffix(string(review.All), "es")))
	default: // nothing is waiting, so the review is a repeat
		d.covered = repeated
	}
	return err
}

// repeats reports whether an item already has the review's decision.
func (d *deciding) repeats(it *plan.Item) bool {
	if it.Decision != d.Review.Decision || it.State == plan.Changed || d.Wording != nil || it.Reworded {
		return false
	}
	hold := d.placed[it.N]
	until, _ := d.Review.Until() // Validate has checked the date
	return it.Decision != erasure.Hold || hold.Ground == d.Review.Ground && hold.ReviewBy.Equal(until)
}

// apply gives the decision to the waiting items that the review covers. It returns those items, and the ones that
// already had the decision.
func (b *batch) apply(d *deciding) (taken, repeated []*plan.Item) {
	review, ticket, outcome := d.Review, d.Ticket, &d.outcome
	reviewer := receipt.Person(b.Matcher, review.Reviewer)
	for _, it := range b.items {
		switch _, covered := slices.BinarySearch(d.covered, it.N); {
		case !covered:
		case d.repeats(it):
			repeated = append(repeated, it)
		case review.All != "" && review.All != erasure.Mixed && review.Decision == erasure.Keep && it.Likely():
			outcome.Refused = append(outcome.Refused, refusedItem(it.N, "its owner tag matches the subject, or a key or a conversation ties it to them, so it is not kept with the rest; decide it by its id"))
		case review.All == erasure.Uncertain && review.Decision == erasure.Keep && it.IsEcho():
			outcome.Refused = append(outcome.Refused, refusedItem(it.N, "it repeats what the subject said, so it is not kept with the likenesses of their name; decide it by its id, or with all the echoes"))
		case review.All != "" && review.Decision != erasure.Keep && review.Decision != erasure.Hold && it.Facts.Numbered:
			outcome.Refused = append(outcome.Refused, refusedItem(it.N, "only a number ties it to the subject, and that may be a team's or another table's id, so it is not changed with the rest; decide it by its id"))
		case review.All == erasure.Uncertain && review.Decision != erasure.Keep && review.Decision != erasure.Hold && it.Facts.NamesakesAccount():
			outcome.Refused = append(outcome.Refused, refusedItem(it.N, "it is another person's account, and the name in it may be their own, so it is not changed with the rest; decide it by its id"))
		case it.State == plan.Waiting && it.Decision == "":
			it.Review = plan.Review{
				Decision: review.Decision, DecidedBy: reviewer, Authenticated: ticket.Authenticated,
				Reworded: ticket.Wording != nil, AcceptRisk: review.AcceptRisk && review.Decision == erasure.Anonymize,
			}
			b.wordings[it.N] = ticket.Wording
			taken = append(taken, it)
		case it.State == plan.Changed:
			outcome.Stale = append(outcome.Stale, erasure.ItemID(it.N))
		default:
			outcome.Refused = append(outcome.Refused, refusedItem(it.N, notWaiting(it)))
		}
	}
	return taken, repeated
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

// placeHolds adds the holds that a review places: one on each held item, and one on each item that follows a held item.
func (b *batch) placeHolds(review erasure.Review) {
	until, _ := review.Until() // Validate has checked the date
	for _, it := range b.items {
		head := b.byNumber[it.Head()]
		if it.State == plan.Held && head.Decision == erasure.Hold && b.before[head.N].Decision == "" {
			b.holds = append(b.holds, casefile.Hold{Ref: it.Ref, Item: head.N, Ground: review.Ground, ReviewBy: until})
		}
	}
}
