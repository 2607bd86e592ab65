package mongodb

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"unrecall/adapters"
	"unrecall/adapters/adaptertest"
	"unrecall/adapters/internal/content"
	"unrecall/internal/text/decode"
)

const hexID, uuidText = "65a1b2c3d4e5f60718293a4b", "30313233-3435-3637-3839-616263646566"

var (
	objectID, _ = bson.ObjectIDFromHex(hexID)
	someUUID    = bson.Binary{Subtype: 4, Data: []byte("0123456789abcdef")}
	someDay     = time.Date(2025, 3, 4, 5, 6, 7, 0, time.UTC)
	price, _    = bson.ParseDecimal128("12.50")
)

// text returns the value at a dotted path.
func text(r adapters.Record, path string) string {
	name, inner, nested := strings.Cut(path, ".")
	f := cmp.Or(r.Field(name), &adapters.Field{})
	if nested {
		return gjson.GetBytes(f.Value, inner).String()
	}
	return string(f.Value)
}

func everyTypeOfID(t *testing.T, s site) {
	// The second text is the one by which another document would refer to each.
	ids := [][2]any{
		{objectID, hexID}, {hexID, hexID}, {int32(7), "7"}, {"7", "7"}, {"007", "007"}, {int64(1 << 60), "1152921504606846976"}, {8.0, "8"}, {8.5, "8.5"},
		{price, "12.50"}, {someUUID, uuidText}, {bson.Binary{Subtype: 3, Data: someUUID.Data}, uuidText}, {uuidText, uuidText},
		{bson.Binary{Data: []byte{0, 1, 255}}, "AAH/"}, {someDay, "2025-03-04T05:06:07Z"}, {true, "true"}, {"true", "true"}, {"", ""},
		{"a" + adapters.KeyDetail + "10", "a" + adapters.KeyDetail + "10"}, {math.NaN(), "NaN"},
		{command("user", "ilsa", "n", 1), `{"user":"ilsa","n":1}`}, {command("n", 1, "user", "ilsa"), `{"n":1,"user":"ilsa"}`},
		{nil}, {bson.MinKey{}}, {bson.MaxKey{}}, {bson.Timestamp{T: 1, I: 2}},
	}
	var docs []any
	for i, id := range ids {
		docs = append(docs, command("_id", id[0], "place", i))
	}
	s.put("things", docs...)
	store, keys := s.open("things"), map[string]string{}
	for key, r := range adaptertest.Collect(t, store, "things", adapters.Scan{}) {
		keys[text(r, "place")] = key
	}
	equal(t, "documents with a key of their own", len(keys), len(ids))
	deletes(t, store, "things", "7", accept, adapters.Absent) // it could mean two documents
	for i, id := range ids {
		key := keys[fmt.Sprint(i)]
		read, err := store.Read(t.Context(), "things", []string{key})
		must(t, err)
		if len(read) != 1 || text(read[0], "place") != fmt.Sprint(i) || id[1] != nil && adapters.PlainKey(key) != id[1] {
			t.Fatalf("the key %q of %v gave %+v", key, id[0], read)
		}
		deletes(t, store, "things", key, accept, adapters.Done)
		deletes(t, store, "things", key, accept, adapters.Absent) // and not its twin
		s.holds("things", docs[i+1:]...)
	}
}

