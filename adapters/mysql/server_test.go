package mysql_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"unrecall/adapters"
	"unrecall/dev/testenv"
)

var monitor = map[string]string{"mysql": "REPLICATION CLIENT", "mariadb": "REPLICA MONITOR"}

func catalog(t *testing.T, server *testenv.MySQLServer) {
	d := newDatabase(t, server, strings.ReplaceAll(memories, "memories", "`My-notes`")+child("replies", "`My-notes`", "CASCADE", "3")+
		"CREATE VIEW live AS SELECT * FROM replies; CREATE TABLE log (body TEXT); CREATE TRIGGER react BEFORE DELETE ON `My-notes` FOR EACH ROW SET @seen = 1")
	store := d.open(adapters.Options{}, "My-notes", "log", "live", "gone")
	listings, err := store.Catalog(t.Context())
	testenv.Must(t, err)
	byName := map[string]adapters.Listing{}
	for _, l := range listings {
		l.Records = 0 // an estimate
		byName[l.Name] = l
	}
	testenv.Equal(t, "the catalog", byName, map[string]adapters.Listing{
		"My-notes": {Name: "My-notes", Kind: "table", Covered: true, Key: []string{"id"}, Fields: []string{"id", "body"}},
		"log":      {Name: "log", Kind: "table", Covered: true, Fields: []string{"body"}},
		"replies": {Name: "replies", Kind: "table", Key: []string{"id"}, Fields: []string{"id", "up"},
			References: []adapters.Reference{{Fields: []string{"up"}, To: "My-notes", ToFields: []string{"id"}}}},
	})
	schema, err := store.Schema(t.Context())
	testenv.Must(t, err)
	fk := adapters.ForeignKey{From: "replies", To: "My-notes", Fields: []string{"up"}, ToFields: []string{"id"}, OnDelete: adapters.Cascade}
	testenv.Equal(t, "the schema", schema, adapters.Schema{Triggers: true, ForeignKeys: []adapters.ForeignKey{fk}})
	referenced, err := store.Referenced(t.Context(), fk, []string{"1", "3"})
	testenv.Must(t, err)
	testenv.Equal(t, "the referenced keys", referenced, []string{"3"})

	findings, err := store.Examine(t.Context())
	if err != nil || len(findings) != 5 {
		t.Fatalf("got %+v, %v", findings, err)
	}
	for i, words := range []string{"cascades to replies", "trigger react", "no key", "is a view", "no table"} {
		if f := findings[i]; !strings.Contains(f.Problem, words) || f.Blocks != (i > 2) || f.Fix == "" {
			t.Errorf("got %+v, want %q", f, words)
		}
	}
}

// rights starts with a user who sees only part of a table, and runs the grants that Examine prints.
func rights(t *testing.T, server *testenv.MySQLServer) {
	d := newDatabase(t, server, memories)
	user, url := d.user()
	open := func() adapters.Store { return d.open(adapters.Options{URL: url}, "memories") } // a new grant reaches only new connections
	wantFault(t, scanError(t, open(), "memories"), adapters.Denied, "refused the login")
	d.exec("GRANT SELECT (id), DELETE ON memories TO " + user + "; GRANT PROCESS, " + monitor[server.Flavor] + " ON *.* TO " + user)
	wantFault(t, scanError(t, open(), "memories"), adapters.Denied, "lacks rights")

	d.exec("CREATE ROLE reader" + user + "; GRANT SELECT ON `" + d.name[:6] + "%`.* TO reader" + user + "; GRANT reader" + user + " TO " + user +
		"; SET DEFAULT ROLE reader" + user + map[string]string{"mysql": " TO ", "mariadb": " FOR "}[server.Flavor] + user)
	testenv.Must(t, scanError(t, open(), "memories"))
	_, err := open().Delete(t.Context(), "memories", []string{"1"}, accept)
	wantFault(t, err, adapters.Denied, "lacks rights")
	for range 3 {
		findings, err := open().(adapters.Examiner).Examine(t.Context())
		if testenv.Must(t, err); findings == nil {
			remove(t, open(), "memories", "1", "done")
			testenv.Must(t, open().(adapters.Tidier).Tidy(t.Context(), "memories"))
			return
		}
		d.exec(findings[0].Fix)
	}
	t.Error("the grants that Examine prints are not enough")
}

func replica(t *testing.T, server *testenv.MySQLServer) {
	d := newDatabase(t, server, memories+"SET GLOBAL read_only = 1")
	store := d.open(adapters.Options{}, "memories")
	wantFault(t, scanError(t, store, "memories"), adapters.Denied, "replica")

	// A replica need not be read-only. This one names itself as its source, and is never started.
	host, port, _ := strings.Cut(server.Address, ":")
	d.exec("SET GLOBAL read_only = 0;" + map[string]string{
		"mysql":   "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '" + host + "', SOURCE_PORT = " + port,
		"mariadb": "CHANGE MASTER TO MASTER_HOST = '" + host + "', MASTER_PORT = " + port,
	}[server.Flavor])
	wantFault(t, scanError(t, store, "memories"), adapters.Denied, "replica")
	testenv.Must(t, scanError(t, d.open(adapters.Options{URL: d.url + "?replica=allow"}, "memories"), "memories"))
	d.exec("RESET REPLICA ALL")
	testenv.Must(t, scanError(t, store, "memories"))
}

