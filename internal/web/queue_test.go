package web

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"unrecall/dev/testenv"
	"unrecall/dev/testenv/clock"
)

// sizes are those of the groups on a page of the queue.
func (s *site) sizes(query string) (sizes []string) {
	s.t.Helper()
	body := s.expect(http.StatusOK, queue+query, nil, bearer(tokens[reviewer])...).Body.String()
	for _, found := range regexp.MustCompile(`data-size="(\d+)"`).FindAllStringSubmatch(body, -1) {
		sizes = append(sizes, found[1])
	}
	return sizes
}

func TestLikeItemsAreGrouped(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.await(
		"Ilsa Varnhagen moved order 17 to the harbour depot on Monday. The depot shuts at 5.",
		"ILSA VARNHAGEN moved order 4711 to the harbour depot on Monday! The depot shuts at 6.",
		"Ilsa Varnhagen moved order 18 to the harbour depot on Friday. The depot shuts at 5.",
		"Ms Varnhagen moved order 17 to the harbour depot on Monday. The depot shuts at 5.",
		"Ilsa Varnhagen has a bad knee. The lift is broken.",
	)
	expect := func(query string, want ...string) {
		t.Helper()
		if got := s.sizes(query); !slices.Equal(got, want) {
			t.Errorf("%s: want groups of %v, got %v", query, want, got)
		}
	}
	expect("", "3", "1", "1")
	expect("?by=form", "4", "1")
	expect("?by=none&page=9", "1", "1", "1", "1", "1")
	expect("?by=text&group=1", "1", "1", "1")
	s.await("Ilsa Varnhagen came late, 1 time. It rained.", "Ilsa Varnhagen came late, 2 time. It rained.")
	expect("?page=-1", "3", "2", "1", "1")
}

func TestAGroupHasOneOutcome(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.await(
		"Ilsa Varnhagen moved order 17 to the depot. The depot shuts at five.",
		"Ilsa Varnhagen moved order 18 to the depot. The depot shuts at five.",
		"Ilsa Varnhagen moved order 19 to the depot that shuts at five.", // redact leaves nothing of this one
	)
	for _, query := range []string{"?by=text", "?by=form"} {
		if got := s.sizes(query); !slices.Equal(got, []string{"2", "1"}) {
			t.Errorf("%s: groups of %v", query, got)
		}
	}
	body := s.ask(queue, nil, bearer(tokens[reviewer])...).Body.String()
	if !strings.Contains(body, `data-outcome="deleted whole"`) {
		t.Error("no button says that redact would delete the record")
	}
}

func TestAPageDoesNotWaitForASlowGrouping(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.await("Ilsa Varnhagen came late, 1 time. It rained.", "Ilsa Varnhagen came late, 2 time. It rained.")
	// While the case's row is held, the groups cannot be stored.
	held, err := s.service.Casefile.Pool().Begin(t.Context())
	must(t, err)
	defer func() { _ = held.Rollback(t.Context()) }()
	_, err = held.Exec(t.Context(), "SELECT FROM cases FOR UPDATE")
	must(t, err)
	told := func() bool {
		return strings.Contains(s.expect(http.StatusOK, queue, nil, bearer(tokens[reviewer])...).Body.String(), "Grouping 2 items takes a while")
	}
	if sizes := s.sizes(""); !slices.Equal(sizes, []string{"1", "1"}) || !told() {
		t.Errorf("groups of %v, and told so: %v", sizes, told())
	}
	var groupings int
	must(t, s.service.Casefile.Pool().QueryRow(t.Context(),
		"SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'").Scan(&groupings))
	if groupings > 1 {
		t.Errorf("two pages began %d groupings", groupings)
	}
	must(t, held.Rollback(t.Context()))
	testenv.Eventually(t, "the group", func() bool { return slices.Equal(s.sizes(""), []string{"2"}) })
	if told() {
		t.Error("the page still says that it is grouping")
	}
}

func TestPagingStaysQuickAt50000Items(t *testing.T) {
	s := newSite(t)
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, 50_000)
	for i := range texts {
		if texts[i] = fmt.Sprintf("%s shared freight order %d. The rest is paid.", subjectName, i); i%2 == 1 {
			words := []string{subjectName, "said"}
			for range 12 {
				words = append(words, string([]rune{'b' + random.Int32N(20), 'o', 'b' + random.Int32N(20), 'u', 'b' + random.Int32N(20)}))
			}
			texts[i] = strings.Join(words, " ") + ". It rained."
		}
	}
	for batch := range slices.Chunk(texts, 10_000) {
		s.await(batch...)
	}
	began, used := time.Now(), clock.Processor()
	s.sizes("")
	testenv.Eventually(t, "the groups stored", func() (stored bool) {
		must(t, s.service.Casefile.Pool().QueryRow(t.Context(), "SELECT EXISTS (SELECT FROM notes WHERE name = 'review groups')").Scan(&stored))
		return stored
	})
	grouping := clock.Processor() - used
	t.Logf("grouping took %v, and %v of this process's processor time", time.Since(began), grouping)
	timed := func(query string) ([]string, time.Duration) {
		began, used := time.Now(), clock.Processor()
		sizes := s.sizes(query)
		t.Logf("%-20q %v, and %v of this process's processor time", query, time.Since(began), clock.Processor()-used)
		return sizes, clock.Processor() - used
	}
	if sizes := s.sizes(""); len(sizes) != 20 || sizes[0] != "25000" || sizes[1] != "1" {
		t.Fatalf("groups of %v", sizes)
	}
	// Only the grouping may read every record. Processor time holds on a busy machine, where the clock would not.
	for _, query := range []string{"?page=1", "?page=1000", "?by=form", "?by=none&page=2500", "?group=1&page=1200"} {
		if sizes, took := timed(query); len(sizes) == 0 || took > grouping/4 {
			t.Errorf("%s has %d groups and took %v; reading every record took %v", query, len(sizes), took, grouping)
		}
	}
}

func TestAGroupShowsEveryDifferentChange(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var texts []string
	for i := range 60 {
		texts = append(texts, fmt.Sprintf("Ilsa Varnhagen moved order %d. The depot shuts at five.", i))
	}
	texts[31], texts[47] = texts[31]+" Ilsa Varnhagen has lupus.", texts[47]+" Ilsa Varnhagen has debts."
	s.await(texts...)
	body := s.expect(http.StatusOK, queue+"?by=form", nil, bearer(tokens[reviewer])...).Body.String()
	for _, want := range []string{`data-size="60"`, `<del>[^<]*has lupus`, `<del>[^<]*has debts`, "52 more lose the same words"} {
		if !regexp.MustCompile(want).MatchString(body) {
			t.Errorf("the page lacks %s", want)
		}
	}
}
