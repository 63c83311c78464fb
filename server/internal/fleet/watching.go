package fleet

import "time"

// A look at a courier counts for this long. Their phone is told again once half of it has passed.
const watchLasts = time.Minute

// Watch notes that somebody is looking at a courier's position, so that their phone sends it more often.
func (c *City) Watch(courierID string) {
	now := c.shard.Now()
	if c.WatchedUntil(courierID).Sub(now) > watchLasts/2 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if m := c.members[courierID]; m != nil {
		m.watchUntil(now.Add(watchLasts))
		c.markUnsent(m)
	}
}

// WatchedUntil returns a time that has passed if nobody is watching the courier.
func (c *City) WatchedUntil(courierID string) time.Time {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if m := c.members[courierID]; m != nil {
		return m.watchedUntil
	}
	return time.Time{}
}

func (m *member) watchUntil(until time.Time) {
	if until.After(m.watchedUntil) {
		m.watchedUntil = until
		m.signal()
	}
}
