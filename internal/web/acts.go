package web

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"

	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt/evidence"
)

// details are the parameters of an action on a case, read from a form or from JSON.
type details struct {
	Destination string `json:"destination"`
	Reason      string `json:"reason"`
	// plan is the cases.PlanMark of the plan that the page showed.
	plan string
}

// act is an action on a whole case, such as approve or cancel. The pages and the API share it.
type act func(call, details) error

func (c call) actor() erasure.Actor { return erasure.Actor{By: c.name, Authenticated: true} }

func (s *server) approve(c call, d details) error {
	return s.service.Approve(c.Context(), c.caseID(), d.plan, c.actor())
}

func (s *server) cancel(c call, _ details) error {
	_, err := s.service.Stop(c.Context(), c.caseID(), c.actor())
	return err
}

func (s *server) retry(c call, _ details) error { return s.service.Retry(c.Context(), c.caseID()) }

func (s *server) skip(c call, d details) error {
	return s.service.Skip(c.Context(), c.caseID(), d.Destination, c.actor())
}

func (s *server) done(c call, d details) error {
	return s.service.Done(c.Context(), c.caseID(), d.Destination, c.actor())
}

func (s *server) extend(c call, d details) error {
	return s.service.Extend(c.Context(), c.caseID(), d.Reason, c.actor())
}

func (s *server) closeRequest(c call, d details) error {
	return s.service.CloseRequest(c.Context(), c.caseID(), d.Reason, c.actor())
}

func (s *server) reviewCommon(c call, _ details) error {
	return s.service.ReviewCommon(c.Context(), c.caseID())
}

// apiAct returns an API handler that performs an action and answers with the case's status. The
// request's body may be empty.
func (s *server) apiAct(do act) func(call) error {
	return func(c call) error {
		body, err := io.ReadAll(c.Body)
		if err != nil {
			return unreadable(err)
		}
		var d details
		if len(bytes.TrimSpace(body)) > 0 {
			if err := erasure.Decode(body, &d); err != nil {
				return invalid(err.Error())
			}
		}
		if err := do(c, d); err != nil {
			return err
		}
		return s.apiStatus(c)
	}
}

func (s *server) pageAct(do act) func(call) error {
	return func(c call) error {
		err := do(c, details{c.PostFormValue("destination"), c.PostFormValue("reason"), c.PostFormValue("plan")})
		// ErrNoPlan comes from a second click on Approve. The case's page then shows the current
		// state.
		if err != nil && !errors.Is(err, cases.ErrNoPlan) {
			return err
		}
		return s.redirect(c, casePath(c.caseID()))
	}
}

// letter answers with the letter to the customer as HTML. The API answers with plain text, unless
// the Accept header asks for HTML.
func (s *server) letter(c call) error {
	letter, err := s.service.Letter(c.Context(), c.caseID())
	if err != nil {
		return err
	}
	if c.api() && !strings.Contains(c.Header.Get("Accept"), "text/html") {
		send(c, http.StatusOK, "text/plain; charset=utf-8", []byte(letter.Text()))
		return nil
	}
	body, err := letter.HTML()
	if err == nil {
		sendDocument(c, body)
	}
	return err
}

func (s *server) receiptPage(c call) error {
	receipt, err := s.service.Receipt(c.Context(), c.caseID())
	if err != nil {
		return err
	}
	body, err := evidence.HTML(receipt)
	if err == nil {
		sendDocument(c, body)
	}
	return err
}

// sendDocument sends a page that has its own styles, and loads nothing.
func sendDocument(c call, body []byte) {
	c.w.Header().Set("Content-Security-Policy", evidence.PagePolicy+"; "+confined)
	send(c, http.StatusOK, html, body)
}

func (s *server) evidence(c call) error {
	archive, err := s.service.EvidenceZip(c.Context(), c.caseID())
	if err == nil {
		c.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": "evidence-" + c.caseID() + ".zip"}))
		send(c, http.StatusOK, "application/zip", archive)
	}
	return err
}
