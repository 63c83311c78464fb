// Package lease keeps, in etcd, which nodes are alive and which hold each city. A node's
// keys all hang on one lease, so they vanish together when it dies. It is the only
// importer of etcd.
//
// Every decision is made on a fresh read, and a watch only says when to read. A revoked
// lease, a compaction or an etcd restored empty is therefore no special case.
package lease

import (
	"context"
	"crypto/tls"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	etcd "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"github.com/courierd/courierd/server/internal/wake"
)

// TTL is how long a node that has died or frozen keeps its cities.
const TTL = 3 * time.Second

const (
	renewEvery = TTL / 6
	// Short, so that a member of etcd that hangs leaves time to try another.
	callTimeout = TTL / 3
	dialTimeout = 5 * time.Second
)

// Config says how to reach etcd.
type Config struct {
	Endpoints []string
	// TLS may be nil, even for https endpoints.
	TLS            *tls.Config
	User, Password string
	// Prefix begins every key, and ends with a slash.
	Prefix string
}

// Keeper holds one node's lease. Its methods but Changed must be called one at a time.
type Keeper struct {
	client        *etcd.Client
	node          string
	prefix, nodes string

	lease   atomic.Int64
	changed chan struct{}
	// rewatch receives with each new lease, since etcd may have lost its history too.
	rewatch chan struct{}
	running sync.WaitGroup
}

// Role is what a node can be to a city. It names the role's keys.
type Role string

// A city has at most one node in each role.
const (
	Owner   Role = "owners/"
	Standby Role = "standbys/"
)

// View is the state of the cluster at one revision.
type View struct {
	// Members are the live nodes, the earliest to join first.
	Members []Member
	// Owners and Standbys hold a node's ID for each city that has one.
	Owners, Standbys map[string]string
	// Joined is true if this node had no lease, and has just taken one.
	Joined bool
}

// Member is a live node, with what it last said of itself.
type Member struct {
	ID     string
	Record []byte
	lease  etcd.LeaseID
}

// Open returns a node's keeper. The first Sync joins the cluster.
func Open(config Config, node string) (*Keeper, error) {
	// gRPC's own backoff would outlast an outage by up to two minutes.
	pauses := backoff.Config{BaseDelay: renewEvery / 4, Multiplier: 1.6, Jitter: 0.2, MaxDelay: renewEvery}
	redial := grpc.ConnectParams{
		Backoff:           pauses,
		MinConnectTimeout: TTL,
	}
	client, err := etcd.New(etcd.Config{
		Endpoints:            config.Endpoints,
		TLS:                  config.TLS,
		Username:             config.User,
		Password:             config.Password,
		DialTimeout:          dialTimeout,
		DialKeepAliveTime:    10 * time.Second,
		DialKeepAliveTimeout: TTL,
		DialOptions:          []grpc.DialOption{grpc.WithConnectParams(redial)},
		Logger:               zap.NewNop(),
	})
	if err != nil {
		return nil, err
	}
	k := &Keeper{
		client:  client,
		node:    node,
		prefix:  config.Prefix,
		nodes:   config.Prefix + "nodes/",
		changed: make(chan struct{}, 1),
		rewatch: make(chan struct{}, 1),
	}
	k.running.Go(func() { k.renew(client.Ctx()) })
	k.running.Go(func() { k.watch(client.Ctx()) })
	return k, nil
}

// Diagnose says why etcd cannot be reached, or nil. Other calls wait for it, and then say only that time ran out.
func (k *Keeper) Diagnose(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err := etcdserverpb.NewMaintenanceClient(k.client.ActiveConnection()).Status(ctx, &etcdserverpb.StatusRequest{})
	return err
}

// Changed receives when a Sync would probably find something new.
func (k *Keeper) Changed() <-chan struct{} { return k.changed }

// Sync makes this node a member with the given record, and returns the cluster's state.
func (k *Keeper) Sync(ctx context.Context, record []byte) (View, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	view, current, err := k.read(ctx, record)
	if err != nil || current {
		return view, err
	}
	err = k.putRecord(ctx, record)
	joined := errors.Is(err, rpctypes.ErrLeaseNotFound)
	if joined {
		err = k.join(ctx, record)
	}
	if err != nil {
		return View{}, err
	}
	view, _, err = k.read(ctx, record)
	view.Joined = joined
	return view, err
}

