package store

import (
	"context"

	cities "github.com/courierd/courierd/store/internal/ent/city"
)

// RaiseEpoch marks a change of a city's owner, and returns the new epoch. Epochs are kept
// here because restoring etcd can turn its revisions back.
func (s *Store) RaiseEpoch(ctx context.Context, city string) (epoch int64, err error) {
	err = s.update(ctx, city, func(tx *transaction) error {
		if err := tx.db.City.Update().Where(cities.ID(city)).AddEpoch(1).Exec(ctx); err != nil {
			return err
		}
		row, err := tx.db.City.Query().Where(cities.ID(city)).Select(cities.FieldEpoch).Only(ctx)
		if err == nil {
			epoch = row.Epoch
		}
		return err
	})
	return epoch, err
}

// Epoch returns a city's epoch, with no lock.
func (s *Store) Epoch(ctx context.Context, city string) (int64, error) {
	row, err := s.reader.City.Query().Where(cities.ID(city)).Select(cities.FieldEpoch).Only(ctx)
	if err != nil {
		return 0, err
	}
	return row.Epoch, nil
}
