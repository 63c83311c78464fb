package store

import (
	"context"
	"maps"
	"slices"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	orders "github.com/courierd/courierd/store/internal/ent/order"
)

const (
	// DueBatch is the most timeouts that new orders wait behind, after an outage.
	DueBatch   = 100
	dueHorizon = time.Second
	// A board of more than this in one state is no use to a person.
	liveLimit = 5000
)

// Agenda reads, round after round, the orders of a city that dispatch must look
// at. It remembers them, so that a long backlog costs one narrow query a round.
// It is not safe for concurrent use.
type Agenda struct {
	// NextDue is when to read again at the latest, so that no deadline waits. It is
	// in the past while a backlog remains.
	NextDue time.Time

	shard *Shard
	known map[string]*order.Draft
}

// Agenda returns a new agenda for the city.
func (s *Shard) Agenda() *Agenda { return &Agenda{shard: s} }

// Read returns the orders that wait for a courier, those with the given IDs, and one
// batch of those past their deadline, oldest first. The caller must not change them.
func (a *Agenda) Read(ctx context.Context, also []string) ([]*order.Draft, error) {
	versions := make(map[string]int64)
	waiting := a.shard.reader.Order.Query().
		Where(orders.State(order.PendingAssign), throughIndex(orders.Table, ordersByState))
	if err := readVersions(ctx, waiting, versions); err != nil {
		return nil, err
	}
	if err := a.readDue(ctx, versions); err != nil {
		return nil, err
	}
	return a.readWith(ctx, also, versions)
}

// Named returns the orders with the given IDs, oldest first. The caller must not change them.
func (a *Agenda) Named(ctx context.Context, ids []string) ([]*order.Draft, error) {
	return a.readWith(ctx, ids, make(map[string]int64))
}

// readWith returns the orders with the given IDs, and those whose versions are already known.
func (a *Agenda) readWith(ctx context.Context, also []string, versions map[string]int64) ([]*order.Draft, error) {
	for ids := range slices.Chunk(also, batchSize) {
		named := a.shard.reader.Order.Query().Where(orders.IDIn(ids...))
		if err := readVersions(ctx, named, versions); err != nil {
			return nil, err
		}
	}
	drafts, err := a.Recall(ctx, versions)
	slices.SortFunc(drafts, compareDrafts)
	return drafts, err
}

// readVersions adds the versions of the orders that a query finds, by ID.
func readVersions(ctx context.Context, query *ent.OrderQuery, versions map[string]int64) error {
	rows, err := query.Select(orders.FieldVersion).All(ctx)
	for _, row := range rows {
		versions[row.ID] = row.Version
	}
	return err
}

// readDue adds the versions of one batch of orders that are past their deadline, and sets NextDue.
func (a *Agenda) readDue(ctx context.Context, versions map[string]int64) error {
	now := a.shard.Now()
	horizon := now.Add(dueHorizon)
	soon, err := a.shard.reader.Order.Query().
		Where(orders.DueAtLTE(horizon), sortedBy(orders.FieldDueAt), throughIndex(orders.Table, ordersByDeadline)).
		Limit(DueBatch+1).
		Select(orders.FieldVersion, orders.FieldDueAt).
		All(ctx)
	if err != nil {
		return err
	}
	a.NextDue = horizon
	for i, row := range soon {
		if i == DueBatch || row.DueAt.After(now) {
			a.NextDue = row.DueAt
			break
		}
		versions[row.ID] = row.Version
	}
	return nil
}

// Live returns the orders that are unfinished or need a person, in no order. The caller must not change them.
func (a *Agenda) Live(ctx context.Context) ([]*order.Draft, error) {
	versions := make(map[string]int64)
	queue := a.shard.reader.Order.Query().Where(needsAttention())
	if err := readVersions(ctx, newestLive(queue, ordersByAttention), versions); err != nil {
		return nil, err
	}
	for _, state := range order.States {
		if state.Final() {
			continue
		}
		inState := a.shard.reader.Order.Query().Where(orders.State(state))
		if err := readVersions(ctx, newestLive(inState, ordersByState), versions); err != nil {
			return nil, err
		}
	}
	return a.Recall(ctx, versions)
}

func newestLive(query *ent.OrderQuery, index string) *ent.OrderQuery {
	newestFirst := func(s *entsql.Selector) { s.OrderBy(entsql.Desc(orders.FieldCreatedAt)) }
	return query.Where(newestFirst, throughIndex(orders.Table, index)).Limit(liveLimit)
}

// DueTime returns the deadline of an order as it was last read, or zero.
func (a *Agenda) DueTime(id string) time.Time {
	if d := a.known[id]; d != nil {
		return d.DueTime
	}
	return time.Time{}
}

// Recall returns those of the orders that are stored, each at the version given or a later one, in
// no order. It reads only those that have changed. The caller must not change them.
func (a *Agenda) Recall(ctx context.Context, versions map[string]int64) ([]*order.Draft, error) {
	current := make(map[string]*order.Draft, len(versions))
	var changed []string
	for id, version := range versions {
		if d := a.remembered(id, version); d != nil {
			current[id] = d
		} else {
			changed = append(changed, id)
		}
	}
	drafts, err := a.shard.readDrafts(ctx, changed)
	if err != nil {
		return nil, err
	}
	for _, d := range drafts {
		current[d.ID] = d
	}
	a.known = current
	return slices.Collect(maps.Values(current)), nil
}

// remembered returns nil unless the agenda or the cache has the order at the version or a later one.
func (a *Agenda) remembered(id string, version int64) *order.Draft {
	if d := a.known[id]; d != nil && d.Version >= version {
		return d
	}
	if d, _ := a.shard.store.cache.Order(a.shard.cityID, id); d != nil && d.Version >= version {
		return d
	}
	return nil
}

// Commit stores a decision of dispatch. It fails with ErrConflict if an order has
// changed since it was read, and with a refusal if the courier has.
func (s *Shard) Commit(ctx context.Context, decision dispatch.Decision) error {
	return s.proposeOnce(ctx, func(p *proposal) error {
		if decision.Finish != nil {
			c, err := s.Courier(ctx, decision.CourierID)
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
