package order

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
)

func TestAnySequenceKeepsTheOrderSound(t *testing.T) {
	city, price := settings.Default(), pricing.Money{Currency: "CNY", Minor: 1000}
	reached := make(map[State]bool)
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		by := Cause{Actor: System, Time: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
		d := Place(Order{ID: "o", Price: price, CustomerID: []string{"", "customer"}[seed%2]}, by, city)
		c := &courier.Courier{ID: "c", Version: 1, Online: true}
		lastOffer := func() string {
			if len(d.Offers) == 0 {
				return ""
			}
			return d.Offers[len(d.Offers)-1].ID
		}
		steps := []func() error{
			func() error { return d.Pay(Payment{Amount: price}, by, city) },
			func() error { return d.Assign(c, "", by, city) },
			func() error { return d.Accept(lastOffer(), c, by, city) },
			func() error { return d.Decline(lastOffer(), c, by) },
			func() error { return d.PickUp(c, by, city) },
			func() error { return d.Depart(c, by, city) },
			func() error { return d.Deliver(c, by) },
			func() error {
				if d.State == PendingAssign && !d.HasOpenOffers() {
					d.MakeOffers([]Offer{{CourierID: c.ID}}, time.Minute, by, "offered")
				}
				return nil
			},
			func() error {
				if d.State.Held() {
					return d.Cancel("", c, by)
				}
				return d.Cancel("", nil, by)
			},
		}
		for range 30 {
			// The clock also steps back.
			by.Time = by.Time.Add(time.Duration(random.IntN(25)-5) * time.Second)
			before, courierBefore := d.Clone(), *c
			err := steps[random.IntN(len(steps))]()
			reached[d.State] = true
			switch {
			case err != nil && (!reflect.DeepEqual(d, before) || !reflect.DeepEqual(*c, courierBefore)):
				t.Fatalf("seed %d: the refusal %q changed something", seed, err)
			case refusal.ReasonOf(err) == refusal.IllegalTransition && !strings.Contains(err.Error(), "is "+string(d.State)):
				t.Fatalf("seed %d: %q does not name the state %s", seed, err, d.State)
			case d.State.Final() != d.DueTime.IsZero():
				t.Fatalf("seed %d: %s with the deadline %v", seed, d.State, d.DueTime)
			case d.State.Held() != (c.Route.Load() == 1):
				t.Fatalf("seed %d: %s with the route %v", seed, d.State, c.Route)
			case d.State != PendingAssign && d.HasOpenOffers():
				t.Fatalf("seed %d: %s with an open offer", seed, d.State)
			case d.Version != int64(len(d.Events)) || d.UpdateTime.Before(before.UpdateTime):
				t.Fatalf("seed %d: version %d at %v, after %v", seed, d.Version, d.UpdateTime, d.Events)
			}
		}
	}
	for _, state := range []State{Created, PendingAssign, Assigned, PickedUp, InTransit, Delivered, Cancelled} {
		if !reached[state] {
			t.Errorf("no sequence reached %s", state)
		}
	}
}

func TestGoodsInHandCannotBeCancelledOrSkipAStep(t *testing.T) {
	for _, illegal := range [][2]State{
		{PickedUp, Cancelled}, {InTransit, Cancelled}, {Assigned, Delivered}, {PickedUp, Delivered},
		{Created, PendingAssign}, {Cancelled, Paid}, {Delivered, Returning}, {Assigned, Assigned},
	} {
		if illegal[0].CanBecome(illegal[1]) {
			t.Errorf("%s can become %s", illegal[0], illegal[1])
		}
	}
}

func TestSwappedCoordinatesAreCalledSo(t *testing.T) {
	city := settings.Default()
	paris, nearby, lyon := geo.Point{Lat: 48.85, Lng: 2.35}, geo.Point{Lat: 48.86, Lng: 2.36}, geo.Point{Lat: 45.76, Lng: 4.84}
	trip := func(pickup, dropoff geo.Point, center *geo.Point) error {
		_, err := MeasureTrip(pickup, dropoff, center, city)
		return err
	}
	for name, c := range map[string]struct {
		err     error
		swapped bool
	}{
		"Beijing":               {CheckPoint("p", geo.Point{Lat: 116.4, Lng: 39.9}), true},
		"Bogotá":                {CheckPoint("p", geo.Point{Lat: -74.1, Lng: 4.6}), true},
		"the drop-off":          {trip(paris, swapped(nearby), nil), true},
		"the pickup":            {trip(swapped(paris), nearby, nil), true},
		"both, with a center":   {trip(swapped(paris), swapped(nearby), &paris), true},
		"only too far":          {trip(paris, lyon, nil), false},
		"only outside the city": {trip(lyon, lyon, &paris), false},
		"NaN":                   {CheckPoint("p", geo.Point{Lat: math.NaN(), Lng: 1}), false},
		"no fix":                {CheckPoint("p", geo.Point{}), false},
	} {
		if c.err == nil || strings.Contains(c.err.Error(), "swapped") != c.swapped {
			t.Errorf("%s: got %v", name, c.err)
		}
	}
}

func TestANumberIsFoundAsPeopleTypeIt(t *testing.T) {
	number := NewNumber(0x20_0000_0420)
	for _, typed := range []string{number, strings.ToLower(number), "oilo ooo4", "01100004"} {
		if got := CanonicalNumber(typed); got != "0110-0004" {
			t.Errorf("%q is read as %q", typed, got)
		}
	}
}
