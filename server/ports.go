package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/test/bufconn"

	"github.com/courierd/courierd/internal/conns"
	"github.com/courierd/courierd/server/internal/admission"
	"github.com/courierd/courierd/server/internal/api"
	"github.com/courierd/courierd/server/internal/rest"
	"github.com/courierd/courierd/server/internal/telemetry"
)

const (
	// How long calls under way have to finish when the server stops.
	drainTimeout = 4 * time.Second
	hangUpOver   = 2 * time.Second
	// Static windows spare the ping with which gRPC would size them after each fix.
	streamWindow     = 64 << 10
	connectionWindow = 1 << 20
	// TLS has a buffer of its own, and gRPC lends one only to plain connections.
	tlsReadBuffer = 512
	gatewayBuffer = 256 << 10
)

type ports struct {
	grpc, http net.Listener
	// peer is nil for a node that runs alone, and pprof unless it was asked for.
	peer, pprof net.Listener
	// callers holds the connections to the first two.
	callers conns.Set
	// tls is nil for plain text.
	tls *tls.Config
}

func listen(ctx context.Context, config Config) (*ports, error) {
	p := &ports{}
	if config.TLSCertFile != "" || config.TLSKeyFile != "" {
		certificate, err := tls.LoadX509KeyPair(config.TLSCertFile, config.TLSKeyFile)
		if err != nil {
			return nil, fmt.Errorf("loading --tls-cert and --tls-key: %w", err)
		}
		p.tls = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	}
	var err error
	var network net.ListenConfig
	if p.grpc, err = network.Listen(ctx, "tcp", config.GRPCAddr); err != nil {
		return nil, fmt.Errorf("%w; choose another --grpc-addr", err)
	}
	if p.http, err = network.Listen(ctx, "tcp", config.HTTPAddr); err != nil {
		return nil, errors.Join(fmt.Errorf("%w; choose another --http-addr", err), p.grpc.Close())
	}
	if config.Watching.PprofAddr != "" {
		if p.pprof, err = network.Listen(ctx, "tcp", config.Watching.PprofAddr); err != nil {
			p.close()
			return nil, fmt.Errorf("%w; choose another --pprof-addr", err)
		}
	}
	if !config.Cluster.shared() {
		return p, nil
	}
	p.grpc = p.callers.Listener(p.grpc)
	p.http = p.callers.Listener(p.http)
	host, _, _ := net.SplitHostPort(config.GRPCAddr) // Listening on it has worked.
	peerAddress := cmp.Or(config.Cluster.PeerAddr, net.JoinHostPort(host, "0"))
	if p.peer, err = network.Listen(ctx, "tcp", peerAddress); err != nil {
		p.close()
		return nil, fmt.Errorf("%w; choose another --peer-addr", err)
	}
	return p, nil
}

// close is for a start that failed; serving closes the listeners itself.
func (p *ports) close() {
	for _, listener := range []net.Listener{p.grpc, p.http, p.peer, p.pprof} {
		if listener != nil {
			_ = listener.Close()
		}
	}
}

// hangUp closes callers' connections. A load balancer moves none that is open.
func (p *ports) hangUp() {
	for _, conn := range p.callers.All() {
		time.AfterFunc(rand.N(hangUpOver), func() { _ = conn.Close() })
	}
}

type remoteKey struct{}

