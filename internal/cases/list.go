package cases

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/workflowservice/v1"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/text/match"
)

// listTimeout limits each call to Temporal. It is short, so that a metrics scrape still has time to
// read the casefile when Temporal is down.
const listTimeout = time.Second

// List returns the cases: first the outstanding ones by due date, then the others, newest first. If
// of is not nil, it returns only that person's cases, which are found by keyed digests.
func (s *Service) List(ctx context.Context, of *match.Party) ([]erasure.Status, error) {
	var terms []match.Term
	if of != nil {
		if terms = match.Terms(*of); len(terms) == 0 {
			return nil, invalidf("give a whole id, e-mail address or name")
		}
	}
	all, err := s.list(ctx, terms)
	if err != nil || of == nil || of.Name == "" {
		return all, err
	}
	return s.among(ctx, all, of.Name, func(erasure.Status) bool { return false })
}

// among returns the cases that are in found, the cases for which fits is true, and the outstanding
// cases whose subject's name or aliases contain every word of name.
func (s *Service) among(ctx context.Context, found []erasure.Status, name string, fits func(erasure.Status) bool) ([]erasure.Status, error) {
	all, err := s.list(ctx, nil)
	words := func(text string) (folded []string) {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" ,-", r) }) {
			folded = append(folded, match.Fold(word))
		}
		return folded
	}
	sought := words(name)
	return slices.DeleteFunc(all, func(c erasure.Status) bool {
		if fits(c) || slices.ContainsFunc(found, func(f erasure.Status) bool { return f.Case == c.Case }) {
			return false
		}
		if len(sought) == 0 || !c.Outstanding() {
			return true
		}
		subject, _ := s.Subject(ctx, c.Case) // on an error the name is empty, and does not match
		theirs := words(subject.Name + " " + strings.Join(subject.Aliases, " "))
		return slices.ContainsFunc(sought, func(word string) bool { return !slices.Contains(theirs, word) })
	}), err
}

// Request is the latest case of an erasure request, with the request's earlier cases (such as a dry
// run), newest first.
type Request struct {
	erasure.Status
	Earlier []erasure.Status
}

// Requests groups a list of cases by request. A case that was followed by another case in the list
// goes into the Earlier field of that later case.
func Requests(list []erasure.Status) (all []Request) {
	listed, earlier := map[string]bool{}, map[string][]erasure.Status{}
	for _, c := range list {
		listed[c.Case] = c.FollowedBy == ""
		earlier[c.FollowedBy] = append(earlier[c.FollowedBy], c)
	}
	for _, c := range list {
		if !listed[c.FollowedBy] {
			all = append(all, Request{c, earlier[c.Case]})
		}
	}
	return all
}

// Referenced returns the cases that have this reference, in any letter case.
func (s *Service) Referenced(ctx context.Context, reference string) ([]erasure.Status, error) {
	if reference = strings.TrimSpace(reference); reference == "" {
		return nil, invalidf("the reference is empty")
	}
	all, err := s.list(ctx, nil)
	return slices.DeleteFunc(all, func(c erasure.Status) bool { return !strings.EqualFold(strings.TrimSpace(c.Reference), reference) }), err
}

// Find returns the cases whose id or reference equals text. With bySubject, it also returns the
// cases whose subject has text as an id, name, e-mail address or phone number.
func (s *Service) Find(ctx context.Context, text string, bySubject bool) ([]erasure.Status, error) {
	var terms []match.Term
	for _, p := range []match.Party{{ID: text}, {Name: text}, {Emails: []string{text}}, {Phones: []string{text}}} {
		if bySubject && p.Validate() == nil {
			terms = append(terms, match.Terms(p)...)
		}
	}
	moved, _ := s.Casefile.TypedAs(ctx, text) // an error means that text is not the id of a workflow
	var theirs []erasure.Status
	if len(terms) > 0 {
		var err error
		if theirs, err = s.Casefile.Cases(ctx, terms); err != nil {
			return nil, casefileError(err)
		}
	}
	name := ""
	if bySubject {
		name = text
	}
	return s.among(ctx, theirs, name, func(c erasure.Status) bool {
		return c.Case == text || c.Case == moved || strings.EqualFold(c.Reference, text)
	})
}

func (s *Service) list(ctx context.Context, terms []match.Term) ([]erasure.Status, error) {
	all, err := s.Casefile.Cases(ctx, terms)
	if err != nil {
		return nil, casefileError(err)
	}
	abandoned := s.abandoned(ctx)
	for i := range all {
		if status, ok := abandoned[all[i].Case]; ok {
			all[i] = status
		}
		if all[i].State == erasure.NeedsAttention {
			all[i] = s.recount(ctx, all[i])
		}
		all[i] = s.shown(all[i])
	}
	rank := func(s erasure.Status) int {
		return slices.Index([]bool{s.Outstanding() && !s.DueAt.IsZero(), s.Outstanding(), true}, true)
	}
	slices.SortStableFunc(all, func(a, b erasure.Status) int {
		if rank(a) == 0 && rank(b) == 0 {
			return a.DueAt.Compare(b.DueAt)
		}
		return cmp.Compare(rank(a), rank(b))
	})
	return append([]erasure.Status{}, all...), nil
}

// Census counts the cases by state, for the metrics. Like List, it counts a case without a running
// workflow as incomplete.
func (s *Service) Census(ctx context.Context) (casefile.Census, error) {
	return s.Casefile.Census(ctx, slices.Collect(maps.Keys(s.abandoned(ctx))))
}

// abandoned returns the cases that are open in the casefile but have no running workflow, because
// it was terminated or never started. It returns none if Temporal does not answer.
func (s *Service) abandoned(ctx context.Context) map[string]erasure.Status {
	open, err := s.Casefile.OpenCases(ctx)
	if err != nil || len(open) == 0 {
		return nil
	}
	listed, err := s.runningIDs(ctx)
	if err != nil {
		return nil
	}
	found := map[string]erasure.Status{}
	for _, id := range open {
		if listed[id] {
			continue
		}
		asking, cancel := context.WithTimeout(ctx, listTimeout)
		running, err := s.running(asking, id) // ask directly, because Temporal's list can be out of date
		if cancel(); running || err != nil && !notFound(err) {
			continue
		}
		if status, _, err := s.ended(ctx, id); err == nil && status.State == erasure.Incomplete {
			found[id] = status
		}
	}
	return found
}

func (s *Service) runningIDs(ctx context.Context) (map[string]bool, error) {
	ids := map[string]bool{}
	request := &workflowservice.ListWorkflowExecutionsRequest{Query: "WorkflowType = '" + erasure.Workflow + "' AND ExecutionStatus = 'Running'"}
	for more := true; more; more = len(request.NextPageToken) > 0 {
		asking, cancel := context.WithTimeout(ctx, listTimeout)
		page, err := s.Temporal.ListWorkflow(asking, request)
		if cancel(); err != nil {
			return nil, err
		}
		for _, run := range page.GetExecutions() {
			ids[run.GetExecution().GetWorkflowId()] = true
		}
		request.NextPageToken = page.GetNextPageToken()
	}
	return ids, nil
}
