package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"unrecall/internal/plan/finding"
	"unrecall/internal/text/lang"
	"unrecall/internal/text/match"
	"unrecall/internal/text/redact"
)

// maxMatchLine is the longest line that match reads, in bytes.
const maxMatchLine = 64 << 20

type matchOptions struct {
	languages *lang.Set
	subject   match.Party
	others    []string
	anonymize bool
	own       bool
}

type matchRequest struct {
	Subject match.Party   `json:"subject"`
	Others  []match.Party `json:"others"`
	Texts   []string      `json:"texts"`
	Trigger string        `json:"trigger"`
}

type matchResult struct {
	Class    string   `json:"class"`
	Spans    [][2]int `json:"spans"`
	Redacted string   `json:"redacted"`
	Why      []string `json:"why,omitempty"`
	Others   []string `json:"others,omitempty"`
	// Unreadable is true if some of the text could not be decoded.
	Unreadable bool `json:"unreadable,omitempty"`
	// Refused says why the text cannot be redacted.
	Refused string `json:"refused,omitempty"`
}

type matchAnswer struct {
	Results []matchResult `json:"results"`
}

func newMatchCommand(a *app) *cobra.Command {
	var o matchOptions
	var files []string
	cmd := &cobra.Command{
		Use:   "match [TEXT...]",
		Short: "Try the matcher on some text, with no server",
		Long: `With --name, --id or --email, match shows what an erasure would find in each TEXT, or in each
line of standard input, and what redaction would leave.

Without them it reads JSON lines, and answers each with one:

  {"subject": {"name": "Acme Corp"}, "others": [], "texts": ["Acme Corp pays late."], "trigger": "gdpr"}
  {"results": [{"class": "sole", "spans": [[0, 9]], "redacted": ""}]}`,
		Example: `  starter match --name "Acme Corp" --kind organization "Acme Corp and Beta Inc both renewed."`,
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, path := range files {
				added, err := lang.Load(path)
				if err != nil {
					return badInput(fmt.Errorf("%s: %w", path, err))
				}
				o.languages = cmp.Or(o.languages, lang.BuiltIn()).With(added)
			}
			if len(args) > 0 || slices.ContainsFunc([]string{"id", "name", "kind", "alias", "email", "phone", "other"}, cmd.Flags().Changed) {
				return o.matchTexts(cmd, args, a.json)
			}
			return o.matchRequests(cmd)
		},
	}
	f := cmd.Flags()
	f.StringArrayVar(&o.subject.IDs, "id", nil, "the subject's `ID`; may be repeated")
	f.StringVar(&o.subject.Name, "name", "", "the subject's full `NAME`")
	f.StringVar(&o.subject.Kind, "kind", "", "`KIND` of subject: person (the default) or organization")
	f.StringArrayVar(&o.subject.Aliases, "alias", nil, "another `NAME` of the subject; may be repeated")
	f.StringArrayVar(&o.subject.Emails, "email", nil, "the subject's e-mail `ADDRESS`; may be repeated")
	f.StringArrayVar(&o.subject.Phones, "phone", nil, "the subject's phone `NUMBER`; may be repeated")
	f.StringArrayVar(&o.others, "other", nil, "the `NAME` of another customer; may be repeated")
	f.StringArrayVar(&files, "language", nil, "a further language `FILE`; may be repeated")
	f.BoolVar(&o.anonymize, "anonymize", false, "anonymize instead of redacting")
	f.BoolVar(&o.own, "own", false, "take each text for a record of the subject's own")
	return cmd
}

func (o matchOptions) matchRequests(cmd *cobra.Command) error {
	return eachMatchLine(cmd.InOrStdin(), func(n int, line []byte) error {
		req, err := parseMatchRequest(line)
		if err != nil {
			return badInput(fmt.Errorf("line %d: %w", n, err))
		}
		// An invalid name or alias only gets a warning, so the batch goes on. match.New ignores
		// such terms.
		if err := req.Subject.Validate(); err != nil {
			cmd.PrintErrf("starter: line %d: erase would refuse this subject: %v\n", n, err)
		}
		return json.NewEncoder(cmd.OutOrStdout()).Encode(o.answer(match.New(req.Subject, req.Others).WithLanguages(o.languages), req.Texts))
	})
}

