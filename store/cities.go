package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"
	_ "time/tzdata" // A bare machine or container has no time zones of its own.

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/contact"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
	cities "github.com/courierd/courierd/store/internal/ent/city"
	lines "github.com/courierd/courierd/store/internal/ent/ledgerline"
)

// CreateCity stores the shard's city, with the default tariffs.
func (s *Shard) CreateCity(ctx context.Context, c city.City, by order.Actor) (city.City, error) {
	const reason = "the city was created"
	c.ID = s.cityID
	c.Version = 1
	c.TariffsVersion = 1
	c.Contact = contact.DefaultSettings()
	insert := func(tx *transaction) error {
		c.CreateTime = tx.now
		create := tx.db.City.Create().SetCurrency(c.Currency).SetSandbox(c.Sandbox).SetEpoch(0).SetCreatedAt(tx.now)
		if err := setCity(create.Mutation(), c); err != nil {
			return err
		}
		if err := create.Exec(ctx); err != nil {
			return err
		}
		if err := tx.createFeed(ctx); err != nil {
			return err
		}
		if err := tx.db.Book.Create().SetNeedsOpening(false).Exec(ctx); err != nil {
			return err
		}
		c.Tariffs = nil
		for _, t := range pricing.DefaultTariffs() {
			t.Reason = reason
			added, err := tx.addTariff(ctx, t, by)
			if err != nil {
				return err
			}
			c.Tariffs = append(c.Tariffs, added)
		}
		if err := tx.logCity(ctx, nil, c, by); err != nil {
			return err
		}
		return tx.recordSettings(ctx, c.Settings, by, reason)
	}
	err := s.store.global.AddCity(ctx, c.ID, func() error { return s.update(ctx, insert) })
	if dialect.DuplicateKey(err) {
		err = refusal.New(refusal.AlreadyExists, "city %q already exists", c.ID)
	}
	return c, err
}

// UpdateCity applies edit to the city's own fields. edit may run more than once.
func (s *Shard) UpdateCity(ctx context.Context, by order.Actor, edit func(*city.City) error) (city.City, error) {
	return s.changeCity(ctx, by, func(tx *transaction, c *city.City) error {
		oldZone := c.TimeZone
		if err := edit(c); err != nil || c.TimeZone.String() == oldZone.String() {
			return err
		}
		year, month, date := tx.now.In(oldZone).Date()
		midnight := time.Date(year, month, date, 0, 0, 0, 0, oldZone)
		hasClosedBooks, err := tx.db.LedgerLine.Query().Where(lines.CreatedAtLT(Storable(midnight))).Exist(ctx)
		if hasClosedBooks {
			return refusal.Invalid("time_zone",
				"cannot change once a day's books have closed, since that would change past statements")
		}
		return err
	})
}

// changeCity runs edit in a transaction with the city locked, and saves and logs what it changed.
func (s *Shard) changeCity(
	ctx context.Context, by order.Actor, edit func(*transaction, *city.City) error,
) (c city.City, err error) {
	// What is new is read first, so that the transaction has little left to read.
	if _, err := s.City(ctx); err != nil {
		return c, err
	}
	err = s.update(ctx, func(tx *transaction) error {
		if c, err = s.readCity(ctx, tx.db); err != nil {
			return err
		}
		lock := tx.db.City.Update().Where(cities.Version(c.Version)).AddVersion(1)
		if err := exactlyOne(lock.Save(ctx)); err != nil {
			return err
		}
		c.Version++
		before, err := loggedCity(c)
		if err != nil {
			return err
		}
		if err := edit(tx, &c); err != nil {
			return err
		}
		if err := tx.logCity(ctx, before, c, by); err != nil {
			return err
		}
		update := tx.db.City.Update()
		if err := setCity(update.Mutation(), c); err != nil {
			return err
		}
		tx.change.City = &c
		return update.Exec(ctx)
	})
	return c, err
}

