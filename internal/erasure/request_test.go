package erasure_test

import (
	"strings"
	"testing"
	"time"

	"unrecall/internal/erasure"
)

func TestDue(t *testing.T) {
	for _, c := range [][3]string{
		{erasure.GDPR, "2026-03-15", "2026-04-15"},
		{erasure.GDPR, "2026-01-31", "2026-02-28"},
		{erasure.GDPR, "2028-01-30", "2028-02-29"},
		{erasure.GDPR, "2026-12-31", "2027-01-31"},
		{erasure.CCPA, "2026-01-31", "2026-03-17"},
		{erasure.Business, "2026-01-31", "0001-01-01"},
	} {
		received, _ := time.Parse(time.DateOnly, c[1])
		if got := erasure.Due(c[0], received).Format(time.DateOnly); got != c[2] {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestABadRequestSaysWhyAndQuotesNoValue(t *testing.T) {
	const rest = `"trigger": "gdpr", "requested_by": "dpo"`
	for input, want := range map[string]string{
		`"Marker"`:                                                                 "expected a JSON object",
		`{"subject": {}} Marker`:                                                   "not valid JSON",
		`{"subject": "Marker"}`:                                                    "subject has the wrong type",
		`{"subjekt": "Marker"}`:                                                    `unknown field "subjekt"`,
		`{"subject": {}, ` + rest + `}`:                                            "subject:",
		`{"subject": {"id": "Marker"}, "trigger": "Marker"}`:                       "trigger must be",
		`{"subject": {"id": "Marker"}, "trigger": "gdpr"}`:                         "requested_by is missing",
		`{"subject": {"id": "Marker"}, "mixed": "keep", ` + rest + `}`:             "mixed must be",
		`{"subject": {"id": "Marker"}, "mixed": "anonymize", ` + rest + `}`:        "accept_risk",
		`{"subject": {"id": "Marker"}, "received_at": "01/02/26", ` + rest + `}`:   "received_at must be",
		`{"subject": {"id": "Marker"}, "received_at": "2999-01-01", ` + rest + `}`: "in the future",
	} {
		var request erasure.Request
		err := erasure.Decode([]byte(input), &request)
		if err == nil {
			err = request.Validate(time.Now())
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "Marker") {
			t.Errorf("%s: got %v, want %s", input, err, want)
		}
	}
}
