package mysql_test

import (
	"strings"
	"testing"

	"unrecall/adapters"
	"unrecall/dev/testenv"
)

const memories = `CREATE TABLE memories (id INT PRIMARY KEY, body VARCHAR(20)); INSERT INTO memories VALUES (1, 'Ilsa said "no"'), (2, 'Tobin'), (3, 'Ilsa again');`

// child makes a table whose rows refer to these ids of its parent. Each has the id that it refers to.
func child(name, parent, action string, ids ...string) string {
	sql := "CREATE TABLE " + name + " (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES " + parent + " (id) ON DELETE " + action + ");"
	for _, id := range ids {
		sql += "INSERT INTO " + name + " VALUES (" + id + ", " + id + ");"
	}
	return sql
}

func refusals(t *testing.T, server *testenv.MySQLServer) {
	trigger := func(body string) string {
		return "CREATE TRIGGER react BEFORE DELETE ON memories FOR EACH ROW IF OLD.id = 3 THEN " + body + "; END IF"
	}
	for name, c := range map[string]struct{ setup, reason string }{
		"Cascade":        {child("`Re-plies`", "memories", "CASCADE", "3"), "also delete rows of Re-plies"},
		"Restrict":       {child("replies", "memories", "RESTRICT", "3"), "foreign key of replies"},
		"ThroughExclude": {child("marks", "memories", "CASCADE", "1", "3") + child("replies", "marks", "CASCADE", "3"), "also delete rows of replies"},
		"OwnTable":       {"ALTER TABLE memories ADD up INT, ADD FOREIGN KEY (up) REFERENCES memories (id) ON DELETE CASCADE; UPDATE memories SET up = 3 WHERE id = 2", "other rows of memories"},
		"Signal":         {trigger("SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'Ilsa stays'"), "raised an error"},
		"TriggerDeletes": {"CREATE TABLE replies (id INT); INSERT INTO replies VALUES (2);" + trigger("DELETE FROM replies"), "would delete other rows"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDatabase(t, server, memories+c.setup)
			remove(t, d.open(adapters.Options{Exclude: []string{"marks"}}, "memories"), "memories", "1", "done", "3", c.reason, "9", "absent")
			d.want("SELECT id v FROM memories", "2,3")
		})
	}
	noRollback := map[string]string{
		"ALTER TABLE memories ENGINE = MyISAM":                                                         "engine MyISAM",
		"CREATE TABLE log (body TEXT) ENGINE = MyISAM;" + trigger("INSERT INTO log VALUES (OLD.body)"): "uses log",
	}
	if server.Flavor == "mariadb" {
		noRollback["ALTER TABLE memories ADD SYSTEM VERSIONING"] = "system versioning"
	}
	for setup, reason := range noRollback {
		d := newDatabase(t, server, memories+setup)
		store := d.open(adapters.Options{}, "memories")
		remove(t, store, "memories", "3", reason, "9", "absent")
		rewrite(t, store, "memories", "3", "body", "again", reason)
		d.want("SELECT body v FROM memories", `Ilsa again,Ilsa said "no",Tobin`)
		findings, err := store.Examine(t.Context())
		if last := len(findings) - 1; err != nil || last < 0 || !findings[last].Blocks || !strings.Contains(findings[last].Problem, reason) {
			t.Errorf("got the findings %+v, %v", findings, err)
		}
	}
}

func cascades(t *testing.T, server *testenv.MySQLServer) {
	d := newDatabase(t, server, memories+child("replies", "memories", "SET NULL", "1", "2")+child("marks", "memories", "CASCADE", "1", "2")+child("marks2", "marks", "CASCADE", "1", "2")+
		child("posts", "posts", "RESTRICT")+"INSERT INTO posts VALUES (1, NULL), (2, 1), (3, 2), (5, NULL), (6, 5);"+
		"CREATE TRIGGER harmless BEFORE DELETE ON memories FOR EACH ROW SET @seen = 1")
	store := d.open(adapters.Options{Exclude: []string{"marks*"}}, "memories", "posts")
	remove(t, store, "memories", "1", "done")
	d.want("SELECT up v FROM replies", "NULL,2")
	d.want("SELECT up v FROM marks UNION ALL SELECT up FROM marks2", "2,2")
	remove(t, store, "posts", "3", "done", "5", "foreign key of posts", "2", "done", "1", "done")
	d.want("SELECT id v FROM posts", "5,6")

	// A row whose key is null is not one of those to be deleted.
	d.exec("CREATE TABLE tree (id INT PRIMARY KEY, code INT, up INT, FOREIGN KEY (up) REFERENCES tree (id) ON DELETE CASCADE); INSERT INTO tree VALUES (1, 7, NULL), (2, NULL, 1)")
	remove(t, d.open(adapters.Options{Collections: []adapters.Collection{{Name: "tree", Key: []string{"code"}}}}), "tree", "7", "other rows of tree")

	// A cascade into a database that the user cannot see is still noticed.
	other := newDatabase(t, server, child("secret", d.name+".memories", "CASCADE", "3"))
	user, url := d.user()
	d.exec("GRANT ALL ON " + d.name + ".* TO " + user + "; GRANT PROCESS, " + monitor[server.Flavor] + " ON *.* TO " + user)
	remove(t, d.open(adapters.Options{URL: url, Exclude: []string{"*"}}, "memories"), "memories", "3", other.name+".secret refers to")
	remove(t, d.open(adapters.Options{Exclude: []string{"*"}}, "memories"), "memories", "3", "also delete rows of "+other.name+".secret")
	other.want("SELECT up v FROM secret", "3")
}

