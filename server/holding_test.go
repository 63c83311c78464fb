package server_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lab/proxy"
	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

// metric returns -1 for a series that is not there.
func (n node) metric(name string) (value float64) {
	if _, text, found := strings.Cut(n.rest("GET /metrics", "").body, "\n"+name+" "); found {
		_, err := fmt.Sscan(text, &value)
		n.Check(err)
		return value
	}
	return -1
}

func (n node) awaitMetric(name string, want float64) {
	n.t.Helper()
	n.eventually(func() (any, bool) {
		got := n.metric(name)
		return got, got == want
	})
}

func (n node) awaitHolding(cities float64) {
	n.t.Helper()
	n.awaitMetric("courierd_cities_held", cities)
}

// joinTwo adds the city's standby, and then a node that does not hold it.
func (n node) joinTwo() (standby, outsider node) {
	standby = n.join("standby")
	standby.awaitHolding(1)
	return standby, n.join("outsider")
}

func freeAddress(t testing.TB) string {
	address, err := testdb.FreeAddress()
	if err != nil {
		t.Fatal(err)
	}
	return address.String()
}

func TestANodeRelaysAllOfACityThatItDoesNotHold(t *testing.T) {
	owner, _ := startCluster(t, server.Config{})
	standby, outsider := owner.joinTwo()
	link := outsider.Courier("c", 300)
	standby.awaitReply(nearby, "couriers.0.courier.connected", "true")

	place := func() reply {
		return outsider.rest("POST "+orders, `{`+trip+`}`, "Idempotency-Key", "订单", "User-Agent", "till/2")
	}
	id := outsider.expect(place(), 200).at("id")
	outsider.expect(place(), 200, "id", id)
	if trace := outsider.rest("GET "+orders+"/"+id+":trace", "").body; !strings.Contains(trace, "till/2") ||
		!strings.Contains(trace, "REST") {
		t.Errorf("the trace is %s", trace)
	}
	outsider.expect(outsider.rest("GET "+orders+"/none", ""), 404, "details.0.reason", "NOT_FOUND")
	shifted := outsider.rest("GET "+orders+"/"+id, "", "Coordinate-System", "GCJ02")
	if shifted.body == outsider.rest("GET "+orders+"/"+id, "").body {
		t.Errorf("the points are not converted: %s", shifted.body)
	}

	outsider.Check(link.Accept(t.Context(), outsider.AwaitOffers(link, 1)[0].GetId()))
	outsider.AwaitOrder(id, func(o *pb.Order) bool { return o.GetCourier() != nil })
	upload, err := outsider.Admin.Addresses.ImportAddresses(t.Context())
	outsider.Check(err)
	outsider.Check(upload.Send(&pb.ImportAddressesRequest{City: city, Data: []byte("lon,lat,number,street\n")}))
	outsider.Check(upload.Send(&pb.ImportAddressesRequest{Data: []byte("116.4,39.9,1,Mill Lane\n")}))
	_, err = upload.CloseAndRecv()
	outsider.Check(err)

	signed := outsider.Token(access.Courier, "c", city)
	phone := outsider.connect(signed)
	outsider.expect(outsider.rest("POST /v1/cities/beijing/couriers/c:revokeTokens", `{"reason":"lost"}`), 200)
	expectReason(t, "the stream", phone.end(), "TOKEN_REVOKED")
	_, err = outsider.Admin.Work.GetWork(client.WithToken(t.Context(), signed), &pb.GetWorkRequest{})
	expectReason(t, "a call", err, "TOKEN_REVOKED")

	for _, name := range []string{"courierd_cities_held", "courierd_peer_positions_total"} {
		if got := outsider.metric(name); got != 0 {
			t.Errorf("the outsider's %s is %v", name, got)
		}
	}
}

func TestPositionsAreRelayedWhileMySQLIsDown(t *testing.T) {
	dsn, cable := viaProxy(t, testdb.MySQL(t))
	owner, _ := startCluster(t, server.Config{MySQL: dsn})
	_, outsider := owner.joinTwo()
	signed := outsider.Register("c")
	cable.SetGate(proxy.Refuse)
	outsider.awaitCluster(func(c *pb.Cluster) bool {
		return !slices.ContainsFunc(c.GetNodes(), func(n *pb.Node) bool { return n.GetTrouble() == "" })
	})
	fixes := &pb.ReportFixesRequest{City: city}
	fixes.Fixes = []*pb.Fix{{Point: testserver.North(0), Time: timestamppb.Now()}}
	_, err := outsider.Admin.Work.ReportFixes(client.WithToken(t.Context(), signed), fixes)
	outsider.Check(err)
}

func TestARelayedCallCountsOnlyOnTheNodeThatTookIt(t *testing.T) {
	owner, _ := startCluster(t, server.Config{Limits: server.Limits{MerchantRate: 1}})
	_, outsider := owner.joinTwo()
	shop := client.WithToken(t.Context(), owner.Token(access.Merchant, "shop", city))
	ask := func(n node) error {
		_, err := n.Admin.Cities.GetCity(shop, &pb.GetCityRequest{City: city})
		return err
	}
	owner.eventually(func() (any, bool) { return "allowed", client.Reason(ask(owner)) == "RATE_LIMITED" })
	for range 4 {
		outsider.Check(ask(outsider))
	}
}

