package evidence

import (
	"bytes"
	"cmp"
	_ "embed"
	"html/template"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
	"unrecall/internal/receipt/audit"
)

// PagePolicy is the Content-Security-Policy to serve HTML with. The page loads nothing, and has no script.
const PagePolicy = "default-src 'none'; style-src 'unsafe-inline'"

//go:embed receipt.html
var pageText string

var pageTemplate = template.Must(template.New("receipt").Funcs(template.FuncMap{
	"date":   receipt.Date,
	"moment": receipt.Moment,
	"number": func(n int) string { return english.Sprint(n) },
	"count":  count,
	"checks": checks,
	"say":    say,
	"join":   strings.Join,
}).Parse(pageText))

var english = message.NewPrinter(language.English)

// signing has the details of a bundle's signature, which the receipt page in the bundle shows.
type signing struct {
	Entry         int64
	Key           audit.PublicKey
	At            time.Time
	HistoriesGone []string
}

// HTML returns a receipt as one printable, self-contained page.
func HTML(r erasure.Receipt) ([]byte, error) { return render(r, nil) }

func render(r erasure.Receipt, signed *signing) ([]byte, error) {
	var o outcome
	o.Title, o.Meaning, o.Done = receipt.Headline(r)
	var page bytes.Buffer
	err := pageTemplate.Execute(&page, struct {
		erasure.Receipt
		Outcome outcome
		Summary []string
		Late    bool
		Signed  *signing
	}{r, o, receipt.Summary(r), erasure.Late(r.DueAt, r.ClosedAt), signed})
	return page.Bytes(), err
}

type outcome struct {
	Title, Meaning string
	// Done is true if the request was met.
	Done bool
}

// words puts the receipt's codes into plain English.
var words = map[string]string{
	"trigger gdpr":     "Right to erasure (GDPR)",
	"trigger ccpa":     "Right to delete (CCPA)",
	"trigger business": "Business decision",

	"state verified":     "Verified",
	"state pending":      "Not checked",
	"state failed":       "Failed",
	"state skipped":      "Skipped",
	"state inconclusive": "Inconclusive",

	"kind postgres": "PostgreSQL database",
	"kind sqlite":   "SQLite database",
	"kind mysql":    "MySQL or MariaDB database",
	"kind mongodb":  "MongoDB database",
	"kind weaviate": "Weaviate vector store",
	"kind neo4j":    "Neo4j graph",
	"kind redis":    "Redis store",
	"kind chroma":   "Chroma vector store",
	"kind files":    "Files",
	"kind manual":   "Manual step",
	"kind http":     "Service, through its API",

	"decision delete":    "Delete the whole record",
	"decision redact":    "Remove the subject's part, and keep the rest",
	"decision anonymize": "Replace the subject's name with a placeholder",
	"decision keep":      "Leave the record as it is",
	"decision hold":      "Keep under a legal hold",

	"exception retained":      "Retained copy",
	"exception retained_rows": "Retained by law",
	"exception passed_over":   "Too common to review",
	"exception untraced":      "Copies not traced",
	"exception echoes":        "Echoes kept",
	"exception key_stays":     "Id kept as a key",
	"exception file_outside":  "File out of reach",
	"exception no_id":         "No id known",
	"exception skipped":       "Skipped",
	"exception unreached":     "Not reached",
	"exception hold":          "Legal hold",
	"exception unlisted":      "Not searched",
	"exception unreadable":    "Unreadable",
	"exception cache":         "Cache",
	"exception owner_only":    "Searched by owner only",
	"exception unverified":    "Not verified",
	"exception unmapped":      "Owner unknown",
	"exception uneditable":    "Left as it was",
	"exception undated":       "Age unknown",
	"exception reshaped":      "Changed shape",
	"exception id_only":       "Searched by id alone",
	"exception typed_input":   "Request left in history",
}

// say returns the English words for a code, or the code itself if it is not in the words table.
func say(field string, code any) string {
	text := english.Sprint(code)
	return cmp.Or(words[field+" "+text], text)
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return english.Sprintf("%d %s", n, many)
}

// checks describes the checks that were run on a destination. It does not say whether they passed.
func checks(c erasure.Checks) []string {
	var done []string
	add := func(n int, one, many string) {
		if n > 0 {
			done = append(done, count(n, one, many))
		}
	}
	add(c.Searched, "record searched", "records searched")
	add(c.Unreadable, "record could not be read", "records could not be read")
	add(c.ReadBack, "key read back", "keys read back")
	add(c.VectorsRecalled, "erased vector tried as a query", "erased vectors tried as queries")
	add(c.VectorsCompared, "vector compared with its new text", "vectors compared with their new text")
	switch c.Control {
	case erasure.ControlIntact:
		done = append(done, "a sample of other people's records could still be read")
	case erasure.ControlLost:
		done = append(done, "a sample of other people's records could not be read back")
	case erasure.NoControl:
		done = append(done, "no lasting record of anyone else to use as a control")
	}
	return done
}