func resumedScans(t *testing.T, s site) {
	const n = 300
	var docs []any
	for i := range n / 3 {
		docs = append(docs, command("_id", n-i), command("_id", fmt.Sprint(n-i)), command("_id", command("n", i)))
	}
	s.do("create", "collated", "collation", command("locale", "en", "strength", 2, "numericOrdering", true))
	s.do("create", "clustered", "clusteredIndex", command("key", command("_id", 1), "unique", true))
	for _, name := range []string{"plain", "collated", "clustered"} {
		s.put(name, docs...)
		store, position, first := s.open(name), "", []string{}
		interrupt := func() error {
			return store.Scan(t.Context(), name, adapters.Scan{
				Resume:     position,
				Visit:      func(r *adapters.Record) error { first = append(first, r.Key); return nil },
				Checkpoint: func(p string) error { position = p; return io.EOF },
			})
		}
		equal(t, name+": a first scan's position comes before its records", []any{errors.Is(interrupt(), io.EOF), len(first)}, []any{true, 0})
		err := interrupt()
		resumed := func() int { return len(adaptertest.Collect(t, store, name, adapters.Scan{Resume: position})) }
		equal(t, name+": stopped, and the rest", []any{errors.Is(err, io.EOF), resumed()}, []any{true, n - len(first)})
		deletes(t, store, name, first[len(first)-1], accept, adapters.Done)
		equal(t, name+": after the document at the position has gone", resumed(), n-1)
		s.do("drop", name)
		s.put(name, docs...)
		equal(t, name+": in a collection that was made again", resumed(), n)
	}
}

func values(t *testing.T, s site) {
	packed := func(data string) bson.A { return bson.A{"msgpack", []byte(data)} }
	const state = "\x81\xa4text\xaeIlsa Varnhagen"
	s.put("things", command("_id", 1, "user", objectID, "checkpoint", []byte(state), "ilsa@v.example", true, "nothing", nil,
		"embedding", slices.Repeat([]float64{0.5}, 32), "packed", bson.NewVector([]float32{1, 2}).Binary(), "ids", slices.Repeat([]float64{7}, 32),
		"meta", command("user", objectID, "device", someUUID, "name", packed("\xa4ilsa"), "number", packed("\xcd\x01\x02"), "state", packed(state)),
		"deep", bson.A{bson.A{command("say", bson.A{"\"Ilsa\"\n\x01", someDay, math.Inf(1)})}}))
	read, err := s.open("things").Read(t.Context(), "things", []string{"1"})
	must(t, err)
	r := read[0]
	for path, want := range map[string]string{
		"user": hexID, "meta.user": hexID, "meta.device": uuidText, "meta.name": "ilsa", "meta.number": "258", "checkpoint": state,
		"deep": `[[{"say":["\"Ilsa\"\n\u0001","2025-03-04T05:06:07Z","+Inf"]}]]`,
	} {
		equal(t, path, text(r, path), want)
	}
	found := false
	decode.Walk(r.Field("meta").Value, func(text []byte) { found = found || string(text) == "Ilsa Varnhagen" })
	equal(t, "a name in nested msgpack is found", found, true)
	equal(t, "names that are data", []bool{r.Field("ilsa@v.example").Dynamic, r.Field("user").Dynamic}, []bool{true, false})
	equal(t, "a null is no field, and whole numbers are", []bool{r.Field("nothing") == nil, r.Field("ids") != nil}, []bool{true, true})
	equal(t, "vectors", r.Vectors, []adapters.Vector{{Name: "embedding", Values: slices.Repeat([]float32{0.5}, 32)}, {Name: "packed", Values: []float32{1, 2}}})
}

func set(name, value string) adapters.Change {
	return adapters.Change{Set: []adapters.Field{{Name: name, Value: []byte(value)}}}
}

func rewrites(t *testing.T, store adapters.Store, key string, guard adapters.Guard, change adapters.Change, want adapters.Outcome) {
	t.Helper()
	got, err := store.Rewrite(t.Context(), "things", key, guard, change)
	must(t, err)
	if got.Outcome != want || strings.Contains(got.Reason, "Ilsa") {
		t.Errorf("the rewrite of %q gave %+v, want outcome %d", key, got, want)
	}
}

