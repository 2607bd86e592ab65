package workflows

import (
	"encoding/json"
	"time"

	"go.temporal.io/sdk/workflow"

	"unrecall/internal/casefile"
	"unrecall/internal/engine"
	"unrecall/internal/erasure"
)

// maxRefused is how many refused signals the status shows.
const maxRefused = 20

type signal struct {
	name, description string
	// take gets the raw payload, because the SDK would silently drop a signal that it cannot decode.
	take func(payload json.RawMessage)
}

func (r *run) signals() []signal {
	return []signal{
		{erasure.SignalReview, `Decide waiting items: {"reviewer": "…", "decision": "delete|redact|anonymize|keep|hold", "items": ["m3"]}, ` +
			`or "all": "mixed", "uncertain" or "echoes" in place of "items". "conversation_of": "m3" narrows all echoes to that item's conversation. ` +
			`Never put a memory's text here.`, r.takeReview},
		{erasure.SignalApprove, `Let a plan go ahead that is very large, or rests on a guess at the subject's id. For the receipt: {"by": "…"}.`, r.takeApprove},
		{erasure.SignalRetry, "Try a failing destination again at once.", func(json.RawMessage) { r.retries++ }},
		{erasure.SignalSkip, `Go on without a destination: {"destination": "…", "by": "…"}. The case then ends incomplete at best.`, r.takeSkip},
		{erasure.SignalDone, `Say that a manual step was carried out: {"destination": "…", "by": "…"}.`, r.takeDone},
		{erasure.SignalSearch, "Search the stores again without waiting for the review to end.", func(json.RawMessage) { r.SearchAgain = true }},
		{erasure.SignalExtended, "Sent by starter extend, which is how to move the due date.", r.takeExtended},
	}
}

// listen registers the workflow's handlers for its Temporal query and signals.
func (r *run) listen(ctx workflow.Context) error {
	always, _ := workflow.NewDisconnectedContext(ctx)
	for _, s := range r.signals() {
		channel := workflow.GetSignalChannelWithOptions(ctx, s.name, workflow.SignalChannelOptions{Description: s.description})
		workflow.Go(always, func(ctx workflow.Context) {
			for {
				var payload json.RawMessage
				channel.Receive(ctx, &payload)
				s.take(payload)
			}
		})
	}
	return workflow.SetQueryHandlerWithOptions(ctx, erasure.QueryStatus, func() (erasure.Status, error) { return r.status(ctx), nil },
		workflow.QueryHandlerOptions{Description: "Where the case stands, with the ids of the first 100 waiting items."})
}

// drain takes the signals that have arrived and not yet been read, so that continuing as new loses none.
func (r *run) drain(ctx workflow.Context) {
	for _, s := range r.signals() {
		for channel := workflow.GetSignalChannel(ctx, s.name); channel.Len() > 0; {
			var payload json.RawMessage
			channel.ReceiveAsync(&payload)
			s.take(payload)
		}
	}
}

func (r *run) refuse(refusals ...erasure.Refusal) {
	r.Refused = append(r.Refused, refusals...)
	r.Refused = r.Refused[max(0, len(r.Refused)-maxRefused):]
}

func (r *run) takeReview(payload json.RawMessage) {
	// Refuse an invalid payload here. Passing it to the activity would put a second copy of it in the history.
	if err := decode(payload, &erasure.Review{}); err != nil {
		r.refuse(erasure.Refusal{Signal: erasure.SignalReview, Why: err.Error()})
		return
	}
	r.Reviews = append(r.Reviews, engine.Signal{Review: payload, Announced: r.announced})
}

// record saves a person's action for the receipt, with the number of records changed so far.
func (r *run) record(kind erasure.ActKind, of string, sender erasure.Sender) {
	act := engine.Act{Act: erasure.Act{Kind: kind, At: r.now().UTC(), Of: of}, Sender: sender}
	for _, d := range r.tally.Destinations {
		act.Act.Changed += d.Deleted + d.Rewritten
	}
	r.Acts = append(r.Acts, act)
}

func (r *run) takeExtended(payload json.RawMessage) {
	var extended erasure.Extended
	if decode(payload, &extended) != nil || !extended.DueAt.After(r.brief.DueAt) || r.brief.DueAt.IsZero() {
		return
	}
	r.brief.DueAt, r.Reminded = extended.DueAt, false
}

func (r *run) takeApprove(payload json.RawMessage) {
	switch {
	case r.large != "" && !r.brief.DryRun:
		var sender erasure.Sender
		_ = decode(payload, &sender) // the payload is optional, and an invalid one still approves
		r.record(erasure.DidApprove, r.large, sender)
		r.large, r.Approved = "", true
	case !r.Approved:
		r.refuse(erasure.Refusal{Signal: erasure.SignalApprove, Why: "no plan was waiting for approval"})
	}
}

func (r *run) takeSkip(payload json.RawMessage) {
	var skip erasure.Skip
	if err := decode(payload, &skip); err != nil {
		r.refuse(erasure.Refusal{Signal: erasure.SignalSkip, Why: err.Error()})
	} else if d := r.destination(skip.Destination); d == nil {
		r.refuse(erasure.Refusal{Signal: erasure.SignalSkip, Why: "the case has no such destination"})
	} else if !d.Skipped {
		if d.Skipped = true; r.searching != nil {
			r.searching.Skipped, r.retries = r.skipped(), r.retries+1
		}
		r.record(erasure.DidSkip, d.Name, skip.Sender)
	}
}

// decide applies reviews in the order of their arrival. It runs beside the other steps, so reviews are applied during
// deletion too.
func (r *run) decide(ctx workflow.Context) {
	for workflow.Await(ctx, func() bool { return len(r.Reviews) > 0 && !r.ending }) == nil {
		err := r.replan(ctx, func() (casefile.Tally, error) {
			var decided engine.Decided
			if r.ending {
				return r.tally, nil
			}
			if err := r.do(ctx, task{"", "take a review", act.Decide, []any{r.at(""), r.Reviews[0]}, &decided}); err != nil {
				return decided.Tally, err
			}
			r.Reviews = r.Reviews[1:]
			r.refuse(decided.Refused...)
			r.SearchAgain = r.SearchAgain || decided.Stale
			return decided.Tally, nil
		})
		if err != nil {
			return
		}
	}
}

// await waits until a condition holds, and meanwhile reports the case as being in this state.
func (r *run) await(ctx workflow.Context, state erasure.State, until func() bool) error {
	r.waitingFor, r.waitOver = state, until
	defer func() { r.waitingFor, r.localSince = "", time.Time{} }()
	return workflow.Await(ctx, until)
}
