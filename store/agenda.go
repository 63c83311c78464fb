package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	orders "github.com/courierd/courierd/store/internal/ent/order"
)

const (
	// DueBatch is the most timeouts that new orders wait behind, after an outage.
	DueBatch   = 100
	dueHorizon = time.Second
)

// Agenda reads, round after round, the orders of a city that dispatch must look
// at. It remembers them, so that a long backlog costs one narrow query a round.
// It is not safe for concurrent use.
type Agenda struct {
	// NextDue is when to read again at the latest, so that no deadline waits. It is
	// in the past while a backlog remains.
	NextDue time.Time

	store *Store
	city  string
	known map[string]*order.Draft
}

// Agenda returns a new agenda for a city.
func (s *Store) Agenda(city string) *Agenda { return &Agenda{store: s, city: city} }

// Read returns the orders that wait for a courier, those with the given IDs, and one
// batch of those past their deadline, oldest first. The caller must not change them.
func (a *Agenda) Read(ctx context.Context, also []string) ([]*order.Draft, error) {
	db, now := a.store.reader, a.store.Now()
	rows, err := db.Order.Query().Where(orders.City(a.city), orders.State(order.PendingAssign)).
		Select(orders.FieldVersion).All(ctx)
	if err != nil {
		return nil, err
	}
	soon, err := db.Order.Query().Where(orders.City(a.city), orders.DueAtLTE(now.Add(dueHorizon))).
		Order(orders.ByDueAt()).Limit(DueBatch+1).Select(orders.FieldVersion, orders.FieldDueAt).All(ctx)
	if err != nil {
		return nil, err
	}
	a.NextDue = now.Add(dueHorizon)
	for i, row := range soon {
		if i == DueBatch || row.DueAt.After(now) {
			a.NextDue = row.DueAt
			break
		}
		rows = append(rows, row)
	}
	for ids := range slices.Chunk(also, batchSize) {
		named, err := db.Order.Query().Where(orders.IDIn(ids...)).Select(orders.FieldVersion).All(ctx)
		if err != nil {
			return nil, err
		}
		rows = append(rows, named...)
	}
	current, err := a.refresh(ctx, rows)
	if err != nil {
		return nil, err
	}
	a.known = current
	return lists.Map(slices.Sorted(maps.Keys(current)), func(id string) *order.Draft { return current[id] }), nil
}

// A board of more than this in one state is no use to a person.
const liveLimit = 5000

// Live returns the orders that are unfinished or need a person, in no order. The caller must not change them.
func (a *Agenda) Live(ctx context.Context) ([]*order.Draft, error) {
	filters := []OrderFilter{{NeedsAttention: true}}
	for _, state := range order.States {
		if !state.Final() {
			filters = append(filters, OrderFilter{States: []order.State{state}})
		}
	}
	versions := make(map[string]int64)
	for _, filter := range filters {
		rows, err := a.store.reader.Order.Query().Where(filter.conditions(a.city)...).Where(newestFirst(filter.scans()[0].index)).
			Limit(liveLimit).Select(orders.FieldVersion).All(ctx)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			versions[row.ID] = row.Version
		}
	}
	return a.Recall(ctx, versions)
}

// DueTime returns the deadline of an order as it was last read, or zero.
func (a *Agenda) DueTime(id string) time.Time {
	if d := a.known[id]; d != nil {
		return d.DueTime
	}
	return time.Time{}
}

// Recall returns those of the orders that are stored, each at the version given or a
// later one, in no order. The caller must not change them.
func (a *Agenda) Recall(ctx context.Context, versions map[string]int64) ([]*order.Draft, error) {
	rows := make([]*ent.Order, 0, len(versions))
	for id, version := range versions {
		rows = append(rows, &ent.Order{ID: id, Version: version})
	}
	current, err := a.refresh(ctx, rows)
	if err != nil {
		return nil, err
	}
	a.known = current
	return slices.Collect(maps.Values(current)), nil
}

// refresh returns the orders of the rows, reading only those that have changed.
func (a *Agenda) refresh(ctx context.Context, rows []*ent.Order) (map[string]*order.Draft, error) {
	current := make(map[string]*order.Draft, len(rows))
	var changed []string
	for _, row := range rows {
		if d := a.known[row.ID]; d != nil && d.Version >= row.Version {
			current[row.ID] = d
		} else if d, _ := a.store.cache.order(a.city, row.ID); d != nil && d.Version >= row.Version {
			current[row.ID] = d
		} else {
			changed = append(changed, row.ID)
		}
	}
	drafts, err := a.store.readDrafts(ctx, a.city, changed)
	for _, d := range drafts {
		current[d.ID] = d
	}
	return current, err
}

// Commit stores a decision of dispatch. It fails with ErrConflict if an order has
// changed since it was read, and with a refusal if the courier has.
func (s *Store) Commit(ctx context.Context, decision dispatch.Decision) error {
	return s.proposeOnce(ctx, decision.Drafts[0].City, func(p *proposal) error {
		if decision.Finish != nil {
			c, err := s.Courier(ctx, p.city, decision.CourierID)
			if err != nil {
				return err
			}
			if err := decision.Finish(p.involve(c)); err != nil {
				return err
			}
		}
		p.save(decision.Drafts...)
		return nil
	})
}
