package fleet

import (
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
)

// Reporter takes in what one courier sends, without looking them up each time.
type Reporter struct {
	city   *City
	member *member
}

// Reporter returns the reporter of a courier who is known.
func (c *City) Reporter(courierID string) Reporter {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return Reporter{c, c.members[courierID]}
}

// Report takes in a fix, or refuses and counts it. invalid is why
// the fix could not be read, or nil. Any fix shows that the courier is there.
func (r Reporter) Report(fix courier.Fix, invalid error, now time.Time) error {
	c, m := r.city, r.member
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hear(m, now)
	err := invalid
	if err == nil {
		err = c.track(m, fix)
	}
	if err != nil {
		if m.ignored == nil {
			m.ignored = make(map[refusal.Reason]int)
		}
		m.ignored[refusal.ReasonOf(err)]++
		c.config.OnIgnored(refusal.ReasonOf(err))
	}
	return err
}

func (c *City) track(m *member, fix courier.Fix) error {
	city := &c.record.Settings
	if fix.ErrorMeters > float64(city.MaxFixErrorMeters) {
		const inaccurate = "the fix may be %.0f m off, and the limit is %d m"
		return refusal.New(refusal.FixInaccurate, inaccurate, fix.ErrorMeters, city.MaxFixErrorMeters)
	}
	if err := order.CheckServed("fix.point", fix.Point, c.record.Center, *city); err != nil {
		return err
	}
	if err := m.track.Add(fix, m.record.Vehicle.Speed(city.Vehicles).LimitKmh); err != nil {
		return err
	}
	c.reindex(m)
	return nil
}

// Hear notes that they have sent something other than a fix.
func (r Reporter) Hear(now time.Time) {
	r.city.mu.Lock()
	defer r.city.mu.Unlock()
	r.city.hear(r.member, now)
}

// FixFreshFor returns the city's setting, with no copy of the rest.
func (c *City) FixFreshFor() time.Duration {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.record.Settings.FixFreshFor.Duration
}

// Put sets a robot's position, with no check that it could have got there.
func (c *City) Put(courierID string, fix courier.Fix) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m := c.members[courierID]; m != nil {
		c.hear(m, fix.Time)
		c.adopt(m, fix)
	}
}
