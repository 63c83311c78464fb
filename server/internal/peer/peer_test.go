package peer

import (
	"bytes"
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/courierd/courierd/server/internal/peer/peerpb"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// saying returns news that carries a text.
func saying(text string) News { return News{Report: Report{Member: Member{Version: text}}} }

func newMesh(node string, secret byte) *Mesh {
	return must(New(Config{
		Node:   node,
		Secret: bytes.Repeat([]byte{secret}, 32),
		Whole:  func() News { return saying("whole") },
		Tailor: func(string) func(News) News { return func(news News) News { return news } },
		Log:    slog.New(slog.DiscardHandler),
	}))
}

func listen(t *testing.T, m *Mesh, register func(*grpc.Server)) (address string) {
	server := grpc.NewServer(m.ServerOptions()...)
	register(server)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

// followTwice follows until it has heard the whole and one broadcast, or the link fails.
func followTwice(t *testing.T, follower, followed *Mesh, to, address string) (heard string, err error) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	follower.Hear = func(_ string, news News, first bool) {
		heard += news.Report.Member.Version + " "
		if first {
			followed.Broadcast(saying("news"))
		} else {
			cancel()
		}
	}
	err = follower.follow(ctx, to, address, &link{})
	return heard, err
}

func TestOnlyANodeWithTheSecretCanFollow(t *testing.T) {
	followed := newMesh("a", 1)
	// With no gob to fall back on, this also shows that two nodes speak protobuf.
	address := listen(t, followed, func(server *grpc.Server) {
		peerpb.RegisterPeerServiceServer(server, service{mesh: followed})
	})

	for _, c := range []struct {
		secret  byte
		trusts  bool
		to, err string
		want    string
	}{
		{secret: 1, to: "a", want: "whole news "},
		{secret: 1, to: "z", err: "leads to node a"},
		{secret: 2, to: "a", err: "certificate"},
		{secret: 2, to: "a", trusts: true},
	} {
		follower := newMesh("b", c.secret)
		if c.trusts {
			own := must(tlsConfig(follower.Secret, "b"))
			trusting := &tls.Config{Certificates: own.Certificates, InsecureSkipVerify: true}
			follower.credentials = credentials.NewTLS(trusting)
		}
		heard, err := followTwice(t, follower, followed, c.to, address)
		if heard != c.want || !strings.Contains(err.Error(), c.err) {
			t.Errorf("%+v: heard %q, then %v", c, heard, err)
		}
	}
}

func TestAFollowerThatFallsBehindIsCutAndBlocksNobody(t *testing.T) {
	mesh := newMesh("a", 1)
	slow := &follower{queue: make(chan News, queueLength)}
	mesh.followers[slow] = struct{}{}
	for range 2 * queueLength {
		mesh.Broadcast(saying("news"))
	}
	count := 0
	for range slow.queue {
		count++
	}
	if count != queueLength || len(mesh.followers) != 0 {
		t.Errorf("it got %d messages, and %d followers are left", count, len(mesh.followers))
	}
}
