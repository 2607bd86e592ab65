package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/plan/finding"
	"unrecall/internal/receipt"
)

// maxNamed is how many item ids a notice lists for one reason.
const maxNamed = 8

type queueData struct {
	cases.Queue
	By    cases.Grouping
	Group int
	Pager pager
	Cards []card
}

// card is the template data for one group of items in the review queue, and for its decision form.
type card struct {
	cases.Group
	First   cases.Member
	Options []option
	// Action is the form's URL, Open is the URL that lists the group's members, and Form is the
	// CSRF token.
	Action, Open, Form string
	// Risky is true if the reviewer must accept a risk to anonymize, as under GDPR and CCPA.
	Risky, ReadOnly bool
	// Unlike is true if the members are grouped only by the words that matched, so their texts may
	// differ.
	Unlike bool
}

// Heading returns the card's title: how many items it has, and what they have in common.
func (c card) Heading() string {
	size := english.Sprint(len(c.Items))
	switch echoes := slices.Equal(c.First.Why, finding.Echo.Codes()); {
	case len(c.Items) == 1:
		return "1 item"
	case c.Bond == cases.OnePassage:
		return size + " copies of one passage"
	case c.Bond == cases.OneConversation && slices.ContainsFunc(c.Shown, func(m cases.Member) bool { return m.Class == erasure.Mixed || len(m.Echoes) == 0 }):
		return size + " items in one conversation"
	case c.Bond == cases.OneConversation:
		return size + " echoes in one conversation"
	case echoes:
		return size + " echoes"
	case c.Unlike:
		return size + " with this match"
	}
	return size + " alike"
}

// Proposes reports whether redact is preselected. That is so if the card shows every member's
// change, and none of the changes would be refused.
func (c card) Proposes() bool {
	return c.Bond != 0 && !slices.ContainsFunc(c.Shown, func(m cases.Member) bool { return m.Preview.Redact.Refusal != "" })
}

type option struct {
	Decision erasure.Decision
	Key      string
	cases.Effect
}

func (s *server) queuePage(c call) error { return s.showQueue(c, http.StatusOK, nil) }

func (s *server) showQueue(c call, status int, told *notice) error {
	by := cases.Grouping(cmp.Or(c.URL.Query().Get("by"), string(cases.ByText)))
	group := queryNumber(c, "group")
	q, err := s.service.Queue(c.Context(), c.caseID(), cases.QueuePage{By: by, Group: group, Number: queryNumber(c, "page")})
	if err == nil && group != 0 && q.Total == 0 { // the whole group is decided, so show the rest of the queue
		group = 0
		q, err = s.service.Queue(c.Context(), c.caseID(), cases.QueuePage{By: by})
	}
	// Review is over if the case's key is destroyed, or the case is closed and nothing waits. (A
	// closed case still has its key if it is a dry run, is incomplete or has holds.)
	over := errors.Is(err, casefile.ErrNoKey) || err == nil && q.Waiting == 0 && q.Status.State.Closed()
	switch {
	case over && told == nil:
		return s.redirect(c, casePath(c.caseID()))
	case over: // the last decision has closed the case, so show its notice with an empty queue
		q.Status.Case = c.caseID()
	case err != nil:
		return err
	}
	form, err := s.formToken(c)
	if err != nil {
		return err
	}
	q.Status = q.Status.At(time.Now())
	link := s.base + casePath(c.caseID()) + "/queue?by=" + url.QueryEscape(string(by))
	data := queueData{Queue: q, By: by, Group: group, Pager: pager{q.Number, q.Pages, link + "&page="}}
	if group != 0 {
		data.Pager.Link = fmt.Sprintf("%s&group=%d&page=", link, group)
	}
	for _, g := range q.Groups {
		first := g.Shown[0]
		data.Cards = append(data.Cards, card{
			Group: g, First: first, Form: form, Action: data.Pager.Link + strconv.Itoa(q.Number), Open: fmt.Sprintf("%s&group=%d", link, g.ID),
			Risky: q.Status.Trigger != erasure.Business, ReadOnly: q.Status.State.Closed(), Unlike: by == cases.ByForm,
			Options: []option{
				{erasure.Redact, "r", first.Preview.Redact}, {erasure.Anonymize, "a", first.Preview.Anonymize}, {erasure.Delete, "d", first.Preview.Delete},
				{Decision: erasure.Keep, Key: "k"}, {Decision: erasure.Hold, Key: "h"},
			},
		})
	}
	return s.render(c, status, page{template: "queue", Title: "Review", Live: q.Waiting == 0 || len(q.Underway) > 0, Notice: told, Data: data})
}

