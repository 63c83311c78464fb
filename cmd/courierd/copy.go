package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/courierd/courierd/store"
)

type copyCommand struct {
	dataFlags
	ToMySQL string `name:"to-mysql" required:"" placeholder:"DSN"`
	MySQLCA string `name:"mysql-ca" placeholder:"FILE"`
	outputFlags
}

type copyResult struct {
	Orders int `json:"orders"`
	Rows   int `json:"rows"`
	// Written is less than Rows if an earlier run had copied some.
	Written int `json:"written"`
	// Violations are those that the audit finds in both databases.
	Violations int `json:"violations"`
	// Tables holds the number of rows in each, which is the same in both.
	Tables map[string]int `json:"tables"`
}

// adviceForCopy rewords the store's advice, which is for the flags of serve. The first pair that fits is used.
var adviceForCopy = strings.NewReplacer(
	"--mysql-ca", "--mysql-ca",
	"--data or --mysql", "--data",
	"--mysql", "--to-mysql",
	"stop it, or give this one another --data folder", "stop it first",
)

func (c *copyCommand) Validate() error {
	if err := store.CheckDSN(c.ToMySQL); err != nil {
		return fmt.Errorf("--to-mysql should read user:password@tcp(host:3306)/courierd, but %w", err)
	}
	if store.DatabaseName(c.ToMySQL) == "" {
		return errors.New("--to-mysql names no database; it should read user:password@tcp(host:3306)/courierd")
	}
	return nil
}

func (c *copyCommand) Run(ctx context.Context) error {
	config := store.Config{DataDir: c.Data, MySQL: c.ToMySQL, MySQLCA: c.MySQLCA}
	copied, err := store.Copy(ctx, config, func(table store.CopiedTable) {
		if table.Source > 0 {
			const counts = "%s: %d rows in the folder, %d in the copy\n"
			fmt.Fprintf(os.Stderr, counts, table.Name, table.Source, table.Target)
		}
	})
	if err != nil && ctx.Err() != nil {
		return errors.New("the copy was stopped; run the same command to finish it")
	}
	if err != nil {
		return errors.New(adviceForCopy.Replace(err.Error()))
	}
	result := copyResult{Orders: copied.Audit.Orders, Violations: len(copied.Audit.Violations)}
	result.Tables = make(map[string]int)
	for _, table := range copied.Tables {
		result.Tables[table.Name] = table.Target
		result.Rows += table.Target
		result.Written += table.Written
	}
	return c.print(result)
}

func (r copyResult) String() string {
	const text = "Both databases hold the same %d rows. The audit finds %d orders and %d violations in each.\n" +
		"Serve the copy with --mysql. Keep the same --data, which has the signing key and the files."
	return fmt.Sprintf(text, r.Rows, r.Orders, r.Violations)
}
