package e2e

import (
	"context"
	"crypto/md5" //nolint:gosec // Mem0's own checksum
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"unrecall/dev/embedder"
	"unrecall/dev/testenv"
	"unrecall/internal/erasure"
)

// The preset tests fill the stores as the frameworks do; `make interop` has the frameworks do it.
const (
	presetHers     = "I am allergic to marzipan."
	presetHis      = "I restore canoes in Quillmoor."
	presetRedacted = "I bake sourdough on Fridays."
	presetShared   = presetRedacted + " Ilsa Varnhagen lends me an oven."
)

var (
	presetSubject = []string{"--id", "ilsa", "--name", "Ilsa Varnhagen"}
	presetTrace   = regexp.MustCompile(`(?i)ilsa\b|varnhagen|marzipan`)
)

type presetRig struct {
	*rig
	db *pgx.Conn
}

func newPresetRig(t *testing.T) *presetRig {
	t.Helper()
	t.Parallel()
	server := httptest.NewServer(embedder.Handler())
	t.Cleanup(server.Close)
	p := &presetRig{rig: newRig(t)}
	p.env["EMBEDDER_URL"] = server.URL
	return p
}

// postgres makes the app's database, which is ${APP_URL}.
func (p *presetRig) postgres(schema string) {
	p.t.Helper()
	p.env["APP_URL"], p.db = testenv.Postgres(p.t, "CREATE EXTENSION vector;"+schema)
}

// start runs a worker on these destinations, which doctor must accept.
func (p *presetRig) start(destinations string) {
	p.t.Helper()
	p.configure("embedder: {url: '${EMBEDDER_URL}', model: m}\ndestinations:" + destinations)
	p.ok("doctor")
}

// eraseAndRedact erases the subject, redacting every mixed item, and leaves no other to review.
func (p *presetRig) eraseAndRedact(want erasure.State, subject ...string) erasure.Status {
	p.t.Helper()
	return p.erase(want, append([]string{"--mixed", "redact"}, subject...)...)
}

func (p *presetRig) exec(statement string, args ...any) {
	p.t.Helper()
	_, err := p.db.Exec(context.Background(), statement, args...)
	must(p.t, err)
}

// column returns the texts that a query of one column gives.
func (p *presetRig) column(query string, args ...any) []string {
	p.t.Helper()
	rows, _ := p.db.Query(context.Background(), query, args...)
	texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
	must(p.t, err)
	return texts
}

// dump returns every row of the app's database, with bytes as they are.
func (p *presetRig) dump() []string {
	p.t.Helper()
	p.exec("SET bytea_output = escape")
	var all []string
	for _, table := range p.column("SELECT tablename FROM pg_tables WHERE schemaname = 'public'") {
		all = append(all, p.column("SELECT t::text FROM "+table+" t")...)
	}
	return all
}

// expectErased checks that no trace is left, and that each record about his canoes is as it was.
func (p *presetRig) expectErased(trace *regexp.Regexp, before, after []string) {
	p.t.Helper()
	if !slices.ContainsFunc(before, trace.MatchString) || !strings.Contains(fmt.Sprint(before), "canoes") {
		p.t.Fatal("the stores were not filled")
	}
	for _, record := range after {
		if trace.MatchString(record) {
			p.t.Errorf("left: %.600s", presetFloats.ReplaceAllString(record, "…"))
		}
	}
	for _, record := range before {
		if strings.Contains(record, "canoes") && !trace.MatchString(record) && !slices.Contains(after, record) {
			p.t.Errorf("changed or lost: %.600s", presetFloats.ReplaceAllString(record, "…"))
		}
	}
}

var presetFloats = regexp.MustCompile(`(-?[\d.]+[, ]){8,}`)

// expectRow checks that a query finds exactly one row.
func (p *presetRig) expectRow(from string, args ...any) {
	p.t.Helper()
	if n := p.column("SELECT count(*)::text FROM "+from, args...); n[0] != "1" {
		p.t.Errorf("%s rows in %s\n%s", n[0], from, presetFloats.ReplaceAllString(strings.Join(p.dump(), "\n"), "…"))
	}
}

func presetJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func presetVector(text string) string { return presetJSON(embedder.Vector(text)) }

func presetMD5(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) } //nolint:gosec // as above

// presetID is the nth of some UUIDs.
func presetID(n int) string { return fmt.Sprintf("7b1e3c52-90af-4d6e-8c11-%012d", n) }

// presetMemories are hers, his, and his that names her.
var presetMemories = []struct{ id, user, text string }{
	{presetID(1), "ilsa", presetHers},
	{presetID(2), "tobin", presetHis},
	{presetID(3), "tobin", presetShared},
}

func (p *presetRig) subjectFile(subject string) string {
	path := filepath.Join(p.t.TempDir(), "subject.json")
	must(p.t, os.WriteFile(path, []byte(subject), 0o600))
	return path
}
