package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"unrecall/dev/testenv"
	"unrecall/internal/erasure"
)

// documents is an app whose store is a MongoDB database.
type documents struct {
	*app
	mongo *mongo.Database
}

// shortID is how these tests write an ObjectId: #a1 is one that ends in a1, and "$a1" is its hex as a string.
var shortID = regexp.MustCompile(`[#$][0-9a-f]{2}\b`)

const idStart = "65a1b2c3d4e5f60718293a"

// insert takes a line for each document: its collection, a space, and Extended JSON.
func (d documents) insert(lines string) {
	d.t.Helper()
	lines = shortID.ReplaceAllStringFunc(lines, func(id string) string {
		if id[0] == '$' {
			return idStart + id[1:]
		}
		return `{"$oid":"` + idStart + id[1:] + `"}`
	})
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		collection, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		var doc bson.D
		must(d.t, bson.UnmarshalExtJSON([]byte(text), false, &doc))
		_, err := d.mongo.Collection(collection).InsertOne(d.t.Context(), doc)
		must(d.t, err)
	}
}

// dump returns every document, in the form that insert takes.
func (d documents) dump() (lines []string) {
	d.t.Helper()
	names, err := d.mongo.ListCollectionNames(d.t.Context(), bson.D{})
	must(d.t, err)
	for _, name := range names {
		cursor, err := d.mongo.Collection(name).Find(d.t.Context(), bson.D{})
		must(d.t, err)
		for cursor.Next(d.t.Context()) {
			text, err := bson.MarshalExtJSON(cursor.Current, false, false)
			must(d.t, err)
			short := regexp.MustCompile(`\{"\$oid":"`+idStart+`(..)"\}`).ReplaceAllString(string(text), "#$1")
			lines = append(lines, name+" "+strings.ReplaceAll(short, idStart, "$"))
		}
	}
	return lines
}

func (d documents) holds(lines string) {
	d.t.Helper()
	sameSet(d.t, "documents", d.dump(), regexp.MustCompile(`\n\s*`).Split(strings.TrimSpace(lines), -1)...)
}

func TestMongoDB(t *testing.T) {
	t.Parallel()
	// Without compression, a purge can search the server's files.
	server := testenv.MongoReplicaSet(t, 1, "--wiredTigerJournalCompressor", "none", "--wiredTigerCollectionBlockCompressor", "none")[0]
	open := func(t *testing.T) documents {
		t.Parallel()
		d := documents{newApp(t, "SELECT"), server.Client.Database(testenv.Name())}
		d.env["MONGODB_URL"] = server.URL(d.mongo.Name())
		return d
	}
	t.Run("AnAppsOwnCollections", func(t *testing.T) { ownCollections(open(t), server.Dir) })
	t.Run("LibreChat", func(t *testing.T) { libreChat(open(t)) })
}

