package workflows

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"unrecall/activities"
	"unrecall/internal/erasure"
)

const (
	// heartbeatTimeout is how soon an activity is retried on another worker after its own worker dies.
	heartbeatTimeout = 10 * time.Second
	longestActivity  = 7 * 24 * time.Hour
	quickAttempts    = 3
	// quickWithin is how long a local activity may take. The case answers no query and takes no signal meanwhile.
	quickWithin = 2 * time.Second
	// pickUpWithin is how long a task waits for the worker that it was sent to, before any worker may take it.
	pickUpWithin = 2 * time.Second
	// defaultAttentionAfter applies until the case has read the worker's config.
	defaultAttentionAfter = time.Minute
)

// task is one activity. Its destination is empty if it works on the casefile alone.
type task struct {
	destination string
	summary     string
	activity    any
	args        []any
	result      any
}

// trouble is a task that has been failing for too long.
type trouble struct {
	erasure.Attention
	// answered returns true once a retry or skip signal has arrived, even if the task has not yet reacted.
	answered func() bool
}

// attention lists what needs a person: tasks that keep failing, and the manual steps once the run is waiting for them.
func (r *run) attention() (all []erasure.Attention) {
	for _, s := range r.steps() {
		if r.step == erasure.ByHand {
			all = append(all, erasure.Attention{Destination: s.Destination, Code: erasure.ByHand, Cause: s.Instructions})
		}
	}
	for _, t := range r.troubles {
		if !t.answered() && !slices.Contains(all, t.Attention) {
			all = append(all, t.Attention)
		}
	}
	return all
}

// do runs a task until it succeeds, is refused, or its destination is skipped. It never gives up:
// a task that keeps failing puts the case in needs_attention, and goes on being retried slowly.
func (r *run) do(ctx workflow.Context, t task) error {
	patience := cmp.Or(r.brief.AttentionAfter, defaultAttentionAfter)
	var failingSince time.Time
	failing := &trouble{}
	defer r.forget(failing)
	for slowly := false; !r.isSkipped(t.destination); {
		retries := r.retries
		interrupted := func() bool { return r.isSkipped(t.destination) || slowly && r.retries != retries }
		err := r.attempt(ctx, t, workflow.ActivityOptions{RetryPolicy: retryPolicy(slowly, patience)}, interrupted)
		var failure *temporal.ApplicationError
		switch errors.As(err, &failure); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil, failure != nil && failure.Type() == activities.ErrorRefused:
			return err
		case temporal.IsCanceledError(err) || slowly: // a retry or skip signal interrupted the attempt
			r.forget(failing)
			slowly = false
			continue
		case failingSince.IsZero():
			failingSince = workflow.Now(ctx)
		}
		wait := patience - workflow.Now(ctx).Sub(failingSince)
		if slowly = wait <= 0; slowly {
			since := r.retries
			*failing = trouble{attention(t.destination, failure), func() bool { return r.isSkipped(t.destination) || r.retries != since }}
			r.troubles = append(r.troubles, failing)
			continue
		}
		// Back off, starting at one second, so that a short outage costs little time and a long one adds few history
		// events.
		wait = min(wait, max(time.Second, patience-wait))
		if failure != nil {
			wait = max(wait, failure.NextRetryDelay())
		}
		if _, err := workflow.AwaitWithTimeout(ctx, wait, func() bool { return interrupted() || r.retries != retries }); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) forget(failing *trouble) {
	r.troubles = slices.DeleteFunc(r.troubles, func(t *trouble) bool { return t == failing })
}

// retryPolicy leaves the slow retries to the server, where they add nothing to history.
func retryPolicy(slowly bool, patience time.Duration) *temporal.RetryPolicy {
	if slowly {
		return &temporal.RetryPolicy{InitialInterval: min(max(patience/4, time.Second), 15*time.Second), BackoffCoefficient: 1.5, MaximumInterval: time.Minute}
	}
	return &temporal.RetryPolicy{InitialInterval: 100 * time.Millisecond, MaximumAttempts: quickAttempts}
}

// doQuick is do for a short task that changes no record. A small case first tries it as a local activity, which
// costs one history event where an ordinary activity costs six. If that fails or takes long, the case goes on with ordinary ones.
func (r *run) doQuick(ctx workflow.Context, t task) error {
	if r.tryLocally(ctx, t) {
		return nil
	}
	return r.do(ctx, t)
}

