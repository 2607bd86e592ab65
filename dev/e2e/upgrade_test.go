package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"unrecall/dev/testenv"
	"unrecall/internal/erasure"
)

// Each test here starts on the binaries of an earlier release, and goes on with today's.

// onRelease starts that release's worker on the config, and makes its starter the rig's.
func (r *rig) onRelease(number, yaml string) {
	r.t.Helper()
	r.bin = testenv.Extra(r.t, "release-"+number)
	r.configure(yaml)
}

// upgrade kills the worker, and starts today's on the same config, casefile and task queue.
func (r *rig) upgrade() {
	r.t.Helper()
	r.killWorker()
	r.bin = bin
	r.startWorker()
}

func TestAnUpgradeFinishesAReview(t *testing.T) {
	t.Parallel()
	p := newEmbedded(t, "INSERT INTO vectors VALUES ('of-doomed', 'doomed', "+vectorOf(bothMet)+");")
	p.remember("doomed", "tobin", bothMet)
	p.onRelease("1", withEmbedder+appWith(vectorsCollection))
	id := p.erase(erasure.AwaitingReview, forIlsa()...).Case
	shown := p.waitingAre(id, "shared mixed", "doomed mixed")
	p.remembers("shared|tobin|"+bothMet, "doomed|tobin|"+bothMet)
	p.embeds(sharedVector, bothMet)

	p.upgrade()
	p.waitingAre(id, "shared mixed", "doomed mixed")
	p.review(id, "redact", shown["shared"].ID)
	p.review(id, "delete", shown["doomed"].ID)
	p.tallies(p.wait(erasure.Erased, id), "app verified 5/3/2")
	p.remembers("shared|tobin|" + bothMetRedacted)
	p.has("SELECT id FROM vectors", "of-his", "of-shared")
	p.embeds(sharedVector, bothMetRedacted)
	p.embeds("SELECT embedding::real[] FROM vectors WHERE id = 'of-his'", "Likes short answers.")
	p.keepsNoCopy(id, "Varnhagen")
}

// Release 2 kept in its reason codes what is now an item's findings.
func TestAnUpgradeKeepsWhatRelease2Planned(t *testing.T) {
	t.Parallel()
	p := newTables(t, `CREATE TABLE bills (id int PRIMARY KEY, owner text, cents int, street text);
		CREATE TABLE lines (id int PRIMARY KEY, bill int REFERENCES bills, body text);
		CREATE TABLE posts (id int PRIMARY KEY, owner text, parent int REFERENCES posts, body text);
		CREATE TABLE tags (id int PRIMARY KEY, post int, bill int, body text);
		INSERT INTO bills VALUES (1, 'ilsa', 700, 'Birkenweg 12'), (2, 'tobin', 500, 'Quay Road 4'); INSERT INTO lines VALUES (1, 1, 'Pro plan');
		INSERT INTO posts VALUES (1, 'ilsa', NULL, 'I moved house.'), (2, 'tobin', 1, 'Standup moves to ten.'), (3, 'ilsa', NULL, 'I keep bees.');
		INSERT INTO tags VALUES (1, 3, NULL, 'Honey and wax'), (2, 2, NULL, 'Meetings')`)
	p.onRelease("2", appWith("{name: public.bills, owner: owner, retain: {fields: cents, ground: tax law}}", "{name: public.posts, owner: owner}",
		"{name: public.lines, source: {field: bill, of: public.bills}}", "{name: public.tags, source: [{field: bill, of: public.bills}, {field: post, of: public.posts}]}"))
	id := p.erase(erasure.AwaitingReview, forIlsa()...).Case
	shown := p.waitingAre(id, "1 mixed")

	p.upgrade()
	if preview := p.ok("items", id, "--pending").stdout; !strings.Contains(preview, "depended_on") {
		t.Errorf("the item has lost its reason:\n%s", preview)
	}
	p.review(id, "redact", shown["1"].ID)
	p.excepts(p.wait(erasure.ErasedWithExceptions, id), "retained_rows", "retained_rows")
	p.has("SELECT concat(id, owner, body) FROM posts", "1", "2tobinStandup moves to ten.")
	p.has("SELECT concat(owner, cents, street) FROM bills", "700", "tobin500Quay Road 4")

	p.exec("INSERT INTO tags VALUES (1, 3, NULL, 'Honey and wax')") // its digest has the tag of its second source
	p.recheck(erasure.Erased, 0)
	p.has("SELECT body FROM tags", "Meetings")
}

