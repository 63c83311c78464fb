package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const maxFixesInBatch = 1000

// read takes in fixes at once and queues commands, until the app closes its side.
func (c *courierStream) read(ctx context.Context) error {
	for {
		request, err := c.stream.Recv()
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

func (c *courierStream) reportFix(given *pb.Fix) error {
	fix, err := parseFix("fix", given, c.Store.Now())
	if err != nil {
		return err
	}
	return c.session.Report(fix)
}

// reportBatch takes in every good fix, oldest first, and returns the first refusal.
func (c *courierStream) reportBatch(batch []*pb.Fix) (first error) {
	if len(batch) > maxFixesInBatch {
		return refusal.Invalid("fixes", "has %d fixes; the limit is %d", len(batch), maxFixesInBatch)
	}
	now := c.Store.Now()
	fixes := make([]courier.Fix, 0, len(batch))
	for i, given := range batch {
		fix, err := parseFix("fixes["+strconv.Itoa(i)+"]", given, now)
		if first = cmp.Or(first, err); err == nil {
			fixes = append(fixes, fix)
		}
	}
	slices.SortStableFunc(fixes, func(a, b courier.Fix) int { return a.Time.Compare(b.Time) })
	for _, fix := range fixes {
		first = cmp.Or(first, c.session.Report(fix))
	}
	return first
}