// serve answers on both ports until ctx ends. If either fails, it calls stop.
func (p *ports) serve(ctx context.Context, stop context.CancelFunc, config Config, handlers *api.API) error {
	p.grpc = admission.Paced(p.grpc, config.Limits.ConnectRate, handlers.Log)
	p.grpc = handlers.Probation.Listener(p.grpc)
	p.http = handlers.Probation.Listener(p.http)
	public := handlers.NewServer(p.grpcOptions()...)
	status := newHealth(public)
	registerReflection(public)

	// The gateway has a server of its own in memory, and so needs no certificate.
	private := handlers.NewServer()
	pipe := bufconn.Listen(gatewayBuffer)
	conn, err := grpc.NewClient("passthrough:///gateway", append(rest.DialOptions(),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return pipe.DialContext(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		// A window that grew would take in a whole download, which could then be neither paced nor ended.
		grpc.WithStaticStreamWindowSize(streamWindow),
		grpc.WithStaticConnWindowSize(connectionWindow),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
	)...)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }() // It fails only if already closed.
	routes, err := rest.NewHandler(ctx, rest.Config{
		Conn:        conn,
		Ready:       func(request context.Context) error { return ready(ctx, request, handlers) },
		Metrics:     handlers.Metrics.Handler(handlers.Cluster),
		Pages:       config.Pages,
		CORSOrigins: config.CORSOrigins,
		OnAnswer: func(request context.Context) {
			remote, _ := request.Value(remoteKey{}).(net.Addr)
			handlers.Probation.Pass(remote)
		},
	})
	if err != nil {
		return err
	}
	web := &http.Server{
		Handler:           routes,
		TLSConfig:         p.tls.Clone(),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(config.Log.Handler(), slog.LevelDebug),
		ConnState:         handlers.Probation.FollowHTTP,
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, remoteKey{}, conn.RemoteAddr())
		},
	}

	var serving sync.WaitGroup
	servers := []func() error{
		func() error { return public.Serve(p.grpc) },
		func() error { return private.Serve(pipe) },
		func() error { return p.serveHTTP(web) },
	}
	peers := handlers.Cluster.PeerServer(handlers.NewServer)
	if peers != nil {
		servers = append(servers, func() error { return peers.Serve(p.peer) })
	}
	profiles := telemetry.ProfileServer()
	if p.pprof != nil {
		servers = append(servers, func() error { return profiles.Serve(p.pprof) })
	}
	failures := make([]error, len(servers))
	for i, serve := range servers {
		serving.Go(func() {
			err := serve()
			if ctx.Err() == nil {
				failures[i] = err
				stop()
			}
		})
	}
	if config.OnReady != nil {
		config.OnReady(p.grpc.Addr(), p.http.Addr())
	}

	followHealth(ctx, status, public, handlers)
	drain(public, private, web, handlers)
	if peers != nil {
		peers.Stop()
	}
	_ = profiles.Close() // Its error is that of a listener already closed.
	serving.Wait()
	return errors.Join(failures...)
}

func (p *ports) grpcOptions() []grpc.ServerOption {
	options := []grpc.ServerOption{
		grpc.MaxRecvMsgSize(rest.MaxBodyBytes),
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(connectionWindow),
		// Stop waits for handshakes, so they must not outlast a drain by much.
		grpc.ConnectionTimeout(2 * drainTimeout),
		// A phone that vanishes is noticed, and one that pings often is let be.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: 30 * time.Second, Timeout: 15 * time.Second}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
	}
	if p.tls != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(p.tls)), grpc.ReadBufferSize(tlsReadBuffer))
	}
	return options
}

func (p *ports) serveHTTP(web *http.Server) error {
	if p.tls != nil {
		return web.ServeTLS(p.http, "", "")
	}
	return web.Serve(p.http)
}

// drain lets calls finish, then cuts off whatever is left. Left alone,
// GracefulStop would wait for ever on a client that has stopped reading.
func drain(public, private *grpc.Server, web *http.Server, handlers *api.API) {
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	context.AfterFunc(ctx, public.Stop)
	var draining sync.WaitGroup
	draining.Go(public.GracefulStop)
	if handlers.Cluster.UsesEtcd() {
		draining.Go(func() { handlers.AwaitRelayed(ctx) })
	}
	if web.Shutdown(ctx) != nil {
		_ = web.Close() // Its error is that of listeners already closed.
	}
	private.Stop()
	draining.Wait()
}