func (r *run) tryLocally(ctx workflow.Context, t task) (done bool) {
	if r.localSince.IsZero() {
		r.localSince = workflow.Now(ctx)
	}
	// Local activities block queries and signals. So once they have run for quickWithin, use an ordinary activity instead.
	if !r.brief.Small || r.isSkipped(t.destination) || workflow.Now(ctx).Sub(r.localSince) > quickWithin {
		return false
	}
	options := workflow.LocalActivityOptions{Summary: t.title(), StartToCloseTimeout: quickWithin, ScheduleToCloseTimeout: time.Minute, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1}}
	err := workflow.ExecuteLocalActivity(workflow.WithLocalActivityOptions(ctx, options), t.activity, t.args...).Get(ctx, t.result)
	r.brief.Small = r.brief.Small && err == nil
	return err == nil
}

func (t task) title() string {
	if t.destination == "" {
		return t.summary
	}
	return t.destination + ": " + t.summary
}

// doReading is do for a task that reads a store. All cases first try the same worker for the same thing, such as a
// collection, so that they can share one scan.
func (r *run) doReading(ctx workflow.Context, thing string, t task, quick bool) error {
	if quick && r.tryLocally(ctx, t) {
		return nil
	}
	queue, highest := "", ""
	for _, candidate := range r.workers {
		if rank := rank(candidate, thing); rank > highest && !slices.Contains(r.silent, candidate) {
			queue, highest = candidate, rank
		}
	}
	if queue == "" || r.isSkipped(t.destination) {
		return r.do(ctx, t)
	}
	options := workflow.ActivityOptions{TaskQueue: queue, ScheduleToStartTimeout: pickUpWithin, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1}}
	err := r.attempt(ctx, t, options, func() bool { return r.isSkipped(t.destination) })
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	if temporal.IsTimeoutError(err) {
		r.silent = append(r.silent, queue)
	}
	return r.do(ctx, t)
}

// rank is a rendezvous hash: a thing goes to the worker with the highest rank, so adding or removing a worker moves few
// things.
//
//workflowcheck:ignore
func rank(worker, thing string) string {
	sum := sha256.Sum256([]byte(worker + "\x00" + thing))
	return string(sum[:])
}

func (r *run) attempt(ctx workflow.Context, t task, options workflow.ActivityOptions, interrupted func() bool) error {
	options.Summary, options.StartToCloseTimeout, options.HeartbeatTimeout = t.title(), longestActivity, heartbeatTimeout
	options.WaitForCancellation = true // otherwise the case could report "cancelled" while a delete still runs
	attempt, cancel := workflow.WithCancel(workflow.WithActivityOptions(ctx, options))
	defer cancel()
	future := workflow.ExecuteActivity(attempt, t.activity, t.args...)
	if workflow.Await(ctx, func() bool { return future.IsReady() || interrupted() }) == nil && !future.IsReady() {
		cancel()
	}
	err := future.Get(ctx, t.result)
	r.localSince = time.Time{}
	return err
}

func attention(destination string, failure *temporal.ApplicationError) erasure.Attention {
	if failure == nil {
		return erasure.Attention{Destination: cmp.Or(destination, "worker"), Code: "timeout", Cause: "the worker stopped answering; check that one is running"}
	}
	if destination == "" && failure.HasDetails() {
		_ = failure.Details(&destination) // a task that covers all destinations names the one that failed
	}
	if destination == "" || failure.Type() == activities.ErrorCasefile {
		destination = "casefile"
	}
	return erasure.Attention{Destination: destination, Code: failure.Type(), Cause: failure.Message()}
}

// together runs n functions in parallel, waits for all of them, and returns the first error.
func together(ctx workflow.Context, n int, do func(ctx workflow.Context, i int) error) error {
	var first error
	group := workflow.NewWaitGroup(ctx)
	for i := range n {
		group.Add(1)
		workflow.Go(ctx, func(ctx workflow.Context) {
			defer group.Done()
			if err := do(ctx, i); first == nil {
				first = err
			}
		})
	}
	group.Wait(ctx)
	return first
}

// everywhere runs a short task for each destination, in parallel.
func (r *run) everywhere(ctx workflow.Context, of func(i int, d *destination) task) error {
	var tasks []task
	for i, d := range r.Destinations {
		tasks = append(tasks, of(i, d))
	}
	return together(ctx, len(tasks), func(ctx workflow.Context, i int) error { return r.doQuick(ctx, tasks[i]) })
}
