package store

import (
	"context"
	"slices"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/zone"
	"github.com/courierd/courierd/store/internal/ent"
	zones "github.com/courierd/courierd/store/internal/ent/zone"
)

// Every order is tested against every zone's box.
const maxZones = 2000

// ImportZones adds zones, or replaces the name and shape of those that exist.
func (s *Store) ImportZones(ctx context.Context, city string, imported zone.Set) (City, error) {
	return s.withZones(ctx, city, func(tx *transaction, c *City) error {
		count := len(c.Zones)
		for _, z := range imported {
			if _, err := c.Zones.Find(z.ID); err != nil {
				count++
			}
		}
		if count > maxZones {
			return refusal.Invalid("geojson", "would make %d zones, and a city may have %d", count, maxZones)
		}
		for _, z := range imported {
			err := tx.db.Zone.Create().SetCity(city).SetZoneID(z.ID).SetName(z.Name).SetPaused(false).SetPolygons(z.Shape.Polygons).
				OnConflictColumns(zones.FieldCity, zones.FieldZoneID).UpdateName().UpdatePolygons().Exec(ctx)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// UpdateZone applies edit to a zone's name and pause. edit may run more than once.
func (s *Store) UpdateZone(ctx context.Context, city, id string, edit func(*zone.Zone) error) (z zone.Zone, err error) {
	_, err = s.withZones(ctx, city, func(tx *transaction, c *City) error {
		if z, err = c.Zones.Find(id); err != nil {
			return err
		}
		if err := edit(&z); err != nil {
			return err
		}
		return tx.db.Zone.Update().Where(zones.City(city), zones.ZoneID(id)).SetName(z.Name).SetPaused(z.Paused).Exec(ctx)
	})
	return z, err
}

// DeleteZone deletes a zone that nothing names.
func (s *Store) DeleteZone(ctx context.Context, city, id string) error {
	_, err := s.withZones(ctx, city, func(tx *transaction, c *City) error {
		if _, err := c.Zones.Find(id); err != nil {
			return err
		}
		for _, override := range c.Settings.Overrides.Rules {
			if override.ZoneID == id {
				return refusal.New(refusal.ZoneInUse, "the override %q names zone %s", override.Name, id)
			}
		}
		for _, t := range c.Tariffs {
			if t.ZoneID == id && !t.EndedAt(tx.now) {
				return refusal.New(refusal.ZoneInUse, "tariff %d is for zone %s, and has not ended", t.Version, id)
			}
		}
		fleet, err := listCouriers(ctx, tx.db, city, CourierFilter{}, Page{})
		if err != nil {
			return err
		}
		for _, member := range fleet {
			if slices.Contains(member.ZoneIDs, id) {
				return refusal.New(refusal.ZoneInUse, "courier %s works in zone %s", member.ID, id)
			}
		}
		_, err = tx.db.Zone.Delete().Where(zones.City(city), zones.ZoneID(id)).Exec(ctx)
		return err
	})
	return err
}

func (s *Store) withZones(ctx context.Context, city string, body func(*transaction, *City) error) (City, error) {
	return s.withCity(ctx, city, func(tx *transaction, c *City) (err error) {
		if err := body(tx, c); err != nil {
			return err
		}
		c.zonesVersion = c.Version
		c.Zones, err = readZones(ctx, tx.db, city)
		return err
	})
}

func readZones(ctx context.Context, db *ent.Client, city string) (zone.Set, error) {
	rows, err := db.Zone.Query().Where(zones.City(city)).Order(zones.ByZoneID()).All(ctx)
	return lists.Map(rows, func(row *ent.Zone) zone.Zone {
		return zone.Zone{ID: row.ZoneID, Name: row.Name, Paused: row.Paused, Shape: zone.NewShape(row.Polygons)}
	}), err
}
