package telemetry

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/courierd/courierd/internal/version"
)

const flushTimeout = time.Second

// NewTracer returns one that sends a share of its traces to a collector, or with no URL
// one that does nothing. flush sends what is left.
func NewTracer(
	ctx context.Context, collector string, share float64, log *slog.Logger,
) (tracer trace.Tracer, flush func(), err error) {
	if !(share >= 0 && share <= 1) {
		return nil, nil, errors.New("--trace-share must be from 0 to 1")
	}
	if collector == "" {
		return noop.Tracer{}, func() {}, nil
	}
	parsed, err := url.Parse(collector)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" {
		return nil, nil, errors.New("--otlp should read http://host:4317, or begin with https://")
	}
	exporter, err := otlptracegrpc.New(ctx, otlptracegrpc.WithEndpointURL(collector))
	if err != nil {
		return nil, nil, err
	}
	service := resource.WithAttributes(
		attribute.String("service.name", "courierd"),
		attribute.String("service.version", version.String()),
	)
	about, err := resource.New(ctx, resource.WithHost(), service, resource.WithFromEnv())
	if err != nil {
		return nil, nil, err
	}
	provider := sdk.NewTracerProvider(
		sdk.WithBatcher(&quietExporter{SpanExporter: exporter, log: log}),
		sdk.WithResource(about),
		sdk.WithSampler(sdk.ParentBased(sdk.TraceIDRatioBased(share))),
	)
	return provider.Tracer("courierd"), func() {
		ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
		defer cancel()
		_ = provider.Shutdown(ctx) // Spans that miss it are lost.
	}, nil
}

// quietExporter logs an outage once. The SDK would print each failure, outside the log's format.
type quietExporter struct {
	sdk.SpanExporter
	log     *slog.Logger
	failing bool
}

func (e *quietExporter) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	err := e.SpanExporter.ExportSpans(ctx, spans)
	if err != nil && !e.failing {
		e.log.Warn("sending traces failed", "error", err)
	}
	e.failing = err != nil
	return nil
}
