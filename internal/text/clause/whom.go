package clause

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"unrecall/internal/text/lang"
	"unrecall/internal/text/match"
)

const (
	feminine  = lang.She | lang.Her
	masculine = lang.He | lang.Him
)

// resolver works out whom each word refers to. A pronoun refers to the subject unless there is evidence that
// it refers to another party.
type resolver struct {
	*Text
	genders map[string]lang.Kind // by name; "" is the subject, and lang.It means an organization
	subject *Word                // the subject's last mention, if a pronoun can still refer to it
	others  []*Word              // the last few other parties, the latest first
	topic   *Word                // the name that the most recent clause with a topic was about
	seen    int                  // the index of the last sentence that mentioned the subject
	rival   bool                 // the subject was mentioned after the current topic
	writer  bool                 // "I" is the subject
	user    string               // the word, such as "user", that means the subject
}

func (t *Text) resolve(subject match.Party) {
	r := resolver{Text: t, genders: map[string]lang.Kind{"": lang.PronounOf(subject.Name)}, seen: -2}
	if len(subject.Contacts) > 0 {
		r.genders[""] = 0
	} else if subject.Kind == match.Organization {
		r.genders[""] = lang.It
	}
	known := len(r.genders)
	if r.text(); len(r.genders) > known { // run again: a gender learned late may resolve an earlier pronoun
		(&resolver{Text: t, genders: r.genders, seen: -2}).text()
	}
}

func (r *resolver) text() {
	t, addressed := r.Text, false
	for i := range t.Sentences {
		s := &t.Sentences[i]
		if newSpeaker := t.markTurn(i); newSpeaker {
			addressed, r.writer = false, false
		}
		if t.Own {
			r.subject = &Word{Who: Subject, Name: true}
		}
		for k := range s.Clauses {
			c := &s.Clauses[k]
			for j := range c.Words {
				if w := &c.Words[j]; w.Name && t.addresses(s, k, j) {
					w.Vocative, addressed = true, w.Who == Subject
				}
			}
			s.Addressed = s.Addressed || addressed
			r.clause(i, k)
		}
	}
}

func (r *resolver) clause(i, k int) {
	s := &r.Sentences[i]
	c := &s.Clauses[k]
	var inherited, fallback *Word
	if c.topic = nil; c.Follows() {
		inherited = s.inherited(k)
	}
	r.rival = r.rival && c.Follows() && !c.addsSpeech()
	for j := range c.Words {
		w := &c.Words[j]
		switch {
		case w.Vocative:
			continue
		case w.Name && w.Who == Other:
			r.others = append([]*Word{w}, r.others[:min(len(r.others), 3)]...)
		case w.Name:
			r.introduce(s, c, j)
			w.Listener = c.topic != nil && c.topic.Who != Subject && r.listens(s, c, j) || c.topic == nil && inherited != nil && inherited.Who != Subject && r.listens(s, c, j)
			r.subject = w
		case w.Is(feminine | masculine):
			if w.Who, w.of = Nobody, r.antecedent(w, i, firstOf(c.topic, inherited)); w.of != nil {
				w.Who = w.of.Who
			}
		case w.Is(lang.I|lang.Me) && (r.writer || s.Turn), w.Is(lang.User) && w.Stem == r.user:
			w.Who = Subject
		case w.Is(lang.I | lang.Me | lang.User):
			w.Who = Writer
		}
		if w.Who == Nobody && w.Is(lang.You) {
			w.Who = Reader
		}
		if w.Who == Subject && !w.Listener {
			r.seen, r.rival = i, true
		}
		// A party is a grammatical object if it follows a preposition, or follows the verb in a clause that
		// inherits its grammatical subject. An object is the topic only if there is no other.
		object := j > 0 && (c.Words[j-1].Is(lang.Preposition) && !s.Language.Unspaced || inherited != nil && (c.link == predicate || j > 2 || c.Words[0].Is(lang.Participle)))
		if w.Who != Nobody && object {
			fallback = firstOf(fallback, w)
		} else if w.Who != Nobody {
			c.topic = firstOf(c.topic, w)
		}
	}
	if c.topic = firstOf(c.topic, inherited, fallback); c.topic != nil && c.topic.named().Name {
		r.topic = c.topic.named()
	}
}

// firstOf returns the first of these words that is not nil.
func firstOf(words ...*Word) *Word {
	if at := slices.IndexFunc(words, func(w *Word) bool { return w != nil }); at >= 0 {
		return words[at]
	}
	return nil
}

