// Package erasure defines the inputs and outputs of a case: the request, the signals, the status
// and the receipt. Their JSON is the product's public interface. It does no I/O, and may depend
// only on the text packages.
package erasure

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"unrecall/internal/text/match"
)

// Names by which Temporal knows the workflow, its signals and its query.
const (
	Workflow       = "ErasureWorkflow"
	SignalReview   = "review"
	SignalApprove  = "approve"
	SignalRetry    = "retry"
	SignalSkip     = "skip"
	SignalDone     = "done"
	SignalSearch   = "search"
	SignalExtended = "extended"
	QueryStatus    = "status"
)

// Workflow inputs that hold no request. The workflow reads its case from the casefile, by its own
// workflow id. GiveUp closes an incomplete case as cancelled.
const (
	StartSealed = `{"sealed":{}}`
	GiveUp      = `{"sealed":{"give_up":true}}`
)

// CasePrefix begins the case ids that Unrecall chooses itself.
const CasePrefix = "erase-"

// The triggers, which say why an erasure is requested.
const (
	GDPR     = "gdpr"
	CCPA     = "ccpa"
	Business = "business"
)

// MaxInput is the size limit of a request or a signal, in bytes.
const MaxInput = 1 << 20

// maxLabel is the length limit, in bytes, of a requester, a reviewer or a ground on the receipt.
const maxLabel = 200

// firstYear is the earliest valid year of a request. The GDPR was adopted in 2016.
const firstYear = 2016

// Request asks to erase one customer (the subject), or a part of what they said. It is personal
// data, and is always stored encrypted.
type Request struct {
	Subject match.Party `json:"subject"`
	// Scope limits the request to some records, conversations or a topic. It is nil for a whole
	// account.
	Scope       *Scope `json:"scope,omitempty"`
	Trigger     string `json:"trigger"`
	RequestedBy string `json:"requested_by"`
	// Mixed says what happens to items that also concern someone else: review (the default),
	// delete, redact or anonymize.
	Mixed      Decision `json:"mixed,omitempty"`
	AcceptRisk bool     `json:"accept_risk,omitempty"`
	DryRun     bool     `json:"dry_run,omitempty"`
	// Echoes says what happens where other people repeat the subject's words: review, redact or
	// keep. The default is review, or redact if mixed items are not reviewed either.
	Echoes Decision `json:"echoes,omitempty"`
	// ReviewCommon sends possible matches to review however common they are.
	ReviewCommon bool `json:"review_common,omitempty"`
	// ReceivedAt is a date or an RFC 3339 time. It defaults to the start of the case.
	ReceivedAt string `json:"received_at,omitempty"`
	// Reference is the requester's own support ticket number. It is kept forever, so it must not name the subject.
	Reference string `json:"reference,omitempty"`
}

// Validate says what is wrong with a request, without quoting it.
func (r Request) Validate(now time.Time) error {
	if err := r.Subject.Validate(); err != nil && (r.Scope == nil || !reflect.ValueOf(r.Subject).IsZero()) {
		return fmt.Errorf("subject: %w", err)
	}
	if r.Scope != nil {
		if err := r.Scope.validate(r); err != nil {
			return fmt.Errorf("scope: %w", err)
		}
	}
	if !slices.Contains([]string{GDPR, CCPA, Business}, r.Trigger) {
		return errors.New("trigger must be gdpr, ccpa or business")
	}
	if err := CheckLabel("requested_by", r.RequestedBy); err != nil {
		return err
	}
	if err := r.checkReference(); err != nil {
		return err
	}
	if !slices.Contains([]Decision{"", "review", Delete, Redact, Anonymize}, r.Mixed) {
		return errors.New("mixed must be review, delete, redact or anonymize")
	}
	if !slices.Contains([]Decision{"", "review", Redact, Keep}, r.Echoes) {
		return errors.New("echoes must be review, redact or keep")
	}
	if r.Mixed == Anonymize && r.Trigger != Business && !r.AcceptRisk {
		return errAcceptRisk
	}
	received, err := r.Received(now)
	if err == nil && received.After(now.Add(24*time.Hour)) {
		return errors.New("received_at is in the future")
	}
	if err == nil && received.Year() < firstYear {
		return fmt.Errorf("received_at is before %d; check the year, and write it in full", firstYear)
	}
	return err
}

// Policy returns the decision that mixed items get without review, or "" if they go to review.
func (r Request) Policy() Decision {
	switch {
	case r.Mixed == "review":
		return ""
	case r.Scope != nil:
		return Redact // a scope comes from an app's delete button, so it must not wait
	}
	return r.Mixed
}

// EchoPolicy returns the decision that echoes (replies that repeat the subject) get without review, or "" if they go to review.
func (r Request) EchoPolicy() Decision {
	switch {
	case r.Echoes == "review":
		return ""
	case r.Echoes == "" && r.Policy() != "":
		return Redact // so that an unattended case still finishes
	}
	return r.Echoes
}

// Received returns when the request reached the company. A date without a time is read in now's
// zone.
func (r Request) Received(now time.Time) (time.Time, error) {
	if r.ReceivedAt == "" {
		return now, nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, r.ReceivedAt, now.Location()); err == nil {
		return day, nil
	}
	return parseTime("received_at", r.ReceivedAt)
}

func parseTime(field, text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s must be a date such as 2026-03-31, or an RFC 3339 time", field)
}

// TypedIDs validates ids that a person typed. It rejects an id with a comma or a semicolon, which
// may be two ids, unless it is in double quotes. Those quotes are removed.
func TypedIDs(typed []string) (ids []string, err error) {
	for _, id := range typed {
		if len(id) > 2 && id[0] == '"' && id[len(id)-1] == '"' && strings.Count(id, `"`) == 2 && strings.ContainsAny(id, ",;") {
			id = id[1 : len(id)-1]
		} else if strings.ContainsAny(id, ",;") {
			return nil, errors.New("an id has a comma or a semicolon, so it may be two: give each id apart, or put it in double quotes if it is one")
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// CheckLabel says what is wrong with a person's name or a ground that is to go on a receipt.
func CheckLabel(field, text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return fmt.Errorf("%s is missing", field)
	case len(text) > maxLabel || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r >= 0x7f && r < 0xa0 }):
		return fmt.Errorf("%s must be one line of at most %d bytes", field, maxLabel)
	}
	return nil
}

// Decode reads one JSON value and refuses unknown fields. Its errors name a field, never a value.
func Decode(data []byte, into any) error {
	if len(data) > MaxInput {
		return fmt.Errorf("the JSON is over %d bytes", MaxInput)
	}
	if !json.Valid(data) {
		return errors.New("expected one JSON object, and this is not valid JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return errors.New("expected a JSON object")
		}
		return fmt.Errorf("%s has the wrong type: expected %s", wrong.Field, wrong.Type)
	}
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	var given struct{ Scope json.RawMessage }
	if r, ok := into.(*Request); ok && json.Unmarshal(data, &given) == nil && given.Scope != nil {
		// Treat "scope": null as an empty scope, which Validate rejects. It must not erase the
		// whole account.
		r.Scope, r.Trigger = cmp.Or(r.Scope, &Scope{}), cmp.Or(r.Trigger, Business)
	}
	return nil
}
