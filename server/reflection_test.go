package server_test

import (
	"testing"

	reflection "google.golang.org/grpc/reflection/grpc_reflection_v1"
)

func TestReflectionShowsTheAPIAndNotTheMessagesBetweenNodes(t *testing.T) {
	n := onSQLite(t)
	stream, err := reflection.NewServerReflectionClient(n.dial()).ServerReflectionInfo(n.Context())
	n.Check(err)
	for symbol, shown := range map[string]bool{"courierd.v1.OrderService": true, "courierd.peer.v2.News": false} {
		asked := &reflection.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: symbol}
		n.Check(stream.Send(&reflection.ServerReflectionRequest{MessageRequest: asked}))
		answer, err := stream.Recv()
		n.Check(err)
		if found := answer.GetFileDescriptorResponse() != nil; found != shown {
			t.Errorf("%s is shown: %v", symbol, found)
		}
	}
	n.Check(stream.CloseSend())
}
