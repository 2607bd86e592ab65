package e2e

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"unrecall/dev/testenv"
	"unrecall/internal/erasure"
)

func TestMySQL(t *testing.T) {
	t.Parallel()
	const hers = `INSERT INTO users VALUES ('u_1001', 'Ilsa', 'Varnhagen', 'ilsa@v.example', '0000-00-00');
		INSERT INTO notes VALUES (1, 'u_1001', '` + herSecret + `');`
	server := testenv.MySQL(t, "mysql", "--sql-mode=")
	url, db := server.Database(t, `CREATE TABLE users (id VARCHAR(64) PRIMARY KEY, first_name TEXT, last_name TEXT, email TEXT, seen_at DATE);
		CREATE TABLE notes (id INT AUTO_INCREMENT PRIMARY KEY, user_id VARCHAR(64), body TEXT, FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE);
		INSERT INTO users VALUES ('u_1002', 'Tobin', 'Okwuosa', 'tobin@m.example', '0000-00-00');`+hers+`
		INSERT INTO notes VALUES (2, 'u_1002', '`+hisSecret+`'), (3, 'u_1002', '`+bothMet+`'), (4, 'u_1001', 'I practise the sackbut every morning.')`)
	holds := func(want ...string) {
		t.Helper()
		var got string
		must(t, db.QueryRowContext(t.Context(), "SELECT GROUP_CONCAT(v SEPARATOR '|') FROM (SELECT email v FROM users UNION ALL SELECT body FROM notes) q").Scan(&got))
		sameSet(t, "rows", strings.Split(got, "|"), append(want, "tobin@m.example", hisSecret)...)
	}
	a := newApp(t, "SELECT")
	a.env["MYSQL_URL"] = url
	a.init("--postgres=")

	t.Log("forget one note")
	a.expect(erasure.Erased, "forget", "--in", "mysql/notes", "--key", "4")
	holds("ilsa@v.example", herSecret, bothMet)

	t.Log("erase her by her id alone, so that her name comes from the directory query that init wrote")
	status := a.erase(erasure.Erased, "--id", "u_1001", "--mixed", "redact")
	holds(bothMetRedacted)
	if notes := fmt.Sprint(a.receipt(status.Case).Notes); !strings.Contains(notes, "(binlog)") {
		t.Errorf("the receipt's notes are %s", notes)
	}

	t.Log("recheck after a restore")
	_, err := db.ExecContext(t.Context(), hers)
	must(t, err)
	a.recheck(erasure.Erased, 0)
	holds(bothMetRedacted)

	t.Log("the drill, and a purge that finds her text in the binary log")
	front := httptest.NewServer(serveMySQLNotes(db))
	defer front.Close()
	draft, err := os.ReadFile(a.env["UNRECALL_CONFIG"])
	must(t, err)
	a.configure(strings.Replace(string(draft), "kind: mysql\n", fmt.Sprintf("kind: mysql\n    data_dir: %q\n", server.DataDir), 1) +
		fmt.Sprintf("drill: {ingest: {url: '%[1]s/{user}', body: '{text}'}, retrieve: {url: '%[1]s/{user}'}}\n", front.URL)).ok("drill")
	holds(bothMetRedacted)
	if res := a.starter("purge", "mysql"); res.code != 4 || !strings.Contains(res.stdout, "binlog.0") || strings.Contains(res.stdout, ".ibd") {
		t.Errorf("want her text to remain in the binary log and in no table, got %v", res)
	}
}

// serveMySQLNotes is the app that the drill calls. A POST stores a note of the user in the path, and a GET returns that user's notes.
func serveMySQLNotes(db *sql.DB) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		user, notes := r.URL.Path[1:], ""
		text, err := io.ReadAll(r.Body)
		if err == nil && r.Method == http.MethodPost {
			_, err = db.ExecContext(r.Context(), "INSERT IGNORE INTO users (id) VALUES (?); INSERT INTO notes (user_id, body) VALUES (?, ?)", user, user, string(text))
		} else if err == nil {
			err = db.QueryRowContext(r.Context(), "SELECT COALESCE(GROUP_CONCAT(body), '') FROM notes WHERE user_id = ?", user).Scan(&notes)
		}
		if err != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
		fmt.Fprint(w, notes)
	}
}
