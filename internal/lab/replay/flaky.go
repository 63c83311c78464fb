package replay

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const (
	// The share of a flaky courier's commands at which their link drops.
	dropChance = 0.3
	// The longest drop, in units of silent_after, so that some outlast it.
	longestDrop = 1.25
	// The link is cut this soon after a command, which may or may not have left.
	cutWithin = 2 * time.Millisecond
	repeats   = 3
)

// do sends a command. A flaky courier's link may drop over it: they then come back
// late and send it three times, and must get the same answer each time.
func (c *simulatedCourier) do(ctx context.Context, command *pb.Command) error {
	if !c.flaky || c.random.Float64() >= dropChance {
		return c.link.Do(ctx, command)
	}
	command.Id, command.Time = rand.Text(), timestamppb.Now()
	if c.random.IntN(2) == 0 {
		brief, cancel := context.WithTimeout(ctx, cutWithin)
		_ = c.link.Do(brief, command) // The answer, if there is one, is lost with the link.
		cancel()
	}
	c.link.Close()
	c.drops.Add(1)
	away := c.random.Float64() * longestDrop * float64(c.Settings.SilentAfter.Duration)
	if err := sleep(ctx, time.Duration(away)); err != nil {
		return err
	}
	c.openLink(ctx)
	first := c.link.Do(ctx, command)
	for range repeats - 1 {
		again := c.link.Do(ctx, command)
		if fmt.Sprint(again) != fmt.Sprint(first) && c.link.Err() == nil && ctx.Err() == nil {
			c.changedAnswers.Add(1)
			c.printf("%s sent %v and heard %v, then %v", c.name, command, first, again)
		}
	}
	return first
}
