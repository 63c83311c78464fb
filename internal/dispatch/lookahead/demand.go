package lookahead

import (
	"math"
	"sync"
	"time"

	"github.com/courierd/courierd/geo"
)

const (
	// Remoteness is worked out once for each square of about 280 m.
	cellDegrees = 0.0025
	// Further than this from every pickup is all the same.
	farthestMeters = 15_000
	// Demand is remembered for this many horizons.
	horizonsKept = 8
	// Remoteness is from this many orders, which is a district in a large city and all of a small one.
	nearbyOrders = 100
)

// Demand remembers where orders have lately been picked up. Its zero value knows of none.
// It is not safe for concurrent use.
type Demand struct {
	// seen holds the orders, oldest first.
	seen  []sighting
	known map[string]bool
	// counts and index are by pickup.
	counts map[geo.Point]int
	index  geo.Index[geo.Point]

	// mu guards cells, which both sides of a round fill in.
	mu    sync.Mutex
	cells map[[2]int32]float64
	// changes counts the orders since the cells were last cleared.
	changes int
}

type sighting struct {
	orderID string
	pickup  geo.Point
	time    time.Time
}

// Note takes in an order, unless it is known, and forgets those that are too old.
func (d *Demand) Note(orderID string, pickup geo.Point, w World) {
	if d.known[orderID] {
		return
	}
	if d.known == nil {
		d.known, d.counts, d.cells = make(map[string]bool), make(map[geo.Point]int), make(map[[2]int32]float64)
	}
	for len(d.seen) > 0 && w.Now.Sub(d.seen[0].time) > horizonsKept*w.Settings.Lookahead.Horizon.Duration {
		old := d.seen[0]
		d.seen = d.seen[1:]
		delete(d.known, old.orderID)
		d.counts[old.pickup]--
		if d.counts[old.pickup] == 0 {
			delete(d.counts, old.pickup)
			d.index.Remove(old.pickup)
		}
	}
	if d.index.Set(pickup, pickup) != nil {
		return
	}
	d.seen = append(d.seen, sighting{orderID, pickup, w.Now})
	d.known[orderID] = true
	d.counts[pickup]++
	// The picture changes little until a fifth of it is new.
	d.changes++
	if 5*d.changes >= len(d.seen) {
		clear(d.cells)
		d.changes = 0
	}
}

// remoteness returns the mean distance from a point to the nearest recent pickups.
func (d *Demand) remoteness(p geo.Point) float64 {
	if len(d.seen) == 0 {
		return 0
	}
	cell := [2]int32{int32(math.Round(p.Lat / cellDegrees)), int32(math.Round(p.Lng / cellDegrees))}
	d.mu.Lock()
	mean, known := d.cells[cell]
	d.mu.Unlock()
	if known {
		return mean
	}
	mean = d.meanDistance(geo.Point{Lat: float64(cell[0]) * cellDegrees, Lng: float64(cell[1]) * cellDegrees})
	d.mu.Lock()
	defer d.mu.Unlock()
	d.cells[cell] = mean
	return mean
}

func (d *Demand) meanDistance(center geo.Point) float64 {
	wanted := min(nearbyOrders, len(d.seen))
	left, sum := wanted, 0.0
	for pickup, meters := range d.index.Nearest(center, farthestMeters) {
		taken := min(left, d.counts[pickup])
		sum += float64(taken) * meters
		left -= taken
		if left == 0 {
			break
		}
	}
	return (sum + float64(left)*farthestMeters) / float64(wanted)
}
