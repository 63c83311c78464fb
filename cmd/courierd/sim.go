package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/courierd/courierd/internal/lab/day"
	"github.com/courierd/courierd/internal/lab/replay"
	"github.com/courierd/courierd/internal/lab/sim"
	"github.com/courierd/courierd/internal/settings"
)

type simCommand struct {
	dayFlags
	Planner    []string  `enum:"nearest,score,lookahead" placeholder:"NAME"`
	Settings   []string  `placeholder:"FILE" sep:"none"`
	Fleet      []float64 `default:"1" placeholder:"F"`
	Reposition bool
	Paced      bool
	RideError  float64       `placeholder:"SHARE"`
	Knows      []string      `enum:"straight,learned,matrix" placeholder:"HOW"`
	DaysBefore int           `placeholder:"N"`
	Step       time.Duration `placeholder:"DURATION"`
	Solution   string        `placeholder:"DIR"`
	HTML       string        `name:"html" placeholder:"FILE"`
	outputFlags
}

func (c *simCommand) Validate() error {
	changesTimes := c.kitchens() != day.Kitchens{} || c.RideError > 0
	switch {
	case !(c.RideError >= 0 && c.RideError <= 1):
		return errors.New("--ride-error must be from 0 to 1")
	case c.DaysBefore < 0 || c.DaysBefore > 30:
		return errors.New("--days-before must be from 0 to 30")
	case c.Step != 0 && (c.Step < time.Second || c.Step > 10*time.Minute):
		return errors.New("--step must be from 1s to 10m")
	case c.Solution != "" && (len(c.Planner) > 1 || len(c.Settings) > 1 || len(c.Fleet) > 1):
		return errors.New("--solution is for one run, so give one planner, settings file and fleet")
	case c.Solution != "" && (changesTimes || len(c.Fleet) == 1 && c.Fleet[0] > 1):
		return errors.New("--solution is for the instance's own times and couriers; " +
			"leave out --ready-error, --kitchen-bias and --ride-error, and keep --fleet at most 1")
	}
	return c.check(c.Fleet...)
}

type trial struct {
	name   string
	config sim.Config
}

func (c *simCommand) Run(ctx context.Context) error {
	whole, err := c.read()
	if err != nil {
		return err
	}
	if c.Solution != "" && whole.Grubhub == nil {
		return fmt.Errorf("--solution is for a Grubhub instance, and %s is not one", c.Day)
	}
	if whole.Roads == nil && (len(c.Knows) > 0 || c.DaysBefore > 0) {
		return fmt.Errorf("--knows and --days-before are for a street instance, and %s is not one", c.Day)
	}
	trials, err := c.trials(whole)
	if err != nil {
		return err
	}
	// A run keeps little and makes much garbage, so this trades tens of megabytes for a third of its time.
	debug.SetGCPercent(400)
	comparison := sim.Comparison{Day: whole.Name}
	for _, t := range trials {
		bar := newProgressBar(t.name)
		t.config.OnProgress = bar.show
		result, err := sim.Run(ctx, t.config)
		bar.finish()
		if err != nil {
			return errors.New("stopped before the day was over")
		}
		if len(result.Refusals) > 0 {
			const note = "A server would refuse %d of the orders, so they are not played. The first is %s\n"
			fmt.Fprintf(os.Stderr, note, len(result.Refusals), result.Refusals[0])
		}
		result.Name = t.name
		comparison.Runs = append(comparison.Runs, result)
	}
	err = c.print(comparison)
	if c.Solution != "" {
		err = errors.Join(err, comparison.Runs[0].WriteSolution(c.Solution))
	}
	if c.HTML != "" {
		page, pageErr := comparison.Page()
		err = errors.Join(err, pageErr, os.WriteFile(c.HTML, page, 0o644))
	}
	return err
}

// trials returns every combination of the settings, planners and fleets.
func (c *simCommand) trials(whole day.Day) (trials []trial, err error) {
	orDefault := func(given []string) []string {
		if len(given) == 0 {
			return []string{""}
		}
		return given
	}
	for _, file := range orDefault(c.Settings) {
		read, err := replay.ReadSettings(file)
		if err != nil {
			return nil, err
		}
		for _, override := range read.Overrides.Rules {
			if override.ZoneID != "" {
				fmt.Fprintf(os.Stderr, "A day has no zones, so the override %q does not apply.\n", override.Name)
			}
		}
		read.Lookahead.Reposition = read.Lookahead.Reposition || c.Reposition
		for _, planner := range orDefault(c.Planner) {
			setPlanner(&read, planner)
			for _, fleet := range c.Fleet {
				part, err := c.part(whole, fleet)
				if err != nil {
					return nil, err
				}
				name := read.Planner.Name()
				if len(c.Settings) > 1 {
					name = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) + ", " + name
				}
				if fleet != 1 || len(c.Fleet) > 1 {
					name += fmt.Sprintf(", fleet %g", fleet)
				}
				for _, knows := range orDefault(c.Knows) {
					played := trial{name, c.config(part, fleet, read, sim.Knowledge(knows))}
					if knows != "" {
						played.name += ", " + knows
					}
					trials = append(trials, played)
				}
			}
		}
	}
	return trials, nil
}

func (c *simCommand) config(part day.Day, fleet float64, s settings.Settings, knows sim.Knowledge) sim.Config {
	config := sim.Config{
		Day:       part,
		Settings:  s,
		Step:      c.Step,
		Decline:   c.Decline,
		Kitchens:  c.kitchens(),
		RideError: c.RideError,
		Knows:     knows,
		Paced:     c.Paced,
		Seed:      c.Seed,
	}
	for i := range uint64(c.DaysBefore) {
		// Seeds from the far end are not those of any day that is measured.
		config.DaysBefore = append(config.DaysBefore, part.Roads.Day(^c.Seed-i).WithFleet(fleet))
	}
	return config
}

func setPlanner(s *settings.Settings, name string) {
	if name != "" {
		s.Planner = settings.Planner("PLANNER_" + strings.ToUpper(name))
	}
}
