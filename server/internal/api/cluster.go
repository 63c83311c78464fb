package api

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lists"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/cluster"
)

const (
	// forwarded keeps two nodes that each take the other for the owner from calling in a circle.
	forwarded       = "courierd-forwarded"
	askOwnerTimeout = time.Second
)

type clusterService struct {
	pb.UnsafeClusterServiceServer
	*API
}

func (s clusterService) GetCluster(ctx context.Context, _ *pb.GetClusterRequest) (*pb.GetClusterResponse, error) {
	if err := access.Require(callerOf(ctx), access.ReadCluster, access.Resource{}); err != nil {
		return nil, err
	}
	seen := s.Cluster.Status()
	return &pb.GetClusterResponse{Cluster: &pb.Cluster{
		AnsweringNodeId: s.Cluster.ID(),
		UsesEtcd:        s.Cluster.UsesEtcd(),
		EtcdReachable:   s.Cluster.EtcdReachable(),
		Nodes:           lists.Map(seen.Nodes, nodeProto),
		Owners: lists.Map(seen.Owners, func(o cluster.Owner) *pb.CityOwner {
			return &pb.CityOwner{City: o.City, NodeId: o.Node, Epoch: o.Epoch}
		}),
	}}, nil
}

func nodeProto(n cluster.NodeStatus) *pb.Node {
	shown := &pb.Node{
		Id:          n.ID,
		Version:     n.Version,
		PeerAddress: n.PeerAddress,
		StartTime:   timeProto(n.StartTime),
		StreamCount: int32(n.Streams),
		Linked:      n.Linked,
	}
	if n.Trouble != nil {
		shown.Trouble = n.Trouble.Error()
	}
	return shown
}

// askOwner has the city's owner answer the present call. If it reports false, this node should.
func (a *API) askOwner(ctx context.Context, city string, request, response any) bool {
	conn := a.Cluster.OwnerConn(city)
	if conn == nil || len(metadata.ValueFromIncomingContext(ctx, forwarded)) > 0 {
		return false
	}
	name, _ := grpc.Method(ctx)
	headers := metadata.Pairs("authorization", firstHeader(ctx, "authorization"), forwarded, "1")
	ctx, cancel := context.WithTimeout(metadata.NewOutgoingContext(ctx, headers), askOwnerTimeout)
	defer cancel()
	return conn.Invoke(ctx, name, request, response) == nil
}
