package client_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

// lossyStream breaks when the answer to a command arrives, every other time.
type lossyStream struct {
	grpc.ClientStream
	answers *atomic.Int64
}

func (s lossyStream) RecvMsg(message any) error {
	err := s.ClientStream.RecvMsg(message)
	response, _ := message.(*pb.ConnectResponse)
	if response.GetResult() != nil && s.answers.Add(1)%2 == 1 {
		return status.Error(codes.Unavailable, "the phone lost its signal")
	}
	return err
}

func TestACommandWhoseAnswerIsLostActsOnce(t *testing.T) {
	var answers atomic.Int64
	lossy := grpc.WithStreamInterceptor(func(
		ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn,
		method string, open grpc.Streamer, options ...grpc.CallOption,
	) (grpc.ClientStream, error) {
		stream, err := open(ctx, desc, conn, method, options...)
		return lossyStream{stream, &answers}, err
	})
	s := testserver.New(t, server.Config{}, client.Config{DialOptions: []grpc.DialOption{lossy}})
	link, id, ctx := s.Courier("c", 0), s.Place(), s.Context()
	s.Check(link.Accept(ctx, s.AwaitOffers(link, 1)[0].GetId()))
	s.Check(link.PickUp(ctx, id))
	s.Check(link.Depart(ctx, id))
	s.Check(link.Deliver(ctx, id))
	if answers.Load() != 10 {
		t.Errorf("five commands were answered %d times, not twice each", answers.Load())
	}
	s.RequireCleanAudit()
}

func TestCommandsQueuedInAnOutageRunInOrderAfterIt(t *testing.T) {
	s := testserver.New(t, server.Config{}, client.Config{})
	link, id := s.Courier("c", 0), s.Place()
	s.Check(link.Accept(s.Context(), s.AwaitOffers(link, 1)[0].GetId()))
	s.Stop()
	for link.Connected() {
		<-link.Changed()
	}
	for _, step := range []func(context.Context, string) error{link.PickUp, link.Depart} {
		impatient, giveUp := context.WithTimeout(t.Context(), 500*time.Millisecond)
		err := step(impatient, id)
		if !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "Unavailable") {
			t.Fatalf("with no server: %v", err)
		}
		giveUp()
		// This one is never queued, or the delivery below would be refused.
		if err := link.ReportLoss(impatient, id, "never sent"); err == nil {
			t.Fatal("a command ran after its context had ended")
		}
	}
	s.Start()
	s.Check(link.Deliver(s.Context(), id))
}

func TestALinkRenewsItsTokenAndReplacesAnExpiredOne(t *testing.T) {
	s := testserver.New(t, server.Config{}, client.Config{})
	s.Register("c")
	var newest atomic.Pointer[string]
	link := s.Admin.OpenLink(t.Context(), client.LinkConfig{Token: func(context.Context) (string, error) {
		signed := s.TokenFor(2*time.Second, access.Courier, "c", testserver.City)
		newest.Store(&signed)
		return signed, nil
	}})
	defer link.Close()
	first := s.Await(link, func(*pb.CourierState) bool { return true }).GetTokenExpireTime().AsTime()
	s.Await(link, func(state *pb.CourierState) bool { return state.GetServerTime().AsTime().After(first) })

	s.Stop()
	// The token must be seen to have expired, and only a running server can say so.
	other := testserver.Join(t, server.Config{Key: s.Config.Key}, client.Config{})
	held := client.WithToken(s.Context(), *newest.Load())
	for tick := time.Tick(50 * time.Millisecond); ; <-tick {
		_, err := other.Admin.Work.GetWork(held, &pb.GetWorkRequest{City: testserver.City})
		if client.Reason(err) == "TOKEN_EXPIRED" {
			break
		}
		s.Check(held.Err())
	}
	s.Start()
	s.Check(link.GoOnline(s.Context()))
}

func TestARevokedLinkFetchesNoNewToken(t *testing.T) {
	s := testserver.New(t, server.Config{}, client.Config{})
	s.Register("c")
	link := s.Admin.OpenLink(t.Context(), client.LinkConfig{Token: func(context.Context) (string, error) {
		return s.Token(access.Courier, "c", testserver.City), nil
	}})
	defer link.Close()
	s.Check(link.GoOnline(s.Context()))
	revoke := &pb.RevokeCourierTokensRequest{City: testserver.City, Id: "c"}
	_, err := s.Admin.Couriers.RevokeCourierTokens(s.Context(), revoke)
	s.Check(err)
	select {
	case <-link.Done():
	case <-s.Context().Done():
	}
	if client.Reason(link.Err()) != "TOKEN_REVOKED" {
		t.Errorf("got %v", link.Err())
	}
}

func TestALinkThatCannotSucceedEndsWithTheReason(t *testing.T) {
	s := testserver.New(t, server.Config{}, client.Config{})
	for want, signed := range map[string]string{
		"NOT_FOUND":         s.Token(access.Courier, "unregistered", testserver.City),
		"TOKEN_INVALID":     "nonsense",
		"PERMISSION_DENIED": s.Token(access.Merchant, "shop", ""),
	} {
		fixed := func(context.Context) (string, error) { return signed, nil }
		link := s.Admin.OpenLink(t.Context(), client.LinkConfig{Token: fixed})
		if err := link.GoOnline(s.Context()); client.Reason(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	link := s.Courier("c", 0)
	s.Check(s.Admin.Close())
	if err := link.GoOffline(s.Context()); !errors.Is(err, client.ErrClosed) {
		t.Errorf("after closing the client: %v", err)
	}
}

func TestWorkGoesOnWhileARenewalHangs(t *testing.T) {
	s := testserver.New(t, server.Config{}, client.Config{})
	s.Register("c")
	var calls atomic.Int64
	hanging := make(chan struct{})
	link := s.Admin.OpenLink(t.Context(), client.LinkConfig{Token: func(ctx context.Context) (string, error) {
		if calls.Add(1) == 1 {
			return s.TokenFor(8*time.Second, access.Courier, "c", testserver.City), nil
		}
		select {
		case hanging <- struct{}{}:
		case <-ctx.Done():
		}
		<-ctx.Done()
		return "", ctx.Err()
	}})
	defer link.Close()
	<-hanging
	s.Check(link.GoOnline(s.Context()))
}
