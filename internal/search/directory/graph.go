package directory

import (
	"cmp"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/record"
	"unrecall/internal/search/find"
	"unrecall/internal/text/match"
)

// Related streams the two nodes of every contacts_via relationship.
type Related func(visit func(from, to *adapters.Record) error) error

// Contacts returns an organization's contacts according to a graph. Contacts who may also belong to another
// customer are listed in shared too, so that their mentions go to review.
func Contacts(m *match.Matcher, graph *config.Destination, related Related) (contacts, shared []match.Party, err error) {
	// theirs reports whether another customer owns a node. Their graph may have a node for the subject too, and its neighbours are then that
	// customer's contacts.
	theirs := func(node *adapters.Record) bool {
		return slices.ContainsFunc(graph.Collections, func(c *config.Collection) bool {
			return c.Layer == config.Node && slices.ContainsFunc(record.Select(node, c.Owner), func(owner string) bool { return !m.Owns(owner) })
		})
	}
	var keys []string
	parties, doubtful := map[string]match.Party{}, map[string]bool{}
	err = related(func(from, to *adapters.Record) error {
		contact, organization := from, to
		if !find.IsNamed(m, to) {
			contact, organization = to, from
		}
		if !find.IsNamed(m, organization) || theirs(organization) {
			return nil
		}
		if _, known := parties[contact.Key]; !known {
			keys = append(keys, contact.Key)
			parties[contact.Key] = party(contact)
		}
		// Mark the contact as doubtful if another customer owns it, or if it may be the subject's parent company: it is not a person, and the
		// relationship points from the subject to it.
		if theirs(contact) || contact == to && !isPerson(contact) {
			doubtful[contact.Key] = true
		}
		return nil
	})
	if err != nil || len(keys) == 0 {
		return nil, nil, err
	}
	err = related(func(from, to *adapters.Record) error {
		for _, pair := range [][2]*adapters.Record{{from, to}, {to, from}} {
			_, isContact := parties[pair[0].Key]
			if _, colleague := parties[pair[1].Key]; isContact && !colleague && !find.IsNamed(m, pair[1]) {
				doubtful[pair[0].Key] = true
			}
		}
		return nil
	})
	for _, key := range keys {
		contacts = append(contacts, parties[key])
		if doubtful[key] {
			shared = append(shared, parties[key])
		}
	}
	return contacts, shared, err
}

// party converts a node to a party without the node's id. Graph ids are not the app's ids, and could equal
// another customer's.
func party(node *adapters.Record) match.Party {
	e := Read(node)
	return match.Party{Kind: match.Person, Name: cmp.Or(e.Name, e.ID), Aliases: e.Aliases, Emails: e.Emails, Phones: e.Phones}
}

func isPerson(node *adapters.Record) bool {
	return slices.ContainsFunc(record.Values(node, adapters.FieldLabels), func(label string) bool {
		label = strings.ToLower(label)
		return strings.Contains(label, "person") || strings.Contains(label, "contact")
	})
}
