package store

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/changelog"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/merchant"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/ent"
	"github.com/courierd/courierd/store/internal/ent/predicate"
	repeating "github.com/courierd/courierd/store/internal/ent/repeatingorder"
)

func repeatingRow(merchantID, id string) predicate.RepeatingOrder {
	return repeating.And(repeating.MerchantID(merchantID), repeating.RepeatingID(id))
}

// ChangeRepeatingOrder has edit change one, and stores it. One that is not there comes with a Version of 0,
// and is added if edit gives it another. edit may run more than once.
func (s *Shard) ChangeRepeatingOrder(
	ctx context.Context, merchantID, id string, by order.Actor, edit func(*merchant.RepeatingOrder) error,
) (r merchant.RepeatingOrder, err error) {
	err = s.update(ctx, func(tx *transaction) error {
		row, err := tx.db.RepeatingOrder.Query().Where(repeatingRow(merchantID, id)).Only(ctx)
		if ent.IsNotFound(err) {
			row, err = &ent.RepeatingOrder{Body: merchant.RepeatingOrder{ID: id, MerchantID: merchantID}}, nil
		}
		if err != nil {
			return err
		}
		r = row.Body
		if err := edit(&r); err != nil || r.Version == 0 {
			return err
		}
		if err := tx.log(ctx, loggedRepeatingOrder(row.Body), loggedRepeatingOrder(r), by); err != nil {
			return err
		}
		if row.Version == 0 {
			return tx.addRepeatingOrder(ctx, r)
		}
		update := tx.db.RepeatingOrder.Update().Where(repeatingRow(merchantID, id), repeating.Version(row.Version))
		setRepeatingOrder(update.Mutation(), r)
		return exactlyOne(update.AddVersion(1).Save(ctx))
	})
	return r, err
}

func (tx *transaction) addRepeatingOrder(ctx context.Context, r merchant.RepeatingOrder) error {
	count, err := tx.db.RepeatingOrder.Query().Where(repeating.MerchantID(r.MerchantID)).Count(ctx)
	if err != nil {
		return err
	}
	if count >= merchant.MaxRepeatingOrders {
		return refusal.New(refusal.LimitReached, "a merchant may have %d repeating orders", merchant.MaxRepeatingOrders)
	}
	create := tx.db.RepeatingOrder.Create().SetMerchantID(r.MerchantID).SetRepeatingID(r.ID).SetVersion(1)
	setRepeatingOrder(create.Mutation(), r)
	return conflictIfDuplicate(create.Exec(ctx))
}

func setRepeatingOrder(m *ent.RepeatingOrderMutation, r merchant.RepeatingOrder) {
	m.SetBody(r)
	setOrClear(r.NextTime, m.SetNextAt, m.ClearNextAt)
}

// DeleteRepeatingOrder removes one, if it is there.
func (s *Shard) DeleteRepeatingOrder(ctx context.Context, merchantID, id string, by order.Actor) error {
	return s.update(ctx, func(tx *transaction) error {
		row, err := tx.db.RepeatingOrder.Query().Where(repeatingRow(merchantID, id)).Only(ctx)
		if err != nil {
			return ent.MaskNotFound(err)
		}
		if err := exactlyOne(tx.db.RepeatingOrder.Delete().Where(repeatingRow(merchantID, id)).Exec(ctx)); err != nil {
			return err
		}
		return tx.log(ctx, loggedRepeatingOrder(row.Body), nil, by)
	})
}

// RepeatingOrders lists all of a merchant's, by ID.
func (s *Shard) RepeatingOrders(ctx context.Context, merchantID string) ([]merchant.RepeatingOrder, error) {
	query := s.lister.RepeatingOrder.Query().Where(repeating.MerchantID(merchantID))
	rows, err := query.Order(repeating.ByRepeatingID()).All(ctx)
	return lists.Map(rows, repeatingOrderOf), err
}

// DueRepeatingOrders returns some of those whose next order is ready by a time, the earliest first.
func (s *Shard) DueRepeatingOrders(ctx context.Context, by time.Time) ([]merchant.RepeatingOrder, error) {
	query := s.reader.RepeatingOrder.Query().Where(repeating.NextAtLTE(Storable(by)))
	rows, err := query.Order(repeating.ByNextAt()).Limit(batchSize).All(ctx)
	return lists.Map(rows, repeatingOrderOf), err
}

func repeatingOrderOf(row *ent.RepeatingOrder) merchant.RepeatingOrder { return row.Body }

// loggedRepeatingOrder does not show the recipient, since the log is never erased.
func loggedRepeatingOrder(r merchant.RepeatingOrder) logged {
	if r.Version == 0 {
		return nil
	}
	return logged{changelog.RepeatingOrders.Of(r.MerchantID + "/" + r.ID): {
		"days":      lists.Map(r.Days, time.Weekday.String),
		"readyTime": r.Clock,
		"paused":    r.Paused,
		"branchId":  r.BranchID,
		"reference": r.Reference,
		"version":   r.Version,
	}}
}
