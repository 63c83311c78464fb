package replay

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/lists"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const (
	progressEvery = 5 * time.Second
	refusalsShown = 5
)

// Summary accounts for every order sent, from what the server has stored:
// Orders = Delivered + Unfinished + Cancelled + Returned + Failed + Refused + Lost.
type Summary struct {
	City       string `json:"city"`
	Orders     int    `json:"orders"`
	Delivered  int    `json:"delivered"`
	Unfinished int    `json:"unfinished"`
	Cancelled  int    `json:"cancelled"`
	Returned   int    `json:"returned"`
	Failed     int    `json:"failed"`
	Refused    int    `json:"refused"`
	// Lost counts the orders that the server acknowledged and no longer has.
	Lost              int            `json:"lost"`
	UnfinishedByState map[string]int `json:"unfinished_by_state"`
	// InQueue counts the unfinished orders that are in the dispatchers' queue.
	InQueue int `json:"in_queue"`
	// Rungs counts, for each rung of the ladder, the orders that reached it.
	Rungs []int `json:"rungs"`
	// Redispatched counts the orders that came back from a courier.
	Redispatched int `json:"redispatched"`
	DroppedLinks int `json:"dropped_links"`
	// ChangedAnswers counts the repeats of a command that got another answer than the first.
	ChangedAnswers int       `json:"changed_answers"`
	Refusals       []Refused `json:"refusals"`
	Shifts         int       `json:"shifts"`
	// These three are of the delivered orders, in the day's time.
	ClickToDoorMinutes float64 `json:"click_to_door_minutes"`
	ReadyToDoorMinutes float64 `json:"ready_to_door_minutes"`
	OnTimeShare        float64 `json:"on_time_share"`
	// Hours says how good the server's quotes were, on a day with real streets or late kitchens.
	Hours []Hour `json:"hours,omitempty"`
	// Seconds is how long the day really took.
	Seconds float64 `json:"seconds"`
}

// Refused is an order that the server would not take.
type Refused struct {
	Order   string `json:"order"`
	Message string `json:"message"`
}

func (r *run) summarize(ctx context.Context) (Summary, error) {
	patience := outagePatience
	if ctx.Err() != nil {
		// Whoever stopped the replay is waiting for it.
		ctx, patience = context.WithoutCancel(ctx), 0
	}
	s := Summary{
		City:              r.city,
		Orders:            len(r.placed) + len(r.refused),
		Refused:           len(r.refused),
		Lost:              len(r.placed),
		UnfinishedByState: make(map[string]int),
		Refusals:          append([]Refused{}, r.refused...),
		Shifts:            len(r.Day.Shifts),
		Rungs:             make([]int, len(r.Settings.Ladder)),
		DroppedLinks:      int(r.drops.Load()),
		ChangedAnswers:    int(r.changedAnswers.Load()),
		Seconds:           rounded(time.Since(r.clock.startTime).Seconds(), 1),
	}
	var minutes, fromReady, onTime float64
	byHour := make(map[int]experience.Errors)
	request := &pb.ListOrdersRequest{City: r.city, PageSize: 1000}
	for {
		page, err := call(ctx, patience, r.admin().Orders.ListOrders, request)
		if err != nil {
			return Summary{}, failed("listing orders for the summary", err)
		}
		for _, stored := range page.GetOrders() {
			sent, ours := r.placed[stored.GetId()]
			if !ours {
				continue
			}
			s.count(stored)
			if stored.GetState() == pb.OrderState_ORDER_STATE_DELIVERED {
				// Both times are the server's, whose clock may differ from this one.
				took := r.clock.inDay(stored.GetFinishTime().AsTime().Sub(stored.GetCreateTime().AsTime()))
				fromReady += (took - (sent.Ready + sent.Late - sent.Placed)).Minutes()
				r.addError(byHour, stored)
				minutes += took.Minutes()
				if took <= sent.Promised-sent.Placed {
					onTime++
				}
			}
		}
		request.PageToken = page.GetNextPageToken()
		if request.GetPageToken() == "" {
			break
		}
	}
	s.Hours = hoursOf(byHour)
	if delivered := float64(s.Delivered); delivered > 0 {
		s.ClickToDoorMinutes, s.OnTimeShare = rounded(minutes/delivered, 1), rounded(onTime/delivered, 3)
		s.ReadyToDoorMinutes = rounded(fromReady/delivered, 1)
	}
	return s, nil
}

