package erasure

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Class says whether an item concerns only the subject (sole), also someone else (mixed), or only
// possibly the subject (uncertain).
type Class string

// The classes.
const (
	Sole      Class = "sole"
	Mixed     Class = "mixed"
	Uncertain Class = "uncertain"
)

// Echoes is not a class, but is allowed in Review.All. It selects the uncertain items that repeat
// what the subject said.
const Echoes Class = "echoes"

// Decision is what a reviewer chooses for an item.
type Decision string

// The decisions.
const (
	Delete    Decision = "delete"
	Redact    Decision = "redact"
	Anonymize Decision = "anonymize"
	Keep      Decision = "keep"
	Hold      Decision = "hold"
)

// Rewrites reports whether the decision changes the record's text and keeps the record.
func (d Decision) Rewrites() bool { return d == Redact || d == Anonymize }

// The reviewer names that are recorded for automatic decisions.
const (
	ByPolicy  = "policy"  // the request itself gave the decision
	ByRecheck = "recheck" // the record came back unchanged, and got its old action
	// ByStanding is followed by the name of the config's policy that decided.
	ByStanding = "policy: "
)

// Automatic reports whether a reviewer's name means that nobody reviewed.
func Automatic(reviewer string) bool { return IsPolicy(reviewer) || reviewer == ByRecheck }

// IsPolicy reports whether a reviewer's name means a policy, from the request or from the config.
func IsPolicy(reviewer string) bool {
	return reviewer == ByPolicy || strings.HasPrefix(reviewer, ByStanding)
}

// Policy is the name of the config's policy that decided, if one did.
func (d Decided) Policy() string {
	if name, standing := strings.CutPrefix(d.Reviewer, ByStanding); standing {
		return name
	}
	return ""
}

// MaxItems is the most items that one review may list.
const MaxItems = 50_000

// ErrGround refuses a hold whose ground may name the subject.
var ErrGround = errors.New("the ground goes on the receipt, so it must not name the subject")

var errAcceptRisk = errors.New(`under gdpr and ccpa, anonymize needs "accept_risk": true (--accept-risk), ` +
	"since a nameless sentence can still single someone out")

// Review is the review signal. It never carries a memory's text.
type Review struct {
	Reviewer string   `json:"reviewer"`
	Decision Decision `json:"decision"`
	Items    []string `json:"items,omitempty"`
	// All can be given instead of Items. It covers the items of that class that were already
	// reported as waiting.
	All Class `json:"all,omitempty"`
	// ConversationOf is an item id, and limits All: "echoes" to that item's conversation. The
	// signal does not hold the conversation's own id, which may be personal data.
	ConversationOf string `json:"conversation_of,omitempty"`
	AcceptRisk     bool   `json:"accept_risk,omitempty"`
	Ground         string `json:"ground,omitempty"`
	ReviewBy       string `json:"review_by,omitempty"`
	// Ticket is the key of a row in the casefile, which has the sender's identity and any custom
	// wording. The workflow writes the outcome to that row for the sender to read.
	Ticket string `json:"ticket,omitempty"`
}

// Validate says what is wrong with a review of a case with this trigger, without quoting it.
func (r Review) Validate(trigger string, now time.Time) error {
	if err := CheckLabel("reviewer", r.Reviewer); err != nil {
		return err
	}
	switch {
	case Automatic(r.Reviewer):
		return errors.New("on a receipt that reviewer means that nobody reviewed; give another name")
	case !slices.Contains([]Decision{Delete, Redact, Anonymize, Keep, Hold}, r.Decision):
		return errors.New("decision must be delete, redact, anonymize, keep or hold")
	case (r.All == "") == (len(r.Items) == 0):
		return errors.New(`give either "items" or "all"`)
	case r.All != "" && r.All != Mixed && r.All != Uncertain && r.All != Echoes:
		return errors.New("all must be mixed, uncertain or echoes")
	case r.ConversationOf != "" && (r.All != Echoes || ItemNumber(r.ConversationOf) == 0):
		return errors.New("conversation_of is an item id, such as m3, and goes with all echoes alone")
	case len(r.Items) > MaxItems:
		return fmt.Errorf("a review lists at most %d items", MaxItems)
	case r.Decision == Anonymize && trigger != Business && !r.AcceptRisk:
		return errAcceptRisk
	case r.Decision != Hold && (r.Ground != "" || r.ReviewBy != ""):
		return errors.New("ground and review_by go with the decision hold alone")
	}
	for i, id := range r.Items {
		if ItemNumber(id) == 0 {
			return fmt.Errorf("items[%d] is not an item id, such as m3", i)
		}
	}
	if r.Decision != Hold {
		return nil
	}
	if err := CheckLabel("a hold's ground", r.Ground); err != nil {
		return err
	}
	until, err := r.Until()
	if err == nil && until.Before(now.Add(-24*time.Hour)) {
		return errors.New("review_by is in the past")
	}
	return err
}

// Until is the date by which a hold must be looked at again.
func (r Review) Until() (time.Time, error) { return parseTime("a hold's review_by", r.ReviewBy) }

// Outcome is what became of a review.
type Outcome struct {
	// Taken counts the items for which the decision has been carried out, repeats included.
	Taken int `json:"taken"`
	// Accepted lists the items whose decision is recorded but not yet written to the store. That
	// write can still fail.
	Accepted []string `json:"accepted,omitempty"`
	// Stale lists items that are no longer as they were shown. StaleWhy says what that means.
	Stale []string `json:"stale,omitempty"`
	// Refused lists the items whose decision was rejected, with the reasons.
	Refused []Refusal `json:"refused,omitempty"`
}

// Add joins another outcome to this one.
func (o *Outcome) Add(other Outcome) {
	o.Taken += other.Taken
	o.Accepted, o.Stale, o.Refused = append(o.Accepted, other.Accepted...), append(o.Stale, other.Stale...), append(o.Refused, other.Refused...)
}

// AcceptedWhy explains to a reviewer what Outcome.Accepted means.
const AcceptedWhy = "the store has not written it yet; if it cannot, the item returns to the queue"

// StaleWhy explains to a reviewer what Outcome.Stale means.
const StaleWhy = "the record changed while it waited, or an alias or another decision has changed what would be done to it; it returns under a new id"

// Refusal says why a signal, or one item in a signal, was rejected.
type Refusal struct {
	Signal string `json:"signal"`
	Item   string `json:"item,omitempty"`
	Why    string `json:"why"`
}

// ItemID is the short id of a case's nth item.
func ItemID(n int) string { return "m" + strconv.Itoa(n) }

// ItemNumber undoes ItemID. It gives 0 for anything else.
func ItemNumber(id string) int {
	digits, ok := strings.CutPrefix(id, "m")
	n, err := strconv.ParseUint(digits, 10, 31)
	if !ok || err != nil {
		return 0
	}
	return int(n)
}

// ItemNumbers is ItemNumber for each of these ids.
func ItemNumbers(ids []string) []int {
	numbers := make([]int, len(ids))
	for i, id := range ids {
		numbers[i] = ItemNumber(id)
	}
	return numbers
}
