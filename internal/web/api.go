package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/setup/inventory"
)

const (
	maxIdempotencyKey = 255
	defaultItems      = 100
	maxItems          = 500
)

func serveOpenAPI(c call) error {
	c.w.Header().Set("Content-Type", "application/yaml")
	http.ServeFileFS(c.w, c.Request, files, "openapi.yaml")
	return nil
}

func (s *server) apiStart(c call) error {
	var request erasure.Request
	if err := readJSON(c, &request); err != nil {
		return err
	}
	request.RequestedBy = cmp.Or(request.RequestedBy, c.name)
	key := c.Header.Get("Idempotency-Key")
	if len(key) > maxIdempotencyKey {
		return invalid(fmt.Sprintf("the Idempotency-Key is over %d bytes", maxIdempotencyKey))
	}
	if key != "" {
		key = fmt.Sprintf("api %q %s", c.name, key) // prefix the caller's name, because two apps may use the same key
	}
	status, created, err := s.service.Start(c.Context(), request, cases.Origin{Idempotency: key, Via: c.name})
	if status.Case != "" {
		c.w.Header().Set("Location", s.base+"/v1/erasures/"+url.PathEscape(status.Case))
	}
	if err != nil {
		return err
	}
	code := http.StatusOK
	if created {
		code = http.StatusAccepted
	}
	return reply(c, code, status)
}

func (s *server) apiRun(c call) error {
	status, err := s.service.RunForReal(c.Context(), c.caseID(), cases.Origin{Via: c.name})
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, status)
}

func (s *server) apiStatus(c call) error {
	status, _, err := s.service.Status(c.Context(), c.caseID())
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, s.service.WithProgress(c.Context(), status))
}

type previewed struct {
	cases.Item
	Preview *cases.Preview `json:"preview,omitempty"`
}

func (s *server) apiItems(c call) error {
	page, err := itemsPage(c.URL.Query())
	if err != nil {
		return err
	}
	answer := struct {
		Items []previewed `json:"items"`
		Next  string      `json:"next,omitempty"`
	}{Items: []previewed{}}
	var waiting []string
	limit := page.Limit
	page.Limit++ // one extra item shows whether there is another page
	err = s.service.Items(c.Context(), c.caseID(), page, func(item cases.Item) error {
		if len(answer.Items) == limit {
			answer.Next = answer.Items[limit-1].ID
			return nil
		}
		if answer.Items = append(answer.Items, previewed{Item: item}); item.State == plan.Waiting {
			waiting = append(waiting, item.ID)
		}
		return nil
	})
	if err != nil {
		return err
	}
	previews, err := s.service.Previews(c.Context(), c.caseID(), waiting)
	if err != nil {
		return err
	}
	for i, item := range answer.Items {
		if preview, ok := previews[item.ID]; ok {
			answer.Items[i].Preview = &preview
		}
	}
	return reply(c, http.StatusOK, answer)
}

func itemsPage(query url.Values) (page cases.Page, err error) {
	if page.Pending, err = strconv.ParseBool(cmp.Or(query.Get("pending"), "false")); err != nil {
		return page, invalid("pending must be true or false")
	}
	if page.After = erasure.ItemNumber(query.Get("after")); page.After == 0 && query.Get("after") != "" {
		return page, invalid("after must be an item id, such as m3")
	}
	page.Limit, err = limitOf(query)
	return page, err
}

func limitOf(query url.Values) (int, error) {
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(defaultItems)))
	if err != nil || limit < 1 || limit > maxItems {
		return 0, invalid(fmt.Sprintf("limit must be from 1 to %d", maxItems))
	}
	return limit, nil
}

// decision is the body of a review request. It has no reviewer, because the caller is the reviewer.
type decision struct {
	Decision       erasure.Decision `json:"decision"`
	Items          []string         `json:"items"`
	All            erasure.Class    `json:"all"`
	ConversationOf string           `json:"conversation_of"`
	AcceptRisk     bool             `json:"accept_risk"`
	Ground         string           `json:"ground"`
	ReviewBy       string           `json:"review_by"`
	Wording        *string          `json:"wording"`
	// Field names the record's field that Wording replaces.
	Field string `json:"field"`
}

func (d decision) ticket(c call) casefile.Ticket {
	return casefile.Ticket{Authenticated: true, Review: erasure.Review{
		Reviewer: c.name, Decision: d.Decision, Items: d.Items, All: d.All, ConversationOf: d.ConversationOf,
		AcceptRisk: d.AcceptRisk, Ground: d.Ground, ReviewBy: d.ReviewBy,
	}}
}

func (s *server) review(c call, d decision) (erasure.Outcome, error) {
	ticket := d.ticket(c)
	if d.Wording != nil {
		return s.service.Reword(c.Context(), c.caseID(), ticket, d.Field, *d.Wording)
	}
	if d.Field != "" {
		return erasure.Outcome{}, invalid("field goes with a wording alone")
	}
	return s.service.Review(c.Context(), c.caseID(), ticket)
}

func (s *server) apiDecide(c call) error {
	var d decision
	if err := readJSON(c, &d); err != nil {
		return err
	}
	outcome, err := s.review(c, d)
	if err != nil {
		return err
	}
	if len(outcome.Stale)+len(outcome.Refused) == 0 {
		return reply(c, http.StatusOK, outcome)
	}
	return reply(c, http.StatusConflict, struct {
		problem
		erasure.Outcome
	}{problem{Code: "not_taken", Message: "not every item took the decision; see stale and refused"}, outcome})
}

func (s *server) apiReceipt(c call) error {
	receipt, err := s.service.Receipt(c.Context(), c.caseID())
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, receipt)
}

func (s *server) apiInventory(c call) error {
	return reply(c, http.StatusOK, inventory.Of(s.service.Config, time.Now()))
}

func readJSON(c call, into any) error {
	body, err := io.ReadAll(c.Body)
	if err != nil {
		return unreadable(err)
	}
	if err := erasure.Decode(body, into); err != nil {
		return invalid(err.Error())
	}
	return nil
}

func reply(c call, status int, value any) error {
	body, err := json.Marshal(value)
	if err == nil {
		send(c, status, "application/json", append(body, '\n'))
	}
	return err
}

func send(c call, status int, contentType string, body []byte) {
	c.w.Header().Set("Content-Type", contentType)
	c.w.WriteHeader(status)
	_, _ = c.w.Write(body) // fails only if the client has disconnected
}
