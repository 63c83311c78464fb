package global

import (
	"context"
	"errors"

	"github.com/courierd/courierd/store/internal/dialect"
)

// prunesByDefault is a row of the table installation. A database that an older courierd gave cities has none.
const prunesByDefault = "PRUNES_BY_DEFAULT"

// noteIfNew gives a database that has no city yet the defaults of a new installation.
func (r *Rows) noteIfNew(ctx context.Context) error {
	some, err := r.CityIDs(ctx, "", 1)
	if err != nil || len(some) > 0 {
		return err
	}
	_, err = r.writer.ExecContext(ctx, "INSERT INTO installation (id) VALUES (?)", prunesByDefault)
	if dialect.DuplicateKey(err) {
		return nil
	}
	return err
}

// PrunesByDefault reports whether old details may be removed though the operator has not asked for it.
func (r *Rows) PrunesByDefault(ctx context.Context) (bool, error) {
	rows, err := r.reader.QueryContext(ctx, "SELECT id FROM installation WHERE id = ?", prunesByDefault)
	if err != nil {
		return false, err
	}
	found := rows.Next()
	return found, errors.Join(rows.Err(), rows.Close())
}
