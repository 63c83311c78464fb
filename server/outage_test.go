package server_test

import (
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/http2"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lab/proxy"
	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

func TestWorkResumesAfterMySQLWasAway(t *testing.T) {
	t.Parallel()
	dsn, cable := viaProxy(t, testdb.MySQL(t))
	n := start(t, server.Config{MySQL: dsn})
	stream := n.connect(n.Register("c"))
	stream.goOnline(testserver.North(0))
	id := n.Place()
	n.rest("POST "+orders+"/"+id+":assign", `{"courierId":"c"}`)

	watch, err := n.Admin.Orders.WatchOrder(n.Context(), &pb.WatchOrderRequest{City: city, Id: id})
	n.Check(err)
	_, err = watch.Recv()
	n.Check(err)

	cable.SetGate(proxy.Refuse)
	stream = n.connect(n.Token(access.Courier, "c", city))
	refused := n.rest("POST "+orders, `{`+trip+`}`, "Idempotency-Key", "1")
	n.expect(refused, 503, "details.0.reason", "DATABASE_UNAVAILABLE")
	n.expect(n.rest("GET /readyz", ""), 503)
	batch := `{"updates":[{"cancel":{"id":"` + id + `","reason":"sold out"}}]}`
	n.expect(n.rest("POST "+orders+":batchUpdate", batch), 200, "results.0.refusal.retryable", "true")
	preview := `{"distanceMeters":1000,"tariff":{"baseFare":"8","distanceTiers":[{"perKm":"2"}]}}`
	n.expect(n.rest("POST /v1/cities/beijing/tariffs:preview", preview), 200, "price.amount", "10.00")
	stream.fix(&pb.Fix{Point: testserver.North(50)})
	pickUp := &pb.Command{Id: "1", Action: &pb.Command_PickUp{PickUp: &pb.PickUp{OrderId: id}}}
	stream.command(pickUp)
	if got := stream.answer().GetResult(); !got.GetRefusal().GetRetryable() {
		t.Errorf("with no database: %v", got)
	}
	n.expect(n.rest(nearby+"&radiusMeters=49", ""), 200, "couriers.#", "0")
	// The watch must outlast a reread of its order, which comes every five seconds.
	for until := time.Now().Add(6 * time.Second); time.Now().Before(until); {
		stream.fix(&pb.Fix{Point: testserver.North(50)})
		_, err = watch.Recv()
		n.Check(err)
	}

	cable.SetGate(nil)
	for stream.command(pickUp); !stream.answer().GetResult().GetOk(); {
		stream.command(pickUp)
	}
	n.AwaitOrder(n.Place(), func(o *pb.Order) bool { return o.GetVersion() > 3 })
	n.RequireCleanAudit()
}

func TestAnOfferThatLapsesInAnOutageIsMadeAgain(t *testing.T) {
	t.Parallel()
	dsn, cable := viaProxy(t, testdb.MySQL(t))
	n := start(t, server.Config{MySQL: dsn})
	n.Configure(&pb.Settings{OfferTimeout: durationpb.New(4 * time.Second)})
	link, id := n.Courier("c", 0), n.Place()
	first := n.AwaitOffers(link, 1)[0]
	cable.SetGate(proxy.Hold)
	n.awaitReply("GET /metrics", "", "courierd_database_up 0")
	// With no database, nothing shows that the offer has run out but the clock.
	n.eventually(func() (any, bool) { return first, time.Now().After(first.GetExpireTime().AsTime()) })
	cable.SetGate(nil)
	n.Await(link, func(s *pb.CourierState) bool {
		return len(s.GetOffers()) == 1 && s.GetOffers()[0].GetId() != first.GetId()
	})
	if events := n.rest("GET "+orders+"/"+id+"/events", "").body; !strings.Contains(events, "during an outage") {
		t.Errorf("the events are %s", events)
	}
}

// gRPC's default policy would send GOAWAY on the third of these pings.
func TestAnIdleConnectionMayPingEverySecond(t *testing.T) {
	n := onSQLite(t)
	conn, err := net.Dial("tcp", n.Config.GRPCAddr)
	n.Check(err)
	defer func() { _ = conn.Close() }()
	_, err = io.WriteString(conn, http2.ClientPreface)
	n.Check(err)
	framer := http2.NewFramer(conn, conn)
	n.Check(framer.WriteSettings())
	pingTimes := time.Tick(1200 * time.Millisecond)
	for range 6 {
		<-pingTimes
		n.Check(framer.WritePing(false, [8]byte{}))
		for answered := false; !answered; {
			frame, err := framer.ReadFrame()
			n.Check(err)
			if frame.Header().Type == http2.FrameGoAway {
				t.Fatalf("the server hung up: %v", frame)
			}
			answered = frame.Header().Type == http2.FramePing
		}
	}
}
