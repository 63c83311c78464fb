package api

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	otelcodes "go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/work"
	"github.com/courierd/courierd/server/internal/metrics"
	"github.com/courierd/courierd/server/internal/telemetry"
)

// RequestIDHeader names a request in its answer and in the log. A caller may choose it.
const RequestIDHeader = "x-request-id"

// A call that is cancelled after this long counts as timed out.
const cancelIsTimeoutAfter = time.Second

// observation follows one call, to count and log it.
type observation struct {
	api     *API
	call    call
	started time.Time
	span    trace.Span
}

// observe gives a call its ID. A stream can last a whole shift, so it is neither timed nor traced.
// Nor are the probes and links that need no token, which would hide how real calls fare.
func (a *API) observe(ctx context.Context, c call) (context.Context, observation) {
	id := telemetry.ChooseRequestID(firstHeader(ctx, RequestIDHeader))
	_ = grpc.SetHeader(ctx, metadata.Pairs(RequestIDHeader, id)) // It fails only if the caller has gone.
	ctx = telemetry.WithRequestID(ctx, id)
	o := observation{api: a, call: c, started: time.Now(), span: trace.SpanFromContext(ctx)}
	if c.isStream || c.isOpen {
		return ctx, o
	}
	if parent := firstHeader(ctx, "traceparent"); parent != "" {
		headers := propagation.MapCarrier{"traceparent": parent, "tracestate": firstHeader(ctx, "tracestate")}
		ctx = propagation.TraceContext{}.Extract(ctx, headers)
	}
	ctx, o.span = a.Tracer.Start(ctx, c.method[1:], trace.WithSpanKind(trace.SpanKindServer))
	return ctx, o
}

// finish takes the status with which the call was answered.
func (o observation) finish(ctx context.Context, answer error) {
	if o.call.isOpen {
		return
	}
	// The node that took the call counts it.
	if o.call.isRelayed {
		o.endSpan(ctx, status.Code(answer))
		return
	}
	name := strings.TrimPrefix(o.call.method, metrics.MethodPrefix)
	code := status.Code(answer)
	took := time.Since(o.started)
	// A caller's timeout mostly arrives as a cancel, and a server that hangs must not look blameless.
	if !o.call.isStream && code == codes.Canceled && took >= cancelIsTimeoutAfter {
		code = codes.DeadlineExceeded
	}
	// One caller's loop must not look like a server that is failing.
	if code == codes.ResourceExhausted && ReasonOf(answer) == refusal.RateLimited {
		o.api.Metrics.RateLimited()
	} else {
		o.api.Metrics.Call(name, code)
		if !o.call.isStream {
			o.api.Metrics.CallTook(name, took)
		}
	}
	o.endSpan(ctx, code)
	// The message stays out, since it can quote the request.
	if o.api.Log.Enabled(ctx, slog.LevelDebug) {
		o.api.Log.DebugContext(ctx, "answered", "method", name, "code", code.String(), "took", took)
	}
}

func (o observation) endSpan(ctx context.Context, code codes.Code) {
	defer o.span.End()
	if !o.span.IsRecording() {
		return
	}
	o.span.SetAttributes(
		attribute.String("rpc.system", "grpc"),
		attribute.Int("rpc.grpc.status_code", int(code)),
		attribute.String("courierd.request_id", telemetry.RequestID(ctx)),
	)
	if metrics.ServersFault(code) {
		o.span.SetStatus(otelcodes.Error, code.String())
	}
}

// runTraced makes each command of a stream a trace of its own.
func (a *API) runTraced(ctx context.Context, sender work.Courier, command *pb.Command) error {
	ctx, span := a.Tracer.Start(ctx, "command", trace.WithSpanKind(trace.SpanKindServer))
	defer span.End()
	err := a.runCommand(ctx, sender, command)
	if !span.IsRecording() {
		return err
	}
	parsed, _ := parseCommand(command)
	span.SetAttributes(
		attribute.String("courierd.city", sender.CityID()),
		attribute.String("courierd.courier_id", sender.ID()),
		attribute.String("courierd.command", string(parsed.Kind)),
		attribute.String("courierd.refusal", string(refusal.ReasonOf(err))),
	)
	if err != nil && refusal.ReasonOf(err) == "" {
		span.SetStatus(otelcodes.Error, "the command failed")
	}
	return err
}
