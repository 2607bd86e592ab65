package receipt

import (
	"fmt"
	"slices"
	"strings"

	"unrecall/internal/config"
	"unrecall/internal/erasure"
)

// Counted corrects the counts of a service that has no check call. Such a service is asked to
// delete whether or not it has any data, so only what it reported as deleted counts as found.
func Counted(cfg *config.Config, d erasure.Destination) erasure.Destination {
	if known := cfg.Destination(d.Name); known != nil && known.Unverified {
		d.Found, d.Absent, d.Left = d.Found-d.Absent-d.Left, 0, 0
	}
	return d
}

// MarkedDone returns the act by which a manual step was marked done, if it was.
func MarkedDone(acts []erasure.Act, destination string) *erasure.Act {
	if at := slices.IndexFunc(acts, func(a erasure.Act) bool { return a.Kind == erasure.DidStep && a.Of == destination }); at >= 0 {
		return &acts[at]
	}
	return nil
}

func unverified(destination, text string) erasure.Exception {
	return erasure.Exception{Kind: erasure.Unverified, Destination: destination, Text: destination + ": " + text}
}

// lastAnswer returns a service's last final answer to an action, ignoring "failed" and "accepted".
func lastAnswer(d erasure.ReceiptDestination, action string) string {
	for _, c := range slices.Backward(d.Calls) {
		if c.Action == action && c.Answer != "failed" && c.Answer != "accepted" {
			return c.Answer
		}
	}
	return ""
}

// onWord returns a phrase that says a result rests only on what a person or a service reported. It
// returns "" if there is no such unverified report.
func onWord(r *erasure.Receipt, d erasure.ReceiptDestination, known *config.Destination) string {
	switch act := MarkedDone(r.Acts, d.Name); {
	case act != nil:
		return fmt.Sprintf("marked done by %s on %s. That is their word, and was not verified", actor(act.Actor), Moment(act.At))
	case known.Unverified && d.Deleted > 0:
		return "reported deleted, not verified, since it has no check call"
	case known.Unverified && lastAnswer(d, "delete") == "absent":
		return "answered that it had nothing to delete, which was not verified, since it has no check call"
	}
	return ""
}

var answers = map[string]string{
	"check present": "that it does", "check absent": "that it does not", "delete deleted": "that it had deleted them",
	"delete absent": "that it had nothing", "delete refused": "that it refuses", "accepted": "that it was not done yet", "failed": "with an error, or not at all",
}

// asked describes the calls that were made to a service, and its answers.
func asked(d erasure.ReceiptDestination) string {
	var sentences []string
	for _, action := range []struct{ name, what string }{{"delete", "to delete the subject"}, {"check", "whether it holds the subject"}} {
		var said []string
		n := 0
		for _, c := range d.Calls {
			if c.Action == action.name {
				n, said = n+c.Count, append(said, answers[c.Action+" "+c.Answer]+answers[c.Answer]+" ("+times(c.Count)+")")
			}
		}
		if n > 0 {
			sentences = append(sentences, fmt.Sprintf("It was asked %s %s, and answered %s.", times(n), action.what, strings.Join(said, ", and later ")))
		} else if action.name == "delete" && d.Deleted > 0 { // an older release did not record the calls
			sentences = append(sentences, "It reported that it had deleted the subject.")
		} else if action.name == "delete" && len(d.Calls) > 0 {
			sentences = append(sentences, "It was not asked to delete.")
		}
	}
	if len(sentences) == 0 {
		return "No call reached it."
	}
	return strings.Join(sentences, " ")
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return Count(n, "time")
}

// outside reports whether a destination is a service or a manual step, whose records Unrecall
// cannot read.
func outside(d erasure.ReceiptDestination) bool { return d.Kind == "http" || d.Kind == "manual" }
