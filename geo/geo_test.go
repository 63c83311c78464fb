package geo_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/courierd/courierd/geo"
)

func TestDistanceAndBearingOfKnownTrips(t *testing.T) {
	const degree = 111_195.08
	for _, trip := range []struct {
		from, to        geo.Point
		meters, bearing float64
	}{
		{geo.Point{Lat: 10, Lng: 20}, geo.Point{Lat: 11, Lng: 20}, degree, 0},
		{geo.Point{Lng: 179.5}, geo.Point{Lng: -179.5}, degree, 90},
		{geo.Point{Lat: 60, Lng: 0.001}, geo.Point{Lat: 60}, degree / 2000, 270},
		{geo.Point{Lat: 89, Lng: 0}, geo.Point{Lat: 89, Lng: 180}, 2 * degree, 0},
	} {
		if got := geo.Distance(trip.from, trip.to); math.Abs(got-trip.meters) > 0.1 {
			t.Errorf("Distance(%v, %v) = %v, want %v", trip.from, trip.to, got, trip.meters)
		}
		if got := geo.Bearing(trip.from, trip.to); math.Abs(math.Remainder(got-trip.bearing, 360)) > 0.01 {
			t.Errorf("Bearing(%v, %v) = %v, want %v", trip.from, trip.to, got, trip.bearing)
		}
		if got := geo.Destination(trip.from, trip.bearing, trip.meters); geo.Distance(got, trip.to) > 0.1 {
			t.Errorf("Destination from %v = %v, want %v", trip.from, got, trip.to)
		}
	}
}

func TestNearestAgreesWithBruteForce(t *testing.T) {
	for name, center := range map[string]geo.Point{
		"equator": {Lat: 0.01, Lng: 32}, "60 north": {Lat: 60, Lng: 25}, "antimeridian": {Lat: -16.8, Lng: 180},
		"antimeridian at 65 north": {Lat: 65, Lng: -179.99}, "pole": {Lat: 89.99, Lng: 10},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			somewhere := func() geo.Point {
				if random.IntN(10) == 0 {
					return center
				}
				return geo.Destination(center, 360*random.Float64(), 20_000*random.Float64())
			}
			// Half the moves are a few steps, which may leave the entry filed where it was.
			moved := func(from geo.Point) geo.Point {
				if from == (geo.Point{}) || random.IntN(2) == 0 {
					return somewhere()
				}
				return geo.Destination(from, 360*random.Float64(), 80*random.Float64())
			}
			var index geo.Index[int]
			points := make(map[int]geo.Point)
			for range 150 {
				for range 30 {
					key := random.IntN(1000)
					if random.IntN(5) == 0 {
						index.Remove(key)
						delete(points, key)
						continue
					}
					points[key] = moved(points[key])
					if index.Set(key, points[key]) != nil {
						t.Fatalf("Set refused %v", points[key])
					}
				}
				from, radius := somewhere(), 15_000*random.Float64()
				var got, want []float64
				for _, p := range points {
					if meters := geo.Distance(from, p); meters <= radius {
						want = append(want, meters)
					}
				}
				slices.Sort(want)
				for key, meters := range index.Nearest(from, radius) {
					if meters != geo.Distance(from, points[key]) {
						t.Fatalf("key %d is said to be %v m from %v, but is at %v", key, meters, from, points[key])
					}
					got = append(got, meters)
				}
				if !slices.Equal(got, want) || index.Len() != len(points) {
					t.Fatalf("within %.0f m of %v: got %v, want %v", radius, from, got, want)
				}
			}
		})
	}
}

func TestAnEntryIsFoundWhereItIsAfterEveryStep(t *testing.T) {
	var index geo.Index[int]
	at := geo.Point{Lat: 60, Lng: 179.999}
	for step := range 200 {
		at = geo.Destination(at, float64(step), 7)
		if err := index.Set(0, at); err != nil {
			t.Fatal(err)
		}
		found := 0
		for range index.Nearest(at, 0) {
			found++
		}
		if found != 1 {
			t.Fatalf("after %d steps it is not at %v", step, at)
		}
	}
}

func TestIndexRefusesWhatIsNoPoint(t *testing.T) {
	var index geo.Index[string]
	home := geo.Point{Lat: 1, Lng: 1}
	if err := index.Set("a", home); err != nil {
		t.Fatal(err)
	}
	for _, bad := range []geo.Point{{Lat: math.NaN()}, {Lng: math.NaN()}, {Lat: 91}, {Lng: math.Inf(1)}} {
		if index.Set("a", bad) == nil {
			t.Errorf("Set took %v", bad)
		}
		for range index.Nearest(bad, math.Inf(1)) {
			t.Errorf("something is near %v", bad)
		}
	}
	var found []string
	for key := range index.Nearest(home, 0) {
		found = append(found, key)
	}
	if !slices.Equal(found, []string{"a"}) {
		t.Errorf("after the refusals, found %v at home", found)
	}
}

// Compare the two: a fleet parked on one point should cost about the same to move.
func BenchmarkMove(b *testing.B) {
	for name, spread := range map[string]float64{"spread": 10_000, "depot": 0} {
		b.Run(name, func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 2))
			center := geo.Point{Lat: 40, Lng: 116}
			var index geo.Index[int]
			points := make([]geo.Point, 20_000)
			for key := range points {
				points[key] = geo.Destination(center, 360*random.Float64(), spread*random.Float64())
				_ = index.Set(key, points[key])
			}
			for b.Loop() {
				key := random.IntN(len(points))
				_ = index.Set(key, geo.Point{Lat: 40.01, Lng: 116})
				_ = index.Set(key, points[key])
			}
		})
	}
}

func TestChineseSystems(t *testing.T) {
	// The example in the README of wandergis/coordtransform.
	given := geo.Point{Lat: 39.915, Lng: 116.404}
	for name, pair := range map[string][2]geo.Point{
		"WGS-84 to GCJ-02": {given.In(geo.GCJ02), {Lat: 39.91640428150164, Lng: 116.41024449916938}},
		"GCJ-02 to BD-09":  {given.From(geo.GCJ02).In(geo.BD09), {Lat: 39.92133699351021, Lng: 116.41036949371029}},
		"abroad":           {geo.Point{Lat: 4.6, Lng: -74.1}.From(geo.BD09), {Lat: 4.6, Lng: -74.1}},
	} {
		if meters := geo.Distance(pair[0], pair[1]); meters > 0.01 {
			t.Errorf("%s: %v is %v m from %v", name, pair[0], meters, pair[1])
		}
	}
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		p := geo.Point{Lat: 18 + 35*random.Float64(), Lng: 74 + 61*random.Float64()}
		for _, system := range []geo.System{geo.WGS84, geo.GCJ02, geo.BD09} {
			if meters := geo.Distance(p, p.In(system).From(system)); meters > 0.01 {
				t.Fatalf("%v comes back from system %d %v m away", p, system, meters)
			}
		}
	}
}
