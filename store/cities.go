package store

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/store/internal/ent"
	cities "github.com/courierd/courierd/store/internal/ent/city"
)

// City is an area with its own couriers, orders, currency and settings.
type City struct {
	ID       string
	Version  int64
	Name     string
	TimeZone string
	Currency string
	// Center may be nil.
	Center     *geo.Point
	Settings   settings.Settings
	CreateTime time.Time
}

// CreateCity stores a new city.
func (s *Store) CreateCity(ctx context.Context, c City) (City, error) {
	err := s.update(ctx, c.ID, func(tx *transaction) error {
		c.Version, c.CreateTime = 1, tx.now
		create := tx.db.City.Create().SetID(c.ID).SetCurrency(c.Currency).SetCreatedAt(c.CreateTime)
		if err := setCity(create.Mutation(), c); err != nil {
			return err
		}
		tx.change.City = &c
		return create.Exec(ctx)
	})
	if duplicateKey(err) {
		err = refusal.New(refusal.AlreadyExists, "city %q already exists", c.ID)
	}
	return c, err
}

// UpdateCity applies edit to a city. edit may run more than once.
func (s *Store) UpdateCity(ctx context.Context, id string, edit func(*City) error) (c City, err error) {
	err = s.update(ctx, id, func(tx *transaction) error {
		if c, err = readCity(ctx, tx.db, id); err != nil {
			return err
		}
		if err := edit(&c); err != nil {
			return err
		}
		update := tx.db.City.Update().Where(cities.ID(id), cities.Version(c.Version))
		c.Version++
		if err := setCity(update.Mutation(), c); err != nil {
			return err
		}
		tx.change.City = &c
		return exactlyOne(update.Save(ctx))
	})
	return c, err
}

// City returns one city.
func (s *Store) City(ctx context.Context, id string) (City, error) {
	return readCity(ctx, s.reader, id)
}

// Cities lists cities by ID. A page of size 0 has them all.
func (s *Store) Cities(ctx context.Context, page Page) ([]City, error) {
	query := s.reader.City.Query().Where(cities.IDGT(page.After)).Order(cities.ByID())
	if page.Size > 0 {
		query.Limit(page.Size)
	}
	rows, err := query.All(ctx)
	if err != nil {
		return nil, err
	}
	listed := make([]City, len(rows))
	for i, row := range rows {
		if listed[i], err = cityOf(row); err != nil {
			return nil, err
		}
	}
	return listed, nil
}

func readCity(ctx context.Context, db *ent.Client, id string) (City, error) {
	row, err := db.City.Get(ctx, id)
	if ent.IsNotFound(err) {
		return City{}, refusal.New(refusal.NotFound, "city %.64q is not found", id)
	}
	if err != nil {
		return City{}, err
	}
	return cityOf(row)
}

func cityOf(row *ent.City) (City, error) {
	// Starting from the defaults gives a value to settings newer than the row.
	stored, err := settings.Default().Patch([]byte(row.Settings))
	if err != nil {
		return City{}, fmt.Errorf("city %s: %w", row.ID, err)
	}
	c := City{
		ID: row.ID, Version: row.Version, Name: row.Name, TimeZone: row.TimeZone, Currency: row.Currency,
		Settings: stored, CreateTime: row.CreatedAt.UTC(),
	}
	if row.CenterLat != nil && row.CenterLng != nil {
		c.Center = &geo.Point{Lat: *row.CenterLat, Lng: *row.CenterLng}
	}
	return c, nil
}

func setCity(m *ent.CityMutation, c City) error {
	encoded, err := json.Marshal(c.Settings)
	if err != nil {
		return fmt.Errorf("encoding settings: %w", err)
	}
	m.SetVersion(c.Version)
	m.SetName(c.Name)
	m.SetTimeZone(c.TimeZone)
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
