package dialect

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"

	"github.com/courierd/courierd/store/internal/vitess"
)

// This is the table that goose makes, so that a MySQL can become the global keyspace as it is.
const createVersionTable = "CREATE TABLE IF NOT EXISTS " + versionTable + " (" +
	"id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY, version_id BIGINT NOT NULL, " +
	"is_applied BOOLEAN NOT NULL, tstamp TIMESTAMP NULL DEFAULT CURRENT_TIMESTAMP)"

// prepareVitess migrates only when it is asked to. With many nodes and shards, that is one job before they start.
func prepareVitess(ctx context.Context, dsn *mysql.Config, config Config, keyspaces vitess.Keyspaces) error {
	if config.Replica != "" {
		return errors.New("--mysql-replica cannot be used with Vitess, where reports read each shard's primary")
	}
	return withMySQL(dsn, keyspaces.Global, func(db *sql.DB) error {
		if !config.MigratesVitess {
			return requireMigrated(ctx, db)
		}
		return whileLocked(ctx, db, keyspaces.Cities, func() error { return migrateVitess(ctx, db, keyspaces) })
	})
}

// migrateVitess takes connections to the global keyspace. The caller keeps others out.
func migrateVitess(ctx context.Context, db *sql.DB, keyspaces vitess.Keyspaces) error {
	known, err := knownVersion(db, goose.DialectMySQL)
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, createVersionTable); err != nil {
		return err
	}
	stored, err := storedVersion(ctx, db)
	if err != nil {
		return fmt.Errorf("reading the schema's version: %w", err)
	}
	if stored > known {
		return tooNew(stored, known)
	}
	if err := vitess.Migrate(ctx, db, keyspaces, stored); err != nil {
		return err
	}
	// Versions come last, so that no node starts before the VSchema is whole.
	const record = "INSERT INTO " + versionTable + " (version_id, is_applied) VALUES (?, TRUE)"
	for version := stored + 1; version <= known; version++ {
		if _, err := db.ExecContext(ctx, record, version); err != nil {
			return err
		}
	}
	return nil
}

// requireMigrated is requireCurrent for Vitess, where no node migrates as it starts.
func requireMigrated(ctx context.Context, db *sql.DB) error {
	err := requireCurrent(ctx, db, goose.DialectMySQL)
	if err == nil {
		_, err = vitess.Column[string](db.QueryContext(ctx, "SELECT id FROM "+vitess.Directory+" LIMIT 1"))
	}
	if mysqlNumber(err) == mysqlUnknownTable {
		return errors.New("this Vitess has not been set up; run courierd migrate with the same --mysql")
	}
	return err
}
