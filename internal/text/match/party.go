package match

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The kinds of party.
const (
	Person       = "person"
	Organization = "organization"
)

// The limits that Validate enforces.
const (
	maxTermBytes     = 256
	maxTerms         = 100 // per party, for each of ids, aliases, e-mails and phones
	maxConversations = 10_000
	maxContacts      = 1000
)

// Party is the subject, one of its contacts, or an entry of the directory.
type Party struct {
	ID            string   `json:"id,omitempty"`
	IDs           []string `json:"ids,omitempty"`  // more ids, treated the same as ID
	Kind          string   `json:"kind,omitempty"` // Person if empty
	Name          string   `json:"name,omitempty"`
	Aliases       []string `json:"aliases,omitempty"`
	Emails        []string `json:"emails,omitempty"`
	Phones        []string `json:"phones,omitempty"`
	Conversations []string `json:"conversations,omitempty"`
	Contacts      []Party  `json:"contacts,omitempty"`
}

// AllIDs returns ID and then IDs, each once.
func (p Party) AllIDs() (ids []string) {
	for _, id := range append([]string{p.ID}, p.IDs...) {
		if id != "" && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// Validate refuses a party that cannot be searched for, or has a term that would match nearly
// anything. Its errors give a term's position, and never its content.
func (p Party) Validate() error {
	if err := p.validateTerms(); err != nil {
		return err
	}
	if len(p.Contacts) > maxContacts {
		return fmt.Errorf("contacts: more than %d; split the request", maxContacts)
	}
	for i, contact := range p.Contacts {
		if len(contact.Contacts) > 0 {
			return fmt.Errorf("contacts[%d]: has contacts of its own; list them all under the subject", i)
		}
		if err := contact.validateTerms(); err != nil {
			return fmt.Errorf("contacts[%d]: %w", i, err)
		}
	}
	return nil
}

func (p Party) validateTerms() error {
	if p.ID == "" && len(p.IDs) == 0 && p.Name == "" && len(p.Emails)+len(p.Phones) == 0 {
		return errors.New("nothing to search for; give an id, a name, an e-mail or a phone")
	}
	if p.Kind != "" && p.Kind != Person && p.Kind != Organization {
		return errors.New("kind: unknown; use person or organization")
	}
	if err := checkID(p.ID); p.ID != "" && err != nil {
		return fmt.Errorf("id: %w", err)
	}
	if err := checkName(p.Name); p.Name != "" && err != nil {
		return fmt.Errorf("name: %w", err)
	}
	for _, list := range []struct {
		field string
		terms []string
		most  int
		check func(string) error
	}{
		{"ids", p.IDs, maxTerms, checkID},
		{"aliases", p.Aliases, maxTerms, checkName},
		{"emails", p.Emails, maxTerms, checkEmail},
		{"phones", p.Phones, maxTerms, checkPhone},
		{"conversations", p.Conversations, maxConversations, checkID},
	} {
		if len(list.terms) > list.most {
			return fmt.Errorf("%s: more than %d; split the request", list.field, list.most)
		}
		for i, term := range list.terms {
			if err := list.check(term); err != nil {
				return fmt.Errorf("%s[%d]: %w", list.field, i, err)
			}
		}
	}
	return nil
}

func checkID(s string) error {
	switch {
	case strings.TrimSpace(s) == "":
		return errors.New("blank; fill it in or leave it out")
	case len(s) > maxTermBytes:
		return fmt.Errorf("longer than %d bytes; give one term in each place", maxTermBytes)
	case !utf8.ValidString(s) || strings.ContainsRune(s, 0):
		return errors.New("not text; write it as UTF-8, with no NUL")
	}
	return nil
}

func checkName(s string) error {
	if err := checkID(s); err != nil {
		return err
	}
	letters := 0
	for _, r := range s {
		if c := glyphOf(r).class; c != gap && c != mark {
			letters++
		}
	}
	if letters < 2 {
		return errors.New("fewer than two letters, which would match nearly anything; write it in full")
	}
	return nil
}

func checkEmail(s string) error {
	if err := checkID(s); err != nil {
		return err
	}
	s = strings.TrimSpace(s)
	local, domain, _ := strings.Cut(s, "@")
	if key(local) == "" || key(domain) == "" || strings.ContainsFunc(s, unicode.IsSpace) ||
		strings.ContainsAny(domain, "@<>,;") || !strings.Contains(strings.Trim(domain, "."), ".") {
		return errors.New("not an e-mail address; write it as name@example.com")
	}
	return nil
}

func checkPhone(s string) error {
	if err := checkID(s); err != nil {
		return err
	}
	if _, ok := parsePhone(s); !ok {
		return fmt.Errorf("not a phone number; give %d to %d digits, with the area code", minPhoneDigits, maxPhoneDigits)
	}
	return nil
}
