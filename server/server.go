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

	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/server/internal/admission"
	"github.com/courierd/courierd/server/internal/api"
	"github.com/courierd/courierd/server/internal/authn"
	"github.com/courierd/courierd/server/internal/pages"
	"github.com/courierd/courierd/server/internal/rest"
	"github.com/courierd/courierd/server/internal/telemetry"
	"github.com/courierd/courierd/server/internal/trial"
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
	MySQLCA  string
	Cluster  Cluster
	Outside  Outside
	People   People
	Messages Messages
	Watching Watching
	Limits   Limits
	Pages    Pages
	Key      token.Key
	// RetentionDays is how long commands, searches, repeats and dead letters are kept, or 0 for ever. If it is
	// nil, that is 30 days on a new installation, and for ever on one that has been upgraded.
	RetentionDays *int
	// GRPCAddr and HTTPAddr are host:port. Port 0 picks a free one.
	GRPCAddr, HTTPAddr string
	// TLSCertFile and TLSKeyFile, if set, put both ports behind TLS.
	TLSCertFile, TLSKeyFile string
	// CORSOrigins are the origins, such as "https://shop.example", whose pages may call the REST API.
	CORSOrigins []string
	// StallTimeout is how long a courier may leave a message unread. Default 10 s.
	StallTimeout time.Duration
	Log          *slog.Logger
	// Clock is this host's, and defaults to time.Now.
	Clock func() time.Time
	// OnReady, if set, is called once both ports take requests.
	OnReady func(grpcAddr, httpAddr net.Addr)
	// OnSetupLink, if set, gets the link that makes the first admin, when a node starts with no account.
	OnSetupLink func(url string)
}

type (
	// Pages says what the web pages are told.
	Pages = pages.Config
	// Demo describes a made-up city to them.
	Demo = pages.Demo
)

// Run serves until ctx ends, then lets the calls under way finish and returns
// within a few seconds.
func Run(ctx context.Context, config Config) (err error) {
	if err := errors.Join(config.Pages.Check(), rest.CheckOrigins(config.CORSOrigins)); err != nil {
		return err
	}
	config.Pages.ClaimPrefix = config.Outside.JWTClaimPrefix
	config.Log = telemetry.WithRequestIDs(config.Log)
	p := &parts{Config: config}
	defer func() { err = errors.Join(err, p.close()) }()
	// A wrong flag or a taken port should stop the start before the database is touched.
	steps := []func(context.Context) error{
		p.openOutside, p.openFiles, p.openWatching, p.openPorts, p.openAccounts, p.openSenders,
		p.openStore, p.openPush, p.openEnv, p.join,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	warnOfRisks(ctx, p.store, config.Log)
	p.warnOfOrdersLeftBehind(ctx)
	p.noteWhereFilesAre()

	// Cities are handed over as soon as ctx ends. The rest goes on until the last stream has.
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	serving, served := context.WithCancel(context.WithoutCancel(ctx))
	defer served()
	background.Go(func() { p.node.Run(ctx, serving) })
	if p.robot != nil {
		countNodes := func() int { return len(p.node.Status().Nodes) }
		background.Go(func() { p.robot.Run(ctx, countNodes, p.metrics.ChatFailure) })
	}

	limits := config.Limits.start()
	// Only calls use these two.
	p.env.Trials, p.env.Stopping = &trial.Trials{Store: p.store, Pressed: limits.Pressed}, ctx.Done()
	if err := p.offerSetup(ctx); err != nil {
		return err
	}
	return p.ports.serve(ctx, stop, config, &api.API{
		Env:           p.env,
		Accounts:      p.accounts,
		Authenticator: authn.New(p.store, p.cities, config.Key, p.provider),
		Cluster:       p.node,
		Limits:        limits,
		Probation:     admission.NewProbation(config.Limits.AuthTimeout),
		Metrics:       p.metrics,
		Tracer:        p.tracer,
		Log:           config.Log,
		StallTimeout:  cmp.Or(config.StallTimeout, defaultStallTimeout),
	})
}

// warnOfOrdersLeftBehind is for an operator who expects --mysql to bring the folder's orders along.
func (p *parts) warnOfOrdersLeftBehind(ctx context.Context) {
	if p.MySQL == "" {
		return
	}
	left, err := p.store.LeavesOrdersIn(ctx, p.DataDir)
	if err != nil {
		p.Log.Warn("the data folder has a SQLite database, which is not served and cannot be compared", "error", err)
	}
	if left {
		p.Log.Warn("the data folder holds orders that MySQL lacks, and they are not served; "+
			"to move them, run courierd copy --data DIR --to-mysql DSN with an empty database", "folder", p.DataDir)
	}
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
