package travel

import (
	"math"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/settings"
)

var (
	// A bicycle takes 4 minutes a km, and a walker 12.
	straight = Straight{Speeds: settings.Default().Vehicles}
	shop     = geo.Point{Lat: 52.5, Lng: 13.4}
	door     = geo.Destination(shop, 30, 1000)
)

// uphill is a model that a chart knows nothing of.
type uphill struct{ Straight }

func (u uphill) Ride(from, to geo.Point, vehicle courier.Vehicle) time.Duration {
	return 2 * u.Straight.Ride(from, to, vehicle)
}

func TestDistancesHoldFarNorthAndAcrossTheDateLine(t *testing.T) {
	for _, from := range []geo.Point{{Lat: 60, Lng: 10}, {Lat: -17, Lng: 179.99}} {
		if meters := straight.Meters(from, geo.Destination(from, 60, 20_000)); math.Abs(meters-20_000) > 100 {
			t.Errorf("20 km from %v are %v m", from, meters)
		}
	}
}

func TestAPlaneRoundsRidesUpToItsStep(t *testing.T) {
	plane := Straight{Plane: true, Step: time.Minute}
	plane.Speeds.Car.SpeedKmh = 19.2
	at := func(x, y float64) geo.Point { return geo.Point{Lat: y / MetersPerDegree, Lng: -30 + x/MetersPerDegree} }
	for east, want := range map[float64]time.Duration{960: 5 * time.Minute, 961: 6 * time.Minute} {
		if took := plane.Ride(at(7001, 9003), at(7001+east, 9003+1280), courier.Car); took != want {
			t.Errorf("%v m east takes %v", east, took)
		}
	}
}

func TestAChartAgreesWithItsModel(t *testing.T) {
	stepped := Straight{Speeds: straight.Speeds, Step: 7 * time.Minute}
	for _, model := range []Model{straight, stepped, uphill{straight}} {
		chart := NewChart(model, geo.Destination(shop, 200, 3000))
		from, to, pace := chart.Place(shop), chart.Place(door), chart.Pace(courier.Bicycle)
		want := model.Ride(shop, door, courier.Bicycle).Seconds()
		if got := chart.Seconds(&from, &to, &pace); math.Abs(got-want) > 0.1 {
			t.Errorf("%+v: the chart takes %v s, and the model %v s", model, got, want)
		}
		if math.Abs(pace.SecondsPerMeter-0.24) > 1e-9 {
			t.Errorf("%+v: the pace is %v s a meter", model, pace.SecondsPerMeter)
		}
	}
}
