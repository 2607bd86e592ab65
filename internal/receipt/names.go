package receipt

import (
	"slices"
	"strings"

	"unrecall/internal/config"
	"unrecall/internal/setup/rules"
	"unrecall/internal/text/match"
)

// Names reports whether a text that is to be kept for good may name the subject.
func Names(m *match.Matcher, text string) bool { return Person(m, text) != text }

// Person is how a requester or a reviewer is recorded.
func Person(m *match.Matcher, name string) string {
	switch reading := m.Read([]byte(name)); {
	case reading.Certain || m.Owns(name):
		return "subject"
	case len(reading.Forms) > 0:
		return "withheld, as it resembles the subject's name"
	}
	return name
}

// WithheldAddress stands for a requester's e-mail address that may be the subject's own.
const WithheldAddress = "withheld, as the address may be the subject's"

// WithheldWords stands for a ground or a reason that names the subject by a name that was learned after it was given.
const WithheldWords = "withheld, as it names the subject"

// desks are mailboxes that belong to a job, and to no customer.
var desks = strings.Fields("dpo dpa privacy legal compliance gdpr ccpa support help helpdesk security ops admin dataprotection datenschutz")

// Staff says whether an e-mail address is surely the company's, and whether that is known either way.
func Staff(controller config.Controller, subject match.Party, address string) (staff, known bool) {
	local, domain, _ := strings.Cut(strings.ToLower(address), "@")
	for _, p := range append([]match.Party{subject}, subject.Contacts...) {
		words := strings.Fields(p.Name + " " + strings.Join(p.Aliases, " "))
		for _, email := range p.Emails {
			if own, _, _ := strings.Cut(strings.ToLower(email), "@"); !slices.Contains(desks, own) {
				words = append(words, own)
			}
		}
		if slices.ContainsFunc(words, func(word string) bool {
			return len(match.Fold(word)) > 3 && strings.Contains(match.Fold(local+" "+domain), match.Fold(word))
		}) {
			return false, true
		}
	}
	_, ours, configured := strings.Cut(strings.ToLower(controller.Contact), "@")
	staff = slices.Contains(desks, local) || configured && strings.HasPrefix(ours+" ", domain+" ")
	return staff, staff || configured
}

// schemaWords are words that tables and classes are named with, and customers hardly ever.
var schemaWords = strings.Fields(`public main app api auth account active activity address agent alembic answer archive article asset attachment audit
	backup billing blob block bookmark cache call channel chat checkpoint chunk class collection comment config contact content conversation copy
	customer data deleted doc document draft edge element email embedding entity entry episode event export extra fact feedback file folder forgotten
	group history import index info invoice item job key knowledge label legacy line link list log login mail member membership memory memories message
	meta metadata migration model new node note notification old order org organization other page payment permission post profile project prompt queue
	rating reaction record relation relationship report request result role run schema search secret session setting snapshot staff state stat step store
	subscription summary summaries support table tag task team temp tenant test thread ticket tmp token tool transcript unlisted upload usage user vector version view`)

// Impersonal returns a test of whether the name of a table or a class surely says nothing of any
// customer: each of its words is an ordinary one, or stands in the config already.
func Impersonal(cfg *config.Config) func(name string) bool {
	known := slices.Clone(schemaWords)
	for _, c := range cfg.Collections() {
		known = append(known, rules.Words(c.Ref())...)
	}
	return func(name string) bool {
		words := rules.Words(name)
		return len(strings.Join(words, "")) == len(strings.Map(dropSigns, name)) && !slices.ContainsFunc(words, func(word string) bool {
			return !slices.Contains(known, word) && !slices.Contains(known, strings.TrimSuffix(word, "s"))
		})
	}
}

func dropSigns(r rune) rune {
	if strings.ContainsRune(`._-"`, r) {
		return -1
	}
	return r
}
