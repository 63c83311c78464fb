package metrics

import (
	"context"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/server/internal/city"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

const (
	waitsEvery = 2 * time.Second
	// A pile can be large, and counting it is not urgent.
	waitsPerPiles = 5
)

type cityMetrics struct {
	states, attempts, failures, staleRates           *prometheus.CounterVec
	toAssign, lateness                               *prometheus.HistogramVec
	waiting, oldest, attention, backlog, deadLetters *prometheus.GaugeVec
}

func newCityMetrics(f factory) cityMetrics {
	return cityMetrics{
		states:   f.counter("order_states_total", "Orders that entered a state.", "city", "state"),
		attempts: f.counter("dispatch_attempts_total", "Searches for a courier that began.", "city"),
		failures: f.counter("dispatch_failures_total", "Searches that reached the ladder's last rung.", "city"),
		staleRates: f.counter("stale_rate_orders_total",
			"Orders priced at the last known exchange rate, since none was fresh.", "city"),
		toAssign: f.histogram("time_to_assign_seconds", "From ready to assigned; 0 for a courier found beforehand.",
			[]float64{1, 5, 15, 30, 60, 120, 300, 600, 1800}, "city"),
		lateness: f.histogram("deadline_lateness_seconds", "How long after their time timeouts took effect.",
			[]float64{0.05, 0.25, 1, 5, 30, 300}, "city"),

		waiting:     f.gauge("waiting_orders", "Ready orders with no courier.", "city"),
		oldest:      f.gauge("oldest_waiting_seconds", "The longest that one of them has waited.", "city"),
		attention:   f.gauge("attention_orders", "Orders in the dispatchers' queue.", "city"),
		backlog:     f.gauge("outbox_backlog", "Events still to send.", "city", "to"),
		deadLetters: f.gauge("dead_letters", "Events that webhooks did not take.", "city"),
	}
}

// expectCity starts, at zero, those of a city's series that do not exist yet.
func (m *cityMetrics) expectCity(city string) {
	for _, state := range order.States {
		m.states.WithLabelValues(city, string(state))
	}
	for _, counter := range []*prometheus.CounterVec{m.attempts, m.failures, m.staleRates} {
		counter.WithLabelValues(city)
	}
	for _, gauge := range []*prometheus.GaugeVec{m.waiting, m.oldest, m.attention, m.deadLetters} {
		gauge.WithLabelValues(city)
	}
	m.backlog.WithLabelValues(city, "webhooks")
	m.backlog.WithLabelValues(city, "broker")
	m.toAssign.WithLabelValues(city)
	m.lateness.WithLabelValues(city)
}

// ForgetCity drops the series of a city that is gone.
func (m *Metrics) ForgetCity(city string) {
	m.labels.forget(city)
	vectors := []interface{ DeletePartialMatch(prometheus.Labels) int }{
		m.states, m.attempts, m.failures, m.staleRates, m.toAssign, m.lateness,
		m.waiting, m.oldest, m.attention, m.backlog, m.deadLetters,
	}
	for _, vector := range vectors {
		vector.DeletePartialMatch(prometheus.Labels{"city": city})
	}
}

// Notice counts a change that this node has committed.
func (m *Metrics) Notice(change store.Change) {
	for _, d := range change.Drafts {
		// A sandbox's orders go wrong on request, and should wake nobody.
		if d.Outcome != "" {
			continue
		}
		for _, e := range d.Events {
			m.count(d, e)
		}
	}
}

func (m *Metrics) count(d *order.Draft, e order.Event) {
	label := m.labels.of(d.City)
	if d.ExhaustsLadder(e) {
		m.failures.WithLabelValues(label).Inc()
	}
	if e.Kind != order.StateChanged {
		return
	}
	m.states.WithLabelValues(label, string(e.State)).Inc()
	switch {
	case e.State == order.Created && d.Bill.StaleRate:
		m.staleRates.WithLabelValues(label).Inc()
	case d.Run.Wanted:
		// No search is made for it.
	case e.State == order.PendingAssign && e.Rung <= 1:
		m.attempts.WithLabelValues(label).Inc()
	case e.State == order.Assigned:
		m.toAssign.WithLabelValues(label).Observe(max(0, e.Time.Sub(d.WaitTime).Seconds()))
	}
}

// Deadline times one.
func (m *Metrics) Deadline(city string, late time.Duration) {
	m.lateness.WithLabelValues(m.labels.of(city)).Observe(late.Seconds())
}

// Survey keeps a real city's gauges until ctx ends. On other nodes they are 0, so they add up.
// While the database is away they stay as they were.
func (m *Metrics) Survey(ctx context.Context, owned city.Owned) {
	if owned.Couriers.Record().Sandbox {
		return
	}
	defer m.labels.show(owned.ID, gauges{}, m.setGauges)
	var found gauges
	pacer := wake.Pacer{Rest: owned.Rest}
	for round := 0; ; round++ {
		m.survey(ctx, owned.ID, round%waitsPerPiles == 0 || owned.Rest.Resting(), &found)
		m.labels.show(owned.ID, found, m.setGauges)
		if !pacer.After(ctx, waitsEvery) {
			return
		}
	}
}

func (m *Metrics) survey(ctx context.Context, city string, withPiles bool, found *gauges) {
	if waits, err := m.store.Shard(city).Waits(ctx); err == nil {
		found.waiting, found.oldest = len(waits), slices.Max(append(waits, 0))
	}
	if !withPiles {
		return
	}
	if piles, err := m.store.Shard(city).Backlogs(ctx, m.broker); err == nil {
		found.piles = piles
	}
}

func (m *Metrics) setGauges(label string, shown gauges) {
	m.waiting.WithLabelValues(label).Set(float64(shown.waiting))
	m.oldest.WithLabelValues(label).Set(shown.oldest.Seconds())
	m.attention.WithLabelValues(label).Set(float64(shown.piles.Attention))
	m.backlog.WithLabelValues(label, "webhooks").Set(float64(shown.piles.Deliveries))
	m.backlog.WithLabelValues(label, "broker").Set(float64(shown.piles.Unpublished))
	m.deadLetters.WithLabelValues(label).Set(float64(shown.piles.DeadLetters))
}
