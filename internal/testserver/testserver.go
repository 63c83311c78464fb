// Package testserver runs a real courierd node inside a test, on loopback.
package testserver

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net"
	"path/filepath"
	"testing"
	"time"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
	"github.com/courierd/courierd/store"
)

// City is the ID of the city that New creates.
const City = "beijing"

// Patience ends a test that waits for what never comes. No test measures against it.
const Patience = time.Minute

// Pickup is where the orders of NewOrder start.
var Pickup = geo.Point{Lat: 39.9, Lng: 116.4}

// Server is a running node. Its helpers fail the test if they cannot do their job.
type Server struct {
	// Config holds the addresses in use.
	Config server.Config
	// Admin is a client with an admin's token.
	Admin *client.Client
	// Stop ends the node. Start then runs it again, on the same data and ports.
	Stop func()

	t testing.TB
}

// New starts a node with one city, until the test ends.
func New(t testing.TB, config server.Config, connect client.Config) *Server {
	t.Helper()
	var err error
	if config.Key, _, err = token.LoadKey(filepath.Join(t.TempDir(), "token.key")); err != nil {
		t.Fatal(err)
	}
	s := Join(t, config, connect)
	city := &pb.City{Id: City, TimeZone: "Asia/Shanghai", Currency: "CNY"}
	_, err = s.Admin.Cities.CreateCity(t.Context(), &pb.CreateCityRequest{City: city})
	s.Check(err)
	return s
}

// Join starts a node with the given key, on ports of its own, and creates nothing.
func Join(t testing.TB, config server.Config, connect client.Config) *Server {
	t.Helper()
	config.DataDir, config.GRPCAddr, config.HTTPAddr = t.TempDir(), "127.0.0.1:0", "127.0.0.1:0"
	config.Log = slog.New(slog.NewTextHandler(t.Output(), nil))
	s := &Server{Config: config, t: t}
	s.Start()
	t.Cleanup(func() { s.Stop() })
	connect.Token = s.Token(access.Admin, "", "")
	var err error
	s.Admin, err = client.New(s.Config.GRPCAddr, connect)
	s.Check(err)
	t.Cleanup(func() { _ = s.Admin.Close() }) // The test may have closed it.
	return s
}

// Start runs the node, and returns when it is ready.
func (s *Server) Start() {
	s.t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	ready, stopped := make(chan struct{}), make(chan error, 1)
	config := s.Config
	config.OnReady = func(grpcAddr, httpAddr net.Addr) {
		s.Config.GRPCAddr, s.Config.HTTPAddr = grpcAddr.String(), httpAddr.String()
		close(ready)
	}
	go func() {
		stopped <- server.Run(ctx, config)
		close(stopped)
	}()
	s.Stop = func() {
		cancel()
		s.Check(<-stopped)
	}
	select {
	case <-ready:
	case err := <-stopped:
		s.t.Fatalf("starting the server: %v", err)
	}
}

// Check fails the test on an error.
func (s *Server) Check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Context returns a context that ends with the test, or with its Patience.
func (s *Server) Context() context.Context {
	ctx, cancel := context.WithTimeout(s.t.Context(), Patience)
	s.t.Cleanup(cancel)
	return ctx
}

// Token signs a token that outlasts the test.
func (s *Server) Token(role access.Role, subject, city string) string {
	s.t.Helper()
	return s.TokenFor(time.Hour, role, subject, city)
}

// TokenFor signs a token with the given life.
func (s *Server) TokenFor(ttl time.Duration, role access.Role, subject, city string) string {
	s.t.Helper()
	identity := access.Principal{Role: role, Subject: subject, City: city, ExpireTime: token.ExpiryAfter(ttl)}
	signed, err := s.Config.Key.Sign(identity)
	s.Check(err)
	return signed
}