func TestAStandbyTakesOverWithAnOfferOpen(t *testing.T) {
	owner, _ := startCluster(t, server.Config{})
	standby, outsider := owner.joinTwo()
	link := outsider.Courier("c", 300)
	outsider.Place()
	offer := outsider.AwaitOffers(link, 1)[0]
	owner.Stop()
	standby.awaitOwner("standby", 2)
	outsider.Check(link.Accept(t.Context(), offer.GetId()))
	outsider.awaitHolding(1)
	outsider.awaitReply(nearby, "couriers.0.courier.connected", "true")
}

func TestABrokenLinkMovesTheStandbyAndItsStreams(t *testing.T) {
	address := freeAddress(t)
	cable := newProxy(t, address)
	owner, _ := startCluster(t, server.Config{Cluster: server.Cluster{PeerAddr: address, AdvertiseAddr: cable.Addr()}})
	cable.SetGate(func(_ context.Context, traffic proxy.Traffic) bool {
		traffic.Conn.Marked.Store(true)
		return true
	})
	cut := owner.join("cut")
	cut.awaitHolding(1)
	var spared sync.Map
	cable.SetGate(func(_ context.Context, traffic proxy.Traffic) bool {
		spared.Store(traffic.Conn, !traffic.Conn.Marked.Load())
		return true
	})
	third := owner.join("third")
	link := cut.Courier("c", 300)
	board, err := cut.Admin.Board.WatchBoard(t.Context(), &pb.WatchBoardRequest{City: city})
	cut.Check(err)

	cable.SetGate(func(_ context.Context, traffic proxy.Traffic) bool {
		passes, _ := spared.Load(traffic.Conn)
		return passes == true
	})
	for err == nil {
		_, err = board.Recv()
	}
	expectReason(t, "the board", err, "SERVER_STOPPING")
	cut.awaitHolding(0)
	third.awaitHolding(1)
	link.Report(&pb.Fix{Point: testserver.North(200)})
	cut.Place()
	cut.AwaitOffers(link, 1)
	cut.expect(cut.rest("GET /readyz", ""), 200)
}

func TestALinkGoesToItsCitysHomeIfItCan(t *testing.T) {
	owner, _ := startCluster(t, server.Config{})
	door := newProxy(t, owner.Config.GRPCAddr)
	door.SetGate(proxy.Refuse)
	owner.Stop()
	owner.Config.Cluster.ClientAddr = door.Addr()
	owner.Start()
	owner.awaitOwner("first", 2)
	owner.Config.Cluster.ClientAddr = ""
	owner.join("standby").awaitHolding(1)
	config := owner.Config
	config.Cluster.NodeName = "outsider"
	outsider := node{testserver.Join(t, config, client.Config{GoHome: true}), t}
	outsider.awaitOwner("first", 1)
	link := outsider.Courier("c", 300)

	door.SetGate(nil)
	owner.Place()
	offer := owner.AwaitOffers(link, 1)[0]
	outsider.awaitMetric(`courierd_rpc_calls_total{code="Canceled",method="CourierStreamService/Connect"}`, 1)
	outsider.Stop()
	owner.Check(link.Accept(t.Context(), offer.GetId()))
}

func TestEveryNodeHoldsEveryCityIfOneIsToldTo(t *testing.T) {
	owner, _ := startCluster(t, server.Config{})
	_, outsider := owner.joinTwo()
	owner.Courier("c", 300)
	owner.join("fourth", func(c *server.Config) { c.Cluster.HoldAllCities = true })
	outsider.awaitHolding(1)
	outsider.awaitReply(nearby, "couriers.0.courier.connected", "true")
}

// The drill found this: the node that noticed last was handed the city, and the others sent their couriers to it.
func TestAnOutageThatOneNodeNoticesLateEndsNoStream(t *testing.T) {
	direct := testdb.MySQL(t)
	dsn, cable := viaProxy(t, direct)
	lateDSN, lateCable := viaProxy(t, direct)
	early, _ := startCluster(t, server.Config{MySQL: dsn})
	late := early.join("late", func(c *server.Config) { c.MySQL = lateDSN })
	late.awaitHolding(1)
	stream := early.connect(early.Register("c"))
	stream.goOnline(testserver.North(0))

	cable.SetGate(proxy.Refuse)
	early.awaitReply("GET /readyz", "", "the database does not answer")
	noticed := time.Now()
	time.Sleep(time.Second / 2)
	lateCable.SetGate(proxy.Refuse)
	early.awaitReply("GET /v1/cluster", "nodes.1.trouble", "the database does not answer")
	if gap := time.Since(noticed); gap > 2500*time.Millisecond {
		t.Skipf("the nodes noticed %v apart, which cannot be told from one node's own trouble", gap)
	}
	// By now the city would have been let go.
	time.Sleep(7 * time.Second)
	if streams := early.metric("courierd_streams"); streams != 1 {
		t.Errorf("%v streams are left", streams)
	}
}
