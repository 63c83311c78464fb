package store

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	jobs "github.com/courierd/courierd/store/internal/ent/job"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
	orders "github.com/courierd/courierd/store/internal/ent/order"
)

func readDraft(ctx context.Context, db *ent.Client, city, id string) (*order.Draft, error) {
	drafts, err := readDrafts(ctx, db, city, []string{id})
	if err != nil {
		return nil, err
	}
	if len(drafts) == 0 {
		return nil, order.NotFound(id)
	}
	return drafts[0], nil
}

// readDrafts reads up to batchSize orders, by ID, with no lock.
func readDrafts(ctx context.Context, db *ent.Client, city string, ids []string) ([]*order.Draft, error) {
	rows, err := db.Order.Query().Where(orders.City(city), orders.IDIn(ids...)).Order(orders.ByID()).All(ctx)
	if err != nil {
		return nil, err
	}
	drafts := make([]*order.Draft, len(rows))
	offered := make(map[string]*order.Draft)
	var offeredIDs []string
	for i, row := range rows {
		drafts[i] = &order.Draft{Order: orderOf(row)}
		if drafts[i].CanHaveOpenOffers() {
			offered[row.ID], offeredIDs = drafts[i], append(offeredIDs, row.ID)
		}
	}
	if len(offered) == 0 {
		return drafts, nil
	}
	offerRows, err := db.Offer.Query().Where(offers.City(city), offers.OrderIDIn(offeredIDs...)).All(ctx)
	if err != nil {
		return nil, err
	}
	for _, offer := range oldestFirst(offerRows) {
		// The offers were read after their order. Undoing what happened in between
		// keeps the draft true of one version.
		d := offered[offer.OrderID]
		if offer.CloseVersion > d.Version {
			offer.State, offer.CloseVersion = order.Open, 0
		}
		if offer.Attempt == d.Attempt && offer.OpenVersion <= d.Version {
			d.Offers = append(d.Offers, offer)
		}
	}
	return drafts, nil
}

// oldestFirst sorts here, because ORDER BY id can tempt MySQL off its index.
func oldestFirst(rows []*ent.Offer) []order.Offer {
	slices.SortFunc(rows, func(a, b *ent.Offer) int { return a.ID - b.ID })
	return mapAll(rows, offerOf)
}

// saveOrder is the one way in which an order is written. It fails with
// ErrConflict unless the order is still at the version that the draft read.
func (tx *transaction) saveOrder(ctx context.Context, d *order.Draft) error {
	if len(d.Events) == 0 {
		return nil
	}
	if err := tx.saveOrderRow(ctx, d); err != nil {
		return err
	}
	tx.change.OrderIDs, tx.change.Drafts = append(tx.change.OrderIDs, d.ID), append(tx.change.Drafts, d)
	if d.CourierID != "" {
		tx.change.CourierIDs = append(tx.change.CourierIDs, d.CourierID)
	}
	// An open offer shows the order's tip and drop-off.
	if slices.ContainsFunc(d.Events, func(e order.Event) bool {
		return e.Kind == order.Escalated || e.Kind == order.Adjusted || e.Kind == order.DropoffChanged
	}) {
		for _, offer := range d.Offers {
			if offer.State == order.Open {
				tx.change.CourierIDs = append(tx.change.CourierIDs, offer.CourierID)
			}
		}
	}
	err := tx.db.OrderEvent.MapCreateBulk(d.Events, func(create *ent.OrderEventCreate, i int) {
		setEvent(create.SetCity(d.City), d.Events[i])
	}).Exec(ctx)
	if err != nil {
		return err
	}
	if err := tx.saveOffers(ctx, d); err != nil {
		return err
	}
	if err := tx.saveBooks(ctx, d); err != nil {
		return err
	}
	if err := tx.saveNotices(ctx, d); err != nil {
		return err
	}
	if err := tx.discard(ctx, d.Discarded...); err != nil {
		return err
	}
	return tx.saveJob(ctx, d)
}

