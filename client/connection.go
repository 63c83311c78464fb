package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const (
	retryCommandAfter = 500 * time.Millisecond
	minRenewAfter     = 200 * time.Millisecond
)

// connection is one stream of a link.
type connection struct {
	*Link
	stream grpc.BidiStreamingClient[pb.ConnectRequest, pb.ConnectResponse]
	// skew is how far the server's clock is ahead of this one.
	skew time.Duration

	sentFix     *reportedFix
	sentCommand *queuedCommand
	retry       <-chan time.Time

	expiry time.Time
	renew  <-chan time.Time
}

// connect opens a stream and serves it until it fails.
func (l *Link) connect(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if l.token == "" {
		if err := l.fetchToken(ctx); err != nil {
			return err
		}
	}
	stream, err := pb.NewCourierStreamServiceClient(l.client.conn).Connect(WithToken(ctx, l.token), grpc.WaitForReady(true))
	if err != nil {
		return err
	}
	// The server speaks first, and so tells its clock before a fix needs it.
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	c := &connection{Link: l, stream: stream, skew: time.Until(first.GetState().GetServerTime().AsTime())}
	c.receive(first)
	return c.serve(ctx)
}

func (l *Link) fetchToken(ctx context.Context) error {
	if l.config.Token == nil {
		l.token = l.client.token
		return nil
	}
	token, err := l.config.Token(ctx)
	if err == nil {
		l.token = token
	}
	return err
}

func (c *connection) serve(ctx context.Context) error {
	messages, failed := make(chan *pb.ConnectResponse), make(chan error, 1)
	go func() {
		for {
			message, err := c.stream.Recv()
			if err != nil {
				failed <- err
				return
			}
			select {
			case messages <- message:
			case <-ctx.Done():
			}
		}
	}()
	for {
		c.sendPending()
		select {
		case message := <-messages:
			c.receive(message)
		case <-c.outgoing:
		case <-c.retry:
			c.sentCommand = nil
		case <-c.renew:
			c.renewToken(ctx)
		case err := <-failed:
			return err
		}
	}
}

func (c *connection) receive(message *pb.ConnectResponse) {
	switch state, result := message.GetState(), message.GetResult(); {
	case state != nil:
		c.publish(state, true)
		if expiry := state.GetTokenExpireTime().AsTime(); !expiry.Equal(c.expiry) {
			c.expiry = expiry
			c.scheduleRenewal()
		}
	case result != nil && c.sentCommand != nil && result.GetCommandId() == c.sentCommand.command.GetId():
		if result.GetRefusal().GetRetryable() {
			c.retry = time.After(retryCommandAfter)
			return
		}
		c.settle(result)
		c.sentCommand = nil
	case message.GetIgnored() != nil && c.config.OnIgnored != nil:
		c.config.OnIgnored(message.GetIgnored())
	}
}

// sendPending sends the fix first, so that a command finds the courier where they are.
func (c *connection) sendPending() {
	reported, queued := c.pending()
	if reported != c.sentFix {
		c.sentFix = reported
		fix := &pb.Fix{}
		proto.Merge(fix, reported.fix)
		fix.Time = cmp.Or(fix.GetTime(), timestamppb.New(reported.at.Add(c.skew)))
		c.send(&pb.ConnectRequest{Message: &pb.ConnectRequest_Fix{Fix: fix}})
	}
	if queued != nil && c.sentCommand == nil {
		c.sentCommand = queued
		queued.command.Time = cmp.Or(queued.command.GetTime(), timestamppb.New(queued.at.Add(c.skew)))
		c.sendCommand(queued.command)
	}
}

// renewToken need not watch for the answer: success shows as a new expiry, and
// until then it tries again halfway to the old one.
func (c *connection) renewToken(ctx context.Context) {
	ctx, cancel := context.WithDeadline(ctx, c.expiry.Add(-c.skew))
	defer cancel()
	if c.fetchToken(ctx) == nil {
		c.sendCommand(&pb.Command{Id: rand.Text(), Action: &pb.Command_RenewToken{RenewToken: &pb.RenewToken{Token: c.token}}})
	}
	c.scheduleRenewal()
}

func (c *connection) scheduleRenewal() {
	if c.config.Token != nil {
		c.renew = time.After(max((time.Until(c.expiry)-c.skew)/2, minRenewAfter))
	}
}

func (c *connection) sendCommand(command *pb.Command) {
	c.send(&pb.ConnectRequest{Message: &pb.ConnectRequest_Command{Command: command}})
}

func (c *connection) send(request *pb.ConnectRequest) {
	_ = c.stream.Send(request) // A failure ends the stream, and Recv tells why.
}
