package server

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/server/internal/alerts"
	"github.com/courierd/courierd/server/internal/api"
	"github.com/courierd/courierd/server/internal/app"
	"github.com/courierd/courierd/server/internal/app/accounts"
	"github.com/courierd/courierd/server/internal/app/repeating"
	"github.com/courierd/courierd/server/internal/blob"
	"github.com/courierd/courierd/server/internal/city"
	"github.com/courierd/courierd/server/internal/cluster"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/geocoder"
	"github.com/courierd/courierd/server/internal/janitor"
	"github.com/courierd/courierd/server/internal/lease"
	"github.com/courierd/courierd/server/internal/messenger"
	"github.com/courierd/courierd/server/internal/metrics"
	"github.com/courierd/courierd/server/internal/outbox"
	"github.com/courierd/courierd/server/internal/push"
	"github.com/courierd/courierd/server/internal/roads"
	"github.com/courierd/courierd/server/internal/sandbox"
	"github.com/courierd/courierd/server/internal/watch"
	"github.com/courierd/courierd/store"
)

// parts wires a node together, step by step.
type parts struct {
	Config
	blobs blob.Store
	// roads, geocoder, provider and robot may be nil.
	geocoder *geocoder.Geocoder
	roads    *roads.Router
	provider *token.Provider
	robot    *alerts.Robot
	tracer   trace.Tracer
	accounts *accounts.Service
	senders  *messenger.Senders

	etcd        lease.Config
	ports       *ports
	peerAddress string

	store   *store.Store
	metrics *metrics.Metrics
	cities  *city.Runtimes
	push    *push.Sender
	watches watch.Hub
	node    *cluster.Node
	env     *app.Env

	closers []func()
}

func (p *parts) close() error {
	for _, closer := range slices.Backward(p.closers) {
		closer()
	}
	if p.store == nil {
		return nil
	}
	return p.store.Close()
}

func (p *parts) openPorts(ctx context.Context) (err error) {
	if p.etcd, err = p.Cluster.leaseConfig(p.MySQL); err != nil {
		return err
	}
	if p.ports, err = listen(ctx, p.Config); err != nil {
		return err
	}
	p.closers = append(p.closers, p.ports.close)
	p.peerAddress, err = p.Cluster.advertised(ctx, p.ports.peer)
	return err
}

func (p *parts) openStore(ctx context.Context) (err error) {
	p.store, err = store.Open(ctx, store.Config{
		DataDir: p.DataDir,
		MySQL:   p.MySQL,
		Replica: p.MySQLReplica,
		MySQLCA: p.MySQLCA,
		Shared:  p.Cluster.shared(),
		Clock:   p.Clock,
		Locate:  func(cityID, courierID string) courier.Fix { return p.cities.Locate(cityID, courierID) },
		OnChange: func(change store.Change) {
			p.node.Notice(change)
			p.metrics.Notice(change)
			p.push.Notice(change)
		},
	})
	if err != nil {
		return err
	}
	p.metrics = metrics.New(p.store, p.Outside.AMQP != "", cmp.Or(p.Watching.MetricsCities, metrics.DefaultMostCities))
	p.cities = city.NewRuntimes(city.Config{
		Store: p.store,
		Fleet: fleet.Config{
			Clustered: p.Cluster.shared(),
			OnIgnored: p.metrics.IgnoredFix,
			Encode:    api.EncodeCourier,
		},
		Roads:      p.roads,
		Duties:     p.duties(),
		HearsAll:   func() bool { return p.node.HearsAll() },
		OnDigest:   func(digest city.Digest) { p.node.SendDigest(digest) },
		OnDeadline: p.metrics.Deadline,
		OnFailure: func(ctx context.Context, cityID string) {
			if p.robot != nil {
				p.robot.SayCityFailed(ctx, cityID, p.node.ID())
			}
		},
		OnGone: p.metrics.ForgetCity,
		Log:    p.Log,
	})
	p.closers = append(p.closers, p.cities.Close)
	return nil
}

