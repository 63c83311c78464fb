package reports

import (
	"context"

	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/report"
)

const kitchensListed = 200

// Estimates adds up, for each hour of the day, the quotes of the delivered orders that were placed in a span.
func (r *Report) Estimates(ctx context.Context, span report.Day) ([24]experience.Errors, error) {
	timings, err := r.timingsOf(ctx, span)
	return experience.ErrorsByHour(timings, r.City.TimeZone), err
}

// Kitchen is a pickup at which couriers have waited.
type Kitchen struct {
	*experience.Waits
	MerchantID, Name string
	Pickup           order.Stop
}

// Kitchens returns those that kept couriers waiting longest in the period.
func (r *Report) Kitchens(ctx context.Context) (kitchens []Kitchen, _ error) {
	timings, err := r.timingsOf(ctx, r.period.Whole())
	if err != nil {
		return nil, err
	}
	shard := r.store.Shard(r.CityID)
	all := shard.Habits().Waits(timings, &r.City.Settings)
	for _, waits := range all[:min(len(all), kitchensListed)] {
		// A timing holds no text, so that erasing an order leaves none.
		latest, err := shard.Order(ctx, waits.LatestOrderID)
		if err != nil {
			return nil, err
		}
		record, err := shard.Merchant(ctx, latest.MerchantID)
		if err != nil && refusal.ReasonOf(err) != refusal.NotFound {
			return nil, err
		}
		kitchens = append(kitchens, Kitchen{waits, latest.MerchantID, record.Name, latest.Pickup})
	}
	return kitchens, nil
}

func (r *Report) timingsOf(ctx context.Context, span report.Day) (placed []experience.Timing, err error) {
	if r.timings == nil {
		if r.timings, err = r.store.Shard(r.CityID).LearnHabits(ctx, r.City); err != nil {
			return nil, err
		}
	}
	for _, t := range r.timings {
		if !t.Placed.Before(span.Start) && t.Placed.Before(span.End) {
			placed = append(placed, t)
		}
	}
	return placed, nil
}
