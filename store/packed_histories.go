package store

import (
	"context"
	"fmt"
	"slices"

	entdialect "entgo.io/ent/dialect"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
	"github.com/courierd/courierd/store/internal/pack"
)

// An order is packed long after it has finished. Its offers, and its events so far, then leave their tables for one
// row of packed_histories. Later events are rows as ever, until it is packed again. Read the rows first, and nothing
// can be missed, though some may be found in both.

type packedRow struct {
	ID      int64  `sql:"id"`
	OrderID string `sql:"order_id"`
	Packed  []byte `sql:"packed"`
}

// packedHistory is a row of packed_histories, opened. It is zero for an order that has none.
type packedHistory struct {
	pack.History
	rowID int64
}

// packedHistories returns, by order, those of the orders that have been packed.
func packedHistories(
	ctx context.Context, db entdialect.ExecQuerier, cityID string, orderIDs ...string,
) (map[string]packedHistory, error) {
	if len(orderIDs) == 0 {
		return nil, nil
	}
	among, args := inList(orderIDs, cityID)
	return packedWhere(ctx, db, "city = ? AND order_id "+among, args)
}

func packedWhere(
	ctx context.Context, db entdialect.ExecQuerier, condition string, args []any,
) (map[string]packedHistory, error) {
	query := "SELECT id, order_id, packed FROM packed_histories WHERE " + condition
	rows, err := queryRows[packedRow](ctx, db, query, args)
	if err != nil {
		return nil, err
	}
	histories := make(map[string]packedHistory, len(rows))
	for _, row := range rows {
		history, err := pack.Open(row.OrderID, row.Packed)
		if err != nil {
			return nil, fmt.Errorf("the packed history of order %s is damaged: %w", row.OrderID, err)
		}
		histories[row.OrderID] = packedHistory{History: history, rowID: row.ID}
	}
	return histories, nil
}

func (s *Shard) packedHistory(ctx context.Context, orderID string) (packedHistory, error) {
	packed, err := packedHistories(ctx, s.route.Readers, s.cityID, orderID)
	return packed[orderID], err
}

// followedBy returns the packed events, and then those of some rows that came later.
func (p packedHistory) followedBy(rows []order.Event) []order.Event {
	isPacked := func(e order.Event) bool { return e.Version <= p.Through() }
	return slices.Concat(p.Events, slices.DeleteFunc(rows, isPacked))
}

// offersOf returns all of an order's, oldest first. They are packed all at once.
func (s *Shard) offersOf(ctx context.Context, d *order.Draft) ([]order.Offer, error) {
	rows, err := s.reader.Offer.Query().Where(offers.OrderID(d.ID), offers.OpenVersionLTE(d.Version)).All(ctx)
	if err != nil || len(rows) > 0 || !d.State.Final() {
		return offersOldestFirst(rows), err
	}
	packed, err := s.packedHistory(ctx, d.ID)
	return packed.Offers, err
}

// isPackedOffer reports whether a courier had an offer that has been packed with the order that it goes by.
func (s *Shard) isPackedOffer(ctx context.Context, offerID, courierID string) (bool, error) {
	packed, err := s.packedHistory(ctx, order.IDOfListing(offerID))
	isIt := func(o order.Offer) bool { return o.ID == offerID && o.CourierID == courierID }
	return slices.ContainsFunc(packed.Offers, isIt), err
}

// refusePacked turns down a command that has no stored answer, if its answer may have been removed. It could
// otherwise take effect twice, as a claim. The answer must have been looked for first.
func (s *Shard) refusePacked(ctx context.Context, drafts []*order.Draft) error {
	for _, d := range drafts {
		if !d.State.Final() {
			continue
		}
		packed, err := s.packedHistory(ctx, d.ID)
		if err != nil {
			return err
		}
		if len(packed.Events) > 0 {
			const tooLate = "order %s finished too long ago to take a command, or to repeat its answer"
			return refusal.New(refusal.IllegalTransition, tooLate, d.Number)
		}
	}
	return nil
}
