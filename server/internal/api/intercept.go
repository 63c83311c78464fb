package api

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"buf.build/go/protovalidate"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/cluster"
)

// call is one request, or one stream, on its way to a handler.
type call struct {
	// method is the full name, as in "/courierd.v1.OrderService/GetOrder".
	method   string
	isStream bool
	// isOpen is true of a service that is not courierd's API.
	isOpen bool
	// isRelayed is true if another node has passed it on. home is set if this node must, as its token shows.
	isRelayed bool
	home      *cluster.Home
}

func (c call) needsNoToken() bool { return c.isOpen || NeedsNoToken(c.method) }

// intercept is what every call passes, of any kind and on any port: it is observed, its caller
// is identified and held to their limits, a panic ends only itself, and its error becomes a status.
func (a *API) intercept(ctx context.Context, c call, handle func(context.Context, call, *admitted) error) (err error) {
	c.isOpen = isOpen(c.method)
	c.isRelayed = !c.isOpen && isFromNode(ctx)
	if c.isRelayed {
		a.relayed.Add(1)
		defer a.relayed.Add(-1)
	}
	ctx, observation := a.observe(ctx, c)
	defer func() {
		err = a.statusOf(ctx, c.method, err).Err()
		observation.finish(ctx, err)
	}()
	defer recoverInto(&err)

	var in entrance
	defer in.leave()
	if c.isStream {
		err = a.admitStream(ctx, c, &in)
	} else {
		err = a.admit(ctx, c, &in)
	}
	if err != nil {
		return err
	}

	err = handle(in.ctx, in.call, in.place)
	if c.isOpen {
		// These services word their own errors, which hold nothing to hide.
		return status.Convert(err).Err()
	}
	return err
}

// entrance is how far a call has been let in. Once it is in, ctx has its caller.
type entrance struct {
	ctx   context.Context
	call  call
	place *admitted
}

func (in *entrance) leave() {
	if in.place != nil {
		in.place.leave()
	}
}

func (a *API) admit(ctx context.Context, c call, in *entrance) error {
	who, err := a.identify(ctx, &c)
	if err != nil {
		return err
	}
	if in.place, err = a.Limits.enter(ctx, c, who); err != nil {
		return err
	}
	if who, err = a.confirm(ctx, c, who); err != nil {
		return err
	}
	in.ctx, in.call = context.WithValue(ctx, callerKey{}, who), c
	return nil
}

func (a *API) admitStream(ctx context.Context, c call, in *entrance) error {
	return onSpareStack(func() error { return a.admit(ctx, c, in) })
}

func (a *API) interceptUnary(
	ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler,
) (response any, err error) {
	err = a.intercept(ctx, call{method: info.FullMethod}, func(ctx context.Context, c call, place *admitted) error {
		system, err := wantedSystem(ctx)
		if err != nil {
			return err
		}
		if home := a.homeOfRequest(ctx, c, request); home != nil {
			place.giveUpPlace()
			response, err = relayUnary(ctx, home, c.method, request)
			return err
		}
		if err := checkRequest(ctx, request); err != nil {
			return err
		}
		if response, err = handler(ctx, request); err != nil {
			return err
		}
		response, err = inSystem(response, system)
		return err
	})
	if err != nil {
		return nil, err
	}
	return response, nil
}

func (a *API) interceptStream(
	service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler,
) error {
	c := call{method: info.FullMethod, isStream: true}
	return a.intercept(stream.Context(), c, func(ctx context.Context, c call, place *admitted) error {
		system, err := wantedSystem(ctx)
		if err != nil {
			return err
		}
		handle := func(ctx context.Context, stream grpc.ServerStream) error {
			checked := &checkedStream{ServerStream: stream, ctx: ctx, system: system, oneRequest: !info.IsClientStream}
			serve := func(stream grpc.ServerStream) error { return handler(service, stream) }
			return a.serveOrRelay(c, place, checked, serve)
		}
		if isOpen(c.method) || slices.Contains(courierStreams, c.method) {
			return handle(ctx, stream)
		}
		return a.guard(ctx, c, place, stream, handle)
	})
}

// checkedStream does for a stream's messages what interceptUnary does for a request and its answer.
type checkedStream struct {
	grpc.ServerStream
	ctx    context.Context
	system pb.CoordinateSystem
	// A stream of many requests answers a bad one itself, and carries on.
	oneRequest bool
}

func (s *checkedStream) Context() context.Context { return s.ctx }

func (s *checkedStream) RecvMsg(request any) error {
	if err := s.ServerStream.RecvMsg(request); err != nil || !s.oneRequest {
		return err
	}
	return checkRequest(s.ctx, request)
}

func (s *checkedStream) SendMsg(answer any) error {
	answer, err := inSystem(answer, s.system)
	if err != nil {
		return err
	}
	return s.ServerStream.SendMsg(answer)
}

// checkRequest holds a request to the token's city and to its fields' rules.
func checkRequest(ctx context.Context, request any) error {
	if city := cityOf(request); city != "" {
		if err := callerOf(ctx).CheckCity(city); err != nil {
			return err
		}
	}
	message, ok := request.(proto.Message)
	if !ok {
		return fmt.Errorf("a request of type %T is no protobuf message", request)
	}
	return validate("", message)
}

// validate checks the rules in the .proto files, naming fields under a prefix.
func validate(prefix string, message proto.Message) error {
	err := protovalidate.Validate(message, protovalidate.WithFailFast())
	if broken, ok := errors.AsType[*protovalidate.ValidationError](err); ok {
		first := broken.Violations[0].Proto
		return refusal.Invalid(prefix+protovalidate.FieldPathString(first.GetField()), "%s", first.GetMessage())
	}
	return err
}

// recoverInto, when deferred, turns a panic into a failure, so that one request cannot stop a node.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}
