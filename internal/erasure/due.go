package erasure

import "time"

// Due returns the legal due date of a request, in the time zone in which it was received. It
// returns the zero time for a business request, which has no due date.
func Due(trigger string, received time.Time) time.Time { return after(trigger, received, 1, 45) }

// ExtendedDue is the due date once it has been extended: GDPR Article 12(3), and CCPA 1798.130(a)(2).
func ExtendedDue(trigger string, received time.Time) time.Time {
	return after(trigger, received, 3, 90)
}

// ExtendedDue is the date to which the request can be extended.
func (s Status) ExtendedDue() time.Time {
	return ExtendedDue(s.Trigger, s.ReceivedAt.In(s.DueAt.Location()))
}

func after(trigger string, received time.Time, gdprMonths, ccpaDays int) time.Time {
	switch trigger {
	case GDPR:
		due := received.AddDate(0, gdprMonths, 0)
		if due.Day() != received.Day() { // the month is too short for that day, so take its last day
			due = due.AddDate(0, 0, -due.Day())
		}
		return due
	case CCPA:
		return received.AddDate(0, 0, ccpaDays)
	}
	return time.Time{}
}

// Deadline returns the end of the due date. The law counts whole days, so all of that day is on
// time.
func Deadline(due time.Time) time.Time {
	return time.Date(due.Year(), due.Month(), due.Day()+1, 0, 0, 0, 0, due.Location())
}

// Late reports whether a moment is past a due date, if there is one.
func Late(due, now time.Time) bool { return !due.IsZero() && !now.Before(Deadline(due)) }

// Extension records that a request's due date was extended, which the law allows once.
type Extension struct {
	Actor
	At     time.Time `json:"at"`
	Reason string    `json:"reason"`
	// FirstDue is the due date before the extension.
	FirstDue time.Time `json:"first_due"`
}

// Late reports whether the extension came after the first due date. The law requires that the
// customer is told of an extension before that date.
func (e Extension) Late() bool { return Late(e.FirstDue, e.At) }

// Extended is the signal that tells a running case of its new due date.
type Extended struct {
	DueAt time.Time `json:"due_at"`
}
