//go:build unix

package drill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lab/process"
	"github.com/courierd/courierd/internal/lab/proxy"
	"github.com/courierd/courierd/internal/lab/vtcombo"
	"github.com/courierd/courierd/internal/token"
)

const (
	database   = vtcombo.Keyspace
	etcdPrefix = "/drill"
	// Merchants have this many connections through the balancer.
	merchantConns = 6
)

// rig is the processes, and the proxies between them.
type rig struct {
	dir, binary string
	// upgradeFrom, if set, is the binary on which the nodes first start.
	upgradeFrom string
	shards      int
	key         token.Key
	admin       string

	etcd etcdCluster
	// replica is nil if there are shards.
	mysql, replica *mysqlServer
	mysqlsMade     int
	// vitess is nil unless there are shards. databaseAddr is its address, or else MySQL's.
	vitess       *vtcombo.Vitess
	databaseAddr string
	nodes        []*node
	balancer     *proxy.Proxy
	merchants    []*client.Client

	processes []*process.Process
	closers   []func()
}

type node struct {
	*process.Process
	grpcAddr, httpAddr string
	// direct bypasses the balancer.
	direct *client.Client
	// The node reaches MySQL and each member of etcd through a proxy, and its peers reach it through another.
	toMySQL, fromPeers *proxy.Proxy
	toEtcd             []*proxy.Proxy
}

func (r *rig) start(ctx context.Context) (err error) {
	for _, program := range []string{"mysqld", "etcd", "etcdctl"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%s is not on the PATH; conda-forge has it, in mysql-server or etcd", program)
		}
	}
	if _, err := exec.LookPath("vtcombo"); err != nil && r.shards > 0 {
		return errors.New("--shards needs vtcombo on the PATH; " + vtcombo.HowToGet)
	}
	if r.binary == "" {
		r.binary = r.path("courierd")
		if err := process.BuildCourierd(ctx, r.binary); err != nil {
			return err
		}
	}
	if r.upgradeFrom != "" {
		if err := checkBinariesDiffer(r.upgradeFrom, r.binary); err != nil {
			return err
		}
	}
	if r.key, _, err = token.LoadKey(r.path("token.key")); err != nil {
		return err
	}
	if r.admin, err = r.sign(access.Admin, "", ""); err != nil {
		return err
	}
	if err := cmp.Or(r.startEtcd(), r.startDatabase(ctx)); err != nil {
		return err
	}
	var addresses []string
	for _, name := range []string{"node-a", "node-b", "node-c"} {
		n, err := r.startNode(name)
		if err != nil {
			return err
		}
		r.nodes, addresses = append(r.nodes, n), append(addresses, n.grpcAddr)
	}
	if r.balancer, err = r.proxy(addresses...); err != nil {
		return err
	}
	r.merchants = make([]*client.Client, merchantConns)
	for i := 0; i < merchantConns && err == nil; i++ {
		r.merchants[i], err = r.dial(r.balancer.Addr(), client.Config{Token: r.admin})
	}
	return err
}

func (r *rig) startDatabase(ctx context.Context) (err error) {
	if r.mysql, err = r.newMySQL(ctx); err != nil {
		return err
	}
	if r.shards > 0 {
		return r.startVitess(ctx)
	}
	r.databaseAddr = r.mysql.addr
	return r.addReplica(ctx)
}

func (r *rig) startNode(name string) (*node, error) {
	n, peerAddr := &node{grpcAddr: process.FreeAddress(), httpAddr: process.FreeAddress()}, process.FreeAddress()
	var errs [3]error
	n.toMySQL, errs[0] = r.proxy(r.databaseAddr)
	n.fromPeers, errs[1] = r.proxy(peerAddr)
	n.direct, errs[2] = r.dial(n.grpcAddr, client.Config{Token: r.admin})
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	var etcdURLs []string
	for _, member := range r.etcd {
		toMember, err := r.proxy(member.addr)
		if err != nil {
			return nil, err
		}
		n.toEtcd = append(n.toEtcd, toMember)
		etcdURLs = append(etcdURLs, "http://"+toMember.Addr())
	}
	binary := cmp.Or(r.upgradeFrom, r.binary)
	n.Process = r.process(name, binary, "serve", "--node-name", name, "--data", r.path(name),
		"--key-file", r.path("token.key"),
		"--grpc-addr", n.grpcAddr, "--http-addr", n.httpAddr,
		"--peer-addr", peerAddr, "--advertise-addr", n.fromPeers.Addr(),
		"--mysql", dsn(n.toMySQL.Addr()), "--etcd", strings.Join(etcdURLs, ","), "--etcd-prefix", etcdPrefix,
		"--allow-private-webhooks")
	return n, n.Start()
}

func dsn(address string) string { return "root@tcp(" + address + ")/" + database }

func (r *rig) close() {
	for _, p := range slices.Backward(r.processes) {
		p.Kill()
	}
	for _, closer := range slices.Backward(r.closers) {
		closer()
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) process(name string, command ...string) *process.Process {
	p := &process.Process{Name: name, Log: r.path(name + ".log"), Command: command}
	r.processes = append(r.processes, p)
	return p
}

func (r *rig) proxy(targets ...string) (*proxy.Proxy, error) {
	p, err := proxy.New(targets...)
	if err == nil {
		r.closers = append(r.closers, p.Close)
	}
	return p, err
}

func (r *rig) dial(address string, config client.Config) (*client.Client, error) {
	c, err := client.New(address, config)
	if err == nil {
		r.closers = append(r.closers, func() { _ = c.Close() })
	}
	return c, err
}

func (r *rig) sign(role access.Role, subject, city string) (string, error) {
	expiry := token.ExpiryAfter(365 * 24 * time.Hour)
	return r.key.Sign(access.Principal{Role: role, Subject: subject, City: city, ExpireTime: expiry})
}
