package store

import (
	"context"
	"time"

	"golang.org/x/text/cases"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
	merchants "github.com/courierd/courierd/store/internal/ent/merchant"
)

// Merchant is a business that sends orders.
type Merchant struct {
	City string
	ID   string
	Name string
	// Pickup may be nil.
	Pickup *order.Stop
	// ConfirmsOrders holds the orders that others place until the merchant confirms them.
	ConfirmsOrders bool
	CreateTime     time.Time
}

// CreateMerchant stores a new merchant.
func (s *Store) CreateMerchant(ctx context.Context, m Merchant) (Merchant, error) {
	err := s.update(ctx, m.City, func(tx *transaction) error {
		m.CreateTime = tx.now
		create := tx.db.Merchant.Create().SetCity(m.City).SetMerchantID(m.ID).SetVersion(1).SetCreatedAt(m.CreateTime)
		setMerchant(create.Mutation(), m)
		return create.Exec(ctx)
	})
	if dialect.DuplicateKey(err) {
		err = refusal.New(refusal.AlreadyExists, "merchant %q already exists", m.ID)
	}
	return m, err
}

// UpdateMerchant applies edit to a merchant. edit may run more than once.
func (s *Store) UpdateMerchant(ctx context.Context, city, id string, edit func(*Merchant) error) (m Merchant, err error) {
	err = s.update(ctx, city, func(tx *transaction) error {
		row, err := readMerchant(ctx, tx.db, city, id)
		if err != nil {
			return err
		}
		m = merchantOf(row)
		if err := edit(&m); err != nil {
			return err
		}
		update := tx.db.Merchant.Update().Where(merchants.ID(row.ID), merchants.Version(row.Version)).AddVersion(1)
		setMerchant(update.Mutation(), m)
		return exactlyOne(update.Save(ctx))
	})
	return m, err
}

// Merchant returns one merchant.
func (s *Store) Merchant(ctx context.Context, city, id string) (Merchant, error) {
	row, err := readMerchant(ctx, s.reader, city, id)
	if err != nil {
		return Merchant{}, err
	}
	return merchantOf(row), nil
}

// Merchants lists by ID those whose name contains the text, in any letter case.
func (s *Store) Merchants(ctx context.Context, city, nameContains string, page Page) ([]Merchant, error) {
	rows, err := s.reader.Merchant.Query().
		Where(merchants.City(city), merchants.MerchantIDGT(page.After), merchants.NameFoldedContains(fold(nameContains))).
		Order(merchants.ByMerchantID()).Limit(page.Size).All(ctx)
	return lists.Map(rows, merchantOf), err
}

func readMerchant(ctx context.Context, db *ent.Client, city, id string) (*ent.Merchant, error) {
	row, err := db.Merchant.Query().Where(merchants.City(city), merchants.MerchantID(id)).Only(ctx)
	if ent.IsNotFound(err) {
		return nil, refusal.New(refusal.NotFound, "merchant %.128q is not found", id)
	}
	return row, err
}

func merchantOf(row *ent.Merchant) Merchant {
	return Merchant{
		City: row.City, ID: row.MerchantID, Name: row.Name, Pickup: row.Pickup,
		ConfirmsOrders: row.ConfirmsOrders, CreateTime: row.CreatedAt.UTC(),
	}
}

func setMerchant(mutation *ent.MerchantMutation, m Merchant) {
	mutation.SetName(m.Name)
	mutation.SetConfirmsOrders(m.ConfirmsOrders)
	mutation.SetNameFolded(fold(m.Name))
	if m.Pickup == nil {
		mutation.ClearPickup()
	} else {
		mutation.SetPickup(m.Pickup)
	}
}

// fold works here because SQLite knows the case of ASCII letters only.
func fold(name string) string { return cases.Fold().String(name) }
