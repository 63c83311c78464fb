package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const (
	retryCommandAfter = 500 * time.Millisecond
	tokenTimeout      = 30 * time.Second
	minRenewAfter     = 200 * time.Millisecond
)

// connection is one stream of a link.
type connection struct {
	*Link
	stream grpc.BidiStreamingClient[pb.ConnectRequest, pb.ConnectResponse]
	// hasState is true once a state has come on this stream.
	hasState bool

	sentFix *reportedFix
	// fixIgnored is true if the server may not have the last fix that was sent.
	fixIgnored  bool
	sentCommand *queuedCommand
	retry       <-chan time.Time

	expiry time.Time
	renew  <-chan time.Time
	// renewed receives a new token, or "" if none could be had.
	renewed chan string
	// wayHome receives a shorter way to the courier's city.
	wayHome chan way
}

// connect opens a stream and serves it until it fails. It goes on at the city's home, if it is shown the way.
func (l *Link) connect(ctx context.Context) error {
	seeksHome := l.client.goHome && time.Now().After(l.shunsHomeUntil)
	home, err := l.connectBy(ctx, l.client.conn, seeksHome)
	if !errors.Is(err, errGoingHome) {
		return err
	}
	defer home.leave()
	left := time.Now()
	_, err = l.connectBy(ctx, home.conn, false)
	if time.Since(left) < maxBackoff {
		l.shunsHomeUntil = time.Now().Add(shunHomeFor)
	}
	// The address may lead to some other server, so the link asks the client's own before it gives up.
	if isFinal(status.Code(err)) && Reason(err) != "STREAM_REPLACED" {
		return status.Error(codes.Unavailable, "the node that holds the city said: "+status.Convert(err).Message())
	}
	return err
}

// connectBy returns a way with errGoingHome, and with no other error.
func (l *Link) connectBy(ctx context.Context, conn *grpc.ClientConn, seeksHome bool) (home way, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if l.token == "" {
		if l.token, err = l.fetchToken(ctx); err != nil {
			return way{}, err
		}
	}
	stream, err := pb.NewCourierStreamServiceClient(conn).Connect(WithToken(ctx, l.token))
	if err != nil {
		return way{}, err
	}
	c := &connection{Link: l, stream: stream, renewed: make(chan string, 1), wayHome: make(chan way)}
	if seeksHome {
		go l.client.homes.findWayHome(ctx, stream, c.wayHome)
	}
	return c.serve(ctx)
}

// fetchToken returns "" with any error.
func (l *Link) fetchToken(ctx context.Context) (string, error) {
	if l.config.Token == nil {
		return l.client.token, nil
	}
	ctx, cancel := context.WithTimeout(ctx, tokenTimeout)
	defer cancel()
	token, err := l.config.Token(ctx)
	if err != nil {
		return "", fmt.Errorf("getting a token: %w", err)
	}
	return token, nil
}

func (c *connection) serve(ctx context.Context) (way, error) {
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
			// A slow token service must not hold up the courier's work.
			go func() {
				token, _ := c.fetchToken(ctx)
				select {
				case c.renewed <- token:
				case <-ctx.Done():
				}
			}()
		case token := <-c.renewed:
			c.sendToken(token)
		case home := <-c.wayHome:
			return home, errGoingHome
		case err := <-failed:
			return way{}, err
		}
	}
}

func (c *connection) receive(message *pb.ConnectResponse) {
	state, result := message.GetState(), message.GetResult()
	switch {
	case state != nil:
		if !c.hasState {
			c.hasState = true
			c.serverAhead = time.Until(state.GetServerTime().AsTime())
		}
		c.publish(state, nil)
		if expiry := state.GetTokenExpireTime().AsTime(); !expiry.Equal(c.expiry) {
			c.expiry = expiry
			c.scheduleRenewal()
		}
	case result != nil && c.sentCommand != nil && result.GetCommandId() == c.sentCommand.command.GetId():
		if result.GetRefusal().GetRetryable() {
			c.retry = time.After(retryCommandAfter)
			return
		}
		c.settle(errorOf(result))
		c.sentCommand = nil
	case message.GetIgnored() != nil:
		c.fixIgnored = true
		if c.config.OnIgnored != nil {
			c.config.OnIgnored(message.GetIgnored())
		}
	}
}

// sendPending sends the fix first, so that a command finds the courier where they are.
func (c *connection) sendPending() {
	// Times need the server's clock, which comes with the first state. After that,
	// fixes flow even while the server has no state to give.
	if c.State() == nil {
		return
	}
	reported, queued := c.pending()
	commandIsDue := queued != nil && c.sentCommand == nil && c.hasState
	if reported != c.sentFix && (commandIsDue || c.isWanted(reported)) {
		c.sentFix, c.fixIgnored = reported, false
		reported.sent.Store(true)
		fix := &pb.Fix{}
		proto.Merge(fix, reported.fix)
		fix.Time = cmp.Or(fix.GetTime(), timestamppb.New(reported.at.Add(c.serverAhead)))
		c.send(&pb.ConnectRequest{Message: &pb.ConnectRequest_Fix{Fix: fix}})
	}
	if commandIsDue {
		c.sentCommand = queued
		queued.command.Time = cmp.Or(queued.command.GetTime(), timestamppb.New(queued.at.Add(c.serverAhead)))
		c.sendCommand(queued.command)
	}
}

// sendToken need not watch for the answer: success shows as a new expiry, and until
// then renewal is tried again halfway to the old one.
func (c *connection) sendToken(token string) {
	if token != "" {
		c.token = token
		renew := &pb.Command_RenewToken{RenewToken: &pb.RenewToken{Token: token}}
		c.sendCommand(&pb.Command{Id: rand.Text(), Action: renew})
	}
	c.scheduleRenewal()
}

func (c *connection) scheduleRenewal() {
	if c.config.Token != nil {
		c.renew = time.After(max((time.Until(c.expiry)-c.serverAhead)/2, minRenewAfter))
	}
}

func (c *connection) sendCommand(command *pb.Command) {
	c.send(&pb.ConnectRequest{Message: &pb.ConnectRequest_Command{Command: command}})
}

func (c *connection) send(request *pb.ConnectRequest) {
	_ = c.stream.Send(request) // A failure ends the stream, and Recv tells why.
}
