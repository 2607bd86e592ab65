package sheet

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"unrecall/internal/erasure"
	"unrecall/internal/text/match"
)

var requestSheet = layout{
	columns: map[string]string{
		"id": "id", "name": "name", "fullname": "name", "kind": "kind", "alias": "aliases", "aliases": "aliases",
		"email": "emails", "emails": "emails", "emailaddress": "emails", "phone": "phones", "phones": "phones", "phonenumber": "phones",
		"conversation": "conversations", "conversations": "conversations",
		"trigger": "trigger", "requestedby": "requested_by", "receivedat": "received_at", "mixed": "mixed", "dryrun": "dry_run", "reference": "reference",
	},
	needs:   "a column id, name or email",
	enough:  func(has func(string) bool) bool { return has("id") || has("name") || has("emails") },
	maxRows: 10_000,
}

var (
	// mangled matches a number that a spreadsheet has reformatted, such as 1.23E+11 or 42.0. Used
	// as an id, it would find nobody or the wrong person.
	mangled = regexp.MustCompile(`^\d([.,]\d+)?[eE]\+\d+$|^\d+[.,]0+$|^\d{1,3}(,\d{3})+$`)
	// otherID matches a heading such as customer_id. If a sheet has one, its id column may be only
	// a row number, which could equal another customer's id.
	otherID = regexp.MustCompile(`(?i:[^a-z]id|(customer|user|account|subject|owner|client|member)id)\W*$|[a-z]I[dD]\W*$`)
	// filler matches what exports write for a missing value, such as NULL or #N/A. Used as a name,
	// it would match other people's records.
	filler = regexp.MustCompile(`^(#[A-Z/0]+[!?]?|(?i:n/a|null|none|unknown)|NA|NaN|\\N|-+)$`)
)

// Request is a row of a sheet of requests.
type Request struct {
	Line int
	erasure.Request
}

// Requests reads and validates a sheet of requests. Empty cells get their values from defaults.
// ignored lists the headings of the columns that were not read.
func Requests(text string, defaults erasure.Request, now time.Time) (requests []Request, ignored []string, err error) {
	byID := map[string]Request{}
	ignored, err = requestSheet.read(text, func(r row) error {
		request, err := r.request(defaults)
		if err != nil {
			return err
		}
		if err := request.Validate(now); err != nil {
			return err
		}
		if first, repeat := byID[request.Subject.ID]; repeat && first.Key() != request.Key() {
			return fmt.Errorf("line %d has the same id with other details; merge the two rows", first.Line)
		} else if !repeat && request.Subject.ID != "" {
			byID[request.Subject.ID] = request
		}
		requests = append(requests, request)
		return nil
	})
	if rival := slices.IndexFunc(ignored, otherID.MatchString); err == nil && rival >= 0 && len(byID) > 0 {
		err = fmt.Errorf("the columns id and %.40q could each be the customer's id; call the customer's id, and remove the other", ignored[rival])
	}
	if err == nil && len(requests) == 0 {
		err = errors.New("there are no rows under the header")
	}
	if err != nil {
		return nil, nil, err
	}
	return requests, ignored, nil
}

func (r row) request(defaults erasure.Request) (Request, error) {
	for _, column := range slices.Sorted(maps.Keys(r.cells)) {
		switch cell := r.cells[column]; {
		case column == "dry_run": // ignoring this column would really erase a row meant as a dry run
			return Request{}, errors.New("dry_run cannot be set by row; remove the column, and use --dry-run")
		case filler.MatchString(cell):
			return Request{}, fmt.Errorf("%s is %q, which stands for no value; leave the cell empty", column, cell)
		case mangled.MatchString(cell) && column != "received_at" && column != "reference":
			return Request{}, fmt.Errorf("%s is %q, a number that a spreadsheet has reformatted; format the column as text, and enter it again", column, cell)
		}
	}
	text := func(cell string) string { return norm.NFC.String(words(cell)) }
	lower := func(column string) string { return strings.ToLower(r.cells[column]) }
	request := defaults
	request.Subject = match.Party{
		ID: r.cells["id"], Name: text(r.cells["name"]),
		Kind:    cmp.Or(strings.Replace(lower("kind"), "organisation", match.Organization, 1), defaults.Subject.Kind),
		Aliases: list(r.cells["aliases"], ";|\n", text), Emails: list(r.cells["emails"], ";|\n,", text),
		Phones: list(r.cells["phones"], ";|\n,", words), Conversations: list(r.cells["conversations"], ";|\n", strings.TrimSpace),
	}
	request.Trigger = cmp.Or(lower("trigger"), defaults.Trigger)
	request.RequestedBy = cmp.Or(text(r.cells["requested_by"]), defaults.RequestedBy)
	request.Mixed = cmp.Or(erasure.Decision(strings.Replace(lower("mixed"), "anonymise", string(erasure.Anonymize), 1)), defaults.Mixed)
	request.Reference = cmp.Or(r.cells["reference"], defaults.Reference)
	received, err := r.date("received_at")
	request.ReceivedAt = cmp.Or(received, defaults.ReceivedAt)
	return Request{r.line, request}, err
}

// list splits a cell into its values, sorted and without duplicates.
func list(cell, separators string, tidy func(string) string) (values []string) {
	for value := range strings.FieldsFuncSeq(cell, func(c rune) bool { return strings.ContainsRune(separators, c) }) {
		if value = tidy(value); value != "" {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// Key identifies the request in a row. It does not depend on the row's position, the file's format,
// or who runs the command. It is personal data.
func (r Request) Key() string {
	s := r.Subject
	lower := func(values ...string) []string {
		return list(strings.Join(values, "\n"), "\n", strings.ToLower)
	}
	day := r.ReceivedAt[:min(len(r.ReceivedAt), len(time.DateOnly))]
	key, _ := json.Marshal([]any{"sheet", s.ID, s.Kind, lower(s.Name), lower(s.Aliases...), lower(s.Emails...), s.Phones, s.Conversations, r.Trigger, day}) // strings always encode
	return string(key)
}