// inherited returns the topic that clause k takes from earlier clauses if it names no party itself.
func (s *Sentence) inherited(k int) *Word {
	c, before := &s.Clauses[k], &s.Clauses[k-1]
	switch last := before.last(); {
	// A relative clause after a name: "Ilsa, who keeps bees".
	case c.link == dependent && last.Name && !last.Listener && c.Words[0].Is(lang.Which):
		return last
	case c.addsSpeech():
		// Go back past dependent clauses to find the speaker. In "Tobin said that Ilsa left and added that it rained", Tobin adds.
		for k > 1 && s.Clauses[k-1].link == dependent {
			k--
		}
		return s.Clauses[k-1].topic
	}
	return before.topic
}

// addsSpeech reports whether a clause is a second predicate such as "and mentioned".
func (c *Clause) addsSpeech() bool {
	return c.link == predicate && slices.ContainsFunc(c.Words[:min(len(c.Words), 3)], func(w Word) bool { return w.Is(speech) })
}

// named returns the name that a pronoun refers to, or w itself if it has none.
func (w *Word) named() *Word { return firstOf(w.of, w) }

// introduce checks whether the subject's name at word j is an introduction, as in "I am Ilsa". If so, "I" or
// "the user" means the subject from there on.
func (r *resolver) introduce(s *Sentence, c *Clause, j int) {
	if j == 0 || r.possessive(c.Words, j) || j+1 < len(c.Words) && s.Language.Unspaced && c.Words[j+1].Is(lang.Preposition) ||
		!s.Language.Introduces(r.Text.Text[c.Start:c.Words[j].Start]) {
		return
	}
	for _, w := range slices.Backward(c.Words[max(0, j-4):j]) {
		if w.Is(lang.User) {
			r.user = w.Stem
			return
		}
	}
	r.writer = true
}

// listens reports whether the person named at word j is only being told something.
func (r *resolver) listens(s *Sentence, c *Clause, j int) bool {
	if !c.Has(lang.Tells) || c.Has(lang.Asks) || r.possessive(c.Words, j) || j == 0 {
		return false
	}
	before, after := &c.Words[j-1], c.Words[j+1:]
	if s.Language.DropsSubject && len(after) > 0 && after[0].Start == c.Words[j].End { // the particle comes after the name
		return after[0].Is(lang.Preposition) || len(after) > 1 && after[0].Is(lang.Honorific) && after[1].Is(lang.Preposition)
	}
	told := before.Is(lang.Tells) || before.Is(lang.Preposition) && (j > 1 && c.Words[j-2].Is(lang.Tells) || len(after) == 0 && slices.ContainsFunc(c.Words[max(0, j-reach):j], func(w Word) bool { return w.Is(lang.Tells) }) ||
		len(after) > 0 && after[0].Is(lang.Tells))
	return told && (len(after) == 0 || after[0].Is(lang.Preposition|article|lang.Which|lang.That|lang.Tells|feminine|masculine) && !after[0].Is(lang.Auxiliary))
}

// antecedent returns the name that pronoun w in sentence i refers to, or nil. topic is whom the pronoun's
// clause is about so far.
func (r *resolver) antecedent(w *Word, i int, topic *Word) *Word {
	var subject, other *Word
	if r.subject != nil && r.admits(r.subject, w) {
		subject = r.subject
	}
	if topic != nil {
		topic = topic.named()
	}
	for _, o := range append([]*Word{topic, r.topic}, r.others...) {
		if o != nil && o.Who == Other && r.admits(o, w) {
			other = o
			break
		}
	}
	if subject != nil && other != nil {
		mine, theirs := r.gender(subject) != 0, r.gender(other) != 0
		within := other == topic && !r.rival                     // the other party is this clause's topic: "Tobin sold his kayak"
		next := other == r.topic && topic == nil && r.seen < i-1 // the other party was the last topic: "Tobin left. He rows."
		follows := other == r.topic && topic == nil && theirs && r.seen < i
		if (within || next) && (theirs || !r.Own && (!mine || within && r.subject.Start < r.Sentences[i].Start)) || follows {
			subject = nil
		}
	}
	name := firstOf(subject, other)
	if gender := w.Kind & (feminine | masculine); name != nil && name == topic && r.gender(name) == 0 && (gender&feminine == 0 || gender&masculine == 0) {
		r.genders[r.key(name)] = map[bool]lang.Kind{true: lang.She, false: lang.He}[gender&feminine != 0]
	}
	return name
}

