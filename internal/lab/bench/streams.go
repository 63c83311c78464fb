//go:build unix

package bench

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/access"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// streams are the first couriers of a crowd, who only report where they are. They do without
// package client's links, whose own work would slow the machine that they share with the server.
type streams struct {
	open []grpc.BidiStreamingClient[pb.ConnectRequest, pb.ConnectResponse]
	// trouble is the first fix that was ignored, or the first stream that ended.
	trouble atomic.Pointer[error]
}

// withStreams runs work while count streams are open, so many to a connection.
func (n *node) withStreams(
	ctx context.Context,
	city string,
	count,
	perConnection int,
	work func(*streams) error,
) error {
	transport := insecure.NewCredentials()
	if n.tls != nil {
		transport = credentials.NewTLS(n.tls)
	}
	var reading sync.WaitGroup
	defer reading.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &streams{open: make([]grpc.BidiStreamingClient[pb.ConnectRequest, pb.ConnectResponse], count)}
	err := each(ctx, count/perConnection, 64, func(nth int) error {
		conn, err := grpc.NewClient("passthrough:///"+n.grpcAddr, grpc.WithTransportCredentials(transport),
			grpc.WithStaticStreamWindowSize(64<<10), grpc.WithStaticConnWindowSize(1<<20))
		if err != nil {
			return err
		}
		reading.Go(func() {
			<-ctx.Done()
			_ = conn.Close() // It fails only if already closed.
		})
		for i := nth; i < count && err == nil; i += count / perConnection {
			bearer := "Bearer " + n.sign(access.Courier, courierID(i), city)
			signed := metadata.AppendToOutgoingContext(ctx, "authorization", bearer)
			if s.open[i], err = pb.NewCourierStreamServiceClient(conn).Connect(signed); err == nil {
				_, err = s.open[i].Recv()
				reading.Go(func() { s.read(i) })
			}
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("connecting: %w", err)
	}
	return errors.Join(work(s), s.err())
}

func (s *streams) read(i int) {
	message, err := s.open[i].Recv()
	for err == nil && message.GetIgnored() == nil {
		message, err = s.open[i].Recv()
	}
	if err == nil {
		err = errors.New(message.GetIgnored().GetMessage())
	}
	s.trouble.CompareAndSwap(nil, new(fmt.Errorf("%s: %w", courierID(i), err)))
}

func (s *streams) err() error {
	if trouble := s.trouble.Load(); trouble != nil {
		return *trouble
	}
	return nil
}

func (s *streams) report(i int, p geo.Point, heading float64) error {
	fix := &pb.Fix{
		Point:          client.Point(p.Lat, p.Lng),
		Time:           timestamppb.Now(),
		HeadingDegrees: &heading,
		AccuracyMeters: 8,
	}
	if err := s.open[i].Send(&pb.ConnectRequest{Message: &pb.ConnectRequest_Fix{Fix: fix}}); err != nil {
		return errors.Join(err, s.err())
	}
	return nil
}

// reporter takes a courier's position, and does not wait for an answer.
type reporter func(i int, p geo.Point, heading float64) error

// move has the first couriers of the crowd report in turn, until stop.
func (c *crowd) move(
	ctx context.Context,
	couriers int,
	every time.Duration,
	report reporter,
) (sent *atomic.Int64, stop func() error) {
	sent = new(atomic.Int64)
	return sent, background(ctx, func(ctx context.Context) error {
		return pace(ctx, float64(couriers)/every.Seconds(), 24*time.Hour, func(turn int, _ time.Time) error {
			i := turn % couriers
			sent.Add(1)
			return report(i, c.ride(i, every), c.headings[i])
		})
	})
}

// positionCost returns the microseconds of CPU that each position takes, over the coming time.
func positionCost(
	ctx context.Context,
	cpuSeconds func(context.Context) (float64, error),
	sent *atomic.Int64,
	length time.Duration,
) (float64, error) {
	var count int64
	spent, err := cpuDuring(ctx, cpuSeconds, func() error {
		count = -sent.Load()
		sleep(ctx, length)
		count += sent.Load()
		return nil
	})
	return 1e6 * spent / float64(count), err
}
