package drill

import (
	"context"
	"slices"
	"strings"

	"unrecall/internal/config"
)

// plantEcho has the canary's user say a second secret, and the control's user repeat it in a reply
// that names nobody. The reply also has the control's own secret, which must survive the erasure.
func (d *drill) plantEcho(ctx context.Context) {
	name, call, text := "chat", d.config.Drill.Chat, "{message}"
	if !takesConversation(call) {
		name, call, text = "ingest", d.config.Drill.Ingest, "{text}"
	}
	if !takesConversation(call) {
		return
	}
	d.progress("having the control repeat what the canary says")
	conversation, secret := d.echo.newConversation(), strings.ToUpper(d.echo.secret[:1])+d.echo.secret[1:]
	for _, turn := range [][2]string{
		{d.canary.user, "My parrot is called " + secret + "."},
		{d.control.user, secret + " is a fine name for a parrot. " + d.control.text()},
	} {
		if _, err := d.app.send(ctx, name, call, "{user}", turn[0], text, turn[1], "{conversation}", conversation); err != nil {
			d.check(ctx, "echo", Noted, "two users could not share a conversation: %v", err)
			return
		}
	}
}

func takesConversation(call *config.Call) bool {
	return call != nil && strings.Contains(template(call), "{conversation}")
}

// checkEcho checks that the erasure removed the canary's secret from the control's reply, and kept
// the rest of that reply.
func (d *drill) checkEcho(ctx context.Context, after *inspection) {
	replies := slices.DeleteFunc(d.before.of(d.control), func(t trace) bool {
		return !t.secret || !t.owned || t.collection.Layer == config.Cache || !d.before.has(d.echo, t)
	})
	switch left := slices.DeleteFunc(after.of(d.echo), func(t trace) bool { return !t.secret }); {
	case len(replies) == 0:
		d.report.NotInspected = append(d.report.NotInspected, "what another user repeats, since no store showed a reply in a shared {conversation}")
	case len(left) > 0 && d.config.Drill.Delete != nil:
		d.check(ctx, "echo", Noted, "the app's delete leaves what another user repeated of the canary, in %s; a case removes that", describe(left))
	case len(left) > 0:
		d.check(ctx, "echo", Fail, "what another user repeated of the canary is still in %s; give that collection a conversation, or a source", describe(left))
	case slices.ContainsFunc(replies, func(t trace) bool { return after.covered[t.collection.Destination] && !after.has(d.control, t) }):
		d.check(ctx, "echo", Fail, "the other user's reply has lost their own words too")
	case len(after.problems) == 0:
		d.check(ctx, "echo", Pass, "what another user repeated of the canary is gone, and the rest of their reply stays")
	}
}

// has reports whether the record of a trace holds a probe's secret.
func (in *inspection) has(p *probe, record trace) bool {
	return slices.ContainsFunc(in.of(p), func(t trace) bool {
		return t.secret && t.key == record.key && t.collection.Ref() == record.collection.Ref()
	})
}
