// Package api serves courierd's gRPC services. Protobuf types end here. Handlers
// return refusals and failures as they are; one interceptor turns them into
// statuses, and logs the failures.
package api

import (
	"context"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"

	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/admission"
	"github.com/courierd/courierd/server/internal/blob"
	"github.com/courierd/courierd/server/internal/board"
	"github.com/courierd/courierd/server/internal/cluster"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/metrics"
	"github.com/courierd/courierd/server/internal/roads"
	"github.com/courierd/courierd/server/internal/trial"
	"github.com/courierd/courierd/server/internal/watch"
	"github.com/courierd/courierd/store"
)

// API is what the handlers share.
type API struct {
	Store   *store.Store
	Fleet   *fleet.Fleet
	Watches *watch.Hub
	Cluster *cluster.Node
	Boards  *board.Boards
	Trials  *trial.Trials
	Blobs   blob.Store
	// Roads and Provider may be nil.
	Roads     *roads.Router
	Provider  *token.Provider
	Key       token.Key
	Verifier  *token.Verifier
	Limits    *Limits
	Probation *admission.Probation
	Metrics   *metrics.Metrics
	Tracer    trace.Tracer
	Log       *slog.Logger
	// AllowPrivateWebhooks lets webhooks name private and loopback addresses.
	AllowPrivateWebhooks bool
	// Stopping is closed when open streams should end.
	Stopping <-chan struct{}
	// StallTimeout is how long a courier may leave a message unread.
	StallTimeout time.Duration
}

// NewServer returns a gRPC server with every service behind the interceptors.
func (a *API) NewServer(options ...grpc.ServerOption) *grpc.Server {
	server := grpc.NewServer(append(options, grpc.ForceServerCodecV2(newCodec()), grpc.UnaryInterceptor(a.interceptUnary), grpc.StreamInterceptor(a.interceptStream))...)
	pb.RegisterCityServiceServer(server, cityService{API: a})
	pb.RegisterMerchantServiceServer(server, merchantService{API: a})
	pb.RegisterCourierServiceServer(server, courierService{API: a})
	pb.RegisterCourierStreamServiceServer(server, streamService{API: a})
	pb.RegisterOrderServiceServer(server, orderService{API: a})
	pb.RegisterDispatchServiceServer(server, dispatchService{API: a})
	pb.RegisterZoneServiceServer(server, zoneService{API: a})
	pb.RegisterPricingServiceServer(server, pricingService{API: a})
	pb.RegisterReportServiceServer(server, reportService{API: a})
	pb.RegisterWorkServiceServer(server, workService{API: a})
	pb.RegisterTokenServiceServer(server, tokenService{API: a})
	pb.RegisterClusterServiceServer(server, clusterService{API: a})
	pb.RegisterEventServiceServer(server, eventService{API: a})
	pb.RegisterWebhookServiceServer(server, webhookService{API: a})
	pb.RegisterApiKeyServiceServer(server, apiKeyService{API: a})
	pb.RegisterFileServiceServer(server, fileService{API: a})
	pb.RegisterBoardServiceServer(server, boardService{API: a})
	pb.RegisterTrackingServiceServer(server, trackingService{API: a})
	a.Metrics.ExpectCalls(server.GetServiceInfo())
	return server
}

// requireCity keeps a list in a city that does not exist from looking empty.
func (a *API) requireCity(ctx context.Context, id string) error {
	_, err := a.Fleet.City(ctx, id)
	return err
}
