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
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newMesh(node string, secret byte, hear func(string, string, bool)) *Mesh[string] {
	return must(New(Config[string]{
		Node: node, Secret: bytes.Repeat([]byte{secret}, 32), Whole: func() string { return "whole" }, Hear: hear, Log: slog.New(slog.DiscardHandler),
	}))
}

func TestOnlyANodeWithTheSecretCanFollow(t *testing.T) {
	followed := newMesh("a", 1, nil)
	server, listener := grpc.NewServer(followed.ServerOptions()...), must(net.Listen("tcp", "127.0.0.1:0"))
	followed.Register(server)
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()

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
		ctx, cancel := context.WithCancel(t.Context())
		var heard string
		follower := newMesh("b", c.secret, func(_, message string, first bool) {
			if heard += message + " "; first {
				followed.Broadcast("news")
			} else {
				cancel()
			}
		})
		if c.trusts {
			own := must(tlsConfig(follower.Secret, "b"))
			follower.credentials = credentials.NewTLS(&tls.Config{Certificates: own.Certificates, InsecureSkipVerify: true})
		}
		err := follower.follow(ctx, c.to, listener.Addr().String(), &link{})
		if cancel(); heard != c.want || !strings.Contains(err.Error(), c.err) {
			t.Errorf("%+v: heard %q, then %v", c, heard, err)
		}
	}
}

func TestAFollowerThatFallsBehindIsCutAndBlocksNobody(t *testing.T) {
	mesh, slow := newMesh("a", 1, nil), &follower[string]{queue: make(chan string, queueLength)}
	mesh.followers[slow] = struct{}{}
	for range 2 * queueLength {
		mesh.Broadcast("news")
	}
	count := 0
	for range slow.queue {
		count++
	}
	if count != queueLength || len(mesh.followers) != 0 {
		t.Errorf("it got %d messages, and %d followers are left", count, len(mesh.followers))
	}
}