func rewriteKeepsTypes(t *testing.T, s site) {
	message := func(from any, say string) bson.D {
		return command("from", from, "say", say, "raw", []byte(say), "at", someDay, "numbers", bson.A{int32(1), int64(1), 1.0, price, 1e300},
			"rare", bson.A{someUUID, bson.Regex{Pattern: "a"}, nil, []byte{0, 255}, bson.A{"msgpack", []byte("\xa1x")}, bson.D{}, bson.A{}})
	}
	thing := func(owner bson.ObjectID, count int64, blob string, vector []float32, messages ...any) bson.D {
		return command("_id", 1, "z", "$first", "owner", owner, "count", count, "a.b", nil, "blob", bson.Binary{Subtype: 128, Data: []byte(blob)},
			"messages", messages, "vector", bson.NewVector(vector).Binary(), "last", 2.0)
	}
	bystander := command("_id", 2, "messages", bson.A{message(objectID, "Ilsa")})
	s.put("things", append(thing(objectID, 5, "Ilsa", []float32{1, 2}, message("ilsa", "Hello"), message(objectID, "Hello, Ilsa")), command("gone", "Ilsa")...), bystander)
	store := s.open("things")
	// The first message goes, so that the second takes its position.
	second := text(adaptertest.Collect(t, store, "things", adapters.Scan{})["1"], "messages.1")
	change := adapters.Change{Clear: []string{"gone"}, Vectors: []adapters.Vector{{Name: "vector", Values: []float32{3, 4}}}, Set: slices.Concat(
		set("messages", "["+strings.ReplaceAll(second, ", Ilsa", " there")+"]").Set, set("owner", strings.Repeat("0", 24)).Set, set("count", "0").Set, set("blob", "x").Set)}
	rewrites(t, store, "1", accept, change, adapters.Done)
	s.holds("things", thing(bson.NilObjectID, 0, "x", []float32{3, 4}, message(objectID, "Hello there")), bystander)
}

func refusedRewrites(t *testing.T, s site) {
	s.do("create", "things", "validator", command("name", command("$type", "string")))
	s.do("createIndexes", "things", "indexes", bson.A{command("key", command("name", 1), "name", "name", "unique", true)})
	docs := []any{
		command("_id", 1, "name", "Ilsa", "owner", objectID, "meta", command("by", objectID, "n", 1), "quantized", bson.NewVector([]int8{1, 2}).Binary()),
		command("_id", 2, "name", "Ilsa Okwuosa"),
	}
	s.put("things", docs...)
	store := s.open("things")
	for _, change := range []adapters.Change{
		set("owner", "Ilsa"), set("meta", `{"by":"Ilsa"}`), set("meta", `{"n":"Ilsa"}`), set("meta", `{"by"`), set("_id", "3"), set("unknown", "x"),
		set("name", "Ilsa Okwuosa"), {Clear: []string{"name"}}, {Clear: []string{"_id"}}, {Vectors: []adapters.Vector{{Name: "quantized", Values: []float32{1, 2}}}},
	} {
		rewrites(t, store, "1", accept, change, adapters.Refused)
	}
	s.holds("things", docs...)
}

func writeAfterTheGuard(t *testing.T, s site) {
	// To this collection, the two owners are equal. So are the ids key and KEY.
	s.do("create", "things", "collation", command("locale", "en", "strength", 2))
	s.put("things", command("_id", "key", "owner", "ilsa", "text", "old", "views", 0))
	store := s.open("things")
	update := func(change bson.D) {
		_, err := s.Collection("things").UpdateByID(t.Context(), "key", change)
		must(t, err)
	}
	changesHands := func(r *adapters.Record) bool {
		update(command("$set", command("owner", "Ilsa")))
		return text(*r, "owner") == "ilsa"
	}
	deletes(t, store, "things", "KEY", accept, adapters.Absent)
	deletes(t, store, "things", "key", changesHands, adapters.Changed)
	update(command("$set", command("owner", "ilsa")))
	rewrites(t, store, "key", changesHands, set("text", "new"), adapters.Changed)
	s.holds("things", command("_id", "key", "owner", "Ilsa", "text", "old", "views", 0))

	viewed := func(r *adapters.Record) bool {
		if text(*r, "views") == "0" {
			update(command("$inc", command("views", 1)))
		}
		return true
	}
	rewrites(t, store, "key", viewed, set("text", "new"), adapters.Done)
	s.holds("things", command("_id", "key", "owner", "Ilsa", "text", "new", "views", 1))

	// The server's hash does not see this change.
	rewrites(t, store, "key", func(*adapters.Record) bool { update(command("$set", command("views", 1.5))); return true }, set("text", "newer"), adapters.Done)
	s.holds("things", command("_id", "key", "owner", "Ilsa", "text", "newer", "views", 1.5))
}

