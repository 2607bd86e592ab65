package receipt

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"unrecall/internal/erasure"
)

// Letter is the answer to the customer. It is made from the receipt alone, so it lacks their name.
type Letter struct {
	Title string `json:"title"`
	// Date is the day of the latest event that the letter mentions.
	Date     string    `json:"date"`
	Sections []Section `json:"sections"`
}

// Section is a part of a letter. Its heading may be empty.
type Section struct {
	Heading    string   `json:"heading,omitempty"`
	Paragraphs []string `json:"paragraphs"`
}

// NewLetter writes the letter for a receipt. For a request that is still open, r needs only the
// request's details and the extension. The only words from the config that reach the customer are
// the controller, the names of retained copies and the legal grounds.
func NewLetter(r erasure.Receipt) Letter {
	what := "your personal data"
	if r.Scope != nil {
		what = "a part of your data"
	}
	opening := fmt.Sprintf("On %s we received a request to delete %s.", Date(r.ReceivedAt), what)
	if r.Controller.Name != "" {
		opening = "We are " + r.Controller.Name + ". " + opening
	}
	if r.Scope != nil {
		opening += " It was for " + Asked(r.Scope) + ". Your account and your other data stay."
	}
	if r.Reference != "" {
		opening += " Its reference is " + r.Reference + "."
	}
	day := func(t time.Time) string { return Date(t.In(r.ReceivedAt.Location())) }
	l := Letter{Title: "Your request to delete " + what, Date: day(r.ClosedAt)}
	add := func(heading string, paragraphs ...string) {
		l.Sections = append(l.Sections, Section{heading, slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" })})
	}
	add("", "Dear customer,", opening)
	t, soFar, open := changes(r), "We have deleted nothing.", "Your request stays open."
	if did := whatChanged(r, t); did != "" {
		soFar = "By then we had " + strings.Replace(did, "erased", "deleted", 1) + "."
	}
	if !r.DueAt.IsZero() && !erasure.Late(r.DueAt, r.ClosedAt) {
		open = "Your request stays open, and our answer is due by " + Date(r.DueAt) + "."
	}
	switch {
	case r.State.Verified():
		if last, _ := purged(r); last.After(r.ClosedAt) {
			l.Date = day(last)
		}
		add("What we did", whatWasDone(r, t, day)...)
		add("What is kept", whatIsKept(r, t)...)
	case r.Closure != nil:
		l.Date = day(r.Closure.At)
		add("We have closed it", "We closed your request on "+l.Date+", without completing it. "+soFar+" Any other data about you remains.",
			"If you did not withdraw it and still want it carried out, please tell us.")
	case r.Extension != nil && (r.State != erasure.Cancelled && r.State != erasure.Refused || r.Extension.At.After(r.ClosedAt.Add(-time.Second))):
		l.Date = day(r.Extension.At)
		add("We need more time", fmt.Sprintf("Your request is not yet complete. We are extending the time to answer it from %s to %s.",
			Date(r.Extension.FirstDue), Date(r.DueAt)), "The reason: "+strings.TrimSuffix(r.Extension.Reason, ".")+".", "We will write again when it is complete.")
	case r.State == erasure.Refused:
		add("We have not acted on it", "We could not carry it out safely with the details that we had. "+soFar,
			open+" Please contact us, so that we can confirm which records are yours.")
	case r.State == erasure.Cancelled:
		add("We stopped before the end", "We stopped work on it on "+l.Date+". "+soFar+" Any other data about you remains.", open+" We will write again.")
	default:
		add("It is not yet complete", "Some of your data is still held, or we have not yet been able to check that it has gone. We will write again when it is complete.")
	}
	add("Your rights", append(rights(r.Trigger), "For any question, write to "+cmp.Or(r.Controller.Contact, "us")+" and quote case "+r.Case+".")...)
	if r.Controller.Name != "" {
		add("", r.Controller.Name)
	}
	return l
}

// changes sums the counts of all the request's cases, leaving out services and manual steps.
func changes(r erasure.Receipt) erasure.Destination {
	r.Destinations = slices.DeleteFunc(slices.Clone(r.Destinations), outside)
	t := total(&r)
	for _, e := range r.Earlier {
		t.Found, t.Deleted, t.Rewritten = t.Found+e.Deleted+e.Rewritten, t.Deleted+e.Deleted, t.Rewritten+e.Rewritten
	}
	return t
}

func whatChanged(r erasure.Receipt, t erasure.Destination) string {
	var did []string
	if t.Deleted > 0 {
		did = append(did, "erased "+Count(t.Deleted, "record"))
	}
	if n := t.Rewritten - t.Retained; n > 0 && r.Scope != nil {
		did = append(did, "removed it from "+Count(n, "other record"))
	} else if n > 0 {
		did = append(did, "removed your details from "+Count(n, "record")+" that we still need for other people")
	}
	if t.Retained > 0 {
		did = append(did, "emptied "+Count(t.Retained, "record")+" of all but what the law requires")
	}
	if !r.State.Verified() {
		if n := count(r, func(d erasure.ReceiptDestination) bool { return outside(d) && d.Deleted > 0 }); n > 0 {
			did = append(did, "heard from "+Count(n, "other service")+" that your data there was deleted")
		}
	}
	return strings.Join(did, ", and ")
}

func count(r erasure.Receipt, fits func(erasure.ReceiptDestination) bool) (n int) {
	for _, d := range r.Destinations {
		if fits(d) {
			n++
		}
	}
	return n
}

func whatWasDone(r erasure.Receipt, t erasure.Destination, day func(time.Time) string) (all []string) {
	searched := count(r, func(d erasure.ReceiptDestination) bool { return !outside(d) })
	systems, did := fmt.Sprintf("%d of our systems", searched), whatChanged(r, t)
	switch {
	case searched == 0:
	case did != "":
		all = append(all, fmt.Sprintf("We searched %s, and %s. We finished on %s, and searched again to check.", systems, did, day(r.ClosedAt)))
	case r.Scope != nil:
		all = append(all, fmt.Sprintf("On %s we finished searching %s. We found nothing of it there that we could delete, and changed nothing.", day(r.ClosedAt), systems))
	case t.Found == 0:
		all = append(all, fmt.Sprintf("On %s we finished searching %s. We found no record of you there, and changed nothing.", day(r.ClosedAt), systems))
	default:
		all = append(all, fmt.Sprintf("On %s we finished searching %s. We found no record of you there that we could delete, and changed nothing.", day(r.ClosedAt), systems))
	}
	if searched > 0 {
		all = append(all, searchedBy(r.SearchedBy))
	}
	for _, d := range r.Destinations {
		text := ""
		switch act := MarkedDone(r.Acts, d.Name); {
		case act != nil:
			text = "One step had to be done by hand, outside our systems. On " + day(act.At) + " a member of our staff recorded that it was done."
		case outside(d) && d.Deleted > 0 && lastAnswer(d, "check") == "absent":
			text = "We asked a separate service to delete your data. It reported that it had, and then that it holds nothing on you."
		case outside(d) && d.Deleted > 0:
			text = "We asked a separate service to delete your data, and it reported that it had. We could not confirm that."
		case lastAnswer(d, "check") == "absent" || lastAnswer(d, "delete") == "absent":
			text = "We asked a separate service about you, and it answered that it holds nothing on you."
		}
		all = append(all, text)
	}
	if slices.ContainsFunc(r.Decisions, func(d erasure.Decided) bool { return d.Decision == erasure.Anonymize }) {
		all = append(all, "In some of those records the text remains, with a placeholder where your name was.")
	}
	if did != "" {
		return append(all, traces(r, day))
	} else if r.Scope == nil {
		return append(all, "If you used another name or address with us, please tell us, and we will search again.")
	}
	return all
}

// searchedBy returns a sentence on which of the customer's details were searched for, and which
// were not known.
func searchedBy(known []string) string {
	var had, lacked []string
	for _, detail := range [][2]string{{"id", "customer number"}, {"name", "name"}, {"email", "e-mail address"}, {"phone", "phone number"}} {
		if slices.Contains(known, detail[0]) {
			had = append(had, "your "+detail[1])
		} else if detail[0] == "name" || detail[0] == "email" {
			lacked = append(lacked, "your "+detail[1])
		}
	}
	if last := len(had) - 1; last > 1 {
		had = []string{strings.Join(had[:last], ", "), had[last]}
	}
	switch text := "We searched by " + strings.Join(had, " and ") + "."; {
	case len(had) == 0:
		return ""
	case len(lacked) == 0:
		return text
	default:
		return text + " We did not have " + strings.Join(lacked, " or ") + ", so we did not search for mentions of " + map[int]string{1: "it", 2: "them"}[len(lacked)] + "."
	}
}

func whatIsKept(r erasure.Receipt, t erasure.Destination) (all []string) {
	for _, e := range r.Exceptions {
		if text := kept(e, t.Found > 0); !slices.Contains(all, text) || strings.Contains(text, Count(e.Count, "record")) {
			all = append(all, text)
		}
	}
	if r.Scope != nil && r.Scope.SaidElsewhere > 0 {
		all = append(all, "You said the same in "+Count(r.Scope.SaidElsewhere, "other message")+", which you did not ask us to delete.")
	}
	record := "We keep a record of this request, without your name, to show that we answered it. We also keep coded fingerprints of your details, " +
		"so that we notice if data about you appears again"
	if !r.DigestsUntil.IsZero() {
		record += ", until " + Date(r.DigestsUntil)
	}
	return append(all, record+".")
}

// kept explains one of the receipt's exceptions (caveats) to the customer. found is false if the search found no record
// of them; the letter then does not claim that a backup has a copy.
func kept(e erasure.Exception, found bool) string {
	records := Count(e.Count, "record")
	switch e.Kind {
	case erasure.RetainedCopy:
		switch {
		case !found && e.Until.IsZero():
			return "We did not search " + e.Name + "."
		case !found:
			return "We did not search " + e.Name + ". Anything that is there now expires by " + Date(e.Until) + "."
		case e.Until.IsZero():
			return "We did not search or change " + e.Name + ", so data about you may remain there, with no date set for its removal."
		}
		return "A copy remains in " + e.Name + " until " + Date(e.Until) + "."
	case erasure.RetainedRows:
		text := "We keep " + records + " on this ground: " + cmp.Or(e.Ground, "a legal duty") + ". We keep such records for as long as that ground requires"
		if e.Fields != "" {
			text += ", with only the details that it needs"
		}
		return text + "."
	case erasure.OnHold:
		if e.Until.IsZero() {
			return "We still hold " + records + " that we had to keep for a legal reason. That has ended, and work on them is to resume."
		}
		if e.Name == WithheldWords {
			e.Name = "a legal hold"
		}
		return "We keep " + records + " on this ground: " + e.Name + ". We will review that by " + Date(e.Until) + "."
	case erasure.EchoesKept:
		return "What you said may be repeated in " + records + " belonging to other people, which we have not changed."
	case erasure.Untraced:
		return "We could not look for every copy of the text in " + records + " of yours."
	case erasure.Uneditable:
		if e.Count == 0 { // no count means that this is an outside service or a manual step
			return "We did not pass this request on to the other services that we use, so it may remain there."
		}
		return "Some of it remains in conversations that we can only delete whole."
	case erasure.KeyStays:
		return "Your customer number remains in " + Count(e.Count, "emptied record") + ", on which other records depend."
	case erasure.PassedOver:
		return "We did not examine " + records + " with only a common part of your name, or something like it."
	case erasure.Unreadable:
		return "We could not read " + records + ", and cannot rule out a mention of you there."
	case erasure.NoID:
		return "We had no customer number for you, so we could not look for records that are filed under such a number alone."
	case erasure.IDOnly:
		return "We searched by your customer number alone, so mentions of your name may remain."
	case erasure.Unmapped:
		return "For some of our records we could not tell whose they are. We searched them for your details and your words, and one of yours that has neither may remain."
	case erasure.OpaqueCache:
		return "Temporary copies that do not name you may remain until they expire."
	case erasure.Unverified:
		return "We could not check for ourselves what was reported to us from outside our systems."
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
	parts := []string{l.Title, l.Date}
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
<p>{{.Date}}</p>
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
