package e2e

import (
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"unrecall/internal/erasure"
)

const (
	chatTables = `CREATE TABLE messages (id text PRIMARY KEY, user_id text, chat text, body text, at timestamptz DEFAULT now());
		CREATE TABLE facts (id int PRIMARY KEY, message text REFERENCES messages ON DELETE SET NULL, body text);
		INSERT INTO messages VALUES ('key-7f3a91', 'u_1001', 'chat-one', 'I practise the sackbut every morning.', '2020-01-01'),
			('key-2', 'u_1001', 'chat-two', 'My tortoise hibernates in the cellar.', now()), ('key-3', 'u_1001', 'chat-three', 'I grow quinces and medlars.', now()),
			('key-4', 'u_1001', 'chat-four', 'I am moving to Ghent. I sing in a choir.', now()), ('key-5', 'u_1002', 'chat-five', 'I practise the sackbut every morning.', now());
		INSERT INTO facts VALUES (1, 'key-7f3a91', 'Plays brass.'), (2, 'key-2', 'Has a pet.'), (3, 'key-3', 'Gardens.'), (5, 'key-5', 'Plays brass.');
		INSERT INTO memories VALUES ('unlinked', 'u_1001', 'Practises the sackbut every morning.');`
	chatMessages = "{name: messages, owner: user_id, conversation: chat, order: at, expire: 90d}"
	chatFacts    = "{name: facts, source: {field: message, of: messages}}"
)

func TestForgettingByEachWayIn(t *testing.T) {
	t.Parallel()
	s := newTableSite(t, chatTables, appWith(chatMessages, chatFacts))

	t.Log("a scope that is empty, unknown or someone else's changes nothing")
	s.refuses("it is empty", "forget", "--id", "u_1001")
	s.refuses("no listed collection", "forget", "--in", "app/mesages", "--key", "key-2")
	s.expect(erasure.Refused, "forget", "--in", "app/messages", "--key", "key-5", "--id", "u_1001")
	for _, scope := range []string{`null`, `{}`, `{"records": [], "topic": ""}`} {
		s.turnsDown(http.StatusBadRequest, "it is empty", appToken, "POST /v1/erasures", `{"subject": {"id": "u_1001"}, "scope": `+scope+`}`)
	}
	s.has("SELECT id::text FROM facts", "1", "2", "3", "5")

	t.Log("the command line")
	id := s.expect(erasure.Erased, "forget", "--in", "app/messages", "--key", "key-7f3a91", "--requested-by", "u_1001").Case
	s.has("SELECT id FROM memories", "hers", "his")
	s.keepsNoCopy(id, "sackbut", "key-7f3a91", "u_1001", "chat-one")
	if letter := s.ok("letter", id).stdout; !strings.Contains(letter, "Your account and your other data stay") {
		t.Errorf("the letter reads:\n%s", letter)
	}

	t.Log("the API, after the app's own delete")
	s.exec("DELETE FROM facts WHERE id = 2; DELETE FROM messages WHERE id = 'key-2'; INSERT INTO memories VALUES ('pet', 'u_1001', 'Her tortoise hibernates in the cellar.')")
	id = callAPI[erasure.Status](s.site, http.StatusAccepted, appToken, "POST /v1/erasures",
		`{"subject": {"id": "u_1001"}, "scope": {"records": [{"in": "app/messages", "key": "key-2", "text": "My tortoise hibernates in the cellar."}]}}`).Case
	s.wait(erasure.Erased, id)
	if r := callAPI[erasure.Receipt](s.site, http.StatusOK, appToken, "GET /v1/erasures/"+id+"/receipt", ""); r.Scope.Records != 1 {
		t.Errorf("the receipt has the scope %+v", r.Scope)
	}
	s.keepsNoCopy(id, "tortoise")

	t.Log("Temporal's UI, and the page")
	s.startTyped(s.queue+"-typed", `{"scope": {"conversations": ["chat-three"]}, "requested_by": "support"}`)
	s.wait(erasure.Erased, s.queue+"-typed")
	page := func(method, body string) string {
		request, err := http.NewRequestWithContext(t.Context(), method, s.site.url+"/forget", strings.NewReader(body))
		must(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + officerToken}, "Content-Type": {"application/x-www-form-urlencoded"}}
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		must(t, err)
		return string(text)
	}
	token := regexp.MustCompile(`(?s)action="/forget".*?name="form" value="(\w+)"`).FindStringSubmatch(page("GET", ""))[1]
	shown := page("POST", url.Values{"form": {token}, "ids": {"u_1001"}, "topic": {"choir"}, "trigger": {"business"}}.Encode())
	s.wait(erasure.Erased, regexp.MustCompile(`erase-\w+`).FindString(shown))

	s.has("SELECT id || body FROM messages", "key-4I am moving to Ghent.", "key-5I practise the sackbut every morning.")
	s.has("SELECT id::text FROM facts", "5")
	s.has("SELECT id FROM memories", "hers", "his")
	if all := decode[[]erasure.Status](t, s.ok("status", "--id", "u_1001", "--json")); len(all) != 5 {
		t.Errorf("the owner's cases are %+v", all)
	}
	s.recheck(erasure.NothingFound, 0)
}

func TestAScheduleExpiresRecordsOnceItsPlanIsApproved(t *testing.T) {
	t.Parallel()
	p := newTables(t, chatTables)
	p.configure("limits: {approve_above: 1, attention_after: 100ms}\n" + appWith(chatMessages, chatFacts))
	p.tallies(p.expect(erasure.Planned, "expire", "--dry-run"), "app pending 2/0/0")
	name := decode[struct{ Schedule string }](t, p.ok("expire", "--every", "24h", "--json")).Schedule
	t.Cleanup(func() { p.ok("expire", "--every", "0") })
	p.exec("ALTER TABLE facts RENAME TO moved")
	p.temporal("schedule", "trigger", "-s", name)
	var all []erasure.Status
	eventually(t, "the scheduled case", func() bool {
		all = decode[[]erasure.Status](t, p.ok("status", "--json"))
		return len(all) == 2 && all[0].State == erasure.NeedsAttention
	})
	p.blames(all[0], "app")
	p.exec("ALTER TABLE moved RENAME TO facts")
	p.ok("retry", all[0].Case)
	p.wait(erasure.AwaitingApproval, all[0].Case)
	p.has("SELECT id::text FROM facts", "1", "2", "3", "5")
	p.ok("approve", all[0].Case)
	p.wait(erasure.Erased, all[0].Case)
	p.has("SELECT id FROM messages", "key-2", "key-3", "key-4", "key-5")
	p.has("SELECT id::text FROM facts", "2", "3", "5")
	p.expect(erasure.NothingFound, "expire")
}
