package api

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc"

	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/admission"
	"github.com/courierd/courierd/server/internal/app"
	"github.com/courierd/courierd/server/internal/app/work"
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
	inbox := make(chan inbound, inboxSize)
	c := &courierStream{API: s.API, transmit: stream.Send, receive: stream.RecvMsg, inbox: inbox}
	return c.serve(stream.Context())
}

// courierStream has a goroutine that reads, and one that works and writes while there is work.
// Either can block in gRPC until the handler returns, so the handler itself only waits.
type courierStream struct {
	*API
	transmit func(*pb.ConnectResponse) error
	// receive and inbox are nil if the app cannot send, and heartbeat if it can.
	receive   func(into any) error
	inbox     chan inbound
	heartbeat <-chan time.Time

	allowance *admission.Allowance
	courier   work.Courier
	session   *fleet.Session
	end       context.CancelCauseFunc

	// The rest belongs to the writer.
	tokenExpiry time.Time
	expiryTimer *time.Timer
	stallTimer  *time.Timer
	stored      *store.Work
	// mustRead is true if stored is outdated, and mustSend if the app has yet to get the state.
	mustRead, mustSend bool
}

// inbound is a command to run, or the reason why a message was ignored.
type inbound struct {
	command *pb.Command
	ignored error
}

func (c *courierStream) serve(ctx context.Context) error {
	ctx, c.end = context.WithCancelCause(ctx)
	defer c.end(nil)
	if err := onSpareStack(func() error { return c.open(ctx) }); err != nil {
		return err
	}
	defer c.session.Close()
	defer c.expiryTimer.Stop()
	if c.receive != nil {
		go c.endOnError(ctx, c.read)
	}
	c.scheduleWrites(ctx)
	if err := context.Cause(ctx); !errors.Is(err, errFinished) {
		return err
	}
	return nil
}

func (c *courierStream) open(ctx context.Context) (err error) {
	who := callerOf(ctx)
	if c.courier, err = work.Begin(ctx, c.Env, who); err != nil {
		return err
	}
	if c.session, err = c.courier.Connect(who.IssueTime, c.end); err != nil {
		return err
	}
	c.allowance = c.Limits.allowanceOf(who)
	c.tokenExpiry = who.ExpireTime
	c.expiryTimer = time.AfterFunc(time.Until(c.tokenExpiry), func() { c.end(token.Expired(time.Now())) })
	c.stallTimer = time.AfterFunc(c.StallTimeout, func() { c.end(c.errStalled()) })
	c.stallTimer.Stop()
	return nil
}

func (a *API) errStalled() error {
	return refusal.New(refusal.StreamStalled, "the app read nothing for %v", a.StallTimeout)
}

// endOnError runs one of the stream's goroutines. A panic there ends only the stream.
func (c *courierStream) endOnError(ctx context.Context, run func(context.Context) error) {
	var err error
	defer func() {
		if err != nil {
			c.end(err)
		}
	}()
	defer recoverInto(&err)
	err = run(ctx)
}

// scheduleWrites starts the writer for each piece of work, one at a time, until ctx ends.
func (c *courierStream) scheduleWrites(ctx context.Context) {
	stopping := c.Env.Stopping
	written := make(chan struct{}, 1)
	writing := false
	for ctx.Err() == nil {
		// While the writer runs these stay nil, which no select chooses.
		var changed <-chan struct{}
		var inbox <-chan inbound
		var heartbeat, retry <-chan time.Time
		if !writing {
			changed, inbox, heartbeat = c.session.Changed(), c.inbox, c.heartbeat
		}
		if !writing && c.mustSend {
			retry = time.After(retryStateAfter)
		}
		write := c.resendState
		select {
		case <-changed:
		case <-heartbeat:
		case <-retry:
		case in, open := <-inbox:
			write = func(ctx context.Context) error { return c.answer(ctx, in, open) }
		case <-written:
			writing = false
			continue
		case <-stopping:
			// The stream works on until its turn, so that the other nodes meet no stampede.
			stopping = nil
			time.AfterFunc(c.Cluster.Stagger(), func() { c.end(app.ErrStopping) })
			continue
		case <-ctx.Done():
			return
		}
		writing = true
		go func() {
			growStackForWork()
			c.endOnError(ctx, write)
			written <- struct{}{}
		}()
	}
}

