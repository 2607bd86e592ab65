package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"

	"unrecall/internal/casefile"
	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
)

// problem is an error in the form in which it is sent to the client.
type problem struct {
	status  int
	Code    string `json:"code"`
	Message string `json:"error"`
}

func (p problem) Error() string { return p.Message }

var (
	errNoRoute      = problem{http.StatusNotFound, "not_found", "there is nothing at this address"}
	errNoToken      = problem{http.StatusUnauthorized, "unauthorized", "this needs a token; send it as Authorization: Bearer TOKEN"}
	errWrongToken   = problem{http.StatusUnauthorized, "unauthorized", "that token is not one of this server's"}
	errForged       = problem{http.StatusForbidden, "cross_origin", "the request did not come from this site's own page; reload it, and try again"}
	errTooManyCalls = problem{http.StatusTooManyRequests, "rate_limited", fmt.Sprintf("over %d requests in a minute; wait, and try again", maxCalls)}
)

func invalid(message string) problem { return problem{http.StatusBadRequest, "invalid", message} }

// unreadable returns the error to send when a request's body could not be read.
func unreadable(err error) problem {
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return problem{http.StatusRequestEntityTooLarge, "too_large", fmt.Sprintf("the body is over %d bytes", erasure.MaxInput)}
	}
	return invalid("the request could not be read; send it again")
}

func problemOf(err error) problem {
	if p, ok := errors.AsType[problem](err); ok {
		return p
	}
	_, callers := errors.AsType[cases.InputError](err)
	switch {
	case errors.Is(err, casefile.ErrNoCase):
		return problem{http.StatusNotFound, "not_found", casefile.ErrNoCase.Error()}
	case errors.Is(err, casefile.ErrNoKey):
		return problem{http.StatusGone, "closed", casefile.ErrNoKey.Error()}
	case errors.Is(err, cases.ErrNoReceipt):
		return problem{http.StatusConflict, "no_receipt", cases.ErrNoReceipt.Error()}
	case errors.Is(err, casefile.ErrOtherRequest):
		return problem{http.StatusUnprocessableEntity, "key_reused", casefile.ErrOtherRequest.Error() + "; give each request its own"}
	case callers && !errors.Is(err, keyring.ErrWrongKey):
		return invalid(err.Error())
	case errors.Is(err, context.DeadlineExceeded):
		return problem{http.StatusServiceUnavailable, "unavailable", "no answer came in time; what you sent may still take effect, so look before you repeat it"}
	}
	return problem{http.StatusServiceUnavailable, "unavailable", "the casefile or Temporal cannot be used; the worker's log says why. Try again later"}
}

// headings maps error codes to the titles of error pages.
var headings = map[string]string{
	"not_found": "There is no such page", "closed": "This case's records can no longer be read", "no_receipt": "The case has not finished yet",
	"forbidden": "You are not allowed to do that", "unavailable": "Unrecall cannot answer just now", "rate_limited": "Please wait a minute",
}

// fail answers with an error: as JSON on the API, and else as a page.
func (s *server) fail(c call, err error) {
	p := problemOf(err)
	switch {
	case p.status == http.StatusUnauthorized:
		c.w.Header().Set("WWW-Authenticate", `Bearer realm="Unrecall"`)
	case p.status == http.StatusTooManyRequests:
		c.w.Header().Set("Retry-After", strconv.Itoa(int(window.Seconds())))
	case p.status >= http.StatusInternalServerError && !errors.Is(err, context.Canceled):
		// Log the route's pattern and not the path, because a path may contain personal data.
		slog.Error("a request failed", "route", c.Pattern, "error", err)
	}
	switch {
	case c.api():
		err = reply(c, p.status, p)
	case p == errNoToken:
		err = s.render(c, p.status, page{template: "sign-in", Title: "Sign in", Data: wanted(c)})
	case p == errWrongToken:
		err = s.render(c, p.status, page{template: "sign-in", Title: "Sign in", Data: wanted(c), Notice: warning(p.Message)})
	default:
		err = s.render(c, p.status, page{template: "problem", Title: cmp.Or(headings[p.Code], "That could not be done"), Data: c.caseID(), Notice: warning(p.Message)})
	}
	if err != nil {
		http.Error(c.w, p.Message, p.status)
	}
}
