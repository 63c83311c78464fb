//go:build unix

package drill

import (
	"context"
	"crypto/rand"
	"fmt"
	random "math/rand/v2"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/geo"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const (
	orderEvery  = 250 * time.Millisecond
	callTimeout = 3 * time.Second
	// Couriers take an order with this reference only once it has climbed to a tip.
	tippedOnly = "tipped-only"
	// And one with this, as a rule, only when it is assigned to them.
	assignedOnly = "assigned-only"
)

var (
	// Each city is named for its planner. They hash to different halves of Vitess's range of keys.
	cities = []string{"score", "lookahead"}
	center = geo.Point{Lat: 39.9, Lng: 116.4}
)

const citySettings = `{"loadLimit":2,"offerTimeout":"3s","reofferAfter":"5s","paymentTimeout":"5s",
	"poolFanout":8,"acknowledgeTimeout":"2s","ladder":[
	{"mode":"DISPATCH_MODE_OFFER","radiusMeters":2000,"duration":"5s"},
	{"mode":"DISPATCH_MODE_GRAB","radiusMeters":3000,"duration":"2s"},
	{"mode":"DISPATCH_MODE_GRAB","radiusMeters":5000,"duration":"3s","tipPercent":10},
	{"mode":"DISPATCH_MODE_ASSIGN","radiusMeters":5000,"duration":"8s","tipPercent":20,"urgent":true},
	{"mode":"DISPATCH_MODE_GRAB","radiusMeters":5000,"tipPercent":20}]}`

