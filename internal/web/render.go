package web

import (
	"bytes"
	"html/template"
	"io/fs"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
)

const html = "text/html; charset=utf-8"

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"count":     receipt.Count,
	"number":    func(n int) string { return english.Sprint(n) },
	"date":      func(t time.Time) string { return t.Format("2 Jan 2006") },
	"join":      strings.Join,
	"add":       func(a, b int) int { return a + b },
	"casePath":  casePath,
	"automatic": erasure.Automatic,
	"summary":   receipt.Summary,
	"scope":     receipt.ScopeLine,
	"asked":     receipt.Asked,
	"say":       say,
	"sentence":  sentence,
	"tone":      tone,
	"progress":  progressOf,
	"marked":    marked,
	"snippet":   snippet,
	"clip":      clip,
	"fold":      fold,
	"diff":      diff,
	"layout":    layoutOf,
}).ParseFS(files, "templates/*.html"))

// page is the data for a template. Title is saved in the browser's history, so it must name nobody.
type page struct {
	template string
	Title    string
	// Live makes the page refresh itself while it is visible.
	Live   bool
	Notice *notice
	Data   any

	Base, Caller, Form            string
	Reviewer, Requester, SignedIn bool
}

// notice is a message at the top of a page, with the result of the user's last action.
type notice struct {
	Warning bool
	Lines   []string
}

func warning(message string) *notice { return &notice{true, []string{sentence(inWords(message))}} }

func (s *server) render(c call, status int, p page) (err error) {
	p.Base, p.Caller, p.Reviewer, p.SignedIn = s.base, c.name, c.has(reviewer), c.session != ""
	if p.Requester = c.has(requester); p.Caller != "" && p.template != "problem" {
		if p.Form, err = s.formToken(c); err != nil {
			return err
		}
	}
	var out bytes.Buffer
	if err := templates.ExecuteTemplate(&out, p.template+".html", p); err != nil {
		return err
	}
	send(c, status, html, out.Bytes())
	return nil
}

func (s *server) redirect(c call, to string) error {
	http.Redirect(c.w, c.Request, s.base+to, http.StatusSeeOther)
	return nil
}

func casePath(id string) string { return "/cases/" + url.PathEscape(id) }

func serveAsset(c call) error {
	name := "assets/" + c.PathValue("file")
	content, err := fs.ReadFile(files, name)
	if err != nil {
		return errNoRoute
	}
	send(c, http.StatusOK, mime.TypeByExtension(path.Ext(name)), content)
	return nil
}
