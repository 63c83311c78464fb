package store

import (
	"context"
	"maps"
	"slices"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/store/internal/ent"
	positions "github.com/courierd/courierd/store/internal/ent/position"
)

// SavePositions stores couriers' last known positions, by courier ID.
func (s *Shard) SavePositions(ctx context.Context, fixes map[string]courier.Fix) error {
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(fixes)), batchSize) {
		insert := s.writer.Position.MapCreateBulk(ids, func(create *ent.PositionCreate, i int) {
			fix := fixes[ids[i]]
			create.SetCourierID(ids[i]).SetLat(fix.Point.Lat).SetLng(fix.Point.Lng).SetFixedAt(Storable(fix.Time))
		})
		err := insert.OnConflictColumns(positions.FieldCity, positions.FieldCourierID).UpdateNewValues().Exec(ctx)
		if err != nil {
			return err
		}
	}
	return nil
}

// Positions returns the saved positions, by courier ID.
func (s *Shard) Positions(ctx context.Context) (map[string]courier.Fix, error) {
	return readPositions(ctx, s.reader)
}

func readPositions(ctx context.Context, db *ent.Client) (map[string]courier.Fix, error) {
	rows, err := db.Position.Query().All(ctx)
	fixes := make(map[string]courier.Fix, len(rows))
	for _, row := range rows {
		fixes[row.CourierID] = courier.Fix{Point: geo.Point{Lat: row.Lat, Lng: row.Lng}, Time: row.FixedAt.UTC()}
	}
	return fixes, err
}
