package api

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/courierd/courierd/internal/address"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/imports"
	"github.com/courierd/courierd/server/internal/blob"
	"github.com/courierd/courierd/server/internal/openid"
	"github.com/courierd/courierd/server/internal/telemetry"
	"github.com/courierd/courierd/store"
)

const errorDomain = "courierd"

// The reasons of failures, after which a request may or may not have taken effect.
const (
	databaseUnavailable refusal.Reason = "DATABASE_UNAVAILABLE"
	filesUnavailable    refusal.Reason = "FILES_UNAVAILABLE"
	internalError       refusal.Reason = "INTERNAL"
)

// Any other reason is FAILED_PRECONDITION: the request is sound, but not now.
var codesByReason = map[refusal.Reason]codes.Code{
	refusal.InvalidArgument:      codes.InvalidArgument,
	refusal.QuoteMismatch:        codes.InvalidArgument,
	refusal.AddressNotFound:      codes.InvalidArgument,
	refusal.AddressDoubtful:      codes.InvalidArgument,
	refusal.GeocoderUnavailable:  codes.Unavailable,
	refusal.CodeNotSent:          codes.Unavailable,
	refusal.NotFound:             codes.NotFound,
	refusal.AlreadyExists:        codes.AlreadyExists,
	refusal.IdempotencyKeyReused: codes.AlreadyExists,
	refusal.TokenInvalid:         codes.Unauthenticated,
	refusal.TokenRevoked:         codes.Unauthenticated,
	refusal.TokenExpired:         codes.Unauthenticated,
	refusal.SignInFailed:         codes.Unauthenticated,
	refusal.CodeRequired:         codes.Unauthenticated,
	refusal.ProviderRefused:      codes.Unauthenticated,
	refusal.NotInvited:           codes.PermissionDenied,
	refusal.TooManyGuesses:       codes.ResourceExhausted,
	refusal.AccountChanged:       codes.Aborted,
	providerUnavailable:          codes.Unavailable,
	refusal.PermissionDenied:     codes.PermissionDenied,
	refusal.CourierSuspended:     codes.PermissionDenied,
	refusal.VersionConflict:      codes.Aborted,
	refusal.StreamReplaced:       codes.Aborted,
	refusal.StreamStalled:        codes.ResourceExhausted,
	refusal.Overloaded:           codes.ResourceExhausted,
	refusal.RateLimited:          codes.ResourceExhausted,
	refusal.ServerStopping:       codes.Unavailable,
	databaseUnavailable:          codes.Unavailable,
	filesUnavailable:             codes.Unavailable,
	refusal.CursorExpired:        codes.OutOfRange,
	internalError:                codes.Internal,
}

func codeOf(reason refusal.Reason) codes.Code {
	if code, listed := codesByReason[reason]; listed {
		return code
	}
	return codes.FailedPrecondition
}

// explain returns what a caller is told of an error. A failure's own text goes
// only to the log, since it may hold SQL or addresses.
func (a *API) explain(ctx context.Context, method string, err error) *refusal.Error {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return refused
	}
	if errors.Is(err, blob.ErrUnavailable) {
		a.Log.WarnContext(ctx, "the file store is unavailable", "method", method, "error", err)
		const message = "the file store is unavailable; send the same request again"
		return &refusal.Error{Reason: filesUnavailable, Message: message}
	}
	if errors.Is(err, openid.ErrDown) {
		a.Log.WarnContext(ctx, "the identity provider is unavailable", "error", err)
		return &refusal.Error{Reason: providerUnavailable, Message: openid.ErrDown.Error() + "; try again"}
	}
	if store.Unavailable(err) {
		cause := a.Env.Store.Diagnose(err)
		// An outage is logged once, and not for each call.
		if !a.Env.Store.Down() && !store.ShardDown(err) {
			a.Log.WarnContext(ctx, "the database is unavailable", "method", method, "error", err)
		}
		return &refusal.Error{Reason: databaseUnavailable, Message: cause + "; send the same request again"}
	}
	a.Log.ErrorContext(ctx, "a request failed", "method", method, "error", err)
	const format = "the server failed, and its log says why under request %s; it is safe to send the same request again"
	return &refusal.Error{Reason: internalError, Message: fmt.Sprintf(format, telemetry.RequestID(ctx))}
}

// statusOf is the one mapping from a handler's error to a gRPC status.
func (a *API) statusOf(ctx context.Context, method string, err error) *status.Status {
	if own, isStatus := status.FromError(err); isStatus {
		return own
	}
	if ctx.Err() != nil {
		return status.FromContextError(ctx.Err())
	}
	return Status(a.explain(ctx, method, err), choicesIn(ctx, err)...)
}

// choicesIn returns what a caller may choose among to mend their request, if anything.
func choicesIn(ctx context.Context, err error) []protoadapt.MessageV1 {
	if unmatched, ok := errors.AsType[*imports.ColumnsError](err); ok {
		return []protoadapt.MessageV1{&pb.ImportedColumns{Columns: lists.Map(unmatched.Headings, headingProto)}}
	}
	doubt, ok := errors.AsType[*address.Doubt](err)
	if !ok {
		return nil
	}
	// A call with a bad header never gets as far as an address.
	system, _ := wantedSystem(ctx)
	converted, _ := inSystem(
		&pb.AddressCandidates{Candidates: lists.Map(doubt.Candidates, addressCandidateProto)},
		system,
	)
	candidates, _ := converted.(*pb.AddressCandidates)
	return []protoadapt.MessageV1{candidates}
}

// Status returns the gRPC status of a refusal, with its reason and field as details, and then any others.
func Status(refused *refusal.Error, others ...protoadapt.MessageV1) *status.Status {
	info := &errdetails.ErrorInfo{Reason: string(refused.Reason), Domain: errorDomain}
	if refused.Cause != "" {
		info.Metadata = map[string]string{"cause": refused.Cause}
	}
	details := []protoadapt.MessageV1{info}
	if refused.Field != "" {
		violations := []*errdetails.BadRequest_FieldViolation{{Field: refused.Field, Description: refused.Message}}
		details = append(details, &errdetails.BadRequest{FieldViolations: violations})
	}
	if refused.RetryAfter > 0 {
		delay := durationpb.New(refused.RetryAfter.Truncate(time.Millisecond))
		details = append(details, &errdetails.RetryInfo{RetryDelay: delay})
	}
	plain := status.New(codeOf(refused.Reason), refused.Error())
	if detailed, err := plain.WithDetails(append(details, others...)...); err == nil {
		return detailed
	}
	return plain
}

// refusalProto is statusOf for one part of a call, such as a command on a stream.
func (a *API) refusalProto(ctx context.Context, err error) *pb.Refusal {
	if err == nil {
		return nil
	}
	method, _ := grpc.Method(ctx)
	refused := a.explain(ctx, method, err)
	return &pb.Refusal{
		Code:      int32(codeOf(refused.Reason)),
		Reason:    string(refused.Reason),
		Message:   refused.Error(),
		Retryable: refusal.ReasonOf(err) == "" || refused.Reason == refusal.GeocoderUnavailable,
	}
}

// ReasonOf returns the reason in a status, or "".
func ReasonOf(answer error) refusal.Reason {
	for _, detail := range status.Convert(answer).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return refusal.Reason(info.GetReason())
		}
	}
	return ""
}
