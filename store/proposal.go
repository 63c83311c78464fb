package store

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	"go.opentelemetry.io/otel/trace"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/dialect"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	"github.com/courierd/courierd/store/internal/ent/predicate"
)

// Each lost race is another change's progress, so few attempts are ever
// needed. The limit only keeps a fault from spinning.
const maxAttempts = 50

// proposal is a change to one city's orders and couriers. It is decided with no lock, and
// stored whole only if every order and courier is still at the version that it read.
type proposal struct {
	store *Store
	city  string
	// cityVersion is set if the city was taken from memory, and must still be its version too.
	cityVersion int64
	// couriers are edited in place, and unedited is how they were read. A new one has no such entry.
	couriers map[string]*courier.Courier
	unedited map[string]courier.Courier
	drafts   []*order.Draft
	command  *storedAnswer
	// also, if set, writes further rows in the same transaction.
	also func(context.Context, *transaction) error
}

// propose has decide fill in a proposal and stores it, again if it loses a race.
func (s *Store) propose(ctx context.Context, city string, decide func(*proposal) error) error {
	return untilWon(func() error { return s.proposeOnce(ctx, city, decide) })
}

func untilWon(attempt func() error) (err error) {
	for range maxAttempts {
		if err = attempt(); !dialect.LostRace(err) {
			break
		}
	}
	return err
}

// Conflicts counts the changes that have lost a race.
func (s *Store) Conflicts() int64 { return s.conflicts.Load() }

func (s *Store) proposeOnce(ctx context.Context, city string, decide func(*proposal) error) (err error) {
	// It is traced only as part of a call that is.
	ctx, span := trace.SpanFromContext(ctx).TracerProvider().Tracer("courierd").Start(ctx, "transaction")
	defer span.End()
	p := &proposal{store: s, city: city}
	if err = decide(p); err == nil && (len(p.drafts) > 0 || len(p.couriers) > 0 || p.command != nil) {
		err = s.committerOf(city).commit(ctx, p)
	}
	if dialect.LostRace(err) {
		s.conflicts.Add(1)
		span.AddEvent("lost a race")
	}
	return err
}

// save is the one way in which an order is written.
func (p *proposal) save(drafts ...*order.Draft) {
	for _, d := range drafts {
		if len(d.Events) > 0 {
			p.drafts = append(p.drafts, d)
		}
	}
}

// involve takes in a courier as read. Their version rises even if nothing else changes,
// so that of two changes which rest on the same record only one is stored.
func (p *proposal) involve(c courier.Courier) *courier.Courier {
	if p.couriers == nil {
		p.couriers, p.unedited = make(map[string]*courier.Courier), make(map[string]courier.Courier)
	}
	c.Version++
	p.couriers[c.ID], p.unedited[c.ID] = &c, c
	return &c
}

// readCouriers involves those of the couriers who exist.
func (p *proposal) readCouriers(ctx context.Context, ids ...string) error {
	for _, id := range ids {
		if id == "" || p.couriers[id] != nil {
			continue
		}
		if c, err := p.store.Courier(ctx, p.city, id); err == nil {
			p.involve(c)
		} else if refusal.ReasonOf(err) != refusal.NotFound {
			return err
		}
	}
	return nil
}

func (p *proposal) edited(c *courier.Courier) bool { return !reflect.DeepEqual(*c, p.unedited[c.ID]) }

// scene returns what a change to an order needs, with the couriers involved so far.
func (p *proposal) scene(city City, o *order.Order, by order.Cause) order.Scene {
	if by.Time.IsZero() {
		by.Time = p.store.Now()
	}
	s := order.Scene{By: by, Rules: city.Rules(o.Pickup.Point, by.Time), Tariffs: city.Tariffs, Couriers: p.couriers, Fixes: make(map[string]courier.Fix)}
	for id := range p.couriers {
		s.Fixes[id] = p.store.locate(city.ID, id)
	}
	return s
}

// unlessStale returns a refusal only if the order is still as it was read. Its couriers
// were read after it, and may have changed with it.
func (p *proposal) unlessStale(ctx context.Context, d *order.Draft, refused error) error {
	if errors.Is(refused, order.ErrTaken) {
		// No courier's record bears on this one, and in a rush it is most of them.
		return refused
	}
	current, err := p.store.reader.Order.Query().Where(orders.ID(d.ID), orders.Version(d.BaseVersion())).Exist(ctx)
	if err == nil && !current {
		err = ErrConflict
	}
	return cmp.Or(err, refused)
}

// rowKey names a row that only one proposal of a batch may write.
type rowKey struct {
	orderID, courierID string
	caller, key        string
}

func requestKey(r order.Request) rowKey { return rowKey{caller: r.Caller, key: r.Key} }

func (p *proposal) rows() (keys []rowKey) {
	for _, d := range p.drafts {
		keys = append(keys, rowKey{orderID: d.ID})
	}
	if p.placesOrder() {
		keys = append(keys, requestKey(p.drafts[0].Request))
	}
	for id := range p.couriers {
		keys = append(keys, rowKey{courierID: id})
	}
	return keys
}

func (p *proposal) placesOrder() bool { return len(p.drafts) == 1 && p.drafts[0].BaseVersion() == 0 }

// doubts reads, once for a whole batch, what its proposals took on trust: that the city is as
// remembered, and that a new order's key is unused. It returns whether a proposal was wrong to.
func (s *Store) doubts(ctx context.Context, cityID string, batch []*proposal) (wrong func(*proposal) bool, err error) {
	var city City
	var requests []predicate.Order
	for _, p := range batch {
		if p.cityVersion != 0 && city.Version == 0 {
			if city, err = s.City(ctx, cityID); err != nil {
				return nil, err
			}
		}
		if p.placesOrder() {
			request := p.drafts[0].Request
			requests = append(requests, orders.And(orders.Caller(request.Caller), orders.IdempotencyKey(request.Key)))
		}
	}
	used := make(map[rowKey]bool)
	if len(requests) > 0 {
		rows, err := s.reader.Order.Query().Where(orders.City(cityID), orders.Or(requests...)).Select(orders.FieldCaller, orders.FieldIdempotencyKey).All(ctx)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			used[rowKey{caller: row.Caller, key: row.IdempotencyKey}] = true
		}
	}
	return func(p *proposal) bool {
		return p.cityVersion != 0 && p.cityVersion < city.Version || p.placesOrder() && used[requestKey(p.drafts[0].Request)]
	}, nil
}

// change says what storing the proposal touches, but for Outgoing.
func (p *proposal) change() Change {
	change := Change{CityID: p.city, Drafts: p.drafts}
	for id, c := range p.couriers {
		if change.Couriers = append(change.Couriers, *c); p.edited(c) {
			change.CourierIDs = append(change.CourierIDs, id)
		}
	}
	for _, d := range p.drafts {
		if change.OrderIDs = append(change.OrderIDs, d.ID); d.CourierID != "" {
			change.CourierIDs = append(change.CourierIDs, d.CourierID)
		}
		// An open offer shows the order's tip and drop-off.
		restated := slices.ContainsFunc(d.Events, func(e order.Event) bool {
			return e.Kind == order.Escalated || e.Kind == order.Adjusted || e.Kind == order.DropoffChanged
		})
		for _, offer := range d.Offers {
			if max(offer.OpenVersion, offer.CloseVersion) > d.BaseVersion() || restated && offer.State == order.Open {
				change.CourierIDs = append(change.CourierIDs, offer.CourierID)
			}
		}
	}
	slices.Sort(change.CourierIDs)
	change.CourierIDs = slices.Compact(change.CourierIDs)
	return change
}
