package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
	couriers "github.com/courierd/courierd/store/internal/ent/courier"
)

// CreateCourier stores a new courier.
func (s *Store) CreateCourier(ctx context.Context, c courier.Courier) (courier.Courier, error) {
	c.Version, c.CreateTime = 1, s.Now()
	err := s.propose(ctx, c.City, func(p *proposal) error {
		p.couriers = map[string]*courier.Courier{c.ID: &c}
		return nil
	})
	if dialect.DuplicateKey(err) {
		err = refusal.New(refusal.AlreadyExists, "courier %q already exists", c.ID)
	}
	return c, err
}

// UpdateCourier applies edit to a courier's record. edit may run more than once.
func (s *Store) UpdateCourier(ctx context.Context, city, id string, edit func(*courier.Courier) error) (courier.Courier, error) {
	return s.withCourier(ctx, city, id, func(_ *proposal, c *courier.Courier) error { return edit(c) })
}

// SuspendCourier keeps a courier out. Their jobs are dispatched again, or if they
// have the goods, put in the dispatchers' queue.
func (s *Store) SuspendCourier(ctx context.Context, city City, id, reason string, by order.Actor) (courier.Courier, error) {
	const why = "its courier was suspended"
	return s.withCourier(ctx, city.ID, id, func(p *proposal, c *courier.Courier) error {
		c.Suspended, c.SuspensionReason, c.Availability = true, reason, courier.Offline
		drafts, err := s.readDrafts(ctx, city.ID, c.Route.OrderIDs())
		if err != nil {
			return err
		}
		for _, d := range drafts {
			// It has moved on since the courier was read, so the proposal will lose its race.
			if d.CourierID != id {
				continue
			}
			scene := p.scene(city, &d.Order, order.Cause{Actor: by})
			if d.TakeBack(why, scene) != nil && !d.Attention.Has(order.CourierSuspended) {
				d.Flag(order.CourierSuspended, id, why, scene.By)
			}
		}
		p.save(drafts...)
		return nil
	})
}

// Courier returns one courier.
func (s *Store) Courier(ctx context.Context, city, id string) (courier.Courier, error) {
	row, err := s.reader.Courier.Query().Where(couriers.City(city), couriers.CourierID(id)).Only(ctx)
	if ent.IsNotFound(err) {
		return courier.Courier{}, courier.NotFound(id)
	}
	if err != nil {
		return courier.Courier{}, err
	}
	return courierOf(row), nil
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
	for ids := range slices.Chunk(lists.Map(rows, func(row *ent.Courier) int { return row.ID }), batchSize) {
		whole, err := s.reader.Courier.Query().Where(couriers.City(city), couriers.IDIn(ids...)).All(ctx)
		if err != nil {
			return nil, err
		}
		changed = append(changed, lists.Map(whole, courierOf)...)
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
	return lists.Map(rows, courierOf), err
}

// withCourier has body change a courier, and stores them.
func (s *Store) withCourier(ctx context.Context, city, id string, body func(*proposal, *courier.Courier) error) (c courier.Courier, err error) {
	release, err := s.turns.take(ctx, city, id)
	if err != nil {
		return c, err
	}
	defer release()
	err = s.propose(ctx, city, func(p *proposal) error {
		if c, err = s.Courier(ctx, city, id); err != nil {
			return err
		}
		edited := p.involve(c)
		err := body(p, edited)
		c = *edited
		return err
	})
	return c, err
}

func (b *batch) saveCouriers(ctx context.Context) error {
	var created []*courier.Courier
	var edits []rowEdit
	for _, p := range b.proposals {
		for id, c := range p.couriers {
			before, existed := p.unedited[id]
			if !existed {
				created = append(created, c)
				continue
			}
			values := changedFrom(b.courierColumns(before), b.courierColumns(*c))
			values[couriers.FieldVersion] = c.Version
			edits = append(edits, rowEdit{id, c.Version - 1, values})
		}
	}
	slices.SortFunc(edits, func(a, b rowEdit) int { return cmp.Compare(a.key, b.key) })
	if err := b.editRows(ctx, couriers.Table, couriers.FieldCourierID, true, edits); err != nil {
		return err
	}
	return insertAll(ctx, created, b.db.Courier.MapCreateBulk, func(create *ent.CourierCreate, c *courier.Courier) {
		setCourier(create.SetCity(c.City).SetCourierID(c.ID).SetVersion(c.Version).SetCreatedAt(c.CreateTime).Mutation(), *c)
	})
}

func (b *batch) courierColumns(c courier.Courier) map[string]any {
	m := b.db.Courier.Update().Mutation()
	setCourier(m, c)
	return columnsOf(m)
}

func courierOf(row *ent.Courier) courier.Courier {
	return courier.Courier{
		City: row.City, ID: row.CourierID, Version: row.Version, Name: row.Name, Phone: row.Phone,
		Vehicle: row.Vehicle, Rating: row.Rating, Availability: row.Availability, Suspended: row.Suspended,
		RatingCount: row.RatingCount, LoadLimit: row.LoadLimit, ZoneIDs: row.ZoneIds,
		SuspensionReason: row.SuspensionReason, Route: row.Route, CreateTime: row.CreatedAt.UTC(), ShiftEnd: row.ShiftEndsAt.UTC(),
		Revocations: row.Revocations,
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
	m.SetRevocations(c.Revocations)
}
