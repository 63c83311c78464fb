package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"time"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/day"
	"github.com/courierd/courierd/internal/replay"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

const (
	demoCity  = "demo"
	demoSpeed = 60
	// The printed tokens last a day, and the generated orders must fit in memory.
	longestDemo = 12 * time.Hour
	// Orders stop this long before the end, so that those under way can arrive.
	demoWindDown = 20 * time.Second
)

var demoCenter = geo.Point{Lat: 39.9, Lng: 116.4}

type demoCommand struct {
	// Not COURIERD_DATA, which may name a real server's key and database.
	Data string `env:"COURIERD_DEMO_DATA" placeholder:"DIR" help:"Keep the key and the database in this folder. Default: a temporary one."`
	addressFlags
	For time.Duration `placeholder:"DURATION" help:"Stop after this long, such as 30s. Default: at Ctrl-C, or after 12h."`
	outputFlags
}

func (c *demoCommand) Validate() error {
	if c.For < 0 || c.For > longestDemo {
		return errors.New("--for must be from 0 to 12h")
	}
	return nil
}

func (c *demoCommand) Run(ctx context.Context) (err error) {
	if c.Data == "" {
		if c.Data, err = os.MkdirTemp("", "courierd-demo-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(c.Data)) }()
	}
	key, _, err := token.LoadKey(keyFlags{dataFlags: dataFlags{c.Data}}.keyPath())
	if err != nil {
		return err
	}
	// The server outlives Ctrl-C, to answer for the summary.
	serving, stopServer := context.WithCancel(context.WithoutCancel(ctx))
	defer stopServer()
	ready, stopped := make(chan [2]string, 1), make(chan error, 1)
	go func() {
		stopped <- server.Run(serving, server.Config{
			DataDir: c.Data, Key: key, GRPCAddr: c.GRPCAddr, HTTPAddr: c.HTTPAddr, Log: newLog(slog.LevelWarn, "text"),
			OnReady: func(grpcAddr, httpAddr net.Addr) { ready <- [2]string{grpcAddr.String(), httpAddr.String()} },
		})
	}()
	select {
	case err := <-stopped:
		return err
	case addresses := <-ready:
		err := c.play(ctx, key, addresses[0], addresses[1])
		stopServer()
		return errors.Join(err, <-stopped)
	}
}

func (c *demoCommand) play(ctx context.Context, key token.Key, grpcAddr, httpAddr string) error {
	admin, err := signFor(key, token.Admin, "demo", "")
	if err != nil {
		return err
	}
	length := c.For
	if length == 0 {
		length = longestDemo
	}
	ordering := max(length-demoWindDown, length/3)
	// The time counts from when the city is up, however slow the machine.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	summary, err := replay.Run(ctx, replay.Config{
		Server: grpcAddr, Client: client.Config{Token: admin},
		Day:   day.Generate(day.Recipe{Center: demoCenter, Length: ordering * demoSpeed, Couriers: 40, OrdersPerHour: 60, Seed: 1}),
		Speed: demoSpeed, Decline: 0.1, Settings: quickStops(), Linger: true, Progress: os.Stderr,
		City: &pb.City{
			Id: demoCity, DisplayName: "Demo", TimeZone: "Asia/Shanghai", Currency: "CNY",
			Center: client.Point(demoCenter.Lat, demoCenter.Lng),
		},
		OnStart: func() {
			fmt.Fprintf(os.Stderr, demoGuide, demoSpeed, admin, httpAddr, grpcAddr)
			time.AfterFunc(length, stop)
		},
		OnDeliver: func(courierName string, job *pb.Job) {
			fmt.Fprintf(os.Stderr, "       %s delivered order %s, %d m\n", courierName, job.GetNumber(), job.GetDistanceMeters())
		},
	})
	if err != nil {
		return err
	}
	return c.printSummary(summary)
}

// quickStops lets deliveries show within seconds of the start.
func quickStops() settings.Settings {
	s := settings.Default()
	s.PickupService.Duration, s.DropoffService.Duration = 30*time.Second, 30*time.Second
	return s
}

const demoGuide = `The city "demo" is running at %[1]d times real speed. Paste these into another terminal:

TOKEN=%[2]s

# Place an order. A simulated courier delivers it.
curl -s http://%[3]s/v1/cities/demo/orders -H "Authorization: Bearer $TOKEN" -H "Idempotency-Key: my-first-order" \
  -d '{"pickup":{"point":{"lat":39.9,"lng":116.4}},"dropoff":{"point":{"lat":39.91,"lng":116.41}},"reference":"mine"}'

# See how it is doing.
curl -s "http://%[3]s/v1/cities/demo/orders?reference=mine" -H "Authorization: Bearer $TOKEN"

# Find the three nearest couriers, over gRPC.
grpcurl -plaintext -H "Authorization: Bearer $TOKEN" -d '{"city":"demo","point":{"lat":39.9,"lng":116.4},"limit":3}' \
  %[4]s courierd.v1.CourierService/SearchNearbyCouriers

`
