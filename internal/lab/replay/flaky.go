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
func (r *rider) do(ctx context.Context, command *pb.Command) error {
	if !r.flaky || r.random.Float64() >= dropChance {
		return r.link.Do(ctx, command)
	}
	command.Id, command.Time = rand.Text(), timestamppb.Now()
	if r.random.IntN(2) == 0 {
		brief, cancel := context.WithTimeout(ctx, cutWithin)
		_ = r.link.Do(brief, command) // The answer, if there is one, is lost with the link.
		cancel()
	}
	r.link.Close()
	r.drops.Add(1)
	if err := sleep(ctx, time.Duration(r.random.Float64()*longestDrop*float64(r.Settings.SilentAfter.Duration))); err != nil {
		return err
	}
	r.openLink(ctx)
	first := r.link.Do(ctx, command)
	for range repeats - 1 {
		if again := r.link.Do(ctx, command); fmt.Sprint(again) != fmt.Sprint(first) && r.link.Err() == nil && ctx.Err() == nil {
			r.changedAnswers.Add(1)
			r.printf("%s sent %v and heard %v, then %v", r.name, command, first, again)
		}
	}
	return first
}
