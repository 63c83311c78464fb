package fleet

import "time"

// SilentJobs returns the orders of the couriers who have been silent too long.
func (c *City) SilentJobs(now time.Time) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	tooLong := c.record.Settings.SilentAfter.Duration
	// While nobody is silent, this spares a look at everyone each second.
	if now.Sub(c.allHeardSince) < tooLong {
		return nil
	}
	c.allHeardSince = now
	var ids []string
	for m := range c.working {
		c.lowerAllHeardSince(m)
		if now.Sub(m.heard) >= tooLong {
			ids = append(ids, m.record.Route.OrderIDs()...)
		}
	}
	return ids
}

func (c *City) lowerAllHeardSince(m *member) {
	if m.heard.Before(c.allHeardSince) {
		c.allHeardSince = m.heard
	}
}
