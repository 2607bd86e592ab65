package cases

import (
	"context"
	"fmt"

	"go.temporal.io/sdk/converter"

	"unrecall/internal/erasure"
	"unrecall/internal/progress"
)

// mostShown is how many running activities get a line in the progress.
const mostShown = 3

// WithProgress fills in Status.Progress for a running case, for example "40 of 100 done". Progress
// is only informative, so errors are ignored.
func (s *Service) WithProgress(ctx context.Context, status erasure.Status) erasure.Status {
	if status.State != erasure.Running {
		return status
	}
	if c, err := s.open(ctx, status.Case); err == nil {
		switch p, err := c.Progress(ctx, status.Step == "delete"); {
		case err != nil:
		case status.Step == "delete":
			status.Progress = []string{fmt.Sprintf("%d of %d done", p.Done, p.Done+p.Ready)}
		case p.Searched > 0 && status.Step != "review":
			status.Progress = []string{fmt.Sprintf("%d records read", p.Searched)}
		}
	}
	description, err := s.Temporal.DescribeWorkflow(ctx, status.Case, "")
	if err != nil {
		return status
	}
	for _, activity := range description.RawResponse.GetPendingActivities() {
		var count progress.Count
		err := converter.GetDefaultDataConverter().FromPayloads(activity.GetHeartbeatDetails(), &count)
		if err == nil && count.Doing != "" && len(status.Progress) <= mostShown {
			status.Progress = append(status.Progress, count.String())
		}
	}
	return status
}
