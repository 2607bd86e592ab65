package web

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
)

const itemsPerPage = 100

type caseData struct {
	erasure.Status
	Answered bool
	// Whose and Plan are set only for a reviewer. Mark is the cases.PlanMark of the plan shown.
	Whose, Mark string
	Plan        *cases.Plan
	// History is the case's address in Temporal's UI.
	History string
	Receipt *erasure.Receipt
}

// Stoppable reports whether the case can be cancelled: it is open, or it ended incomplete.
func (d caseData) Stoppable() bool { return !d.State.Closed() || d.State == erasure.Incomplete }

// Closable reports whether the case's request is still open, so that a person can close it.
func (d caseData) Closable() bool {
	return d.Closure == nil && !d.Met && (d.Unmet || !d.State.Closed())
}

// Extendable reports whether the due date can still be extended to a date in the future.
func (d caseData) Extendable() bool {
	return d.Closable() && !d.DueAt.IsZero() && d.Extension == nil && !erasure.Late(d.ExtendedDue(), time.Now())
}

// Closed returns a sentence about who closed the request. It is empty if the request was not
// closed, or if the receipt on the page already says so.
func (d caseData) Closed() string {
	if d.Closure == nil || d.Receipt != nil && d.Receipt.Closure != nil {
		return ""
	}
	return receipt.Closed(*d.Closure)
}

// Needs reports whether the case is waiting because this destination needs attention.
func (d caseData) Needs(destination string) bool {
	return slices.ContainsFunc(d.Attention, func(a erasure.Attention) bool { return a.Destination == destination })
}

// PassedOver reports whether the case is open and has skipped possible matches as too common.
func (d caseData) PassedOver() bool {
	return !d.State.Closed() && slices.ContainsFunc(d.Exceptions, func(e erasure.Exception) bool { return e.Kind == erasure.PassedOver })
}

// Meaning says what the state means for this case.
func (d caseData) Meaning() string {
	switch {
	case d.State == erasure.Running && d.Step != "":
		return say("step", d.Step) + "…"
	case d.State == erasure.Planned && d.FollowedBy != "":
		return "This was the dry run."
	case d.WaitsForSteps():
		return "The case waits for " + receipt.Count(len(d.Steps), "manual step") + "."
	case d.State == erasure.NothingFound:
		return receipt.NothingFound(d.Status)
	}
	return say("meaning", d.State)
}

func (s *server) casePage(c call) error {
	status, answered, err := s.service.Status(c.Context(), c.caseID())
	if err != nil {
		return err
	}
	if status.Case != c.caseID() { // a request typed into Temporal's UI became a case with another id
		return s.redirect(c, casePath(status.Case))
	}
	data := caseData{Status: s.service.WithProgress(c.Context(), status), Answered: answered, Mark: cases.PlanMark(status)}
	if data.Whose, err = s.whose(c, status); err != nil {
		return err
	}
	if s.service.UI != "" {
		data.History = s.service.UI + "/namespaces/" + url.PathEscape(s.service.Namespace) + "/workflows/" + url.PathEscape(status.Case)
	}
	if c.has(reviewer) && (status.State == erasure.Planned || status.State == erasure.AwaitingApproval) {
		if plan, err := s.service.Plan(c.Context(), status.Case); err == nil {
			data.Plan = &plan
		} else if !errors.Is(err, casefile.ErrNoKey) {
			return err
		}
	}
	p := page{template: "case", Title: "Case", Live: data.Stoppable(), Data: &data}
	if status.State.Closed() {
		switch receipt, err := s.service.Receipt(c.Context(), status.Case); {
		case err == nil:
			data.Receipt = &receipt
		case errors.Is(err, cases.ErrNoReceipt), status.State == erasure.Refused: // terminated and refused cases have no receipt
		default:
			return err
		}
	} else if c.URL.Query().Has("searching") {
		p.Notice = &notice{Lines: []string{"The stores are searched again. What is found joins the queue."}}
	}
	return s.render(c, http.StatusOK, p)
}

// planPage lists the whole manifest, a page at a time.
func (s *server) planPage(c call) error {
	data := struct {
		Case  string
		Items []cases.Item
		Next  int
		// Trail lists where each earlier page began. Items can only be read forwards, so the
		// Previous link is built from this list.
		Trail, Previous string
	}{Case: c.caseID(), Trail: strings.TrimSpace(c.URL.Query().Get("trail") + " " + strconv.Itoa(queryNumber(c, "after")))}
	if trail := strings.Fields(data.Trail); queryNumber(c, "after") > 0 {
		before := append([]string{"0"}, trail[:len(trail)-1]...)
		data.Previous = "?" + url.Values{"after": before[len(before)-1:], "trail": {strings.Join(before[min(1, len(before)-1):len(before)-1], " ")}}.Encode()
	}
	err := s.service.Items(c.Context(), c.caseID(), cases.Page{After: max(0, min(queryNumber(c, "after"), 1<<30)), Limit: itemsPerPage + 1}, func(item cases.Item) error {
		if len(data.Items) < itemsPerPage {
			data.Items = append(data.Items, item)
		} else {
			data.Next = erasure.ItemNumber(data.Items[itemsPerPage-1].ID)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, page{template: "plan", Title: "Plan", Data: data})
}

// progress is the data for a progress bar: how many records were found, and how many are done.
type progress struct{ Done, Found int }

func progressOf(status erasure.Status) (p progress) {
	for _, d := range status.Destinations {
		p.Done, p.Found = p.Done+d.Found-d.Left, p.Found+d.Found
	}
	return p
}
