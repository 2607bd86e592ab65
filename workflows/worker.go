package workflows

import (
	"time"

	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/worker"

	"unrecall/activities"
)

// NewWorker returns a worker that runs ErasureWorkflow and its activities on the configured task queue.
func NewWorker(a *activities.Activities) worker.Worker {
	w := worker.New(a.Temporal, a.Config.TaskQueue, worker.Options{
		Interceptors:                 []interceptor.WorkerInterceptor{activities.Interceptor()},
		MaxHeartbeatThrottleInterval: activities.HeartbeatEvery,
		// A case moves to another worker this soon after its own has died.
		StickyScheduleToStartTimeout: 2 * time.Second,
		// On shutdown, activities get this long to finish. What does not is resumed by another worker.
		WorkerStopTimeout: 10 * time.Second,
		// A busy machine is no deadlock, and the workflow does no work of its own.
		DeadlockDetectionTimeout: 8 * time.Second,
	})
	w.RegisterWorkflow(ErasureWorkflow)
	w.RegisterWorkflow(RecheckWorkflow)
	w.RegisterActivity(a)
	return w
}
