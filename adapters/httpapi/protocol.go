package httpapi

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync/atomic"
	"time"

	"unrecall/adapters"
	"unrecall/internal/call"
)

// pollEvery is how long to wait after an HTTP 202 that has no Retry-After header.
const pollEvery = time.Second

type request struct {
	// Action lets a service refuse a check that was sent to its delete call by mistake.
	Action string `json:"action"`
	ID     string `json:"id"`
}

// answer is the service's JSON response. Its zero value is invalid, so an empty response never counts as "deleted" or
// "absent".
type answer struct {
	Status  string `json:"status"`
	Present *bool  `json:"present"`
}

func (s *Store) check(ctx context.Context, id string) (bool, error) {
	if s.checkURL == "" {
		return true, nil
	}
	got, err := s.ask(ctx, s.checkURL, nil, request{"check", id})
	if err != nil {
		return false, err
	}
	if got.Present == nil {
		return false, adapters.Faultf(adapters.Failed, nil, `the check call did not answer 200 with {"present": true} or {"present": false}; check its URL`)
	}
	return *got.Present, nil
}

func (s *Store) delete(ctx context.Context, id string) (adapters.Result, error) {
	// The idempotency key is random, so it reveals nothing about the id. If it were derived from the id, the service
	// would replay its old answer when we erase the customer again after a restore.
	got, err := s.ask(ctx, s.deleteURL, http.Header{"Idempotency-Key": {rand.Text()}}, request{"delete", id})
	if err != nil {
		return adapters.Result{}, err
	}
	switch got.Status {
	case "deleted":
		return adapters.Result{Outcome: adapters.Done}, nil
	case "absent":
		return adapters.Result{Outcome: adapters.Absent}, nil
	case "refused":
		return adapters.Result{Outcome: adapters.Refused, Reason: "the service refused to delete the customer; ask those who run it why, then retry"}, nil
	}
	return adapters.Result{}, adapters.Faultf(adapters.Failed, nil, `the delete call did not answer 200 with a "status" of "deleted", "absent" or "refused"; check its URL`)
}

// ask sends a request, and repeats it for a short time while the service answers 202. An invalid response gives an
// empty answer.
func (s *Store) ask(ctx context.Context, url string, header http.Header, req request) (answer, error) {
	giveUp := time.Now().Add(call.Patience)
	for {
		reply, got, err := s.post(ctx, url, header, req)
		if err != nil || reply.Status != http.StatusAccepted {
			return got, err
		}
		if wait := cmp.Or(reply.RetryAfter, pollEvery); !call.Wait(ctx, wait, giveUp) {
			fault := adapters.Faultf(adapters.Timeout, ctx.Err(), "the service accepted the %s call and has not finished; it will be asked again", req.Action)
			fault.RetryAfter = wait
			return answer{}, fault
		}
	}
}

// post makes one call. If the store has a witness function, post reports each attempt to it, including retries.
func (s *Store) post(ctx context.Context, url string, header http.Header, req request) (reply call.Answer, got answer, err error) {
	var sent atomic.Int32
	reply, err = s.caller.Post(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { sent.Add(1) }}), url, header, req)
	if readable := reply.Status == http.StatusOK && json.Unmarshal(reply.Body, &got) == nil; !readable {
		got = answer{}
	}
	word := "failed"
	switch {
	case reply.Status == http.StatusAccepted:
		word = "accepted"
	case req.Action == "check" && got.Present != nil:
		word = map[bool]string{true: "present", false: "absent"}[*got.Present]
	case req.Action == "delete" && slices.Contains([]string{"deleted", "absent", "refused"}, got.Status):
		word = got.Status
	}
	for n := sent.Load(); s.tell != nil && n > 0; n-- {
		if failed := s.tell(ctx, req.Action, map[bool]string{true: word, false: "failed"}[n == 1]); failed != nil {
			return reply, answer{}, failed
		}
	}
	return reply, got, err
}
