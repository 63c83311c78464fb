package server_test

import (
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

func TestMetricsFollowAnOrder(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		brief := &pb.Rung{RadiusMeters: 2000, Duration: durationpb.New(200 * time.Millisecond)}
		n.Configure(&pb.Settings{Ladder: []*pb.Rung{brief, {RadiusMeters: 2000}}})
		n.receiver(nil).registerByName()
		id := n.Place()
		n.expect(n.rest("POST "+orders, `{}`, "Idempotency-Key", "bad"), 400)
		await := func(lines ...string) {
			for _, line := range lines {
				n.awaitReply("GET /metrics", "", "\ncourierd_"+strings.ReplaceAll(line, "CITY", `city="beijing"`)+"\n")
			}
		}
		await(
			`waiting_orders{CITY} 1`,
			`attention_orders{CITY} 1`,
			`dispatch_attempts_total{CITY} 1`,
			`dispatch_failures_total{CITY} 1`,
			`outbox_backlog{CITY,to="webhooks"} 4`,
			`city_owned{CITY} 1`,
			`rpc_calls_total{code="OK",method="OrderService/CreateOrder"} 1`,
			`rpc_calls_total{code="InvalidArgument",method="OrderService/CreateOrder"} 1`,
		)
		// On a slow machine the first search is late too, and counts as a second.
		n.eventually(func() (any, bool) {
			page := n.rest("GET /metrics", "").body
			timed := regexp.MustCompile(`deadline_lateness_seconds_count\{city="beijing"\} [12]\n`)
			return page, timed.MatchString(page)
		})

		link := n.Courier("c", 0)
		n.Check(link.Accept(t.Context(), n.AwaitOffers(link, 1)[0].GetId()))
		link.Report(&pb.Fix{Point: testserver.North(0), AccuracyMeters: 9000})
		expectReason(t, "too soon", link.Deliver(t.Context(), id), "ILLEGAL_TRANSITION")
		await(
			`waiting_orders{CITY} 0`,
			`oldest_waiting_seconds{CITY} 0`,
			`time_to_assign_seconds_count{CITY} 1`,
			`order_states_total{CITY,state="ASSIGNED"} 1`,
			`streams 1`,
			`ignored_fixes_total{reason="FIX_INACCURATE"} 1`,
			`command_duration_seconds_count{result="refused"} 1`,
		)
	})
}

// awaitChat returns all that the chat has taken, once that holds the text.
func (n node) awaitChat(chat *receiver, text string) (all string) {
	n.t.Helper()
	n.eventually(func() (any, bool) {
		all = fmt.Sprint(chat.with(200))
		return all, strings.Contains(all, text)
	})
	return all
}

func TestAChatHearsOfABacklogOnceThroughARefusalAndARestart(t *testing.T) {
	t.Parallel()
	var refused sync.Once
	chat := node{t: t}.receiver(func(post, http.ResponseWriter) (code int) {
		code = 200
		refused.Do(func() { code = 500 })
		return code
	})
	n := start(t, server.Config{Watching: server.Watching{AlertURL: chat.url, AlertKind: "slack"}})
	hear := func(text string) string { return n.awaitChat(chat, text) }
	n.Configure(&pb.Settings{BacklogOrders: new(int32(1)), BacklogAfter: durationpb.New(time.Second)})
	id := n.Place()
	hear("BACKLOG")
	// The alert is stored before the queue is next looked at.
	n.Configure(&pb.Settings{Ladder: []*pb.Rung{{RadiusMeters: 2000}}})
	other := n.placeWith("1", `,"reference":"<!channel>"`)
	hear("NO_COURIER, reference ＜!channel＞")
	n.Stop()
	n.Start()
	for _, id := range []string{id, other} {
		n.rest("POST "+orders+"/"+id+":cancel", `{"reason":"a test"}`)
	}
	if all := hear("has cleared"); strings.Count(all, "BACKLOG") != 1 {
		t.Errorf("the chat has %s", all)
	}
}

func TestACallThatHangsUntilItsCallerLeavesCountsAgainstTheServer(t *testing.T) {
	t.Parallel()
	dsn := testdb.MySQL(t)
	n := start(t, server.Config{MySQL: dsn})
	db, err := sql.Open("mysql", dsn)
	n.Check(err)
	defer func() { _ = db.Close() }()
	holder, err := db.Conn(t.Context())
	n.Check(err)
	defer func() { _ = holder.Close() }()
	_, err = holder.ExecContext(t.Context(), "LOCK TABLES orders WRITE")
	n.Check(err)
	ctx, leave := context.WithCancel(t.Context())
	time.AfterFunc(6*time.Second, leave)
	if _, err := n.Admin.Orders.CreateOrder(ctx, testserver.NewOrder()); err == nil {
		t.Fatal("the order got past the lock")
	}
	const counted = `courierd_rpc_calls_total{code="DeadlineExceeded",method="OrderService/CreateOrder"} 1`
	n.awaitReply("GET /metrics", "", counted)
}

type spans struct {
	collector.UnimplementedTraceServiceServer
	seen sync.Map
}

func (s *spans) Export(
	_ context.Context, request *collector.ExportTraceServiceRequest,
) (*collector.ExportTraceServiceResponse, error) {
	for _, resource := range request.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				s.seen.Store(hex.EncodeToString(span.GetTraceId())+" "+span.GetName(), nil)
			}
		}
	}
	return &collector.ExportTraceServiceResponse{}, nil
}

func TestACallersTraceAndRequestIDGoThrough(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	profiles, freeErr := testdb.FreeAddress()
	if err != nil || freeErr != nil {
		t.Fatal(err, freeErr)
	}
	far, got := grpc.NewServer(), &spans{}
	collector.RegisterTraceServiceServer(far, got)
	go func() { _ = far.Serve(listener) }()
	t.Cleanup(far.Stop)
	watching := server.Watching{OTLP: "http://" + listener.Addr().String(), PprofAddr: profiles.String()}
	n := start(t, server.Config{Watching: watching})

	const traceID = "0123456789abcdef0123456789abcdef"
	for given, kept := range map[string]bool{"shop-42": true, "two words": false} {
		request := n.request("POST "+orders, `{`+trip+`}`, "Idempotency-Key", given, "X-Request-Id", given)
		request.Header.Set("traceparent", "00-"+traceID+"-0123456789abcdef-01")
		response, err := http.DefaultClient.Do(request)
		n.Check(err)
		n.Check(response.Body.Close())
		if id := response.Header.Get("X-Request-Id"); id == "" || (id == given) != kept {
			t.Errorf("%q came back as %q", given, id)
		}
	}
	for _, name := range []string{"courierd.v1.OrderService/CreateOrder", "transaction"} {
		n.eventually(func() (any, bool) {
			_, seen := got.seen.Load(traceID + " " + name)
			return "without " + name, seen
		})
	}
	n.Config.HTTPAddr = profiles.String()
	n.expect(n.rest("GET /debug/pprof/goroutine", ""), 200)
}
