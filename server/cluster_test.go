package server_test

import (
	"cmp"
	"database/sql"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lab/proxy"
	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/internal/testetcd"
	"github.com/courierd/courierd/internal/testserver"
	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

// startCluster returns its first node, which owns the city.
func startCluster(t *testing.T, config server.Config) (node, *testetcd.Server) {
	t.Parallel()
	etcd := testetcd.New(t, "")
	config.MySQL = cmp.Or(config.MySQL, testdb.MySQL(t))
	config.Cluster.Etcd = []string{etcd.URL}
	config.Cluster.NodeName = "first"
	first := start(t, config)
	first.awaitOwner("first", 1)
	return first, etcd
}

// join starts another node, and waits until it is linked to all.
func (n node) join(name string, edits ...func(*server.Config)) node {
	config := n.Config
	config.Cluster.NodeName, config.Cluster.PeerAddr, config.Cluster.AdvertiseAddr, config.Clock = name, "", "", nil
	for _, edit := range edits {
		edit(&config)
	}
	joined := node{testserver.Join(n.t, config, client.Config{}), n.t}
	joined.awaitCluster(func(c *pb.Cluster) bool {
		unlinked := func(peer *pb.Node) bool { return !peer.GetLinked() }
		return len(c.GetOwners()) > 0 && !slices.ContainsFunc(c.GetNodes(), unlinked)
	})
	return joined
}

// eventually is for what no stream announces.
func (n node) eventually(check func() (got any, passes bool)) {
	n.t.Helper()
	for ctx, tick := n.Context(), time.Tick(20*time.Millisecond); ; <-tick {
		got, passes := check()
		if passes {
			return
		}
		if ctx.Err() != nil {
			n.t.Fatalf("it stayed %v", got)
		}
	}
}

func (n node) awaitReply(route, field, want string) {
	n.t.Helper()
	n.eventually(func() (any, bool) {
		// A node that sheds its callers may cut this one.
		got, _ := n.try(n.request(route, ""))
		return got, field == "" && strings.Contains(got.body, want) || got.at(field) == want
	})
}

func (n node) awaitCluster(passes func(*pb.Cluster) bool) {
	n.t.Helper()
	n.eventually(func() (any, bool) {
		got, err := n.Admin.Cluster.GetCluster(n.t.Context(), &pb.GetClusterRequest{})
		return got, err == nil && passes(got.GetCluster())
	})
}

func (n node) awaitOwner(name string, leastEpoch int64) {
	n.t.Helper()
	n.awaitCluster(func(c *pb.Cluster) bool {
		owners := c.GetOwners()
		return len(owners) > 0 && strings.HasPrefix(owners[0].GetNodeId(), name) && owners[0].GetEpoch() >= leastEpoch
	})
}

func newProxy(t testing.TB, target string) *proxy.Proxy {
	p, err := proxy.New(target)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

// viaProxy returns a DSN of the same database.
func viaProxy(t testing.TB, dsn string) (string, *proxy.Proxy) {
	address := dsn[strings.Index(dsn, "(")+1 : strings.Index(dsn, ")")]
	p := newProxy(t, address)
	return strings.Replace(dsn, address, p.Addr(), 1), p
}

const nearby = "GET /v1/cities/beijing/couriers:searchNearby?point.lat=39.9&point.lng=116.4"

func TestAnyNodeTakesAnyCallAndAnyStream(t *testing.T) {
	owner, _ := startCluster(t, server.Config{})
	phones := owner.join("phones")
	phones.awaitHolding(1)
	desk := owner.join("desk")
	link := phones.Courier("c", 300)
	desk.awaitReply(nearby, "couriers.0.courier.connected", "true")
	owner.awaitReply(nearby, "couriers.0.courier.connected", "true")
	desk.awaitCluster(func(c *pb.Cluster) bool {
		return c.GetNodes()[2].GetStreamCount() == 1 && c.GetNodes()[2].GetVersion() != ""
	})

	later := testserver.NewOrder()
	later.ReadyTime = timestamppb.New(time.Now().Add(15 * time.Minute))
	held, err := desk.Admin.Orders.CreateOrder(t.Context(), later)
	desk.Check(err)
	desk.awaitReply("GET "+orders+"/"+held.GetOrder().GetId()+":explain", "", "planned for c")
	desk.expect(desk.rest("POST "+orders+"/"+held.GetOrder().GetId()+":cancel", `{"reason":"a test"}`), 200)

	id := desk.Place()
	phones.Check(link.Decline(t.Context(), phones.AwaitOffers(link, 1)[0].GetId()))
	pool := phones.Await(link, func(s *pb.CourierState) bool { return len(s.GetPool()) == 1 }).GetPool()
	phones.Check(link.Grab(t.Context(), pool[0].GetId()))
	link.Report(&pb.Fix{Point: testserver.North(250)})
	desk.AwaitOrder(id, func(o *pb.Order) bool {
		return o.GetCourier().GetPosition().GetPoint().GetLat() == testserver.North(250).GetLat()
	})

	desk.Configure(&pb.Settings{LoadLimit: new(int32(7))})
	phones.Await(link, func(s *pb.CourierState) bool { return s.GetLoadLimit() == 7 })

	second := desk.connect(desk.Token(access.Courier, "c", city))
	<-link.Done()
	expectReason(t, "the first phone", link.Err(), "STREAM_REPLACED")
	owner.expect(owner.rest("POST /v1/cities/beijing/couriers/c:suspend", `{"reason":"a test"}`), 200)
	expectReason(t, "the second phone", second.end(), "COURIER_SUSPENDED")
	owner.RequireCleanAudit()
}

func TestNewCitiesSpreadAndAStoppedNodesMove(t *testing.T) {
	first, _ := startCluster(t, server.Config{})
	second := first.join("second")
	for i := range 3 {
		body := fmt.Sprintf(`{"id":"c%d","timeZone":"UTC","currency":"EUR"}`, i)
		second.expect(second.rest("POST /v1/cities", body), 200)
	}
	owns := func(count int) func(*pb.Cluster) bool {
		return func(c *pb.Cluster) bool {
			running := slices.DeleteFunc(c.GetOwners(), func(o *pb.CityOwner) bool { return o.GetEpoch() == 0 })
			return len(running) == 4 && strings.Count(fmt.Sprint(running), "second-") == count
		}
	}
	second.awaitCluster(owns(2))
	link := second.Courier("c", 300)
	first.Stop()
	second.awaitCluster(owns(4))
	second.Place()
	second.AwaitOffers(link, 1)
	first.Start()
	second.awaitCluster(owns(2))
}

func TestOwnersKeepDispatchingWithoutEtcd(t *testing.T) {
	first, etcd := startCluster(t, server.Config{})
	second := first.join("second")
	etcd.Stop()
	second.awaitReply("GET /metrics", "", "courierd_etcd_up 0")
	second.expect(second.rest("GET /readyz", ""), 200)
	link := second.Courier("c", 300)
	second.Place()
	second.AwaitOffers(link, 1)

	etcd.StartEmpty()
	second.awaitReply("GET /metrics", "", "courierd_etcd_up 1")
	first.Stop()
	second.awaitOwner("second", 2)
}

func TestAnOwnerThatLosesEtcdStepsDownOnSeeingANewEpoch(t *testing.T) {
	first, etcd := startCluster(t, server.Config{})
	cable := newProxy(t, strings.TrimPrefix(etcd.URL, "http://"))
	cut := first.join("cut", func(c *server.Config) { c.Cluster.Etcd = []string{cable.Addr()} })
	first.Stop()
	cut.awaitOwner("cut", 2)
	second := first.join("second")
	link := cut.Courier("c", 300)

	cable.SetGate(proxy.Hold)
	cut.awaitOwner("second", 3)
	cut.awaitReply("GET /metrics", "", `courierd_city_owned{city="beijing"} 0`)
	// A node that starts now can learn of it only from the database.
	second.Stop()
	third := first.join("third")
	third.awaitReply(nearby, "couriers.0.courier.connected", "true")
	third.Place()
	cut.AwaitOffers(link, 1)
}

func TestAnOwnerWhoseEpochWasRaisedBehindItsBackTakesANewOne(t *testing.T) {
	first, _ := startCluster(t, server.Config{})
	db, err := sql.Open("mysql", first.Config.MySQL)
	first.Check(err)
	_, err = db.Exec("UPDATE cities SET epoch = 40")
	first.Check(cmp.Or(err, db.Close()))
	first.awaitOwner("first", 41)
}

func TestAnOwnerThatLosesMySQLResignsAndShedsItsCouriers(t *testing.T) {
	direct := testdb.MySQL(t)
	dsn, cable := viaProxy(t, direct)
	first, _ := startCluster(t, server.Config{MySQL: dsn})
	second := first.join("second", func(c *server.Config) { c.MySQL = direct })
	stream := first.connect(first.Register("c"))
	stream.goOnline(testserver.North(0))

	cable.SetGate(proxy.Hold)
	refused := first.rest("POST "+orders, `{`+trip+`}`, "Idempotency-Key", "1")
	first.expect(refused, 503, "details.0.reason", "DATABASE_UNAVAILABLE")
	second.awaitOwner("second", 2)
	second.awaitReply("GET /v1/cluster", "nodes.0.trouble", "the database does not answer")
	if err := stream.end(); !strings.Contains(err.Error(), "Unavailable") {
		t.Errorf("the stream ended with %v", err)
	}
}

func TestOfTwoNodesThatCannotLinkOneRunsTheCity(t *testing.T) {
	address := freeAddress(t)
	cable := newProxy(t, address)
	behindCable := server.Cluster{PeerAddr: address, AdvertiseAddr: cable.Addr()}
	first, _ := startCluster(t, server.Config{Cluster: behindCable})
	second := first.join("a-second")
	cable.SetGate(proxy.Refuse)
	second.awaitReply("GET /readyz", "", "the other nodes cannot be reached")
	const isolated = "the other nodes cannot be reached, or cannot reach this one"
	first.awaitReply("GET /v1/cluster", "nodes.0.trouble", isolated)
	first.expect(first.rest("GET /v1/cluster", ""), 200, "owners.0.epoch", "1", "nodes.1.trouble", "")
	cable.SetGate(nil)
	second.awaitReply("GET /readyz", "", "ok")
}

func TestAnOutageOfMySQLMovesNoCityAndNeedsNoEtcdToEnd(t *testing.T) {
	dsn, cable := viaProxy(t, testdb.MySQL(t))
	first, etcd := startCluster(t, server.Config{MySQL: dsn})
	second := first.join("second")
	link := second.Courier("c", 300)
	cable.SetGate(proxy.Refuse)
	first.awaitCluster(func(c *pb.Cluster) bool {
		return c.GetNodes()[0].GetTrouble() != "" && c.GetNodes()[1].GetTrouble() != ""
	})
	etcd.Stop()
	cable.SetGate(nil)
	second.awaitReply("GET /readyz", "", "ok")
	second.awaitReply("GET /v1/cluster", "nodes.1.trouble", "")
	second.Place()
	second.AwaitOffers(link, 1)
}

func TestNodesWhoseClocksDifferKeepOneTime(t *testing.T) {
	fast, _ := startCluster(t, server.Config{Clock: func() time.Time { return time.Now().Add(time.Hour) }})
	anHourSlow := func() time.Time { return time.Now().Add(-time.Hour) }
	slow := fast.join("slow", func(c *server.Config) { c.Clock = anHourSlow })
	slow.Configure(&pb.Settings{OfferTimeout: durationpb.New(2 * time.Second)})
	link := slow.Courier("c", 300)
	fast.awaitReply(nearby, "couriers.#", "1")
	id := slow.Place()
	slow.Await(link, func(s *pb.CourierState) bool { return len(s.GetPool()) == 1 })
	events, err := fast.Admin.Orders.ListOrderEvents(t.Context(), &pb.ListOrderEventsRequest{City: city, Id: id})
	fast.Check(err)
	for _, event := range events.GetEvents() {
		if time.Since(event.GetTime().AsTime()).Abs() > 2*testserver.Patience {
			t.Errorf("an event has a node's own time: %v", event)
		}
	}
	if strings.Count(events.String(), "OFFER_EXPIRED") != 1 {
		t.Errorf("the offer did not expire once: %v", events)
	}
	fast.RequireCleanAudit()
}

func TestANodeThatDoesNotBelongSaysSoAtStart(t *testing.T) {
	first, _ := startCluster(t, server.Config{})
	otherKey, _, err := token.LoadKey(filepath.Join(t.TempDir(), "other.key"))
	first.Check(err)
	for want, edit := range map[string]func(*server.Config){
		"signing key differs from that of node first-": func(c *server.Config) { c.Key = otherKey },
		"give this node the same --etcd":               func(c *server.Config) { c.Cluster = server.Cluster{} },
		"on another database": func(c *server.Config) {
			c.Cluster.EtcdPrefix, c.MySQL = "/courierd/"+path.Base(c.MySQL), testdb.MySQL(t)
		},
	} {
		config := first.Config
		config.GRPCAddr, config.HTTPAddr = "127.0.0.1:0", "127.0.0.1:0"
		edit(&config)
		if err := server.Run(first.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("it started with %v, want %q", err, want)
		}
	}
}

func TestEtcdAndMySQLOverTLS(t *testing.T) {
	t.Parallel()
	file, _ := selfSigned(t)
	stranger, _ := selfSigned(t)
	dsn := testdb.MySQL(t)
	db, err := sql.Open("mysql", dsn[:strings.LastIndex(dsn, "/")+1]+"?multiStatements=true")
	if err == nil {
		const setFiles = "SET GLOBAL ssl_ca = %q, GLOBAL ssl_cert = %[1]q, GLOBAL ssl_key = %[1]q"
		_, err = db.Exec(fmt.Sprintf(setFiles, file) + "; ALTER INSTANCE RELOAD TLS")
	}
	if err := cmp.Or(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	n := start(t, server.Config{MySQL: dsn, MySQLCA: file, Cluster: server.Cluster{
		Etcd: []string{testetcd.New(t, file).URL}, EtcdCA: file, EtcdCert: file, EtcdKey: file, NodeName: "first",
	}})
	n.awaitOwner("first", 1)

	config := n.Config
	config.GRPCAddr, config.HTTPAddr, config.MySQLCA = "127.0.0.1:0", "127.0.0.1:0", stranger
	if err := server.Run(n.Context(), config); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("trusting another authority: %v", err)
	}
}