func documentsThatMove(t *testing.T, s site) {
	const n = 2*pageSize + 100
	var docs []any
	for i := range n {
		docs = append(docs, command("_id", i, "owner", "ilsa", "rank", i, "padding", strings.Repeat("x", 1500)))
	}
	s.put("things", docs...)
	s.do("createIndexes", "things", "indexes", bson.A{command("key", command("owner", 1, "rank", 1), "name", "ranks")})
	seen := map[string]bool{}
	must(t, s.open("things").Scan(t.Context(), "things", adapters.Scan{Having: map[string][]string{"owner": {"ilsa"}}, Visit: func(r *adapters.Record) error {
		if len(seen) == 0 { // the last documents grow and move to the front of the app's index, and the first ones go
			s.do("update", "things", "updates", bson.A{command("q", command("rank", command("$gt", pageSize)), "multi", true,
				"u", command("$set", command("rank", -1, "padding", strings.Repeat("x", 2000))))})
			s.do("delete", "things", "deletes", bson.A{command("q", command("_id", command("$lt", 50)), "limit", 0)})
		}
		seen[r.Key] = true
		return nil
	}}))
	equal(t, "documents seen", len(seen), n)
}

func gridFS(t *testing.T, s site) {
	upload := func(id any, chunk int32, data string) {
		must(t, s.GridFSBucket().UploadFromStreamWithID(t.Context(), id, "a.txt", strings.NewReader(data), options.GridFSUpload().SetChunkSizeBytes(chunk)))
	}
	const hers, name = "A letter from Ilsa Varnhagen.", "Ilsa Varnhagen"
	upload(objectID, 8, hers)
	upload("large", 1<<20, strings.Repeat("Nothing here.\n", content.MaxWhole/10)+name)
	upload("orphan", 8, hers)
	upload("his", 100, "Tobin's notes")
	s.do("delete", "fs.files", "deletes", bson.A{command("q", command("_id", "orphan"), "limit", 1)})

	store := s.open("fs.files")
	listings, err := store.Catalog(t.Context())
	must(t, err)
	equal(t, "the catalog", []any{len(listings), listings[0].Kind, listings[0].Covered}, []any{1, "GridFS bucket", true})
	seen := adaptertest.Collect(t, store, "fs.files", adapters.Scan{})
	equal(t, "contents", []string{text(seen[hexID], "$value"), text(seen["orphan"], "$value")}, []string{hers, hers})
	large, found := seen["large"], false
	for part := range large.Field("$value").Parts {
		found = found || bytes.Contains(part, []byte(name))
	}
	equal(t, "the end of a large file is searched", found, true)

	deletes(t, store, "fs.files", "his", func(*adapters.Record) bool { return false }, adapters.Changed)
	for _, key := range []string{hexID, "large", "orphan"} {
		deletes(t, store, "fs.files", key, accept, adapters.Done)
	}
	for collection, field := range map[string]string{"fs.files": "_id", "fs.chunks": "files_id"} {
		var left []any
		must(t, s.Collection(collection).Distinct(t.Context(), field, bson.D{}).Decode(&left))
		equal(t, collection, left, []any{"his"})
	}
	_, err = s.open("fs.chunks").Read(t.Context(), "fs.chunks", nil)
	isFault(t, err, adapters.Unsupported, "GridFS")
}

func namedLikeGridFS(t *testing.T, s site) {
	s.put("rag.files", command("_id", 1))
	s.put("rag.chunks", command("_id", 2, "files_id", 1, "data", "Ilsa"))
	listings, err := s.open("rag.files").Catalog(t.Context())
	must(t, err)
	equal(t, "collections", len(listings), 2)
	equal(t, "the chunk", text(adaptertest.Collect(t, s.open("rag.chunks"), "rag.chunks", adapters.Scan{})["2"], "data"), "Ilsa")
}

