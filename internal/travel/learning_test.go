package travel

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/settings"
)

var (
	plain  = Straight{Speeds: settings.Default().Vehicles}
	bridge = geo.Point{Lat: 4.65, Lng: -74.1}
)

// town is some places, and the true time between any two.
type town struct {
	places []geo.Point
	truth  func(from, to int) time.Duration
	random *rand.Rand
}

// riverTown has a grid of streets, and a river from north to south with one bridge.
func riverTown(center geo.Point) *town {
	t := &town{random: rand.New(rand.NewPCG(1, 1))}
	var kms [][2]float64
	for range 1000 {
		east, north := 8*t.random.Float64()-4, 8*t.random.Float64()-4
		kms = append(kms, [2]float64{east, north})
		t.places = append(t.places, geo.Destination(geo.Destination(center, 0, 1000*north), 90, 1000*east))
	}
	t.truth = func(from, to int) time.Duration {
		a, b := kms[from], kms[to]
		km := math.Abs(a[0]-b[0]) + math.Abs(a[1]-b[1])
		if a[0]*b[0] < 0 {
			km = math.Abs(a[0]-b[0]) + math.Abs(a[1]) + math.Abs(b[1])
		}
		return time.Duration(km * float64(3*time.Minute))
	}
	return t
}

// ride returns one of 0.5 to 6 km, between places of the first three quarters, or of the last.
func (t *town) ride(unseen bool) Ride {
	first, count := 0, len(t.places)*3/4
	if unseen {
		first, count = count, len(t.places)-count
	}
	for {
		from, to := first+t.random.IntN(count), first+t.random.IntN(count)
		if meters := geo.Distance(t.places[from], t.places[to]); meters >= 500 && meters <= 6000 {
			return Ride{Leg: Leg{t.places[from], t.places[to], courier.Car}, Took: t.truth(from, to)}
		}
	}
}

// history has 15% of noise, and 3% of its rides take two to six times as long.
func (t *town) history(count int) (rides []Ride) {
	for range count {
		ride := t.ride(false)
		factor := math.Exp(0.15 * t.random.NormFloat64())
		if t.random.Float64() < 0.03 {
			factor *= 2 + 4*t.random.Float64()
		}
		ride.Took = time.Duration(factor * float64(ride.Took))
		rides = append(rides, ride)
	}
	return rides
}

func lessonsOf(rides []Ride) Lessons {
	return Lessons{}.With(courier.Car, plain.Trips(rides, time.UTC)[courier.Car], plain)
}

// errorAgainstOneSpeed returns a model's mean error on unseen places, as a share of the best single speed's.
func (t *town) errorAgainstOneSpeed(model Model) float64 {
	rides := make([]Ride, 2000)
	var missed float64
	for i := range rides {
		rides[i] = t.ride(true)
		missed += (model.Ride(rides[i].From, rides[i].To, courier.Car) - rides[i].Took).Abs().Seconds()
	}
	best := math.Inf(1)
	for pace := 0.03; pace < 0.6; pace *= 1.01 {
		sum := 0.0
		for _, ride := range rides {
			sum += math.Abs(pace*geo.Distance(ride.From, ride.To) - ride.Took.Seconds())
		}
		best = min(best, sum)
	}
	return missed / best
}

func TestARiverAndAGridOfStreetsAreLearned(t *testing.T) {
	for _, center := range []geo.Point{bridge, {Lat: -17, Lng: 179.99}} {
		town := riverTown(center)
		rides := town.history(5000)
		// A false position, a continent away.
		far := geo.Destination(center, 45, 3_000_000)
		rides = append(rides, Ride{Leg: Leg{far, geo.Destination(far, 0, 2000), courier.Car}, Took: 5 * time.Minute})
		if share := town.errorAgainstOneSpeed(lessonsOf(rides).Model(plain, AnyHour)); share > 0.5 {
			t.Errorf("around %v, its error is %.2f of one speed's", center, share)
		}
	}
}

func TestAFewTripsDoLittleHarm(t *testing.T) {
	town := riverTown(bridge)
	town.truth = func(from, to int) time.Duration { return plain.Ride(town.places[from], town.places[to], courier.Car) }
	for _, count := range []int{1, 2, 5, 10, 30, 100} {
		rides := town.history(count)
		rides[0].Took *= 6
		model, missed := lessonsOf(rides).Model(plain, AnyHour), 0.0
		for range 500 {
			ride := town.ride(true)
			missed += math.Abs(model.Ride(ride.From, ride.To, courier.Car).Seconds()/ride.Took.Seconds()-1) / 500
		}
		if missed > 0.08 {
			t.Errorf("after %d trips, one of them wild, a true straight line is %.0f%% wrong", count, 100*missed)
		}
	}
}

