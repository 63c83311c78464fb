package api

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// read takes in fixes at once and queues commands, until the app closes its side.
func (c *courierStream) read(ctx context.Context) error {
	for {
		request, err := c.receive()
		if errors.Is(err, io.EOF) {
			close(c.inbox)
			return nil
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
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
			ignored = refusal.Invalid("message", "needs one of fix, fixes and command")
		}
		// Notices are a courtesy: they never wait, nor crowd out commands.
		if ignored != nil && len(c.inbox) < inboxSize/2 {
			c.inbox <- inbound{ignored: ignored}
		}
	}
}
