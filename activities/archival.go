package activities

import (
	"context"
	"errors"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"

	"unrecall/adapters"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
)

// archived returns a receipt exception if the namespace may archive histories, since a request typed into Temporal
// would stay in the archive.
func archived(ctx context.Context, service workflowservice.WorkflowServiceClient, namespace, run string) ([]erasure.Exception, error) {
	answer, err := service.DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: namespace})
	if _, denied := errors.AsType[*serviceerror.PermissionDenied](err); err != nil && !denied {
		return nil, adapters.Faultf(adapters.Unreachable, err, "Temporal did not say whether the namespace archives histories")
	}
	if err == nil && answer.GetConfig().GetHistoryArchivalState() != enums.ARCHIVAL_STATE_ENABLED {
		return nil, nil
	}
	return []erasure.Exception{receipt.TypedArchived(run)}, nil
}