func TestHoursAndDirectionsAndVehiclesAreToldApart(t *testing.T) {
	town := riverTown(bridge)
	// North is uphill.
	town.truth = func(from, to int) time.Duration {
		a, b := town.places[from], town.places[to]
		return time.Duration((0.2*geo.Distance(a, b) + 0.05*(b.Lat-a.Lat)*MetersPerDegree) * float64(time.Second))
	}
	rides := town.history(4000)
	for i := range rides {
		rides[i].Start = time.Date(2026, 1, 1, 11, 0, 0, 0, time.UTC)
		if i%3 == 0 {
			rides[i].Start, rides[i].Took = rides[i].Start.Add(7*time.Hour), rides[i].Took*3/2
		}
	}
	lessons, north := lessonsOf(rides), geo.Destination(bridge, 0, 2000)
	for _, c := range []struct {
		hour     int
		from, to geo.Point
		seconds  float64
	}{{11, bridge, north, 500}, {11, north, bridge, 300}, {18, bridge, north, 750}} {
		got := lessons.Model(plain, c.hour).Ride(c.from, c.to, courier.Car).Seconds()
		if math.Abs(got/c.seconds-1) > 0.1 {
			t.Errorf("%+v takes %.0f s", c, got)
		}
	}
	model := lessons.Model(plain, 18)
	if model.Ride(bridge, north, courier.Walking) != plain.Ride(bridge, north, courier.Walking) {
		t.Error("cars' trips have changed a walker's time")
	}
	if stay := model.Ride(north, north, courier.Car); stay != 0 {
		t.Errorf("going nowhere takes %v", stay)
	}
}

func TestAChartAgreesWithWhatIsLearned(t *testing.T) {
	town := riverTown(bridge)
	model := lessonsOf(town.history(500)).Model(plain, 9)
	chart := NewChart(model, town.places[0])
	for range 100 {
		ride := town.ride(true)
		from, to := chart.Place(ride.From), chart.Place(ride.To)
		for _, vehicle := range Vehicles {
			pace := chart.Pace(vehicle)
			got, want := chart.Seconds(&from, &to, &pace), model.Ride(ride.From, ride.To, vehicle).Seconds()
			if math.Abs(got/want-1) > 0.001 {
				t.Fatalf("by %s the chart says %v s, and the model %v", vehicle, got, want)
			}
		}
	}
}

func TestNeighboursTripsAreKeptAlike(t *testing.T) {
	keep := func(door geo.Point, day int) string {
		took := plain.Typical(geo.Distance(bridge, door), courier.Car)
		ride := Ride{Leg{bridge, door, courier.Car}, time.Date(2026, 1, day, 9, day, 0, 0, time.UTC), took}
		trip := plain.Trips([]Ride{ride}, time.UTC)[courier.Car][0]
		trip.Millis = (trip.Millis + 5) / 10
		stored, _ := json.Marshal(trip)
		return string(stored)
	}
	if a, b := keep(geo.Point{Lat: 4.6707, Lng: -74.0893}, 1), keep(geo.Point{Lat: 4.6693, Lng: -74.0907}, 20); a != b {
		t.Errorf("two doors 200 m apart are kept as %s and %s", a, b)
	}
}

