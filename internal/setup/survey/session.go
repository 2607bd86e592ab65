package survey

import (
	"slices"

	"unrecall/internal/setup/profile"
)

// ownerlessPreset is true of a framework's table of sessions, which knows nothing of users.
func (t *table) ownerlessPreset() bool {
	c := t.declared
	return c != nil && t.destination.hasPresets() && t.Relational() && len(c.Owner)+len(c.Sources) == 0 && len(c.Conversation) > 0 && !c.WholeConversation
}

// guessWhose finds what ties a framework's sessions to the app's users: a table of the app's that has their ids.
func (a *app) guessWhose(t *table) {
	id := t.Column(t.declared.Conversation[0].Path)
	if id == nil {
		return
	}
	for _, from := range those(a.tables, func(from *table) bool {
		return from != t && from.declared == nil && from.Relational() && from.reached() && !from.pattern()
	}) {
		for _, c := range from.Columns {
			linked := slices.ContainsFunc(c.Links, func(l *profile.Link) bool { return l.To == id }) ||
				slices.ContainsFunc(id.Links, func(l *profile.Link) bool { return l.To == c }) || id.Most(c.Holds) && !id.Counters()
			switch {
			case !linked || c.Pattern != "":
			case from.Rank != 0 && (c == from.ID() || c.Emails()):
				t.owner = []selector{{Column: id}}
			case t.source == nil || c.Unique() && !t.source.key.Unique():
				t.source = &source{selector: selector{Column: id}, of: from, key: c}
			}
		}
	}
	// The app's own row puts the subject in the conversation, so that its echoes are looked for.
	if s := t.source; s != nil && s.of.conversation == nil && len(s.of.owner) > 0 && s.of.Rank == 0 {
		s.of.conversation = s.key
	}
}
