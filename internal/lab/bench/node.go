//go:build unix

package bench

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/lab/process"
	"github.com/courierd/courierd/store"
)

// node is a courierd process on a database of its own, with every default but the callers' rates.
type node struct {
	*bench
	process.Process
	storage                       store.Config
	grpcAddr, httpAddr, pprofAddr string
	// tls is nil for plain text.
	tls *tls.Config
	web *http.Client
	api *client.Client
}

// nodePlan says how to start a node.
type nodePlan struct {
	name, binary string
	secure       bool
	// seed fills the database first. It may be nil, and must be for an earlier version, whose schema is not this one.
	seed func(*store.Store) error
}

// withNode runs work on a node whose database seed has filled.
func (b *bench) withNode(
	ctx context.Context,
	name string,
	secure bool,
	seed func(*store.Store) error,
	work func(*node) error,
) error {
	return b.withNodeOf(ctx, nodePlan{name: name, binary: b.Courierd, secure: secure, seed: seed}, work)
}

func (b *bench) withNodeOf(ctx context.Context, plan nodePlan, work func(*node) error) (err error) {
	name := plan.name
	n := &node{
		bench:     b,
		storage:   store.Config{DataDir: b.path(name)},
		grpcAddr:  process.FreeAddress(),
		httpAddr:  process.FreeAddress(),
		pprofAddr: process.FreeAddress(),
	}
	n.Name, n.Log = name, b.path(name+".log")
	n.Command = []string{
		plan.binary, "serve", "--data", n.storage.DataDir, "--key-file", b.path("token.key"),
		"--grpc-addr", n.grpcAddr, "--http-addr", n.httpAddr, "--pprof-addr", n.pprofAddr,
		"--staff-rate", unreachableRate, "--merchant-rate", unreachableRate, "--phone-rate", unreachableRate,
	}
	if b.MySQL != "" {
		var drop func() error
		n.storage.MySQL, drop = b.newDatabase(ctx)
		defer func() { err = errors.Join(err, drop()) }()
		n.Command = append(n.Command, "--mysql", n.storage.MySQL)
	}
	if plan.secure {
		if n.tls, err = selfSigned(b.path(name + ".pem")); err != nil {
			return err
		}
		n.Command = append(n.Command, "--tls-cert", b.path(name+".pem"), "--tls-key", b.path(name+".pem"))
	}
	if err := n.fill(ctx, plan.seed); err != nil {
		return fmt.Errorf("filling the database: %w", err)
	}
	if err := n.Start(); err != nil {
		return err
	}
	defer n.Kill()
	if err = n.serve(ctx, work); err != nil && ctx.Err() == nil {
		log, _ := os.ReadFile(n.Log) // It only adds to the error.
		err = fmt.Errorf("%w; the server's log ends:\n%s", err, log[max(0, len(log)-2000):])
	}
	return err
}

func (n *node) fill(ctx context.Context, seed func(*store.Store) error) error {
	if seed == nil {
		return nil
	}
	db, err := store.Open(ctx, n.storage)
	if err != nil {
		return err
	}
	return errors.Join(seed(db), db.Close())
}

func (n *node) serve(ctx context.Context, work func(*node) error) (err error) {
	n.web = &http.Client{Transport: &http.Transport{
		TLSClientConfig:    n.tls.Clone(),
		DisableKeepAlives:  true,
		DisableCompression: true,
	}}
	if err := await(ctx, "the server to start", func() bool {
		_, err := n.get(ctx, "/readyz")
		return err == nil || n.Ended()
	}); err != nil || n.Ended() {
		return cmp.Or(err, errors.New("the server did not start"))
	}
	if n.api, err = n.dial(); err != nil {
		return err
	}
	return errors.Join(work(n), n.api.Close())
}

func (n *node) dial() (*client.Client, error) {
	return client.New(n.grpcAddr, client.Config{
		Token:       n.admin,
		TLS:         n.tls,
		DialOptions: []grpc.DialOption{grpc.WithUnaryInterceptor(retryShedCalls)},
	})
}

func (n *node) get(ctx context.Context, path string) ([]byte, error) {
	if n.tls != nil {
		return n.fetch(ctx, "https://"+n.httpAddr+path)
	}
	return n.fetch(ctx, "http://"+n.httpAddr+path)
}

func (n *node) fetch(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := n.web.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }() // It has been read.
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", url, response.Status)
	}
	return io.ReadAll(response.Body)
}

// metric adds up a metric's series.
func (n *node) metric(ctx context.Context, name string) (float64, error) {
	text, err := n.get(ctx, "/metrics")
	if err != nil {
		return 0, err
	}
	sum, found := 0.0, false
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, name+" ") || strings.HasPrefix(line, name+"{") {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
			sum, found = sum+value, err == nil
		}
	}
	if !found {
		return 0, fmt.Errorf("/metrics has no %s on this system", name)
	}
	return sum, nil
}

func (n *node) cpuSeconds(ctx context.Context) (float64, error) {
	return n.metric(ctx, "process_cpu_seconds_total")
}

func (n *node) residentKiB(ctx context.Context) (float64, error) {
	bytes, err := n.metric(ctx, "process_resident_memory_bytes")
	return bytes / 1024, err
}

// profile writes a CPU profile of the coming time, if they were asked for.
func (n *node) profile(ctx context.Context, name string, length time.Duration) {
	if n.Profiles == "" {
		return
	}
	go func() {
		seconds := max(1, length.Seconds()-1)
		data, err := n.fetch(ctx, fmt.Sprintf("http://%s/debug/pprof/profile?seconds=%.0f", n.pprofAddr, seconds))
		if err == nil {
			err = os.WriteFile(filepath.Join(n.Profiles, name+".pprof"), data, 0o600)
		}
		if err != nil {
			n.say("  no profile of %s: %v", name, err)
		}
	}()
}

func (n *node) audit(ctx context.Context) error {
	config := n.storage
	config.ReadOnly = true
	db, err := store.Open(ctx, config)
	if err != nil {
		return err
	}
	report, err := db.Audit(ctx)
	if len(report.Violations) > 0 {
		err = fmt.Errorf("the audit found %d violations, such as %+v", len(report.Violations), report.Violations[0])
	}
	n.record(n.Name+"_audited", float64(report.Orders))
	return errors.Join(err, db.Close())
}

// cpuDuring returns the CPU time that a server spends while work runs.
func cpuDuring(
	ctx context.Context,
	cpuSeconds func(context.Context) (float64, error),
	work func() error,
) (float64, error) {
	before, err := cpuSeconds(ctx)
	if err != nil {
		return 0, err
	}
	if err := work(); err != nil {
		return 0, err
	}
	after, err := cpuSeconds(ctx)
	return after - before, err
}
