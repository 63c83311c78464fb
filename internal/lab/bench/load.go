//go:build unix

package bench

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const patience = time.Minute

// pace calls do on a fixed schedule, with the time at which each call was due, until the length
// has passed or ctx ends. It never waits for answers, so a stall shows in their latencies.
func pace(ctx context.Context, perSecond float64, length time.Duration, do func(i int, due time.Time) error) error {
	start := time.Now()
	for i := 0; ctx.Err() == nil; i++ {
		offset := time.Duration(float64(i) / perSecond * float64(time.Second))
		if offset >= length {
			break
		}
		if early := offset - time.Since(start); early > 0 {
			time.Sleep(max(early, time.Millisecond))
		}
		if err := do(i, start.Add(offset)); err != nil {
			return err
		}
	}
	return nil
}

// paceCalls is pace for calls that wait. It returns how many there were, once all have ended.
func paceCalls(
	ctx context.Context,
	perSecond float64,
	length time.Duration,
	call func(context.Context, int, time.Time) error,
) (count int, err error) {
	calls, ctx := errgroup.WithContext(ctx)
	err = pace(ctx, perSecond, length, func(i int, due time.Time) error {
		count++
		calls.Go(func() error { return call(ctx, i, due) })
		return nil
	})
	return count, errors.Join(err, calls.Wait())
}

// saturate keeps so many calls under way, and returns how many ended each second after the warm-up.
func saturate(
	ctx context.Context,
	workers int,
	warmUp,
	length time.Duration,
	call func(ctx context.Context, i int) error,
) (float64, error) {
	var begun, done atomic.Int64
	calls, ctx := errgroup.WithContext(ctx)
	start, end := time.Now().Add(warmUp), time.Now().Add(warmUp+length)
	for range workers {
		calls.Go(func() error {
			for first := true; first || time.Now().Before(end); first = false {
				if err := call(ctx, int(begun.Add(1))); err != nil {
					return err
				}
				if now := time.Now(); now.After(start) && now.Before(end) {
					done.Add(1)
				}
			}
			return nil
		})
	}
	err := calls.Wait()
	if done.Load() == 0 {
		// The machine stalled for the whole time, so the calls that outlasted it give the rate.
		return float64(begun.Load()) / (warmUp + time.Since(start)).Seconds(), err
	}
	return float64(done.Load()) / length.Seconds(), err
}

// each runs do for every number below count, a few at a time.
func each(ctx context.Context, count, atOnce int, do func(i int) error) error {
	all, ctx := errgroup.WithContext(ctx)
	all.SetLimit(atOnce)
	for i := 0; i < count && ctx.Err() == nil; i++ {
		all.Go(func() error { return do(i) })
	}
	return all.Wait()
}

// background runs work until stop, which returns its error.
func background(ctx context.Context, work func(context.Context) error) (stop func() error) {
	ctx, cancel := context.WithCancel(ctx)
	var running errgroup.Group
	running.Go(func() error { return work(ctx) })
	return func() error {
		cancel()
		return running.Wait()
	}
}

func sleep(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}

func await(ctx context.Context, what string, holds func() bool) error {
	for giveUp := time.Now().Add(patience); !holds(); sleep(ctx, 20*time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(giveUp) {
			return fmt.Errorf("gave up waiting for %s", what)
		}
	}
	return nil
}
