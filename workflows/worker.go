package workflows

import (
	"runtime"
	"sync"
	"time"

	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/worker"

	"unrecall/activities"
)

// NewWorker returns a worker that runs ErasureWorkflow and its activities on the configured task queue.
func NewWorker(a *activities.Activities) worker.Worker {
	own := activities.OwnQueue(a.Config.TaskQueue)
	options := worker.Options{
		Identity:                     own,
		Interceptors:                 []interceptor.WorkerInterceptor{activities.Interceptor()},
		MaxHeartbeatThrottleInterval: activities.HeartbeatEvery, // this is also the timeout of one heartbeat call
		// If a worker dies, its cases move to another worker after this long.
		StickyScheduleToStartTimeout: 2 * time.Second,
		// On shutdown, activities get this long to finish. Unfinished ones are resumed by another worker.
		WorkerStopTimeout: 10 * time.Second,
		// A small case does most of its work in local activities. With more tasks at once, those would time out.
		MaxConcurrentWorkflowTaskExecutionSize: 12 * runtime.GOMAXPROCS(0),
		// The default is too short for a busy machine, where it reports false deadlocks.
		DeadlockDetectionTimeout: 8 * time.Second,
	}
	w := pair{Worker: worker.New(a.Temporal, a.Config.TaskQueue, options)}
	w.RegisterWorkflow(ErasureWorkflow)
	w.RegisterWorkflow(RecheckWorkflow)
	w.RegisterWorkflow(ExpireWorkflow)
	w.RegisterWorkflow(PurgeWorkflow)
	w.RegisterWorkflow(WebhookWorkflow)
	w.RegisterActivity(a)
	options.DisableWorkflowWorker = true
	w.own = worker.New(a.Temporal, own, options)
	w.own.RegisterActivity(a)
	return w
}

// pair is two Temporal workers: one on the common task queue, and one on this process's own queue.
type pair struct {
	worker.Worker
	own worker.Worker
}

func (p pair) Start() error {
	if err := p.own.Start(); err != nil {
		return err
	}
	return p.Worker.Start()
}

func (p pair) Run(interrupt <-chan any) error {
	defer p.own.Stop()
	if err := p.own.Start(); err != nil {
		return err
	}
	stop, ended := make(chan any), make(chan struct{})
	defer close(ended)
	go func() {
		select {
		case <-interrupt:
			close(stop)
			p.own.Stop()
		case <-ended:
		}
	}()
	return p.Worker.Run(stop)
}

func (p pair) Stop() {
	var stopping sync.WaitGroup
	stopping.Go(p.own.Stop)
	p.Worker.Stop()
	stopping.Wait()
}
