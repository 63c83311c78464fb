package store

import (
	"context"

	"github.com/courierd/courierd/store/internal/ent"
	cities "github.com/courierd/courierd/store/internal/ent/city"
)

// RaiseEpoch marks a change of the city's owner, and returns the new epoch. Epochs are kept
// here because restoring etcd can turn its revisions back.
func (s *Shard) RaiseEpoch(ctx context.Context) (epoch int64, err error) {
	err = s.update(ctx, func(tx *transaction) error {
		if err := tx.db.City.Update().AddEpoch(1).Exec(ctx); err != nil {
			return err
		}
		epoch, err = readEpoch(ctx, tx.db)
		return err
	})
	return epoch, err
}

// Epoch returns the city's epoch, with no lock.
func (s *Shard) Epoch(ctx context.Context) (int64, error) { return readEpoch(ctx, s.reader) }

func readEpoch(ctx context.Context, db *ent.Client) (int64, error) {
	row, err := db.City.Query().Select(cities.FieldEpoch).Only(ctx)
	if err != nil {
		return 0, err
	}
	return row.Epoch, nil
}