func auditTriggers(t *testing.T, server *testenv.MySQLServer) {
	for name, c := range map[string]struct{ entry, exclude, want, left string }{
		"UnlistedCopy":    {"OLD.body", "", "done", "Tobin,again"},
		"ExcludedCopy":    {"JSON_OBJECT('old', OLD.body)", "audit", "copies the text", `Ilsa again,Ilsa said "no",Tobin`},
		"ExcludedKeyOnly": {"OLD.id", "audit", "done", "Tobin,again"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDatabase(t, server, memories+`CREATE TABLE audit (entry TEXT); INSERT INTO audit VALUES ('older: Ilsa again');
				CREATE TRIGGER deleted AFTER DELETE ON memories FOR EACH ROW INSERT INTO audit VALUES (`+c.entry+`);
				CREATE TRIGGER updated AFTER UPDATE ON memories FOR EACH ROW INSERT INTO audit VALUES (`+c.entry+`)`)
			store := d.open(adapters.Options{Exclude: []string{c.exclude}}, "memories")
			remove(t, store, "memories", "1", c.want)
			rewrite(t, store, "memories", "3", "body", "again", c.want)
			d.want("SELECT body v FROM memories", c.left)
		})
	}
}

func cycles(t *testing.T, server *testenv.MySQLServer) {
	for name, c := range map[string]struct{ setup, want, pins string }{
		"SetNull":   {child("pins", "teams", "SET NULL", "1", "2"), "done", "NULL,2"},
		"Excluded":  {child("pins", "teams", "CASCADE", "1", "2"), "done", "2"},
		"Restrict":  {child("pins", "teams", "RESTRICT", "1", "2"), "foreign key of pins", "1,2"},
		"Bystander": {child("pins", "teams", "CASCADE", "1", "2") + "INSERT INTO users VALUES (3, 1)", "other rows of users", "1,2"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDatabase(t, server, "SET foreign_key_checks = 0;"+child("users", "teams", "CASCADE", "1", "2")+child("teams", "users", "RESTRICT", "1", "2")+c.setup)
			store := d.open(adapters.Options{Exclude: []string{"pins"}}, "users", "teams")
			got, err := store.DeleteTogether(t.Context(), map[string][]string{"users": {"1", "9"}, "teams": {"1"}}, func(string, *adapters.Record) bool { return true })
			testenv.Must(t, err)
			outcome(t, got, c.want)
			d.want("SELECT id v FROM users WHERE id < 3 UNION ALL SELECT id FROM teams", map[bool]string{true: "2,2", false: "1,1,2,2"}[c.want == "done"])
			d.want("SELECT up v FROM pins", c.pins)
			rewrite(t, store, "users", "2", "up", "77", "foreign key") // the connection checks foreign keys again
		})
	}
}

func rewrites(t *testing.T, server *testenv.MySQLServer) {
	d := newDatabase(t, server, `SET sql_mode = ''; CREATE TABLE notes (id INT PRIMARY KEY, body VARCHAR(9) CHARACTER SET latin1 UNIQUE, doc JSON, kept TEXT,
			born DATE NOT NULL DEFAULT '0000-00-00', edited DATETIME DEFAULT '2020-01-01' ON UPDATE CURRENT_TIMESTAMP);
		INSERT INTO notes (id, body, kept) VALUES (1, 'Ilsa', 'Ilsa'), (2, 'Tobin', '');
		CREATE TRIGGER keep BEFORE UPDATE ON notes FOR EACH ROW SET NEW.kept = OLD.kept`)
	store := d.open(adapters.Options{}, "notes")
	for _, body := range []string{"far too long a text", "山田", "TOBIN", "\xff"} {
		rewrite(t, store, "notes", "1", "body", body, "does not fit")
	}
	rewrite(t, store, "notes", "1", "doc", "{", "does not fit")
	rewrite(t, store, "notes", "1", "kept", "ilsa", "keeps the old value of kept")
	rewrite(t, store, "notes", "1", "body", "rain", "done")
	d.want("SELECT CONCAT_WS(' ', body, born, edited) v FROM notes WHERE id = 1", "rain 0000-00-00 2020-01-01 00:00:00")
}

func locks(t *testing.T, server *testenv.MySQLServer) {
	d := newDatabase(t, server, memories+"INSERT INTO memories VALUES (4, 'Ilsa');"+child("marks", "memories", "CASCADE", "4"))
	app, err := d.db.BeginTx(t.Context(), nil)
	testenv.Must(t, err)
	_, err = app.ExecContext(t.Context(), "UPDATE memories SET body = 'edited' WHERE id = 3; SELECT * FROM marks WHERE id = 4 FOR UPDATE")
	testenv.Must(t, err)
	store := d.open(adapters.Options{Exclude: []string{"marks"}}, "memories")
	remove(t, store, "memories", "1", "done", "3", "busy", "4", "busy")
	rewrite(t, store, "memories", "3", "body", "x", "busy")
	testenv.Must(t, app.Rollback())

	_, err = store.Delete(t.Context(), "memories", []string{"3"}, func(*adapters.Record) bool {
		d.want("SELECT id v FROM memories FOR UPDATE SKIP LOCKED", "2,4")
		return true
	})
	testenv.Must(t, err)
	d.want("SELECT id v FROM memories", "2,4")
}