func (tx *transaction) logCity(ctx context.Context, before logged, c city.City, by order.Actor) error {
	after, err := loggedCity(c)
	if err != nil {
		return err
	}
	return tx.log(ctx, before, after, by)
}

// City returns the city as it stands.
func (s *Shard) City(ctx context.Context) (city.City, error) { return s.readCity(ctx, s.reader) }

// KnownCity is City from memory where it can be, so it may be outdated.
func (s *Shard) KnownCity(ctx context.Context) (city.City, error) {
	if known := s.known.Load(); known != nil {
		return *known, nil
	}
	return s.City(ctx)
}

// readCity asks the database every time, but for no more than what has changed.
func (s *Shard) readCity(ctx context.Context, db *ent.Client) (city.City, error) {
	known := s.known.Load()
	if known == nil {
		known = &city.City{}
	}
	newer, err := db.City.Query().Where(cities.VersionGT(known.Version)).All(ctx)
	switch {
	case err != nil:
		return city.City{}, err
	case len(newer) == 0 && known.Version == 0:
		return city.City{}, city.NotFound(s.cityID)
	case len(newer) == 0:
		return *known, nil
	}
	c, err := cityOf(newer[0])
	if err != nil {
		return city.City{}, fmt.Errorf("city %s: %w", s.cityID, err)
	}
	c.Zones = known.Zones
	if c.ZonesVersion != known.ZonesVersion {
		if c.Zones, err = s.zones.at(ctx, db, c.ZonesVersion); err != nil {
			return city.City{}, err
		}
	}
	c.Tariffs = known.Tariffs
	if c.TariffsVersion != known.TariffsVersion {
		if c.Tariffs, err = readTariffs(ctx, db); err != nil {
			return city.City{}, err
		}
	}
	if c.SuspendedMerchants, err = readSuspensions(ctx, db); err != nil {
		return city.City{}, err
	}
	if c.EstimatingMerchants, err = readEstimating(ctx, db); err != nil {
		return city.City{}, err
	}
	s.known.Store(&c)
	return c, nil
}

func cityOf(row *ent.City) (c city.City, err error) {
	c = city.City{
		ID:              row.ID,
		Version:         row.Version,
		Name:            row.Name,
		Currency:        row.Currency,
		DispatcherPhone: row.DispatcherPhone,
		Sandbox:         row.Sandbox,
		CreateTime:      row.CreatedAt.UTC(),
		ZonesVersion:    row.ZonesVersion,
		TariffsVersion:  row.TariffsVersion,
		CreditLimits:    row.CreditLimits,
	}
	if row.CenterLat != nil && row.CenterLng != nil {
		c.Center = &geo.Point{Lat: *row.CenterLat, Lng: *row.CenterLng}
	}
	if c.TimeZone, err = time.LoadLocation(row.TimeZone); err != nil {
		return city.City{}, err
	}
	c.Contact = contact.DefaultSettings()
	if err := json.Unmarshal([]byte(cmp.Or(row.ContactSettings, "{}")), &c.Contact); err != nil {
		return city.City{}, fmt.Errorf("reading contact settings: %w", err)
	}
	c.Settings, err = settingsOf(row.Settings)
	return c, err
}

func setCity(m *ent.CityMutation, c city.City) error {
	encoded, err := json.Marshal(c.Settings)
	if err != nil {
		return fmt.Errorf("encoding settings: %w", err)
	}
	encodedContact, err := json.Marshal(c.Contact)
	if err != nil {
		return fmt.Errorf("encoding contact settings: %w", err)
	}
	m.SetContactSettings(string(encodedContact))
	m.SetVersion(c.Version)
	m.SetZonesVersion(c.ZonesVersion)
	m.SetTariffsVersion(c.TariffsVersion)
	m.SetName(c.Name)
	m.SetCreditLimits(c.CreditLimits)
	m.SetDispatcherPhone(c.DispatcherPhone)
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
