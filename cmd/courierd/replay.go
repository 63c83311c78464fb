package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lab/replay"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/internal/trust"
)

// Beyond this, a vehicle's scaled speed limit is more than the settings allow.
const maxSpeed = 5000

type replayCommand struct {
	dayFlags
	Server string `default:"127.0.0.1:7420" placeholder:"HOST:PORT"`
	Token  string
	keyFlags
	TLS      bool    `name:"tls"`
	TLSCA    string  `name:"tls-ca" placeholder:"FILE"`
	Speed    float64 `default:"60"`
	Flaky    float64 `placeholder:"P"`
	Planner  string  `enum:",nearest,score,lookahead" default:"" placeholder:"NAME"`
	Mode     string  `enum:",offer,grab,assign" default:"" placeholder:"MODE"`
	Fleet    float64 `default:"1"`
	Settings string  `placeholder:"FILE"`
	outputFlags
}

func (c *replayCommand) Validate() error {
	switch {
	case !(c.Speed >= 0.1 && c.Speed <= maxSpeed):
		return fmt.Errorf("--speed must be from 0.1 to %d", maxSpeed)
	case !(c.Flaky >= 0 && c.Flaky <= 1):
		return errors.New("--flaky must be from 0 to 1")
	}
	return c.check(c.Fleet)
}

func (c *replayCommand) Run(ctx context.Context) error {
	config := replay.Config{Server: c.Server, Speed: c.Speed, Decline: c.Decline, Flaky: c.Flaky, Progress: os.Stderr}
	whole, err := c.read()
	if err != nil {
		return err
	}
	if config.Day, err = c.part(whole, c.Fleet); err != nil {
		return err
	}
	config.Kitchens, config.Seed = c.kitchens(), c.Seed
	config.From = config.Day.Orders[0].Placed
	if config.Settings, err = replay.ReadSettings(c.Settings); err != nil {
		return err
	}
	setPlanner(&config.Settings, c.Planner)
	if c.Mode != "" {
		first := &config.Settings.Ladder[0]
		first.Mode = settings.Mode("DISPATCH_MODE_" + strings.ToUpper(c.Mode))
		first.Urgent = false
	}
	if config.Client, err = c.clientConfig(); err != nil {
		return err
	}
	orders, shifts := len(config.Day.Orders), len(config.Day.Shifts)
	fmt.Fprintf(os.Stderr, "Replaying %d orders and %d shifts at speed %g.\n", orders, shifts, c.Speed)
	summary, err := replay.Run(ctx, config)
	if err != nil {
		return err
	}
	if err := c.printSummary(summary); err != nil || ctx.Err() == nil {
		return err
	}
	return errors.New("stopped before the day was over")
}

func (f outputFlags) printSummary(summary replay.Summary) error {
	err := f.print(summary)
	switch {
	case summary.Lost > 0:
		return fmt.Errorf("the server no longer has %d orders that it acknowledged", summary.Lost)
	case summary.ChangedAnswers > 0:
		return fmt.Errorf("%d repeated commands got another answer than the first", summary.ChangedAnswers)
	default:
		return err
	}
}

func (c *replayCommand) clientConfig() (client.Config, error) {
	config := client.Config{Token: strings.TrimSpace(c.Token)}
	if c.TLS || c.TLSCA != "" {
		var err error
		if config.TLS, err = trust.Config("--tls-ca", c.TLSCA); err != nil {
			return config, err
		}
	}
	if config.Token != "" {
		return config, nil
	}
	if _, err := os.Stat(c.keyPath()); err != nil {
		return config, fmt.Errorf("give an admin's --token, or the server's --data folder: %w", err)
	}
	key, _, err := token.LoadKey(c.keyPath())
	if err != nil {
		return config, err
	}
	config.Token, err = signFor(key, access.Admin, "replay", "")
	return config, err
}
