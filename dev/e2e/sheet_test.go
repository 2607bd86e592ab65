package e2e

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"golang.org/x/text/encoding/unicode"

	"unrecall/dev/testenv"
	"unrecall/internal/erasure"
)

// sheetRig has one table, in which four notes of another customer's mention Ilsa Varnhagen.
type sheetRig struct {
	*rig
	db *pgx.Conn
}

func newSheetRig(t *testing.T) *sheetRig {
	t.Helper()
	t.Parallel()
	r := &sheetRig{rig: newRig(t)}
	r.env["NOTES_URL"], r.db = testenv.Postgres(t, `CREATE TABLE notes (id int PRIMARY KEY, owner text, body text);
		INSERT INTO notes VALUES
			(1, 'cus_2', '=1+1 is two. Ilsa Varnhagen pays late.'),
			(2, 'cus_2', E'Ilsa Varnhagen rang. \x1b[2J\x1b]0;title\x07 The shop opens at nine.'),
			(3, 'cus_2', 'Ilsa Varnhagen disputes the invoice.'),
			(4, 'cus_2', 'Ilsa Varnhagen likes tea.'),
			(5, 'cus_2', 'The shop shuts at five.'), (6, 'cus_3', 'Likes rain.'), (7, 'cus_4', 'Likes snow.')`)
	r.configure(`destinations:
  app: {kind: postgres, url: "${NOTES_URL}", collections: [{name: public.notes, owner: [owner]}]}`)
	return r
}

func (r *sheetRig) notes() (all string) {
	r.t.Helper()
	must(r.t, r.db.QueryRow(r.t.Context(), `SELECT string_agg(id || ' ' || body, E'\n' ORDER BY id) FROM notes`).Scan(&all))
	return all
}

// expectDecided checks the notes after redact, anonymize, hold and delete, in that order.
func (r *sheetRig) expectDecided(id string) {
	r.t.Helper()
	status := r.wait(erasure.ErasedWithExceptions, id)
	const want = "1 =1+1 is two.\n2 Customer A rang. \x1b[2J\x1b]0;title\a The shop opens at nine.\n3 Ilsa Varnhagen disputes the invoice.\n" +
		"5 The shop shuts at five.\n6 Likes rain.\n7 Likes snow."
	if got := r.notes(); got != want || !strings.Contains(fmt.Sprint(status.Exceptions), `“open dispute”, to be reviewed by 2099-01-31`) {
		r.t.Errorf("got %q, with %v", got, status.Exceptions)
	}
}

func TestSheetOfDecisionsGoesOutAndComesBack(t *testing.T) {
	r := newSheetRig(t)
	id := r.erase(erasure.AwaitingReview, "--name", "Ilsa Varnhagen").Case
	res := r.ok("items", id, "--pending", "--csv")
	rows, err := csv.NewReader(strings.NewReader(res.stdout)).ReadAll()
	must(t, err)
	if len(rows) != 5 || !strings.Contains(res.stderr, "itself a copy") || !strings.Contains(res.stdout, ",'=1+1") || strings.Contains(res.stdout, "\x1b") {
		t.Fatalf("%q", res)
	}
	column := func(name string) int { return slices.Index(rows[0], name) }
	items := map[string]string{}
	for _, row := range rows[1:] {
		note := row[column("key")]
		items[note] = row[column("id")]
		row[column("decision")] = map[string]string{"1": "Redact", "2": "anonymize", "3": "hold"}[note]
		if note == "3" {
			row[column("ground")], row[column("review_by")] = "open dispute", "31.01.2099"
		}
	}

	bad := fmt.Sprintf("id,decision,ground,review_by\n%s,delete,,\nm99,delete,,\n%s,anonymize,,\n%s,hold,Ilsa Varnhagen sued,2099-01-31\n%s,erase,,\n",
		items["1"], items["2"], items["3"], items["4"])
	res = r.run(bad, "starter", "review", id, "--from", "-")
	for _, want := range []string{"line 3: the case has no item m99", "line 4: under gdpr", "line 5: the ground", "line 6: decision must be"} {
		if res.code != 2 || !strings.Contains(res.stderr, want) {
			t.Errorf("want %q: %v", want, res)
		}
	}
	if pending := r.items(id, "--pending"); len(pending) != 4 {
		t.Fatalf("a bad sheet decided something: %d wait", len(pending))
	}

	// As a spreadsheet saves "Unicode text". Sending it twice is harmless.
	var saved strings.Builder
	out := csv.NewWriter(&saved)
	out.Comma, out.UseCRLF = '\t', true
	must(t, out.WriteAll(rows))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(saved.String())
	must(t, err)
	for range 2 {
		res = r.run(utf16, "starter", "review", id, "--from", "-", "--accept-risk", "--json")
		if res.code != 0 || decode[erasure.Outcome](t, res).Taken != 3 || !strings.Contains(res.stderr, "1 row with no decision") {
			t.Fatal(res)
		}
	}
	if res = r.run("id,decision\n"+items["4"]+",delete", "starter", "review", id, "--from", "-"); res.code != 0 {
		t.Fatal(res)
	}
	r.expectDecided(id)
}

