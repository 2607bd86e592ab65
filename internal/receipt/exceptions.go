// Package receipt decides a case's final state, and writes its receipt, exceptions and letter in
// plain words. An exception is a place where the erased customer's data may remain. The package
// does no I/O, and must not depend on Temporal or the casefile.
package receipt

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/erasure"
)

// maxUnlisted is the most names that the receipt gives, for one destination, of tables or classes that the config does not list.
const maxUnlisted = 25

// Known returns the receipt's exceptions (caveats) that follow from the config alone, such as backups. If erased is not
// zero, each retained copy gets an expiry date counted from that time.
func Known(cfg *config.Config, erased time.Time) []erasure.Exception {
	var all []erasure.Exception
	for _, r := range cfg.Retained {
		all = append(all, retained(r, erased))
	}
	for _, d := range cfg.Destinations {
		if d.Manual() {
			all = append(all, unverified(d.Name, "a manual step, which rests on the word of whoever marks it done."))
		} else if d.Unverified {
			all = append(all, unverified(d.Name, "it has no check call, so what it reports cannot be verified."))
		}
		for _, c := range d.Collections {
			switch {
			case c.Layer == config.Cache && len(c.Owner)+len(c.Conversation)+len(c.Sources) == 0 && !c.Flush && !c.FlushUnowned:
				all = append(all, erasure.Exception{Kind: erasure.OpaqueCache, Destination: d.Name, Name: c.Name,
					Text: c.Ref() + " is a cache with no owner, source or flush: an entry that paraphrases the subject stays until it expires."})
			case c.OwnerOnly && !d.Service():
				all = append(all, erasure.Exception{Kind: erasure.OwnerOnly, Destination: d.Name, Name: c.Name,
					Text: c.Ref() + " is searched by owner alone: mentions in other people's records there are not looked for."})
			}
		}
	}
	return all
}

func retained(r config.Retained, erased time.Time) erasure.Exception {
	e := erasure.Exception{Kind: erasure.RetainedCopy, Name: r.Name, Ground: strings.TrimSuffix(r.Note, "."), Text: r.Name}
	if r.Kind != "" {
		e.Text += " (" + r.Kind + ")"
	}
	switch {
	case r.ExpiresAfter == 0:
		e.Text += ": retained, with no expiry"
	case erased.IsZero():
		e.Text += ": retained for " + Count(days(r.ExpiresAfter), "day")
	default:
		e.Until = erased.Add(r.ExpiresAfter)
		e.Text += ": retained until " + e.Until.Format(time.DateOnly)
	}
	if r.Note != "" {
		e.Text += "; " + strings.TrimSuffix(r.Note, ".")
	}
	e.Text += "."
	return e
}

func days(d time.Duration) int { return int((d + 24*time.Hour - 1) / (24 * time.Hour)) }

// Unlisted returns the receipt's exceptions for collections that the config neither lists nor excludes. A collection
// whose name may be personal is only counted, as are Redis key prefixes, which are often customers' ids.
func Unlisted(destination string, listings []adapters.Listing, personal func(name string) bool) []erasure.Exception {
	var all []erasure.Exception
	unnamed, keys := 0, 0
	for _, h := range listings {
		switch {
		case h.Kind == "keys":
			keys += int(max(h.Records, 1))
		case len(all) == maxUnlisted || personal(h.Name):
			unnamed++
		default:
			all = append(all, erasure.Exception{Kind: erasure.Unlisted, Destination: destination, Name: h.Name,
				Text: fmt.Sprintf("%s: the %s %s is neither listed nor excluded in the config, and was not searched.", destination, h.Kind, h.Name)})
		}
	}
	for _, rest := range []struct {
		n    int
		noun string
	}{{keys, "key"}, {unnamed, "further collection"}} {
		if rest.n > 0 {
			all = append(all, erasure.Exception{Kind: erasure.Unlisted, Destination: destination, Count: rest.n,
				Text: fmt.Sprintf("%s: %s neither listed nor excluded in the config, and not searched; starter doctor lists them.", destination, Count(rest.n, rest.noun))})
		}
	}
	return all
}

// Unmapped returns a receipt exception for each field or collection that the config leaves unmapped, with the config
// lines to add.
func Unmapped(gaps []datamap.Gap, personal func(field string) bool) (all []erasure.Exception) {
	unnamed := 0
	for _, g := range gaps {
		what := g.Destination + "/" + g.Collection
		if g.Field != "" {
			what += ": the field " + g.Field
		}
		if len(all) == maxUnlisted || personal(g.Field) {
			unnamed++
			continue
		}
		all = append(all, erasure.Exception{Kind: erasure.Unmapped, Destination: g.Destination, Name: g.Collection, Fields: g.Field,
			Text: fmt.Sprintf("%s %s. To settle it, give that collection %s.", what, g.Problem, g.Lines)})
	}
	if unnamed > 0 {
		all = append(all, erasure.Exception{Kind: erasure.Unmapped, Count: unnamed,
			Text: "The config leaves " + Count(unnamed, "further place") + " unmapped; starter doctor --strict lists them."})
	}
	return all
}

// Unreadable is the receipt's exception (caveat) for records that the search could not decode.
func Unreadable(destination string, records int) erasure.Exception {
	return erasure.Exception{Kind: erasure.Unreadable, Destination: destination, Count: records,
		Text: fmt.Sprintf("%s: %s unreadable (encrypted, or past a limit), and may mention the subject.", destination, Count(records, "record"))}
}

