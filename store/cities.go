package store

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
	_ "time/tzdata" // A bare machine or container has no time zones of its own.

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/zone"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
	cities "github.com/courierd/courierd/store/internal/ent/city"
	lines "github.com/courierd/courierd/store/internal/ent/ledgerline"
)

// City is an area with its own couriers, orders, currency, settings, zones and tariffs.
// Copies share their slices, which must not be edited.
type City struct {
	ID string
	// Version rises with every change, to the settings, zones and tariffs too.
	Version  int64
	Name     string
	TimeZone *time.Location
	Currency string
	// Sandbox is true if robots carry the orders.
	Sandbox bool
	// Center may be nil.
	Center     *geo.Point
	Settings   settings.Settings
	Zones      zone.Set
	Tariffs    pricing.Tariffs
	CreateTime time.Time

	// These are the Version at which each last changed.
	zonesVersion, tariffsVersion int64
}

// Rules returns the settings that hold at a moment for an order with this pickup.
func (c City) Rules(pickup geo.Point, now time.Time) settings.Rules {
	return c.Settings.For(c.Zones.At(pickup), now.In(c.TimeZone))
}

// CreateCity stores a new city.
func (s *Store) CreateCity(ctx context.Context, c City, by order.Actor) (City, error) {
	err := s.update(ctx, c.ID, func(tx *transaction) error {
		c.Version, c.tariffsVersion, c.CreateTime, c.Tariffs = 1, 1, tx.now, pricing.DefaultTariffs()
		create := tx.db.City.Create().SetID(c.ID).SetCurrency(c.Currency).SetEpoch(0).SetSandbox(c.Sandbox).SetCreatedAt(c.CreateTime)
		if err := setCity(create.Mutation(), c); err != nil {
			return err
		}
		if err := create.Exec(ctx); err != nil {
			return err
		}
		if err := tx.createFeed(ctx); err != nil {
			return err
		}
		const reason = "the city was created"
		for i, t := range c.Tariffs {
			var err error
			t.Reason = reason
			if c.Tariffs[i], err = tx.addTariff(ctx, t, by); err != nil {
				return err
			}
		}
		return tx.recordSettings(ctx, c.Settings, by, reason)
	})
	if dialect.DuplicateKey(err) {
		err = refusal.New(refusal.AlreadyExists, "city %q already exists", c.ID)
	}
	return c, err
}

// UpdateCity applies edit to a city's own fields. edit may run more than once.
func (s *Store) UpdateCity(ctx context.Context, id string, edit func(*City) error) (City, error) {
	return s.withCity(ctx, id, func(tx *transaction, c *City) error {
		before := c.TimeZone
		if err := edit(c); err != nil || c.TimeZone.String() == before.String() {
			return err
		}
		year, month, date := tx.now.In(before).Date()
		closed, err := tx.db.LedgerLine.Query().Where(lines.City(id), lines.CreatedAtLT(Storable(time.Date(year, month, date, 0, 0, 0, 0, before)))).Exist(ctx)
		if closed {
			return refusal.Invalid("time_zone", "cannot change once a day's books have closed, since that would change past statements")
		}
		return err
	})
}

// withCity runs body in a transaction with the city locked, and saves the city.
func (s *Store) withCity(ctx context.Context, id string, body func(*transaction, *City) error) (c City, err error) {
	err = s.update(ctx, id, func(tx *transaction) error {
		if c, err = s.readCity(ctx, tx.db, id); err != nil {
			return err
		}
		if err := exactlyOne(tx.db.City.Update().Where(cities.ID(id), cities.Version(c.Version)).AddVersion(1).Save(ctx)); err != nil {
			return err
		}
		c.Version++
		if err := body(tx, &c); err != nil {
			return err
		}
		update := tx.db.City.Update().Where(cities.ID(id))
		if err := setCity(update.Mutation(), c); err != nil {
			return err
		}
		tx.change.City = &c
		return update.Exec(ctx)
	})
	return c, err
}

// City returns one city.
func (s *Store) City(ctx context.Context, id string) (City, error) {
	return s.readCity(ctx, s.reader, id)
}

// CityIDs lists the cities' IDs in order. A page of size 0 has them all.
func (s *Store) CityIDs(ctx context.Context, page Page) ([]string, error) {
	query := s.reader.City.Query().Where(cities.IDGT(page.After)).Order(cities.ByID())
	if page.Size > 0 {
		query.Limit(page.Size)
	}
	return query.IDs(ctx)
}

// KnownCity is City from memory where it can be, for PlaceOrder.
func (s *Store) KnownCity(ctx context.Context, id string) (City, error) {
	if known := s.knownCity(id); known.Version > 0 {
		return known, nil
	}
	return s.City(ctx, id)
}

// knownCity returns a city as it was last read, or the zero City.
func (s *Store) knownCity(id string) City {
	cached, _ := s.cities.Load(id)
	known, _ := cached.(City)
	return known
}

// readCity asks the database every time, but for no more than what has changed.
func (s *Store) readCity(ctx context.Context, db *ent.Client, id string) (City, error) {
	known := s.knownCity(id)
	rows, err := db.City.Query().Where(cities.ID(id), cities.VersionGT(known.Version)).All(ctx)
	switch {
	case err != nil:
		return City{}, err
	case len(rows) == 0 && known.Version == 0:
		return City{}, refusal.New(refusal.NotFound, "city %.64q is not found", id)
	case len(rows) == 0:
		return known, nil
	}
	c, err := cityOf(rows[0])
	if err != nil {
		return City{}, fmt.Errorf("city %s: %w", id, err)
	}
	if c.Zones = known.Zones; c.zonesVersion != known.zonesVersion {
		if c.Zones, err = readZones(ctx, db, id); err != nil {
			return City{}, err
		}
	}
	if c.Tariffs = known.Tariffs; c.tariffsVersion != known.tariffsVersion {
		if c.Tariffs, err = readTariffs(ctx, db, id); err != nil {
			return City{}, err
		}
	}
	s.cities.Store(id, c)
	return c, nil
}

func cityOf(row *ent.City) (c City, err error) {
	c = City{
		ID: row.ID, Version: row.Version, Name: row.Name, Currency: row.Currency, Sandbox: row.Sandbox,
		CreateTime: row.CreatedAt.UTC(), zonesVersion: row.ZonesVersion, tariffsVersion: row.TariffsVersion,
	}
	if row.CenterLat != nil && row.CenterLng != nil {
		c.Center = &geo.Point{Lat: *row.CenterLat, Lng: *row.CenterLng}
	}
	if c.TimeZone, err = time.LoadLocation(row.TimeZone); err != nil {
		return City{}, err
	}
	c.Settings, err = settingsOf(row.Settings)
	return c, err
}

func setCity(m *ent.CityMutation, c City) error {
	encoded, err := json.Marshal(c.Settings)
	if err != nil {
		return fmt.Errorf("encoding settings: %w", err)
	}
	m.SetVersion(c.Version)
	m.SetZonesVersion(c.zonesVersion)
	m.SetTariffsVersion(c.tariffsVersion)
	m.SetName(c.Name)
	m.SetTimeZone(c.TimeZone.String())
	m.SetSettings(string(encoded))
	if c.Center == nil {
		m.ClearCenterLat()
		m.ClearCenterLng()
		return nil
	}
	m.SetCenterLat(c.Center.Lat)
	m.SetCenterLng(c.Center.Lng)
	return nil
}
