package server

import (
	"context"
	"errors"

	"github.com/courierd/courierd/server/internal/alerts"
	"github.com/courierd/courierd/server/internal/telemetry"
)

// Watching says how operators hear from a node, beyond its log and /metrics. All of it is optional.
type Watching struct {
	AlertURL, AlertKind, AlertSecret string
	// AlertQuota is nil for the service's usual one.
	AlertQuota *uint32
	OTLP       string
	TraceShare float64
	PprofAddr  string
	// MetricsCities is how many cities get series of their own in /metrics. It is 0 for 100.
	MetricsCities int
}

func (p *parts) openWatching(ctx context.Context) (err error) {
	w := p.Watching
	if w.MetricsCities < 0 {
		return errors.New("--metrics-cities must not be negative")
	}
	if w.AlertURL != "" {
		if p.robot, err = alerts.NewRobot(w.AlertURL, w.AlertKind, w.AlertSecret, p.Log); err != nil {
			return err
		}
		if w.AlertQuota != nil {
			p.robot.SetQuota(int(*w.AlertQuota))
		}
	} else if w.AlertKind != "" || w.AlertSecret != "" {
		return errors.New("--alert-kind and --alert-secret need --alert-url, which is empty")
	}
	var flush func()
	if p.tracer, flush, err = telemetry.NewTracer(ctx, w.OTLP, w.TraceShare, p.Log); err == nil {
		p.closers = append(p.closers, flush)
	}
	return err
}
