package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"unrecall/internal/erasure"
)

// visitor uses a site's API and pages with a token.
type visitor struct{ address, token string }

// serve makes the site's workers serve the API and the pages on a free port.
func (s *site) serve(ctx context.Context) (visitor, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return visitor{}, err
	}
	v := visitor{listener.Addr().String(), rand.Text() + rand.Text()}
	s.top += fmt.Sprintf("http: {listen: %q, tokens: [{name: bench, token: %s, roles: [requester, reviewer]}]}\n", v.address, v.token)
	return v, listener.Close()
}

// ask gets a path, or posts to it if there is a body. It fails unless the answer has the wanted text.
func (v visitor) ask(ctx context.Context, path, body, want string) (string, error) {
	method := map[bool]string{true: http.MethodGet, false: http.MethodPost}[body == ""]
	request, err := http.NewRequestWithContext(ctx, method, "http://"+v.address+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + v.token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	answer, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err == nil && (response.StatusCode != http.StatusOK || !strings.Contains(string(answer), want)) {
		err = fmt.Errorf("%s answered %s without %q: %.500s", path, response.Status, want, answer)
	}
	return string(answer), err
}

// action is one thing that a user does.
type action struct {
	name string
	do   func() error
}

// review times what a reviewer and a privacy officer do with a long queue of unlike texts, through the pages, the API and starter.
func (b *bench) review(ctx context.Context) error {
	sizes := [2]int{b.scaled(10_000), b.scaled(100_000)}
	var names []string
	var times [2][]time.Duration
	var peaks [2]int
	for i, size := range sizes {
		err := b.at(ctx, []opener{openPostgres}, func(s *site) error {
			mentions := func(n int) memory {
				m := proseOf(others, 11)(n)
				m.text = "Referred by " + subject.Name + ". " + m.text
				return m
			}
			v, err := s.serve(ctx)
			if err := errors.Join(err, s.load(ctx, mentions, 0, size), s.load(ctx, others, size, size+size/10)); err != nil {
				return err
			}
			if err := s.start(ctx, ""); err != nil {
				return err
			}
			status, err := s.file(ctx, erasure.AwaitingReview)
			if err != nil {
				return err
			}
			names = nil
			for _, a := range s.actions(ctx, v, status.Case, size) {
				took, err := clocked(a.do)()
				if names, times[i] = append(names, a.name), append(times[i], took); err != nil {
					return fmt.Errorf("%s: %w", a.name, err)
				}
			}
			peaks[i], err = s.peak()
			return errors.Join(err, s.stream(ctx, size+size/10-1))
		})
		if err != nil {
			return err
		}
	}
	for k, name := range names {
		b.table.within(sprintf("With %d items: %s", sizes[1], name), times[1][k], "a tenth of them", times[0][k], 12)
	}
	b.table.bounded(sprintf("All of that, with %d items", sizes[1]), peaks[0], peaks[1])
	return nil
}

// actions delete one item of a waiting case and keep the rest.
func (s *site) actions(ctx context.Context, v visitor, id string, size int) []action {
	page, api, last := "/cases/"+id, "/v1/erasures/"+id, erasure.ItemID(size)
	ask := func(path, body, want string) func() error {
		return func() error {
			_, err := v.ask(ctx, path, body, want)
			return err
		}
	}
	run := func(want string, args ...string) func() error {
		return func() error {
			out, err := s.say(ctx, "", args...)
			if err == nil && !strings.Contains(out, want) {
				err = fmt.Errorf("it did not print %q: %.500s", want, out)
			}
			return err
		}
	}
	return []action{
		{"the case's page", ask(page, "", id)},
		{"the plan's page", ask(page+"/plan", "", "memories")},
		{"the queue's page, until it is grouped", func() error {
			for began := time.Now(); ; time.Sleep(time.Since(began) / 20) {
				if html, err := v.ask(ctx, page+"/queue", "", "Referred by"); err != nil || !strings.Contains(html, `id="ungrouped"`) {
					return err
				}
			}
		}},
		{"the queue's page again", ask(page+"/queue", "", "Referred by")},
		{"the API's status", ask(api, "", string(erasure.AwaitingReview))},
		{"the API's last page of items", ask(api+"/items?pending=true&limit=100&after="+erasure.ItemID(size-100), "", last)},
		{"one decision through the API", ask(api+"/decisions", `{"decision": "delete", "items": ["m1"]}`, "taken")},
		{"`starter status`", run(id, "status", id)},
		{"`starter items --csv`", run(last, "items", id, "--pending", "--csv")},
		{"`starter review --all`, until the case has closed", func() error {
			if _, err := s.say(ctx, "", "review", id, "--decision", "keep", "--all", "mixed", "--reviewer", "bench"); err != nil {
				return err
			}
			return s.service.Temporal.GetWorkflow(ctx, id, "").Get(ctx, nil)
		}},
		{"`starter receipt`", run(id, "receipt", id)},
		{"the evidence, through the API", ask(api+"/evidence", "", "")},
	}
}
