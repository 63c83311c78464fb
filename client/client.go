// Package client is the Go client of courierd. A Client makes calls, and a Link
// holds one courier's stream through lost connections and restarts of the server.
package client

import (
	"context"
	"crypto/tls"
	"fmt"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const (
	// Static windows spare the ping with which gRPC would size them after each message.
	streamWindow     = 64 << 10
	connectionWindow = 1 << 20
	// A page of 1,000 orders with long notes is more than gRPC's default of 4 MiB.
	maxAnswerBytes = 64 << 20
)

// Config says how to reach a server.
type Config struct {
	// Token goes with every call. A Link can have its own.
	Token string
	// TLS is nil for plain text.
	TLS *tls.Config
	// CoordinateSystem, if set, is that of the points in all answers.
	CoordinateSystem pb.CoordinateSystem
	// GoHome lets a Link move to the node that holds its city, where a cluster's nodes have addresses
	// of their own. That spares each of its messages a hop. TLS must then hold for those addresses too.
	GoHome bool
	// DialOptions are applied after the client's own.
	DialOptions []grpc.DialOption
}

// Client is one connection to a server, which any number of calls and links can share.
type Client struct {
	Cities    pb.CityServiceClient
	Merchants pb.MerchantServiceClient
	Repeating pb.RepeatingOrderServiceClient
	Imports   pb.OrderImportServiceClient
	Runs      pb.RunServiceClient
	Trips     pb.TripServiceClient
	Addresses pb.AddressServiceClient
	Contacts  pb.ContactServiceClient
	Customers pb.CustomerServiceClient
	Couriers  pb.CourierServiceClient
	Orders    pb.OrderServiceClient
	Dispatch  pb.DispatchServiceClient
	Zones     pb.ZoneServiceClient
	Pricing   pb.PricingServiceClient
	Cash      pb.CashServiceClient
	Invoices  pb.InvoiceServiceClient
	PayRuns   pb.PayRunServiceClient
	Reports   pb.ReportServiceClient
	Work      pb.WorkServiceClient
	Tokens    pb.TokenServiceClient
	Accounts  pb.AccountServiceClient
	Sessions  pb.SessionServiceClient
	Changes   pb.ChangeServiceClient
	Shifts    pb.ShiftServiceClient
	Cluster   pb.ClusterServiceClient
	Events    pb.EventServiceClient
	Webhooks  pb.WebhookServiceClient
	APIKeys   pb.ApiKeyServiceClient
	Files     pb.FileServiceClient
	Board     pb.BoardServiceClient
	Tracking  pb.TrackingServiceClient

	conn   *grpc.ClientConn
	token  string
	goHome bool
	homes  *homes
}

// New returns a client of the server's gRPC address. It connects on first use.
func New(address string, config Config) (*Client, error) {
	transport := insecure.NewCredentials()
	if config.TLS != nil {
		transport = credentials.NewTLS(config.TLS)
	}
	options := append([]grpc.DialOption{
		grpc.WithTransportCredentials(transport),
		grpc.WithPerRPCCredentials(headers{config.Token, config.CoordinateSystem}),
		grpc.WithStaticStreamWindowSize(streamWindow),
		grpc.WithStaticConnWindowSize(connectionWindow),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxAnswerBytes)),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 15 * time.Second, Timeout: 10 * time.Second}),
		// gRPC's own backoff grows to two minutes, far longer than a restart takes.
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff: backoff.Config{
				BaseDelay:  minBackoff,
				Multiplier: 1.6,
				Jitter:     0.2,
				MaxDelay:   maxBackoff,
			},
			MinConnectTimeout: 10 * time.Second,
		}),
	}, config.DialOptions...)
	conn, err := grpc.NewClient(address, options...)
	if err != nil {
		return nil, fmt.Errorf("courierd at %q: %w", address, err)
	}
	return &Client{
		Cities:    pb.NewCityServiceClient(conn),
		Merchants: pb.NewMerchantServiceClient(conn),
		Repeating: pb.NewRepeatingOrderServiceClient(conn),
		Imports:   pb.NewOrderImportServiceClient(conn),
		Runs:      pb.NewRunServiceClient(conn),
		Trips:     pb.NewTripServiceClient(conn),
		Addresses: pb.NewAddressServiceClient(conn),
		Contacts:  pb.NewContactServiceClient(conn),
		Customers: pb.NewCustomerServiceClient(conn),
		Couriers:  pb.NewCourierServiceClient(conn),
		Orders:    pb.NewOrderServiceClient(conn),
		Dispatch:  pb.NewDispatchServiceClient(conn),
		Zones:     pb.NewZoneServiceClient(conn),
		Pricing:   pb.NewPricingServiceClient(conn),
		Cash:      pb.NewCashServiceClient(conn),
		Invoices:  pb.NewInvoiceServiceClient(conn),
		PayRuns:   pb.NewPayRunServiceClient(conn),
		Reports:   pb.NewReportServiceClient(conn),
		Work:      pb.NewWorkServiceClient(conn),
		Tokens:    pb.NewTokenServiceClient(conn),
		Accounts:  pb.NewAccountServiceClient(conn),
		Sessions:  pb.NewSessionServiceClient(conn),
		Changes:   pb.NewChangeServiceClient(conn),
		Shifts:    pb.NewShiftServiceClient(conn),
		Cluster:   pb.NewClusterServiceClient(conn),
		Events:    pb.NewEventServiceClient(conn),
		Webhooks:  pb.NewWebhookServiceClient(conn),
		APIKeys:   pb.NewApiKeyServiceClient(conn),
		Files:     pb.NewFileServiceClient(conn),
		Board:     pb.NewBoardServiceClient(conn),
		Tracking:  pb.NewTrackingServiceClient(conn),
		conn:      conn,
		token:     config.Token,
		goHome:    config.GoHome,
		homes:     &homes{options: options, byAddress: make(map[string]*home)},
	}, nil
}

// Close disconnects, and ends the client's links.
func (c *Client) Close() error {
	defer c.homes.close()
	return c.conn.Close()
}

// WithToken returns a context whose calls carry this token in place of the client's.
func WithToken(ctx context.Context, token string) context.Context {
	return context.WithValue(ctx, tokenKey{}, token)
}

type tokenKey struct{}

type headers struct {
	token  string
	system pb.CoordinateSystem
}

func (h headers) GetRequestMetadata(ctx context.Context, _ ...string) (map[string]string, error) {
	token, overridden := ctx.Value(tokenKey{}).(string)
	if !overridden {
		token = h.token
	}
	sent := map[string]string{"authorization": "Bearer " + token}
	if h.system != pb.CoordinateSystem_COORDINATE_SYSTEM_UNSPECIFIED {
		sent["coordinate-system"] = h.system.String()
	}
	return sent, nil
}

// A server on loopback, or behind a proxy that ends TLS, has none.
func (headers) RequireTransportSecurity() bool { return false }

// Reason returns the server's reason for an error, such as "ORDER_TAKEN", or ""
// if it gave none.
func Reason(err error) string {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return info.GetReason()
		}
	}
	return ""
}

// RetryAfter returns how long to wait before repeating a call that the server has shed,
// and 0 for any other error.
func RetryAfter(err error) time.Duration {
	for _, detail := range status.Convert(err).Details() {
		if retry, ok := detail.(*errdetails.RetryInfo); ok {
			return retry.GetRetryDelay().AsDuration()
		}
	}
	return 0
}

// Point returns the point at a WGS-84 latitude and longitude.
func Point(lat, lng float64) *pb.Point { return &pb.Point{Lat: &lat, Lng: &lng} }
