package api

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/grpc"

	"github.com/courierd/courierd/internal/lists"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/work"
)

const defaultListingLimit = 50

type workService struct {
	pb.UnsafeWorkServiceServer
	*API
}

func (s workService) GetWork(ctx context.Context, _ *pb.GetWorkRequest) (*pb.GetWorkResponse, error) {
	caller, err := work.Begin(ctx, s.Env, callerOf(ctx))
	if err != nil {
		return nil, err
	}
	state, err := readState(ctx, caller)
	return &pb.GetWorkResponse{State: state}, err
}

func (s workService) RunCommand(ctx context.Context, request *pb.RunCommandRequest) (*pb.RunCommandResponse, error) {
	caller, err := work.BeginEvenIfSuspended(ctx, s.Env, callerOf(ctx))
	if err != nil {
		return nil, err
	}
	if err := s.runCommand(ctx, caller, request.GetCommand()); err != nil {
		return nil, err
	}
	state, err := readState(ctx, caller)
	return &pb.RunCommandResponse{State: state}, err
}

func readState(ctx context.Context, caller work.Courier) (*pb.CourierState, error) {
	stored, err := caller.Read(ctx)
	if err != nil {
		return nil, err
	}
	return stateProto(caller.State(stored), callerOf(ctx).ExpireTime), nil
}

func (s workService) WatchWork(_ *pb.WatchWorkRequest, stream grpc.ServerStreamingServer[pb.WatchWorkResponse]) error {
	transmit := func(message *pb.ConnectResponse) error {
		return stream.Send(&pb.WatchWorkResponse{State: message.GetState()})
	}
	c := &courierStream{API: s.API, transmit: transmit, heartbeat: time.Tick(heartbeatEvery)}
	return c.serve(stream.Context())
}

func (s workService) ReportFixes(ctx context.Context, request *pb.ReportFixesRequest) (*pb.ReportFixesResponse, error) {
	caller, err := work.BeginReporting(ctx, s.Env, callerOf(ctx))
	if err != nil {
		return nil, err
	}
	readings, ignored := readingsOf(request.GetFixes())
	if ignored == nil {
		ignored = caller.ReportBatch(readings)
	}
	return &pb.ReportFixesResponse{Ignored: s.refusalProto(ctx, ignored)}, nil
}

func (s workService) ListPool(ctx context.Context, request *pb.ListPoolRequest) (*pb.ListPoolResponse, error) {
	caller, err := work.Begin(ctx, s.Env, callerOf(ctx))
	if err != nil {
		return nil, err
	}
	listings := caller.Browse(int(cmp.Or(request.GetLimit(), defaultListingLimit)))
	return &pb.ListPoolResponse{Listings: lists.Map(listings, listingProto)}, nil
}