func (tx *transaction) saveOrderRow(ctx context.Context, d *order.Draft) error {
	if d.BaseVersion() == 0 {
		create := tx.db.Order.Create()
		setOrderTerms(create, &d.Order)
		setOrderProgress(create.Mutation(), &d.Order)
		setOrderMoney(create.Mutation(), &d.Order)
		return conflictIfDuplicate(create.Exec(ctx))
	}
	// UpdateOne would recheck the version with a read, and could miss a lost race.
	update := tx.db.Order.Update().Where(orders.ID(d.ID), orders.Version(d.BaseVersion()))
	setOrderProgress(update.Mutation(), &d.Order)
	if _, moved := d.MoneyEvent(); moved {
		setOrderMoney(update.Mutation(), &d.Order)
	}
	if slices.ContainsFunc(d.Events, func(e order.Event) bool { return e.Kind == order.Erased }) {
		update.SetPickup(d.Pickup).SetDropoff(d.Dropoff).SetErasedAt(d.EraseTime).ClearHandover()
		if err := tx.forgetPINs(ctx, d); err != nil {
			return err
		}
	}
	return exactlyOne(update.Save(ctx))
}

func (tx *transaction) saveOffers(ctx context.Context, d *order.Draft) error {
	type outcome struct {
		state   order.OfferState
		version int64
	}
	var made []order.Offer
	closed := make(map[outcome][]string)
	for _, offer := range d.Offers {
		switch {
		case offer.OpenVersion > d.BaseVersion():
			made = append(made, offer)
		case offer.CloseVersion > d.BaseVersion():
			key := outcome{offer.State, offer.CloseVersion}
			closed[key] = append(closed[key], offer.ID)
		default:
			continue
		}
		tx.change.CourierIDs = append(tx.change.CourierIDs, offer.CourierID)
	}
	for to, ids := range closed {
		err := tx.db.Offer.Update().Where(offers.City(d.City), offers.OfferIDIn(ids...), offers.OrderID(d.ID)).
			SetState(to.state).SetCloseVersion(to.version).Exec(ctx)
		if err != nil {
			return err
		}
	}
	if len(made) == 0 {
		return nil
	}
	return tx.db.Offer.MapCreateBulk(made, func(create *ent.OfferCreate, i int) {
		setOffer(create.SetCity(d.City), made[i])
	}).Exec(ctx)
}

// saveJob takes or frees a slot of the courier, whom the transaction has locked.
func (tx *transaction) saveJob(ctx context.Context, d *order.Draft) error {
	for _, event := range d.Events {
		var err error
		switch {
		case event.TakesJob():
			err = tx.takeSlot(ctx, event)
		case event.FreesJob():
			_, err = tx.db.Job.Delete().Where(jobs.City(d.City), jobs.OrderID(d.ID)).Exec(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// takeSlot never goes past the limit's last slot. Were the route ever wrong
// about the load, the unique key would refuse the job.
func (tx *transaction) takeSlot(ctx context.Context, event order.Event) error {
	taken, err := tx.db.Job.Query().Where(jobs.City(tx.city()), jobs.CourierID(event.CourierID)).Select(jobs.FieldSlot).Ints(ctx)
	if err != nil {
		return err
	}
	slot := 1
	for slot < event.LoadLimit && slices.Contains(taken, slot) {
		slot++
	}
	return tx.db.Job.Create().SetCity(tx.city()).SetOrderID(event.OrderID).SetCourierID(event.CourierID).SetSlot(slot).Exec(ctx)
}

// unlessStale returns a refusal only if the order is still as it was read. Waiting
// for a courier's lock takes time, and the order may have changed with the courier.
func (tx *transaction) unlessStale(ctx context.Context, d *order.Draft, refused error) error {
	if errors.Is(refused, order.ErrTaken) {
		// No courier's lock bears on this one, and in a rush it is most of them.
		return refused
	}
	current, err := tx.db.Order.Query().Where(orders.ID(d.ID), orders.Version(d.BaseVersion())).Exist(ctx)
	if err == nil && !current {
		err = ErrConflict
	}
	return cmp.Or(err, refused)
}
