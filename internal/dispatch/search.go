package dispatch

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

// search is the couriers near one order: who may be asked, and why the rest not.
type search struct {
	radiusMeters int
	eligible     []candidate

	full, stale, declined, asked int
}

type candidate struct {
	Courier
	meters float64
	score  score
	// ignored is true of a courier who let an offer of this order run out.
	ignored bool
}

func (s Snapshot) search(d *order.Draft) search {
	found := search{radiusMeters: d.CurrentRung(s.Settings.Ladder).RadiusMeters}
	lastOffers := make(map[string]*order.Offer, len(d.Offers))
	for i := range d.Offers {
		lastOffers[d.Offers[i].CourierID] = &d.Offers[i]
	}
	pickup := d.Pickup.Point
	for _, c := range s.Fleet.Within(pickup, float64(found.radiusMeters)) {
		var outcome order.OfferState
		last := lastOffers[c.ID]
		if last != nil {
			outcome = last.State
		}
		switch {
		case !c.Fix.Fresh(s.Now, s.Settings.FixFreshFor.Duration):
			found.stale++
		case c.Load >= s.Settings.LoadLimit:
			found.full++
		case outcome == order.Declined:
			found.declined++
		case outcome == order.Open,
			outcome == order.Expired && s.Now.Before(last.ExpireTime.Add(s.Settings.ReofferAfter.Duration)):
			found.asked++
		default:
			meters := geo.Distance(c.Fix.Point, pickup)
			found.eligible = append(found.eligible, candidate{
				Courier: c, meters: meters, score: scoreOf(c, pickup, meters, s.Settings.Score),
				ignored: outcome == order.Expired,
			})
		}
	}
	return found
}

// best returns the offers of one wave, and the reason for its event. Couriers
// who are less likely to answer come after all others, whatever their score.
func (s search) best(city settings.Settings) ([]order.Offer, string) {
	slices.SortFunc(s.eligible, func(a, b candidate) int {
		return cmp.Or(
			cmp.Compare(a.doubt(), b.doubt()),
			cmp.Compare(b.score.total(), a.score.total()),
			cmp.Compare(a.meters, b.meters),
			cmp.Compare(a.ID, b.ID),
		)
	})
	chosen := s.eligible[:min(city.OfferFanout, len(s.eligible))]
	offers, names := make([]order.Offer, len(chosen)), make([]string, len(chosen))
	for i, c := range chosen {
		offers[i] = order.Offer{
			CourierID:      c.ID,
			DistanceMeters: int(math.Round(c.meters)),
			Explanation: fmt.Sprintf("ranked %d of %d, %.0f m away, score %v",
				i+1, len(s.eligible), c.meters, c.score),
		}
		names[i] = c.ID
	}
	return offers, fmt.Sprintf("offered to %s; %v", strings.Join(names, ", "), s)
}

func (c candidate) doubt() int {
	switch {
	case !c.Connected:
		return 2
	case c.ignored:
		return 1
	}
	return 0
}

// String reads "12 within 2000 m: 7 full, 3 stale, 2 declined".
func (s search) String() string {
	var total int
	var parts []string
	for _, group := range []struct {
		count int
		name  string
	}{
		{len(s.eligible), "eligible"}, {s.full, "full"}, {s.stale, "stale"},
		{s.declined, "declined"}, {s.asked, "already asked"},
	} {
		if total += group.count; group.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", group.count, group.name))
		}
	}
	if total == 0 {
		return fmt.Sprintf("nobody within %d m", s.radiusMeters)
	}
	return fmt.Sprintf("%d within %d m: %s", total, s.radiusMeters, strings.Join(parts, ", "))
}
