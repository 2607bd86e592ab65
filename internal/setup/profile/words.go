package profile

import (
	"slices"
	"strings"
	"sync"

	"unrecall/internal/setup/rules"

	"github.com/jinzhu/inflection"
)

// singulars remembers its answers, since each takes dozens of regular expressions.
var singulars sync.Map

// Words divides a name into words, in the singular and without numbers.
func Words(name string) (words []string) {
	for _, word := range rules.Words(name) {
		if word = strings.Trim(word, "0123456789"); len(word) > 1 {
			singular, known := singulars.Load(word)
			if !known {
				singular = inflection.Singular(word)
				singulars.Store(word, singular)
			}
			words = append(words, singular.(string))
		}
	}
	return words
}

// Vocabulary is a set of words that many apps use for one idea.
type Vocabulary map[string]bool

// Of returns the vocabulary of the words in a text.
func Of(text string) Vocabulary {
	v := Vocabulary{}
	for word := range strings.FieldsSeq(text) {
		// The plain rule covers these lists, and spares each start of the program the full one.
		v[word], v[strings.TrimSuffix(word, "s")] = true, true
	}
	return v
}

// Has reports whether it has the word.
func (v Vocabulary) Has(word string) bool { return v[word] }

// Any reports whether it has one of the words.
func (v Vocabulary) Any(words []string) bool { return slices.ContainsFunc(words, v.Has) }

// All reports whether it has each of the words.
func (v Vocabulary) All(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !v[word] })
}

// Ends reports whether it has the last of the words. That may be several run together, as in chatmessage.
func (v Vocabulary) Ends(words []string) bool {
	const shortest = 7 // "border" is no order
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	for i := range len(last) {
		if end := last[i:]; v[end] && (i == 0 || len(end) >= shortest || end == "user") {
			return true
		}
	}
	return false
}

// Noun returns the words of a table's name, without its schema.
func (t *Table) Noun() []string {
	if t.noun == nil {
		t.noun = Words(t.Bare())
	}
	return t.noun
}

// Bare returns a table's name without its schema.
func (t *Table) Bare() string {
	if t.Driver.Qualified {
		return strings.Trim(t.Name[strings.Index(t.Name, ".")+1:], `"`)
	}
	return t.Name
}

// Is reports whether the table's name ends in one of these nouns.
func (t *Table) Is(nouns Vocabulary) bool { return nouns.Ends(t.Noun()) }

// Fit is how well a name fits a table's.
type Fit int

// The fits, from the worst.
const (
	NoFit     Fit = iota
	Qualified     // last_message, of messages
	Short         // message, of ticket_messages
	Exact
)

// Fits says how well the words name the table.
func (t *Table) Fits(words []string) Fit {
	noun := t.Noun()
	endsIn := func(long, short []string) bool {
		for i := 1; i < len(long); i++ {
			if strings.Join(long[i:], "") == strings.Join(short, "") {
				return true
			}
		}
		return false
	}
	switch {
	case len(words) == 0 || len(noun) == 0:
		return NoFit
	case strings.Join(noun, "") == strings.Join(words, ""):
		return Exact
	case endsIn(noun, words):
		return Short
	case endsIn(words, noun):
		return Qualified
	}
	return NoFit
}

var (
	idWords = Of(`id uuid guid pk fk key ref`)
	// tenants are groups of people, and never one.
	tenants = Of(`tenant organization organisation org team company workspace business firm department group guild household family
		school clinic practice shop store site agency institution enterprise community club branch office`)
	endUsers = Of(`customer client patient student learner pupil guest shopper buyer subscriber visitor contact lead candidate applicant
		donor passenger rider player attendee consumer requester reader borrower resident`)
	anyUsers = Of(`user person member profile`)
	staff    = Of(`staff agent admin administrator employee operator moderator teacher instructor tutor doctor clinician practitioner
		technician recruiter driver courier coach worker rep`)
)
