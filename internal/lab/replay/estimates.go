package replay

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/courierd/courierd/internal/experience"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// Hour is about the delivered orders that were placed in one hour of the day.
type Hour struct {
	Hour   int `json:"hour"`
	Orders int `json:"orders"`
	// ErrorMinutes is how far they came from their quotes' estimates, in the day's time.
	ErrorMinutes float64 `json:"estimate_error_minutes"`
	InTimeShare  float64 `json:"in_time_share"`
}

// String is a line for people.
func (h Hour) String() string {
	return fmt.Sprintf("  %02d:00  %4d orders  %4.1f min  %3.0f%%", h.Hour, h.Orders, h.ErrorMinutes, 100*h.InTimeShare)
}

// quote asks what a customer would be told, on a day from which the server has something to learn.
// It returns nil on any other, or if the server refuses.
func (r *run) quote(ctx context.Context, o *pb.CreateOrderRequest) *pb.Quote {
	if !r.teaches() {
		return nil
	}
	answer, _ := call(ctx, outagePatience, r.admin().Orders.CreateQuote, &pb.CreateQuoteRequest{
		City:        o.GetCity(),
		MerchantId:  o.GetMerchantId(),
		Pickup:      o.GetPickup(),
		Dropoff:     o.GetDropoff(),
		WeightGrams: o.GetWeightGrams(),
		Vehicle:     o.GetVehicle(),
		ReadyTime:   o.GetReadyTime(),
	})
	return answer.GetQuote()
}

// addError counts a delivered order, if it had a quote.
func (r *run) addError(byHour map[int]experience.Errors, delivered *pb.Order) {
	quote := r.quotes[delivered.GetId()]
	if quote == nil {
		return
	}
	finish, hour := delivered.GetFinishTime().AsTime(), int(r.placed[delivered.GetId()].Placed.Hours())
	sum := byHour[hour]
	sum.Add(experience.Estimate{
		Missed: experience.SecondsOf(r.clock.inDay(finish.Sub(quote.GetEstimatedDropoffTime().AsTime()))),
		InTime: !finish.After(quote.GetEstimatedDropoffRange().GetLatestTime().AsTime()),
	})
	byHour[hour] = sum
}

func hoursOf(byHour map[int]experience.Errors) (hours []Hour) {
	for _, hour := range slices.Sorted(maps.Keys(byHour)) {
		sum := byHour[hour]
		hours = append(hours, Hour{
			Hour:         hour,
			Orders:       sum.Count,
			ErrorMinutes: rounded(sum.Absolute/60/float64(sum.Count), 2),
			InTimeShare:  rounded(float64(sum.InTime)/float64(sum.Count), 3),
		})
	}
	return hours
}