// The profiler records the same text of a command as the log of slow commands does.
func commandsQuoteNoErasedText(t *testing.T, s site) {
	s.put("things", command("_id", 1, "text", "Ilsa has lupus."), command("_id", 2, "text", "Ilsa rows. Tobin bakes."))
	s.do("profile", 2)
	store := s.open("things")
	deletes(t, store, "things", "1", accept, adapters.Done)
	rewrites(t, store, "2", accept, set("text", "Tobin bakes."), adapters.Done)
	var commands []bson.Raw
	cursor, err := s.Collection("system.profile").Find(t.Context(), bson.D{})
	must(t, err)
	must(t, cursor.All(t.Context(), &commands))
	logged := fmt.Sprint(commands)
	equal(t, "the new text and the old are logged", []bool{strings.Contains(logged, "Tobin bakes."), strings.Contains(logged, "Ilsa")}, []bool{true, false})
}

func queries(t *testing.T, s site) {
	user := command("_id", objectID, "name", "Ilsa")
	s.put("users", user)
	store := s.open("users").(adapters.Querier)
	var rows []string
	note := func(r *adapters.Record) error {
		rows = append(rows, fmt.Sprintln(len(r.Fields), text(*r, "id"), text(*r, "name")))
		return nil
	}
	must(t, store.Query(t.Context(), `users [{"$project": {"id": "$_id", "name": 1}}]`, note))
	isFault(t, store.Query(t.Context(), "SELECT id FROM users", note), adapters.Unsupported, "pipeline")
	isFault(t, store.Query(t.Context(), "user []", note), adapters.Missing, "no collection")
	isFault(t, store.Query(t.Context(), `users [{"$unset": "name"}, {"$out": "users"}]`, note), adapters.Failed, "40601")
	equal(t, "rows", rows, []string{"2 " + hexID + " Ilsa\n"})
	s.holds("users", user)
}

func largestDocument(t *testing.T, s site) {
	padding := strings.Repeat("x", 16<<20-50)
	s.put("things", command("_id", 1, "text", "Ilsa", "padding", padding))
	store := s.open("things")
	rewrites(t, store, "1", accept, set("text", "none"), adapters.Done)
	deletes(t, store, "things", "1", func(r *adapters.Record) bool { return text(*r, "text") == "none" && text(*r, "padding") == padding }, adapters.Done)
	s.holds("things")
}

func otherKindsOfCollection(t *testing.T, s site) {
	s.do("create", "capped", "capped", true, "size", 4096)
	s.do("create", "series", "timeseries", command("timeField", "at"))
	s.do("create", "view", "viewOn", "capped", "pipeline", bson.A{})
	s.put("capped", command("_id", 1), command("_id", 2))
	s.put("series", command("_id", 1, "at", someDay, "text", "Ilsa"))
	store := s.open("capped", "series", "view")
	deletes(t, store, "capped", "1", accept, adapters.Done)
	s.holds("capped", command("_id", 2))
	equal(t, "a time series is searched", text(adaptertest.Collect(t, store, "series", adapters.Scan{})["1"], "text"), "Ilsa")
	deletes(t, store, "series", "1", accept, adapters.Refused)
	findings, err := store.(adapters.Examiner).Examine(t.Context())
	must(t, err)
	blocks := map[string]bool{}
	for _, f := range findings {
		blocks[f.Collection] = f.Blocks
	}
	equal(t, "findings", blocks, map[string]bool{"series": false, "view": true})
}

func everyDatabase(t *testing.T, s site) {
	other, name := newSite(t, s.server), s.Name()
	s.put("chat."+name, command("_id", 1))
	other.put("chat."+name, command("_id", 1))
	o := s.options("*.chat."+name, "bare")
	o.URL = s.server.URL("")
	store := open(t, o)
	equal(t, "documents", len(adaptertest.Collect(t, store, "*.chat."+name, adapters.Scan{})), 2)
	deletes(t, store, "*.chat."+name, adapters.MemberKey(name+".chat."+name, "1"), accept, adapters.Done)
	s.holds("chat." + name)
	other.holds("chat."+name, command("_id", 1))
	_, err := store.Read(t.Context(), "bare", []string{"1"})
	isFault(t, err, adapters.Missing, "names no database")
}
