// Package erasure holds what a case is asked and what it answers: the request, the signals, the
// status and the receipt. Their JSON is the product's interface.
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

// Workflow inputs that refer to the case sealed in the casefile under the workflow's id.
const (
	StartSealed = `{"sealed":{}}`
	GiveUp      = `{"sealed":{"give_up":true}}`
)

// CasePrefix begins the case ids that Unrecall chooses itself.
const CasePrefix = "erase-"

// The triggers.
const (
	GDPR     = "gdpr"
	CCPA     = "ccpa"
	Business = "business"
)

// MaxInput is the size limit of a request or a signal, in bytes.
const MaxInput = 1 << 20

// maxLabel is the length limit of a requester, a reviewer or a ground, which go on the receipt.
const maxLabel = 200

// firstYear is that of the oldest law that a trigger names.
const firstYear = 2016

// Request asks for one subject to be erased, or for a part of what they said. It is personal, and is only ever stored sealed.
type Request struct {
	Subject match.Party `json:"subject"`
	// Scope is nil if the whole of the subject is to go.
	Scope       *Scope `json:"scope,omitempty"`
	Trigger     string `json:"trigger"`
	RequestedBy string `json:"requested_by"`
	// Mixed is the policy for mixed items: review (the default), delete, redact or anonymize.
	Mixed      Decision `json:"mixed,omitempty"`
	AcceptRisk bool     `json:"accept_risk,omitempty"`
	DryRun     bool     `json:"dry_run,omitempty"`
	// Echoes is the policy for echoes: review, redact or keep. It defaults to redact if Mixed is a policy, and else to review.
	Echoes Decision `json:"echoes,omitempty"`
	// ReviewCommon sends possible matches to review however common they are.
	ReviewCommon bool `json:"review_common,omitempty"`
	// ReceivedAt is a date or an RFC 3339 time. It defaults to the start of the case.
	ReceivedAt string `json:"received_at,omitempty"`
	// Reference is the requester's own ticket number. It outlasts the case, so it must not match the subject.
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

// Policy is the decision that mixed items get without review, or none.
func (r Request) Policy() Decision {
	switch {
	case r.Mixed == "review":
		return ""
	case r.Scope != nil:
		return Redact // it sits behind a button
	}
	return r.Mixed
}

// EchoPolicy is the decision that echoes get without review, or none.
func (r Request) EchoPolicy() Decision {
	switch {
	case r.Echoes == "review":
		return ""
	case r.Echoes == "" && r.Policy() != "":
		return Redact // so that an unattended case still finishes
	}
	return r.Echoes
}

// Received is when the request reached the company. A bare date is a day where now is.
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

// TypedIDs refuses ids that were typed as a list into a place for one. An id that does have a comma goes in double quotes.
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
		// A null scope is an empty one, and must not pass for a whole erasure.
		r.Scope, r.Trigger = cmp.Or(r.Scope, &Scope{}), cmp.Or(r.Trigger, Business)
	}
	return nil
}
