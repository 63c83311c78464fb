package sim

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
)

// WriteSolution writes the three files of a solution to a Grubhub instance.
func (result *Result) WriteSolution(folder string) error {
	r := result.run
	assignments, moves := r.tripsAndMoves()
	orders := []string{"order placement_time ready_time pickup_time dropoff_time courier"}
	for _, j := range r.orders {
		if d := j.draft; d.State == order.Delivered {
			times := minutes(d.CreateTime, j.ready, d.PickupTime, d.FinishTime)
			orders = append(orders, fmt.Sprintf("%s %s %s", j.given.ID, times, r.byID[d.CourierID].shift.CourierID))
		}
	}
	write := func(name string, lines []string) error {
		path := filepath.Join(folder, "solution_info_"+name+".txt")
		return os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644)
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	return errors.Join(write("assignments", assignments), write("orders", orders), write("couriers", moves))
}

func (r *run) tripsAndMoves() (assignments, moves []string) {
	restaurants := make(map[geo.Point]string)
	for _, j := range r.orders {
		restaurants[j.given.Pickup] = j.given.Restaurant
	}
	assignments = []string{"assignment_time pickup_time courier orders"}
	moves = []string{"courier departure_time origin destination"}
	for _, c := range r.couriers {
		var trips [][]*job
		place := "0"
		for _, ride := range c.rides {
			next := restaurants[ride.to]
			if ride.stop.Kind == courier.Pickup {
				trips = append(trips, nil)
			} else if j := r.jobs[ride.stop.OrderID]; j != nil {
				next = j.given.ID
				trips[len(trips)-1] = append(trips[len(trips)-1], j)
			}
			moves = append(moves, fmt.Sprintf("%s %s %s %s", c.shift.CourierID, minutes(ride.leave), place, next))
			place = next
		}
		for _, trip := range slices.DeleteFunc(trips, func(trip []*job) bool { return len(trip) == 0 }) {
			last := slices.MaxFunc(trip, byAssignTime).draft
			line := minutes(last.AssignTime, last.PickupTime) + " " + c.shift.CourierID
			for _, j := range trip {
				line += " " + j.given.ID
			}
			assignments = append(assignments, line)
		}
	}
	return assignments, moves
}

func byAssignTime(a, b *job) int { return a.draft.AssignTime.Compare(b.draft.AssignTime) }

// minutes writes times as minutes from midnight, with spaces between them.
func minutes(times ...time.Time) (text string) {
	for _, at := range times {
		text += fmt.Sprint(" ", at.Sub(midnight).Minutes())
	}
	return text[1:]
}
