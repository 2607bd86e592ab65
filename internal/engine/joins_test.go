package engine_test

import (
	"slices"
	"testing"

	"unrecall/internal/erasure"
	"unrecall/internal/text/match"
)

func TestWhatOnlyHerJoinRowsHeldIsReviewed(t *testing.T) {
	for name, arrows := range map[string][3]string{"foreign keys": {">chats", ">documents", ">>documents"}, "none": {}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tables("chats id# user_id", "documents id# user_id text", "chat_documents chat_id#"+arrows[0]+" document_id#*"+arrows[1], "chunks id document_id#"+arrows[2]+" text"),
				"name: chats, owner: user_id", "name: documents, owner: user_id", "name: chat_documents, source: {field: chat_id, of: chats}, joins: {field: document_id, of: documents}", "name: chunks, source: {field: document_id, of: documents}")
			r.put("chats", "id=1|user_id=u_1001", "id=2|user_id=u_1002", "id=3|user_id=u_1001")
			r.put("documents", "id=1|text=Biopsy shows lupus.", "id=2|text=The manual.", "id=3|user_id=u_1002|text=His essay.", "id=4|text=Held by nobody.")
			r.put("chat_documents", "chat_id=1|document_id=1", "chat_id=3|document_id=1", "chat_id=1|document_id=2", "chat_id=2|document_id=2", "chat_id=1|document_id=3")
			r.put("chunks", "id=a|document_id=1|text=Shows lupus.", "id=b|document_id=2|text=The manual.")
			r.erase(ilsa, dryRun).waits("documents 1 last_holder")
			c := r.erase(ilsa).waits("documents 1 last_holder").decide(erasure.Redact).is(erasure.Erased)
			c.counts(erasure.Destination{Found: 8, Deleted: 8})
			r.same("documents", r.db.Keys("documents"), []string{"2", "3", "4"})
			r.same("chunks", r.db.Keys("chunks"), []string{"b"})
			r.holds("chat_documents", "chat_id=2|document_id=2")
		})
	}
}

func TestAPhotoOnHerPostCanBeKeptAndTheAppsOwnStockIsNotAskedAbout(t *testing.T) {
	r := newRig(t, tables("posts id# user_id", "photos id# taken_by", "tags id# name", "kayaks id# name", "placings post#>posts photo#*>photos",
		"taggings post#>posts tag#*>tags", "lines id post#>posts kayak#>kayaks quantity#"),
		"name: posts, owner: user_id", "name: photos, refers: taken_by", "name: tags", "name: kayaks", "name: placings", "name: taggings", "name: lines, source: {field: post, of: posts}")
	r.put("posts", "id=1|user_id=u_1001")
	r.put("photos", "id=1", "id=2|taken_by=u_1002")
	r.put("tags", "id=1|name=bees")
	r.put("kayaks", "id=1|name=The wide one")
	r.put("placings", "post=1|photo=1", "post=1|photo=2")
	r.put("taggings", "post=1|tag=1")
	r.put("lines", "id=1|post=1|kayak=1|quantity=2")
	r.erase(ilsa).decide(erasure.Delete).waits("photos 1 last_holder").decide(erasure.Keep).isUnmapped("photos", "tags", "kayaks", "placings", "taggings", "placings.photo")
	r.holds("photos", "id=1", "id=2|taken_by=u_1002")
	r.holds("tags", "id=1|name=bees")
	r.holds("placings")
}

func TestWhatTwoHoldGoesWithTheLastOfThem(t *testing.T) {
	r := newRig(t, tables(users, "documents id text", "uploads user_id>users document_id*>documents", "tags id name", "document_tags document_id>>documents tag_id*>tags",
		"articles id text", "likes user_id>users article_id*>articles"),
		people, "name: documents", "name: uploads, owner: user_id, joins: {field: document_id, of: documents}", "name: tags, shared: true", "name: document_tags, shared: true",
		"name: articles, shared: true", "name: likes, owner: user_id")
	r.put("users", her, him, "id=u_1003")
	r.put("documents", "id="+herKey+"|text=The lease.", "id="+otherKey+"|text=The manual.")
	r.put("tags", "id=t|name=legal")
	r.put("articles", "id=a|text=Bees swarm in May.")
	r.put("uploads", "user_id=u_1001|document_id="+herKey, "user_id=u_1002|document_id="+herKey, "user_id=u_1003|document_id="+otherKey)
	r.put("document_tags", "document_id="+herKey+"|tag_id=t")
	r.put("likes", "user_id=u_1001|article_id=a")
	r.erase(ilsa).is(erasure.Erased)
	r.same("documents", r.db.Keys("documents"), []string{herKey, otherKey})
	r.erase(match.Party{ID: "u_1002"}).waits("documents " + herKey + " last_holder").decide(erasure.Redact).
		waits(`document_tags ["` + herKey + `","t"] holds_key`).decide(erasure.Redact).is(erasure.Erased)
	r.same("left", slices.Concat(r.db.Keys("documents"), r.db.Keys("tags"), r.db.Keys("articles")), []string{otherKey, "t", "a"})
}

func TestWhatSheOnlyPutInACartIsTheAppsOwn(t *testing.T) {
	r := newRig(t, tables("carts id# user_id", "books id# title", "photos id# caption", "cart_items id cart_id#>carts book_id#>books photo_id#>photos"),
		"name: carts, owner: user_id", "name: books", "name: photos", "name: cart_items, source: {field: cart_id, of: carts}")
	r.put("carts", "id=1|user_id=u_1001")
	r.put("books", "id=1|title=Bees")
	r.put("photos", "id=1|caption=For the cover.")
	r.put("cart_items", "id=a|cart_id=1|book_id=1|photo_id=1")
	r.erase(ilsa).waits("photos 1 last_holder").decide(erasure.Redact).isUnmapped("books", "photos", "cart_items.photo_id")
	r.holds("books", "id=1|title=Bees")
	r.holds("photos")
}
