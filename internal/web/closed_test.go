package web

import (
	"net/http"
	"strings"
	"testing"
)

func TestAnEmptyQueueMovesOnToTheClosedCase(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	if body := s.expect(http.StatusOK, queue, nil, bearer(tokens[reviewer])...).Body.String(); !strings.Contains(body, "<main data-live>") {
		t.Errorf("the empty queue does not fetch itself again: %s", body)
	}
	for _, change := range []string{`closed_at = now(), status = status || '{"state": "erased_with_exceptions"}'`, `wrapped_key = NULL`} {
		_, err := s.service.Casefile.Pool().Exec(t.Context(), "UPDATE cases SET "+change)
		must(t, err)
		if to := s.expect(http.StatusSeeOther, queue, nil, bearer(tokens[reviewer])...).Header().Get("Location"); to != casePath(s.file.ID) {
			t.Errorf("with %s, it leads to %q", change, to)
		}
	}
}
