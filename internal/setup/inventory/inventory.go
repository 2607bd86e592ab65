// Package inventory describes what a delete removes and what is kept, in words that a product can
// show beside its delete button. It reads only the config, and its output has no personal data or
// URL.
package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"unrecall/adapters"
	"unrecall/internal/config"
)

// Inventory is the whole statement.
type Inventory struct {
	Destinations []Destination `json:"destinations"`
	Retained     []Retained    `json:"retained"`
	// Notes apply to every destination.
	Notes []string `json:"notes"`
}

// Destination says what a delete does in one destination.
type Destination struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	// Verified is false where nothing can confirm the deletion.
	Verified    bool         `json:"verified"`
	Collections []Collection `json:"collections"`
	// Excluded is what the config declares free of user content.
	Excluded []string `json:"excluded,omitempty"`
}

// Collection says what a delete does to one collection.
type Collection struct {
	Name   string `json:"name"`
	Layer  string `json:"layer"`
	Delete string `json:"delete"`
	// Limit says what may be left there.
	Limit string `json:"limit,omitempty"`
}

// Retained is data that a delete does not remove, such as a backup.
type Retained struct {
	Name string `json:"name"`
	Kind string `json:"kind,omitempty"`
	Why  string `json:"why,omitempty"`
	// Days is how long the data stays after a delete, and Until is the resulting date for a delete
	// today. Both are empty if the data has no expiry.
	Days  int    `json:"days,omitempty"`
	Until string `json:"until,omitempty"`
}

// Of returns the inventory for a delete made at now.
func Of(cfg *config.Config, now time.Time) Inventory {
	inv := Inventory{Notes: []string{
		"A record that is also about someone else, or that may not be about you, is reviewed first. Your part is then removed.",
		"A record under a legal hold is kept until the hold is lifted, and your receipt says so.",
		"Deleted data can no longer be read or searched. Its bytes stay in a store's files until the store reuses the space.",
		"A delete reaches only the destinations listed here.",
	}}
	for _, d := range cfg.Destinations {
		out := Destination{Name: d.Name, Kind: d.Kind, Verified: !d.Unverified, Excluded: d.Exclude}
		for _, c := range d.Collections {
			out.Collections = append(out.Collections, Collection{
				Name:  cmp.Or(catchAlls[c.Name], c.Name),
				Layer: string(c.Layer), Delete: effect(d, c), Limit: limit(d, c),
			})
		}
		inv.Destinations = append(inv.Destinations, out)
	}
	own := []config.Retained{
		{Name: "fingerprints of what was deleted", Kind: "digest", ExpiresAfter: cfg.Limits.KeepDigests,
			Note: "pseudonymous, with no name or text; they catch data that a restored backup brings back"},
		{Name: "the receipt of the delete", Kind: "audit", Note: "dates, counts and a pseudonym; it is the evidence that the delete was done"},
	}
	for _, r := range slices.Concat(cfg.Retained, own) {
		kept := Retained{Name: r.Name, Kind: r.Kind, Why: r.Note}
		if r.ExpiresAfter > 0 {
			const day = 24 * time.Hour
			kept.Days, kept.Until = int((r.ExpiresAfter+day-1)/day), now.UTC().Add(r.ExpiresAfter).Format(time.DateOnly)
		}
		inv.Retained = append(inv.Retained, kept)
	}
	return inv
}

var catchAlls = map[string]string{adapters.AllNodes: "all nodes", adapters.AllEdges: "all relationships"}

func effect(d *config.Destination, c *config.Collection) string {
	switch {
	case d.Service() && d.Unverified:
		return "The service is told to delete your data."
	case d.Service():
		return "The service is told to delete your data, and then asked whether it has any left."
	case c.Flush:
		return "The whole cache is emptied."
	case c.FlushUnowned:
		return "Your entries are deleted, and so is every entry that could be anyone's."
	}
	var ways []string
	if len(c.Owner) > 0 {
		ways = append(ways, "are yours")
	}
	if len(c.Conversation) > 0 && !c.WholeConversation {
		ways = append(ways, "belong to your conversations")
	}
	if !c.OwnerOnly {
		ways = append(ways, "name you")
	}
	if len(c.Sources) > 0 {
		ways = append(ways, "were made from your data")
	}
	noun := map[config.Layer]string{config.Cache: "Cached entries", config.Edge: "Relationships", config.Node: "Nodes", config.File: "Files"}[c.Layer]
	switch {
	case c.WholeConversation:
		return "Conversations that are yours or name you are deleted whole."
	case c.Layer == config.Edge:
		ways = append(ways, "lead to you")
	case c.Layer == config.Cache:
		ways = append(ways, "point to your data")
	}
	if c.Retain != nil {
		return fmt.Sprintf("Records that %s are kept, on the ground of %s, and emptied but for %s.",
			either(ways), c.Retain.Ground, strings.Join(append([]string{"their key"}, c.Retain.Fields...), ", "))
	}
	text := fmt.Sprintf("%s that %s are deleted", cmp.Or(noun, "Records"), either(ways))
	if len(c.Vectors) > 0 || c.Layer == config.Embedding {
		text += ", with their embeddings"
	}
	if len(c.Refers) > 0 {
		text += ". Other people's records lose their references to you"
	}
	return text + "."
}

func either(ways []string) string {
	if last := len(ways) - 1; last > 0 {
		return strings.Join(ways[:last], ", ") + " or " + ways[last]
	}
	return strings.Join(ways, "")
}

func limit(d *config.Destination, c *config.Collection) string {
	switch {
	case d.Unverified:
		return "It is reported deleted, not verified."
	case d.Service() || c.Flush:
		return ""
	case slices.ContainsFunc(c.Sources, func(s *config.Source) bool { return s.Of.Retain != nil }) && c.Retain == nil && c.Layer != config.Embedding:
		return "What is part of a record that must be kept stays with it."
	case c.OwnerOnly:
		return "Other people's records here are not searched for your name."
	case c.Layer == config.Cache && len(c.Owner)+len(c.Sources) == 0:
		return "An entry that describes you without naming you stays until it expires."
	}
	return ""
}
