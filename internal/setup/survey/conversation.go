package survey

import (
	"slices"

	"unrecall/internal/config"
	"unrecall/internal/setup/profile"
	"unrecall/internal/setup/rules"
)

var (
	privateTalks, openTalks = rules.Get("private_talk"), rules.Get("open_talk")
	utterances, orderNames  = rules.Get("utterance"), rules.Get("order_field").List()
)

func (a *app) guessConversations() {
	heads := map[*table]*profile.Column{}
	for _, t := range a.tables {
		if t.People() || t.Files() || t.Driver.Layer == string(config.Node) || t.layer() == config.Cache {
			continue
		}
		links := filter(t.Links(), func(l *profile.Link) bool { return t.converses(l, a.byKey[l.To.Table]) })
		if links = prefer(links, func(l *profile.Link) bool { return l.To.Table.Is(privateTalks) }); len(links) > 0 {
			t.conversation, heads[a.byKey[links[0].To.Table]] = links[0].From, links[0].To
		} else if ids := filter(t.Columns, func(c *profile.Column) bool {
			// If the table's names are not English, guess from the data: in a table of sentences that all have an owner, an id that repeats
			// and links to nothing is taken as the conversation's id.
			turns := c.Field() && c.Unexplained() && !c.Unique() && !t.English() && t.alwaysOwned() && t.speaks()
			return turns || c.Links == nil && !c.Unlisted && c != t.ID() && c.Pattern == "" && c.NamedAsID() && privateTalks.Ends(c.Stem())
		}); len(ids) > 0 {
			t.conversation = prefer(ids, func(c *profile.Column) bool { return !slices.Contains(c.Words, "session") })[0]
		}
		if t.conversation != nil {
			t.guessOrder()
		}
	}
	for head, id := range heads {
		if !head.Covered && head.conversation == nil && (head.Is(privateTalks) && len(head.refers) == 0 || head.alwaysOwned()) {
			// head is the table that the messages point to, such as chats or posts. A post is itself the first message, so guess its order
			// field. A chat has only a title, and needs none.
			if head.conversation = id; !head.Is(privateTalks) && (head.English() || head.speaks()) {
				head.guessOrder()
			}
		}
	}
	// A table of text without an owner, such as summaries, is part of the conversation if it points
	// to the same record as the messages do.
	for _, t := range filter(a.tables, func(t *table) bool {
		return t.conversation == nil && len(t.owner)+len(t.refers) == 0 && t.speaks() && t.layer() == config.Content
	}) {
		for _, l := range t.Links() {
			if head := a.byKey[l.To.Table]; heads[head] == l.To && !head.Is(openTalks) && !t.English() && l.From.Field() && !l.From.List && l.When == nil {
				t.conversation = l.From
				t.guessOrder()
			}
		}
	}
}

// oneOwnerEach reports whether records with the same value in a column always have the same owner.
func (t *table) oneOwnerEach(c *profile.Column) bool {
	return !slices.ContainsFunc(c.Values, func(value string) bool { return !t.ties(c, value) })
}

func (t *table) speaks() bool { return slices.ContainsFunc(t.Columns, (*profile.Column).Sentences) }

func (t *table) guessOrder() {
	if order := named(t.paths(), orderNames); len(order) > 0 {
		t.order = order[0]
	} else if times := filter(t.Columns, (*profile.Column).Times); len(times) == 1 && times[0].Filled() &&
		!times[0].Most(func(value string) bool { return len(value) == len("2006-01-02") }) {
		t.order = times[0].Path
	} else if id := t.ID(); id != nil && id.Numbers() {
		t.order = id.Path
	}
}

func (t *table) alwaysOwned() bool {
	return slices.ContainsFunc(t.owner, func(s selector) bool { return s.when == nil && s.Filled() })
}

// converses reports whether a link makes the table's records messages in a conversation, whose main
// record is in head. If only the erased customer wrote in a conversation, its ownerless records are
// deleted too. So a public one, such as a forum thread, counts only if its records have owners.
func (t *table) converses(l *profile.Link, head *table) bool {
	switch {
	case head == t || head.People() || head.Tenant() || l.When != nil || l.From.List || l.From.Pattern != "" ||
		l.To != head.ID() || l.To.Counters() && !l.To.Unique() || pointers.Any(l.From.Words) || t.unsure:
		return false
	case len(t.owner) == 0 && len(t.Noun()) > 1 && slices.Equal(t.Noun()[1:], head.Noun()): // rows of collection_posts are not replies to a post
		return false
	case head.Is(privateTalks):
		return t.Is(utterances) || len(t.owner) > 0
	case head.Is(openTalks) && (t.Is(utterances) || t.alwaysOwned() && len(named(t.paths(), textNames)) > 0):
		return head.alwaysOwned() || t.alwaysOwned()
	case !head.English() && t.Relational() && t.speaks() && len(t.owner) > 0 && len(t.Vectors) == 0 &&
		!l.From.Unique() && !slices.ContainsFunc(head.Columns, head.isAmount):
		// The names are not English, so judge by the data: sentences that point to one record are a conversation. The exception is a
		// document's chunks, where the parent has text too and all its chunks have one owner.
		return !head.speaks() || !t.oneOwnerEach(l.From)
	}
	// Both tables have owners, and no foreign key links them. Treat them as a conversation, because only then does a customer's record go
	// to review when other people's records point to it.
	return t.Relational() && l.ForeignKey == nil && head.alwaysOwned() && t.alwaysOwned() && t.source != nil && t.source.link == l &&
		len(t.Vectors) == 0 && t.owner[0].Pattern == ""
}
