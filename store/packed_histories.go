package store

import (
	"context"
	"fmt"

	entdialect "entgo.io/ent/dialect"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/pack"
)

// An order is packed once, long after it has finished. Its events so far then leave order_events for one row of
// packed_histories, and any later ones are rows as ever. Read the rows first, and no event can be missed.

type packedRow struct {
	OrderID string `sql:"order_id"`
	Packed  []byte `sql:"packed"`
}

// packedEvents returns, by order, the events of those that have been packed.
func packedEvents(
	ctx context.Context, db entdialect.ExecQuerier, cityID string, orderIDs ...string,
) (map[string][]order.Event, error) {
	if len(orderIDs) == 0 {
		return nil, nil
	}
	among, args := inList(orderIDs, cityID)
	return packedWhere(ctx, db, "city = ? AND order_id "+among, args)
}

func packedWhere(
	ctx context.Context, db entdialect.ExecQuerier, condition string, args []any,
) (map[string][]order.Event, error) {
	rows, err := queryRows[packedRow](ctx, db, "SELECT order_id, packed FROM packed_histories WHERE "+condition, args)
	if err != nil {
		return nil, err
	}
	histories := make(map[string][]order.Event, len(rows))
	for _, row := range rows {
		if histories[row.OrderID], err = pack.Open(row.OrderID, row.Packed); err != nil {
			return nil, fmt.Errorf("the packed history of order %s is damaged: %w", row.OrderID, err)
		}
	}
	return histories, nil
}

// refusePacked turns down a command that has no stored answer, if its answer may have been removed. It could
// otherwise take effect twice, as a claim. The answer must have been looked for first.
func (s *Shard) refusePacked(ctx context.Context, drafts []*order.Draft) error {
	for _, d := range drafts {
		if !d.State.Final() {
			continue
		}
		packed, err := packedEvents(ctx, s.route.Readers, s.cityID, d.ID)
		if err != nil {
			return err
		}
		if len(packed) > 0 {
			const tooLate = "order %s finished too long ago to take a command, or to repeat its answer"
			return refusal.New(refusal.IllegalTransition, tooLate, d.Number)
		}
	}
	return nil
}
