package erasure

import "time"

// Due is when the law wants a request met, by the calendar of where it was received. A business request has no due date.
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
		if due.Day() != received.Day() { // that month is shorter: its last day counts
			due = due.AddDate(0, 0, -due.Day())
		}
		return due
	case CCPA:
		return received.AddDate(0, 0, ccpaDays)
	}
	return time.Time{}
}

// Deadline is the end of the due date. The law counts in days, so all of that day is in time.
func Deadline(due time.Time) time.Time {
	return time.Date(due.Year(), due.Month(), due.Day()+1, 0, 0, 0, 0, due.Location())
}

// Late reports whether a moment is past a due date, if there is one.
func Late(due, now time.Time) bool { return !due.IsZero() && !now.Before(Deadline(due)) }

// Extension is the one time that a due date may be moved.
type Extension struct {
	Actor
	At     time.Time `json:"at"`
	Reason string    `json:"reason"`
	// FirstDue is the due date as it was.
	FirstDue time.Time `json:"first_due"`
}

// Late reports whether it came after the first due date, by which the customer must be told of it.
func (e Extension) Late() bool { return Late(e.FirstDue, e.At) }

// Extended is the signal that tells a running case of its new due date.
type Extended struct {
	DueAt time.Time `json:"due_at"`
}
