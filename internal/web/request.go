package web

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"unrecall/internal/cases"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/text/match"
)

// requestForm is the data for the two forms that start a case.
type requestForm struct {
	Path string
	// Key is random, and makes sure that submitting the form twice starts only one case.
	Key         string
	Collections []*config.Collection
}

func (s *server) requestPage(c call) error {
	return s.render(c, http.StatusOK, page{template: "request", Title: "New request", Data: requestForm{Path: "/new", Key: rand.Text()}})
}

func (s *server) forgetPage(c call) error {
	form := requestForm{Path: "/forget", Key: rand.Text(), Collections: s.service.Config.Collections()}
	return s.render(c, http.StatusOK, page{template: "forget", Title: "Forget something", Data: form})
}

func (s *server) fileErasure(c call) error { return s.file(c, nil) }

func (s *server) fileForget(c call) error { return s.file(c, &erasure.Scope{}) }

// file starts a case from a submitted form. scope is nil for erasing a whole account. For the
// forget form it is an empty Scope, which file fills in.
func (s *server) file(c call, scope *erasure.Scope) error {
	one := func(name string) string { return strings.TrimSpace(c.PostFormValue(name)) }
	several := func(name string) (values []string) {
		for line := range strings.Lines(c.PostFormValue(name)) {
			if line = strings.TrimSpace(line); line != "" {
				values = append(values, line)
			}
		}
		return values
	}
	request := erasure.Request{
		Subject: match.Party{Kind: one("kind"), Name: one("name"), Aliases: several("aliases"), Emails: several("emails"), Phones: several("phones")},
		Trigger: one("trigger"), RequestedBy: c.name, ReceivedAt: one("received_at"), Reference: one("reference"), DryRun: c.PostForm.Has("dry_run"),
	}
	ids, err := erasure.TypedIDs(several("ids"))
	if err != nil {
		return invalid(err.Error())
	}
	if len(ids) > 0 {
		request.Subject.ID, request.Subject.IDs = ids[0], ids[1:]
	}
	if request.Scope = scope; scope != nil {
		scope.Conversations, scope.Topic = several("conversations"), one("topic")
		for _, key := range several("keys") {
			scope.Records = append(scope.Records, erasure.Named{In: one("in"), Key: key, Text: one("text")})
		}
	}
	from := cases.Origin{Via: c.name}
	if east, err := strconv.Atoi(one("zone")); err == nil && east >= -12*60 && east <= 14*60 { // the browser sends minutes east of UTC
		from.Zone = time.FixedZone("", east*60)
	}
	// The form's values are part of the key, so a form that is edited and sent again starts a new
	// case.
	if key := one("key"); key != "" {
		from.Idempotency = fmt.Sprintf("form %q %q %q", c.name, key, c.PostForm.Encode())
	}
	status, _, err := s.service.Start(c.Context(), request, from)
	if err != nil {
		return err
	}
	return s.redirect(c, casePath(status.Case))
}

func (s *server) runForReal(c call) error {
	status, err := s.service.RunForReal(c.Context(), c.caseID(), cases.Origin{Via: c.name})
	if err != nil {
		return err
	}
	return s.redirect(c, casePath(status.Case))
}
