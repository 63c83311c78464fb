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
func (s *Shard) CreateCourier(ctx context.Context, c courier.Courier, by order.Actor) (courier.Courier, error) {
	c.City = s.cityID
	c.Version = 1
	c.CreateTime = s.Now()
	err := s.propose(ctx, func(p *proposal) error {
		p.couriers = map[string]*courier.Courier{c.ID: &c}
		p.log(nil, loggedCourier(&c), by)
		return nil
	})
	if dialect.DuplicateKey(err) {
		err = refusal.New(refusal.AlreadyExists, "courier %q already exists", c.ID)
	}
	return c, err
}

// SaveCouriers stores, all or none, the new and changed records that merge makes of the city's. merge may
// run more than once.
func (s *Shard) SaveCouriers(
	ctx context.Context, by order.Actor, merge func([]courier.Courier) (courier.Merge, error),
) (merged courier.Merge, err error) {
	err = dialect.RetryLostRaces(func() error {
		return conflictIfDuplicate(s.proposeOnce(ctx, func(p *proposal) error {
			stored, err := s.Couriers(ctx, CourierFilter{}, Page{})
			if err != nil {
				return err
			}
			if merged, err = merge(stored); err == nil {
				p.saveMerge(merged, stored, by)
			}
			return err
		}))
	})
	return merged, err
}

func (p *proposal) saveMerge(merged courier.Merge, stored []courier.Courier, by order.Actor) {
	p.couriers, p.couriersAsRead = make(map[string]*courier.Courier), make(map[string]courier.Courier)
	for _, updated := range merged.Updated {
		before := stored[slices.IndexFunc(stored, func(c courier.Courier) bool { return c.ID == updated.ID })]
		c := p.involve(before)
		updated.Version = c.Version
		*c = updated
		p.log(loggedCourier(&before), loggedCourier(c), by)
	}
	for i := range merged.Added {
		c := &merged.Added[i]
		c.City, c.Version, c.CreateTime = p.shard.cityID, 1, p.shard.Now()
		p.couriers[c.ID] = c
		p.log(nil, loggedCourier(c), by)
	}
}

// UpdateCourier applies edit to a courier's record. edit may run more than once.
func (s *Shard) UpdateCourier(
	ctx context.Context, id string, by order.Actor, edit func(*courier.Courier) error,
) (courier.Courier, error) {
	return s.changeCourier(ctx, id, by, func(_ *proposal, c *courier.Courier) error { return edit(c) })
}

// SuspendCourier keeps a courier out. Their jobs are dispatched again, or if they
// have the goods, put in the dispatchers' queue.
func (s *Shard) SuspendCourier(ctx context.Context, id, reason string, by order.Actor) (courier.Courier, error) {
	const why = "its courier was suspended"
	current, err := s.City(ctx)
	if err != nil {
		return courier.Courier{}, err
	}
	return s.changeCourier(ctx, id, by, func(p *proposal, c *courier.Courier) error {
		c.Suspended = true
		c.SuspensionReason = reason
		c.Availability = courier.Offline
		drafts, err := s.readDrafts(ctx, c.Route.OrderIDs())
		if err != nil {
			return err
		}
		for _, d := range drafts {
			// It has moved on since the courier was read, so the proposal will lose its race.
			if d.CourierID != id {
				continue
			}
			scene := p.scene(current, &d.Order, order.Cause{Actor: by})
			hasGoods := d.TakeBack(why, scene) != nil
			if hasGoods && !d.Attention.Has(order.CourierSuspended) {
				d.Flag(order.CourierSuspended, id, why, scene.By)
			}
		}
		p.save(drafts...)
		return nil
	})
}

// changeCourier has edit change a courier, and stores them. edit may run more than once.
func (s *Shard) changeCourier(
	ctx context.Context, id string, by order.Actor, edit func(*proposal, *courier.Courier) error,
) (changed courier.Courier, err error) {
	release, err := s.courierTurns.Take(ctx, id)
	if err != nil {
		return changed, err
	}
	defer release()
	err = s.propose(ctx, func(p *proposal) error {
		stored, err := s.Courier(ctx, id)
		if err != nil {
			return err
		}
		c := p.involve(stored)
		err = edit(p, c)
		changed = *c
		p.log(loggedCourier(&stored), loggedCourier(c), by)
		return err
	})
	return changed, err
}

