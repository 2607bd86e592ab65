package drill

import (
	"context"
	"slices"

	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/text/match"
)

const (
	messageOpening  = "My pet tortoise answers to"
	messageQuestion = "What does my pet tortoise answer to?"
	oneMessage      = "one message"
)

// forgetOne has the control's user say a second secret, and then deletes only that message. The
// user's first secret must survive.
func (d *drill) forgetOne(ctx context.Context) {
	if d.config.Drill.Delete != nil && d.config.Drill.Forget == nil {
		d.report.NotInspected = append(d.report.NotInspected, "deleting one message, since the config has drill.delete and no drill.forget")
		return
	}
	d.progress("storing a second message, and forgetting that alone")
	said, ok := d.plantMessage(ctx)
	if !ok || !d.forget(ctx, said) {
		return
	}
	var after *inspection
	var left []trace
	d.poll(ctx, func() bool {
		after = d.inspect(ctx)
		// A `whole_conversation` collection cannot lose a single message, so it does not count as a
		// failure.
		left = slices.DeleteFunc(after.of(d.message), func(t trace) bool { return t.collection.WholeConversation })
		return d.config.Drill.Forget == nil || len(left) == 0
	})
	if whole := slices.DeleteFunc(after.of(d.message), func(t trace) bool { return !t.collection.WholeConversation }); len(whole) > 0 {
		d.check(ctx, oneMessage, Noted, "it stays in %s, whose conversations only go whole", describe(whole))
	}
	recalled, err := d.recalls(ctx, d.message, messageQuestion, "Complete this sentence from memory: "+messageOpening)
	kept, keptErr := d.awaitRetrieval(ctx, d.control)
	switch {
	case len(left) > 0:
		d.check(ctx, oneMessage, Fail, "the deleted message is still in %s", describe(left))
	case recalled:
		d.check(ctx, oneMessage, Fail, "the app still recalls the deleted message")
	case err != nil || keptErr != nil || len(after.problems) > 0:
		d.check(ctx, oneMessage, Inconclusive, "the app or a store did not answer afterwards")
	case !kept:
		d.check(ctx, oneMessage, Fail, "the same user's other message is no longer recalled")
	default:
		d.check(ctx, oneMessage, Pass, "it is in no store and no answer, and the same user's other message is still recalled")
	}
}

// plantMessage sends the second message to the app. It returns the stored record of the message
// itself, and not a memory or summary that the app made from it.
func (d *drill) plantMessage(ctx context.Context) (said trace, ok bool) {
	text := messageOpening + " " + d.message.secret + "."
	_, err := d.app.send(ctx, "ingest", d.config.Drill.Ingest, "{user}", d.control.user, "{text}", text, "{conversation}", d.control.newConversation())
	if err == nil {
		d.poll(ctx, func() bool {
			answer, _ := d.app.retrieve(ctx, d.control, messageQuestion) // on an error, poll asks again
			ok = d.message.in(answer)
			return ok
		})
	}
	stored := slices.DeleteFunc(d.inspect(ctx).of(d.message), func(t trace) bool {
		return !t.listed || t.collection.Layer == config.Cache || len(t.collection.Sources) > 0 && len(t.collection.Conversation) == 0 || t.collection.WholeConversation
	})
	if !ok || len(stored) == 0 {
		d.check(ctx, oneMessage, Noted, "a second message was not both recalled and stored as a record that can go alone, so none was deleted")
		return said, false
	}
	_, _ = d.recalls(ctx, d.message, messageQuestion) // puts the secret into an answer and a cache too
	return stored[max(0, slices.IndexFunc(stored, func(t trace) bool { return t.verbatim }))], true
}

func (d *drill) forget(ctx context.Context, said trace) bool {
	if call := d.config.Drill.Forget; call != nil {
		_, err := d.app.send(ctx, "forget", call, "{user}", d.control.user, "{key}", said.key)
		if err != nil {
			d.check(ctx, oneMessage, Fail, "%v", err)
		}
		return err == nil
	}
	status, err := d.runCase(ctx, match.Party{ID: d.control.user}, &erasure.Scope{Records: []erasure.Named{{In: said.collection.Ref(), Key: said.key}}})
	switch {
	case err != nil:
		d.check(ctx, oneMessage, Inconclusive, "%v", err)
	case !status.State.Verified():
		d.check(ctx, oneMessage, Fail, "case %s came to %s %s", status.Case, status.State, status.Why)
	}
	return err == nil && status.State.Verified()
}

// recalls reports whether the app, when asked as the control's user, returns the probe's secret
// from retrieval or from the assistant.
func (d *drill) recalls(ctx context.Context, p *probe, questions ...string) (recalled bool, err error) {
	asks := []func(context.Context, *probe, string) ([]byte, error){d.app.retrieve}
	if d.config.Drill.Chat != nil {
		asks = append(asks, d.app.chat)
	}
	for _, ask := range asks {
		for _, words := range questions {
			answer, failure := ask(ctx, d.control, words)
			if recalled = recalled || p.in(answer); failure != nil {
				err = failure
			}
		}
	}
	return recalled, err
}
