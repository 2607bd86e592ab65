package e2e

import (
	"net/url"
	"strings"
	"testing"

	"unrecall/internal/erasure"
)

func TestTheDirectoryCompletesTheSubjectOrRefusesIt(t *testing.T) {
	t.Parallel()
	p := newTables(t, `CREATE TABLE customers (id text PRIMARY KEY, kind text, name text, aliases text[], emails text[], parent_id text);
		INSERT INTO customers VALUES ('org_quill', 'organization', 'Quillmoor Press', '{QM Books}', NULL, NULL),
			('ilsa', 'person', 'Ilsa Varnhagen', NULL, '{iv@quill.example}', 'org_quill'),
			('petra', 'person', 'Petra Lindqvist', NULL, NULL, 'org_quill'),
			('sam_1', 'person', 'Sam Reyes', NULL, NULL, NULL), ('sam_2', 'person', 'Sam Reyes', NULL, NULL, NULL);
		INSERT INTO memories VALUES ('mail', NULL, 'IV@quill.example bounced twice.'), ('alias', NULL, 'QM Books pays late.'),
			('employer', 'org_quill', 'Wants invoices in euros.'), ('colleague', NULL, 'Petra Lindqvist signs renewals.'),
			('namesake', 'sam_1', 'Sam Reyes rides a tandem.');`)
	p.configure("directory: {destination: app, query: SELECT * FROM customers}\n" + appWith("{name: public.customers, owner: [id, parent_id]}"))

	if status := p.erase(erasure.Refused, "--name", "Sam Reyes"); !strings.Contains(status.Why, "ambiguous") {
		t.Errorf("refused because %s", status.Why)
	} else {
		p.keepsNoCopy(status.Case, "Reyes")
	}
	p.erase(erasure.Refused, "--id", "petra", "--name", "Ilsa Varnhagen")
	p.has("SELECT id FROM memories", "his", "hers", "mail", "alias", "employer", "colleague", "namesake")

	// A person never takes their employer or a colleague.
	p.erase(erasure.Erased, "--name", "Ilsa Varnhagen", "--mixed", "delete")
	p.has("SELECT id FROM memories", "his", "alias", "employer", "colleague", "namesake")
	p.has("SELECT id FROM customers", "org_quill", "petra", "sam_1", "sam_2")

	// An organization takes its aliases and contacts.
	p.erase(erasure.Erased, "--id", "org_quill")
	p.remembers("namesake|sam_1|Sam Reyes rides a tandem.")
	p.has("SELECT id FROM customers", "sam_1", "sam_2")
}

func TestAGraphGivesContactsAndOneWhoIsSharedIsReviewed(t *testing.T) {
	t.Parallel()
	p := newTables(t, `INSERT INTO memories VALUES ('contact', NULL, 'Petra Lindqvist signs renewals.'), ('shared', NULL, 'Dana Whitlock prefers mornings.');
		CREATE TABLE customers (id text PRIMARY KEY);`)
	g := newGraphSpace(t, "#Company", "#Person")
	g.cypher(`CREATE (q:#Company {name: 'Quillmoor Press'}), (o:#Company {name: 'Okwuosa Mills'}),
		(:#Person {name: 'Petra Lindqvist'})-[:#WORKS_AT]->(q), (o)<-[:#WORKS_AT]-(:#Person {name: 'Dana Whitlock'})-[:#WORKS_AT]->(q)`)
	graph := g.destination(`contacts_via: ["#WORKS_AT"], collections: [{name: "#WORKS_AT", layer: edge}, {name: "#Company", shared: true}, {name: "#Person", shared: true}]`)

	// The memories are out of reach in the first run, so the second must remember what the graph said.
	u, err := url.Parse(p.env["APP_URL"])
	must(t, err)
	b := newBreaker(t, u.Host)
	b.set(true)
	p.env["BROKEN_URL"] = strings.Replace(p.env["APP_URL"], u.Host, b.address, 1)
	p.configure(withNoWait + "directory: {destination: app, query: SELECT id FROM customers}\n" +
		strings.Replace(appWith("{name: public.customers, shared: true}"), "APP_URL", "BROKEN_URL", 1) + graph)
	id := p.erase(erasure.NeedsAttention, "--id", "org_quill", "--name", "Quillmoor Press", "--kind", "organization").Case
	p.ok("skip", id, "app")
	p.wait(erasure.AwaitingReview, id)
	p.review(id, "keep", "--all", "uncertain")
	p.wait(erasure.Incomplete, id)

	b.set(false)
	p.ok("retry", id)
	p.wait(erasure.AwaitingReview, id)
	p.review(id, "keep", p.waitingAre(id, "shared uncertain")["shared"].ID)
	p.wait(erasure.Erased, id)
	p.has("SELECT id FROM memories", "hers", "his", "shared")
	sameSet(t, "the graph", g.cypher("MATCH (n:#Company|#Person) RETURN n.name, COUNT { (n)--() }"), "Okwuosa Mills 1", "Dana Whitlock 1")
}

