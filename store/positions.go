package store

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
)

// SavePositions stores couriers' last known positions, by courier ID. A later one that is stored stays,
// since another node may have saved it.
func (s *Shard) SavePositions(ctx context.Context, fixes map[string]courier.Fix) error {
	// Statements share a commit. BenchmarkSavingPositions shows what that saves.
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(fixes)), batchSize) {
		if err := s.update(ctx, func(tx *transaction) error { return tx.savePositions(ctx, ids, fixes) }); err != nil {
			return err
		}
	}
	return nil
}

func (tx *transaction) savePositions(ctx context.Context, courierIDs []string, fixes map[string]courier.Fix) error {
	tx.unannounced = true
	orUpdate := dialect.OrUpdateIfNewer(tx.shard.store.db.Name, "city, courier_id", "fixed_at", "lat", "lng")
	for ids := range slices.Chunk(courierIDs, rowsPerStatement) {
		var args []any
		for _, id := range ids {
			fix := fixes[id]
			args = append(args, tx.shard.cityID, id, fix.Point.Lat, fix.Point.Lng, Storable(fix.Time))
		}
		rows := strings.Repeat(", (?, ?, ?, ?, ?)", len(ids))[2:]
		insert := "INSERT INTO positions (city, courier_id, lat, lng, fixed_at) VALUES " + rows + orUpdate
		if _, err := tx.db.ExecContext(ctx, insert, args...); err != nil {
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