func (s *Summary) count(stored *pb.Order) {
	s.Lost--
	for rung := range min(int(stored.GetHighestRung()), len(s.Rungs)) {
		s.Rungs[rung]++
	}
	if stored.GetAttempt() > 1 {
		s.Redispatched++
	}
	switch state := stored.GetState(); state {
	case pb.OrderState_ORDER_STATE_DELIVERED:
		s.Delivered++
	case pb.OrderState_ORDER_STATE_CANCELLED:
		s.Cancelled++
	case pb.OrderState_ORDER_STATE_RETURNED:
		s.Returned++
	case pb.OrderState_ORDER_STATE_FAILED:
		s.Failed++
	default:
		s.Unfinished++
		if len(stored.GetAttention()) > 0 {
			s.InQueue++
		}
		s.UnfinishedByState[strings.TrimPrefix(state.String(), "ORDER_STATE_")]++
	}
}

func rounded(value float64, decimals int) float64 {
	return math.Round(value*math.Pow10(decimals)) / math.Pow10(decimals)
}

// String is the summary for people.
func (s Summary) String() string {
	deliveredPercent := 100 * float64(s.Delivered) / float64(max(s.Orders, 1))
	lines := []string{
		fmt.Sprintf("City %s: %d orders and %d shifts in %.0f s", s.City, s.Orders, s.Shifts, s.Seconds),
		fmt.Sprintf("  delivered   %d (%.2f%%), %.1f min from click to door, %.1f from ready, %.1f%% on time",
			s.Delivered, deliveredPercent, s.ClickToDoorMinutes, s.ReadyToDoorMinutes, 100*s.OnTimeShare),
		fmt.Sprintf("  unfinished  %d, of which %d in the dispatchers' queue", s.Unfinished, s.InQueue),
	}
	for _, state := range slices.Sorted(maps.Keys(s.UnfinishedByState)) {
		lines = append(lines, fmt.Sprintf("    %d %s", s.UnfinishedByState[state], state))
	}
	lines = append(lines, fmt.Sprintf("  cancelled   %d", s.Cancelled), fmt.Sprintf("  returned    %d", s.Returned),
		fmt.Sprintf("  failed      %d", s.Failed), fmt.Sprintf("  refused     %d", s.Refused))
	for _, refused := range s.Refusals[:min(len(s.Refusals), refusalsShown)] {
		lines = append(lines, fmt.Sprintf("    order %q: %s", refused.Order, refused.Message))
	}
	lines = append(lines, fmt.Sprintf("  lost        %d", s.Lost),
		fmt.Sprintf("Orders that reached each rung: %v; %d were dispatched again", s.Rungs, s.Redispatched))
	if len(s.Hours) > 1 {
		lines = append(lines, "Quotes by hour: their mean error, and the orders that came by the end of their range")
		lines = append(lines, lists.Map(s.Hours, Hour.String)...)
	}
	if s.DroppedLinks > 0 {
		lines = append(lines, fmt.Sprintf("Links dropped %d times; %d repeated commands got another answer",
			s.DroppedLinks, s.ChangedAnswers))
	}
	return strings.Join(lines, "\n")
}

func (r *run) showProgress(ctx context.Context) {
	for sleep(ctx, progressEvery) == nil {
		r.mu.Lock()
		placed := len(r.placed)
		r.mu.Unlock()
		timeOfDay := time.Time{}.Add(r.clock.now()).Format("15:04")
		r.printf("%s  %d placed, %d under way, %d delivered, %d couriers on shift",
			timeOfDay, placed, r.jobsHeld.Load(), r.delivered.Load(), r.onShift.Load())
	}
}

func (r *run) printf(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, _ = fmt.Fprintf(r.Progress, format+"\n", args...) // Progress that cannot be shown stops nothing.
}
