package order

import (
	"math"
	"strings"
	"testing"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/settings"
)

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
	paris, nearby := geo.Point{Lat: 48.85, Lng: 2.35}, geo.Point{Lat: 48.86, Lng: 2.36}
	lyon := geo.Point{Lat: 45.76, Lng: 4.84}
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
