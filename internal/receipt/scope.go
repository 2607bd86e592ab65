package receipt

import (
	"fmt"
	"strings"

	"unrecall/internal/config"
	"unrecall/internal/erasure"
)

// Asked describes what a request asks to forget, such as "1 record and 2 conversations".
func Asked(e *erasure.Extent) string {
	var parts []string
	if e.Records > 0 {
		parts = append(parts, Count(e.Records, "record"))
	}
	if e.Conversations > 0 {
		parts = append(parts, Count(e.Conversations, "conversation"))
	}
	switch {
	case e.Topic:
		return "one topic"
	case e.Expired:
		return "the expired records"
	case len(parts) == 0:
		return "what had come back"
	}
	return strings.Join(parts, " and ")
}

// ScopeLine returns a sentence on what a case is to forget, and on what it leaves in place.
func ScopeLine(e *erasure.Extent) string {
	line := "The request is to forget " + Asked(e) + ". No account is erased."
	if e.SaidElsewhere > 0 {
		line += " The owner said the same in " + Count(e.SaidElsewhere, "other message") + ", left in place."
	}
	return line
}

// Left returns the receipt's exceptions (caveats) for the records of a collection that a forget or expire case had to
// leave.
func Left(c *config.Collection, uneditable, undated, overflow int) (all []erasure.Exception) {
	for _, left := range []struct {
		kind    erasure.ExceptionKind
		records int
		text    string
	}{
		{erasure.Uneditable, uneditable, "with the same words stayed, since conversations there only go whole. Forget those conversations too."},
		{erasure.Undated, undated, "with no time in `order` stayed, whatever the age."},
		{erasure.Untraced, overflow, "did not fit into one case, and stayed unread. An expiry takes them in its next run."},
	} {
		if left.records > 0 {
			all = append(all, erasure.Exception{Kind: left.kind, Destination: c.Destination, Name: c.Name, Count: left.records,
				Text: fmt.Sprintf("%s: %s %s", c.Ref(), Count(left.records, "record"), left.text)})
		}
	}
	return all
}

// Textless is the receipt's exception for records to forget that the app had already deleted, when the request did not
// include their text.
func Textless(records int) erasure.Exception {
	return erasure.Exception{Kind: erasure.Untraced, Count: records,
		Text: Count(records, "record") + " had gone already, and the request had no text. Linked records went, and a copy with no link may remain."}
}

// KnownInScope adapts the result of Known to a request that forgets only part of an account. Such a
// request does not scan other people's records, and cannot use a service that erases whole
// customers.
func KnownInScope(cfg *config.Config, known []erasure.Exception) (all []erasure.Exception) {
	for _, e := range known {
		if e.Kind != erasure.OwnerOnly && e.Kind != erasure.Unverified {
			all = append(all, e)
		}
	}
	for _, d := range cfg.Destinations {
		if d.Manual() {
			all = append(all, erasure.Exception{Kind: erasure.Uneditable, Destination: d.Name, Text: d.Name + " is a manual step, which is not marked done. A scope waits for one under gdpr or ccpa alone."})
		} else if d.Service() {
			all = append(all, erasure.Exception{Kind: erasure.Uneditable, Destination: d.Name, Text: d.Name + " only erases whole customers, so it was not asked."})
		}
	}
	return all
}
