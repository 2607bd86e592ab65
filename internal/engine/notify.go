package engine

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"unrecall/adapters"
	"unrecall/internal/erasure"
)

const webhookTimeout = 10 * time.Second

// Event is the body of a webhook call. It holds no personal data.
type Event struct {
	// ID is the same for every attempt to deliver one event.
	ID string `json:"id"`
	// Event is approval_needed, review_needed, attention_needed, nearly_due or closed.
	Event   string        `json:"event"`
	Case    string        `json:"case"`
	State   erasure.State `json:"state"`
	Pending int           `json:"pending"`
	DueAt   time.Time     `json:"due_at,omitzero"`
	URL     string        `json:"url,omitempty"`
	// Steps are the manual steps that the case now waits for.
	Steps []erasure.ManualStep `json:"steps,omitempty"`
}

// Notify posts an event about a case to the webhook in the config, if there is one.
func (e *Engine) Notify(ctx context.Context, event Event) error {
	hook := e.Config.Webhook
	if hook == nil {
		return nil
	}
	event.URL = e.page(event.Case)
	body, err := json.Marshal(event)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, hook.URL, bytes.NewReader(body))
	if err != nil {
		return adapters.Faultf(adapters.Failed, err, "webhook.url is not a URL")
	}
	request.Header.Set("Content-Type", "application/json")
	if hook.Secret != "" {
		mac := hmac.New(sha256.New, []byte(hook.Secret))
		mac.Write(body)
		request.Header.Set("Unrecall-Signature", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	}
	client := http.Client{Timeout: webhookTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return adapters.Faultf(adapters.Unreachable, err, "the webhook cannot be reached")
	}
	_ = response.Body.Close() // only the status matters
	if response.StatusCode/100 != 2 {
		return adapters.Faultf(adapters.Failed, nil, "the webhook answered %d", response.StatusCode)
	}
	return nil
}
