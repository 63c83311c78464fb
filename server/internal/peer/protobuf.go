package peer

import (
	"context"

	"google.golang.org/grpc"

	"github.com/courierd/courierd/server/internal/peer/peerpb"
)

type service struct {
	peerpb.UnsafePeerServiceServer
	mesh *Mesh
}

func (s service) Follow(request *peerpb.FollowRequest, stream grpc.ServerStreamingServer[peerpb.News]) error {
	send := func(news News) error { return stream.Send(encodeNews(news)) }
	return s.mesh.serve(stream.Context(), request.GetFollowerId(), request.GetFollowedId(), send)
}

// receiver returns a peer's next message.
type receiver func() (News, error)

func followInProtobuf(ctx context.Context, conn *grpc.ClientConn, followerID, followedID string) (receiver, error) {
	request := &peerpb.FollowRequest{FollowerId: followerID, FollowedId: followedID}
	stream, err := peerpb.NewPeerServiceClient(conn).Follow(ctx, request)
	if err != nil {
		return nil, err
	}
	return func() (News, error) {
		encoded, err := stream.Recv()
		return decodeNews(encoded), err
	}, nil
}
