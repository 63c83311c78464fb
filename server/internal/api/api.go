// Package api serves courierd's gRPC services. Protobuf types end here: a handler translates its
// request, calls one use case of package app, and translates the answer. It returns refusals and
// failures as they are, and the interceptor turns them into statuses.
package api

import (
	"log/slog"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"

	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/admission"
	"github.com/courierd/courierd/server/internal/app"
	"github.com/courierd/courierd/server/internal/app/accounts"
	"github.com/courierd/courierd/server/internal/app/cities"
	"github.com/courierd/courierd/server/internal/app/couriers"
	"github.com/courierd/courierd/server/internal/app/credentials"
	"github.com/courierd/courierd/server/internal/app/events"
	"github.com/courierd/courierd/server/internal/app/files"
	"github.com/courierd/courierd/server/internal/app/merchants"
	"github.com/courierd/courierd/server/internal/app/orders"
	"github.com/courierd/courierd/server/internal/app/reports"
	"github.com/courierd/courierd/server/internal/authn"
	"github.com/courierd/courierd/server/internal/cluster"
	"github.com/courierd/courierd/server/internal/metrics"
)

// API is what the handlers share.
type API struct {
	// Env is for the use cases. Handlers do not reach into it.
	Env           *app.Env
	Accounts      *accounts.Service
	Authenticator *authn.Authenticator
	Cluster       *cluster.Node
	Limits        *Limits
	Probation     *admission.Probation
	Metrics       *metrics.Metrics
	Tracer        trace.Tracer
	Log           *slog.Logger
	// StallTimeout is how long a courier may leave a message unread. Other streams get a multiple of it.
	StallTimeout time.Duration

	// relayed counts the calls under way that other nodes have relayed to this one.
	relayed atomic.Int64
}

// NewServer returns a gRPC server with every service behind the interceptor.
func (a *API) NewServer(options ...grpc.ServerOption) *grpc.Server {
	server := growingServer{grpc.NewServer(append(options,
		grpc.ForceServerCodecV2(newCodec()),
		grpc.UnaryInterceptor(a.interceptUnary),
		grpc.StreamInterceptor(a.interceptStream),
	)...)}
	pb.RegisterCityServiceServer(server, cityService{API: a})
	pb.RegisterMerchantServiceServer(server, merchantService{API: a})
	pb.RegisterRepeatingOrderServiceServer(server, repeatingOrderService{API: a})
	pb.RegisterOrderImportServiceServer(server, orderImportService{API: a})
	pb.RegisterAddressServiceServer(server, addressService{API: a})
	pb.RegisterContactServiceServer(server, contactService{API: a})
	pb.RegisterCustomerServiceServer(server, customerService{API: a})
	pb.RegisterCourierServiceServer(server, courierService{API: a})
	pb.RegisterCourierStreamServiceServer(server, streamService{API: a})
	pb.RegisterOrderServiceServer(server, orderService{API: a})
	pb.RegisterDispatchServiceServer(server, dispatchService{API: a})
	pb.RegisterRunServiceServer(server, runService{API: a})
	pb.RegisterTripServiceServer(server, tripService{API: a})
	pb.RegisterZoneServiceServer(server, zoneService{API: a})
	pb.RegisterPricingServiceServer(server, pricingService{API: a})
	pb.RegisterCashServiceServer(server, cashService{API: a})
	pb.RegisterInvoiceServiceServer(server, invoiceService{API: a})
	pb.RegisterPayRunServiceServer(server, payRunService{API: a})
	pb.RegisterReportServiceServer(server, reportService{API: a})
	pb.RegisterWorkServiceServer(server, workService{API: a})
	pb.RegisterTokenServiceServer(server, tokenService{API: a})
	pb.RegisterAccountServiceServer(server, accountService{API: a})
	pb.RegisterSessionServiceServer(server, sessionService{API: a})
	pb.RegisterChangeServiceServer(server, changeService{API: a})
	pb.RegisterShiftServiceServer(server, shiftService{API: a})
	pb.RegisterClusterServiceServer(server, clusterService{API: a})
	pb.RegisterEventServiceServer(server, eventService{API: a})
	pb.RegisterWebhookServiceServer(server, webhookService{API: a})
	pb.RegisterApiKeyServiceServer(server, apiKeyService{API: a})
	pb.RegisterFileServiceServer(server, fileService{API: a})
	pb.RegisterBoardServiceServer(server, boardService{API: a})
	pb.RegisterTrackingServiceServer(server, trackingService{API: a})
	a.Metrics.ExpectCalls(server.GetServiceInfo())
	return server.Server
}

func (a *API) cities() cities.Service           { return cities.Service{Env: a.Env} }
func (a *API) couriers() couriers.Service       { return couriers.Service{Env: a.Env} }
func (a *API) credentials() credentials.Service { return credentials.Service{Env: a.Env} }
func (a *API) events() events.Service           { return events.Service{Env: a.Env} }
func (a *API) files() files.Service             { return files.Service{Env: a.Env} }
func (a *API) merchants() merchants.Service     { return merchants.Service{Env: a.Env} }
func (a *API) orders() orders.Service           { return orders.Service{Env: a.Env} }
func (a *API) reports() reports.Service         { return reports.Service{Env: a.Env} }
