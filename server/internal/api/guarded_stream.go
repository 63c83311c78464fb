package api

import (
	"context"
	"time"

	"google.golang.org/grpc"

	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/server/internal/wake"
)

const (
	// A stream ends within about this long of its credentials.
	recheckEvery = 2 * time.Second
	// These are multiples of StallTimeout, which is for a courier's small messages. A part of a report
	// or a file takes longer to read, and a part of an upload may cross a phone's network.
	readStallFactor = 6
	sendStallFactor = 18
)

// guardedStream keeps a stream from outliving its credentials, and from holding anything for a peer
// who has stopped. gRPC's own calls block until the handler returns, so each runs beside the handler.
type guardedStream struct {
	grpc.ServerStream
	ctx          context.Context
	end          context.CancelCauseFunc
	place        *admitted
	stallTimeout time.Duration
}

// guard runs a stream's handler, and returns why the stream ended.
func (a *API) guard(
	ctx context.Context, c call, place *admitted, stream grpc.ServerStream,
	handle func(context.Context, grpc.ServerStream) error,
) error {
	guarded := &guardedStream{ServerStream: stream, place: place, stallTimeout: a.StallTimeout}
	guarded.ctx, guarded.end = context.WithCancelCause(ctx)
	defer guarded.end(nil)
	// Only a node that holds the city can check a courier.
	if c.home == nil || callerOf(ctx).Own().CourierID == "" {
		go a.followCredentials(guarded.ctx, c, guarded.end)
	}

	err := handle(guarded.ctx, guarded)
	if cause := context.Cause(guarded.ctx); err != nil && refusal.ReasonOf(cause) != "" {
		return cause
	}
	return err
}

// followCredentials calls end once the caller may no longer make the call. While the database is
// away nobody can revoke anything, so a failure to ask ends nothing.
func (a *API) followCredentials(ctx context.Context, c call, end context.CancelCauseFunc) {
	for wake.After(ctx, recheckEvery) {
		err := a.Authenticator.Recheck(ctx, callerOf(ctx))
		if err == nil {
			err = a.checkSuspension(ctx, c, callerOf(ctx))
		}
		if refusal.ReasonOf(err) != "" {
			end(err)
		}
	}
}

func (s *guardedStream) SendMsg(message any) error {
	return s.await("read", readStallFactor*s.stallTimeout, func() error { return s.ServerStream.SendMsg(message) })
}

func (s *guardedStream) RecvMsg(message any) error {
	return s.await("sent", sendStallFactor*s.stallTimeout, func() error { return s.ServerStream.RecvMsg(message) })
}

// await waits for the peer. Meanwhile the call does no work, so its room goes to others.
func (s *guardedStream) await(verb string, patience time.Duration, transfer func() error) error {
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	s.place.stepOut()
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer recoverInto(&err)
		err = transfer()
	}()
	select {
	case err := <-done:
		if err != nil {
			return err
		}
		return s.place.stepIn(s.ctx)
	case <-time.After(patience):
		s.end(refusal.New(refusal.StreamStalled, "the caller %s nothing for %v", verb, patience))
	case <-s.ctx.Done():
	}
	return context.Cause(s.ctx)
}
