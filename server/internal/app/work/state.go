package work

import (
	"context"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pacing"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/store"
)

// State is all that a courier's app shows.
type State struct {
	store.Work
	Time      time.Time
	LoadLimit int
	// SuggestedWait is where they should wait, or nil.
	SuggestedWait *geo.Point
	// Pool holds the listings that are pushed to them, nearest first.
	Pool []dispatch.Listing
	// Holders has, by order, the colleague from whom they would take the goods of a transfer that is on offer.
	Holders map[string]dispatch.Courier
	Pace    pacing.Pace

	city city.City
}

// DeliveryAttempts returns the number of failed attempts that starts an order's return.
func (s *State) DeliveryAttempts(o *order.Order) int {
	return s.city.Rules(o.Pickup.Point, s.Time).DeliveryAttempts
}

// Cash returns what the courier holds, and the most that they may. Either is the zero Money if there is none.
func (s *State) Cash() (inHand, limit pricing.Money) {
	if s.Courier.CashMinor != 0 {
		inHand = pricing.Money{Currency: s.city.Currency, Minor: s.Courier.CashMinor}
	}
	if minor, limited := s.city.Settings.CashLimitMinor(s.city.Currency); limited {
		limit = pricing.Money{Currency: s.city.Currency, Minor: minor}
	}
	return inHand, limit
}

// Read returns their work from the database.
func (c Courier) Read(ctx context.Context) (store.Work, error) {
	return c.learn(c.env.Store.Shard(c.cityID).Work(ctx, c.id))
}

// Recall is Read from memory where it can be.
func (c Courier) Recall(ctx context.Context) (store.Work, error) {
	return c.learn(c.env.Store.Shard(c.cityID).KnownWork(ctx, c.id))
}

func (c Courier) learn(stored store.Work, err error) (store.Work, error) {
	if err == nil {
		c.live.Learn(stored.Courier)
	}
	return stored, err
}

// State adds to their stored work what only memory knows. A suspended courier is shown none of it.
func (c Courier) State(stored store.Work) State {
	if stored.Courier.Suspended {
		stored = store.Work{Courier: stored.Courier}
	}
	now := c.env.Store.Now()
	record := c.live.Record()
	rules := record.Rules(c.live.Fix(c.id).Point, now)
	state := State{Work: stored, Time: now, LoadLimit: stored.Courier.Limit(rules.LoadLimit), city: record}
	state.Holders = c.holdersOfOffers(stored)
	state.Pace = pacing.For(record.Settings.FixFreshFor.Duration)
	if until := c.live.WatchedUntil(c.id); until.After(now) {
		state.Pace.WatchedUntil = until
	}
	if stored.Courier.Availability != courier.Online {
		return state
	}
	if spot, told := c.live.Suggestion(c.id); told && len(stored.Route) == 0 {
		state.SuggestedWait = &spot
	}
	// The pool in memory trails the database by a round, so the courier's own
	// change, such as a grab, must be taken off it here.
	for _, listing := range c.live.Pushed(c.id) {
		if own := stored.Orders[listing.Order.ID]; own == nil || !own.State.Held() {
			state.Pool = append(state.Pool, listing)
		}
	}
	return state
}

func (c Courier) holdersOfOffers(stored store.Work) (holders map[string]dispatch.Courier) {
	for _, offer := range stored.Offers {
		o := stored.Orders[offer.OrderID]
		holder, known := c.live.Courier(o.CourierID)
		if !known || o.State == order.Assigned {
			continue
		}
		if holders == nil {
			holders = make(map[string]dispatch.Courier)
		}
		holders[o.ID] = holder
	}
	return holders
}

// Browse returns up to limit listings that they could grab, nearest first.
func (c Courier) Browse(limit int) []dispatch.Listing {
	return c.live.Browse(c.id, limit, c.env.Store.Now())
}
