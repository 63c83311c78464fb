package server_test

import (
	"bufio"
	"context"
	"database/sql"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

func TestOneMerchantsLoopIsLimitedAndNoOther(t *testing.T) {
	t.Parallel()
	n := start(t, server.Config{Limits: server.Limits{MerchantRate: 1}})
	list := func(merchant string) string {
		signed := n.Token(access.Merchant, merchant, city)
		request := n.request("GET /v1/cities/"+city+"/orders", "", "Authorization", "Bearer "+signed)
		response, err := http.DefaultClient.Do(request)
		n.Check(err)
		n.Check(response.Body.Close())
		return response.Status + response.Header.Get("Retry-After")
	}
	answer := list("loop")
	for answer == "200 OK" {
		answer = list("loop")
	}
	if other := list("other"); answer != "429 Too Many Requests1" || other != "200 OK" {
		t.Errorf("the loop got %s, and the other %s", answer, other)
	}
}

func TestNewOrdersAreShedWhileCommandsGoOn(t *testing.T) {
	t.Parallel()
	dsn := testdb.MySQL(t)
	n := start(t, server.Config{MySQL: dsn, Limits: server.Limits{OrdersAtOnce: 1}})
	link := n.Courier("c", 100)
	db, err := sql.Open("mysql", dsn)
	n.Check(err)
	defer func() { n.Check(db.Close()) }()
	// Placing an order writes to the ledger, and taking a break does not.
	holder, err := db.Conn(n.Context())
	n.Check(err)
	_, err = holder.ExecContext(n.Context(), "LOCK TABLES ledger_lines READ")
	n.Check(err)
	answers, requests := make(chan error, 2), []*pb.CreateOrderRequest{testserver.NewOrder(), testserver.NewOrder()}
	place := func(ctx context.Context, request *pb.CreateOrderRequest) {
		_, err := n.Admin.Orders.CreateOrder(ctx, request)
		answers <- err
	}
	for _, request := range requests {
		go place(n.Context(), request)
	}
	shed := <-answers
	expectReason(t, "the second order", shed, "OVERLOADED")
	if client.RetryAfter(shed) < time.Second {
		t.Errorf("the hint is %v", client.RetryAfter(shed))
	}
	n.Check(link.TakeBreak(n.Context()))
	_, err = holder.ExecContext(n.Context(), "UNLOCK TABLES")
	n.Check(err)
	n.Check(holder.Close())
	n.Check(<-answers)
	for _, request := range requests {
		place(n.Context(), request)
		n.Check(<-answers)
	}
	n.expect(n.rest("GET /v1/cities/"+city+"/reports/days?total=true", ""), http.StatusOK, "days.0.orders", "2")
}

func TestAFloodOfFixesIsSlowedAndLosesNothing(t *testing.T) {
	t.Parallel()
	n := start(t, server.Config{Limits: server.Limits{PhoneRate: 10}})
	stream, started := n.connect(n.Register("c")), time.Now()
	for range 60 {
		stream.fix(&pb.Fix{Point: testserver.North(100)})
	}
	// Fifty are the burst. A slow machine only makes this longer.
	stream.goOnline(testserver.North(100))
	if time.Since(started) < time.Second {
		t.Errorf("62 messages went through in %v", time.Since(started))
	}
}

func TestOnlyConnectionsWithNoValidTokenAreClosed(t *testing.T) {
	t.Parallel()
	n := start(t, server.Config{Limits: server.Limits{AuthTimeout: 3 * time.Second}})
	dial := func(address string) net.Conn {
		conn, err := net.Dial("tcp", address)
		n.Check(err)
		n.Check(conn.SetDeadline(time.Now().Add(testserver.Patience)))
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	get := func(conn net.Conn, headers ...string) int {
		n.Check(n.request("GET /v1/cities", "", headers...).Write(conn))
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		n.Check(err)
		n.Check(response.Body.Close())
		return response.StatusCode
	}
	stream, member := n.connect(n.Register("c")), dial(n.Config.HTTPAddr)
	stream.goOnline(testserver.North(100))
	stranger, silent := dial(n.Config.HTTPAddr), dial(n.Config.GRPCAddr)
	// An HTTP/2 preface and empty settings: gRPC itself would keep this connection.
	_, err := io.WriteString(silent, "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\x00\x00\x00\x04\x00\x00\x00\x00\x00")
	n.Check(err)
	if get(member) != http.StatusOK || get(stranger, "Authorization", "Bearer wrong") != http.StatusUnauthorized {
		t.Fatal("the first requests got the wrong answers")
	}
	for _, conn := range []net.Conn{stranger, silent} {
		if rest, err := io.ReadAll(conn); err != nil || len(rest) > 50 {
			t.Errorf("a stranger's connection gave %q and %v", rest, err)
		}
	}
	stream.goOnline(testserver.North(100))
	if get(member) != http.StatusOK {
		t.Error("a caller with a token was cut off")
	}
}

func TestASearchForRoomFollowsLoadsLimitsAndOverrides(t *testing.T) {
	n := onSQLite(t)
	n.Configure(&pb.Settings{LoadLimit: new(int32(1))})
	link := n.Courier("c", 100)
	expectRoom := func(when string, want int) {
		t.Helper()
		search := &pb.SearchNearbyCouriersRequest{City: city, Point: testserver.North(0), UnderLoadLimit: true}
		found, err := n.Admin.Couriers.SearchNearbyCouriers(n.Context(), search)
		n.Check(err)
		if len(found.GetCouriers()) != want {
			t.Errorf("%s, %d have room", when, len(found.GetCouriers()))
		}
	}
	expectRoom("idle", 1)
	id := n.Place()
	n.Check(link.Accept(n.Context(), n.AwaitOffers(link, 1)[0].GetId()))
	expectRoom("full", 0)
	higher := &pb.Settings{LoadLimit: new(int32(2))}
	n.Configure(&pb.Settings{Overrides: &pb.Overrides{Rules: []*pb.Override{
		{Name: "day", StartTime: "00:00", EndTime: "12:00", Settings: higher},
		{Name: "night", StartTime: "12:00", EndTime: "00:00", Settings: higher},
	}}})
	expectRoom("under an override", 1)
	n.Configure(&pb.Settings{Overrides: &pb.Overrides{}})
	expectRoom("with it gone", 0)
	n.Check(link.GiveBack(n.Context(), id, "flat tyre"))
	expectRoom("free again", 1)
}
