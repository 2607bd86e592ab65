package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
	"unrecall/internal/text/match"
)

type eraseOptions struct {
	request         erasure.Request
	ids             []string
	subjectFile     string
	sheetFile       string
	detach, restart bool
}

func newEraseCommand(a *app) *cobra.Command {
	var o eraseOptions
	cmd := &cobra.Command{
		Use:   "erase (--subject FILE | --from FILE | --id ID --name NAME …) --trigger T --requested-by WHO",
		Short: "Start a case, and follow it until it closes or needs a person",
		Example: `  starter erase --id cus_42 --trigger gdpr --requested-by dpo@example.com --dry-run
  starter erase --name "Acme Corp" --kind organization --alias Acme --trigger business --requested-by support
  starter erase --from requests.csv --trigger gdpr --requested-by dpo@example.com`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, a) },
	}
	f, subject := cmd.Flags(), &o.request.Subject
	f.SortFlags = false
	f.StringVar(&o.subjectFile, "subject", "", "the subject as JSON in `FILE`, or - for standard input; this keeps it out of the shell's history")
	f.StringVar(&o.sheetFile, "from", "", "a CSV `FILE` with a subject in each row, or - for standard input; running it again starts no duplicates")
	f.StringArrayVar(&o.ids, "id", nil, "the subject's `ID`, as owner fields hold it; repeatable (default: found by the e-mail or phone)")
	f.StringVar(&subject.Name, "name", "", "the subject's full name")
	f.StringVar(&subject.Kind, "kind", "", "person or organization (default: as the directory says, or person)")
	f.StringArrayVar(&subject.Aliases, "alias", nil, "another `NAME` of the subject; repeatable")
	f.StringArrayVar(&subject.Emails, "email", nil, "an e-mail `ADDRESS`; repeatable")
	f.StringArrayVar(&subject.Phones, "phone", nil, "a phone `NUMBER`; repeatable")
	f.StringArrayVar(&subject.Conversations, "conversation", nil, "the `ID` of one of the subject's conversations, to go with the account; repeatable. For that chat alone, use starter forget")
	f.StringVar(&o.request.Trigger, "trigger", "", "gdpr, ccpa or business")
	f.StringVar(&o.request.RequestedBy, "requested-by", "", "`WHO` asked, for the receipt")
	f.StringVar(&o.request.ReceivedAt, "received-at", "", "the `DATE` of the request, from which the due date runs (default: now)")
	f.StringVar(&o.request.Reference, "reference", "", "your own `TICKET` number, by which the case can be found; it must not match the subject")
	f.StringVar((*string)(&o.request.Mixed), "mixed", "", "what mixed items get: review (default), delete, redact or anonymize")
	f.StringVar((*string)(&o.request.Echoes), "echoes", "", "what others' repetitions of the subject's words get: review, redact or keep (default: review, or redact with a --mixed policy)")
	f.BoolVar(&o.request.AcceptRisk, "accept-risk", false, "allow --mixed anonymize under gdpr or ccpa")
	f.BoolVar(&o.request.ReviewCommon, "review-common", false, "review possible matches however common they are, in place of passing them over")
	f.BoolVar(&o.request.DryRun, "dry-run", false, "find and classify, and change nothing")
	f.BoolVar(&o.detach, "detach", false, "return as soon as the case has started")
	f.BoolVar(&o.restart, "restart", false, "with --from, start a new case for each row whose last one was cancelled or refused")
	for _, flag := range []string{"subject", "id", "name", "alias", "email", "phone", "conversation"} {
		cmd.MarkFlagsMutuallyExclusive("from", flag)
	}
	for _, flag := range []string{"id", "name", "kind", "alias", "email", "phone", "conversation"} {
		cmd.MarkFlagsMutuallyExclusive("subject", flag)
	}
	offer(cmd, "trigger", erasure.GDPR, erasure.CCPA, erasure.Business)
	offer(cmd, "kind", "person", "organization")
	offer(cmd, "mixed", "review", "delete", "redact", "anonymize")
	offer(cmd, "echoes", "review", "redact", "keep")
	return cmd
}

// offer gives a flag's values to shell completion.
func offer(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

func (o *eraseOptions) run(cmd *cobra.Command, a *app) error {
	if cmd.Flags().Changed("from") {
		return o.runSheet(cmd, a)
	}
	if o.restart {
		return badInput(errors.New("--restart goes with --from"))
	}
	ids, err := erasure.TypedIDs(o.ids)
	if err != nil {
		return badInput(fmt.Errorf("--id: %w", err))
	}
	if len(ids) > 0 {
		o.request.Subject.ID, o.request.Subject.IDs = ids[0], ids[1:]
	}
	if o.subjectFile != "" {
		text, err := readInput(cmd, o.subjectFile, erasure.MaxInput)
		if err == nil {
			err = decodeSubject(text, &o.request.Subject)
		}
		if err != nil {
			return badInput(fmt.Errorf("--subject: %w", err))
		}
	}
	return a.start(cmd, o.request, o.detach)
}

// start files a request. Unless detach is set, it waits until the case closes or needs a person.
func (a *app) start(cmd *cobra.Command, request erasure.Request, detach bool) error {
	if err := request.Validate(time.Now()); err != nil {
		return badInput(err)
	}
	service, err := a.cases()
	if err != nil {
		return err
	}
	if request.Scope == nil {
		warnOfExceptions(cmd, service)
	}

	status, _, err := service.Start(cmd.Context(), request, cases.Origin{Zone: time.Local})
	if err != nil {
		return err
	}
	return a.started(cmd, service, status, detach)
}

func (a *app) started(cmd *cobra.Command, service *cases.Service, status erasure.Status, detach bool) error {
	if status.RequestID() != status.Case {
		cmd.PrintErrf("This takes up the open request that began as case %s.\n", status.Request)
	}
	if detach {
		return a.show(cmd, status)
	}
	cmd.PrintErrf("Started case %s.\n", status.Case)
	return a.follow(cmd, service, status.Case)
}

// decodeSubject parses the subject's JSON file. For a syntax error it reports only the line number,
// because the parser's own message would quote personal data from the file.
func decodeSubject(text []byte, subject *match.Party) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return errors.New("the file is empty")
	}
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(any))); ok {
		return fmt.Errorf("line %d is not valid JSON; write one object, with no comments, code fence or trailing comma",
			1+bytes.Count(text[:max(bad.Offset-1, 0)], []byte("\n")))
	}
	return erasure.Decode(text, subject)
}

func warnOfExceptions(cmd *cobra.Command, service *cases.Service) {
	var known strings.Builder
	writeExceptions(&known, "Known exceptions, which this will not erase", receipt.Known(service.Config, time.Time{}))
	cmd.PrintErr(strings.TrimPrefix(known.String(), "\n"))
}

// readInput reads a text file, or standard input if the path is "-". It fails if there are more
// than limit bytes. Each of checks wraps the reader, and can reject the input while it is read.
func readInput(cmd *cobra.Command, path string, limit int, checks ...func(io.Reader) io.Reader) ([]byte, error) {
	source := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }() // the file was only read
		source = file
	}
	source = transform.NewReader(source, unicode.BOMOverride(transform.Nop))
	for _, check := range checks {
		source = check(source)
	}
	text, err := io.ReadAll(io.LimitReader(source, int64(limit)+1))
	if err == nil && len(text) > limit {
		return nil, fmt.Errorf("the file is over %d bytes", limit)
	}
	return text, err
}
