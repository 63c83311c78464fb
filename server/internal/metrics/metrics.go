// Package metrics shows a node's work and state to Prometheus. Every series that an alert
// needs exists from the start, since a counter's first rise is invisible otherwise.
package metrics

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/version"
	"github.com/courierd/courierd/server/internal/cluster"
	"github.com/courierd/courierd/server/internal/push"
	"github.com/courierd/courierd/store"
)

// MethodPrefix is left out of the label.
const MethodPrefix = "/courierd.v1."

var (
	faults = []codes.Code{
		codes.Unavailable, codes.Internal, codes.Unknown, codes.DeadlineExceeded, codes.ResourceExhausted,
	}
	fixRefusals = []refusal.Reason{
		refusal.InvalidArgument, refusal.FixInaccurate, refusal.FixOutdated, refusal.FixImplausible, refusal.FixStale,
	}
	callBuckets = []float64{0.005, 0.025, 0.1, 0.25, 1, 4, 15}
)

// ServersFault reports whether a code counts against the server.
func ServersFault(code codes.Code) bool { return slices.Contains(faults, code) }

// Metrics is safe for concurrent use.
type Metrics struct {
	store    *store.Store
	broker   bool
	registry *prometheus.Registry

	calls, ignoredFixes, pushes *prometheus.CounterVec
	chatFailures, rateLimited   prometheus.Counter
	callTime, commands          *prometheus.HistogramVec
	cityMetrics
	labels labels
}

// New returns metrics at zero. broker says whether events go to one. So many cities get series of their own.
func New(s *store.Store, broker bool, mostCities int) *Metrics {
	m := &Metrics{store: s, broker: broker, registry: prometheus.NewRegistry()}
	m.labels = labels{most: mostCities, own: make(map[string]bool), shared: make(map[string]gauges)}
	m.registry.MustRegister(collectors.NewGoCollector())
	m.registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	f := factory{promauto.With(m.registry)}
	m.calls = f.counter("rpc_calls_total", "Calls and streams that have ended, over gRPC and REST.", "method", "code")
	m.callTime = f.histogram("rpc_duration_seconds",
		"How long calls took. Streams are left out.", callBuckets, "method")
	m.commands = f.histogram("command_duration_seconds", "How long couriers' commands took.", callBuckets, "result")
	m.ignoredFixes = f.counter("ignored_fixes_total", "Couriers' fixes that were not used.", "reason")
	m.pushes = f.counter("pushes_total", "Messages for couriers' phones.", "result")
	m.chatFailures = f.counter("chat_failures_total", "Messages that the chat robot did not take.").WithLabelValues()
	m.rateLimited = f.counter("rate_limited_total",
		"Calls refused for their caller's rate. They are not among the other calls.").WithLabelValues()
	f.gauge("build_info", "Always 1.", "version").WithLabelValues(version.String()).Set(1)
	conflicts := prometheus.CounterOpts{
		Name: "courierd_version_conflicts_total",
		Help: "Transactions that lost a race, and were run or decided again.",
	}
	f.NewCounterFunc(conflicts, func() float64 { return float64(s.Conflicts()) })
	for _, result := range []string{"ok", "refused", "failed"} {
		m.commands.WithLabelValues(result)
	}
	for _, reason := range fixRefusals {
		m.ignoredFixes.WithLabelValues(string(reason))
	}
	for _, result := range []push.Result{push.Sent, push.Gone, push.Failed} {
		m.pushes.WithLabelValues(string(result))
	}
	m.cityMetrics = newCityMetrics(f)
	// The city with no name stays at zero, and shows the metrics before there is a real one.
	m.expectCity("")
	return m
}

// Handler serves /metrics. It is called once.
func (m *Metrics) Handler(node *cluster.Node) http.Handler {
	m.registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		m.collectCluster(node, out)
		collectDatabase(m.store, out)
	}))
	serve := promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Where there is not room for all, it is kept for the cities in which something happens.
		cities := node.Cities.Listed()
		for _, city := range cities {
			if len(cities) <= m.labels.most || m.labels.has(city) {
				m.expectCity(m.labels.of(city))
			}
		}
		serve.ServeHTTP(w, r)
	})
}

// ExpectCalls starts the series of every method.
func (m *Metrics) ExpectCalls(services map[string]grpc.ServiceInfo) {
	for service, info := range services {
		for _, method := range info.Methods {
			name := strings.TrimPrefix("/"+service+"/"+method.Name, MethodPrefix)
			for _, code := range []codes.Code{codes.OK, codes.Unavailable, codes.Internal, codes.DeadlineExceeded} {
				m.calls.WithLabelValues(name, code.String())
			}
			if !method.IsClientStream && !method.IsServerStream {
				m.callTime.WithLabelValues(name)
			}
		}
	}
}

// Call counts one that has ended.
func (m *Metrics) Call(method string, code codes.Code) {
	m.calls.WithLabelValues(method, code.String()).Inc()
}

// CallTook times one.
func (m *Metrics) CallTook(method string, took time.Duration) {
	m.callTime.WithLabelValues(method).Observe(took.Seconds())
}

// Command times a courier's.
func (m *Metrics) Command(answer error, took time.Duration) {
	result := "ok"
	if refusal.ReasonOf(answer) != "" {
		result = "refused"
	} else if answer != nil {
		result = "failed"
	}
	m.commands.WithLabelValues(result).Observe(took.Seconds())
}

// RateLimited counts one.
func (m *Metrics) RateLimited() { m.rateLimited.Inc() }

// ChatFailure counts one.
func (m *Metrics) ChatFailure() { m.chatFailures.Inc() }

// IgnoredFix counts one.
func (m *Metrics) IgnoredFix(reason refusal.Reason) {
	m.ignoredFixes.WithLabelValues(string(reason)).Inc()
}

// Push counts one.
func (m *Metrics) Push(result push.Result) { m.pushes.WithLabelValues(string(result)).Inc() }

type factory struct{ promauto.Factory }

func (f factory) counter(name, help string, labels ...string) *prometheus.CounterVec {
	return f.NewCounterVec(prometheus.CounterOpts{Namespace: "courierd", Name: name, Help: help}, labels)
}

func (f factory) gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	return f.NewGaugeVec(prometheus.GaugeOpts{Namespace: "courierd", Name: name, Help: help}, labels)
}

func (f factory) histogram(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
	options := prometheus.HistogramOpts{Namespace: "courierd", Name: name, Help: help, Buckets: buckets}
	return f.NewHistogramVec(options, labels)
}
