package sim

import (
	"math"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/report"
)

// Result says how a day went. Times are in minutes, and of the delivered orders.
type Result struct {
	// Name tells it from the other runs of a comparison.
	Name       string `json:"name"`
	Planner    string `json:"planner"`
	Orders     int    `json:"orders"`
	Delivered  int    `json:"delivered"`
	Unfinished int    `json:"unfinished"`
	// Refused counts the orders that a server would not take, and Refusals says why.
	Refused  int      `json:"refused"`
	Refusals []string `json:"refusals,omitempty"`
	Shifts   int      `json:"shifts"`

	ClickToDoor    float64 `json:"click_to_door_minutes"`
	ClickToDoorP90 float64 `json:"click_to_door_p90_minutes"`
	// ClickToDoorAll counts an undelivered order at the limit of Grubhub's rules, and is set only under them.
	ClickToDoorAll float64 `json:"click_to_door_all_minutes,omitzero"`
	ReadyToDoor    float64 `json:"ready_to_door_minutes"`
	// OnTimeShare is of all the orders played, so that one never delivered counts as late.
	OnTimeShare float64 `json:"on_time_share"`
	// Lateness is the mean of the late orders alone.
	Lateness     float64 `json:"lateness_minutes"`
	BundledShare float64 `json:"bundled_share"`
	KmPerOrder   float64 `json:"km_per_order"`

	CourierHours float64 `json:"courier_hours"`
	// Utilisation is the share of those hours spent with a job.
	Utilisation float64 `json:"utilisation"`
	// These are the 10th, 50th and 90th percentiles of the shifts' orders an hour.
	OrdersPerHour [3]float64 `json:"orders_per_courier_hour"`
	// Gini is of the same: 0 if every shift had as much work for its length, 1 if one had it all.
	Gini float64 `json:"work_gini"`

	Hours []Hour `json:"hours"`

	run *run
	// waits holds each click to door, in order.
	waits report.Durations
}

// Hour is about the orders placed in one hour of the day.
type Hour struct {
	Hour        int     `json:"hour"`
	Orders      int     `json:"orders"`
	Delivered   int     `json:"delivered"`
	ClickToDoor float64 `json:"click_to_door_minutes"`
	// Couriers is the mean number on shift.
	Couriers float64 `json:"couriers"`
}

func (r *run) result(start time.Time, refused []string) *Result {
	result := &Result{
		Planner: r.Settings.Planner.Name(),
		Orders:  len(r.orders) + len(refused), Refused: len(refused), Refusals: refused, Shifts: len(r.Day.Shifts), Hours: []Hour{}, run: r,
	}
	var fromReady, late report.Durations
	trips := make(map[string][]*order.Draft)
	for _, j := range r.orders {
		hour := result.hour(j.given.Placed)
		if hour.Orders++; j.draft.State != order.Delivered {
			continue
		}
		d := j.draft
		wait := d.FinishTime.Sub(d.CreateTime)
		hour.Delivered, hour.ClickToDoor = hour.Delivered+1, hour.ClickToDoor+wait.Minutes()
		result.waits, fromReady = append(result.waits, wait), append(fromReady, d.FinishTime.Sub(j.ready))
		if trips[d.CourierID] = append(trips[d.CourierID], d); d.FinishTime.After(d.PromisedTime) {
			late = append(late, d.FinishTime.Sub(d.PromisedTime))
		}
	}
	delivered := len(result.waits)
	result.Delivered, result.Unfinished = delivered, len(r.orders)-delivered
	result.ClickToDoor, result.ClickToDoorP90 = rounded(result.waits.MeanSeconds()/60), rounded(result.waits.PercentileSeconds(90)/60)
	result.ReadyToDoor, result.Lateness = rounded(fromReady.MeanSeconds()/60), rounded(late.MeanSeconds()/60)
	result.OnTimeShare = ratio(float64(delivered-len(late)), float64(len(r.orders)))
	if rules := r.Day.Grubhub; rules != nil {
		result.ClickToDoorAll = ratio(result.waits.MeanSeconds()/60*float64(delivered)+rules.Limit.Minutes()*float64(result.Unfinished), float64(result.Orders))
	}
	r.addFleet(result, start, trips)
	return result
}

// hour relies on the orders' coming as they were placed.
func (result *Result) hour(placed time.Duration) *Hour {
	wanted := int(placed / time.Hour)
	if len(result.Hours) == 0 {
		result.Hours = append(result.Hours, Hour{Hour: wanted})
	}
	for last := result.Hours[len(result.Hours)-1].Hour; last < wanted; last++ {
		result.Hours = append(result.Hours, Hour{Hour: last + 1})
	}
	return &result.Hours[len(result.Hours)-1]
}

// addFleet counts shifts only from the first order to the end of the run.
func (r *run) addFleet(result *Result, start time.Time, trips map[string][]*order.Draft) {
	var meters, hours, busy, bundled float64
	var rates []float64
	for _, who := range r.riders {
		for _, ride := range who.rides {
			meters += ride.meters
		}
		on, off, done := latest(start, midnight.Add(who.shift.On)), who.record.ShiftEnd, trips[who.record.ID]
		for _, d := range done {
			off = latest(off, d.FinishTime)
			if slices.ContainsFunc(done, func(other *order.Draft) bool {
				return other != d && other.PickupTime.Before(d.FinishTime) && d.PickupTime.Before(other.FinishTime)
			}) {
				bundled++
			}
		}
		if worked := min(off.Sub(on), r.now.Sub(on)).Hours(); worked > 0 {
			hours, busy, rates = hours+worked, busy+who.busy.Hours(), append(rates, float64(len(done))/worked)
		}
		for i := range result.Hours {
			from := time.Duration(result.Hours[i].Hour) * time.Hour
			result.Hours[i].Couriers += max(0, min(who.shift.Off, from+time.Hour)-max(who.shift.On, from)).Hours()
		}
	}
	for i, hour := range result.Hours {
		result.Hours[i].ClickToDoor, result.Hours[i].Couriers = ratio(hour.ClickToDoor, float64(hour.Delivered)), rounded(hour.Couriers)
	}
	delivered := float64(result.Delivered)
	result.KmPerOrder, result.BundledShare = ratio(meters/1000, delivered), ratio(bundled, delivered)
	result.CourierHours, result.Utilisation = rounded(hours), ratio(busy, hours)
	if slices.Sort(rates); len(rates) > 0 {
		result.OrdersPerHour = [3]float64{rounded(rates[len(rates)/10]), rounded(rates[len(rates)/2]), rounded(rates[len(rates)*9/10])}
		result.Gini = gini(rates)
	}
}

func gini(sorted []float64) float64 {
	var sum, weighted float64
	for i, value := range sorted {
		sum, weighted = sum+value, weighted+float64(2*i+1-len(sorted))*value
	}
	return ratio(weighted, sum*float64(len(sorted)))
}

func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return rounded(part / whole)
}

func rounded(value float64) float64 { return math.Round(value*1000) / 1000 }
