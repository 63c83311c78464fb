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
		tx.change.Couriers = []courier.Courier{c}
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

// SuspendCourier keeps a courier out. Their jobs are dispatched again, or if they
// have the goods, put in the dispatchers' queue.
func (s *Store) SuspendCourier(ctx context.Context, city City, id, reason string, by order.Actor) (courier.Courier, error) {
	const why = "its courier was suspended"
	return s.withCourier(ctx, city.ID, id, func(tx *transaction, c *courier.Courier) error {
		c.Suspended, c.SuspensionReason, c.Availability = true, reason, courier.Offline
		drafts, err := readDrafts(ctx, tx.db, city.ID, c.Route.OrderIDs())
		if err != nil {
			return err
		}
		for _, d := range drafts {
			scene := tx.scene(city, &d.Order, order.Cause{Actor: by})
			if d.TakeBack(why, scene) != nil && !d.Attention.Has(order.CourierSuspended) {
				d.Flag(order.CourierSuspended, id, why, scene.By)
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
	Availability courier.Availability
	Suspended    *bool
	Vehicle      courier.Vehicle
}

// Couriers lists couriers by ID. A page of size 0 has them all.
func (s *Store) Couriers(ctx context.Context, city string, filter CourierFilter, page Page) ([]courier.Courier, error) {
	return listCouriers(ctx, s.reader, city, filter, page)
}

// ChangedCouriers returns the couriers who are stored at a later version than the known one.
func (s *Store) ChangedCouriers(ctx context.Context, city string, known map[string]int64) (changed []courier.Courier, err error) {
	rows, err := s.reader.Courier.Query().Where(couriers.City(city)).Select(couriers.FieldCourierID, couriers.FieldVersion).All(ctx)
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(row *ent.Courier) bool { return row.Version <= known[row.CourierID] })
	for ids := range slices.Chunk(mapAll(rows, func(row *ent.Courier) int { return row.ID }), batchSize) {
		whole, err := s.reader.Courier.Query().Where(couriers.City(city), couriers.IDIn(ids...)).All(ctx)
		if err != nil {
			return nil, err
		}
		changed = append(changed, mapAll(whole, courierOf)...)
	}
	return changed, nil
}

func listCouriers(ctx context.Context, db *ent.Client, city string, filter CourierFilter, page Page) ([]courier.Courier, error) {
	query := db.Courier.Query().Where(couriers.City(city), couriers.CourierIDGT(page.After)).Order(couriers.ByCourierID())
	if filter.Availability != "" {
		query.Where(couriers.Availability(filter.Availability))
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

// withCourier runs body in a transaction with the courier locked.
func (s *Store) withCourier(ctx context.Context, city, id string, body func(*transaction, *courier.Courier) error) (c courier.Courier, err error) {
	err = s.update(ctx, city, func(tx *transaction) error {
		if err := tx.lockCouriers(ctx, id); err != nil {
			return err
		}
		if tx.couriers[id] == nil {
			return courier.NotFound(id)
		}
		err := body(tx, tx.couriers[id])
		c = *tx.couriers[id]
		return err
	})
	return c, err
}

// lockCouriers locks, by ascending ID, those of the couriers who exist. A
// transaction calls it once.
func (tx *transaction) lockCouriers(ctx context.Context, ids ...string) error {
	tx.couriers, tx.unedited = make(map[string]*courier.Courier), make(map[string]courier.Courier)
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if id == "" {
			continue
		}
		// Raising the version is the lock, since SQLite has no FOR UPDATE.
		locked, err := tx.db.Courier.Update().Where(couriers.City(tx.city()), couriers.CourierID(id)).AddVersion(1).Save(ctx)
		if err != nil {
			return err
		}
		if locked == 0 {
			continue
		}
		if tx.unedited[id], err = readCourier(ctx, tx.db, tx.city(), id); err != nil {
			return err
		}
		tx.couriers[id] = new(tx.unedited[id])
	}
	return nil
}

func (tx *transaction) undoCourierEdits() {
	for id, c := range tx.couriers {
		*c = tx.unedited[id]
	}
}

func (tx *transaction) saveCouriers(ctx context.Context) error {
	for id, c := range tx.couriers {
		if reflect.DeepEqual(*c, tx.unedited[id]) {
			continue
		}
		tx.change.Couriers = append(tx.change.Couriers, *c)
		tx.change.CourierIDs = append(tx.change.CourierIDs, id)
		update := tx.db.Courier.Update().Where(couriers.City(tx.city()), couriers.CourierID(id))
		setCourier(update.Mutation(), *c)
		if err := update.Exec(ctx); err != nil {
			return err
		}
		if err := tx.saveShift(ctx, new(tx.unedited[id]), c); err != nil {
			return err
		}
	}
	return nil
}

func readCourier(ctx context.Context, db *ent.Client, city, id string) (courier.Courier, error) {
	row, err := db.Courier.Query().Where(couriers.City(city), couriers.CourierID(id)).Only(ctx)
	if ent.IsNotFound(err) {
		return courier.Courier{}, courier.NotFound(id)
	}
	if err != nil {
		return courier.Courier{}, err
	}
	return courierOf(row), nil
}

func courierOf(row *ent.Courier) courier.Courier {
	return courier.Courier{
		City: row.City, ID: row.CourierID, Version: row.Version, Name: row.Name, Phone: row.Phone,
		Vehicle: row.Vehicle, Rating: row.Rating, Availability: row.Availability, Suspended: row.Suspended,
		RatingCount: row.RatingCount, LoadLimit: row.LoadLimit, ZoneIDs: row.ZoneIds,
		SuspensionReason: row.SuspensionReason, Route: row.Route, CreateTime: row.CreatedAt.UTC(), ShiftEnd: row.ShiftEndsAt.UTC(),
	}
}

func setCourier(m *ent.CourierMutation, c courier.Courier) {
	m.SetName(c.Name)
	m.SetPhone(c.Phone)
	m.SetVehicle(c.Vehicle)
	m.SetRating(c.Rating)
	m.SetRatingCount(c.RatingCount)
	m.SetLoadLimit(c.LoadLimit)
	m.SetZoneIds(c.ZoneIDs)
	m.SetAvailability(c.Availability)
	m.SetSuspended(c.Suspended)
	m.SetSuspensionReason(c.SuspensionReason)
	m.SetRoute(c.Route)
	setOrClear(c.ShiftEnd, m.SetShiftEndsAt, m.ClearShiftEndsAt)
}
