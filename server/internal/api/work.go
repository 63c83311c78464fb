package api

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/grpc"

	"github.com/courierd/courierd/internal/lists"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const (
	// Proxies commonly cut a response that is silent for 30 or 60 seconds.
	heartbeatEvery      = 25 * time.Second
	defaultListingLimit = 50
)

type workService struct {
	pb.UnsafeWorkServiceServer
	*API
}

func (s workService) GetWork(ctx context.Context, _ *pb.GetWorkRequest) (*pb.GetWorkResponse, error) {
	state, err := s.stateAfter(ctx, func(rider) error { return nil })
	return &pb.GetWorkResponse{State: state}, err
}

func (s workService) RunCommand(ctx context.Context, request *pb.RunCommandRequest) (*pb.RunCommandResponse, error) {
	state, err := s.stateAfter(ctx, func(r rider) error { return r.run(ctx, request.GetCommand()) })
	return &pb.RunCommandResponse{State: state}, err
}

func (s workService) stateAfter(ctx context.Context, do func(rider) error) (*pb.CourierState, error) {
	r, err := s.riderOf(ctx)
	if err != nil {
		return nil, err
	}
	if err := do(r); err != nil {
		return nil, err
	}
	work, err := r.readWork(ctx, s.Store.Shard(r.cityID).Work)
	if err != nil {
		return nil, err
	}
	return r.stateProto(work, callerOf(ctx).ExpireTime), nil
}

func (s workService) WatchWork(_ *pb.WatchWorkRequest, stream grpc.ServerStreamingServer[pb.WatchWorkResponse]) error {
	c := &courierStream{heartbeat: time.Tick(heartbeatEvery), transmit: func(message *pb.ConnectResponse) error {
		return stream.Send(&pb.WatchWorkResponse{State: message.GetState()})
	}}
	return c.serve(stream.Context(), s.API)
}

func (s workService) ReportFixes(ctx context.Context, request *pb.ReportFixesRequest) (*pb.ReportFixesResponse, error) {
	r, err := s.riderOf(ctx)
	if err != nil {
		return nil, err
	}
	return &pb.ReportFixesResponse{Ignored: s.refusalProto(ctx, r.reportBatch(request.GetFixes()))}, nil
}

func (s workService) ListPool(ctx context.Context, request *pb.ListPoolRequest) (*pb.ListPoolResponse, error) {
	r, err := s.riderOf(ctx)
	if err != nil {
		return nil, err
	}
	listings := r.city.Browse(r.id, int(cmp.Or(request.GetLimit(), defaultListingLimit)), s.Store.Now())
	return &pb.ListPoolResponse{Listings: lists.Map(listings, listingProto)}, nil
}
