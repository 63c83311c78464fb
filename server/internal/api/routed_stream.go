package api

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"google.golang.org/grpc"

	"github.com/courierd/courierd/server/internal/city"
	"github.com/courierd/courierd/server/internal/cluster"
	"github.com/courierd/courierd/server/internal/wake"
)

// errElsewhere unwinds a stream's handler once the first message has shown that the city is elsewhere.
var errElsewhere = errors.New("the city is held by another node")

// routedStream learns a stream's city from its first message, which a handler reads before it does anything.
type routedStream struct {
	*checkedStream
	api  *API
	call call
	end  context.CancelCauseFunc

	first any
	home  *cluster.Home
}

// serveOrRelay has a stream served by its handler, or else by the node that holds its city.
func (a *API) serveOrRelay(c call, place *admitted, stream *checkedStream, serve func(grpc.ServerStream) error) error {
	ctx, caller := stream.ctx, stream.ServerStream
	if c.home != nil {
		place.giveUpPlace()
		return a.relayStream(ctx, c, c.home, caller, nil)
	}
	if c.isOpen || slices.Contains(courierStreams, c.method) {
		return serve(stream)
	}
	routed := &routedStream{checkedStream: stream, api: a, call: c}
	stream.ctx, routed.end = context.WithCancelCause(ctx)
	defer routed.end(nil)
	err := serve(routed)
	if routed.home != nil {
		place.giveUpPlace()
		return a.relayStream(ctx, c, routed.home, caller, routed.first)
	}
	if errors.Is(context.Cause(stream.ctx), city.ErrMoved) {
		return city.ErrMoved
	}
	return err
}

func (s *routedStream) RecvMsg(request any) error {
	if err := s.checkedStream.RecvMsg(request); err != nil || s.first != nil {
		return err
	}
	s.first = request
	if s.home = s.api.homeOfRequest(s.ctx, s.call, request); s.home != nil {
		return errElsewhere
	}
	if slices.Contains(watches, s.call.method) && s.api.Cluster.UsesEtcd() {
		go s.endOnceMoved(cmp.Or(callerOf(s.ctx).City, cityOf(request)))
	}
	return nil
}

// endOnceMoved keeps a watch from holding its city on a node that has no other use for it.
func (s *routedStream) endOnceMoved(cityID string) {
	wasElsewhere := false
	for wake.After(s.ctx, recheckEvery) {
		isElsewhere := s.api.Cluster.HasMoved(cityID)
		if wasElsewhere && isElsewhere {
			s.end(city.ErrMoved)
		}
		wasElsewhere = isElsewhere
	}
}