func (k *Keeper) join(ctx context.Context, record []byte) error {
	granted, err := k.client.Grant(ctx, int64(TTL.Seconds()))
	if err != nil {
		return err
	}
	k.lease.Store(int64(granted.ID))
	wake.Nudge(k.rewatch)
	return k.putRecord(ctx, record)
}

func (k *Keeper) putRecord(ctx context.Context, record []byte) error {
	if k.leaseID() == etcd.NoLease {
		return rpctypes.ErrLeaseNotFound
	}
	_, err := k.client.Put(ctx, k.nodes+k.node, string(record), etcd.WithLease(k.leaseID()))
	return err
}

// read also reports whether this node's record is stored, on its present lease.
func (k *Keeper) read(ctx context.Context, record []byte) (view View, current bool, err error) {
	earliestFirst := etcd.WithSort(etcd.SortByCreateRevision, etcd.SortAscend)
	stored, err := k.client.Get(ctx, k.prefix, etcd.WithPrefix(), earliestFirst)
	if err != nil {
		return View{}, false, err
	}
	view.Owners, view.Standbys = make(map[string]string), make(map[string]string)
	for _, kv := range stored.Kvs {
		key := string(kv.Key)
		if city, found := strings.CutPrefix(key, k.keyOf(Owner, "")); found {
			view.Owners[city] = string(kv.Value)
		} else if city, found := strings.CutPrefix(key, k.keyOf(Standby, "")); found {
			view.Standbys[city] = string(kv.Value)
		} else if id, found := strings.CutPrefix(key, k.nodes); found {
			view.Members = append(view.Members, Member{ID: id, Record: kv.Value, lease: etcd.LeaseID(kv.Lease)})
			current = current || id == k.node && kv.Lease == k.lease.Load() && string(kv.Value) == string(record)
		}
	}
	return view, current, nil
}

func (k *Keeper) keyOf(role Role, city string) string { return k.prefix + string(role) + city }

// Claim gives this node a role in a city, unless another has it. Unlike a campaign, it cannot
// be won on a lease that has ended: etcd refuses the key.
func (k *Keeper) Claim(ctx context.Context, role Role, city string) (won bool, err error) {
	if k.leaseID() == etcd.NoLease {
		return false, rpctypes.ErrLeaseNotFound
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	key := k.keyOf(role, city)
	result, err := k.client.Txn(ctx).If(etcd.Compare(etcd.CreateRevision(key), "=", 0)).
		Then(etcd.OpPut(key, k.node, etcd.WithLease(k.leaseID()))).Commit()
	return err == nil && result.Succeeded, err
}

// Release gives up a role in a city, if it is this node's.
func (k *Keeper) Release(ctx context.Context, role Role, city string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	key := k.keyOf(role, city)
	_, err := k.client.Txn(ctx).If(etcd.Compare(etcd.Value(key), "=", k.node)).Then(etcd.OpDelete(key)).Commit()
	return err
}

// EndIfLapsing ends a member's lease if it has under a second to run, which no live node's has.
// etcd would take up to a second and a half longer.
func (k *Keeper) EndIfLapsing(ctx context.Context, m Member) (ended bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	left, err := k.client.TimeToLive(ctx, m.lease)
	if err != nil || left.TTL > 0 {
		return false, err
	}
	_, err = k.client.Revoke(ctx, m.lease)
	return err == nil, err
}

// Close leaves the cluster, and gives up every city at once.
func (k *Keeper) Close() {
	if k.leaseID() != etcd.NoLease {
		ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
		_, _ = k.client.Revoke(ctx, k.leaseID()) // If this fails, the lease runs out.
		cancel()
	}
	_ = k.client.Close() // Its error is that its context has ended.
	k.running.Wait()
}

func (k *Keeper) leaseID() etcd.LeaseID { return etcd.LeaseID(k.lease.Load()) }

func (k *Keeper) watch(ctx context.Context) {
	for ctx.Err() == nil {
		k.watchOnce(ctx)
		wake.After(ctx, renewEvery/4)
	}
}

// watchOnce passes on changes until etcd ends the watch, or this node takes a new lease.
func (k *Keeper) watchOnce(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	events := k.client.Watch(ctx, k.prefix, etcd.WithPrefix())
	for {
		select {
		case _, open := <-events:
			wake.Nudge(k.changed)
			if !open {
				return
			}
		case <-k.rewatch:
			return
		}
	}
}
