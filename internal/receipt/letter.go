package receipt

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"unrecall/internal/erasure"
)

// Letter is the answer to the customer. It is made from a receipt's facts alone, so it does not know their name.
type Letter struct {
	Title    string    `json:"title"`
	Sections []Section `json:"sections"`
}

// Section is a part of a letter. Its heading may be empty.
type Section struct {
	Heading    string   `json:"heading,omitempty"`
	Paragraphs []string `json:"paragraphs"`
}

// NewLetter answers a request. For a case that is still open, the receipt need only have the request's facts and the extension.
func NewLetter(r erasure.Receipt) Letter {
	name := cmp.Or(r.Controller.Name, "[the name of your organization]")
	contact := cmp.Or(r.Controller.Contact, "[how to reach you]")
	what := "your personal data"
	if r.Scope != nil {
		what = "a part of your data"
	}
	opening := fmt.Sprintf("We are %s. On %s we received a request to delete %s.", name, Date(r.ReceivedAt), what)
	if r.Scope != nil {
		opening += " It was for " + Asked(r.Scope) + ". Your account and your other data stay."
	}
	if r.Reference != "" {
		opening += " Its reference is " + r.Reference + "."
	}
	l := Letter{Title: "Your request to delete " + what}
	add := func(heading string, paragraphs ...string) {
		l.Sections = append(l.Sections, Section{heading, paragraphs})
	}
	add("", "Dear customer,", opening)
	switch t := total(&r); {
	case r.State.Verified():
		add("What we did", whatWasDone(r, t)...)
		add("What is kept", whatIsKept(r)...)
	case r.State == erasure.Refused:
		add("We have not acted on it", "We could not carry it out safely with the details that we had, and have changed nothing. "+
			"Please contact us, so that we can confirm which records are yours.")
	case r.State == erasure.Cancelled:
		add("We stopped before the end", fmt.Sprintf("We stopped work on it on %s. By then we had deleted %s and changed %d. Any other data about you remains.",
			Date(r.ClosedAt), Count(t.Deleted, "record"), t.Rewritten), "[Give the reason for stopping here.]")
	case r.Extension != nil:
		add("We need more time", fmt.Sprintf("Your request is not yet complete. We are extending the time to answer it from %s to %s.",
			Date(r.Extension.FirstDue), Date(r.DueAt)), "The reason: "+strings.TrimSuffix(r.Extension.Reason, ".")+".", "We will write again when it is complete.")
	default:
		add("It is not yet complete", "Some of your data is still held, or we have not yet been able to check that it has gone. We will write again when it is complete.")
	}
	add("Your rights", append(rights(r.Trigger), "For any question, write to "+contact+" and quote case "+r.Case+".")...)
	add("", name)
	return l
}

func whatWasDone(r erasure.Receipt, t erasure.Destination) (all []string) {
	systems := fmt.Sprintf("%d of our systems", len(r.Destinations))
	if t.Deleted+t.Rewritten == 0 && r.Scope != nil {
		return []string{fmt.Sprintf("On %s we finished searching %s. We found nothing of it there that we could delete, and changed nothing.", Date(r.ClosedAt), systems)}
	} else if t.Deleted+t.Rewritten == 0 {
		outcome := "We found no record of you there that we could delete, and changed nothing."
		return []string{fmt.Sprintf("On %s we finished searching %s with the details that we had for you. %s", Date(r.ClosedAt), systems, outcome),
			"If you used another name or address with us, please tell us, and we will search again."}
	}
	var did []string
	if t.Deleted > 0 {
		did = append(did, "erased "+Count(t.Deleted, "record"))
	}
	if n := t.Rewritten - t.Retained; n > 0 && r.Scope != nil {
		did = append(did, "took it out of "+Count(n, "other record"))
	} else if n > 0 {
		did = append(did, "removed your details from "+Count(n, "record")+" that we still need for other people")
	}
	if t.Retained > 0 {
		did = append(did, "emptied "+Count(t.Retained, "record")+" of all but what the law requires")
	}
	all = append(all, fmt.Sprintf("We searched %s, and %s. We finished on %s, and searched again to check.", systems, strings.Join(did, ", and "), Date(r.ClosedAt)))
	if slices.ContainsFunc(r.Decisions, func(d erasure.Decided) bool { return d.Decision == erasure.Anonymize }) {
		all = append(all, "In some of those records the text remains, with a placeholder where your name was.")
	}
	return append(all, "Traces of deleted data can remain in those systems' own files and logs until they are overwritten.")
}