func writers(t *testing.T, server *testenv.MySQLServer) {
	d := newDatabase(t, server, memories)
	store := d.open(adapters.Options{}, "memories")
	earlier, err := store.Mark(t.Context())
	testenv.Must(t, err)
	app, err := d.db.BeginTx(t.Context(), nil)
	testenv.Must(t, err)
	_, err = app.ExecContext(t.Context(), "INSERT INTO memories VALUES (4, 'Ilsa')")
	testenv.Must(t, err)
	later, err := store.Mark(t.Context())
	testenv.Must(t, err)
	testenv.Must(t, store.AwaitWriters(t.Context(), earlier))
	wantFault(t, store.AwaitWriters(t.Context(), later), adapters.Timeout, "an older transaction (connection ")
	testenv.Must(t, app.Commit())
	testenv.Must(t, store.AwaitWriters(t.Context(), later))
}

func purge(t *testing.T, server *testenv.MySQLServer) {
	analyze := map[string]string{"mysql": "UPDATE HISTOGRAM ON body", "mariadb": "PERSISTENT FOR ALL"}[server.Flavor]
	samples := map[string]string{
		"mysql":   "SELECT COUNT(*) v FROM information_schema.column_statistics WHERE schema_name = DATABASE() AND LOCATE(TO_BASE64('Ilsa again'), histogram)",
		"mariadb": "SELECT COUNT(*) v FROM mysql.column_stats WHERE db_name = DATABASE() AND min_value = 'Ilsa again'",
	}[server.Flavor]
	d := newDatabase(t, server, memories+"CREATE INDEX by_body ON memories (body); ANALYZE TABLE memories "+analyze)
	user, url := d.user()
	d.exec("GRANT SELECT, UPDATE, DELETE, TRIGGER ON " + d.name + ".* TO " + user + "; GRANT PROCESS, " + monitor[server.Flavor] + " ON *.* TO " + user + "; GRANT SELECT ON mysql.* TO " + user)
	store := d.open(adapters.Options{URL: url}, "memories")
	remove(t, store, "memories", "3", "done")
	wantFault(t, store.Tidy(t.Context(), "memories"), adapters.Unsupported, "GRANT INSERT")
	d.want(samples, "1")

	changes := adapters.Changes{Collections: []string{"memories"}}
	steps, err := store.PurgeSteps(t.Context(), changes)
	testenv.Must(t, err)
	_, grant, _ := strings.Cut(steps[0].Obstacle, "; ")
	d.exec(grant + "GRANT INSERT ON " + d.name + ".* TO " + user)
	steps, err = d.open(adapters.Options{URL: url}, "memories").PurgeSteps(t.Context(), changes)
	testenv.Must(t, err)
	if err := steps[0].Run(t.Context()); err != nil || steps[0].Obstacle != "" {
		t.Fatalf("%+v: %v: %v", steps[0], err, errors.Unwrap(err))
	}
	d.want(samples, "0")
	d.exec("FLUSH TABLES memories FOR EXPORT; UNLOCK TABLES")
	file, err := os.ReadFile(filepath.Join(server.DataDir, d.name, "memories.ibd"))
	testenv.Must(t, err)
	testenv.Equal(t, "her text and his in the table's file", []bool{bytes.Contains(file, []byte("Ilsa again")), bytes.Contains(file, []byte("Tobin"))}, []bool{false, true})
}

// TestTLSAndFoldedNames needs a server with other settings. MariaDB starts sooner, and only it can change how it stores names after it was set up.
func TestTLSAndFoldedNames(t *testing.T) {
	t.Parallel()
	web := httptest.NewTLSServer(nil) // for its certificate, which is valid for 127.0.0.1
	web.Close()
	key, err := x509.MarshalPKCS8PrivateKey(web.TLS.Certificates[0].PrivateKey)
	testenv.Must(t, err)
	file := filepath.Join(t.TempDir(), "server.pem")
	testenv.Must(t, os.WriteFile(file, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))
	d := newDatabase(t, testenv.MySQL(t, "mariadb", "--ssl-cert="+file, "--ssl-key="+file, "--lower-case-table-names=1"), memories+child("Replies", "Memories", "CASCADE", "3"))
	user, url := d.user()
	d.exec("GRANT ALL ON *.* TO " + user + " REQUIRE SSL")

	trusted := &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
	wantFault(t, scanError(t, d.open(adapters.Options{URL: url, TLS: trusted.Clone()}, "memories"), "memories"), adapters.Denied, "not trusted")
	wantFault(t, scanError(t, d.open(adapters.Options{URL: url + "?tls=true"}, "memories"), "memories"), adapters.Denied, "not trusted")
	wantFault(t, scanError(t, d.open(adapters.Options{URL: url + "?tls=false"}, "memories"), "memories"), adapters.Denied, "refused the login")
	trusted.RootCAs.AddCert(web.Certificate())
	store := d.open(adapters.Options{URL: url, TLS: trusted}, "memories", "Replies")
	remove(t, store, "memories", "1", "done", "3", "also delete rows of replies")
	wantFault(t, scanError(t, store, "Replies"), adapters.Missing, "another case")
}
