package erasure

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"unrecall/internal/text/match"
	"unrecall/internal/text/repeat"
)

// ExpireWorkflow is the name of the scheduled workflow that starts a case to delete expired
// records.
const ExpireWorkflow = "ExpireWorkflow"

// The limits of a scope. A record's text is bounded by MaxInput.
const (
	maxNamed = 1000
	maxKey   = 1024
	maxTopic = 200
)

// Scope limits a request to a part of an account. The request's subject, if there is one, is the
// owner of those records. The account itself stays.
type Scope struct {
	Records       []Named  `json:"records,omitempty"`
	Conversations []string `json:"conversations,omitempty"`
	Topic         string   `json:"topic,omitempty"`
	// Expired selects the records that are older than their collection's `expire`.
	Expired bool `json:"expired,omitempty"`
}

// Named is one record to forget.
type Named struct {
	// In is the record's collection, as destination/name.
	In  string `json:"in"`
	Key string `json:"key"`
	// Text is the record's text. It is needed only if the app has already deleted the record.
	Text string `json:"text,omitempty"`
}

// Extent summarizes a Scope without personal data, for a status or a receipt.
type Extent struct {
	Records       int  `json:"records,omitempty"`
	Conversations int  `json:"conversations,omitempty"`
	Topic         bool `json:"topic,omitempty"`
	Expired       bool `json:"expired,omitempty"`
	// SaidElsewhere counts the owner's other messages that say the same. They stay.
	SaidElsewhere int `json:"said_elsewhere,omitempty"`
}

// Extent returns the summary of a scope, or nil for a nil scope.
func (s *Scope) Extent() *Extent {
	if s == nil {
		return nil
	}
	return &Extent{Records: len(s.Records), Conversations: len(s.Conversations), Topic: s.Topic != "", Expired: s.Expired}
}

func (s *Scope) validate(r Request) error {
	owner, named := len(match.Terms(r.Subject)) > 0, len(s.Records)+len(s.Conversations)
	switch {
	case named == 0 && s.Topic == "" && !s.Expired:
		return errors.New("it is empty; give records, conversations or a topic. To erase a whole customer, leave it out")
	case named > maxNamed:
		return fmt.Errorf("it has more than %d records and conversations; split the request", maxNamed)
	case s.Expired && (owner || named > 0 || s.Topic != ""):
		return errors.New("expired goes alone, with no subject")
	case s.Topic != "" && named > 0:
		return errors.New("a topic goes alone; file the records or conversations apart")
	case s.Topic != "" && !owner:
		return errors.New("a topic needs a subject, whose records are to lose it")
	case s.Topic != "" && (len(s.Topic) > maxTopic || len(repeat.Words(s.Topic)) == 0):
		return fmt.Errorf("a topic is at most %d bytes, and needs a word that is not in every sentence", maxTopic)
	case len(r.Subject.Conversations)+len(r.Subject.Contacts) > 0:
		return errors.New("its subject has conversations or contacts; list conversations in the scope, and give the owner alone")
	case r.Mixed == Delete || r.Mixed == Anonymize:
		return errors.New("it takes no more than it names, so mixed must be redact or review")
	}
	usable := func(key string) bool {
		return strings.TrimSpace(key) != "" && len(key) <= maxKey && utf8.ValidString(key) && !strings.ContainsRune(key, 0)
	}
	if i := slices.IndexFunc(s.Records, func(n Named) bool { return n.In == "" || !usable(n.Key) || !utf8.ValidString(n.Text) }); i >= 0 {
		return fmt.Errorf("records[%d] needs a collection and a key of at most %d bytes, and its key and text must be UTF-8", i, maxKey)
	}
	if i := slices.IndexFunc(s.Conversations, func(id string) bool { return !usable(id) }); i >= 0 {
		return fmt.Errorf("conversations[%d] must be an id of at most %d bytes", i, maxKey)
	}
	return nil
}

// Private returns the subject with the scope's keys and topic added as ids. No label that is kept forever may contain
// these. Short keys are left out, because a support ticket number may have one by chance.
func (r Request) Private() match.Party {
	const shortest = 6
	p := r.Subject
	if r.Scope == nil {
		return p
	}
	keys := slices.Clone(r.Scope.Conversations)
	for _, n := range r.Scope.Records {
		keys = append(keys, n.Key)
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return len(key) < shortest })
	p.IDs = slices.Concat(p.IDs, keys, []string{r.Scope.Topic})
	return p
}
