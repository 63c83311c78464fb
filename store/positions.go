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

// Rows in one statement: far below either database's limit on parameters.
const batchSize = 500

// SavePositions stores couriers' last known positions, by courier ID.
func (s *Store) SavePositions(ctx context.Context, city string, fixes map[string]courier.Fix) error {
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(fixes)), batchSize) {
		err := s.writer.Position.MapCreateBulk(ids, func(create *ent.PositionCreate, i int) {
			fix := fixes[ids[i]]
			create.SetCity(city).SetCourierID(ids[i]).
				SetLat(fix.Point.Lat).SetLng(fix.Point.Lng).SetFixedAt(Storable(fix.Time))
		}).OnConflictColumns(positions.FieldCity, positions.FieldCourierID).UpdateNewValues().Exec(ctx)
		if err != nil {
			return err
		}
	}
	return nil
}

// Positions returns a city's saved positions, by courier ID.
func (s *Store) Positions(ctx context.Context, city string) (map[string]courier.Fix, error) {
	rows, err := s.reader.Position.Query().Where(positions.City(city)).All(ctx)
	fixes := make(map[string]courier.Fix, len(rows))
	for _, row := range rows {
		fixes[row.CourierID] = courier.Fix{Point: geo.Point{Lat: row.Lat, Lng: row.Lng}, Time: row.FixedAt.UTC()}
	}
	return fixes, err
}