func whatIsKept(r erasure.Receipt) (all []string) {
	for _, e := range r.Exceptions {
		if text := kept(e); !slices.Contains(all, text) || strings.Contains(text, Count(e.Count, "record")) {
			all = append(all, text)
		}
	}
	if r.Scope != nil && r.Scope.SaidElsewhere > 0 {
		all = append(all, "You said the same in "+Count(r.Scope.SaidElsewhere, "other message")+", which you did not ask us to delete.")
	}
	record := "We keep a record of this request, without your name, to show that we met it. We also keep coded fingerprints of your details, " +
		"so that we notice if a backup brings your data back"
	if !r.DigestsUntil.IsZero() {
		record += ", until " + Date(r.DigestsUntil)
	}
	return append(all, record+".")
}

// kept says to the customer what an exception means for them.
func kept(e erasure.Exception) string {
	records := Count(e.Count, "record")
	switch e.Kind {
	case erasure.RetainedCopy:
		text := "A copy remains in " + e.Name + ", with no date set for its removal"
		if !e.Until.IsZero() {
			text = "A copy remains in " + e.Name + " until " + Date(e.Until)
		}
		if e.Ground != "" {
			text += " (" + e.Ground + ")"
		}
		return text + "."
	case erasure.RetainedRows:
		text := "We keep " + records + " on this ground: " + cmp.Or(e.Ground, "a legal duty") + ". We keep such records for as long as that ground requires"
		if e.Fields != "" {
			text += ", with only these details: " + e.Fields
		}
		return text + "."
	case erasure.OnHold:
		if e.Until.IsZero() {
			return "We still hold " + records + " that we had to keep for a legal reason. That has ended, and work on them is to resume."
		}
		return "We keep " + records + " on this ground: " + e.Name + ". We will review that by " + Date(e.Until) + "."
	case erasure.EchoesKept:
		return "What you said may be repeated in " + records + " belonging to other people, which we have not changed."
	case erasure.Untraced:
		return "We could not look for every copy of the text in " + records + " of yours."
	case erasure.Uneditable:
		return "Some of it may remain in conversations or services that we can only delete whole."
	case erasure.KeyStays:
		return "Your customer number remains in " + Count(e.Count, "emptied record") + ", on which other records depend."
	case erasure.PassedOver:
		return "We did not examine " + records + " with only a common part of your name, or something like it."
	case erasure.Unreadable:
		return "We could not read " + records + ", and cannot rule out a mention of you there."
	case erasure.NoID:
		return "We had no customer number for you, so records that are filed under that number alone were not found."
	case erasure.IDOnly:
		return "We searched by your customer number alone, so mentions of your name may remain."
	case erasure.Unmapped:
		return "For some of our records we could not tell whose they are. We searched them for your details and your words, and one of yours that has neither may remain."
	case erasure.OpaqueCache:
		return "Temporary copies that do not name you may remain until they expire."
	case erasure.Unverified:
		return "One of our systems reported that it deleted your data, and we could not confirm that."
	case erasure.Reshaped:
		return "We edited " + records + " that did not read back as we had written them."
	case erasure.FileOutside:
		return "Files of yours that are stored outside the folders we searched may remain."
	case erasure.Unreached:
		return "An index or a replica that we could not check may still hold words of yours."
	case erasure.TypedInput:
		return "The request itself, with your details, remains in our processing history until that expires."
	}
	return "Some parts of our systems were not fully searched, so data about you may remain there."
}

func rights(trigger string) []string {
	switch trigger {
	case erasure.GDPR:
		return []string{"You have the right to complain to a data protection supervisory authority, in particular where you live or work, " +
			"and to seek a remedy in court. You may also ask us to whom we have disclosed your data."}
	case erasure.CCPA:
		return []string{"You have the right to complain to the California Privacy Protection Agency or to the California Attorney General. " +
			"We may not treat you differently for making this request."}
	}
	return []string{"If you are not satisfied, you may complain to us, or to the authority that oversees data protection where you live."}
}

// Text returns the letter as plain text.
func (l Letter) Text() string {
	parts := []string{l.Title}
	for _, s := range l.Sections {
		if s.Heading != "" {
			parts = append(parts, s.Heading+"\n"+strings.Repeat("-", len(s.Heading)))
		}
		parts = append(parts, s.Paragraphs...)
	}
	return strings.Join(parts, "\n\n") + "\n"
}

var letterPage = template.Must(template.New("letter").Parse(`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{.Title}}</title>
<style>body { max-width: 40rem; margin: 3rem auto; padding: 0 1rem; font: 16px/1.5 Georgia, serif; overflow-wrap: break-word; } h1 { font-size: 1.4rem; } h2 { font-size: 1.05rem; }</style>
</head>
<body>
<h1>{{.Title}}</h1>
{{range .Sections}}{{with .Heading}}<h2>{{.}}</h2>
{{end}}{{range .Paragraphs}}<p>{{.}}</p>
{{end}}{{end}}</body>
</html>
`))

// HTML returns the letter as one printable page, which loads nothing.
func (l Letter) HTML() ([]byte, error) {
	var page bytes.Buffer
	err := letterPage.Execute(&page, l)
	return page.Bytes(), err
}
