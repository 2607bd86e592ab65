package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"unrecall/internal/erasure"
)

func TestUploadsGoWithTheirRowsAndTheRestAreSearched(t *testing.T) {
	t.Parallel()
	const photo = "\x89PNG\r\n\x1a\n\x00\x00\xfe"
	p := newTables(t, `CREATE TABLE attachments (id int PRIMARY KEY, owner text, path text);
		INSERT INTO attachments VALUES (1, 'ilsa', 'a/1.png'), (2, 'tobin', 'a/2.txt');`)
	root := t.TempDir()
	p.exec("INSERT INTO attachments VALUES (3, 'ilsa', $1)", filepath.Join(root, "a/4.png"))
	for name, content := range map[string]string{
		"a/1.png": photo, "a/2.txt": "Likes short answers.", "a/3.png": photo, "a/4.png": photo, "minutes.txt": bothMet, "Ilsa Varnhagen/cv.txt": "Ilsa Varnhagen",
		"big.log": strings.Repeat("the service started.\n", 210_000) + "Ilsa Varnhagen signed in.",
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o600))
	}
	p.configure(appWith("{name: attachments, owner: owner}") + `  uploads:
    kind: files
    url: file://` + root + `
    collections: [{name: "*", source: {field: $key, of: app/attachments, key: path}}]`)
	p.ok("doctor")

	id := p.erase(erasure.AwaitingReview, forIlsa("--mixed", "redact")...).Case
	// Neither the large file nor a directory's name can be redacted.
	for state := erasure.AwaitingReview; state == erasure.AwaitingReview; {
		p.review(id, "delete", p.items(id, "--pending")[0].ID)
		state = decode[erasure.Status](t, p.starter("status", id, "--wait", "--json")).State
	}
	p.excepts(p.wait(erasure.ErasedWithExceptions, id), "unmapped", "unreadable") // no row names a/3.png, and it cannot be read
	p.has("SELECT path FROM attachments", "a/2.txt")
	var left []string
	must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(filepath.Join(root, name)) // a directory has none
		left = append(left, name+" "+string(content[:min(len(content), 100)]))
		return err
	}))
	sameSet(t, "files", left, ". ", "a ", "a/2.txt Likes short answers.", "a/3.png "+photo, "minutes.txt "+bothMetRedacted)
}