func (p *parts) openPush(context.Context) (err error) {
	p.push, err = push.New(push.Config{
		Store:         p.store,
		Key:           p.Key,
		Subscriptions: p.cities.Subscriptions,
		AllowPrivate:  p.Outside.AllowPrivateWebhooks,
		OnResult:      p.metrics.Push,
		Log:           p.Log,
	})
	if err == nil {
		p.closers = append(p.closers, p.push.Close)
	}
	return err
}

// openEnv comes before the node joins, since an owner's duties call use cases too.
func (p *parts) openEnv(context.Context) error {
	p.env = &app.Env{
		Store:   p.store,
		Cities:  p.cities,
		Watches: &p.watches,
		Blobs:   p.blobs,
		Push:    p.push,
		Messenger: &messenger.Messenger{
			Senders:   p.senders,
			Store:     p.store,
			Key:       p.Key,
			PublicURL: p.accounts.PublicURL,
			Log:       p.Log,
		},
		Planning:             make(chan struct{}, 1),
		Roads:                p.roads,
		Geocoder:             p.geocoder,
		Key:                  p.Key,
		AllowPrivateWebhooks: p.Outside.AllowPrivateWebhooks,
		ShowsCodes:           p.Pages.Demo != nil,
	}
	p.accounts.Env = p.env
	return nil
}

func (p *parts) tellRecipients(ctx context.Context, owned city.Owned) {
	p.env.Messenger.Run(ctx, owned.ID, owned.Rest, func(o *order.Order) time.Time {
		_, arrival := owned.Couriers.Snapshot(p.store.Now()).Estimate(o)
		return arrival
	})
}

// duties returns what a city's owner does beside dispatching.
func (p *parts) duties() []city.Duty {
	sender := outbox.New(outbox.Config{
		Store:        p.store,
		Encode:       api.EventJSON,
		AMQP:         p.Outside.AMQP,
		AllowPrivate: p.Outside.AllowPrivateWebhooks,
		Log:          p.Log,
	})
	p.closers = append(p.closers, sender.Close)
	sweeper := &janitor.Janitor{
		Store:           p.store,
		Blobs:           p.blobs,
		Published:       p.Outside.AMQP != "",
		RetentionDays:   p.RetentionDays,
		SoleWriterSince: p.soleWriterSince(),
		Log:             p.Log,
	}
	robots := &sandbox.Robots{Store: p.store, Blobs: p.blobs, Log: p.Log}
	duties := []city.Duty{
		p.metrics.Survey,
		func(ctx context.Context, owned city.Owned) { sender.Run(ctx, owned.ID, owned.Rest, owned.Outgoing) },
		func(ctx context.Context, owned city.Owned) { sweeper.Run(ctx, owned.ID, owned.Rest) },
		func(ctx context.Context, owned city.Owned) { robots.Run(ctx, owned.Couriers, owned.Rest) },
		func(ctx context.Context, owned city.Owned) {
			repeating.Service{Env: p.env}.Run(ctx, owned.ID, owned.Rest, p.Log)
		},
		p.tellRecipients,
	}
	if p.robot != nil {
		lookout := &alerts.Lookout{Store: p.store, Robot: p.robot}
		duties = append(duties, func(ctx context.Context, owned city.Owned) { lookout.Run(ctx, owned.ID, owned.Rest) })
	}
	return duties
}

func (p *parts) join(ctx context.Context) (err error) {
	p.node, err = cluster.New(cluster.Config{
		Name:          p.Cluster.NodeName,
		Etcd:          p.etcd,
		PeerAddress:   p.peerAddress,
		ClientAddress: p.Cluster.ClientAddr,
		HoldAll:       p.Cluster.HoldAllCities,
		Key:           p.Key,
		Store:         p.store,
		Cities:        p.cities,
		Log:           p.Log,
		OnChange:      p.watches.Notice,
		OnStranded: func() {
			p.Log.Warn("closing connections, so that they move to another node", "why", p.node.Trouble())
			p.ports.hangUp()
		},
	})
	if err != nil {
		return err
	}
	if err := p.node.Join(ctx); err != nil {
		return err
	}
	if p.Cluster.shared() && p.Outside.S3 == "" {
		p.Log.Warn("photos and documents go to this node's data folder; give --s3, unless all nodes share that folder")
	}
	return nil
}
