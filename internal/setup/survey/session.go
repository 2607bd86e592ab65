package survey

import (
	"slices"

	"unrecall/internal/setup/profile"
)

// ownerlessPreset reports whether this is a framework's table of chat sessions that has no user id.
func (t *table) ownerlessPreset() bool {
	c := t.declared
	return c != nil && t.destination.hasPresets() && t.Relational() && len(c.Owner)+len(c.Sources) == 0 && len(c.Conversation) > 0 && !c.WholeConversation
}

// guessWhose links a framework's sessions to the app's users, through a table of the app that holds
// the session ids.
func (a *app) guessWhose(t *table) {
	id := t.Column(t.declared.Conversation[0].Path)
	if id == nil {
		return
	}
	for _, from := range filter(a.tables, func(from *table) bool {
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
	// Mark the app's row as part of the conversation too. That shows that its owner took part, so
	// replies that repeat the owner's words are searched for.
	if s := t.source; s != nil && s.of.conversation == nil && len(s.of.owner) > 0 && s.of.Rank == 0 {
		s.of.conversation = s.key
	}
}
