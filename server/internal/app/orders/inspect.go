package orders

import (
	"context"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store"
)

const searchesShown = 100

// Explanation says what dispatch has done for an order, and what it would do now.
type Explanation struct {
	dispatch.Explanation
	Order View
	// Time is when it was made, on the city's clock.
	Time time.Time
	// Searches are the latest events in which dispatch looked for couriers.
	Searches []order.Event
}

// Explain gives an order's, and with a courier's ID also why that courier does or does not get it.
// Only the city's owner knows what its planner has in mind.
func (s Service) Explain(ctx context.Context, who access.Principal, cityID, id, courierID string) (Explanation, error) {
	shard, err := s.Shard(who, access.InspectOrder, cityID)
	if err != nil {
		return Explanation{}, err
	}
	live, err := s.Cities.Couriers(ctx, cityID)
	if err != nil {
		return Explanation{}, err
	}
	history, err := shard.History(ctx, id)
	if err != nil {
		return Explanation{}, err
	}
	if courierID != "" {
		if _, err := shard.Courier(ctx, courierID); err != nil {
			return Explanation{}, err
		}
	}
	now := s.Store.Now().In(live.Record().TimeZone)
	explained := live.Snapshot(now).Explain(history.Draft, history.Offers, history.Events, courierID)
	// Only the order's own courier has a verdict that needs no search.
	if courierID != "" && courierID != history.Draft.CourierID && searchesArePruned(history.Events) {
		explained.Verdict.Summary = "The searches for its courier are no longer kept. Its events say what each found."
	}
	searches := slices.DeleteFunc(history.Events, func(event order.Event) bool { return event.Search == nil })
	return Explanation{
		Explanation: explained,
		Order:       s.view(ctx, who, history.Draft.Order),
		Time:        now,
		Searches:    searches[max(0, len(searches)-searchesShown):],
	}, nil
}

// searchesArePruned reports whether an event that always comes with a search has none.
func searchesArePruned(events []order.Event) bool {
	return slices.ContainsFunc(events, func(e order.Event) bool {
		return e.Search == nil && (e.Kind == order.Searched || e.Kind == order.Offered && e.Actor == order.System ||
			e.Way == order.ByAssignment)
	})
}

// Find returns an order by its ID or its number, to one who may see where it came from.
func (s Service) Find(ctx context.Context, who access.Principal, cityID, idOrNumber string) (View, error) {
	shard, err := s.Shard(who, access.InspectOrder, cityID)
	if err != nil {
		return View{}, err
	}
	numbered, err := shard.Orders(ctx, store.OrderFilter{Number: idOrNumber}, store.Page{Size: 1})
	if err != nil {
		return View{}, err
	}
	if len(numbered) > 0 {
		return s.view(ctx, who, numbered[0]), nil
	}
	o, err := shard.Order(ctx, idOrNumber)
	if err != nil {
		return View{}, err
	}
	return s.view(ctx, who, o), nil
}

// Repeats lists up to limit of the later requests under an order's key, with IDs above the given one.
func (s Service) Repeats(
	ctx context.Context, who access.Principal, cityID, id string, after, limit int,
) ([]order.Repeat, error) {
	shard, err := s.Shard(who, access.InspectOrder, cityID)
	if err != nil {
		return nil, err
	}
	return shard.Repeats(ctx, id, after, limit)
}
