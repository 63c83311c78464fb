package server_test

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

func (n node) createCities(count int) {
	for i := range count {
		body := fmt.Sprintf(`{"id":"town-%d","timeZone":"UTC","currency":"CNY"}`, i)
		n.expect(n.rest("POST /v1/cities", body), 200)
	}
}

// The city has nothing to do for long enough to rest, and would not look again for minutes.
func TestARestingCityWakesForADeadline(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		n.Configure(&pb.Settings{PaymentTimeout: durationpb.New(9 * time.Second)})
		unpaid := testserver.NewOrder()
		unpaid.CustomerId = "customer"
		placed, err := n.Admin.Orders.CreateOrder(t.Context(), unpaid)
		n.Check(err)
		n.AwaitOrder(placed.GetOrder().GetId(), func(o *pb.Order) bool {
			return o.GetState() == pb.OrderState_ORDER_STATE_CANCELLED
		})
	})
}

func TestCitiesBeyondTheLimitShareTheirMetrics(t *testing.T) {
	t.Parallel()
	n := start(t, server.Config{Watching: server.Watching{MetricsCities: 2}})
	n.createCities(5)
	for i := range 4 {
		route := fmt.Sprintf("POST /v1/cities/town-%d/orders", i)
		n.expect(n.rest(route, "{"+trip+"}", "Idempotency-Key", "k"), 200)
	}
	n.awaitReply("GET /metrics", "", `courierd_waiting_orders{city="_other"} 2`)
	shown := n.rest("GET /metrics", "").body
	for series, wanted := range map[string]bool{
		`courierd_order_states_total{city="town-1",state="PAID"} 1`: true,
		`courierd_order_states_total{city="_other",state="PAID"} 2`: true,
		`town-2`: false,
		`town-4`: false,
	} {
		if strings.Contains(shown, series) != wanted {
			t.Errorf("is %s shown? Wanted: %v", series, wanted)
		}
	}
}

// BenchmarkIdleCities needs -benchtime 1x. It watches for as long as the longest rest.
func BenchmarkIdleCities(b *testing.B) {
	const cities, settling, watched = 300, 20 * time.Second, 6 * time.Minute
	dsn := testdb.OwnMySQL(b) + "idle"
	n := node{testserver.New(b, server.Config{MySQL: dsn}, client.Config{}), b}
	n.createCities(cities - 1)
	db, err := sql.Open("mysql", dsn)
	n.Check(err)
	defer func() { n.Check(db.Close()) }()
	used := func() (statements, processorSeconds float64) {
		var name string
		n.Check(db.QueryRow("SHOW GLOBAL STATUS LIKE 'Questions'").Scan(&name, &statements))
		return statements, n.metric("process_cpu_seconds_total")
	}
	time.Sleep(settling)
	statementsBefore, processorBefore := used()
	time.Sleep(watched)
	statements, processor := used()
	b.ReportMetric((statements-statementsBefore)/watched.Seconds(), "queries/s")
	b.ReportMetric((processor-processorBefore)/watched.Seconds(), "cores")
	b.ReportMetric(float64(len(n.rest("GET /metrics", "").body)), "metrics-bytes")
}
