package web

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"unrecall/internal/casefile"
	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/text/match"
)

const casesPerPage = 50

var errSearchRole = problem{http.StatusForbidden, "forbidden", "a search by subject tells whose a case is, so it needs the role reviewer"}

func (s *server) apiList(c call) error {
	all, err := s.service.List(c.Context(), nil)
	if err != nil {
		return err
	}
	return replyCases(c, all)
}

// apiSearch finds cases by subject or by reference. It reads a POST body, so that a customer's name
// never appears in a URL.
func (s *server) apiSearch(c call) error {
	var search struct {
		Subject   *match.Party `json:"subject"`
		Reference *string      `json:"reference"`
	}
	var all []erasure.Status
	err := readJSON(c, &search)
	switch {
	case err != nil:
	case (search.Subject == nil) == (search.Reference == nil):
		err = invalid(`give either "subject" or "reference"`)
	case search.Reference != nil:
		all, err = s.service.Referenced(c.Context(), *search.Reference)
	case !c.has(reviewer):
		err = errSearchRole
	case search.Subject.Validate() != nil:
		err = invalid("subject: " + search.Subject.Validate().Error())
	default:
		all, err = s.service.List(c.Context(), search.Subject)
	}
	if err != nil {
		return err
	}
	return replyCases(c, all)
}

// replyCases answers with the page of these cases that the query asks for.
func replyCases(c call, all []erasure.Status) error {
	query := c.URL.Query()
	limit, err := limitOf(query)
	if err != nil {
		return err
	}
	if after := query.Get("after"); after != "" {
		at := slices.IndexFunc(all, func(s erasure.Status) bool { return s.Case == after })
		if at < 0 {
			return invalid("after must be the next of the page before")
		}
		all = all[at+1:]
	}
	if states := strings.FieldsFunc(strings.Join(query["state"], ","), func(r rune) bool { return r == ',' }); len(states) > 0 {
		if slices.ContainsFunc(states, func(state string) bool { return words["meaning "+state] == "" }) {
			return invalid("state must be one of a case's, such as awaiting_review")
		}
		all = slices.DeleteFunc(all, func(s erasure.Status) bool { return !slices.Contains(states, string(s.State)) })
	}
	answer := struct {
		Cases []erasure.Status `json:"cases"`
		Next  string           `json:"next,omitempty"`
	}{Cases: all[:min(limit, len(all))]}
	if len(all) > limit {
		answer.Next = all[limit-1].Case
	}
	return reply(c, http.StatusOK, answer)
}

// pager is the data for the Previous and Next links. Link is a page's URL without its final number.
type pager struct {
	Number, Pages int
	Link          string
}

// queryNumber returns a query parameter as a number, or 0 if it is missing or not a number.
func queryNumber(c call, name string) int {
	n, _ := strconv.Atoi(c.URL.Query().Get(name))
	return n
}

type caseRow struct {
	cases.Request
	Whose string
}

type casesData struct {
	Cases  []caseRow
	Pager  pager
	Sought string
}

func (s *server) casesPage(c call) error {
	list, err := s.service.List(c.Context(), nil)
	if err != nil {
		return err
	}
	all := cases.Requests(list)
	at := pager{Pages: max(1, (len(all)+casesPerPage-1)/casesPerPage), Link: "?page="}
	at.Number = min(max(queryNumber(c, "page"), 1), at.Pages)
	return s.showCases(c, all[(at.Number-1)*casesPerPage:min(at.Number*casesPerPage, len(all))], casesData{Pager: at})
}

func (s *server) searchPage(c call) error {
	sought := strings.TrimSpace(c.PostFormValue("sought"))
	if sought == "" {
		return s.redirect(c, "/")
	}
	all, err := s.service.Find(c.Context(), sought, c.has(reviewer))
	if err != nil {
		return err
	}
	return s.showCases(c, cases.Requests(all), casesData{Sought: sought})
}

func (s *server) showCases(c call, all []cases.Request, data casesData) error {
	for _, request := range all {
		whose, err := s.whose(c, request.Status)
		if err != nil {
			return err
		}
		data.Cases = append(data.Cases, caseRow{request, whose})
	}
	return s.render(c, http.StatusOK, page{template: "cases", Title: "Requests", Live: data.Sought == "", Data: data})
}

// whose returns the name and contact details of a case's subject. Only a reviewer gets them, and
// only while the request is outstanding or is a dry run.
func (s *server) whose(c call, status erasure.Status) (string, error) {
	if !c.has(reviewer) || !status.Outstanding() && status.State != erasure.Planned {
		return "", nil
	}
	subject, err := s.service.Subject(c.Context(), status.Case)
	if errors.Is(err, casefile.ErrNoKey) || errors.Is(err, casefile.ErrNoCase) {
		return "", nil
	}
	known := slices.Concat([]string{subject.Name}, subject.Emails[:min(len(subject.Emails), 1)], subject.Phones[:min(len(subject.Phones), 1)], subject.AllIDs())
	return strings.Join(slices.DeleteFunc(known, func(term string) bool { return term == "" }), " · "), err
}
