package e2e

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"go.temporal.io/sdk/activity"

	"unrecall/internal/erasure"
)

// A table of vectors with no text of their own, each of which embeds a memory.
const (
	vectorsTable      = "CREATE EXTENSION vector; CREATE TABLE vectors (id text PRIMARY KEY, memory text, embedding vector(256));"
	vectorsCollection = "{name: public.vectors, layer: embedding, source: {field: memory, of: public.memories}, vector: {of: content, column: embedding}}"
)

// newEmbedded has the shared memory, and a vector of it and of Tobin's own.
func newEmbedded(t *testing.T, statements string) *tables {
	p := newTables(t, vectorsTable+fmt.Sprintf("INSERT INTO vectors VALUES ('of-shared', 'shared', %s), ('of-his', 'his', %s);",
		vectorOf(bothMet), vectorOf("Likes short answers."))+statements)
	p.remember("shared", "tobin", bothMet)
	return p
}

const sharedVector = "SELECT embedding::real[] FROM vectors WHERE id = 'of-shared'"

func TestSourceLinksLeadToWhatHoldsNoName(t *testing.T) {
	t.Parallel()
	p := newEmbedded(t, `INSERT INTO vectors VALUES ('of-hers', 'hers', `+vectorOf("Prefers calls before noon.")+`);
		CREATE TABLE chunks (id text PRIMARY KEY, memory text, body text);
		INSERT INTO chunks VALUES ('of-hers', 'hers', 'before noon'), ('of-his', 'his', 'short answers'), ('of-shared', 'shared', 'pays late'),
			('copy', 'shared', '`+bothMet+`'), ('her-orphan', 'lost', 'Ilsa Varnhagen moved house.'), ('his-orphan', 'lost-too', 'moved desks');
		CREATE TABLE keywords (id text PRIMARY KEY, chunk text, word text);
		INSERT INTO keywords VALUES ('k1', 'of-hers', 'noon'), ('k2', 'of-his', 'short');
		CREATE TABLE digests (id text PRIMARY KEY, memories text[], body text);
		INSERT INTO digests VALUES ('d1', '{hers}', 'Mornings suit.'), ('d2', '{hers,his}', NULL), ('d3', '{hers,his}', 'Brief morning calls suit.');`)
	p.configure(withEmbedder + appWith(vectorsCollection,
		"{name: public.keywords, layer: embedding, source: {field: chunk, of: public.chunks}}",
		"{name: public.chunks, layer: embedding, source: {field: memory, of: public.memories}}",
		"{name: public.digests, source: {field: memories, of: public.memories}}"))

	id := p.erase(erasure.AwaitingReview, forIlsa()...).Case
	item := p.waitingAre(id, "shared mixed", "d3 mixed")
	p.has("SELECT id FROM chunks", "of-his", "his-orphan", "of-shared", "copy") // the last two wait with their source
	p.review(id, "redact", item["shared"].ID)
	p.review(id, "delete", item["d3"].ID)
	p.wait(erasure.Erased, id)

	p.remembers("shared|tobin|" + bothMetRedacted)
	p.has("SELECT id || ' ' || body FROM chunks", "of-his short answers", "his-orphan moved desks", "copy "+bothMetRedacted)
	p.has("SELECT word FROM keywords", "short")
	p.has("SELECT id || memories::text FROM digests", "d2{his}")
	p.has("SELECT id FROM vectors", "of-his", "of-shared")
	p.embeds(sharedVector, bothMetRedacted)
	p.embeds("SELECT embedding::real[] FROM vectors WHERE id = 'of-his'", "Likes short answers.")
}

func TestARewriteThatCannotWorkIsRefusedAndKeepsWaiting(t *testing.T) {
	t.Parallel()
	p := newEmbedded(t, `CREATE TABLE notes (id text PRIMARY KEY, owner text NOT NULL, body text);
		INSERT INTO notes VALUES ('Ilsa Varnhagen', 'tobin', '`+bothMet+`'), ('owned', 'ilsa', 'Runa Eskildsen bought a kayak.'), ('other', 'tobin', 'A note.');`)
	config := appWith(vectorsCollection, "{name: public.notes, owner: [owner]}")
	p.configure(config)
	id := p.erase(erasure.AwaitingReview, forIlsa("--mixed", "redact")...).Case
	item := p.waitingAre(id, "Ilsa Varnhagen mixed", "owned mixed", "shared mixed")
	for key, why := range map[string]string{"Ilsa Varnhagen": "part of the key", "owned": "owner tag cannot be cleared", "shared": "no embedder"} {
		if !strings.Contains(item[key].Refusal, why) {
			t.Errorf("the policy was refused for %s as %q, want %q", key, item[key].Refusal, why)
		}
		p.refuses(why, "review", id, "--decision", "redact", item[key].ID)
	}

	p.model.Store(modelWrong)
	p.configure(withEmbedder + config)
	p.refuses("does not give the vectors", "review", id, "--decision", "redact", item["shared"].ID)
	p.remembers("shared|tobin|" + bothMet)
	p.embeds(sharedVector, bothMet)
	p.keepsNoCopy(id, "Varnhagen")

	p.review(id, "delete", "--all", "mixed")
	p.wait(erasure.Erased, id)
	p.remembers()
	p.has("SELECT id FROM notes", "other")
	p.has("SELECT id FROM vectors", "of-his")
}

