package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
	orders "github.com/courierd/courierd/store/internal/ent/order"
)

func (s *Store) readDraft(ctx context.Context, city, id string) (*order.Draft, error) {
	drafts, err := s.readDrafts(ctx, city, []string{id})
	if err != nil {
		return nil, err
	}
	if len(drafts) == 0 {
		return nil, order.NotFound(id)
	}
	return drafts[0], nil
}

// readDrafts reads orders, by ID, with no lock.
func (s *Store) readDrafts(ctx context.Context, city string, ids []string) (all []*order.Draft, err error) {
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(ids))), batchSize) {
		began := time.Now()
		drafts, err := queryDrafts(ctx, s.reader, city, some)
		if err != nil {
			return nil, err
		}
		s.cache.learnOrders(drafts, began)
		all = append(all, drafts...)
	}
	return all, nil
}

func queryDrafts(ctx context.Context, db *ent.Client, city string, ids []string) ([]*order.Draft, error) {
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
	return lists.Map(rows, offerOf)
}

func compareDrafts(a, b *order.Draft) int { return cmp.Compare(a.ID, b.ID) }

// asStored returns a draft as a read would, once it is saved.
func asStored(d *order.Draft) *order.Draft {
	kept := &order.Draft{Order: d.Order}
	kept.Tip.Currency, kept.CourierPay.Currency = d.Price.Currency, d.Price.Currency
	for _, t := range []*time.Time{
		&kept.ReadyTime, &kept.PromisedTime, &kept.WindowStartTime, &kept.ReleaseTime, &kept.WaitTime, &kept.RungEndTime, &kept.StepEndTime,
		&kept.DueTime, &kept.AssignTime, &kept.PickupTime, &kept.FinishTime, &kept.ClaimedPickupTime, &kept.ClaimedFinishTime,
	} {
		*t = Storable(*t)
	}
	for _, offer := range d.Offers {
		if offer.ExpireTime = Storable(offer.ExpireTime); d.CanHaveOpenOffers() && offer.Attempt == d.Attempt {
			kept.Offers = append(kept.Offers, offer)
		}
	}
	return kept
}
