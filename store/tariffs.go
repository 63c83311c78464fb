package store

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/ent"
	tariffs "github.com/courierd/courierd/store/internal/ent/tariff"
)

// CreateTariff adds a tariff, unless it repeats the newest one for the same orders.
// A zero StartTime is now. expectedVersion, unless it is 0, must be that of the city's last tariff.
func (s *Store) CreateTariff(ctx context.Context, city string, given pricing.Tariff, expectedVersion int, by order.Actor) (t pricing.Tariff, err error) {
	_, err = s.withTariffs(ctx, city, func(tx *transaction, c *City) error {
		t = given
		t.Version, t.StartTime = len(c.Tariffs)+1, cmp.Or(t.StartTime, tx.now)
		if _, err := c.Zones.Find(t.ZoneID); err != nil && t.ZoneID != "" {
			return refusal.Invalid("tariff.zone_id", "%v", err)
		}
		if err := t.Validate(c.Currency); err != nil {
			return err
		}
		for _, newest := range slices.Backward(c.Tariffs) {
			if newest.Kind != t.Kind || newest.Vehicle != t.Vehicle || newest.ZoneID != t.ZoneID {
				continue
			}
			sameStart := newest.StartTime.Equal(t.StartTime) || given.StartTime.IsZero() && newest.StartTime.Before(t.StartTime)
			if sameStart && newest.EndTime.Equal(t.EndTime) && reflect.DeepEqual(newest.Formula, t.Formula) {
				t = newest
				return nil
			}
			break
		}
		if expectedVersion != 0 && expectedVersion != len(c.Tariffs) {
			return refusal.New(refusal.VersionConflict, "the newest tariff is version %d, not %d", len(c.Tariffs), expectedVersion)
		}
		t, err = tx.addTariff(ctx, t, by)
		return err
	})
	return t, err
}

// EndTariff ends a tariff now, unless it has ended.
func (s *Store) EndTariff(ctx context.Context, city string, version int, by order.Actor) (t pricing.Tariff, err error) {
	_, err = s.withTariffs(ctx, city, func(tx *transaction, c *City) error {
		if t, err = c.Tariffs.Find(version); err != nil || t.EndedAt(tx.now) {
			return err
		}
		if version <= len(pricing.DefaultTariffs()) {
			return refusal.Invalid("version", "tariff %d prices the orders that no other does, and cannot end; add a newer one", version)
		}
		t.EndTime, t.EndedBy = tx.now, by.ID
		return tx.db.Tariff.Update().Where(tariffs.City(city), tariffs.Version(version)).SetEndsAt(t.EndTime).SetEndedBy(t.EndedBy).Exec(ctx)
	})
	return t, err
}

func (s *Store) withTariffs(ctx context.Context, city string, body func(*transaction, *City) error) (City, error) {
	return s.withCity(ctx, city, func(tx *transaction, c *City) (err error) {
		if err := body(tx, c); err != nil {
			return err
		}
		c.tariffsVersion = c.Version
		c.Tariffs, err = readTariffs(ctx, tx.db, city)
		return err
	})
}

func (tx *transaction) addTariff(ctx context.Context, t pricing.Tariff, by order.Actor) (pricing.Tariff, error) {
	t.ActorID, t.CreateTime = by.ID, tx.now
	create := tx.db.Tariff.Create().SetCity(tx.city()).SetVersion(t.Version).SetKind(t.Kind).SetVehicle(t.Vehicle).SetZoneID(t.ZoneID).
		SetFormula(t.Formula).SetReason(t.Reason).SetActorID(t.ActorID).SetEndedBy("").SetCreatedAt(t.CreateTime)
	m := create.Mutation()
	setOrClear(t.StartTime, m.SetStartsAt, m.ClearStartsAt)
	setOrClear(t.EndTime, m.SetEndsAt, m.ClearEndsAt)
	return t, create.Exec(ctx)
}

func readTariffs(ctx context.Context, db *ent.Client, city string) (pricing.Tariffs, error) {
	rows, err := db.Tariff.Query().Where(tariffs.City(city)).Order(tariffs.ByVersion()).All(ctx)
	return lists.Map(rows, func(row *ent.Tariff) pricing.Tariff {
		return pricing.Tariff{
			Version: row.Version, Kind: row.Kind, Vehicle: row.Vehicle, ZoneID: row.ZoneID, Formula: row.Formula,
			StartTime: row.StartsAt.UTC(), EndTime: row.EndsAt.UTC(),
			Reason: row.Reason, ActorID: row.ActorID, EndedBy: row.EndedBy, CreateTime: row.CreatedAt.UTC(),
		}
	}), err
}
