package main

import (
	"context"
	"fmt"

	"github.com/courierd/courierd/store"
)

type migrateCommand struct {
	dataFlags
	databaseFlags
	outputFlags
}

type migrateResult struct {
	Version int64 `json:"version"`
}

func (c *migrateCommand) Run(ctx context.Context) error {
	version, err := store.Migrate(ctx, store.Config{DataDir: c.Data, MySQL: c.MySQL, MySQLCA: c.MySQLCA})
	if err != nil {
		return err
	}
	return c.print(migrateResult{Version: version})
}

func (r migrateResult) String() string { return fmt.Sprintf("The schema is at version %d.", r.Version) }
