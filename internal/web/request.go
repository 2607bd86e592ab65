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

// requestPage gives its form a key, so that sending it twice files it once.
func (s *server) requestPage(c call) error {
	return s.render(c, http.StatusOK, page{template: "request", Title: "New request", Data: rand.Text()})
}

func (s *server) forgetPage(c call) error {
	return s.render(c, http.StatusOK, page{template: "forget", Title: "Forget something", Data: struct {
		Key         string
		Collections []*config.Collection
	}{rand.Text(), s.service.Config.Collections()}})
}

func (s *server) fileErasure(c call) error { return s.file(c, nil) }

func (s *server) fileForget(c call) error { return s.file(c, &erasure.Scope{}) }

// file fills the scope in from the form, if there is one.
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
	if east, err := strconv.Atoi(one("zone")); err == nil && east >= -12*60 && east <= 14*60 { // in minutes, as the browser has it
		from.Zone = time.FixedZone("", east*60)
	}
	if key := one("key"); key != "" { // a form that was corrected after Back is another request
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