func TestAGivenNameOrAnotherCustomersIDMakesNobodyAContact(t *testing.T) {
	t.Parallel()
	p := newTables(t, `INSERT INTO memories VALUES ('chess', NULL, 'Sam likes chess.');
		CREATE TABLE customers (id text PRIMARY KEY, name text); INSERT INTO customers VALUES ('u_700', 'Piet Oduya');`)
	g := newGraphSpace(t, "#Company", "#Person")
	g.cypher(`CREATE (q:#Company {name: 'Quillmoor Press'}), (:#Person {name: 'Sam'})-[:#WORKS_AT]->(q), (:#Person {name: 'Sam', id: 'u_900'}),
		(:#Person {name: 'Petra Lindqvist'})-[:#WORKS_AT]->(q), (:#Person {name: 'Petra Lindqvist', id: 'u_700'})`)
	p.configure("directory: {destination: app, query: SELECT * FROM customers}\n" + appWith("{name: public.customers, shared: true}") +
		g.destination(`contacts_via: ["#WORKS_AT"], collections: [{name: "#WORKS_AT", layer: edge}, {name: "#Company", shared: true}, {name: "#Person", shared: true}]`))

	if status := p.erase(erasure.AwaitingReview, "--name", "Quillmoor Press", "--kind", "organization"); status.Pending != 4 {
		t.Errorf("%d items wait, want the memory, both Sams and the other Petra", status.Pending)
	}
	p.has("SELECT id FROM memories", "hers", "his", "chess")
	sameSet(t, "the graph", g.cypher("MATCH (n:#Company|#Person) RETURN n.name, coalesce(n.id, 'none')"), "Sam none", "Sam u_900", "Petra Lindqvist u_700")
}

func TestAnIDAloneIsNotEnoughOnceACancelledCaseHasDeletedTheName(t *testing.T) {
	t.Parallel()
	r := newNotesRig(t, ", (3, 'u8', '"+bothMet+"')")
	r.configure(notesConfig)
	r.ok("close", r.erase(erasure.AwaitingReview, "--id", "u7").Case, "--reason", "withdrawn") // an open request would keep the name

	r.sql("INSERT INTO notes VALUES (4, 'u7', 'Moved to the coast.')")
	r.excepts(r.erase(erasure.ErasedWithExceptions, "--id", "u7"), "id_only")
	r.expectNotes("2 Likes coffee at night. 3 " + bothMet)

	r.erase(erasure.Erased, "--id", "u7", "--name", "Ilsa Varnhagen", "--mixed", "redact")
	r.expectNotes("2 Likes coffee at night. 3 " + bothMetRedacted)
	r.excepts(r.erase(erasure.NothingFound, "--id", "u7"))
}

func TestHerNodeGoesLinkedOrNotAndOthersKeepTheirEdges(t *testing.T) {
	t.Parallel()
	r, g := newRig(t), newGraphSpace(t, "#Entity")
	g.cypher(`CREATE (:#Entity {name: 'Ilsa Varnhagen'}), (:#Entity {name: 'Lighthouses'}), (i:#Entity {id: 'ilsa'}),
		(t:#Entity {name: 'Tobin Okwuosa', summary: '` + bothMet + `'}), (b:#Entity {name: 'Bees'}),
		(i)-[:#LIKES]->(b), (t)-[:#LIKES]->(b), (t)-[:#LIKES]->(i)`)
	r.configure("destinations:\n" + g.destination(`collections: [{name: "#LIKES", layer: edge}, {name: "#Entity", shared: true}]`))

	id := r.erase(erasure.AwaitingReview, forIlsa()...).Case
	r.review(id, "redact", "--all", "mixed")
	r.tallies(r.wait(erasure.Erased, id), "graph verified 5/4/1")
	sameSet(t, "the graph", g.cypher("MATCH (n:#Entity) RETURN n.name, COUNT { (n)--() }, coalesce(n.summary, '')"),
		"Lighthouses 0", "Bees 1", "Tobin Okwuosa 1 "+bothMetRedacted)
}
