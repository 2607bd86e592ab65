package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"unrecall/internal/erasure"
)

const twoTables = `CREATE TABLE notes (id int PRIMARY KEY, owner text); CREATE TABLE drafts (id int PRIMARY KEY, owner text);
	INSERT INTO notes VALUES (1, 'ilsa'), (2, 'tobin'); INSERT INTO drafts VALUES (1, 'ilsa'), (2, 'tobin')`

func TestAWorkerTakesUpATableThatIsAddedToItsConfig(t *testing.T) {
	t.Parallel()
	p := newTables(t, twoTables)
	p.configure(appWith("{name: public.notes, owner: owner}"))
	eventually(t, "the worker start", func() bool { return strings.Contains(p.log.String(), "starting") })
	p.writeConfig("destinations: [")
	eventually(t, "the worker warn", func() bool { return strings.Contains(p.log.String(), "does not load") })
	p.writeConfig(appWith("{name: public.notes, owner: owner}", "{name: public.drafts, owner: owner}"))
	p.erase(erasure.Erased, "--id", "ilsa")
	p.has("SELECT owner FROM notes UNION ALL SELECT owner FROM drafts", "tobin", "tobin")
}

func TestAWorkerWithAnOlderFileOfItsOwnIsToBeRestarted(t *testing.T) {
	t.Parallel()
	p := newTables(t, twoTables)
	const impatient = "\nlimits: {attention_after: 1s}\n"
	p.configure(appWith("{name: public.notes, owner: owner}") + impatient)
	p.env["UNRECALL_CONFIG"] = filepath.Join(t.TempDir(), "newer.yaml")
	p.writeConfig(appWith("{name: public.notes, owner: owner}", "{name: public.drafts, owner: owner}") + impatient)
	id := p.erase(erasure.NeedsAttention, "--id", "ilsa").Case
	if shown := p.starter("status", id).stdout; !strings.Contains(shown, "lists app/public.drafts, and the worker's does not; restart the worker") {
		t.Errorf("the status is:\n%s", shown)
	}
	p.killWorker()
	p.startWorker()
	p.resumes(id, erasure.Erased)
	p.has("SELECT owner FROM notes UNION ALL SELECT owner FROM drafts", "tobin", "tobin")
}