func TestNewTextNeverStandsBesideTheOldVector(t *testing.T) {
	t.Parallel()
	p := newTables(t, `CREATE EXTENSION vector; ALTER TABLE memories ADD embedding vector(256);
		INSERT INTO memories VALUES ('shared', 'tobin', '`+bothMet+`', `+vectorOf(bothMet)+`);`)
	const vector = "SELECT embedding::real[] FROM memories WHERE id = 'shared'"
	p.model.Store(modelDown)
	p.configure(withNoWait + withEmbedder + strings.Replace(appWith(), "[owner]", "[owner], vector: {of: content, column: embedding}", 1))

	status := p.erase(erasure.NeedsAttention, forIlsa("--mixed", "redact")...)
	if cause := status.Attention[0].Cause; !strings.Contains(cause, "embedder") {
		t.Errorf("the cause is given as: %s", cause)
	}
	p.has("SELECT content FROM memories WHERE id = 'shared'", bothMet)
	p.embeds(vector, bothMet)

	p.model.Store(0)
	p.ok("retry", status.Case)
	p.wait(erasure.Erased, status.Case)
	p.remembers("shared|tobin|" + bothMetRedacted)
	p.embeds(vector, bothMetRedacted)
}

func TestAVectorIsRebuiltAgainIfItsSourceChangesBetweenLayers(t *testing.T) {
	t.Parallel()
	const added = " The gate code is new."
	p := newEmbedded(t, "")
	edit := sync.OnceValue(func() error {
		_, err := p.db.Exec(context.Background(), "UPDATE memories SET content = content || '"+added+"' WHERE id = 'shared';"+
			"UPDATE vectors SET embedding = "+vectorOf(bothMet+added)+" WHERE id = 'of-shared'")
		return err
	})
	p.meddle(withEmbedder+appWith(vectorsCollection), &meddler{onRewrite: func(collection string) error {
		if collection == "public.memories" {
			return edit()
		}
		return nil
	}})
	p.erase(erasure.Erased, forIlsa("--mixed", "redact")...)
	p.remembers("shared|tobin|" + bothMetRedacted + added)
	p.embeds(sharedVector, bothMetRedacted+added)
}

func TestAVectorGoesWithASourceWhoseRewriteTheStoreRefused(t *testing.T) {
	t.Parallel()
	p := newEmbedded(t, "ALTER TABLE memories ADD CHECK (content NOT LIKE '[%');")
	p.configure(withEmbedder + appWith(vectorsCollection))
	id := p.erase(erasure.AwaitingReview, forIlsa("--mixed", "redact")...).Case
	p.review(id, "delete", p.waitingAre(id, "shared mixed")["shared"].ID)
	p.wait(erasure.Erased, id)
	p.remembers()
	p.has("SELECT id FROM vectors", "of-his")
}

// Another case may redact a node and its source between this one's reading of the two, so that the node seems to be no copy.
func TestEdgesStayWithANodeThatChangedBeforeTheyWent(t *testing.T) {
	t.Parallel()
	p, g := newTables(t, ""), newGraphSpace(t, "#Memory", "#Topic")
	p.remember("shared", "tobin", bothMet)
	g.cypher("CREATE (:#Memory {owner: 'tobin', source: 'shared', content: '" + bothMet + " Runa Berg called.'})-[:#ON]->(:#Topic {title: 'Invoices'})")
	g.cypher("CREATE (:#Memory {owner: 'ilsa', content: 'The lease ends in May.'})-[:#ON {owner: 'tobin'}]->(:#Topic {title: 'Leases'})")
	catchUp := sync.OnceFunc(func() {
		g.cypher("MATCH (m:#Memory {source: 'shared'}) SET m.content = '" + bothMet + "'")
		g.cypher("MATCH (m:#Memory {owner: 'ilsa'}) SET m.owner = 'tobin'")
	})
	p.meddle(appWith()+g.destination(`collections: [{name: "#ON", layer: edge, owner: owner}, {name: "#Topic", shared: true}, {name: "#Memory", owner: owner, source: {field: source, of: app/public.memories}}]`),
		&meddler{onBatch: func(ctx context.Context) {
			if activity.GetInfo(ctx).ActivityType.Name == "StagedDelete" {
				catchUp()
			}
		}})
	id := p.erase(erasure.AwaitingReview, forIlsa("--mixed", "redact")...).Case
	p.review(id, "keep", "--all", "uncertain")
	p.wait(erasure.Erased, id)
	sameSet(t, "the nodes with their edges", g.cypher("MATCH (m:#Memory)-[:#ON]->(:#Topic) RETURN m.content"), bothMetRedacted, "The lease ends in May.")
}
