package dispatch

import (
	"cmp"
	"slices"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch/lookahead"
	"github.com/courierd/courierd/internal/settings"
)

// Suggest returns, by courier, where the idle ones should wait, if the city repositions.
// One who is still on their way keeps the suggestion that they had before.
func (s Snapshot) Suggest(idle func() []Courier, before map[string]geo.Point, demand *lookahead.Demand) map[string]geo.Point {
	world := s.world()
	if world.Settings.Planner != settings.PlanLookahead || !world.Settings.Lookahead.Reposition {
		return nil
	}
	needed := make(map[string]courier.Route)
	for _, prospect := range s.Outlook.Prospects {
		if prospect.Trip != nil {
			needed[prospect.Trip.Courier.ID] = prospect.Trip.Route()
		}
	}
	suggested := make(map[string]geo.Point)
	var waiting, standing []*lookahead.Courier
	for _, c := range slices.SortedFunc(slices.Values(idle()), func(a, b Courier) int { return cmp.Compare(a.ID, b.ID) }) {
		if s.Outlook.offered[c.ID] != nil || !c.Fix.Fresh(s.Now, world.Settings.FixFreshFor.Duration) {
			continue
		}
		planned := new(plannedCourier(c, nil, world))
		waiting = append(waiting, planned)
		if route := needed[c.ID]; route != nil {
			planned.From = route[0].Point
			continue
		}
		spot, told := before[c.ID]
		if told {
			suggested[c.ID], planned.From = spot, spot
		}
		if (!told || geo.Distance(c.Fix.Point, spot) < atStopMeters) && !planned.Time.After(s.Now) {
			standing = append(standing, planned)
		}
	}
	cover := lookahead.NewCover(demand, waiting, world)
	for _, c := range standing {
		if spot, found := cover.Move(c); found {
			suggested[c.ID] = spot
		}
	}
	return suggested
}
