package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// In a batch, this many fixes cost as much as a message of their own.
const fixesPerMessage = 20

// read takes in fixes at once and queues commands, until the app closes its side.
func (c *courierStream) read(ctx context.Context) error {
	pace := c.Limits.phone.Limiter(callerOf(ctx).name())
	for received := new(streamMessage); ; {
		err := c.receive(received)
		request := received.other
		if errors.Is(err, io.EOF) {
			close(c.inbox)
			return nil
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		// A flood is slowed and not refused: flow control holds the rest on the phone.
		if cost := min(1+len(request.GetFixes().GetFixes())/fixesPerMessage, max(1, pace.Burst())); !pace.AllowN(time.Now(), cost) {
			if err := pace.WaitN(ctx, cost); err != nil {
				return err
			}
		}
		var ignored error
		switch message := request.GetMessage().(type) {
		case *pb.ConnectRequest_Fix:
			ignored = c.reportFix(message.Fix)
		case *pb.ConnectRequest_Fixes:
			ignored = c.reportBatch(message.Fixes.GetFixes())
		case *pb.ConnectRequest_Command:
			select {
			case c.inbox <- inbound{command: message.Command}:
			case <-ctx.Done():
				return ctx.Err()
			}
		default:
			if request == nil {
				ignored = c.reportFix(&received.fix)
			} else {
				ignored = refusal.Invalid("message", "needs one of fix, fixes and command")
			}
		}
		// Notices are a courtesy: they never wait, nor crowd out commands.
		if ignored != nil && len(c.inbox) < inboxSize/2 {
			c.inbox <- inbound{ignored: ignored}
		}
	}
}
