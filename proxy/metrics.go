package proxy

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/mirror/mirror"
)

// metrics are one server's own. No label takes its value from a client.
type metrics struct {
	handler  http.Handler
	requests *prometheus.CounterVec
	duration *prometheus.HistogramVec
}

// newMetrics also gives each task its own, which have the label task if there are several.
func newMetrics(tasks []*servedTask, inHand func() int) *metrics {
	registry := prometheus.NewRegistry()
	//nolint:staticcheck // their successors' package, collectors, would link database/sql
	registry.MustRegister(
		prometheus.NewGoCollector(),
		prometheus.NewProcessCollector(prometheus.ProcessCollectorOpts{}),
	)
	for _, t := range tasks {
		labels := prometheus.Labels{}
		if len(tasks) > 1 {
			labels["task"] = strings.ToValidUTF8(t.Name, "?")
		}
		t.metrics = newVoteMetrics(promauto.With(prometheus.WrapRegistererWith(labels, registry)))
	}

	auto := promauto.With(registry)
	auto.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "mirror_requests_in_flight",
		Help: "Requests running or waiting for the model.",
	}, func() float64 { return float64(inHand()) })
	return &metrics{
		handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: auto.NewCounterVec(prometheus.CounterOpts{
			Name: "mirror_requests_total",
			Help: "Requests to the API, by route and status.",
		}, []string{"route", "code"}),
		duration: auto.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "mirror_request_duration_seconds",
			Help:    "Time to the end of a response.",
			Buckets: prometheus.ExponentialBuckets(0.025, 2, 15),
		}, []string{"route"}),
	}
}

func (m *metrics) countRequest(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.duration.WithLabelValues(route).Observe(took.Seconds())
}

// voteMetrics are those of one task's votes.
type voteMetrics struct {
	votes       *prometheus.CounterVec
	tokens      *prometheus.CounterVec
	calls       prometheus.Counter
	failed      prometheus.Counter
	reflections prometheus.Counter
	hedged      prometheus.Counter
	escalated   prometheus.Counter
	cost        prometheus.Counter
	confidence  prometheus.Histogram
}

func newVoteMetrics(auto promauto.Factory) *voteMetrics {
	counter := func(name, help string) prometheus.Counter {
		return auto.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	counterBy := func(label, name, help string) *prometheus.CounterVec {
		return auto.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	}
	return &voteMetrics{
		votes:       counterBy("outcome", "mirror_votes_total", "Votes that answered, abstained or failed."),
		tokens:      counterBy("direction", "mirror_tokens_total", "Tokens that votes used."),
		calls:       counter("mirror_calls_total", "Calls that votes made, reflections included."),
		failed:      counter("mirror_failed_replies_total", "Replies that never came, after any retries."),
		reflections: counter("mirror_reflections_total", "Reflections that votes made."),
		hedged:      counter("mirror_hedged_calls_total", "Calls that were late, and were sent a second time."),
		escalated:   counter("mirror_escalated_votes_total", "Votes that abstained and handed their question on."),
		cost:        counter("mirror_cost_total", "What votes cost in money, where that is known."),
		confidence: auto.NewHistogram(prometheus.HistogramOpts{
			Name:    "mirror_confidence",
			Help:    "Confidence of the votes that found an answer.",
			Buckets: []float64{.1, .2, .3, .4, .5, .6, .7, .8, .9, .95},
		}),
	}
}

func (m *voteMetrics) countVote(r mirror.Result) {
	outcome := "answered"
	switch {
	case r.Error != "":
		outcome = "failed"
	case r.Abstained:
		outcome = "abstained"
	}
	m.votes.WithLabelValues(outcome).Inc()

	m.calls.Add(float64(r.Usage.Calls))
	m.failed.Add(float64(r.Failed))
	m.reflections.Add(float64(r.Reflections))
	m.tokens.WithLabelValues("input").Add(float64(max(r.Usage.InputTokens, 0)))
	m.tokens.WithLabelValues("output").Add(float64(max(r.Usage.OutputTokens, 0)))
	m.hedged.Add(float64(r.Usage.Hedged))
	m.cost.Add(max(r.Usage.Cost, 0))
	if r.Escalated {
		m.escalated.Inc()
	}
	if r.Answer != "" {
		m.confidence.Observe(r.Confidence)
	}
}