// Configure changes the city's settings.
func (s *Server) Configure(settings *pb.Settings) {
	s.t.Helper()
	_, err := s.Admin.Cities.UpdateSettings(s.t.Context(), &pb.UpdateSettingsRequest{City: City, Settings: settings})
	s.Check(err)
}

// Register creates a courier, and returns their token.
func (s *Server) Register(id string) string {
	s.t.Helper()
	record := &pb.Courier{Id: id, DisplayName: "骑手 " + id}
	_, err := s.Admin.Couriers.CreateCourier(s.t.Context(), &pb.CreateCourierRequest{City: City, Courier: record})
	s.Check(err)
	return s.Token(access.Courier, id, City)
}

// Courier registers a courier and puts them online, this far north of Pickup.
func (s *Server) Courier(id string, meters float64) *client.Link {
	s.t.Helper()
	signed := s.Register(id)
	fixed := func(context.Context) (string, error) { return signed, nil }
	link := s.Admin.OpenLink(s.t.Context(), client.LinkConfig{Token: fixed})
	s.t.Cleanup(link.Close)
	link.Report(&pb.Fix{Point: North(meters)})
	s.Check(link.GoOnline(s.Context()))
	return link
}

// North returns the point this far north of Pickup.
func North(meters float64) *pb.Point {
	p := geo.Destination(Pickup, 0, meters)
	return client.Point(p.Lat, p.Lng)
}

// NewOrder returns a valid request with a key of its own.
func NewOrder() *pb.CreateOrderRequest {
	return &pb.CreateOrderRequest{
		City: City, IdempotencyKey: rand.Text(), Pickup: &pb.Stop{Point: client.Point(Pickup.Lat, Pickup.Lng)},
		Dropoff: &pb.Stop{Point: client.Point(39.91, 116.41), Contact: &pb.Contact{Name: "收件人", Phone: "555-0100"}},
	}
}

// Place places an order on account, and returns its ID.
func (s *Server) Place() string {
	s.t.Helper()
	placed, err := s.Admin.Orders.CreateOrder(s.t.Context(), NewOrder())
	s.Check(err)
	return placed.GetOrder().GetId()
}

// Await returns the link's state once it is connected and the state passes a check.
func (s *Server) Await(link *client.Link, passes func(*pb.CourierState) bool) *pb.CourierState {
	s.t.Helper()
	for giveUp := time.After(Patience); ; {
		if state := link.State(); link.Connected() && passes(state) {
			return state
		}
		select {
		case <-link.Changed():
		case <-link.Done():
			s.t.Fatalf("the link ended: %v", link.Err())
		case <-giveUp:
			s.t.Fatalf("the state stayed %v", link.State())
		}
	}
}

// AwaitOffers returns the link's offers once there are exactly this many.
func (s *Server) AwaitOffers(link *client.Link, count int) []*pb.Offer {
	s.t.Helper()
	return s.Await(link, func(state *pb.CourierState) bool { return len(state.GetOffers()) == count }).GetOffers()
}

// AwaitOrder returns an order once it passes a check.
func (s *Server) AwaitOrder(id string, passes func(*pb.Order) bool) *pb.Order {
	s.t.Helper()
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	watch, err := s.Admin.Orders.WatchOrder(ctx, &pb.WatchOrderRequest{City: City, Id: id})
	s.Check(err)
	for {
		message, err := watch.Recv()
		s.Check(err)
		if passes(message.GetOrder()) {
			return message.GetOrder()
		}
	}
}

// RequireCleanAudit audits the database, beside the server.
func (s *Server) RequireCleanAudit() {
	s.t.Helper()
	db, err := store.Open(s.t.Context(), store.Config{DataDir: s.Config.DataDir, MySQL: s.Config.MySQL, ReadOnly: true})
	s.Check(err)
	report, err := db.Audit(s.t.Context())
	s.Check(err)
	s.Check(db.Close())
	if len(report.Violations) > 0 || report.Orders == 0 {
		s.t.Errorf("audit: %+v", report)
	}
}
