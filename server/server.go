// Package server runs a courierd node. It serves the courierd command, and is not
// an API for other programs.
package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/server/internal/api"
	"github.com/courierd/courierd/server/internal/city"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/watch"
	"github.com/courierd/courierd/store"
)

const defaultStallTimeout = 10 * time.Second

// Config says how to run a node.
type Config struct {
	// DataDir holds the SQLite database, unless MySQL is set.
	DataDir string
	MySQL   string
	// MySQLReplica, if set, is read for reports.
	MySQLReplica string
	Key          token.Key
	// GRPCAddr and HTTPAddr are host:port. Port 0 picks a free one.
	GRPCAddr, HTTPAddr string
	// TLSCertFile and TLSKeyFile, if set, put both ports behind TLS.
	TLSCertFile, TLSKeyFile string
	// StallTimeout is how long a courier may leave a message unread. Default 10 s.
	StallTimeout time.Duration
	Log          *slog.Logger
	// OnReady, if set, is called once both ports take requests.
	OnReady func(grpcAddr, httpAddr net.Addr)
}

// Run serves until ctx ends, then lets the calls under way finish and returns
// within a few seconds.
func Run(ctx context.Context, config Config) (err error) {
	// A taken port should stop the start before the database is touched.
	ports, err := listen(ctx, config)
	if err != nil {
		return err
	}
	defer ports.close()

	var couriers *fleet.Fleet
	var loops *city.Loops
	watches := &watch.Hub{}
	db, err := store.Open(ctx, store.Config{
		DataDir: config.DataDir, MySQL: config.MySQL, Replica: config.MySQLReplica,
		Locate: func(city, courierID string) courier.Fix { return couriers.Locate(city, courierID) },
		OnChange: func(change store.Change) {
			// The fleet comes first, so that the round that a change starts can see it.
			couriers.Notice(change)
			loops.Notice(change)
			watches.Notice(change)
		},
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	couriers = fleet.New(db, config.Log)
	loops = city.NewLoops(db, couriers, config.Log)

	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	background.Go(func() { loops.Run(ctx) })
	background.Go(func() { couriers.SavePositions(ctx) })

	return ports.serve(ctx, stop, config, &api.API{
		Store: db, Fleet: couriers, Watches: watches, Key: config.Key, Log: config.Log,
		Stopping: ctx.Done(), StallTimeout: cmp.Or(config.StallTimeout, defaultStallTimeout),
	})
}
