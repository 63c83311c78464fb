package store

import (
	"context"
	"strings"

	"golang.org/x/text/cases"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/merchant"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/spelling"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
	merchants "github.com/courierd/courierd/store/internal/ent/merchant"
)

// CreateMerchant stores a new merchant.
func (s *Shard) CreateMerchant(ctx context.Context, m merchant.Merchant, by order.Actor) (merchant.Merchant, error) {
	m.City = s.cityID
	err := s.update(ctx, func(tx *transaction) error {
		m.CreateTime = tx.now
		create := tx.db.Merchant.Create().SetMerchantID(m.ID).SetVersion(1).SetCreatedAt(m.CreateTime)
		setMerchant(create.Mutation(), m)
		if err := create.Exec(ctx); err != nil {
			return err
		}
		if err := tx.noteEstimating(ctx, false, m); err != nil {
			return err
		}
		return tx.log(ctx, nil, loggedMerchant(m), by)
	})
	if dialect.DuplicateKey(err) {
		err = refusal.New(refusal.AlreadyExists, "merchant %q already exists", m.ID)
	}
	return m, err
}

// UpdateMerchant applies edit to a merchant. edit may run more than once.
func (s *Shard) UpdateMerchant(
	ctx context.Context, id string, by order.Actor, edit func(*merchant.Merchant) error,
) (m merchant.Merchant, err error) {
	err = s.update(ctx, func(tx *transaction) (err error) {
		m, err = tx.updateMerchant(ctx, id, by, edit)
		return err
	})
	return m, err
}

func (tx *transaction) updateMerchant(
	ctx context.Context, id string, by order.Actor, edit func(*merchant.Merchant) error,
) (m merchant.Merchant, err error) {
	row, err := readMerchant(ctx, tx.db, id)
	if err != nil {
		return m, err
	}
	m = merchantOf(row)
	before := loggedMerchant(m)
	if err := edit(&m); err != nil {
		return m, err
	}
	update := tx.db.Merchant.Update().Where(merchants.MerchantID(id), merchants.Version(row.Version)).AddVersion(1)
	setMerchant(update.Mutation(), m)
	if err := exactlyOne(update.Save(ctx)); err != nil {
		return m, err
	}
	if err := tx.noteEstimating(ctx, row.EstimatesReadyTimes, m); err != nil {
		return m, err
	}
	return m, tx.log(ctx, before, loggedMerchant(m), by)
}

// noteEstimating has every node read the city again if a merchant has changed their mind about ready times.
func (tx *transaction) noteEstimating(ctx context.Context, before bool, m merchant.Merchant) error {
	if m.EstimatesReadyTimes == before {
		return nil
	}
	return tx.db.City.Update().AddVersion(1).Exec(ctx)
}

// readEstimating returns, in order, the IDs of the merchants who want ready times estimated.
func readEstimating(ctx context.Context, db *ent.Client) (ids []string, _ error) {
	for after := ""; ; after = ids[len(ids)-1] {
		page, err := db.Merchant.Query().
			Where(merchants.EstimatesReadyTimes(true), merchants.MerchantIDGT(after)).
			Order(merchants.ByMerchantID()).
			Limit(batchSize).
			Select(merchants.FieldMerchantID).
			Strings(ctx)
		ids = append(ids, page...)
		if len(page) < batchSize {
			return ids, err
		}
	}
}

// SetSuspension suspends a merchant for a reason, or with "" reinstates them. It changes the city, whose
// version every new order is checked against. So it holds on all nodes at once, and costs an order no read.
func (s *Shard) SetSuspension(ctx context.Context, id, reason string, by order.Actor) (m merchant.Merchant, err error) {
	_, err = s.changeCity(ctx, by, func(tx *transaction, c *city.City) (err error) {
		m, err = tx.updateMerchant(ctx, id, by, func(m *merchant.Merchant) error {
			m.Suspension = reason
			return nil
		})
		if err == nil {
			c.SuspendedMerchants, err = readSuspensions(ctx, tx.db)
		}
		return err
	})
	return m, err
}

// readSuspensions returns nil if there are none.
func readSuspensions(ctx context.Context, db *ent.Client) (reasons map[string]string, _ error) {
	query := db.Merchant.Query().Where(merchants.SuspensionNEQ(""))
	rows, err := query.Select(merchants.FieldMerchantID, merchants.FieldSuspension).All(ctx)
	if len(rows) > 0 {
		reasons = make(map[string]string)
	}
	for _, row := range rows {
		reasons[row.MerchantID] = row.Suspension
	}
	return reasons, err
}

// Merchant returns one merchant.
func (s *Shard) Merchant(ctx context.Context, id string) (merchant.Merchant, error) {
	row, err := readMerchant(ctx, s.reader, id)
	if err != nil {
		return merchant.Merchant{}, err
	}
	return merchantOf(row), nil
}

// Merchants lists by ID those whose name contains the text, whatever its letter case and accents.
func (s *Shard) Merchants(ctx context.Context, nameContains string, page Page) (found []merchant.Merchant, _ error) {
	wanted, size := spelling.Plain(nameContains), page.Size
	if wanted != "" {
		size = max(size, batchSize)
	}
	for {
		query := s.lister.Merchant.Query().Where(merchants.MerchantIDGT(page.After))
		rows, err := query.Order(merchants.ByMerchantID()).Limit(size).All(ctx)
		for _, row := range rows {
			page.After = row.MerchantID
			if len(found) < page.Size && strings.Contains(spelling.Plain(row.Name), wanted) {
				found = append(found, merchantOf(row))
			}
		}
		if err != nil || len(rows) < size || len(found) == page.Size {
			return found, err
		}
	}
}

func readMerchant(ctx context.Context, db *ent.Client, id string) (*ent.Merchant, error) {
	row, err := db.Merchant.Query().Where(merchants.MerchantID(id)).Only(ctx)
	if ent.IsNotFound(err) {
		return nil, merchant.NotFound(id)
	}
	return row, err
}

func merchantOf(row *ent.Merchant) merchant.Merchant {
	return merchant.Merchant{
		City:           row.City,
		ID:             row.MerchantID,
		Name:           row.Name,
		Pickup:         row.Pickup,
		ConfirmsOrders: row.ConfirmsOrders,
		CreateTime:     row.CreatedAt.UTC(),
		Suspension:     row.Suspension,
		Branches:       row.Branches,
		ImportColumns:  row.ImportColumns,

		EstimatesReadyTimes: row.EstimatesReadyTimes,
	}
}

func setMerchant(mutation *ent.MerchantMutation, m merchant.Merchant) {
	mutation.SetName(m.Name)
	// A node of release 1 searches this.
	mutation.SetNameFolded(cases.Fold().String(m.Name))
	mutation.SetConfirmsOrders(m.ConfirmsOrders)
	mutation.SetEstimatesReadyTimes(m.EstimatesReadyTimes)
	mutation.SetSuspension(m.Suspension)
	mutation.SetBranches(m.Branches)
	mutation.SetImportColumns(m.ImportColumns)
	if m.Pickup == nil {
		mutation.ClearPickup()
	} else {
		mutation.SetPickup(m.Pickup)
	}
}
