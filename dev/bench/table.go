package main

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const (
	memoryGoal = 256 // MB
	// flatGoal is how much more memory still counts as flat, with ten times the records.
	flatGoal = 1.5
)

// sprintf groups digits.
var sprintf = message.NewPrinter(language.English).Sprintf

// table is the results, in Markdown.
type table struct{ times, memory strings.Builder }

func (t *table) String() string {
	return "| Work | Unrecall | Baseline | Figure | Goal | |\n|---|--:|---|--:|---|---|\n" + t.times.String() +
		"\n| Worker's peak memory | At a tenth of the size | At full size | Goal | |\n|---|--:|--:|---|---|\n" + t.memory.String()
}

func (t *table) row(work, took, baseline, figure, goal string, met bool) {
	fmt.Fprintf(&t.times, "| %s | %s | %s | %s | %s | %s |\n", work, took, baseline, figure, goal, verdict(met))
}

// within adds a time that may be so many times its baseline.
func (t *table) within(work string, took time.Duration, baseline string, base time.Duration, goal float64) {
	ratio := took.Seconds() / base.Seconds()
	t.row(work, seconds(took), baseline+", "+seconds(base), fmt.Sprintf("%.2f×", ratio), fmt.Sprintf("at most %g×", goal), took > 0 && ratio <= goal)
}

// aside adds a time that has no goal.
func (t *table) aside(work string, took time.Duration, baseline string, base time.Duration) {
	fmt.Fprintf(&t.times, "| %s | %s | %s, %s | %.2f× | | |\n", work, seconds(took), baseline, seconds(base), took.Seconds()/base.Seconds())
}

// flat adds the peak memory of the same work in stores of two sizes.
func (t *table) flat(work string, tenth, full int) {
	fmt.Fprintf(&t.memory, "| %s | %d MB | %d MB | under %d MB, and flat | %s |\n",
		work, tenth, full, memoryGoal, verdict(full < memoryGoal && float64(full) <= flatGoal*float64(tenth)))
}

// bounded adds the peak memory of work that is itself ten times as large.
func (t *table) bounded(work string, tenth, full int) {
	fmt.Fprintf(&t.memory, "| %s | %d MB | %d MB | under %d MB | %s |\n", work, tenth, full, memoryGoal, verdict(full < memoryGoal))
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

// timing does some work once, and says how long the part that counts took.
type timing func() (time.Duration, error)

func clocked(work func() error) timing {
	return func() (time.Duration, error) {
		began := time.Now()
		err := work()
		return time.Since(began), err
	}
}

// medians runs the timings in turn, again and again, so that a busy moment falls on all alike.
func medians(repeats int, timings ...timing) ([]time.Duration, error) {
	all := make([][]time.Duration, len(timings))
	for range repeats {
		for i, run := range timings {
			took, err := run()
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], took)
		}
	}
	middle := make([]time.Duration, len(timings))
	for i := range all {
		middle[i] = median(all[i])
	}
	return middle, nil
}
