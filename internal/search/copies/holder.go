package copies

import (
	"cmp"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/keyring"
	"unrecall/internal/record"
	"unrecall/internal/search/find"
	"unrecall/internal/text/fingerprint"
)

// holder describes how a record that contains some of the subject's words is related to the subject.
type holder struct {
	collection string
	// owner is the id of the other customer who owns the record, or empty.
	owner string
	// near is true if the subject takes part in the record or in its conversation.
	near bool
	// mentions is true if the record mentions the subject. Its words may then come from the subject, whoever
	// owns the record and however old it is.
	mentions bool
	last     moment
	// conversation and place are set for a turn of a conversation.
	conversation string
	place        float64
	// peer is true for another person's turn in the subject's conversation, in a collection where both of
	// them write.
	peer bool
}

// holder describes a record. It returns false for the subject's own record, which cannot be a copy.
func (w *Watch) holder(s *find.Search, r *adapters.Record) (h holder, ok bool) {
	c := s.Collection
	ref := record.Ref(s.Key, c, r.Key)
	origin := w.Versions[short(ref, record.Version(s.Key, r, c))]
	if origin == exempt || w.Versions[short(ref, keyring.Digest{})] == exempt {
		return h, false
	}
	h = holder{collection: c.Ref(), near: origin == hosting}
	conversations := record.Select(r, c.Conversation)
	for _, id := range conversations {
		// Skip the thread's own row, whose title is made from its messages.
		if h.near = h.near || w.Conversations[strings.ToLower(id)]; id != r.Key {
			h.conversation, h.place = strings.ToLower(id), find.Position(r, c)
		}
	}
	paths, subjectWrites := w.Tags[c.Ref()]
	owners := record.Select(r, c.Owner)
	for _, path := range paths {
		owners = append(owners, record.Values(r, path)...)
	}
	h.near = h.near || slices.ContainsFunc(owners, s.Matcher.Owns)
	// If the subject's records in this collection have no owner either, treat each other conversation or
	// source as another person.
	if len(owners) == 0 && subjectWrites && !h.near && !s.Seeds.Reach(r, c) {
		owners = append(conversations, record.Sources(r, c)...)
	}
	if owners = slices.DeleteFunc(owners, s.Matcher.Owns); len(owners) > 0 {
		h.owner = owners[0]
	}
	h.peer = h.owner != "" && h.near && origin != hosting && h.conversation != "" && subjectWrites
	h.mentions = slices.ContainsFunc(r.Fields, func(f adapters.Field) bool { return s.Matcher.MayMention(f.Value) })
	_, h.last = written(r, c)
	return h, true
}

func (h holder) apart() bool { return h.owner != "" && !h.near }

func (h holder) bar() fingerprint.Bar {
	switch {
	case h.owner != "":
		return fingerprint.LongSentences
	case h.near: // in the subject's conversations require sentences, since package echo handles single words
		return fingerprint.Sentences
	}
	return fingerprint.Words
}

// mayBeAuthor reports whether this record's owner may have written the words first, so that the subject's
// record is the copy. An example is a memory of the subject's that was extracted from another person's turn.
func (h holder) mayBeAuthor(o *Original) bool {
	return h.peer && h.collection != o.Collection && !o.Written.precedes(h.last)
}

// hadFirst reports whether the record had an original's words before the subject did.
func (h holder) hadFirst(o *Original) bool {
	together := h.collection == o.Collection
	switch {
	case h.peer && !together:
		return h.last.precedes(o.Written)
	case h.near: // use the position, not the date: a summary is rewritten as the conversation goes on
		return together && h.conversation != "" && h.conversation == o.Conversation && cmp.Less(h.place, o.Place)
	case h.mentions:
		return false
	case together && h.owner != "":
		return h.last.At != 0 && h.last.At < o.Written.At
	}
	return h.last.precedes(o.Written)
}
