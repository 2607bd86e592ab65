package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"unrecall/internal/erasure"
)

type forgetOptions struct {
	request      erasure.Request
	scope        erasure.Scope
	in, textFile string
	keys         []string
	detach       bool
}

func newForgetCommand(a *app) *cobra.Command {
	var o forgetOptions
	cmd := &cobra.Command{
		Use:   "forget (--in COLLECTION --key KEY | --conversation ID | --id OWNER --topic WORDS)",
		Short: "Forget one message, one chat or one topic, and keep the account",
		Example: `  starter forget --in app/public.messages --key 42
  starter forget --in app/public.messages --key 42 --id u_1001 --text-file said.txt
  starter forget --conversation chat_7
  starter forget --id u_1001 --topic "my divorce" --dry-run`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, a) },
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&o.in, "in", "", "the `COLLECTION` of the records, as destination/name")
	f.StringArrayVar(&o.keys, "key", nil, "a record's `KEY`; repeatable")
	f.StringVar(&o.textFile, "text-file", "", "a `FILE` with what the record said, if the app has deleted it already; - for standard input")
	f.StringArrayVar(&o.scope.Conversations, "conversation", nil, "the `ID` of a conversation; repeatable")
	f.StringVar(&o.scope.Topic, "topic", "", "the `WORDS` of a topic, which the owner's records are to lose")
	f.StringVar(&o.request.Subject.ID, "id", "", "the `OWNER`; what is someone else's is refused")
	f.StringVar((*string)(&o.request.Echoes), "echoes", "", "what other people's repetitions in a shared conversation get: redact (default), review or keep")
	f.StringVar(&o.request.Trigger, "trigger", erasure.Business, "gdpr, ccpa or business")
	f.StringVar(&o.request.ReceivedAt, "received-at", "", "the `DATE` of the request, from which a due date runs (default: now)")
	f.StringVar(&o.request.Reference, "reference", "", "your own `TICKET` number, by which the case can be found")
	scopedFlags(cmd, &o.request, &o.detach)
	cmd.MarkFlagsRequiredTogether("in", "key")
	offer(cmd, "trigger", erasure.GDPR, erasure.CCPA, erasure.Business)
	offer(cmd, "echoes", "review", "redact", "keep")
	return cmd
}

func scopedFlags(cmd *cobra.Command, request *erasure.Request, detach *bool) {
	cmd.Flags().StringVar(&request.RequestedBy, "requested-by", cmp.Or(userName(), "starter"), "`WHO` asked, for the receipt")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "find and classify, and change nothing")
	cmd.Flags().BoolVar(detach, "detach", false, "return as soon as the case has started")
}

func (o *forgetOptions) run(cmd *cobra.Command, a *app) error {
	if cmd.Flags().Changed("id") && o.request.Subject.ID == "" {
		return badInput(errors.New("--id is empty; give the owner, or leave it out"))
	}
	for _, key := range o.keys {
		o.scope.Records = append(o.scope.Records, erasure.Named{In: o.in, Key: key})
	}
	if cmd.Flags().Changed("text-file") {
		if len(o.keys) != 1 {
			return badInput(errors.New("--text-file has the text of one record, so it goes with one --key"))
		}
		text, err := readInput(cmd, o.textFile, erasure.MaxInput)
		if err != nil {
			return badInput(fmt.Errorf("--text-file: %w", err))
		}
		o.scope.Records[0].Text = string(text)
	}
	o.request.Scope = &o.scope
	return a.start(cmd, o.request, o.detach)
}

func newExpireCommand(a *app) *cobra.Command {
	request := erasure.Request{Scope: &erasure.Scope{Expired: true}, Trigger: erasure.Business}
	var every time.Duration
	var detach bool
	cmd := &cobra.Command{
		Use:   "expire",
		Short: "Delete the records that are past their collection's `expire`, and what derives from them",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("every") {
				return a.start(cmd, request, detach)
			}
			service, err := a.cases()
			if err != nil {
				return err
			}
			name, err := service.ScheduleExpiry(cmd.Context(), every)
			return a.showSchedule(cmd, name, "expires records", every, err)
		},
	}
	cmd.Flags().DurationVar(&every, "every", 0, "set up a Temporal Schedule with this interval, such as 24h, in place of a run now; 0 removes it")
	scopedFlags(cmd, &request, &detach)
	cmd.MarkFlagsMutuallyExclusive("every", "dry-run")
	return cmd
}
