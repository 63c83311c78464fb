package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/lab/day"
	"github.com/courierd/courierd/internal/table"
)

type dayFlags struct {
	Day     string  `arg:""`
	From    string  `placeholder:"HH:MM"`
	To      string  `placeholder:"HH:MM"`
	Decline float64 `placeholder:"P"`

	ReadyError  time.Duration `placeholder:"DURATION"`
	KitchenBias time.Duration `placeholder:"DURATION"`
	Seed        uint64        `placeholder:"N"`
}

func (f dayFlags) kitchens() day.Kitchens {
	return day.Kitchens{Error: f.ReadyError, Bias: f.KitchenBias}
}

func (f dayFlags) check(fleets ...float64) error {
	switch {
	case !(f.Decline >= 0 && f.Decline <= 1):
		return errors.New("--decline must be from 0 to 1")
	case f.ReadyError < 0 || f.ReadyError > time.Hour:
		return errors.New("--ready-error must be from 0 to 1h")
	case f.KitchenBias < 0 || f.KitchenBias > time.Hour:
		return errors.New("--kitchen-bias must be from 0 to 1h")
	case slices.ContainsFunc(fleets, func(share float64) bool { return !(share > 0 && share <= maxFleet) }):
		return fmt.Errorf("--fleet must be above 0 and at most %d", maxFleet)
	}
	return nil
}

const maxFleet = 10

func (f dayFlags) read() (day.Day, error) {
	whole, err := day.Read(f.Day)
	if whole.Roads != nil {
		name := whole.Name
		whole = whole.Roads.Day(f.Seed)
		whole.Name = name
	}
	for _, note := range whole.Oddities() {
		fmt.Fprintln(os.Stderr, note)
	}
	return whole, err
}

// part returns what is to be played of the day, with a share of its fleet.
func (f dayFlags) part(whole day.Day, fleet float64) (day.Day, error) {
	from, fromErr := timeFlag("--from", f.From, 0)
	to, toErr := timeFlag("--to", f.To, math.MaxInt64)
	if err := errors.Join(fromErr, toErr); err != nil {
		return day.Day{}, err
	}
	if to <= from {
		return day.Day{}, errors.New("--to must be later than --from; the day ends at 24:00")
	}
	part := whole.WithFleet(fleet).Between(from, to)
	if len(part.Orders) == 0 {
		return day.Day{}, fmt.Errorf("%s has %d orders, and none in the time to play", f.Day, len(whole.Orders))
	}
	// Nothing is learnt by waiting for the first order.
	return part.Between(part.Orders[0].Placed, to), nil
}

func timeFlag(name, given string, fallback time.Duration) (time.Duration, error) {
	if given == "" {
		return fallback, nil
	}
	at, err := table.ParseTimeOfDay(given)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	return at, nil
}
