package activities

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"go.temporal.io/api/enums/v1"
)

const (
	// ownQueueMark is the suffix of the identity of a worker that has its own task queue.
	ownQueueMark = "@scans"
	// pollLasts is a little longer than one poll by a worker. listLasts is how long the list of workers is cached.
	pollLasts = 75 * time.Second
	listLasts = 5 * time.Second
)

// OwnQueue returns the task queue that only this worker polls, which is also its identity on the common queue. Cases
// can share a scan only inside one worker, so all scans of a collection are sent to the same worker.
func OwnQueue(common string) string {
	host, _ := os.Hostname() // without a host name, two workers may share a queue, which is harmless
	return fmt.Sprintf("%d@%s@%s%s", os.Getpid(), host, common, ownQueueMark)
}

type workerList struct {
	mu     sync.Mutex
	queues []string
	at     time.Time
}

// workers returns the own queues of all live workers. It returns nil if there is only one, or if Temporal does not
// answer.
func (a *Activities) workers(ctx context.Context) []string {
	list := &a.list
	list.mu.Lock()
	defer list.mu.Unlock()
	if a.Temporal == nil || time.Since(list.at) < listLasts {
		return list.queues
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	// on an error the list is empty, and any worker runs the scans
	answer, _ := a.Temporal.DescribeTaskQueue(ctx, a.Config.TaskQueue, enums.TASK_QUEUE_TYPE_ACTIVITY)
	var queues []string
	for _, poller := range answer.GetPollers() {
		if strings.HasSuffix(poller.Identity, ownQueueMark) && time.Since(poller.LastAccessTime.AsTime()) < pollLasts && !exited(poller.Identity) {
			queues = append(queues, poller.Identity)
		}
	}
	if slices.Sort(queues); len(queues) < 2 {
		queues = nil
	}
	list.queues, list.at = queues, time.Now()
	return queues
}

// exited reports whether a worker was a process on this host that has ended. Temporal keeps listing a dead worker for
// minutes.
func exited(identity string) bool {
	pid, rest, _ := strings.Cut(identity, "@")
	host, _ := os.Hostname()
	n, err := strconv.Atoi(pid)
	if err != nil || !strings.HasPrefix(rest, host+"@") {
		return false
	}
	process, err := os.FindProcess(n)
	if err != nil {
		return true
	}
	defer func() { _ = process.Release() }()
	return errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