func TestWalkShowsPreviewsAndTakesEachDecision(t *testing.T) {
	r := newSheetRig(t)
	id := r.erase(erasure.AwaitingReview, "--name", "Ilsa Varnhagen").Case
	if res := r.starter("review", id); res.code != 3 || !strings.Contains(res.stdout, "Decided 0 items") {
		t.Errorf("with no input: %v", res)
	}
	var typed string
	for _, item := range r.items(id, "--pending") {
		typed += map[string]string{
			"1": "\nwhat\nr\n", "2": "a\nn\na\ny\n", "3": "h\nopen dispute\nsoon\nh\nopen dispute\n2099-01-31\n", "4": "s\n",
		}[item.Key]
	}
	res := r.run(typed, "starter", "review", id)
	for _, want := range []string{"4 of 4", "redact     =1+1 is two.\n", "anonymize  Customer A likes tea.", "nothing would be left", "Not sent: a hold's review_by", "Decided 3 items"} {
		if res.code != 3 || !strings.Contains(res.stdout, want) {
			t.Errorf("want %q: %v", want, res)
		}
	}
	if strings.ContainsAny(res.stdout, "\x1b\a") {
		t.Errorf("a memory's control characters reach the terminal: %q", res.stdout)
	}
	if res = r.run("delete\n", "starter", "review", id); res.code != 0 {
		t.Fatal(res)
	}
	r.expectDecided(id)
}

type sheetRow struct {
	Line    int
	Started bool
	Case    string
	State   erasure.State
}

func (r *sheetRig) eraseFrom(code int, text string, flags ...string) []sheetRow {
	r.t.Helper()
	res := r.run(text, "starter", append([]string{"erase", "--from", "-", "--trigger", "gdpr", "--requested-by", "dpo", "--json"}, flags...)...)
	if res.code != code {
		r.t.Fatalf("want exit %d: %v", code, res)
	}
	return decode[[]sheetRow](r.t, res)
}

func TestSheetOfRequestsStartsEachCaseOnce(t *testing.T) {
	r := newSheetRig(t)
	const file = "id,name\ncus_3,\n,Ilsa Varnhagen\ncus_3,\n"
	expectCases := func(want int) {
		t.Helper()
		if got := len(decode[[]erasure.Status](t, r.ok("status", "--json"))); got != want {
			t.Fatalf("want %d cases, got %d", want, got)
		}
	}
	res := r.run(file+",X\n", "starter", "erase", "--from", "-", "--trigger", "gdpr", "--requested-by", "dpo")
	if res.code != 2 || !strings.Contains(res.stderr, "line 5: subject: name") {
		t.Errorf("with a bad last row: %v", res)
	}
	expectCases(0)
	if planned := r.eraseFrom(0, file, "--dry-run"); planned[0].State != erasure.Planned || !strings.Contains(r.notes(), "rain") {
		t.Fatalf("a dry run gave %+v", planned)
	}

	first := r.eraseFrom(3, file)
	if first[0].State != erasure.Erased || first[1].State != erasure.AwaitingReview || first[2].Case != first[0].Case || first[2].Started {
		t.Fatalf("got %+v", first)
	}
	if notes := r.notes(); strings.Contains(notes, "rain") || !strings.Contains(notes, "snow") {
		t.Errorf("the notes are %q", notes)
	}
	again := r.eraseFrom(3, "\uFEFFName;ID;Requested by\r\nILSA VARNHAGEN;;a colleague\r\n;cus_3;\r\n")
	if again[0].Case != first[1].Case || again[1].Case != first[0].Case || again[0].Started {
		t.Errorf("saved another way, %+v became %+v", first, again)
	}
	expectCases(4)

	r.starter("cancel", first[1].Case)
	if rows := r.eraseFrom(4, file, "--detach"); rows[1].State != erasure.Cancelled {
		t.Errorf("a cancelled case must stay so: %+v", rows)
	}
	restarted := r.eraseFrom(0, file, "--restart", "--mixed", "delete")
	if !restarted[1].Started || restarted[1].State != erasure.ErasedWithExceptions || restarted[0].Started || strings.Contains(r.notes(), "Ilsa") {
		t.Errorf("got %+v", restarted)
	}
	if rows := r.eraseFrom(0, file); rows[1].Case != restarted[1].Case {
		t.Errorf("want the restarted case, got %+v", rows)
	}
	expectCases(5)
}
