package sim

import (
	"math/rand/v2"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/pacing"
)

const (
	// The standard deviation of a phone's position, north and east.
	gpsErrorMeters = 3
	// The server's view of a courier is good within this far of the truth.
	goodViewMeters = 50
)

// phone finds its position each second, and sends those that the pace asks for.
type phone struct {
	// looked is when it last found its position.
	looked time.Time
	sent   pacing.Position
}

// phones is what all of a day's paced phones did.
type phones struct {
	noise *rand.Rand
	// Of so many seconds on shift, the server had a good view in goodSeconds.
	seconds, goodSeconds, fixes int
}

// usePhoneUntil plays the seconds up to a time. The courier must not have turned since the last call.
func (r *run) usePhoneUntil(c *simCourier, until time.Time) {
	if !r.Paced {
		return
	}
	pace := pacing.For(r.Settings.FixFreshFor.Duration)
	var nextStop *geo.Point
	if route := c.record.Route; len(route) > 0 {
		nextStop = &route[0].Point
		if route[0].Kind == courier.Dropoff && r.jobs[route[0].OrderID].isWatched {
			pace.WatchedUntil = until.Add(time.Second)
		}
	}
	for at := c.phone.looked.Add(time.Second); !at.After(until); at = at.Add(time.Second) {
		c.phone.looked = at
		truth := c.positionAt(at)
		// The view is judged at its worst, just before this second's fix.
		r.phones.seconds++
		if geo.Distance(truth, c.phone.sent.Point) <= goodViewMeters {
			r.phones.goodSeconds++
		}
		found := pacing.Position{Point: r.phones.blur(truth), Time: at}
		if pace.Wants(found, c.phone.sent, nextStop) {
			r.sendPaced(c, found)
		}
	}
}

// sendBeforeCommand sends the newest position, whatever the pace.
func (r *run) sendBeforeCommand(c *simCourier, at time.Time) {
	if r.Paced {
		r.usePhoneUntil(c, at)
		r.sendPaced(c, pacing.Position{Point: c.positionAt(at), Time: at})
	}
}

func (r *run) sendPaced(c *simCourier, found pacing.Position) {
	c.phone.sent = found
	r.phones.fixes++
	r.fleet.hearFix(c.record.ID, courier.Fix{Point: found.Point, Time: found.Time})
}

func (p *phones) blur(truth geo.Point) geo.Point {
	north := geo.Destination(truth, 0, gpsErrorMeters*p.noise.NormFloat64())
	return geo.Destination(north, 90, gpsErrorMeters*p.noise.NormFloat64())
}

func (c *simCourier) positionAt(at time.Time) geo.Point {
	if c.ride == nil {
		return c.position
	}
	return c.ride.position(at)
}
