package main

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"unrecall/internal/cases"
	"unrecall/internal/erasure"
)

var (
	casefileUp = prometheus.NewDesc("unrecall_casefile_up", "1 if the casefile answered this scrape.", nil, nil)
	casesIn    = prometheus.NewDesc("unrecall_cases", "Cases in each state.", []string{"state"}, nil)
	overdue    = prometheus.NewDesc("unrecall_cases_overdue", "Open or incomplete cases past their due date.", nil, nil)
	pending    = prometheus.NewDesc("unrecall_items_pending", "Items of open cases that wait for review.", nil, nil)
	failing    = prometheus.NewDesc("unrecall_destination_failing_cases", "Cases that need attention at a destination.", []string{"destination"}, nil)
)

func newRegistry(service *cases.Service, sdk sdkMetrics) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	build := prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "unrecall_build_info", Help: "The worker's version.", ConstLabels: prometheus.Labels{"version": version},
	})
	build.Set(1)
	registry.MustRegister(build, sdk, caseMetrics{service},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry
}

// caseMetrics reads the casefile at each scrape, so all workers report the same figures, even after
// a restart.
type caseMetrics struct{ service *cases.Service }

func (caseMetrics) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{casefileUp, casesIn, overdue, pending, failing} {
		out <- desc
	}
}

func (m caseMetrics) Collect(out chan<- prometheus.Metric) {
	report := func(desc *prometheus.Desc, value int, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	c, err := m.service.Census(ctx)
	if err != nil {
		report(casefileUp, 0)
		return
	}
	report(casefileUp, 1)
	report(overdue, c.Overdue)
	report(pending, c.Pending)
	// Report zeros too, because an alert cannot detect a rise in a series that did not exist
	// before.
	for _, state := range []erasure.State{
		erasure.Running, erasure.AwaitingApproval, erasure.AwaitingReview, erasure.NeedsAttention, erasure.Planned, erasure.Erased,
		erasure.ErasedWithExceptions, erasure.NothingFound, erasure.Incomplete, erasure.Cancelled, erasure.Refused,
	} {
		report(casesIn, c.States[state], string(state))
	}
	for _, d := range m.service.Config.Destinations {
		c.Failing[d.Name] += 0
	}
	for destination, n := range c.Failing {
		report(failing, n, destination)
	}
}