func (c *courierStream) resendState(ctx context.Context) error {
	c.mustSend = true
	return c.sendState(ctx)
}

// answer deals with what came from the inbox. open is false once the app has closed its side.
func (c *courierStream) answer(ctx context.Context, in inbound, open bool) error {
	// A state that is owed comes before any answer, and before the end.
	if err := c.sendState(ctx); err != nil {
		return err
	}
	if !open {
		return errFinished
	}
	if in.ignored != nil {
		ignored := c.refusalProto(ctx, in.ignored)
		return c.send(&pb.ConnectResponse{Message: &pb.ConnectResponse_Ignored{Ignored: ignored}})
	}
	var outcome error
	if renewal := in.command.GetRenewToken(); renewal != nil {
		outcome = c.renew(ctx, renewal.GetToken())
	} else {
		outcome = c.runTraced(ctx, c.courier, in.command)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	refused := c.refusalOf(ctx, outcome)
	result := &pb.CommandResult{CommandId: in.command.GetId(), Ok: refused == nil, Refusal: refused}
	if err := c.sendState(ctx); err != nil {
		return err
	}
	return c.send(&pb.ConnectResponse{Message: &pb.ConnectResponse_Result{Result: result}})
}

// refusalOf returns nil for a command that succeeded.
func (c *courierStream) refusalOf(ctx context.Context, outcome error) *pb.Refusal {
	if !errors.Is(outcome, token.ErrProviderDown) {
		return c.refusalProto(ctx, outcome)
	}
	return &pb.Refusal{
		Code:      int32(providerDown.Code()),
		Reason:    string(providerUnavailable),
		Message:   providerDown.Message(),
		Retryable: true,
	}
}

func (c *courierStream) renew(ctx context.Context, signed string) error {
	renewed, err := c.Authenticator.Authenticate(ctx, signed)
	if err != nil {
		return err
	}
	if err := c.courier.CheckSame(renewed); err != nil {
		return err
	}
	if err := c.Authenticator.CheckRevocation(ctx, renewed); err != nil {
		return err
	}
	c.tokenExpiry = renewed.ExpireTime
	c.expiryTimer.Reset(time.Until(c.tokenExpiry))
	c.mustSend = true
	return nil
}

// sendState sends the courier's state if it has changed. If the database fails,
// the state stays unsent and the stream open, so that positions still flow.
func (c *courierStream) sendState(ctx context.Context) error {
	select {
	case <-c.session.Changed():
		c.mustSend = true
	default:
	}
	if !c.mustSend {
		return nil
	}
	if c.session.WorkChanged() {
		c.mustRead = true
	}
	if c.mustRead {
		if err := c.readWork(ctx); err != nil {
			c.Log.Debug("reading a courier's state failed",
				"city", c.courier.CityID(), "courier", c.courier.ID(), "error", err)
			return ctx.Err()
		}
	}
	c.mustRead = false
	c.mustSend = false
	state := stateProto(c.courier.State(*c.stored), c.tokenExpiry)
	return c.send(&pb.ConnectResponse{Message: &pb.ConnectResponse_State{State: state}})
}

func (c *courierStream) readWork(ctx context.Context) error {
	read := c.courier.Recall
	if c.stored == nil {
		// Connecting again must mend anything, so a stream's first state is the database's.
		read = c.courier.Read
	}
	stored, err := read(ctx)
	if err == nil {
		c.stored = &stored
	}
	return err
}

func (c *courierStream) send(message *pb.ConnectResponse) error {
	c.stallTimer.Reset(c.StallTimeout)
	defer c.stallTimer.Stop()
	return c.transmit(message)
}