func (r *resolver) key(name *Word) string {
	if name.Who == Subject {
		return ""
	}
	return name.Text
}

func (r *resolver) gender(name *Word) lang.Kind {
	if name.party != nil && name.party.Body {
		return lang.It
	}
	if known := r.genders[r.key(name)]; known != 0 {
		return known
	}
	return lang.PronounOf(name.Text)
}

func (r *resolver) admits(name, pronoun *Word) bool {
	gender := r.gender(name)
	return gender == 0 || gender == lang.She && pronoun.Is(feminine) || gender == lang.He && pronoun.Is(masculine)
}

// addresses reports whether word j of clause k is placed like a name that addresses someone, as in "Thanks,
// Ilsa!"
func (t *Text) addresses(s *Sentence, k, j int) bool {
	c := &s.Clauses[k]
	w, before, after := &c.Words[j], c.Words[:j], c.Words[j+1:]
	honorific := len(after) > 0 && after[0].Is(lang.Honorific)
	if honorific {
		w, after = &after[0], after[1:]
	}
	rest := strings.TrimLeft(t.Text[w.End:s.End], " *_")
	next, _ := utf8.DecodeRuneInString(rest)
	pause := rest == "" || strings.ContainsRune(",!?.;，、！？。—–-", next)
	const longestGreeting = 4
	switch {
	case j == 0 && strings.HasSuffix(t.Text[:c.Words[0].Start], "@"):
		return k == 0 && (len(after) == 0 || !after[0].Is(verb))
	case j == 0 && len(after) == 0:
		return k == 0 && strings.ContainsAny(rest, "!！")
	case j == 0: // a leading name addresses Ilsa in "Ilsa, the cover can be changed", but not in "Ilsa, my sister, has lupus"
		return k == 0 && pause && !after[0].Name && !after[0].Is(lang.Which&^lang.Question|lang.And) &&
			(honorific || s.Language.Unspaced || s.Question || after[0].Is(lang.Greeting|lang.You|lang.Me&^lang.A) && !after[0].Is(lang.A) || t.opens(s.Language, after))
	case j <= longestGreeting && before[0].Is(lang.Greeting) && !slices.ContainsFunc(before, func(w Word) bool { return !w.Is(lang.Greeting|lang.You) && !isSmallTalk(&w) }):
		return pause || len(after) > 0 && isSubject(&after[0])
	case !pause || !strings.ContainsAny(t.gap(&before[j-1], &c.Words[j]), ",，、") || before[j-1].Name || len(after) > 0 && (after[0].Name || after[0].Is(verb|lang.Which|lang.And)):
		return false
	}
	// A name after a comma addresses that person in "I row too, Ilsa", but not after "a" and a noun, as in "I have a niece, Ilsa".
	return strings.ContainsAny(t.Text[c.End:s.End], "!?！？") || before[j-1].Is(lang.Stop) ||
		c.Has(lang.I|lang.Me|lang.You) && (j < 2 || !before[j-2].Is(lang.A))
}

// AddressesOther reports whether the text speaks to another party by name.
func (t *Text) AddressesOther() bool {
	return slices.ContainsFunc(t.Sentences, func(s Sentence) bool {
		return slices.ContainsFunc(s.Clauses, func(c Clause) bool { return c.any(func(w *Word) bool { return w.Vocative && w.Who == Other }) })
	})
}

// Vocatives yields possible nicknames: words that are not known names but are used to address someone.
// greeted is true if the word is next to a greeting or an honorific, as in "Thanks, Deb!"
func (t *Text) Vocatives(yield func(w *Word, greeted bool) bool) {
	for i := range t.Sentences {
		s := &t.Sentences[i]
		for k := range s.Clauses {
			c := &s.Clauses[k]
			for j := range c.Words {
				w := &c.Words[j]
				first, _ := utf8.DecodeRuneInString(t.Text[w.Start:])
				honorific := j+1 < len(c.Words) && c.Words[j+1].Is(lang.Honorific)
				if w.Name || w.Kind != 0 || !unicode.IsUpper(first) && !honorific || !t.addresses(s, k, j) {
					continue
				}
				// German capitalizes all nouns, so "Tolles Foto!" (Great photo!) contains no name.
				greeted := j > 0 && c.Words[j-1].Is(lang.Greeting) && (!s.Language.CapitalizesNouns || !c.Words[j-1].Is(lang.Remark))
				if !yield(w, greeted || honorific) {
					return
				}
			}
		}
	}
}
