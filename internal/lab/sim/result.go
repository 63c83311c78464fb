package sim

import (
	"math"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/lists"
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
	// AllOrders and AllOrdersP90 count one as waiting until an hour after the last order or shift.
	AllOrders    float64 `json:"-"`
	AllOrdersP90 float64 `json:"-"`
	ReadyToDoor  float64 `json:"ready_to_door_minutes"`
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

	// QuoteError is how far orders came from what a quote would have said. QuotesMet is the share that came
	// by the end of its range, which was QuoteRange long. TrackingMet is the same for a look at any later time.
	QuoteError  float64 `json:"quote_error_minutes"`
	QuoteRange  float64 `json:"quote_range_minutes"`
	QuotesMet   float64 `json:"quotes_met_share"`
	TrackingMet float64 `json:"tracking_met_share"`

	// PacedFixShare is how many fixes paced phones sent, against one a second. PacedViewShare is the share
	// of the time in which the server had them within 50 m of the truth.
	PacedFixShare  float64 `json:"paced_fix_share,omitzero"`
	PacedViewShare float64 `json:"paced_within_50m_share,omitzero"`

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
		Planner:  r.Settings.Planner.Name(),
		Orders:   len(r.orders) + len(refused),
		Refused:  len(refused),
		Refusals: refused,
		Shifts:   len(r.Day.Shifts),
		Hours:    []Hour{},
		run:      r,
	}
	var fromReady, late report.Durations
	deliveredBy := make(map[string][]*order.Draft)
	for _, j := range r.orders {
		d, hour := j.draft, result.hour(j.given.Placed)
		hour.Orders++
		if d.State != order.Delivered {
			continue
		}
		wait := d.FinishTime.Sub(d.CreateTime)
		hour.Delivered++
		hour.ClickToDoor += wait.Minutes()
		result.waits = append(result.waits, wait)
		fromReady = append(fromReady, d.FinishTime.Sub(j.ready))
		deliveredBy[d.CourierID] = append(deliveredBy[d.CourierID], d)
		if d.FinishTime.After(d.PromisedTime) {
			late = append(late, d.FinishTime.Sub(d.PromisedTime))
		}
	}
	meanMinutes := result.waits.MeanSeconds() / 60
	result.Delivered = len(result.waits)
	result.Unfinished = len(r.orders) - result.Delivered
	result.ClickToDoor = rounded(meanMinutes)
	result.ClickToDoorP90 = rounded(result.waits.PercentileSeconds(90) / 60)
	result.ReadyToDoor = rounded(fromReady.MeanSeconds() / 60)
	result.Lateness = rounded(late.MeanSeconds() / 60)
	result.OnTimeShare = ratio(float64(result.Delivered-len(late)), float64(len(r.orders)))
	if rules := r.Day.Grubhub; rules != nil {
		allMinutes := meanMinutes*float64(result.Delivered) + rules.Limit.Minutes()*float64(result.Unfinished)
		result.ClickToDoorAll = ratio(allMinutes, float64(result.Orders))
	}
	if r.Paced {
		seconds := float64(max(1, r.phones.seconds))
		result.PacedFixShare = float64(r.phones.fixes) / seconds
		result.PacedViewShare = float64(r.phones.goodSeconds) / seconds
	}
	r.addEstimates(result)
	r.addAllOrders(result)
	r.addFleet(result, start, deliveredBy)
	return result
}

func (r *run) addEstimates(result *Result) {
	var quotes, tracking experience.Errors
	for _, t := range r.timings {
		quotes.Add(t.Estimates[experience.Quoted])
		for _, later := range t.Estimates[experience.Waiting:] {
			tracking.Add(later)
		}
	}
	result.QuoteError = ratio(quotes.Absolute/60, float64(quotes.Count))
	result.QuoteRange = ratio(quotes.Width/60, float64(quotes.Count))
	result.QuotesMet = ratio(float64(quotes.InTime), float64(quotes.Count))
	result.TrackingMet = ratio(float64(tracking.InTime), float64(tracking.Count))
}

// addAllOrders keeps a setting from looking quick by leaving its slowest orders undelivered.
func (r *run) addAllOrders(result *Result) {
	var end time.Duration
	for _, shift := range r.Day.Shifts {
		end = max(end, shift.Off)
	}
	for _, given := range r.Day.Orders {
		end = max(end, given.Ready)
	}
	waits := slices.Clone(result.waits)
	for _, j := range r.orders {
		if j.draft.State != order.Delivered {
			waits = append(waits, end+time.Hour-j.given.Placed)
		}
	}
	result.AllOrders = rounded(waits.MeanSeconds() / 60)
	result.AllOrdersP90 = rounded(waits.PercentileSeconds(90) / 60)
}

// hour returns the row for a time of placement. It must be given those times in order.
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
func (r *run) addFleet(result *Result, start time.Time, deliveredBy map[string][]*order.Draft) {
	var meters, hours, busyHours, bundled float64
	var rates []float64
	for _, c := range r.couriers {
		for _, ride := range c.rides {
			meters += ride.meters
		}
		delivered := deliveredBy[c.record.ID]
		on, off := lists.Latest(start, midnight.Add(c.shift.On)), c.record.ShiftEnd
		for _, d := range delivered {
			off = lists.Latest(off, d.FinishTime)
			if carriedWithAnother(d, delivered) {
				bundled++
			}
		}
		if worked := min(off.Sub(on), r.now.Sub(on)).Hours(); worked > 0 {
			hours += worked
			busyHours += c.busy.Hours()
			rates = append(rates, float64(len(delivered))/worked)
		}
		for i := range result.Hours {
			from := time.Duration(result.Hours[i].Hour) * time.Hour
			result.Hours[i].Couriers += max(0, min(c.shift.Off, from+time.Hour)-max(c.shift.On, from)).Hours()
		}
	}
	for i, hour := range result.Hours {
		result.Hours[i].ClickToDoor = ratio(hour.ClickToDoor, float64(hour.Delivered))
		result.Hours[i].Couriers = rounded(hour.Couriers)
	}
	result.KmPerOrder = ratio(meters/1000, float64(result.Delivered))
	result.BundledShare = ratio(bundled, float64(result.Delivered))
	result.CourierHours = rounded(hours)
	result.Utilisation = ratio(busyHours, hours)
	if len(rates) > 0 {
		slices.Sort(rates)
		decile := func(n int) float64 { return rounded(rates[len(rates)*n/10]) }
		result.OrdersPerHour = [3]float64{decile(1), decile(5), decile(9)}
		result.Gini = gini(rates)
	}
}

func carriedWithAnother(d *order.Draft, sameCourier []*order.Draft) bool {
	return slices.ContainsFunc(sameCourier, func(other *order.Draft) bool {
		return other != d && other.PickupTime.Before(d.FinishTime) && d.PickupTime.Before(other.FinishTime)
	})
}

func gini(sorted []float64) float64 {
	var sum, weighted float64
	for i, value := range sorted {
		sum += value
		weighted += float64(2*i+1-len(sorted)) * value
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
