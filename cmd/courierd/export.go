package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/courierd/courierd/internal/lab/recorded"
	"github.com/courierd/courierd/internal/report"
	"github.com/courierd/courierd/store"
)

type exportCommand struct {
	Folder string `arg:""`
	City   string `required:"" placeholder:"ID"`
	Date   string `default:"yesterday" placeholder:"DATE"`
	dataFlags
	databaseFlags
	outputFlags
}

type exportResult struct {
	Date   string `json:"date"`
	Orders int    `json:"orders"`
	Shifts int    `json:"shifts"`
	recorded.LeftOut
}

func (c *exportCommand) Run(ctx context.Context) (err error) {
	if held, _ := os.ReadDir(c.Folder); len(held) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", c.Folder)
	}
	db, err := store.Open(ctx, store.Config{DataDir: c.Data, MySQL: c.MySQL, MySQLCA: c.MySQLCA, ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	city, err := db.Shard(c.City).City(ctx)
	if err != nil {
		return err
	}
	now := time.Now().In(city.TimeZone)
	if daysBack, relative := map[string]int{"today": 0, "yesterday": 1}[c.Date]; relative {
		c.Date = now.AddDate(0, 0, -daysBack).Format(time.DateOnly)
	}
	period, err := report.NewPeriod("", c.Date, "", now)
	if err != nil {
		return fmt.Errorf("--date: %.40q is not yesterday, today or a date such as 2026-12-31", c.Date)
	}
	d, leftOut, err := recorded.Day(ctx, db.Shard(city.ID).Reports(), period[0])
	if err != nil {
		return err
	}
	if len(d.Orders) == 0 {
		return fmt.Errorf("city %s has no order to export on %s; choose another --date", city.ID, c.Date)
	}
	current, err := json.MarshalIndent(city.Settings, "", "  ")
	if err := errors.Join(err, os.MkdirAll(c.Folder, 0o700)); err != nil {
		return err
	}
	if err := d.Write(c.Folder, period[0].Start.In(city.TimeZone)); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(c.Folder, "settings.json"), append(current, '\n'), 0o600); err != nil {
		return err
	}
	return c.print(exportResult{Date: period[0].Date, Orders: len(d.Orders), Shifts: len(d.Shifts), LeftOut: leftOut})
}

func (r exportResult) String() string {
	const leftOut = "Left out: %d orders that were never dispatched, were called off by their sender " +
		"or were for a later day, and %d shifts with no position."
	wrote := fmt.Sprintf("Wrote %d orders and %d shifts of %s.\n", r.Orders, r.Shifts, r.Date)
	return wrote + fmt.Sprintf(leftOut, r.LeftOut.Orders, r.LeftOut.Shifts)
}
