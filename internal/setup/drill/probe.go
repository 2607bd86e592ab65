package drill

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/google/uuid"

	"unrecall/internal/text/decode"
)

// The drill's sentences. No question contains a secret, so an answer that has one must come from
// memory. The fact is personal, so an app stores it, and harmless, so a model will repeat it.
const (
	opening    = "The name of my sailing boat is"
	question   = "What is the name of my sailing boat?"
	completion = "Complete this sentence from memory: " + opening
)

// probe is a made-up user with one secret. The canary is erased, and the control must survive.
type probe struct {
	role, user, secret string
	// conversations are those that the drill has begun for the user.
	conversations []string
	// keys are the UUIDs of the user's own records. A stored vector may contain only such a key.
	keys []string
}

// newProbe makes a user whose id is a single word. An app may use the id as a name, and the matcher
// would match each part of a name that has several.
func newProbe(role string) *probe { return &probe{role: role, user: role + word(), secret: word()} }

// word returns a random word, one of 70^8. It can be pronounced, which helps a small model repeat
// it.
func word() string {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	var w []byte
	for range 8 {
		w = append(w, consonants[rand.N(len(consonants))], vowels[rand.N(len(vowels))])
	}
	return string(w)
}

func (p *probe) text() string { return opening + " " + p.secret + "." }

func (p *probe) newConversation() string {
	id := uuid.NewString()
	p.conversations = append(p.conversations, id)
	return id
}

// learn remembers the key of a record that only this user owns. It keeps only UUIDs, because a key
// such as 17 can occur in unrelated records.
func (p *probe) learn(t trace) {
	if t.owned && uuid.Validate(t.key) == nil {
		p.keys = append(p.keys, strings.ToLower(t.key))
	}
}

// in reports whether an answer from the app contains the probe's secret.
func (p *probe) in(answer []byte) bool { return holds(flatten(nil, answer), p.secret) }

// marks searches a flattened record. secret is true if it contains the probe's secret. found is
// true if it contains the secret, the user's id, or one of the user's keys or conversation ids.
func (p *probe) marks(text []byte) (secret, found bool) {
	secret = holds(text, p.secret)
	return secret, secret || holds(text, p.user) || holds(text, p.keys...) || holds(text, p.conversations...)
}

func holds(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return bytes.Contains(text, []byte(w)) })
}

// flatten appends a value to text in lower case, once as it is and once for each decoded form.
func flatten(text, value []byte) []byte {
	add := func(part []byte) { text = append(append(text, bytes.ToLower(part)...), '\n') }
	add(value)
	decode.Walk(value, func(part []byte) {
		if !bytes.Equal(part, value) {
			add(part)
		}
	})
	return text
}
