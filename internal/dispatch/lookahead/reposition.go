package lookahead

import (
	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/travel"
)

// An order's delay is taken to grow with the square of the km to its courier: that is
// its mean if the goods may be ready at any time up to a long ride.
const (
	sitesWeighed  = 60
	rivalsWeighed = 5
	// The chance that a waiting courier has gone when an order comes.
	goneChance = 0.5
	// With nobody waiting, somebody comes from about this far.
	fallbackMeters = 8000
	// A move must save this much, in those squared km, and this much more for each km of it.
	leastSaving, savingPerKm = 0.2, 0.25
	// A long way is gone in hops, between which the courier can be turned.
	hopMeters = 1800
)

// Cover knows where a city's idle couriers wait, and finds each a better place.
type Cover struct {
	demand  *Demand
	world   World
	waiting geo.Index[*Courier]
	// rivals holds, by pickup, the couriers who wait nearest to it.
	rivals map[geo.Point][]rival
}

type rival struct {
	courier *Courier
	meters  float64
}

// NewCover takes each courier to wait at their From.
func NewCover(d *Demand, idle []*Courier, w World) *Cover {
	c := &Cover{demand: d, world: w, rivals: make(map[geo.Point][]rival)}
	for _, who := range idle {
		_ = c.waiting.Set(who, who.From) // A fix is valid.
	}
	return c
}

// site is a recent pickup, as one courier sees it.
type site struct {
	point  geo.Point
	at     travel.Place
	orders float64
	// delays are those with each of the other couriers nearest to it, and then with none.
	delays [rivalsWeighed + 1]float64
}

func delay(meters float64) float64 { return meters * meters / 1e6 }

func (c *Cover) rivalsAt(pickup geo.Point) []rival {
	rivals := c.rivals[pickup]
	if rivals == nil {
		rivals = make([]rival, 0, rivalsWeighed+1)
		for other, meters := range c.waiting.Nearest(pickup, fallbackMeters) {
			rivals = append(rivals, rival{other, meters})
			if len(rivals) == cap(rivals) {
				break
			}
		}
		c.rivals[pickup] = rivals
	}
	return rivals
}

func (c *Cover) sitesAround(who *Courier, chart *travel.Chart) []site {
	sites := make([]site, 0, sitesWeighed)
	for pickup := range c.demand.index.Nearest(who.From, farthestMeters) {
		s := site{point: pickup, at: chart.Place(pickup), orders: float64(c.demand.counts[pickup])}
		known := 0
		for _, other := range c.rivalsAt(pickup) {
			if other.courier != who && known < rivalsWeighed {
				s.delays[known] = delay(other.meters)
				known++
			}
		}
		for ; known < len(s.delays); known++ {
			s.delays[known] = delay(fallbackMeters)
		}
		sites = append(sites, s)
		if len(sites) == sitesWeighed {
			break
		}
	}
	return sites
}

// saving is the delay that a courier waiting at a place spares an order from the sites.
func saving(sites []site, at *travel.Place) (saved float64) {
	var orders float64
	for i := range sites {
		s := &sites[i]
		own, allGone := delay(at.MetersTo(&s.at)), s.orders
		for _, other := range s.delays[:rivalsWeighed] {
			saved += allGone * (1 - goneChance) * max(0, other-own)
			allGone *= goneChance
		}
		saved += allGone * max(0, s.delays[rivalsWeighed]-own)
		orders += s.orders
	}
	return saved / max(orders, 1)
}

// Move returns a recent pickup at which a courier would be of more use, if one is worth the ride.
func (c *Cover) Move(who *Courier) (best geo.Point, found bool) {
	chart := travel.NewChart(c.world.Travel, who.From)
	here := chart.Place(who.From)
	sites := c.sitesAround(who, &chart)
	most := saving(sites, &here) + leastSaving
	for _, s := range sites {
		meters := s.at.MetersTo(&here)
		arrival := who.Time.Add(c.world.Travel.Typical(meters, who.Vehicle))
		afterShift := !who.ShiftEnd.IsZero() && arrival.After(who.ShiftEnd)
		if afterShift || found && meters > hopMeters {
			break
		}
		if worth := saving(sites, &s.at) - savingPerKm*meters/1000; worth > most {
			best, found, most = s.point, true, worth
		}
	}
	if found {
		_ = c.waiting.Set(who, best) // A pickup is valid.
		for _, s := range sites {
			delete(c.rivals, s.point)
		}
	}
	return best, found
}