func parseMatchRequest(line []byte) (req matchRequest, err error) {
	dec := json.NewDecoder(bytes.NewReader(line))
	dec.DisallowUnknownFields()
	if err := dec.Decode(&req); err != nil {
		return req, fmt.Errorf("%w; give one JSON request a line, or plain text with --name", err)
	}
	if len(bytes.TrimSpace(line[dec.InputOffset():])) > 0 {
		return req, errors.New("more follows the request; give one a line")
	}
	if !slices.Contains([]string{"", "gdpr", "ccpa", "business"}, req.Trigger) {
		return req, errors.New("trigger: unknown; use gdpr, ccpa or business")
	}
	s := req.Subject
	nameless := !strings.ContainsFunc(s.Name, unicode.IsLetter) && len(match.Terms(s)) == 0
	if nameless || !slices.Contains([]string{"", match.Person, match.Organization}, s.Kind) {
		return req, fmt.Errorf("subject: %w", s.Validate())
	}
	return req, nil
}

// eachMatchLine calls visit with the number and the content of each line that is not blank.
func eachMatchLine(r io.Reader, visit func(n int, line []byte) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxMatchLine)
	n := 1
	for ; lines.Scan(); n++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		if err := visit(n, lines.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return badInput(fmt.Errorf("line %d: longer than %d MiB; split it", n, maxMatchLine>>20))
	}
	return lines.Err()
}

func (o matchOptions) answer(m *match.Matcher, texts []string) matchAnswer {
	results := make([]matchResult, len(texts))
	for i, text := range texts {
		results[i] = o.result(m, text)
	}
	return matchAnswer{results}
}

func (o matchOptions) result(m *match.Matcher, text string) matchResult {
	reading := redact.Read(m, []byte(text))
	r := matchResult{Class: reading.Class(), Spans: [][2]int{}, Redacted: text, Unreadable: reading.Unreadable}
	if r.Class == "none" && !o.own {
		return r
	}
	if r.Why, r.Others = reading.Why, reading.Others; reading.Unread {
		r.Why = append(r.Why, finding.Unread.Codes()...)
	}
	for _, s := range m.Find(text) {
		r.Spans = append(r.Spans, [2]int{s.Start, s.End})
	}
	redacted, err := redact.Value(m, []byte(text), redact.Options{Anonymize: o.anonymize, Own: o.own})
	if r.Redacted = string(redacted); err != nil {
		r.Refused = err.Error()
	}
	return r
}

func (o matchOptions) matchTexts(cmd *cobra.Command, texts []string, asJSON bool) error {
	if err := o.subject.Validate(); err != nil {
		return badInput(fmt.Errorf("subject: %w", err))
	}
	others := make([]match.Party, len(o.others))
	for i, name := range o.others {
		others[i].Name = name
	}
	m := match.New(o.subject, others).WithLanguages(o.languages)
	if len(texts) == 0 {
		err := eachMatchLine(cmd.InOrStdin(), func(_ int, line []byte) error {
			if asJSON {
				texts = append(texts, string(line))
				return nil
			}
			return o.show(cmd.OutOrStdout(), m, string(line))
		})
		if err != nil {
			return err
		}
	}
	if asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(o.answer(m, texts))
	}
	for _, text := range texts {
		if err := o.show(cmd.OutOrStdout(), m, text); err != nil {
			return err
		}
	}
	return nil
}

// show prints a text with its mentions marked: «certain» and ‹possible›, in colour on a terminal.
func (o matchOptions) show(w io.Writer, m *match.Matcher, text string) error {
	marks := map[bool]string{true: "«%s»", false: "‹%s›"}
	if isTerminal(w) && os.Getenv("NO_COLOR") == "" {
		marks = map[bool]string{true: "\x1b[1;31m«%s»\x1b[0m", false: "\x1b[33m‹%s›\x1b[0m"}
	}
	r := o.result(m, text)
	out, at := fmt.Appendf(nil, "%-10s ", r.Class), 0
	for _, s := range m.Find(text) {
		out = fmt.Appendf(out, "%s"+marks[s.Certain], matchPrintable(text[at:s.Start]), matchPrintable(text[s.Start:s.End]))
		at = s.End
	}
	out = fmt.Appendln(out, matchPrintable(text[at:]))
	row := func(name, value string) {
		if value != "" {
			out = fmt.Appendf(out, "  %-8s %s\n", name, matchPrintable(value))
		}
	}
	row("why", strings.Join(r.Why, ", "))
	row("others", strings.Join(r.Others, ", "))
	if r.Unreadable {
		row("note", "some of it could not be read")
	}
	if r.Class != "none" || o.own {
		row("after", cmp.Or(r.Refused, r.Redacted, "(nothing is left)"))
	}
	_, err := w.Write(out)
	return err
}

// matchPrintable replaces control characters, so that a text cannot send escape codes to the
// terminal.
func matchPrintable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}
