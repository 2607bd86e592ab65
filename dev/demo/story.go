package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/term"

	"unrecall/dev/sampleapp"
	"unrecall/internal/erasure"
)

const (
	question = "Who renewed in March, and how do they want to be invoiced?"
	redacted = "[removed] and Beta Inc both renewed in March. Invoices go out on Mondays."
	// needsPerson is the starter's exit code for a case that waits.
	needsPerson = 3
)

var caseID = regexp.MustCompile(erasure.CasePrefix + `[a-z0-9]+`)

// story is what the demo shows. It checks each thing that it claims.
type story struct {
	*stage
	// watched is true if a person is at a terminal.
	watched bool
	id      string
}

func newStory(s *stage) *story {
	return &story{stage: s, watched: term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))}
}

func (s *story) tell(ctx context.Context) error {
	fmt.Println("\nA sample memory app keeps its customers' memories in Postgres, Weaviate, Neo4j and Redis.")
	fmt.Println("Its data is invented, and its embedder is a simple local one, not a real model.")
	for i, chapter := range []struct {
		title string
		show  func(context.Context) error
	}{
		{"The app remembers Acme Corp", s.before},
		{"Acme asks to be erased", s.erase},
		{"One memory is also Beta Inc's, so a person decides", s.review},
		{"Acme is gone, and Beta is intact", s.after},
		{"The receipt, and the letter to the customer", s.receipt},
		{"Beta Inc deletes one message, and keeps the rest", s.forget},
		{"The drill: store a canary through the app, erase it, and try to get it back", s.drill},
		{"The signed evidence, checked", s.evidence},
	} {
		s.heading(fmt.Sprintf("%d. %s", i+1, chapter.title))
		if err := chapter.show(ctx); err != nil {
			return err
		}
	}
	if s.watched {
		if err := s.handOver(ctx); err != nil {
			return err
		}
	}
	s.farewell(ctx)
	return nil
}

// handOver leaves a second case waiting, for the person to review on the page.
func (s *story) handOver(ctx context.Context) error {
	s.heading("Your turn: Tobin Okwuosa asks to be erased")
	for _, memory := range []string{
		"Tobin Okwuosa and Beta Inc share a stand at the spring fair. Tobin Okwuosa has a bad knee. The stand needs a ramp.",
		"Mr Okwuosa from the bakery delivers on Fridays.",
	} {
		if _, err := s.app.Ingest(ctx, sampleapp.Beta, memory); err != nil {
			return err
		}
	}
	out, err := s.starter(ctx, needsPerson, "erase", "--name", "Tobin Okwuosa", "--trigger", "gdpr", "--requested-by", "dpo@example.com")
	s.id = caseID.FindString(out)
	return err
}

func (s *story) before(ctx context.Context) error {
	acme, beta, err := s.recallBoth(ctx)
	if err == nil && (!strings.Contains(acme, "Maria Santos") || !strings.Contains(beta, sampleapp.SharedMemory)) {
		return errors.New("the sample app does not recall what it was given")
	}
	return err
}

func (s *story) erase(ctx context.Context) error {
	out, err := s.starter(ctx, needsPerson, "erase", "--id", sampleapp.Acme, "--trigger", "gdpr", "--requested-by", "dpo@example.com")
	s.id = caseID.FindString(out)
	return err
}

func (s *story) review(ctx context.Context) error {
	if _, err := s.starter(ctx, 0, "items", s.id, "--pending"); err != nil {
		return err
	}
	if _, err := s.starter(ctx, 0, "review", s.id, "--decision", "redact", "--all", "mixed", "--reviewer", "support-lead"); err != nil {
		return err
	}
	fmt.Println()
	_, err := s.starter(ctx, 0, "status", s.id, "--wait")
	return err
}

func (s *story) after(ctx context.Context) error {
	acme, beta, err := s.recallBoth(ctx)
	switch {
	case err != nil:
		return err
	case acme != "" || strings.Contains(beta, "Acme"):
		return errors.New("the app still recalls Acme")
	case !strings.Contains(beta, redacted) || !strings.Contains(beta, "annual plan") || !strings.Contains(beta, "Jonas Lindqvist works at"):
		return errors.New("the app has lost something of Beta's")
	}
	return nil
}

func (s *story) receipt(ctx context.Context) error {
	if _, err := s.starter(ctx, 0, "receipt", s.id); err != nil {
		return err
	}
	fmt.Println()
	_, err := s.starter(ctx, 0, "letter", s.id)
	return err
}

