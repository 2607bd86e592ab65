package copies

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"time"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/search/find"
	"unrecall/internal/text/decode"
)

// moment is a time found in a record. The zero value means unknown.
type moment struct {
	At float64 `json:"at"` // in seconds since 1970
	// Zoned is true if the time says its time zone. It is false for a plain date.
	Zoned bool `json:"zoned,omitempty"`
}

// precedes reports whether m is certainly before n. It allows a margin, because clocks differ and an app may
// store a prompt a few minutes before the message that it was built from.
func (m moment) precedes(n moment) bool {
	margin := 24 * time.Hour
	if m.Zoned && n.Zoned {
		margin = 10 * time.Minute
	}
	return m.At != 0 && m.At+margin.Seconds() <= n.At
}

// earlier orders originals by age. Originals with no time come last, so that a fingerprint is credited to a
// dated message and not to an undated chunk of that message.
func earlier(a, b Original) int {
	if (a.Written.At == 0) != (b.Written.At == 0) {
		return cmp.Compare(b.Written.At, a.Written.At)
	}
	return cmp.Or(cmp.Compare(a.Written.At, b.Written.At), cmp.Compare(a.Place, b.Place))
}

// written returns the earliest and latest time in a record, at any JSON depth. The record's text was written
// between the two. A bare number or date may be something else, such as a birthday, so it counts only if the
// record also has a real timestamp.
func written(r *adapters.Record, c *config.Collection) (first, last moment) {
	sure := false
	note := func(text []byte) {
		m, clock := parseTime(text)
		if m.At == 0 {
			return
		}
		if sure = sure || clock; first.At == 0 || m.At < first.At {
			first = m
		}
		if m.At > last.At {
			last = m
		}
	}
	for i := range r.Fields {
		switch value := r.Fields[i].Value; {
		case decode.IsJSON(value):
			decode.Tokens(value, func(start, end int) { note(value[start:end]) })
		default:
			note(value)
		}
	}
	if !sure && first.At != 0 {
		if _, sure = find.Written(r, c); !sure {
			return moment{}, moment{}
		}
	}
	return first, last
}

// parseTime reads a date, a timestamp, or a Unix time in any unit. clock is true for a date with a time of
// day. It is stricter than find.Moment, because it is given every value of a record and not only a time
// field.
func parseTime(value []byte) (m moment, clock bool) {
	const shortest, longest, earliest, latest = 10, 40, 1.2e9, 4e9
	if len(value) < shortest || len(value) > longest || value[0] < '1' || value[0] > '3' ||
		len(bytes.Trim(value, "0123456789.")) > 0 && (value[4] != '-' || value[7] != '-') {
		return m, false
	}
	text := strings.Replace(strings.Replace(string(value), " UTC", "Z", 1), " ", "T", 1)
	if n, err := strconv.ParseFloat(text, 64); err == nil {
		for n >= 100*earliest {
			n /= 1000
		}
		if n < earliest || n > latest {
			return m, false
		}
		return moment{n, true}, false
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05 Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil && t.Unix() >= earliest {
			return moment{float64(t.UnixMicro()) / 1e6, strings.Contains(layout, "Z")}, layout != time.DateOnly
		}
	}
	return m, false
}
