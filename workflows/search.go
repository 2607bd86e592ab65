package workflows

import (
	"errors"
	"fmt"

	"go.temporal.io/sdk/workflow"

	"unrecall/internal/casefile"
	"unrecall/internal/engine"
)

var errNoDirectory = errors.New("the directory was skipped and the subject has no id, so the name may be another customer's; nothing was searched")

func (r *run) resolve(ctx workflow.Context) error {
	r.enter(ctx, "identify")
	for _, resolver := range r.brief.Resolvers {
		activity, summary := act.ResolveSubject, "look the subject up in the directory"
		if resolver.Graph {
			activity, summary = act.ResolveContacts, "look for contacts"
		} else if resolver.People {
			activity, summary = act.ResolveIDs, "look the subject up in the people tables"
		}
		if err := r.doReading(ctx, resolver.Destination, task{resolver.Destination, summary, activity, []any{r.at(resolver.Destination)}, nil}, true); err != nil {
			return err
		}
		if !resolver.Graph && !resolver.People && r.brief.NoID && r.isSkipped(resolver.Destination) {
			return errNoDirectory
		}
	}
	return nil
}

// identify searches every store, and then classifies the manifest.
func (r *run) identify(ctx workflow.Context, purpose engine.Purpose) error {
	r.pass++
	r.SearchAgain = false
	if r.brief.Scope == nil || r.brief.DryRun || purpose == engine.ToVerify {
		if err := r.survey(ctx); err != nil {
			return err
		}
	}
	if r.brief.Scope != nil {
		return r.searchScope(ctx, purpose)
	}
	return r.search(ctx, purpose)
}

func (r *run) survey(ctx workflow.Context) error {
	all, step := r.Destinations, r.at("")
	return together(ctx, len(all), func(ctx workflow.Context, i int) error {
		d, step := all[i], step
		step.Destination = d.Name
		return r.doReading(ctx, d.Name, task{d.Name, "survey", act.Survey, []any{step}, &d.Exceptions}, true)
	})
}

// search runs waves of parallel scans until none is left, and then classifies the manifest.
func (r *run) search(ctx workflow.Context, purpose engine.Purpose) error {
	r.round++
	search := engine.Search{Step: r.at(""), Purpose: purpose}
	for {
		var wave engine.Wave
		search.Skipped = r.skipped()
		if err := r.doQuick(ctx, task{"", string(purpose) + ": plan the next scans", act.NextWave, []any{search}, &wave}); err != nil {
			return err
		}
		r.workers = wave.Workers
		if r.include(wave.Destinations); wave.Survey { // the config may have changed while the case waited
			if err := r.survey(ctx); err != nil {
				return err
			}
			continue
		}
		if wave.Echoes {
			if err := r.do(ctx, task{"", "find echoes", act.FindEchoes, []any{search}, nil}); err != nil {
				return err
			}
			continue
		}
		if len(wave.Scans) == 0 {
			for _, d := range r.Destinations {
				if read := wave.Read[d.Name]; purpose != engine.ToSweep {
					d.Checks.Searched, d.Checks.Unreadable = read.Searched, read.Unreadable
				}
			}
			return r.classify(ctx, search)
		}
		if err := r.scan(ctx, search, wave.Scans); err != nil {
			return err
		}
	}
}

func (r *run) scan(ctx workflow.Context, search engine.Search, scans []engine.ScanRef) error {
	return together(ctx, len(scans), func(ctx workflow.Context, i int) error {
		scan, one := scans[i], search
		one.Destination, one.Scan, one.Through = scan.Destination, scan.ID, scan.Through
		summary := fmt.Sprintf("%s %s", search.Purpose, scan.Collection)
		if scan.More > 0 {
			summary += fmt.Sprintf(" and %d more", scan.More)
		}
		// The verifying search is never a local activity, so that the history shows when it ran.
		items, quick := 0, scan.Small && search.Purpose != engine.ToVerify
		err := r.doReading(ctx, scan.Destination+"/"+scan.Collection, task{scan.Destination, summary, act.Identify, []any{one}, &items}, quick)
		r.brief.Small = r.brief.Small && items <= engine.SmallCase
		return err
	})
}

func (r *run) classify(ctx workflow.Context, search engine.Search) error {
	if search.Purpose == engine.ToIdentify {
		r.enter(ctx, "classify")
	}
	return r.replan(ctx, func() (casefile.Tally, error) {
		var plan engine.Plan
		err := r.doQuick(ctx, task{"", "classify the manifest", act.Classify, []any{r.at(""), search.Round}, &plan})
		if search.Purpose != engine.ToSweep {
			r.large = plan.Large
		}
		return plan.Tally, err
	})
}

// replan runs a new round of planning, and makes its tally the current one.
func (r *run) replan(ctx workflow.Context, plan func() (casefile.Tally, error)) error {
	if err := r.planning.Lock(ctx); err != nil {
		return err
	}
	defer r.planning.Unlock()
	r.round++
	round := r.round
	tally, err := plan()
	if err == nil {
		r.tally, r.announced = tally, round
	}
	return err
}