// decide handles the form of a review card, and answers with the updated queue.
func (s *server) decide(c call) error {
	form := c.PostForm
	d := decision{Decision: erasure.Decision(form.Get("decision"))}
	// Each member that the card showed has a checkbox. Leave out the members that were unticked.
	d.Items = slices.DeleteFunc(strings.Fields(form.Get("items")), func(id string) bool {
		return slices.Contains(form["shown"], id) && !slices.Contains(form["ticked"], id)
	})
	if len(d.Items) == 0 {
		return invalid("no item is ticked")
	}
	flipped := map[string][]int{}
	// The form also sends the inputs of decisions that were not chosen, so read only the relevant
	// ones.
	switch d.Decision {
	case erasure.Hold:
		d.Ground, d.ReviewBy = form.Get("ground"), form.Get("review_by")
	case erasure.Anonymize:
		d.AcceptRisk = form.Has("accept_risk")
	case erasure.Redact:
		if form.Has("reword") {
			d.Wording = new(strings.ReplaceAll(form.Get("wording"), "\r\n", "\n"))
			d.Field = form.Get("field")
		}
		for _, flip := range form["flip"] {
			item, place, _ := strings.Cut(flip, ".")
			n, err := strconv.Atoi(place)
			if err != nil {
				return invalid("a clause is given as its item and its place, such as m3.0")
			}
			flipped[item] = append(flipped[item], n)
		}
	}
	var outcome erasure.Outcome
	var err error
	if len(flipped) > 0 {
		outcome, err = s.service.ReviewClauses(c.Context(), c.caseID(), d.ticket(c), flipped)
	} else {
		outcome, err = s.review(c, d)
	}
	if err != nil {
		return err
	}
	told, status := confirmation(d.Decision, outcome), http.StatusOK
	if told.Warning {
		status = http.StatusConflict
	} else if len(outcome.Accepted) > 0 {
		status = http.StatusAccepted
	}
	return s.showQueue(c, status, told)
}

// confirmation returns the message that tells the reviewer what became of their decision.
func confirmation(d erasure.Decision, outcome erasure.Outcome) *notice {
	n := &notice{Warning: len(outcome.Stale)+len(outcome.Refused) > 0}
	if outcome.Taken > 0 {
		n.Lines = append(n.Lines, fmt.Sprintf("%s: taken for %s.", sentenceCase(string(d)), receipt.Count(outcome.Taken, "item")))
	}
	if len(outcome.Accepted) > 0 {
		n.Lines = append(n.Lines, "Accepted"+named(outcome.Accepted)+": "+erasure.AcceptedWhy+".")
	}
	if len(outcome.Stale) > 0 {
		n.Lines = append(n.Lines, "Not taken"+named(outcome.Stale)+": "+erasure.StaleWhy+".")
	}
	var reasons []string
	items := map[string][]string{}
	for _, refusal := range outcome.Refused {
		if items[refusal.Why] == nil {
			reasons = append(reasons, refusal.Why)
		}
		items[refusal.Why] = append(items[refusal.Why], refusal.Item)
	}
	for _, why := range reasons {
		n.Lines = append(n.Lines, "Not taken"+named(items[why])+": "+inWords(why)+".")
	}
	return n
}

func named(ids []string) string {
	switch {
	case ids[0] == "":
		return ""
	case len(ids) > maxNamed:
		return english.Sprintf(" for %s and %d more", strings.Join(ids[:maxNamed], ", "), len(ids)-maxNamed)
	}
	return " for " + strings.Join(ids, ", ")
}

// alias handles the form for another name of the subject: it previews, adds or withdraws the alias.
func (s *server) alias(c call) (err error) {
	alias := c.PostFormValue("alias")
	switch {
	case c.PostForm.Has("try"):
		trial, err := s.service.TryAlias(c.Context(), c.caseID(), alias)
		if err != nil {
			return err
		}
		return s.render(c, http.StatusOK, page{template: "alias", Title: "Add an alias", Data: struct {
			cases.Trial
			Case string
		}{trial, c.caseID()}})
	case c.PostForm.Has("withdraw"):
		err = s.service.WithdrawAlias(c.Context(), c.caseID(), alias, c.name)
	default:
		err = s.service.AddAlias(c.Context(), c.caseID(), alias, c.name)
	}
	if err != nil {
		return err
	}
	return s.redirect(c, casePath(c.caseID())+"?searching")
}