func TestAnUpgradeHonoursAHold(t *testing.T) {
	t.Parallel()
	const claim = "Ilsa Varnhagen and Runa Eskildsen dispute an invoice."
	p := newTables(t, "")
	p.remember("claim", "runa", claim)
	p.remember("runas", "runa", "Prefers letters.")
	p.onRelease("1", appWith())
	hers := p.erase(erasure.AwaitingReview, forIlsa()...).Case
	p.review(hers, "hold", "--all", "mixed", "--ground", "pending claim", "--review-by", time.Now().AddDate(1, 0, 0).Format(time.DateOnly))
	p.wait(erasure.ErasedWithExceptions, hers)
	receipt := p.ok("receipt", hers, "--json").stdout

	p.upgrade()
	testenv.Equal(t, "the receipt", p.ok("receipt", hers, "--json").stdout, receipt)
	other := p.erase(erasure.ErasedWithExceptions, "--id", "runa", "--name", "Runa Eskildsen", "--mixed", "delete")
	p.excepts(other, "hold")
	p.remembers("claim|runa|" + claim)

	p.ok("release", hers, "--reviewer", "counsel")
	p.wait(erasure.AwaitingReview, hers)
	p.wait(erasure.AwaitingReview, other.Case)
	p.remembers("claim|runa|" + claim)
	p.review(hers, "delete", "--all", "mixed")
	p.wait(erasure.Erased, hers)
	p.remembers()
	p.review(other.Case, "delete", p.items(other.Case, "--pending")[0].ID)
	p.wait(erasure.Erased, other.Case)
}

func TestAnUpgradeRechecksAClosedCaseAndChecksItsEvidence(t *testing.T) {
	t.Parallel()
	p := newEmbedded(t, "")
	p.exec("CREATE SCHEMA backup; CREATE TABLE backup.memories AS TABLE memories; CREATE TABLE backup.vectors AS TABLE vectors")
	p.onRelease("1", withEmbedder+appWith(vectorsCollection)+"    exclude: [\"backup.*\"]\n")
	id := p.erase(erasure.Erased, forIlsa("--mixed", "redact")...).Case
	receipt := p.ok("receipt", id, "--json").stdout
	bundle, again := filepath.Join(t.TempDir(), "bundle"), filepath.Join(t.TempDir(), "again")
	p.ok("evidence", id, "--out", bundle)
	key := decode[struct {
		PublicKey string `json:"public_key"`
	}](t, p.ok("check", "--log", "--json")).PublicKey

	p.upgrade()
	p.wait(erasure.Erased, id)
	testenv.Equal(t, "the receipt", p.ok("receipt", id, "--json").stdout, receipt)
	p.ok("check", bundle, "--key", key)
	p.recheck(erasure.NothingFound, 0, id)

	p.exec("TRUNCATE memories, vectors; INSERT INTO memories TABLE backup.memories; INSERT INTO vectors TABLE backup.vectors")
	repair := p.recheck(erasure.Erased, 0)
	p.remembers("shared|tobin|" + bothMetRedacted)
	p.embeds(sharedVector, bothMetRedacted)
	p.embeds("SELECT embedding::real[] FROM vectors WHERE id = 'of-his'", "Likes short answers.")
	testenv.Equal(t, "the case that the repair names", p.receipt(repair.Case).RecheckOf, id)
	testenv.Equal(t, "the cases that her id finds", len(decode[[]erasure.Status](t, p.ok("status", "--id", "ilsa", "--json"))), 2)

	log := decode[struct{ Entries int }](t, p.ok("check", "--log", "--since", bundle, "--key", key, "--json"))
	testenv.Equal(t, "entries, for two cases and two rechecks", log.Entries, 4)
	p.ok("evidence", id, "--out", again)
	p.ok("check", again, "--key", key)
	signed, err := os.ReadFile(filepath.Join(bundle, "receipt.json"))
	must(t, err)
	exported, err := os.ReadFile(filepath.Join(again, "receipt.json"))
	must(t, err)
	testenv.Equal(t, "the exported receipt", string(exported), string(signed))

	forged := strings.Replace(string(signed), "dpo@", "ceo@", 1)
	must(t, os.WriteFile(filepath.Join(bundle, "receipt.json"), []byte(forged), 0o600))
	testenv.Equal(t, "the exit code for a changed bundle", p.starter("check", bundle, "--key", key).code, 1)
}
