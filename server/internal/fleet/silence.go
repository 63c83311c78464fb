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

// NeedsWatching reports whether time alone can call for something: a courier with a job may go silent, and
// an idle one may be due a place to wait.
func (c *City) NeedsWatching() bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return len(c.working) > 0 || c.record.Settings.Lookahead.Reposition && c.index.Len() > 0
}

func (c *City) lowerAllHeardSince(m *member) {
	if m.heard.Before(c.allHeardSince) {
		c.allHeardSince = m.heard
	}
}
