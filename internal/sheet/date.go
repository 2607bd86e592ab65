package sheet

import (
	"fmt"
	"time"
)

// plainDates are the date layouts that are not ambiguous. A date with dots always has the day
// first.
var plainDates = []string{
	"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006",
	"2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006",
}

// date returns a cell as an RFC 3339 time if it is one, and otherwise as YYYY-MM-DD. An ambiguous
// date, such as 3/4/2026, is an error.
func (r row) date(column string) (string, error) {
	cell := words(r.cells[column])
	if _, err := time.Parse(time.RFC3339, cell); err == nil || cell == "" {
		return cell, nil
	}
	if day := parseDay(cell, plainDates...); day != "" {
		return day, nil
	}
	switch dayFirst, monthFirst := parseDay(cell, "2/1/2006", "2-1-2006"), parseDay(cell, "1/2/2006", "1-2-2006"); {
	case dayFirst == "" && monthFirst == "":
		return "", fmt.Errorf("%s %.40q is not a date with a full year; write it as YYYY-MM-DD", column, cell)
	case dayFirst == "":
		return monthFirst, nil
	case monthFirst == "" || monthFirst == dayFirst:
		return dayFirst, nil
	default:
		return "", fmt.Errorf("%s %q is ambiguous; write it as %s or %s", column, cell, dayFirst, monthFirst)
	}
}

// parseDay returns a date as YYYY-MM-DD, or "" if no layout fits. A time of day is dropped, because
// it has no time zone.
func parseDay(cell string, layouts ...string) string {
	for _, layout := range layouts {
		for _, clock := range []string{"", " 15:04", " 15:04:05", "T15:04:05", " 3:04 PM", " 3:04:05 PM"} {
			if t, err := time.Parse(layout+clock, cell); err == nil {
				return t.Format(time.DateOnly)
			}
		}
	}
	return ""
}
