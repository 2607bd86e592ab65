package find

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/setup/rules"
	"unrecall/internal/text/decode"
	"unrecall/internal/text/echo"
)

// Turn is a record's position in a conversation that the subject wrote in. It is stored encrypted.
type Turn struct {
	Collection   string `json:"collection"`
	Conversation string `json:"conversation"`
	// At is the time when the record was last written, or its sequence number.
	At float64 `json:"at"`
	// Own is true if the subject owns the record. Otherwise Owner is the other owner, if any.
	Own   bool   `json:"own,omitempty"`
	Owner string `json:"owner,omitempty"`
}

// Turn reports whether a record is in a conversation that the subject wrote in, and where.
func (s *Search) Turn(r *adapters.Record) (t Turn, is bool) {
	c := s.Collection
	if s.Seeds.conversations == nil || c.Layer == config.Cache {
		return t, false
	}
	if record.EachSelected(r, c.Conversation, func(id string) { is = is || s.Seeds.conversations[id] }); !is {
		return t, false
	}
	var f plan.Facts
	s.own(r, &f)
	f.Conversations = conversationsOf(r, c)
	s.converse(r, &f)
	id := f.Conversations[slices.IndexFunc(f.Conversations, func(id string) bool { return s.Seeds.conversations[id] })]
	t = Turn{Collection: c.Ref(), Conversation: f.Space + "\x00" + id, Own: f.Authored || f.Owned && !f.OtherOwner}
	t.At, _ = position(r, c)
	if owners := slices.DeleteFunc(record.Select(r, c.Owner), s.Matcher.Owns); !t.Own && len(owners) > 0 {
		t.Owner = owners[0]
	}
	if t.Own && byAssistant(r) {
		t.Own = false
	}
	if t.Own && f.Heads {
		t.At = -math.MaxFloat64 // the subject's ticket comes first, even if replies update its time
	}
	if !t.Own && f.Heads && c.Order == "" {
		t.At = math.MaxFloat64 // a chat's title is made from its messages, so it comes last
	}
	return t, true
}

// byAssistant reports whether a record is a model's reply, which an app may file under the user whom it answers.
func byAssistant(r *adapters.Record) bool {
	role := r.Field("role")
	return role != nil && slices.Contains([]string{"assistant", "ai", "model", "bot"}, strings.ToLower(string(role.Value)))
}

var (
	written = regexp.MustCompile(`^(created|inserted|sent)(at|on|time)?$|^(timestamp|ts|time|date)$`)
	edited  = regexp.MustCompile(`^(updated|modified|edited)(at|on|time)?$`)
)

// Written returns when a record was last written, if it has such a time.
func Written(r *adapters.Record, c *config.Collection) (at float64, known bool) {
	if at, known = position(r, c); !known {
		return 0, false
	}
	return at, true
}

// Position orders the records of one conversation in one collection.
func Position(r *adapters.Record, c *config.Collection) float64 {
	at, _ := position(r, c)
	return at
}

// position returns a record's sort value: its `order` field, or else its creation time, or else its key. If
// that value is a time and the record has a later update time, the update time is used.
func position(r *adapters.Record, c *config.Collection) (at float64, isTime bool) {
	named := func(pattern *regexp.Regexp) string {
		for _, f := range r.Fields {
			if pattern.MatchString(strings.Join(rules.Words(f.Name), "")) {
				return string(f.Value)
			}
		}
		return ""
	}
	text, _ := record.Text(r, c.Order)
	if c.Order == "" {
		text = named(written)
	}
	at, isTime = Moment(text)
	if text == "" {
		at, _ = Moment(ownKey(r))
	}
	if !isTime {
		return at, false
	}
	if changed, ok := Moment(named(edited)); ok {
		at = max(at, changed)
	}
	return at, true
}

// Moment parses a time in any common unit or format, as seconds since 1970. A number that is too small to be
// a time is returned unchanged.
func Moment(text string) (at float64, isTime bool) {
	if n, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(n, 0) && !math.IsNaN(n) {
		const earliest, latest = 1e9, 1e11
		for n >= latest {
			n /= 1000
		}
		return n, n >= earliest
	}
	text = strings.Replace(strings.TrimSuffix(text, " UTC"), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05 Z07:00", "2006-01-02T15:04:05", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return float64(t.UnixMicro()) / 1e6, true
		}
	}
	return 0, false
}

// Said converts a record to the form that package echo takes.
func Said(r *adapters.Record, c *config.Collection, t Turn) echo.Record {
	said, bare := echo.Record{Own: t.Own, Owner: t.Owner}, record.WithoutTwins(c)
	tags := record.Select(r, slices.Concat(c.Owner, c.Refers, c.Conversation))
	for i := range r.Fields {
		if value := record.Searched(r, &r.Fields[i], bare); record.Says(&r.Fields[i]) && len(value) > 0 && !slices.Contains(tags, string(value)) {
			said.Values = append(said.Values, value)
		}
	}
	return said
}

// echoesWithin returns the clauses that repeat what the subject said, in a record that holds a whole conversation as JSON.
func (s *Search) echoesWithin(r *adapters.Record, f *plan.Facts) []echo.Echo {
	sole := f.Owned && !f.OtherOwner && (len(f.Others) == 0 || f.InPassing)
	if sole || !f.Certain && !f.Owned || f.Whole != "" || s.Collection.Layer == config.Cache ||
		!slices.ContainsFunc(r.Fields, func(field adapters.Field) bool { return decode.IsJSON(field.Value) }) {
		return nil
	}
	t := Turn{Own: f.Authored || f.Owned && !f.OtherOwner}
	if owners := slices.DeleteFunc(record.Select(r, s.Collection.Owner), s.Matcher.Owns); !t.Own && len(owners) > 0 {
		t.Owner = owners[0]
	}
	return echo.New(s.Matcher).Next(Said(r, s.Collection, t))
}
