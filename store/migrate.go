package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

//go:embed migrations
var migrations embed.FS

const versionTable = "schema_versions"

// migrate applies the missing migrations. The caller keeps other nodes out.
func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect) error {
	provider, err := newProvider(db, dialect)
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("reading the schema's version: %w", err)
	}
	if stored > known {
		return tooNew(stored, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrating: %w", err)
	}
	return nil
}

// requireCurrent reads the version itself, since goose would create its table.
func requireCurrent(ctx context.Context, db *sql.DB, dialect goose.Dialect) error {
	provider, err := newProvider(db, dialect)
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	known := sources[len(sources)-1].Version
	var stored int64
	if err := db.QueryRowContext(ctx, "SELECT MAX(version_id) FROM "+versionTable).Scan(&stored); err != nil {
		return fmt.Errorf("this is not a courierd database: %w", err)
	}
	switch {
	case stored > known:
		return tooNew(stored, known)
	case stored < known:
		return fmt.Errorf("the schema is at version %d, not %d; run this version's serve once to migrate it", stored, known)
	}
	return nil
}

func tooNew(stored, known int64) error {
	return fmt.Errorf("the schema is at version %d, and this courierd knows only up to %d; upgrade courierd", stored, known)
}

func newProvider(db *sql.DB, dialect goose.Dialect) (*goose.Provider, error) {
	folder := "migrations/sqlite"
	if dialect == goose.DialectMySQL {
		folder = "migrations/mysql"
	}
	files, err := fs.Sub(migrations, folder)
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(dialect, db, files, goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
}
