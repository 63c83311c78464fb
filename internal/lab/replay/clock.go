package replay

import (
	"context"
	"time"
)

// clock maps the day's time to real time. It stands at from until it is started.
type clock struct {
	from    time.Duration
	speed   float64
	started chan struct{}
	// startTime is set before started is closed.
	startTime time.Time
}

func newClock(from time.Duration, speed float64) *clock {
	return &clock{from: from, speed: speed, started: make(chan struct{})}
}

func (c *clock) start() {
	c.startTime = time.Now()
	close(c.started)
}

func (c *clock) running() bool {
	select {
	case <-c.started:
		return true
	default:
		return false
	}
}

// now returns the time of day.
func (c *clock) now() time.Duration {
	if !c.running() {
		return c.from
	}
	return c.from + c.inDay(time.Since(c.startTime))
}

// real returns how long a stretch of the day really takes.
func (c *clock) real(d time.Duration) time.Duration { return time.Duration(float64(d) / c.speed) }

// inDay is the inverse of real.
func (c *clock) inDay(d time.Duration) time.Duration { return time.Duration(float64(d) * c.speed) }

// when returns the real time of a time of day, once the clock has started.
func (c *clock) when(timeOfDay time.Duration) time.Time {
	return c.startTime.Add(c.real(timeOfDay - c.from))
}

func (c *clock) waitUntil(ctx context.Context, timeOfDay time.Duration) error {
	if timeOfDay <= c.from {
		return ctx.Err()
	}
	select {
	case <-c.started:
		return sleep(ctx, time.Until(c.when(timeOfDay)))
	case <-ctx.Done():
		return ctx.Err()
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
