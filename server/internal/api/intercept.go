package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"buf.build/go/protovalidate"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

func (a *API) interceptUnary(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (response any, err error) {
	if public(info.FullMethod) {
		return handler(ctx, request)
	}
	growStack()
	ctx, finish := a.observe(ctx, info.FullMethod, true)
	defer func() { finish(err) }()
	err = survive(func() error {
		ctx, err := a.authorize(ctx, info.FullMethod)
		if err != nil {
			return err
		}
		return a.Limits.run(ctx, info.FullMethod, false, func() error {
			system, err := wantedSystem(ctx)
			if err := cmp.Or(err, admit(ctx, request)); err != nil {
				return err
			}
			if response, err = handler(ctx, request); err == nil {
				response, err = inSystem(response, system)
			}
			return err
		})
	})
	if err != nil {
		return nil, a.statusOf(ctx, info.FullMethod, err).Err()
	}
	return response, nil
}

func (a *API) interceptStream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) (err error) {
	if public(info.FullMethod) {
		return handler(service, stream)
	}
	ctx, finish := a.observe(stream.Context(), info.FullMethod, false)
	defer func() { finish(err) }()
	err = survive(func() error {
		ctx, err := a.authorize(ctx, info.FullMethod)
		if err != nil {
			return err
		}
		system, err := wantedSystem(ctx)
		if err != nil {
			return err
		}
		return a.Limits.run(ctx, info.FullMethod, true, func() error {
			return handler(service, &authorizedStream{ServerStream: stream, ctx: ctx, system: system, oneRequest: !info.IsClientStream})
		})
	})
	return a.statusOf(ctx, info.FullMethod, err).Err()
}

type authorizedStream struct {
	grpc.ServerStream
	ctx    context.Context
	system pb.CoordinateSystem
	// A stream of many requests answers a bad one itself, and carries on.
	oneRequest bool
}

func (s *authorizedStream) Context() context.Context { return s.ctx }

func (s *authorizedStream) RecvMsg(request any) error {
	if err := s.ServerStream.RecvMsg(request); err != nil || !s.oneRequest {
		return err
	}
	return admit(s.ctx, request)
}

func (s *authorizedStream) SendMsg(answer any) error {
	answer, err := inSystem(answer, s.system)
	if err != nil {
		return err
	}
	return s.ServerStream.SendMsg(answer)
}

// admit checks a request against its field rules and the token's city.
func admit(ctx context.Context, request any) error {
	if scoped, ok := request.(interface{ GetCity() string }); ok && scoped.GetCity() != "" {
		if err := callerOf(ctx).checkCity(scoped.GetCity()); err != nil {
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

// survive turns a panic into a failure, so that one request cannot stop a city.
func survive(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}
