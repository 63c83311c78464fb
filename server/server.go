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
	"github.com/courierd/courierd/server/internal/cluster"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/janitor"
	"github.com/courierd/courierd/server/internal/outbox"
	"github.com/courierd/courierd/server/internal/sandbox"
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
	// MySQLCA, if set, is a PEM file of the authorities of MySQL's certificate.
	MySQLCA string
	Cluster Cluster
	Outside Outside
	Key     token.Key
	// GRPCAddr and HTTPAddr are host:port. Port 0 picks a free one.
	GRPCAddr, HTTPAddr string
	// TLSCertFile and TLSKeyFile, if set, put both ports behind TLS.
	TLSCertFile, TLSKeyFile string
	// StallTimeout is how long a courier may leave a message unread. Default 10 s.
	StallTimeout time.Duration
	Log          *slog.Logger
	// Clock is this host's, and defaults to time.Now.
	Clock func() time.Time
	// OnReady, if set, is called once both ports take requests.
	OnReady func(grpcAddr, httpAddr net.Addr)
}

// Run serves until ctx ends, then lets the calls under way finish and returns
// within a few seconds.
func Run(ctx context.Context, config Config) (err error) {
	etcd, err := config.Cluster.leaseConfig(config.MySQL)
	if err != nil {
		return err
	}
	outside, err := config.Outside.open(ctx, config)
	if err != nil {
		return err
	}
	defer outside.close()
	// A taken port should stop the start before the database is touched.
	ports, err := listen(ctx, config)
	if err != nil {
		return err
	}
	defer ports.close()

	peerAddress, err := config.Cluster.advertised(ctx, ports.peer)
	if err != nil {
		return err
	}

	var couriers *fleet.Fleet
	var node *cluster.Node
	db, err := store.Open(ctx, store.Config{
		DataDir: config.DataDir, MySQL: config.MySQL, Replica: config.MySQLReplica, MySQLCA: config.MySQLCA,
		Shared: config.Cluster.shared(), Clock: config.Clock,
		Locate:   func(city, courierID string) courier.Fix { return couriers.Locate(city, courierID) },
		OnChange: func(change store.Change) { node.Notice(change) },
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	warnOfRisks(ctx, db, config.Log)

	watches := &watch.Hub{}
	couriers = fleet.New(db, config.Cluster.shared(), config.Log)
	sender := outbox.New(outbox.Config{
		Store: db, Encode: api.EventJSON, AMQP: config.Outside.AMQP, AllowPrivate: config.Outside.AllowPrivateWebhooks, Log: config.Log,
	})
	defer sender.Close()
	node, err = cluster.New(cluster.Config{
		Name: config.Cluster.NodeName, Etcd: etcd, PeerAddress: peerAddress, Key: config.Key, Store: db, Fleet: couriers,
		Log: config.Log,
		OnChange: func(change store.Change) {
			watches.Notice(change)
			sender.Notice(change)
		},
		Duties: []func(context.Context, string){
			sender.Run,
			(&janitor.Janitor{Store: db, Blobs: outside.blobs, Published: config.Outside.AMQP != "", Log: config.Log}).Run,
			(&sandbox.Robots{Store: db, Fleet: couriers, Blobs: outside.blobs, Log: config.Log}).Run,
		},
		OnStranded: func() {
			config.Log.Warn("closing connections, so that they move to another node", "why", node.Trouble())
			ports.hangUp()
		},
	})
	if err != nil {
		return err
	}
	if err := node.Join(ctx); err != nil {
		return err
	}

	// Cities are handed over as soon as ctx ends. The rest goes on until the last stream has.
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	serving, served := context.WithCancel(context.WithoutCancel(ctx))
	defer served()
	background.Go(func() { node.Run(ctx, serving) })
	background.Go(func() { couriers.SavePositions(serving) })
	background.Go(func() { couriers.Repair(serving) })

	return ports.serve(ctx, stop, config, &api.API{
		Store: db, Fleet: couriers, Watches: watches, Cluster: node, Key: config.Key, Log: config.Log,
		Blobs: outside.blobs, Roads: outside.roads, Provider: outside.provider, AllowPrivateWebhooks: config.Outside.AllowPrivateWebhooks,
		Stopping: ctx.Done(), StallTimeout: cmp.Or(config.StallTimeout, defaultStallTimeout),
	})
}

func warnOfRisks(ctx context.Context, db *store.Store, log *slog.Logger) {
	risks, err := db.Risks(ctx)
	if err != nil {
		log.Warn("MySQL's durability settings cannot be read", "error", err)
	}
	for _, risk := range risks {
		log.Warn("a crash of MySQL could lose acknowledged orders", "setting", risk)
	}
}
