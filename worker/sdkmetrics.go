package main

import (
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.temporal.io/sdk/client"
)

// secondBuckets range from the time of one call to Temporal to that of scanning a large table.
var secondBuckets = []float64{.005, .025, .1, .5, 2, 10, 60, 300, 1800}

const sdkHelp = "From Temporal's Go SDK."

// sdkMetrics exports the Temporal SDK's metrics to Prometheus. Its tags name workflow types, queues
// and operations, and never a single workflow.
type sdkMetrics struct {
	tags prometheus.Labels
	// series holds a collector for each name and set of tags.
	series *sync.Map
}

func (m sdkMetrics) WithTags(tags map[string]string) client.MetricsHandler {
	all := prometheus.Labels{}
	maps.Copy(all, m.tags)
	maps.Copy(all, tags)
	return sdkMetrics{all, m.series}
}

func (m sdkMetrics) Counter(name string) client.MetricsCounter {
	return counter{series(m, name, func() prometheus.Counter {
		return prometheus.NewCounter(prometheus.CounterOpts{Name: name + "_total", Help: sdkHelp, ConstLabels: m.tags})
	})}
}

func (m sdkMetrics) Gauge(name string) client.MetricsGauge {
	return gauge{series(m, name, func() prometheus.Gauge {
		return prometheus.NewGauge(prometheus.GaugeOpts{Name: name, Help: sdkHelp, ConstLabels: m.tags})
	})}
}

func (m sdkMetrics) Timer(name string) client.MetricsTimer {
	return timer{series(m, name, func() prometheus.Histogram {
		return prometheus.NewHistogram(prometheus.HistogramOpts{Name: name + "_seconds", Help: sdkHelp, ConstLabels: m.tags, Buckets: secondBuckets})
	})}
}

func series[C prometheus.Collector](m sdkMetrics, name string, create func() C) C {
	key := fmt.Sprint(name, m.tags) // maps print in key order
	found, ok := m.series.Load(key)
	if !ok {
		found, _ = m.series.LoadOrStore(key, create())
	}
	return found.(C)
}

// Describe sends no descriptions, which makes this an unchecked collector. The SDK needs that,
// because it uses one metric name with different sets of tags.
func (sdkMetrics) Describe(chan<- *prometheus.Desc) {}

func (m sdkMetrics) Collect(out chan<- prometheus.Metric) {
	for _, collector := range m.series.Range {
		collector.(prometheus.Collector).Collect(out)
	}
}

type (
	counter struct{ to prometheus.Counter }
	gauge   struct{ to prometheus.Gauge }
	timer   struct{ to prometheus.Histogram }
)

func (c counter) Inc(n int64)          { c.to.Add(float64(n)) }
func (g gauge) Update(value float64)   { g.to.Set(value) }
func (t timer) Record(d time.Duration) { t.to.Observe(d.Seconds()) }