func TestOnlyStopsThatAreMadeThereAndThenAreTimed(t *testing.T) {
	noon := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	door := geo.Destination(bridge, 0, 2000)
	pickup := courier.Stop{OrderID: "a", Kind: courier.Pickup, Point: bridge}
	dropoff := courier.Stop{OrderID: "a", Kind: courier.Dropoff, Point: door}
	for name, c := range map[string]struct {
		second courier.Stop
		seenAt geo.Point
		want   time.Duration
	}{
		"a delivery":           {dropoff, door, 8 * time.Minute},
		"a tap from elsewhere": {dropoff, bridge, 0},
		"a wait for a window": {
			courier.Stop{Kind: courier.Dropoff, Point: door, Opens: noon.Add(9 * time.Minute)}, door, 0,
		},
		"a wait at a counter": {courier.Stop{Kind: courier.Pickup, Point: door}, door, 0},
		"an arrival at a counter": {
			courier.Stop{Kind: courier.Pickup, Point: door, Arrived: noon.Add(5 * time.Minute)}, door, 4 * time.Minute,
		},
	} {
		var o Odometer
		both := &courier.Courier{Route: courier.Route{pickup, c.second}}
		one := &courier.Courier{Route: courier.Route{c.second}}
		_, early := o.Note(changeAt(bridge, noon, both, one))
		later := noon.Add(10 * time.Minute)
		ride, timed := o.Note(changeAt(c.seenAt, later, one, &courier.Courier{}))
		if early || timed != (c.want != 0) || timed && ride.Took != c.want {
			t.Errorf("%s: got %v, %v; want %v", name, ride.Took, timed, c.want)
		}
	}
}

func changeAt(at geo.Point, now time.Time, before, after *courier.Courier) Change {
	fix := courier.Fix{Point: at, Time: now}
	return Change{Before: before, After: after, Fix: fix, Time: now, City: new(settings.Default())}
}

func TestTheWayToAFirstPickupIsTimedOnlyIfThereWasNoTimeToLinger(t *testing.T) {
	noon := time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)
	shop := geo.Destination(bridge, 90, 2000)
	for readyIn, want := range map[time.Duration]bool{5 * time.Minute: true, 40 * time.Minute: false} {
		pickup := courier.Stop{OrderID: "o", Kind: courier.Pickup, Point: shop}
		dropoff := courier.Stop{OrderID: "o", Kind: courier.Dropoff, Point: bridge, Ready: noon.Add(readyIn)}
		var o Odometer
		o.Note(changeAt(bridge, noon, &courier.Courier{}, &courier.Courier{Route: courier.Route{pickup, dropoff}}))
		pickup.Arrived = noon.Add(7 * time.Minute)
		there, loaded := courier.Route{pickup, dropoff}, courier.Route{dropoff}
		later := noon.Add(45 * time.Minute)
		ride, timed := o.Note(changeAt(shop, later, &courier.Courier{Route: there}, &courier.Courier{Route: loaded}))
		if timed != want || timed && ride.Took != 7*time.Minute || !o.LeaveTime.Equal(later.Add(time.Minute)) {
			t.Errorf("ready in %v: got %v, %v, leaving at %v", readyIn, ride.Took, timed, o.LeaveTime)
		}
	}
}

// STREETS names a folder of Sartori and Buriol's instances.
func TestRealStreetsAreLearned(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("STREETS"), "*n1000*.txt"))
	if len(paths) == 0 {
		t.Skip("STREETS names no folder of instances")
	}
	for _, path := range paths {
		town := readTown(t, path)
		var shares []float64
		for _, count := range []int{200, 1000, 5000, MostTrips} {
			shares = append(shares, town.errorAgainstOneSpeed(lessonsOf(town.history(count)).Model(plain, AnyHour)))
		}
		t.Logf("%s: %.2f", filepath.Base(path), shares)
		if shares[2] > 0.65 {
			t.Error("from 5,000 trips, that is over 0.65")
		}
	}
}

func readTown(t *testing.T, path string) *town {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(content), "NODES")
	nodes, edges, _ := strings.Cut(rest, "EDGES")
	read := &town{random: rand.New(rand.NewPCG(1, 1))}
	for line := range strings.Lines(strings.TrimSpace(nodes)) {
		var number int
		var place geo.Point
		if _, err := fmt.Sscan(line, &number, &place.Lat, &place.Lng); err != nil {
			t.Fatal(err)
		}
		read.places = append(read.places, place)
	}
	minutes := slices.Collect(slices.Chunk(strings.Fields(edges), len(read.places)))
	// An instance lists its clusters first, so its last places are no fair sample.
	nodeOf := read.random.Perm(len(read.places))
	read.places = lists.Map(nodeOf, func(node int) geo.Point { return read.places[node] })
	read.truth = func(from, to int) time.Duration {
		took, _ := time.ParseDuration(minutes[nodeOf[from]][nodeOf[to]] + "m")
		return took
	}
	return read
}

func BenchmarkLearning(b *testing.B) {
	rides := riverTown(bridge).history(MostTrips)
	for b.Loop() {
		lessonsOf(rides)
	}
}
