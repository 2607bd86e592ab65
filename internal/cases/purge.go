package cases

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/purge"
)

// Purge runs a purge, and returns its report with the paths of any files that still hold erased
// bytes. If the same purge is already running, Purge waits for its result.
func (s *Service) Purge(ctx context.Context, request erasure.PurgeRequest) (report erasure.Purge, err error) {
	if _, err := purge.Choose(s.Config, request); err != nil {
		return report, Invalid(err)
	}
	starting, cancel := context.WithTimeout(ctx, temporalTimeout)
	defer cancel()
	run, err := s.Temporal.ExecuteWorkflow(starting, client.StartWorkflowOptions{
		ID: s.purgeID(request), TaskQueue: s.Config.TaskQueue, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	}, erasure.PurgeWorkflow, request)
	if err == nil {
		err = run.Get(ctx, &report)
	}
	if failure, failed := errors.AsType[*temporal.ApplicationError](err); failed {
		return report, errors.New(failure.Message())
	} else if err != nil {
		return report, s.temporalError(err)
	}
	return report, purge.AddPaths(ctx, s.Casefile, &report)
}

// SchedulePurge sets up, changes or, for an interval of zero, removes the Temporal Schedule for a purge. It returns the schedule's id.
func (s *Service) SchedulePurge(ctx context.Context, request erasure.PurgeRequest, every time.Duration) (string, error) {
	if _, err := purge.Choose(s.Config, request); err != nil && every != 0 {
		return "", Invalid(err)
	} else if request.DryRun {
		return "", invalidf("a dry run cannot be scheduled; leave out --dry-run or --every")
	}
	return s.schedule(ctx, s.purgeID(request), every, erasure.PurgeWorkflow, request)
}

func (s *Service) purgeID(request erasure.PurgeRequest) string {
	parts := append([]string{"purge", s.Config.TaskQueue}, slices.Compact(slices.Sorted(slices.Values(request.Destinations)))...)
	if request.DryRun {
		parts[0] = "plan-purge"
	}
	return strings.Join(parts, "-")
}

// purges returns, for each destination, when a purge confirmed that the case's erased bytes had
// left the store's files. It also returns the audit log entries of those purges.
func (s *Service) purges(ctx context.Context, c *casefile.Case) (gone map[string]time.Time, entries [][]byte, err error) {
	found, err := c.Purged(ctx)
	gone = map[string]time.Time{}
	for _, in := range found {
		if in.GoneIn == "" {
			continue
		}
		var report erasure.Purge
		entry, err := s.Log.Entry(ctx, in.GoneIn)
		if err == nil {
			err = json.Unmarshal(entry, &report)
		}
		if err != nil {
			return nil, nil, err
		}
		if slices.ContainsFunc(report.Destinations, func(d erasure.Purged) bool { return d.Name == in.Destination && slices.Contains(d.Gone, c.ID) }) {
			gone[in.Destination], entries = report.At, append(entries, entry)
		}
	}
	slices.SortFunc(entries, bytes.Compare)
	return gone, slices.CompactFunc(entries, bytes.Equal), err
}
