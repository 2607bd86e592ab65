package receipt

import (
	"slices"
	"strings"

	"unrecall/internal/config"
	"unrecall/internal/setup/rules"
	"unrecall/internal/text/match"
)

// Names reports whether a text may name the subject (the customer being erased). Such a text must
// not be stored permanently, for example on a receipt.
func Names(m *match.Matcher, text string) bool { return Person(m, text) != text }

// Person returns the name to record for a requester or a reviewer. If the name is or resembles the
// erased customer's, it returns a placeholder.
func Person(m *match.Matcher, name string) string {
	switch reading := m.Read([]byte(name)); {
	case reading.Certain || m.Owns(name):
		return "subject"
	case len(reading.Forms) > 0:
		return "withheld, as it resembles the subject's name"
	}
	return name
}

// WithheldAddress replaces a requester's e-mail address that may be the erased customer's own.
const WithheldAddress = "withheld, as the address may be the subject's"

// WithheldWords replaces a ground or a reason that turned out, after it was given, to name the
// erased customer.
const WithheldWords = "withheld, as it names the subject"

// desks are the local parts of e-mail addresses that belong to a company's team, and not to a
// person.
var desks = strings.Fields("dpo dpa privacy legal compliance gdpr ccpa support help helpdesk security ops admin dataprotection datenschutz")

// Staff reports whether an e-mail address belongs to the company and not to the erased customer.
// known is false if that cannot be told from the address and the config's controller.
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

// schemaWords are words that are common in table names, and very rare in customers' names.
var schemaWords = strings.Fields(`public main app api auth account active activity address agent alembic answer archive article asset attachment audit
	backup billing blob block bookmark cache call channel chat checkpoint chunk class collection comment config contact content conversation copy
	customer data deleted doc document draft edge element email embedding entity entry episode event export extra fact feedback file folder forgotten
	group history import index info invoice item job key knowledge label legacy line link list log login mail member membership memory memories message
	meta metadata migration model new node note notification old order org organization other page payment permission post profile project prompt queue
	rating reaction record relation relationship report request result role run schema search secret session setting snapshot staff state stat step store
	subscription summary summaries support table tag task team temp tenant test thread ticket tmp token tool transcript unlisted upload usage user vector version view`)

// Impersonal returns a test of whether a table's name is safe to put on a receipt. A name is safe
// if each of its words is in schemaWords or is already part of a collection's name in the config.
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
