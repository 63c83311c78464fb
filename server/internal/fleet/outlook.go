package fleet

import (
	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
)

// SetOutlook shows the planner's latest round to estimates and explanations.
func (c *City) SetOutlook(outlook dispatch.Outlook) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.outlook = outlook
}

// Idle returns the online couriers who have no job, in no order.
func (c *City) Idle() (idle []dispatch.Courier) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for _, m := range c.members {
		if m.record.Availability == courier.Online && len(m.record.Route) == 0 {
			idle = append(idle, m.view())
		}
	}
	return idle
}

// SetSuggestions replaces where couriers are told to wait, and wakes those for whom it has
// changed. The map must not change afterwards.
func (c *City) SetSuggestions(suggestions map[string]geo.Point) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, either := range []map[string]geo.Point{c.suggestions, suggestions} {
		for id := range either {
			if m := c.members[id]; m != nil && c.suggestions[id] != suggestions[id] {
				m.signal()
			}
		}
	}
	c.suggestions = suggestions
}

// Suggestion returns where a courier is told to wait, if they are.
func (c *City) Suggestion(courierID string) (geo.Point, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	spot, told := c.suggestions[courierID]
	return spot, told
}