// NoID is the receipt's exception (caveat) for a destination whose records have owners, when the erased customer's id
// is not known.
func NoID(destination string) erasure.Exception {
	return erasure.Exception{Kind: erasure.NoID, Destination: destination,
		Text: destination + ": no id of the subject's is known, so a record that only has an id for its owner was not found. Erase again with the id."}
}

// Staying is the receipt's exception (caveat) for records that a case found, and in which some of the erased customer's
// data may remain. kind says why.
func Staying(cfg *config.Config, kind erasure.ExceptionKind, destination, collection string, records int) erasure.Exception {
	e := erasure.Exception{Kind: kind, Destination: destination, Name: collection, Count: records}
	what := destination + "/" + collection + ": " + Count(records, "record")
	switch c := cfg.Collection(destination, collection); {
	case kind == erasure.PassedOver:
		e.Text = destination + ": " + Count(records, "record") + " matched only a part or a likeness of the name that is too common to review, and went unread. " +
			"To review them, erase with --review-common."
	case kind == erasure.EchoesKept:
		e.Text = destination + ": " + Count(records, "record") + " of other people's may repeat what the subject said, and stayed unreviewed, as the request asked."
	case kind == erasure.Untraced:
		e.Text = destination + ": the text of " + Count(records, "record") + " of the subject's was too much to look for in full, so a copy of it with no link and no name may remain."
	case kind == erasure.FileOutside:
		e.Text = what + " named a file outside the configured directory or bucket. That file was neither searched nor deleted."
	case kind == erasure.KeyStays:
		e.Text = what + " emptied, and still keyed by the subject's id, since records that stay depend on it."
	case c != nil && c.Retain != nil:
		e.Ground, e.Fields = c.Retain.Ground, strings.Join(c.Retain.Fields, ", ")
		e.Text = fmt.Sprintf("%s retained on the ground “%s”, and emptied but for %s.", what, c.Retain.Ground, strings.Join(append([]string{"the key"}, c.Retain.Fields...), ", "))
	default:
		var grounds []string
		for _, other := range cfg.Collections() {
			if other.Retain != nil && (other.Destination == destination || c != nil && c.DerivesFrom(other)) {
				grounds = append(grounds, other.Retain.Ground)
			}
		}
		slices.Sort(grounds)
		e.Ground = strings.Join(slices.Compact(grounds), " or ")
		e.Text = what + " kept whole, as part of a record that is retained on the ground “" + e.Ground + "”."
	}
	return e
}

// Hold is the receipt's exception (caveat) for records kept on a legal ground.
func Hold(destination, placedBy, ground string, reviewBy time.Time, records int) erasure.Exception {
	return erasure.Exception{Kind: erasure.OnHold, Destination: destination, Name: ground, Ground: ground, Count: records, Until: reviewBy.UTC(),
		Text: fmt.Sprintf("%s: %s under a hold placed in case %s, on the ground “%s”, to be reviewed by %s.",
			destination, Count(records, "record"), placedBy, ground, reviewBy.UTC().Format(time.DateOnly))}
}

// Released is the receipt's exception (caveat) for records whose hold ended just as the case closed.
func Released(destination, id string, records int) erasure.Exception {
	return erasure.Exception{Kind: erasure.OnHold, Destination: destination, Count: records,
		Text: fmt.Sprintf("%s: %s under a hold that has just been released; resume the erasure with starter release %s.", destination, Count(records, "record"), id)}
}

// TypedInput is the receipt's exception for a request that was typed into Temporal's UI, when the workflow run that
// holds it could not be deleted.
func TypedInput(run string) erasure.Exception {
	return erasure.Exception{Kind: erasure.TypedInput, Name: run,
		Text: "The request was typed into Temporal, and the namespace did not let us delete that run (" + run + "). " +
			"Its history holds the request until it is deleted or its retention ends."}
}

// TypedArchived is the receipt's exception for a request that was typed into Temporal's UI, when the namespace may have
// archived the run's history.
func TypedArchived(run string) erasure.Exception {
	return erasure.Exception{Kind: erasure.TypedInput, Name: run,
		Text: "The request was typed into Temporal, and that run (" + run + ") was deleted. The namespace may have archived its history first, " +
			"which holds the request; delete it from the archive too."}
}

// IDOnly is the receipt's exception for a search by id alone. It applies when an earlier, cancelled case may have
// deleted the customer's name from the directory.
func IDOnly(cancelled string) erasure.Exception {
	return erasure.Exception{Kind: erasure.IDOnly, Name: cancelled,
		Text: "Only the id was searched for, since the directory gave no name: the cancelled case " + cancelled +
			" may have deleted that entry and left mentions by name. Erase again with the name and e-mail."}
}

// Abandoned returns the id of a customer's newest case that was cancelled after deleting something.
// It returns "" if there is none, or if a later case finished a search by more than the id.
func Abandoned(newestFirst []erasure.Status) string {
	for _, s := range newestFirst {
		switch {
		case s.Scope != nil:
		case s.State == erasure.Cancelled && slices.ContainsFunc(s.Destinations, func(d erasure.Destination) bool { return d.Deleted > 0 }):
			return s.Case
		case s.State.Verified() && !slices.ContainsFunc(s.Exceptions, func(e erasure.Exception) bool { return e.Kind == erasure.IDOnly }):
			return ""
		}
	}
	return ""
}

// Count writes a number with its noun, such as "1 record" or "2 records".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
