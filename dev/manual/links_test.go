// Package manual checks the Markdown pages of the checkout.
package manual

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"unrecall/dev/testenv"
)

var (
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	reference   = regexp.MustCompile(`\b((?:docs|internal|adapters|dev)/[a-zA-Z/-]+\.md)(?:#([a-z0-9-]+))?`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^a-z0-9 _-]`)
)

// Every link in a page, and every page that a source file names, must lead to a file and a heading that exist.
func TestLinksLeadSomewhere(t *testing.T) {
	root, checked := testenv.Root(), 0
	testenv.Must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !regexp.MustCompile(`\.(md|go|yaml|sql|html|txt|sh)$`).MatchString(path) || strings.Contains(path, "testdata") {
			return err
		}
		text, err := os.ReadFile(path)
		pattern, base := reference, root
		if strings.HasSuffix(path, ".md") {
			pattern, base = link, filepath.Dir(path)
		}
		for _, found := range pattern.FindAllStringSubmatch(string(text), -1) {
			target := filepath.Join(base, found[1])
			if found[1] == "" {
				target = path
			}
			if checked++; !exists(target, found[2]) {
				t.Errorf("%s: %s leads nowhere", entry.Name(), found[0])
			}
		}
		return err
	}))
	if checked < 100 {
		t.Errorf("only %d links were found", checked)
	}
}

func exists(path, anchor string) bool {
	if _, err := os.Stat(path); err != nil || anchor == "" {
		return err == nil
	}
	text, _ := os.ReadFile(path)
	for _, h := range heading.FindAllStringSubmatch(string(text), -1) {
		if strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}
