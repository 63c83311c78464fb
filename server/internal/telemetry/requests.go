// Package telemetry ties a request's log lines and spans together, and serves profiles.
// A collector that is slow or down loses spans, and delays no call.
package telemetry

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"regexp"

	"go.opentelemetry.io/otel/trace"
)

var usableID = regexp.MustCompile(`^[A-Za-z0-9_.:=+/-]{1,64}$`)

// ChooseRequestID keeps the caller's if it is safe in a log and a header, and otherwise makes one.
func ChooseRequestID(given string) string {
	if given != "" && usableID.MatchString(given) {
		return given
	}
	return fmt.Sprintf("%016x", rand.Uint64())
}

type requestIDKey struct{}

// WithRequestID returns a context whose log lines carry the ID.
func WithRequestID(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, requestIDKey{}, id)
}

// RequestID returns the context's, or "".
func RequestID(ctx context.Context) string {
	id, _ := ctx.Value(requestIDKey{}).(string)
	return id
}

// WithRequestIDs returns a logger that adds the request and trace of each line's context.
func WithRequestIDs(log *slog.Logger) *slog.Logger { return slog.New(handler{log.Handler()}) }

type handler struct{ slog.Handler }

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	if id := RequestID(ctx); id != "" {
		record.AddAttrs(slog.String("request_id", id))
	}
	if span := trace.SpanContextFromContext(ctx); span.IsSampled() {
		record.AddAttrs(slog.String("trace_id", span.TraceID().String()))
	}
	return h.Handler.Handle(ctx, record)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(attrs)}
}

func (h handler) WithGroup(name string) slog.Handler { return handler{h.Handler.WithGroup(name)} }
