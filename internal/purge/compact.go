package purge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/disk"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/progress"
)

// mostListed is the most steps, problems or paths that a report lists for one store.
const mostListed = 100

// Compact runs the store's compaction steps on the collections that the cases changed. A step that
// cannot run now is skipped, and reported as a problem. After a crash, finished steps are not
// repeated. A dry run only lists the steps.
func (p *Purger) Compact(ctx context.Context, task Task) (result erasure.Purged, err error) {
	result = erasure.Purged{Name: task.Name(), State: erasure.Unchecked}
	err = p.with(ctx, task, func(t *target) error {
		result.Cases = len(t.cases(func(casefile.Remains) bool { return true }))
		waiting := t.cases(func(r casefile.Remains) bool { return !r.Compacted })
		purger, can := t.store.(adapters.Purger)
		if !can || len(waiting) == 0 {
			return nil
		}
		changes, unlisted := t.changes()
		for _, name := range unlisted {
			problem(&result, "the config no longer lists "+name+", so it cannot be compacted; list it again, or compact it yourself")
		}
		steps, err := purger.PurgeSteps(ctx, changes)
		if err != nil {
			return err
		}
		meter := progress.Start(ctx, "compacting "+task.Name(), len(steps))
		for _, step := range steps {
			if result.StepCount, result.Bytes = result.StepCount+1, result.Bytes+step.Bytes; len(result.Steps) < mostListed {
				result.Steps = append(result.Steps, erasure.PurgeStep{What: step.What, Lock: step.Lock, Bytes: step.Bytes})
			}
			why, err := t.run(ctx, step)
			if problem(&result, why); err != nil {
				return err
			}
			meter.Add(1)
		}
		if len(result.Problems) > 0 || task.DryRun {
			return nil
		}
		return p.Casefile.SetCompacted(ctx, task.Destination, task.Before, waiting, true)
	})
	if len(result.Problems) > 0 && !task.DryRun {
		result.State = erasure.Remains
	}
	return result, err
}

func problem(result *erasure.Purged, why string) {
	if why != "" && len(result.Problems) < mostListed && !slices.Contains(result.Problems, why) {
		result.Problems = append(result.Problems, why)
	}
}

// changes returns what was changed by the cases that are not compacted yet. unlisted names the
// changed collections that are no longer in the config.
func (t *target) changes() (changes adapters.Changes, unlisted []string) {
	whole, members := map[string]bool{}, map[keyring.Digest]bool{}
	for _, r := range t.due {
		switch {
		case r.Compacted:
			continue
		case !slices.Contains(t.collections, r.Collection):
			unlisted = append(unlisted, r.Collection)
		case !slices.Contains(changes.Collections, r.Collection):
			changes.Collections = append(changes.Collections, r.Collection)
		}
		changes.Marks, whole[r.Collection] = append(changes.Marks, r.Mark), whole[r.Collection] || r.Members == nil
		for _, member := range r.Members {
			members[member] = true
		}
	}
	slices.Sort(changes.Marks)
	changes.Marks = slices.Compact(changes.Marks)
	changes.Member = func(collection, member string) bool { return whole[collection] || members[Member(t.key, member)] }
	return changes, unlisted
}

// run runs a step, unless this purge has already run it. why is set if the step cannot run now. err
// is set for a failure that a retry may fix.
func (t *target) run(ctx context.Context, step adapters.PurgeStep) (why string, err error) {
	note, done := t.note(fmt.Sprintf("%x", t.key.Digest("step", step.ID))), false
	if err := t.Casefile.PurgeNote(ctx, note, &done); err != nil || done {
		return "", err
	}
	if step.Obstacle != "" {
		return step.Obstacle, nil
	}
	for _, dir := range []string{step.Dir, t.dataDir} {
		if usage, err := disk.UsageWithContext(ctx, dir); dir != "" && err == nil && usage.Free < uint64(step.Bytes) {
			return fmt.Sprintf("compacting %s needs %s of free space, and its disk has %s; make room, and purge again",
				step.What, humanize.Bytes(uint64(step.Bytes)), humanize.Bytes(usage.Free)), nil
		}
	}
	if t.DryRun {
		return "", nil
	}
	err = step.Run(ctx)
	if fault, ok := errors.AsType[*adapters.Fault](err); ok && fault.Code != adapters.Unreachable && ctx.Err() == nil {
		return fault.Hint, nil
	} else if err != nil {
		return "", err
	}
	return "", t.Casefile.SetPurgeNote(ctx, note, true)
}
