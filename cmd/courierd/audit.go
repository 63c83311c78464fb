package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/courierd/courierd/internal/audit"
	"github.com/courierd/courierd/internal/report"
	"github.com/courierd/courierd/server"
	"github.com/courierd/courierd/store"
)

type auditCommand struct {
	dataFlags
	databaseFlags
	outputFlags
	S3 string `name:"s3" env:"COURIERD_S3" placeholder:"URL"`

	City      string `placeholder:"ID"`
	Month     string `placeholder:"YYYY-MM" xor:"start,end"`
	StartDate string `placeholder:"DATE" xor:"start"`
	EndDate   string `placeholder:"DATE" xor:"end"`
}

func (c *auditCommand) Validate() error {
	if _, err := report.NewPeriod(c.Month, c.StartDate, c.EndDate, time.Now()); err != nil {
		// A period names its fields as the API does.
		asFlags := strings.NewReplacer("month:", "--month:", "start_date", "--start-date", "end_date", "--end-date")
		return errors.New(asFlags.Replace(err.Error()))
	}
	return nil
}

type auditResult struct {
	Orders     int               `json:"orders"`
	Violations int               `json:"violations"`
	Details    []audit.Violation `json:"details"`
	// FilesChecked is false for a period, or if the flags do not say where the files are.
	FilesChecked bool `json:"files_checked"`
}

func (c *auditCommand) Run(ctx context.Context) error {
	db, err := store.Open(ctx, store.Config{DataDir: c.Data, MySQL: c.MySQL, MySQLCA: c.MySQLCA, ReadOnly: true})
	if err != nil {
		return err
	}
	scope := store.AuditScope{CityID: c.City, Month: c.Month, StartDate: c.StartDate, EndDate: c.EndDate}
	found, err := db.AuditPart(ctx, scope)
	files := server.FileLocation{DataDir: c.Data, S3: c.S3, OnMySQL: c.MySQL != ""}
	checksFiles := files.Known() && !scope.HasPeriod()
	if err == nil && checksFiles {
		var ofFiles []audit.Violation
		ofFiles, err = server.AuditFiles(ctx, db, files, c.City)
		found.Violations = append(found.Violations, ofFiles...)
	}
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	result := auditResult{
		Orders:     found.Orders,
		Violations: len(found.Violations),
		// With none, the JSON has an empty list and not null.
		Details:      append([]audit.Violation{}, found.Violations...),
		FilesChecked: checksFiles,
	}
	if c.City != "" {
		fmt.Fprintf(os.Stderr, "Only the city %s was checked.\n", c.City)
	}
	switch {
	case scope.HasPeriod():
		fmt.Fprintln(os.Stderr, "Only that period's orders were checked: no files, cash, invoices or pay runs.")
	case !checksFiles:
		fmt.Fprintln(os.Stderr, "Files were not checked. Give the server's --s3, or the --data that holds them.")
	}
	if err := c.print(result); err != nil || result.Violations == 0 {
		return err
	}
	return errors.New("the stored data breaks a guarantee")
}

func (r auditResult) String() string {
	var lines []string
	for _, v := range r.Details {
		lines = append(lines, fmt.Sprintf("%s  city %s, %s: %s", v.Kind, v.City, v.Subject, v.Detail))
	}
	return strings.Join(append(lines, fmt.Sprintf("%d orders checked, %d violations", r.Orders, r.Violations)), "\n")
}
