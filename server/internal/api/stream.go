package api

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc"

	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/fleet"
)

const (
	// Fixes flow past this many commands that wait for the database.
	inboxSize       = 32
	retryStateAfter = time.Second
)

// errFinished ends a stream whose app has closed its side and has every answer.
var errFinished = errors.New("the stream is finished")

type streamService struct {
	pb.UnsafeCourierStreamServiceServer
	*API
}

// courierStream has a goroutine that reads and one that works and writes. Either
// can block in gRPC until the handler returns, so the handler only waits to do so.
type courierStream struct {
	*API
	stream  grpc.BidiStreamingServer[pb.ConnectRequest, pb.ConnectResponse]
	city    *fleet.City
	session *fleet.Session
	inbox   chan inbound

	// The rest belongs to the writer.
	who        caller
	expiry     *time.Timer
	stall      *time.Timer
	stateStale bool
}

// inbound is a command to run, or the reason why a message was ignored.
type inbound struct {
	command *pb.Command
	ignored error
}

func (s streamService) Connect(stream grpc.BidiStreamingServer[pb.ConnectRequest, pb.ConnectResponse]) error {
	ctx, end := context.WithCancelCause(stream.Context())
	defer end(nil)
	who := callerOf(ctx)
	city, err := s.Fleet.City(ctx, who.City)
	if err != nil {
		return err
	}
	record, err := s.Store.Courier(ctx, who.City, who.Subject)
	if err != nil {
		return err
	}
	session, err := city.Connect(record, end)
	if err != nil {
		return err
	}
	defer session.Close()

	c := &courierStream{API: s.API, stream: stream, city: city, session: session, inbox: make(chan inbound, inboxSize), who: who}
	c.expiry = time.AfterFunc(time.Until(who.ExpireTime), func() { end(token.Expired(time.Now())) })
	c.stall = time.AfterFunc(s.StallTimeout, func() {
		end(refusal.New(refusal.StreamStalled, "the app read nothing for %v", s.StallTimeout))
	})
	c.stall.Stop()
	go func() {
		if err := survive(func() error { return c.read(ctx) }); err != nil {
			end(err)
		}
	}()
	go func() {
		defer c.expiry.Stop()
		end(survive(func() error { return c.write(ctx) }))
	}()

	select {
	case <-s.Stopping:
		return errStopping
	case <-ctx.Done():
	}
	if err := context.Cause(ctx); !errors.Is(err, errFinished) {
		return err
	}
	return nil
}

func (c *courierStream) write(ctx context.Context) error {
	for {
		if err := c.sendState(ctx); err != nil {
			return err
		}
		var retry <-chan time.Time
		if c.stateStale {
			retry = time.After(retryStateAfter)
		}
		select {
		case <-c.session.Changed():
			c.stateStale = true
		case <-retry:
		case in, open := <-c.inbox:
			if !open {
				return errFinished
			}
			if err := c.answer(ctx, in); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *courierStream) answer(ctx context.Context, in inbound) error {
	if in.ignored != nil {
		return c.send(&pb.ConnectResponse{Message: &pb.ConnectResponse_Ignored{Ignored: c.refusalProto(in.ignored)}})
	}
	err := c.run(ctx, in.command)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	result := &pb.CommandResult{CommandId: in.command.GetId(), Ok: err == nil}
	if err != nil {
		result.Refusal = c.refusalProto(err)
	}
	if err := c.sendState(ctx); err != nil {
		return err
	}
	return c.send(&pb.ConnectResponse{Message: &pb.ConnectResponse_Result{Result: result}})
}

// sendState sends the courier's state if it has changed. If the database fails,
// the state stays stale and the stream open, so that positions still flow.
func (c *courierStream) sendState(ctx context.Context) error {
	select {
	case <-c.session.Changed():
		c.stateStale = true
	default:
	}
	if !c.stateStale {
		return nil
	}
	work, err := c.Store.Work(ctx, c.who.City, c.who.Subject)
	if err != nil {
		c.Log.Debug("reading a courier's state failed", "city", c.who.City, "courier", c.who.Subject, "error", err)
		return ctx.Err()
	}
	c.stateStale = false
	c.city.Learn(work.Courier)
	state := stateProto(work)
	state.LoadLimit = int32(c.city.Record().Settings.LoadLimit)
	state.ServerTime, state.TokenExpireTime = timeProto(time.Now()), timeProto(c.who.ExpireTime)
	return c.send(&pb.ConnectResponse{Message: &pb.ConnectResponse_State{State: state}})
}

func (c *courierStream) send(message *pb.ConnectResponse) error {
	c.stall.Reset(c.StallTimeout)
	defer c.stall.Stop()
	return c.stream.Send(message)
}
