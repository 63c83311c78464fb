package api

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/grpc"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/store"
)

const (
	// Fixes flow past this many commands that wait for the database.
	inboxSize       = 16
	retryStateAfter = time.Second
)

// errFinished ends a stream whose app has closed its side and has every answer.
var errFinished = errors.New("the stream is finished")

type streamService struct {
	pb.UnsafeCourierStreamServiceServer
	*API
}

func (s streamService) Connect(stream grpc.BidiStreamingServer[pb.ConnectRequest, pb.ConnectResponse]) error {
	c := &courierStream{transmit: stream.Send, receive: stream.RecvMsg, inbox: make(chan inbound, inboxSize)}
	return c.serve(stream.Context(), s.API)
}

// courierStream has a goroutine that reads, and one that works and writes while there is work.
// Either can block in gRPC until the handler returns, so the handler itself only waits.
type courierStream struct {
	transmit func(*pb.ConnectResponse) error
	// receive and inbox are nil if the app cannot send, and heartbeat if it can.
	receive   func(any) error
	inbox     chan inbound
	heartbeat <-chan time.Time

	rider
	session *fleet.Session

	// The rest belongs to the writer.
	expireTime time.Time
	expiry     *time.Timer
	stall      *time.Timer
	work       *store.Work
	// workStale is true if work must be read again, and unsent if it must be sent.
	workStale, unsent bool
}

// inbound is a command to run, or the reason why a message was ignored.
type inbound struct {
	command *pb.Command
	ignored error
}

func (c *courierStream) serve(ctx context.Context, a *API) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	if err := c.open(ctx, a, end); err != nil {
		return err
	}
	defer c.session.Close()
	defer c.expiry.Stop()
	if c.receive != nil {
		go func() {
			if err := survive(func() error { return c.read(ctx) }); err != nil {
				end(err)
			}
		}()
	}
	c.direct(ctx, end)
	if err := context.Cause(ctx); !errors.Is(err, errFinished) {
		return err
	}
	return nil
}

// open is apart so that its large frame does not stay on the stack for the stream's life.
func (c *courierStream) open(ctx context.Context, a *API, end context.CancelCauseFunc) (err error) {
	if c.rider, err = a.riderOf(ctx); err != nil {
		return err
	}
	if c.session, err = c.city.Connect(c.id, callerOf(ctx).IssueTime, end); err != nil {
		return err
	}
	c.expireTime = callerOf(ctx).ExpireTime
	c.expiry = time.AfterFunc(time.Until(c.expireTime), func() { end(token.Expired(time.Now())) })
	c.stall = time.AfterFunc(a.StallTimeout, func() {
		end(refusal.New(refusal.StreamStalled, "the app read nothing for %v", a.StallTimeout))
	})
	c.stall.Stop()
	return nil
}

// direct starts the writer for each piece of work, one at a time, until ctx ends.
func (c *courierStream) direct(ctx context.Context, end context.CancelCauseFunc) {
	stopping, written := c.Stopping, make(chan struct{}, 1)
	for writing := false; ctx.Err() == nil; {
		var changed <-chan struct{}
		var inbox <-chan inbound
		var heartbeat, retry <-chan time.Time
		if !writing {
			if changed, inbox, heartbeat = c.session.Changed(), c.inbox, c.heartbeat; c.unsent {
				retry = time.After(retryStateAfter)
			}
		}
		work := c.resendState
		select {
		case <-changed:
		case <-heartbeat:
		case <-retry:
		case in, open := <-inbox:
			work = func(ctx context.Context) error { return c.answer(ctx, in, open) }
		case <-written:
			writing = false
			continue
		case <-stopping:
			// The stream works on until its turn, so that the other nodes meet no stampede.
			stopping = nil
			time.AfterFunc(c.Cluster.Stagger(), func() { end(errStopping) })
			continue
		case <-ctx.Done():
			return
		}
		writing = true
		go func() {
			growStack()
			if err := survive(func() error { return work(ctx) }); err != nil {
				end(err)
			}
			written <- struct{}{}
		}()
	}
}

func (c *courierStream) resendState(ctx context.Context) error {
	c.unsent = true
	return c.sendState(ctx)
}

func (c *courierStream) answer(ctx context.Context, in inbound, open bool) error {
	// A state that is owed comes before any answer, and before the end.
	if err := c.sendState(ctx); err != nil || !open {
		return cmp.Or(err, errFinished)
	}
	if in.ignored != nil {
		return c.send(&pb.ConnectResponse{Message: &pb.ConnectResponse_Ignored{Ignored: c.refusalProto(ctx, in.ignored)}})
	}
	var err error
	if renewal := in.command.GetRenewToken(); renewal != nil {
		err = c.renew(ctx, renewal.GetToken())
	} else {
		err = c.runTraced(ctx, in.command)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	result := &pb.CommandResult{CommandId: in.command.GetId(), Ok: err == nil, Refusal: c.refusalProto(ctx, err)}
	if err := c.sendState(ctx); err != nil {
		return err
	}
	return c.send(&pb.ConnectResponse{Message: &pb.ConnectResponse_Result{Result: result}})
}

func (c *courierStream) renew(ctx context.Context, signed string) error {
	id, err := c.verify(ctx, signed)
	if err != nil {
		return err
	}
	if id.Role != access.Courier || id.Subject != c.id || id.City != c.cityID {
		return refusal.New(refusal.PermissionDenied, "the new token is not for courier %q in city %q", c.id, c.cityID)
	}
	c.expireTime, c.unsent = id.ExpireTime, true
	c.expiry.Reset(time.Until(id.ExpireTime))
	return nil
}

// sendState sends the courier's state if it has changed. If the database fails,
// the state stays unsent and the stream open, so that positions still flow.
func (c *courierStream) sendState(ctx context.Context) error {
	select {
	case <-c.session.Changed():
		c.unsent = true
	default:
	}
	if !c.unsent {
		return nil
	}
	if c.workStale = c.session.WorkChanged() || c.workStale; c.workStale {
		// Connecting again must mend anything, so a stream's first state is the database's.
		read := c.Store.Shard(c.cityID).KnownWork
		if c.work == nil {
			read = c.Store.Shard(c.cityID).Work
		}
		work, err := c.readWork(ctx, read)
		if err != nil {
			c.Log.Debug("reading a courier's state failed", "city", c.cityID, "courier", c.id, "error", err)
			return ctx.Err()
		}
		c.work = &work
	}
	c.workStale, c.unsent = false, false
	return c.send(&pb.ConnectResponse{Message: &pb.ConnectResponse_State{State: c.stateProto(*c.work, c.expireTime)}})
}

func (c *courierStream) send(message *pb.ConnectResponse) error {
	c.stall.Reset(c.StallTimeout)
	defer c.stall.Stop()
	return c.transmit(message)
}
