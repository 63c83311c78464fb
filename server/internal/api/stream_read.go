package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"golang.org/x/time/rate"

	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// In a batch, this many fixes cost as much as a message of their own.
const fixesPerMessage = 20

// read takes in fixes at once and queues commands, until the app closes its side.
func (c *courierStream) read(ctx context.Context) error {
	pace := c.Limits.messagePace(callerOf(ctx))
	for {
		request, err := c.receive()
		if errors.Is(err, io.EOF) {
			close(c.inbox)
			return nil
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := waitForPace(ctx, pace, request); err != nil {
			return err
		}
		if command, isCommand := request.GetMessage().(*pb.ConnectRequest_Command); isCommand {
			select {
			case c.inbox <- inbound{command: command.Command}:
				continue
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		// Telling the app why a fix was ignored is a courtesy, which never waits nor crowds out commands.
		if ignored := c.report(request); ignored != nil && len(c.inbox) < inboxSize/2 {
			c.inbox <- inbound{ignored: ignored}
		}
	}
}

// waitForPace slows a flood and does not refuse it: flow control holds the rest on the phone.
func waitForPace(ctx context.Context, pace *rate.Limiter, request *pb.ConnectRequest) error {
	cost := 1 + len(request.GetFixes().GetFixes())/fixesPerMessage
	cost = min(cost, max(1, pace.Burst()))
	if pace.AllowN(time.Now(), cost) {
		return nil
	}
	return pace.WaitN(ctx, cost)
}

// report takes in a message that is no command, and returns why it was ignored, or nil.
func (c *courierStream) report(request *pb.ConnectRequest) error {
	switch message := request.GetMessage().(type) {
	case *pb.ConnectRequest_Fix:
		return c.courier.Report(readingOf("fix", message.Fix))
	case *pb.ConnectRequest_Fixes:
		return reportBatch(c.courier, message.Fixes.GetFixes())
	}
	return refusal.Invalid("message", "needs one of fix, fixes and command")
}
