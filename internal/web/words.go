package web

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"unrecall/internal/erasure"
)

var english = message.NewPrinter(language.English)

// words puts codes into plain English.
var words = map[string]string{
	"trigger gdpr": "GDPR",
	"trigger ccpa": "CCPA",

	"state planned":                "Dry run",
	"state erased_with_exceptions": "Erased, with exceptions",

	"meaning running":                "The case is at work.",
	"meaning awaiting_approval":      "Nothing more is deleted until someone approves the plan.",
	"meaning awaiting_review":        "Some records may also concern someone else. They stay as they are until a reviewer decides.",
	"meaning needs_attention":        "Something keeps failing. The later layers are held back, and it is being retried.",
	"meaning planned":                "A dry run. Nothing was changed.",
	"meaning erased":                 "Verified in every destination, with no exceptions.",
	"meaning erased_with_exceptions": "Verified, but for the exceptions below.",
	"meaning nothing_found":          "Nothing matched. Check the spelling.",
	"meaning incomplete":             "Not erased: something is left, or could not be checked.",
	"meaning cancelled":              "Stopped on request. What had been deleted by then stays deleted.",
	"meaning refused":                "The request was refused. Nothing was changed.",

	"step seal":     "Sealing the request",
	"step identify": "Searching the stores",
	"step classify": "Classifying what was found",
	"step delete":   "Deleting",
	"step review":   "Carrying out decisions",
	"step verify":   "Verifying",
	"step manual":   "Going on after the manual steps",
	"step audit":    "Writing the receipt",
}

// say returns the English words for a code, such as a state. A code that is not in the words table
// is shown with spaces for its underscores.
func say(field string, code any) string {
	text := fmt.Sprint(code)
	return cmp.Or(words[field+" "+text], sentenceCase(strings.ReplaceAll(text, "_", " ")))
}

func sentenceCase(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

func sentence(text string) string { return sentenceCase(strings.TrimSuffix(text, ".")) + "." }

// tone returns the CSS class that colours the state of a case or a destination. Only a verified
// state is "good".
func tone(state any) string {
	switch state {
	case erasure.Erased, erasure.ErasedWithExceptions, erasure.Verified:
		return "good"
	case erasure.AwaitingApproval, erasure.AwaitingReview, erasure.NothingFound:
		return "wait"
	case erasure.NeedsAttention, erasure.Incomplete, erasure.Refused, erasure.Failed, erasure.Skipped, erasure.Inconclusive:
		return "bad"
	}
	return "plain"
}

var (
	listed = regexp.MustCompile(`\b(ids|aliases|emails|phones)\[(\d+)\]`)
	labels = strings.NewReplacer("a hold's review_by", "the review date", "review_by", "the review date", "received_at", "the date received",
		"requested_by", "the requester", `"accept_risk": true (--accept-risk)`, "its risk accepted", "trigger must be gdpr, ccpa or business", "choose the law that applies")
)

// inWords replaces the JSON field names in an error message with the labels that the forms use. For
// example, "emails[0]" becomes "e-mail address 1".
func inWords(message string) string {
	return listed.ReplaceAllStringFunc(labels.Replace(strings.TrimPrefix(message, "subject: ")), func(field string) string {
		parts := listed.FindStringSubmatch(field)
		n, _ := strconv.Atoi(parts[2]) // the pattern matches only digits
		return fmt.Sprintf("%s %d", map[string]string{"ids": "further id", "aliases": "other name", "emails": "e-mail address", "phones": "phone number"}[parts[1]], n+1)
	})
}
