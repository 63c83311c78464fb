package dialect

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"

	"github.com/courierd/courierd/store/migrations"
)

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

// Version returns that of the stored schema.
func (db *Database) Version(ctx context.Context) (int64, error) {
	return storedVersion(ctx, db.Readers)
}

// storedVersion reads it without goose, which would create its table.
func storedVersion(ctx context.Context, db *sql.DB) (version int64, err error) {
	err = db.QueryRowContext(ctx, "SELECT COALESCE(MAX(version_id), 0) FROM "+versionTable).Scan(&version)
	return version, err
}

func knownVersion(db *sql.DB, dialect goose.Dialect) (int64, error) {
	provider, err := newProvider(db, dialect)
	if err != nil {
		return 0, err
	}
	sources := provider.ListSources()
	return sources[len(sources)-1].Version, nil
}

func requireCurrent(ctx context.Context, db *sql.DB, dialect goose.Dialect) error {
	known, err := knownVersion(db, dialect)
	if err != nil {
		return err
	}
	stored, err := storedVersion(ctx, db)
	if err != nil {
		return fmt.Errorf("this is not a courierd database: %w", err)
	}
	switch {
	case stored > known:
		return tooNew(stored, known)
	case stored < known:
		const tooOld = "the schema is at version %d, not %d; run this version's courierd migrate"
		return fmt.Errorf(tooOld, stored, known)
	}
	return nil
}

func tooNew(stored, known int64) error {
	const message = "the schema is at version %d, and this courierd knows only up to %d; upgrade courierd"
	return fmt.Errorf(message, stored, known)
}

func newProvider(db *sql.DB, dialect goose.Dialect) (*goose.Provider, error) {
	folder := "sqlite"
	if dialect == goose.DialectMySQL {
		folder = "mysql"
	}
	files, err := fs.Sub(migrations.Files, folder)
	if err != nil {
		return nil, err
	}
	options := []goose.ProviderOption{goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true)}
	return goose.NewProvider(dialect, db, files, options...)
}
