package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"

	entdialect "entgo.io/ent/dialect"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	couriers "github.com/courierd/courierd/store/internal/ent/courier"
	jobs "github.com/courierd/courierd/store/internal/ent/job"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	events "github.com/courierd/courierd/store/internal/ent/orderevent"
)

// batch is proposals that share a transaction and no row.
type batch struct {
	*transaction
	proposals []*proposal
	// drafts are all of theirs, by ID.
	drafts []*order.Draft
}

func newBatch(tx *transaction, proposals []*proposal) *batch {
	b := &batch{transaction: tx, proposals: proposals}
	for _, p := range proposals {
		b.drafts = append(b.drafts, p.drafts...)
	}
	slices.SortFunc(b.drafts, compareDrafts)
	return b
}

// write locks couriers and then orders, each by ascending ID.
func (b *batch) write(ctx context.Context) (err error) {
	// No caller is above this goroutine, to keep one bad order from stopping the node.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	steps := []func(context.Context) error{
		b.lockWithoutWaiting,
		b.saveCouriers,
		b.saveShifts,
		b.saveOrders,
		b.savePhoneKeys,
		b.saveEvents,
		b.saveStaleHours,
		b.saveOffers,
		b.saveJobs,
		b.saveErasures,
		b.saveAddresses,
		b.saveMessages,
		b.saveFurtherRows,
		b.saveChangeLog,
		b.saveBooks,
		b.saveNotices,
		b.saveCommands,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// lockWithoutWaiting fails with ErrConflict if another transaction holds one of the batch's couriers or
// orders. The batch is then split, until the proposal that must wait is alone.
func (b *batch) lockWithoutWaiting(ctx context.Context) error {
	// SQLite has one writer, and so no lock on a row.
	if len(b.proposals) == 1 || b.shard.store.db.Name != entdialect.MySQL {
		return nil
	}
	var courierIDs, orderIDs []string
	for _, p := range b.proposals {
		courierIDs = slices.AppendSeq(courierIDs, maps.Keys(p.couriersAsRead))
	}
	for _, d := range b.drafts {
		if d.BaseVersion() > 0 {
			orderIDs = append(orderIDs, d.ID)
		}
	}
	if err := b.tryLocking(ctx, couriers.Table, couriers.FieldCourierID, courierIDs); err != nil {
		return err
	}
	return b.tryLocking(ctx, orders.Table, orders.FieldID, orderIDs)
}

func (b *batch) tryLocking(ctx context.Context, table, keyColumn string, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	among, args := inList(keys, b.shard.cityID)
	query := "SELECT COUNT(*) FROM " + b.throughKey(table) +
		" WHERE city = ? AND " + keyColumn + " " + among + " FOR UPDATE NOWAIT"
	_, err := queryRows[int](ctx, plainSQL(b.db), query, args)
	if err != nil && !Lost(err) {
		return errors.Join(ErrConflict, err)
	}
	return err
}

// saveOrders writes the columns whose values have changed, whatever changed them.
func (b *batch) saveOrders(ctx context.Context) error {
	var placed [][]column
	var edits []rowEdit
	for _, d := range b.drafts {
		columns := orderColumns(&d.Order)
		if d.BaseVersion() == 0 {
			placed = append(placed, append(columns, orderIdentityColumns(&d.Order)...))
			continue
		}
		if before := b.asRead(d); before != nil {
			columns = changedColumns(orderColumns(before), columns)
		}
		edits = append(edits, rowEdit{key: d.ID, version: d.BaseVersion(), columns: columns})
	}
	if err := b.editRows(ctx, orders.Table, orders.FieldID, edits); err != nil {
		return err
	}
	return conflictIfDuplicate(b.insertRows(ctx, orders.Table, placed))
}

// asRead returns an order as it was before a draft's changes, or nil if that is no longer in memory.
func (b *batch) asRead(d *order.Draft) *order.Order {
	known, _ := b.shard.store.cache.Order(d.City, d.ID)
	if known == nil || known.Version != d.BaseVersion() {
		return nil
	}
	return &known.Order
}

func (b *batch) saveEvents(ctx context.Context) error {
	var rows [][]column
	for _, d := range b.drafts {
		rows = append(rows, lists.Map(d.Events, eventColumns)...)
	}
	return b.insertRows(ctx, events.Table, rows)
}

// offerEnding is how some offers closed, which one statement can store.
type offerEnding struct {
	state   order.OfferState
	version int64
	// orderID is set for a part of a bundle. The parts share an ID, so each is closed by its order too.
	orderID string
}

func (b *batch) saveOffers(ctx context.Context) error {
	var made []order.Offer
	closed := make(map[offerEnding][]string)
	for _, d := range b.drafts {
		for _, offer := range d.Offers {
			switch {
			case offer.OpenVersion > d.BaseVersion():
				made = append(made, offer)
			case offer.CloseVersion > d.BaseVersion():
				ending := offerEnding{state: offer.State, version: offer.CloseVersion}
				if offer.Size > 1 {
					ending.orderID = d.ID
				}
				closed[ending] = append(closed[ending], offer.ID)
			}
		}
	}
	for ending, ids := range closed {
		err := b.db.Offer.Update().
			Where(offers.OfferIDIn(ids...), equalsIfGiven(offers.FieldOrderID, ending.orderID)).
			SetState(ending.state).
			SetCloseVersion(ending.version).
			Exec(ctx)
		if err != nil {
			return err
		}
	}
	return b.insertRows(ctx, offers.Table, lists.Map(made, offerColumns))
}

// saveJobs frees and takes slots of couriers whose rows the batch has locked.
func (b *batch) saveJobs(ctx context.Context) error {
	var freed []string
	taken := make(map[string]order.Event)
	for _, d := range b.drafts {
		for _, event := range d.Events {
			if event.TakesJob() {
				taken[d.ID] = event
			} else if event.FreesJob() {
				freed = append(freed, d.ID)
				delete(taken, d.ID)
			}
		}
	}
	if len(freed) > 0 {
		if _, err := b.db.Job.Delete().Where(jobs.OrderIDIn(freed...)).Exec(ctx); err != nil {
			return err
		}
	}
	if len(taken) == 0 {
		return nil
	}
	return b.takeSlots(ctx, slices.Collect(maps.Values(taken)))
}

// takeSlots never goes past a limit's last slot. Were a route ever wrong about the
// load, the unique key would refuse the job.
func (b *batch) takeSlots(ctx context.Context, taken []order.Event) error {
	courierIDs := lists.Map(taken, func(e order.Event) string { return e.CourierID })
	rows, err := b.db.Job.Query().
		Where(jobs.CourierIDIn(courierIDs...)).
		Select(jobs.FieldCourierID, jobs.FieldSlot).
		All(ctx)
	if err != nil {
		return err
	}
	used := make(map[string][]int)
	for _, row := range rows {
		used[row.CourierID] = append(used[row.CourierID], row.Slot)
	}
	return insertAll(ctx, taken, b.db.Job.MapCreateBulk, func(create *ent.JobCreate, e order.Event) {
		slot := 1
		for slot < e.LoadLimit && slices.Contains(used[e.CourierID], slot) {
			slot++
		}
		used[e.CourierID] = append(used[e.CourierID], slot)
		create.SetOrderID(e.OrderID).SetCourierID(e.CourierID).SetSlot(slot)
	})
}

func (b *batch) saveFurtherRows(ctx context.Context) error {
	for _, p := range b.proposals {
		if p.also == nil {
			continue
		}
		if err := p.also(ctx, b.transaction); err != nil {
			return err
		}
	}
	return nil
}
