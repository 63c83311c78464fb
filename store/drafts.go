package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
	orders "github.com/courierd/courierd/store/internal/ent/order"
)

func (s *Shard) readDraft(ctx context.Context, id string) (*order.Draft, error) {
	drafts, err := s.readDrafts(ctx, []string{id})
	if err != nil {
		return nil, err
	}
	if len(drafts) == 0 {
		return nil, order.NotFound(id)
	}
	return drafts[0], nil
}

// readDrafts reads orders, by ID, with no lock.
func (s *Shard) readDrafts(ctx context.Context, ids []string) (all []*order.Draft, err error) {
	for some := range slices.Chunk(lists.SortedSet(ids), batchSize) {
		began := time.Now()
		drafts, err := s.queryDrafts(ctx, some)
		if err != nil {
			return nil, err
		}
		s.store.cache.LearnOrders(drafts, began)
		all = append(all, drafts...)
	}
	return all, nil
}

func (s *Shard) queryDrafts(ctx context.Context, ids []string) ([]*order.Draft, error) {
	rows, err := s.reader.Order.Query().Where(orders.IDIn(ids...)).Order(orders.ByID()).All(ctx)
	if err != nil {
		return nil, err
	}
	drafts := make([]*order.Draft, len(rows))
	onOffer := make(map[string]*order.Draft)
	for i, row := range rows {
		drafts[i] = &order.Draft{Order: orderOf(row)}
		if drafts[i].CanHaveOpenOffers() {
			onOffer[row.ID] = drafts[i]
		}
	}
	if len(onOffer) == 0 {
		return drafts, nil
	}
	offerRows, err := s.reader.Offer.Query().Where(offers.OrderIDIn(slices.Collect(maps.Keys(onOffer))...)).All(ctx)
	if err != nil {
		return nil, err
	}
	for _, offer := range offersOldestFirst(offerRows) {
		// The offers were read after their order. Undoing what happened in between
		// keeps the draft true of one version.
		d := onOffer[offer.OrderID]
		if offer.CloseVersion > d.Version {
			offer.State = order.Open
			offer.CloseVersion = 0
		}
		if offer.Attempt == d.Attempt && offer.OpenVersion <= d.Version {
			d.Offers = append(d.Offers, offer)
		}
	}
	return drafts, nil
}

// offersOldestFirst sorts here, because ORDER BY id can tempt MySQL off its index.
func offersOldestFirst(rows []*ent.Offer) []order.Offer {
	slices.SortFunc(rows, func(a, b *ent.Offer) int { return a.ID - b.ID })
	return lists.Map(rows, offerOf)
}

func compareDrafts(a, b *order.Draft) int { return cmp.Compare(a.ID, b.ID) }
