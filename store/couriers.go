package store

import (
	"context"
	"reflect"
	"slices"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/ent"
	couriers "github.com/courierd/courierd/store/internal/ent/courier"
)

// CreateCourier stores a new courier.
func (s *Store) CreateCourier(ctx context.Context, c courier.Courier) (courier.Courier, error) {
	err := s.update(ctx, c.City, func(tx *transaction) error {
		c.Version, c.CreateTime = 1, tx.now
		create := tx.db.Courier.Create().SetCity(c.City).SetCourierID(c.ID).SetVersion(c.Version).SetCreatedAt(c.CreateTime)
		setCourier(create.Mutation(), c)
		return create.Exec(ctx)
	})
	if duplicateKey(err) {
		err = refusal.New(refusal.AlreadyExists, "courier %q already exists", c.ID)
	}
	return c, err
}

// UpdateCourier applies edit to a courier's record. edit may run more than once.
func (s *Store) UpdateCourier(ctx context.Context, city, id string, edit func(*courier.Courier) error) (courier.Courier, error) {
	return s.withCourier(ctx, city, id, func(_ *transaction, c *courier.Courier) error { return edit(c) })
}

// SuspendCourier keeps a courier out, and puts their jobs in the dispatchers' queue.
func (s *Store) SuspendCourier(ctx context.Context, city, id, reason string, by order.Actor) (courier.Courier, error) {
	return s.withCourier(ctx, city, id, func(tx *transaction, c *courier.Courier) error {
		c.Suspended, c.SuspensionReason, c.Online = true, reason, false
		for _, orderID := range slices.Sorted(slices.Values(c.Route.OrderIDs())) {
			d, err := tx.readDraft(ctx, orderID)
			if err != nil {
				return err
			}
			if d.Attention != order.CourierSuspended {
				d.Flag(order.CourierSuspended, "its courier was suspended", tx.cause(by))
			}
			if err := tx.saveOrder(ctx, d); err != nil {
				return err
			}
		}
		return nil
	})
}

// Courier returns one courier.
func (s *Store) Courier(ctx context.Context, city, id string) (courier.Courier, error) {
	return readCourier(ctx, s.reader, city, id)
}

// CourierFilter narrows a list of couriers. Its zero value passes all.
type CourierFilter struct {
	Online    *bool
	Suspended *bool
	Vehicle   courier.Vehicle
}

// Couriers lists couriers by ID. A page of size 0 has them all.
func (s *Store) Couriers(ctx context.Context, city string, filter CourierFilter, page Page) ([]courier.Courier, error) {
	return listCouriers(ctx, s.reader, city, filter, page)
}

func listCouriers(ctx context.Context, db *ent.Client, city string, filter CourierFilter, page Page) ([]courier.Courier, error) {
	query := db.Courier.Query().Where(couriers.City(city), couriers.CourierIDGT(page.After)).Order(couriers.ByCourierID())
	if filter.Online != nil {
		query.Where(couriers.Online(*filter.Online))
	}
	if filter.Suspended != nil {
		query.Where(couriers.Suspended(*filter.Suspended))
	}
	if filter.Vehicle != "" {
		query.Where(couriers.Vehicle(filter.Vehicle))
	}
	if page.Size > 0 {
		query.Limit(page.Size)
	}
	rows, err := query.All(ctx)
	return mapAll(rows, courierOf), err
}

// withCourier runs body in a transaction with the courier locked, and saves them.
func (s *Store) withCourier(ctx context.Context, city, id string, body func(*transaction, *courier.Courier) error) (c courier.Courier, err error) {
	err = s.update(ctx, city, func(tx *transaction) error {
		c, err = tx.changeCourier(ctx, id, func(c *courier.Courier) error { return body(tx, c) })
		return err
	})
	return c, err
}

// changeCourier locks a courier, lets edit change them, and saves any change.
func (tx *transaction) changeCourier(ctx context.Context, id string, edit func(*courier.Courier) error) (courier.Courier, error) {
	row := couriers.And(couriers.City(tx.city()), couriers.CourierID(id))
	// Raising the version is the lock, since SQLite has no FOR UPDATE.
	locked, err := tx.db.Courier.Update().Where(row).AddVersion(1).Save(ctx)
	if err != nil {
		return courier.Courier{}, err
	}
	if locked == 0 {
		return courier.Courier{}, courierNotFound(id)
	}
	before, err := readCourier(ctx, tx.db, tx.city(), id)
	if err != nil {
		return courier.Courier{}, err
	}
	c := before
	if err := edit(&c); err != nil || reflect.DeepEqual(c, before) {
		return c, err
	}
	tx.change.Couriers = append(tx.change.Couriers, c)
	tx.change.CourierIDs = append(tx.change.CourierIDs, id)
	update := tx.db.Courier.Update().Where(row)
	setCourier(update.Mutation(), c)
	return c, update.Exec(ctx)
}

func readCourier(ctx context.Context, db *ent.Client, city, id string) (courier.Courier, error) {
	row, err := db.Courier.Query().Where(couriers.City(city), couriers.CourierID(id)).Only(ctx)
	if ent.IsNotFound(err) {
		return courier.Courier{}, courierNotFound(id)
	}
	if err != nil {
		return courier.Courier{}, err
	}
	return courierOf(row), nil
}

func courierNotFound(id string) error {
	return refusal.New(refusal.NotFound, "courier %.128q is not registered in this city", id)
}

func courierOf(row *ent.Courier) courier.Courier {
	return courier.Courier{
		City: row.City, ID: row.CourierID, Version: row.Version, Name: row.Name, Phone: row.Phone,
		Vehicle: row.Vehicle, Rating: row.Rating, Online: row.Online, Suspended: row.Suspended,
		SuspensionReason: row.SuspensionReason, Route: row.Route, CreateTime: row.CreatedAt.UTC(),
	}
}

func setCourier(m *ent.CourierMutation, c courier.Courier) {
	m.SetName(c.Name)
	m.SetPhone(c.Phone)
	m.SetVehicle(c.Vehicle)
	m.SetRating(c.Rating)
	m.SetOnline(c.Online)
	m.SetSuspended(c.Suspended)
	m.SetSuspensionReason(c.SuspensionReason)
	m.SetRoute(c.Route)
}
