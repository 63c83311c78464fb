package server_test

import (
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/net/http2"

	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/internal/testserver"
	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

// cable carries TCP to an address until it is pulled.
type cable struct {
	mu     sync.Mutex
	pulled bool
	conns  []net.Conn
}

func (c *cable) pull(out bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.conns {
		_ = conn.Close()
	}
	c.pulled, c.conns = out, nil
}

func (c *cable) carry(listener net.Listener, to string) {
	for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
		far, err := net.Dial("tcp", to)
		if err != nil {
			_ = near.Close()
			continue
		}
		c.mu.Lock()
		c.conns = append(c.conns, near, far)
		pulled := c.pulled
		c.mu.Unlock()
		if pulled {
			c.pull(true)
		}
		go func() { _, _ = io.Copy(near, far) }()
		go func() { _, _ = io.Copy(far, near) }()
	}
}

func TestWorkResumesAfterMySQLWasAway(t *testing.T) {
	t.Parallel()
	dsn := testdb.MySQL(t)
	address := dsn[strings.Index(dsn, "(")+1 : strings.Index(dsn, ")")]
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var link cable
	go link.carry(listener, address)
	t.Cleanup(func() {
		_ = listener.Close()
		link.pull(true)
	})
	n := start(t, server.Config{MySQL: strings.Replace(dsn, address, listener.Addr().String(), 1)})
	stream := n.connect(n.Register("c"))
	stream.goOnline(testserver.North(0))
	id := n.Place()
	n.rest("POST "+orders+"/"+id+":assign", `{"courierId":"c"}`)

	watch, err := n.Admin.Orders.WatchOrder(n.Context(), &pb.WatchOrderRequest{City: city, Id: id})
	n.Check(err)
	_, err = watch.Recv()
	n.Check(err)

	link.pull(true)
	stream = n.connect(n.Token(token.Courier, "c", city))
	n.expect(n.rest("POST "+orders, `{`+trip+`}`, "Idempotency-Key", "1"), 503, "details.0.reason", "DATABASE_UNAVAILABLE")
	n.expect(n.rest("GET /readyz", ""), 503)
	stream.fix(&pb.Fix{Point: testserver.North(50)})
	pickUp := &pb.Command{Id: "1", Action: &pb.Command_PickUp{PickUp: &pb.PickUp{OrderId: id}}}
	stream.command(pickUp)
	if got := stream.answer().GetResult(); !got.GetRefusal().GetRetryable() {
		t.Errorf("with no database: %v", got)
	}
	n.expect(n.rest("GET /v1/cities/beijing/couriers:searchNearby?point.lat=39.9&point.lng=116.4&radiusMeters=49", ""), 200, "couriers.#", "0")
	// The watch must outlast a reread of its order, which comes every five seconds.
	for until := time.Now().Add(6 * time.Second); time.Now().Before(until); {
		stream.fix(&pb.Fix{Point: testserver.North(50)})
		_, err = watch.Recv()
		n.Check(err)
	}

	link.pull(false)
	for stream.command(pickUp); !stream.answer().GetResult().GetOk(); {
		stream.command(pickUp)
	}
	n.AwaitOrder(n.Place(), func(o *pb.Order) bool { return o.GetVersion() > 3 })
	n.RequireCleanAudit()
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
	for range 6 {
		<-time.After(1200 * time.Millisecond)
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