func ownCollections(d documents, dataDir string) {
	t := d.t
	// A user's id is an ObjectId in one collection, and its hex in the other.
	const his = `
		users {"_id":#b1,"firstName":"Tobin","lastName":"Okwuosa","email":"tobin@m.example","contacts":[{"email":"runa@e.example"}]}
		notes {"_id":#b2,"userId":#b1,"text":"Likes short answers."}`
	const hisChat = `
		chats {"_id":"chat-3","user_id":"$b1","turns":[[{"n":1,"score":1.0,"by":#b1,"text":"%s"}]],"open":true}`
	const hers = `
		users {"_id":#a1,"firstName":"Ilsa","lastName":"Varnhagen","email":"ilsa@v.example"}
		notes {"_id":#a2,"userId":#a1,"text":"` + herSecret + `"}
		chats {"_id":"chat-1","user_id":"$a1","turns":[[{"text":"My tortoise hibernates in the cellar."}]]}`
	const hisBoard, herVisit = `
		chats {"_id":"chat-4","user_id":"$b1","seen":[{%s"n":1},{"by":#b1,"n":2}]}`, `"by":#a1,`
	before, after := his+hers+fmt.Sprintf(hisChat+hisBoard, bothMet, herVisit), his+fmt.Sprintf(hisChat+hisBoard, bothMetRedacted, "")
	d.insert(before + `
		notes {"_id":#a3,"userId":#a1,"text":"I practise the sackbut every morning."}`)
	d.init("--postgres=")
	draft, err := os.ReadFile(d.env["UNRECALL_CONFIG"])
	must(t, err)
	for _, line := range []string{"identity: {name: [firstName, lastName], email: email}", "query: ", "{field: seen.by"} {
		if !regexp.MustCompile(`(?m)^[^#\n]*` + regexp.QuoteMeta(line)).Match(draft) {
			t.Errorf("init did not write %s", line)
		}
	}

	t.Log("forget one note")
	d.expect(erasure.Erased, "forget", "--in", "mongodb/notes", "--key", idStart+"a3")
	d.holds(before)

	t.Log("erase her")
	status := d.eraseAndReview("redact chats chat-3", "redact chats chat-4")
	d.excepts(status)
	d.holds(after)
	if notes := fmt.Sprint(d.receipt(status.Case).Notes); !strings.Contains(notes, "oplog still has the erased text") {
		t.Errorf("the receipt's notes are %s", notes)
	}

	t.Log("recheck after a restore")
	d.insert(hers)
	d.recheck(erasure.Erased, 0)
	d.holds(after)

	t.Log("the drill, and a purge that finds her text in the oplog or the journal")
	front := httptest.NewServer(http.HandlerFunc(d.serveNotes))
	defer front.Close()
	d.configure(strings.Replace(string(draft), "kind: mongodb\n", fmt.Sprintf("kind: mongodb\n    data_dir: %q\n", dataDir), 1) +
		fmt.Sprintf("drill: {ingest: {url: '%[1]s/{user}', body: '{text}'}, retrieve: {url: '%[1]s/{user}'}}\n", front.URL)).ok("drill")
	d.holds(after)
	if problems := d.purge("mongodb remains", "mongodb"); !strings.Contains(problems, "its oplog") {
		t.Error(problems)
	}
}

// serveNotes is the app that the drill calls. A POST stores a note of the user in the path, and a GET returns that user's notes.
func (d documents) serveNotes(w http.ResponseWriter, r *http.Request) {
	notes, user := d.mongo.Collection("notes"), r.URL.Path[1:]
	var texts []string
	text, err := io.ReadAll(r.Body)
	if err == nil && r.Method == http.MethodPost {
		_, err = notes.InsertOne(r.Context(), bson.M{"userId": user, "text": string(text)})
	} else if err == nil {
		err = notes.Distinct(r.Context(), "text", bson.M{"userId": user}).Decode(&texts)
	}
	if err != nil {
		w.WriteHeader(http.StatusInternalServerError)
	}
	fmt.Fprint(w, texts)
}

func libreChat(d documents) {
	// Each line of the file starts with what must become of its document: = it stays, - it goes, or ~ it becomes the + line below.
	data, err := os.ReadFile(filepath.Join("testdata", "librechat.txt"))
	must(d.t, err)
	marked := func(marks string) (lines string) {
		for line := range strings.Lines(string(data)) {
			if strings.ContainsRune(marks, rune(line[0])) {
				lines += line[2:]
			}
		}
		return lines
	}
	d.insert(marked("=-~"))
	d.uploads = filepath.Join(d.t.TempDir(), "uploads")
	d.upload(idStart+"a1/f-a__scan.txt", "A referral.")
	d.upload(idStart+"b1/f-b__oars.txt", "Oars.")
	d.init("--postgres=")
	var reviews []string
	for _, review := range []string{"redact messages b4", "anonymize agents a8", "anonymize agents a9", "redact groups c1", "redact aclentries d3", "redact aclentries d4"} {
		reviews = append(reviews, review[:len(review)-2]+idStart+review[len(review)-2:])
	}
	d.excepts(d.eraseAndReview(reviews...))
	d.holds(marked("=+"))
	d.changed("- file " + idStart + "a1/f-a__scan.txt")
}