func (d *drill) makeCities(ctx context.Context) error {
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	for i, city := range cities {
		settings := &pb.Settings{}
		if err := protojson.Unmarshal([]byte(citySettings), settings); err != nil {
			return err
		}
		settings.Planner = []pb.Planner{pb.Planner_PLANNER_SCORE, pb.Planner_PLANNER_LOOKAHEAD}[i]
		err := retry(ctx, d.merchants, func(ctx context.Context, c *client.Client) error {
			record := &pb.City{Id: city, TimeZone: "UTC", Currency: "CNY"}
			_, err := c.Cities.CreateCity(ctx, &pb.CreateCityRequest{City: record})
			if unlessExists(err) == nil {
				_, err = c.Cities.UpdateSettings(ctx, &pb.UpdateSettingsRequest{City: city, Settings: settings})
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("creating a city: %w", err)
		}
	}
	if _, healthy := d.awaitHealth(ctx); !healthy {
		return fmt.Errorf("the cluster did not form; see the logs in %s", d.dir)
	}
	return nil
}

func unlessExists(err error) error {
	if status.Code(err) == codes.AlreadyExists {
		return nil
	}
	return err
}

// retry repeats a call, on one connection after another, until it has an answer or ctx ends.
func retry(ctx context.Context, conns []*client.Client, call func(context.Context, *client.Client) error) error {
	for turn := random.IntN(len(conns)); ; turn++ {
		attempt, stop := context.WithTimeout(ctx, callTimeout)
		err := call(attempt, conns[turn%len(conns)])
		stop()
		switch status.Code(err) {
		case codes.Unavailable, codes.DeadlineExceeded, codes.Canceled, codes.Internal, codes.ResourceExhausted:
			if sleep(ctx, 200*time.Millisecond) {
				continue
			}
		}
		return err
	}
}

// orderPlan is the life of one order, from its merchant's side.
type orderPlan struct {
	request *pb.CreateOrderRequest
	pays    bool
	// cancelAfter is zero for an order that is not cancelled.
	cancelAfter time.Duration
}

func newOrderPlan(city string, draw *random.Rand) orderPlan {
	// Pickups close together make couriers race, and fill them up.
	return orderPlan{request: &pb.CreateOrderRequest{
		City: city, IdempotencyKey: rand.Text(),
		Pickup: &pb.Stop{Point: pointWithin(400, draw)}, Dropoff: &pb.Stop{Point: pointWithin(900, draw)},
	}}
}

func pointWithin(meters float64, draw *random.Rand) *pb.Point {
	p := geo.Destination(center, 360*draw.Float64(), meters*draw.Float64())
	return client.Point(p.Lat, p.Lng)
}

func (d *drill) placeSteadily(ctx context.Context, stop <-chan struct{}) {
	draw := random.New(random.NewPCG(d.Seed, 1))
	for i, tick := 0, time.Tick(orderEvery); ; i++ {
		select {
		case <-tick:
		case <-stop:
			return
		}
		e := newOrderPlan(cities[i%len(cities)], draw)
		switch kind := draw.IntN(20); {
		case kind < 2:
			e.request.CustomerId, e.pays = "customer", kind == 0
		case kind < 4:
			e.request.Reference = []string{tippedOnly, assignedOnly}[kind%2]
		case kind < 8:
			// This is about when couriers answer.
			e.cancelAfter = time.Duration(1+draw.IntN(400)) * time.Millisecond
		}
		if d.carriesCash() {
			addCash(e.request, draw)
		}
		d.send(ctx, d.merchants, e)
	}
}

// send starts to carry out a plan, whose first call goes to the given connections.
func (d *drill) send(ctx context.Context, conns []*client.Client, plan orderPlan) {
	d.notes.pending.Add(1)
	d.calls.Go(func() {
		defer d.notes.pending.Add(-1)
		d.carryOut(ctx, conns, plan)
	})
}

func (d *drill) carryOut(ctx context.Context, conns []*client.Client, plan orderPlan) {
	city, key := plan.request.GetCity(), plan.request.GetIdempotencyKey()
	var placed *pb.Order
	// call makes one request and notes its answer. It reports whether there was one.
	call := func(conns []*client.Client, kind action, request func(context.Context, *client.Client) error) bool {
		sent := time.Now()
		err := retry(ctx, conns, request)
		if ctx.Err() != nil {
			return false
		}
		refused := client.Reason(err)
		cancelledTooLate := kind == cancel && refused == "ILLEGAL_TRANSITION"
		if err != nil && !cancelledTooLate {
			d.violate("a %s failed, though it was retried: %v", kind, err)
			return false
		}
		d.notes.add(note{action: kind, city: city, orderID: placed.GetId(), id: key, refused: refused, sent: sent})
		return true
	}
	answered := call(conns, place, func(ctx context.Context, c *client.Client) error {
		answer, err := c.Orders.CreateOrder(ctx, plan.request)
		placed = answer.GetOrder()
		return err
	})
	switch {
	case answered && plan.pays:
		payment := &pb.RecordPaymentRequest{
			City:    city,
			Id:      placed.GetId(),
			EventId: key,
			Kind:    pb.PaymentKind_PAYMENT_KIND_CAPTURED,
			Amount:  placed.GetPrice(),
		}
		call(d.merchants, pay, func(ctx context.Context, c *client.Client) error {
			_, err := c.Orders.RecordPayment(ctx, payment)
			return err
		})
	case answered && plan.cancelAfter > 0 && sleep(ctx, plan.cancelAfter):
		cancellation := &pb.CancelOrderRequest{City: city, Id: placed.GetId(), Reason: "no longer wanted"}
		call(d.merchants, cancel, func(ctx context.Context, c *client.Client) error {
			_, err := c.Orders.CancelOrder(ctx, cancellation)
			return err
		})
	}
}

func (d *drill) allFinished(ctx context.Context) bool {
	unfinished := []pb.OrderState{
		pb.OrderState_ORDER_STATE_CREATED,
		pb.OrderState_ORDER_STATE_PAID,
		pb.OrderState_ORDER_STATE_PENDING_ASSIGN,
		pb.OrderState_ORDER_STATE_ASSIGNED,
		pb.OrderState_ORDER_STATE_PICKED_UP,
		pb.OrderState_ORDER_STATE_IN_TRANSIT,
	}
	for _, city := range cities {
		request := &pb.ListOrdersRequest{City: city, PageSize: 1, States: unfinished}
		attempt, stop := context.WithTimeout(ctx, callTimeout)
		listed, err := d.nodes[0].direct.Orders.ListOrders(attempt, request)
		stop()
		if err != nil || len(listed.GetOrders()) > 0 {
			return false
		}
	}
	return true
}
