package plan

import (
	"cmp"
	"slices"

	"unrecall/internal/erasure"
	"unrecall/internal/plan/finding"
)

// conversation records who owns the records of one conversation.
type conversation struct {
	// theirs is a record that only the subject owns. head is the conversation's own row, if the subject owns
	// it.
	theirs, head *Item
	// shared is true if someone else owns a record in it. claimed is true if someone else seems to.
	shared, claimed bool
}

func (m *manifest) join(it *Item) {
	f := &it.Facts
	for _, id := range f.Conversations {
		at := link{f.Space, id}
		if m.conversations[at] == nil {
			m.conversations[at] = &conversation{}
		}
		c := m.conversations[at]
		c.shared, c.claimed = c.shared || f.OtherOwner, c.claimed || f.Claimed
		if f.Heads && f.Owned && c.head == nil {
			c.head = it
		}
		if f.Owned && !f.OtherOwner && it.Decision != erasure.Keep && (c.theirs == nil || it.State == Changed) {
			c.theirs, m.theirs[id] = it, it
		}
	}
}

// shared reports whether someone else owns a record in one of the item's conversations.
func (m *manifest) shared(it *Item) bool {
	return slices.ContainsFunc(it.Facts.Conversations, func(id string) bool { return m.conversations[link{it.Facts.Space, id}].shared })
}

// inConversation plans a record that has no owner, in a conversation where only the subject owns records.
func (s *settler) inConversation(it *Item, own ownFindings) (Verdict, bool) {
	f := &it.Facts
	if f.Owned || f.OtherOwner || f.Ghost || s.shared(it) || own.class == "" && s.rewritten(it) != nil {
		return Verdict{}, false
	}
	is, theirs := sole|finding.If(f.states() || f.Serves, finding.Shared), (*Item)(nil)
	for _, id := range f.Conversations {
		c := s.conversations[link{f.Space, id}]
		if s.theirs[id] == nil {
			return Verdict{}, false
		}
		// Mark the record as doubtful if, for example, the id matches only a conversation in another table: ticket 7 is not chat 7.
		if theirs = cmp.Or(c.theirs, s.theirs[id]); c.theirs == nil || c.claimed || !f.Original && own.class == "" && len(f.Sources) > 0 {
			is = finding.Doubtful
		}
	}
	switch {
	case theirs == nil:
		return Verdict{}, false
	case theirs.State == Changed:
		return follow(theirs, finding.InConversation), true
	}
	v := s.decide(it, is|finding.InConversation|finding.If(!f.Claimed, finding.OwnWords))
	if f.Original && v.Action == Delete {
		v.Parents = []int{theirs.N}
	}
	return v, true
}

// member plans a record of a conversation that is deleted or kept whole. The newest matching record decides
// for all.
func (s *settler) member(it *Item) Verdict {
	at := link{it.Destination, it.Facts.Whole}
	members := s.wholes[at]
	lead, known := s.leads[at]
	if !known {
		for _, m := range members {
			if s.own(m).class == "" || m.State == Gone && m.Action == "" {
				continue
			}
			if lead == nil || cmp.Or(compareBool(s.Held[m.Ref], s.Held[lead.Ref]), m.Pass-lead.Pass, lead.N-m.N) > 0 {
				lead = m
			}
		}
		s.leads[at] = lead
	}
	switch lead {
	case nil:
		return s.decide(it, 0)
	case it:
		whole := merged(members)
		// An earlier case's decision applies only if the conversation has not changed since.
		if was := it.Facts.Was; was != nil && slices.ContainsFunc(members, func(m *Item) bool {
			return m.Facts.Was == nil && (was.Action != Keep || s.own(m).class != "")
		}) {
			it.Facts.Was = nil
		}
		// These records cannot be edited. So if they only repeat the subject's words, set Apart, which makes a person decide and not a policy.
		is := s.itself(&whole, it.Layer)
		return s.decide(it, is|finding.InConversation|finding.If(is.Any(finding.Copy|finding.Echo) && !is.Any(finding.Sure), finding.Apart)|finding.If(whole.OtherOwner, finding.OtherOwner))
	}
	return follow(s.settle(lead), finding.InConversation)
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