func (s *story) forget(ctx context.Context) error {
	const said, asked = "We are opening a warehouse in Zeebrugge.", "What are our plans?"
	ask := func(conversation string) (string, error) {
		answer, err := s.app.Chat(ctx, sampleapp.Beta, conversation, asked)
		fmt.Printf("In a new conversation, Beta Inc asks: %s\n  %s\n\n", asked, answer)
		return answer, err
	}
	key, err := s.app.Ingest(ctx, sampleapp.Beta, said)
	if err != nil {
		return err
	}
	fmt.Printf("Beta Inc tells the app: %s\n", said)
	before, err := ask("th-2001")
	if err != nil {
		return err
	}
	if _, err := s.starter(ctx, 0, "forget", "--in", "app/public.memories", "--key", key, "--requested-by", "web-app"); err != nil {
		return err
	}
	fmt.Println()
	after, err := ask("th-2002")
	if err == nil && (!strings.Contains(before, said) || strings.Contains(after, "Zeebrugge") || !strings.Contains(after, "annual plan")) {
		return errors.New("the app has not forgotten that one message alone")
	}
	return err
}

func (s *story) drill(ctx context.Context) error {
	_, err := s.starter(ctx, 0, "drill")
	return err
}

func (s *story) evidence(ctx context.Context) error {
	if _, err := s.starter(ctx, 0, "evidence", s.id, "--out", s.path("evidence")); err != nil {
		return err
	}
	fmt.Println()
	_, err := s.starter(ctx, 0, "check", s.path("evidence"))
	return err
}

func (s *story) farewell(ctx context.Context) {
	s.heading("Look around")
	fmt.Printf("Temporal UI   %s/namespaces/default/workflows/%s\n", s.env["TEMPORAL_UI_URL"], s.id)
	fmt.Printf("Review page   %s\n", erasure.Page("http://"+s.env["UNRECALL_LISTEN"], s.id))
	fmt.Printf("Its token     %s\n", s.token)
	fmt.Printf("The config    %s\n", s.path("unrecall.yaml"))
	fmt.Printf("\nTo go on by hand, in any shell in this directory:\n  . %s\n", s.path("env.sh"))
	starter := filepath.Join(s.bin, "starter")
	fmt.Printf("  %s status\n  %[1]s erase --name \"Jonas Lindqvist\" --trigger ccpa --requested-by support\n", starter)
	if s.watched {
		fmt.Println("\nA case waits for you on the review page: sign in there with the token. The worker, the page and the app run until Ctrl-C.")
		<-ctx.Done()
	}
	fmt.Printf("\nThe demo now stops its worker and the app. The page and new cases need them, so to start them again:\n")
	fmt.Printf("  . %s\n  go run ./dev/sampleapp/cmd -env %s -port %d serve &\n  %s &\n", s.path("env.sh"), s.envFile, s.appPort, filepath.Join(s.bin, "worker"))
	fmt.Println("`make down` stops the five servers.")
}

func (s *story) heading(title string) {
	if s.watched {
		fmt.Printf("\n\x1b[1m== %s\x1b[0m\n\n", title)
	} else {
		fmt.Printf("\n== %s\n\n", title)
	}
}

func (s *story) recallBoth(ctx context.Context) (acme, beta string, err error) {
	fmt.Printf("Each customer asks the app: %s\n", question)
	if acme, err = s.recall(ctx, "Acme Corp", sampleapp.Acme); err == nil {
		beta, err = s.recall(ctx, "Beta Inc", sampleapp.Beta)
	}
	return acme, beta, err
}

func (s *story) recall(ctx context.Context, who, user string) (recalled string, err error) {
	hits, err := s.app.Recall(ctx, user, question)
	if err != nil {
		return "", err
	}
	fmt.Printf("\nFor %s (%s), it recalls:\n", who, user)
	if len(hits) == 0 {
		fmt.Println("  nothing")
	}
	for _, hit := range hits {
		fmt.Printf("  %-8s %s\n", hit.From, hit.Text)
		recalled += hit.Text + "\n"
	}
	return recalled, nil
}

// starter shows a command and runs it. It returns what that printed, and an error for any other exit code than want.
func (s *story) starter(ctx context.Context, want int, args ...string) (string, error) {
	fmt.Println("$ starter", strings.Join(args, " "))
	var out bytes.Buffer
	cmd := s.command(ctx, "starter", args...)
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&out, os.Stdout), os.Stdout
	if err := cmd.Run(); cmd.ProcessState == nil {
		return "", err
	}
	if code := cmd.ProcessState.ExitCode(); code != want {
		return "", fmt.Errorf("starter %s exited %d, not %d; the worker's log is %s", args[0], code, want, s.path("worker.log"))
	}
	return out.String(), nil
}
