package server

import (
	"context"
	"errors"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/courierd/courierd/server/internal/api"
	"github.com/courierd/courierd/server/internal/wake"
)

const healthEvery = 250 * time.Millisecond

// ready answers /readyz.
func ready(running, request context.Context, handlers *api.API) error {
	if running.Err() != nil {
		return errors.New("the server is stopping")
	}
	if err := handlers.Env.Store.Ping(request); err != nil {
		return errors.New(handlers.Env.Store.Diagnose(err))
	}
	return troubleOf(handlers)
}

// troubleOf asks the store first, since the cluster knows that a node has no database, but not why.
func troubleOf(handlers *api.API) error {
	if trouble := handlers.Env.Store.Trouble(); trouble != nil {
		return trouble
	}
	return handlers.Cluster.Trouble()
}

func newHealth(server *grpc.Server) *health.Server {
	status := health.NewServer()
	setHealth(status, server, grpc_health_v1.HealthCheckResponse_SERVING)
	grpc_health_v1.RegisterHealthServer(server, status)
	return status
}

func setHealth(status *health.Server, server *grpc.Server, state grpc_health_v1.HealthCheckResponse_ServingStatus) {
	status.SetServingStatus("", state)
	for service := range server.GetServiceInfo() {
		status.SetServingStatus(service, state)
	}
}

// followHealth keeps gRPC's health, and the log, true until ctx ends.
func followHealth(ctx context.Context, status *health.Server, server *grpc.Server, handlers *api.API) {
	defer status.Shutdown()
	var backfilling sync.WaitGroup
	defer backfilling.Wait()
	backfilling.Go(func() { backfillPhones(ctx, handlers.Env.Store, handlers.Env.Cities, handlers.Log) })
	well := true
	for wake.After(ctx, healthEvery) {
		trouble := troubleOf(handlers)
		if well == (trouble == nil) {
			continue
		}
		well = trouble == nil
		if well {
			handlers.Log.Info("ready again")
			setHealth(status, server, grpc_health_v1.HealthCheckResponse_SERVING)
		} else {
			handlers.Log.Error("not ready", "why", trouble)
			setHealth(status, server, grpc_health_v1.HealthCheckResponse_NOT_SERVING)
		}
	}
}
