package api

import (
	"cmp"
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
	"github.com/courierd/courierd/server/internal/metrics"
	"github.com/courierd/courierd/server/internal/telemetry"
)

// RequestIDHeader names a request in its answer and in the log. A caller may choose it.
const RequestIDHeader = "x-request-id"

const patience = time.Second

// observe gives a call its ID, and on finish counts and logs it. A stream can last a whole
// shift, so it is neither timed nor traced.
func (a *API) observe(ctx context.Context, fullMethod string, unary bool) (_ context.Context, finish func(error)) {
	header := func(name string) string { return cmp.Or(metadata.ValueFromIncomingContext(ctx, name)...) }
	started, method, id := time.Now(), strings.TrimPrefix(fullMethod, metrics.MethodPrefix), telemetry.ChooseRequestID(header(RequestIDHeader))
	_ = grpc.SetHeader(ctx, metadata.Pairs(RequestIDHeader, id)) // It fails only if the caller has gone.
	ctx = telemetry.WithRequestID(ctx, id)
	span := trace.SpanFromContext(ctx)
	if unary {
		if parent := header("traceparent"); parent != "" {
			ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": parent, "tracestate": header("tracestate")})
		}
		ctx, span = a.Tracer.Start(ctx, fullMethod[1:], trace.WithSpanKind(trace.SpanKindServer))
	}
	return ctx, func(err error) {
		code, took := status.Code(err), time.Since(started)
		// A caller's timeout mostly arrives as a cancel, and a server that hangs must not look blameless.
		if unary && code == codes.Canceled && took >= patience {
			code = codes.DeadlineExceeded
		}
		// One caller's loop must not look like a server that is failing.
		if code == codes.ResourceExhausted && reasonOf(err) == refusal.RateLimited {
			a.Metrics.RateLimited()
		} else if a.Metrics.Call(method, code); unary {
			a.Metrics.CallTook(method, took)
		}
		if span.IsRecording() {
			span.SetAttributes(attribute.String("rpc.system", "grpc"), attribute.Int("rpc.grpc.status_code", int(code)), attribute.String("courierd.request_id", id))
			if metrics.ServersFault(code) {
				span.SetStatus(otelcodes.Error, code.String())
			}
		}
		span.End()
		// The message stays out, since it can quote the request.
		if a.Log.Enabled(ctx, slog.LevelDebug) {
			a.Log.DebugContext(ctx, "answered", "method", method, "code", code.String(), "took", took)
		}
	}
}

// runTraced makes each command of a stream a trace of its own.
func (r rider) runTraced(ctx context.Context, command *pb.Command) error {
	ctx, span := r.Tracer.Start(ctx, "command", trace.WithSpanKind(trace.SpanKindServer))
	defer span.End()
	err := r.run(ctx, command)
	if span.IsRecording() {
		parsed, _ := parseCommand(command)
		span.SetAttributes(attribute.String("courierd.city", r.cityID), attribute.String("courierd.courier_id", r.id),
			attribute.String("courierd.command", string(parsed.Kind)), attribute.String("courierd.refusal", string(refusal.ReasonOf(err))))
		if err != nil && refusal.ReasonOf(err) == "" {
			span.SetStatus(otelcodes.Error, "the command failed")
		}
	}
	return err
}
