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

// holder is how a record that has some of the subject's words stands to them.
type holder struct {
	collection string
	// owner stands for the other customer whose record it is, if there is one.
	owner string
	// near is true if the subject has a part in it, or in its conversation.
	near bool
	// tells is true if it mentions the subject. It may then have the words from them, whoever owns it and however old it is.
	tells bool
	last  moment
	// conversation and place are set for a turn of a conversation.
	conversation string
	place        float64
	// peer is true of another person's turn beside the subject's, in a collection where both write.
	peer bool
}

// holder returns false for a record that cannot be a copy, since it is the subject's own.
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
		if h.near = h.near || w.Conversations[strings.ToLower(id)]; id != r.Key { // a thread's title is made from what was said in it
			h.conversation, h.place = strings.ToLower(id), find.Position(r, c)
		}
	}
	paths, subjectWrites := w.Tags[c.Ref()]
	owners := record.Select(r, c.Owner)
	for _, path := range paths {
		owners = append(owners, record.Values(r, path)...)
	}
	h.near = h.near || slices.ContainsFunc(owners, s.Matcher.Owns)
	// Where the subject's own records have no owner either, another conversation or source is another person's.
	if len(owners) == 0 && subjectWrites && !h.near && !s.Seeds.Reach(r, c) {
		owners = append(conversations, record.Sources(r, c)...)
	}
	if owners = slices.DeleteFunc(owners, s.Matcher.Owns); len(owners) > 0 {
		h.owner = owners[0]
	}
	h.peer = h.owner != "" && h.near && origin != hosting && h.conversation != "" && subjectWrites
	h.tells = slices.ContainsFunc(r.Fields, func(f adapters.Field) bool {
		hit, _ := s.Matcher.Screen(f.Value)
		return hit
	})
	_, h.last = written(r, c)
	return h, true
}

func (h holder) apart() bool { return h.owner != "" && !h.near }

func (h holder) bar() fingerprint.Bar {
	switch {
	case h.owner != "":
		return fingerprint.LongSentences
	case h.near: // echoes are found there, by more than a word's length
		return fingerprint.Sentences
	}
	return fingerprint.Words
}

// mayBeAuthor reports whether the subject's record may be the copy, as is a memory of theirs that was extracted from another's turn.
func (h holder) mayBeAuthor(o *Original) bool {
	return h.peer && h.collection != o.Collection && !o.Written.precedes(h.last)
}

// hadFirst reports whether the record had an original's words before the subject did.
func (h holder) hadFirst(o *Original) bool {
	together := h.collection == o.Collection
	switch {
	case h.peer && !together:
		return h.last.precedes(o.Written)
	case h.near: // a summary there is rewritten as the conversation goes on, whatever its date
		return together && h.conversation != "" && h.conversation == o.Conversation && cmp.Less(h.place, o.Place)
	case h.tells:
		return false
	case together && h.owner != "":
		return h.last.At != 0 && h.last.At < o.Written.At
	}
	return h.last.precedes(o.Written)
}