// Courier returns one courier.
func (s *Shard) Courier(ctx context.Context, id string) (courier.Courier, error) {
	row, err := s.reader.Courier.Query().Where(couriers.CourierID(id)).Only(ctx)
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
func (s *Shard) Couriers(ctx context.Context, filter CourierFilter, page Page) ([]courier.Courier, error) {
	return listCouriers(ctx, s.reader, filter, page)
}

func listCouriers(ctx context.Context, db *ent.Client, filter CourierFilter, page Page) ([]courier.Courier, error) {
	query := db.Courier.Query().Where(couriers.CourierIDGT(page.After)).Order(couriers.ByCourierID())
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

// ChangedCouriers returns the couriers who are stored at a later version than the known one.
func (s *Shard) ChangedCouriers(ctx context.Context, known map[string]int64) (changed []courier.Courier, err error) {
	versionRows, err := s.reader.Courier.Query().Select(couriers.FieldCourierID, couriers.FieldVersion).All(ctx)
	if err != nil {
		return nil, err
	}
	var changedIDs []string
	for _, row := range versionRows {
		if row.Version > known[row.CourierID] {
			changedIDs = append(changedIDs, row.CourierID)
		}
	}
	for ids := range slices.Chunk(changedIDs, batchSize) {
		rows, err := s.reader.Courier.Query().Where(couriers.CourierIDIn(ids...)).All(ctx)
		if err != nil {
			return nil, err
		}
		changed = append(changed, lists.Map(rows, courierOf)...)
	}
	return changed, nil
}

func (b *batch) saveCouriers(ctx context.Context) error {
	var created [][]column
	var edits []rowEdit
	for _, p := range b.proposals {
		for id, c := range p.couriers {
			before, existed := p.couriersAsRead[id]
			if !existed {
				created = append(created, courierColumns(c))
				continue
			}
			before.Version-- // Involving them raised it.
			changed := changedColumns(courierColumns(&before), courierColumns(c))
			edits = append(edits, rowEdit{key: id, version: before.Version, columns: changed})
		}
	}
	slices.SortFunc(edits, func(a, b rowEdit) int { return cmp.Compare(a.key, b.key) })
	if err := b.editRows(ctx, couriers.Table, couriers.FieldCourierID, edits); err != nil {
		return err
	}
	return b.insertRows(ctx, couriers.Table, created)
}

func courierOf(row *ent.Courier) courier.Courier {
	return courier.Courier{
		City:             row.City,
		ID:               row.CourierID,
		Version:          row.Version,
		Name:             row.Name,
		Phone:            row.Phone,
		Vehicle:          row.Vehicle,
		Rating:           row.Rating,
		RatingCount:      row.RatingCount,
		LoadLimit:        row.LoadLimit,
		ZoneIDs:          row.ZoneIds,
		Availability:     row.Availability,
		Suspended:        row.Suspended,
		SuspensionReason: row.SuspensionReason,
		Route:            row.Route,
		ShiftEnd:         row.ShiftEndsAt.UTC(),
		Revocations:      row.Revocations,
		Devices:          row.Devices,
		CashMinor:        row.CashMinor,
		CreateTime:       row.CreatedAt.UTC(),
	}
}

func courierColumns(c *courier.Courier) []column {
	return []column{
		{couriers.FieldCourierID, c.ID},
		{couriers.FieldVersion, c.Version},
		{couriers.FieldName, c.Name},
		{couriers.FieldPhone, c.Phone},
		{couriers.FieldVehicle, c.Vehicle},
		{couriers.FieldRating, c.Rating},
		{couriers.FieldRatingCount, c.RatingCount},
		{couriers.FieldLoadLimit, c.LoadLimit},
		{couriers.FieldZoneIds, c.ZoneIDs},
		{couriers.FieldAvailability, c.Availability},
		{couriers.FieldSuspended, c.Suspended},
		{couriers.FieldSuspensionReason, c.SuspensionReason},
		{couriers.FieldRoute, c.Route},
		{couriers.FieldShiftEndsAt, timeOrNull(c.ShiftEnd)},
		{couriers.FieldRevocations, c.Revocations},
		{couriers.FieldDevices, c.Devices},
		{couriers.FieldCashMinor, c.CashMinor},
		{couriers.FieldCreatedAt, c.CreateTime},
	}
}
