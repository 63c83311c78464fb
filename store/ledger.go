package store

import (
	"context"

	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	lines "github.com/courierd/courierd/store/internal/ent/ledgerline"
)

// saveBooks adds the lines that an order's change calls for. The order's row is
// already written, so nobody else can be booking for it.
func (tx *transaction) saveBooks(ctx context.Context, d *order.Draft) error {
	event, moved := d.MoneyEvent()
	if !moved {
		return nil
	}
	var booked []*ent.LedgerLine
	if d.BaseVersion() > 0 {
		var err error
		if booked, err = tx.db.LedgerLine.Query().Where(lines.City(d.City), lines.OrderID(d.ID)).All(ctx); err != nil {
			return err
		}
	}
	missing := d.Books().Missing(mapAll(booked, lineOf))
	if len(missing) == 0 {
		return nil
	}
	// The transaction's own time may be from before a wait, and in a day now closed.
	now := tx.store.Now()
	return tx.db.LedgerLine.MapCreateBulk(missing, func(create *ent.LedgerLineCreate, i int) {
		line := missing[i]
		create.SetCity(d.City).SetOrderID(d.ID).SetOrderVersion(d.Version).SetKind(line.Kind).SetMemo(event.Reason).SetCreatedAt(now).
			SetAccount(line.Account.Name).SetParty(line.Account.Party).SetCurrency(line.Currency).SetMinor(line.Minor)
	}).Exec(ctx)
}

func lineOf(row *ent.LedgerLine) ledger.Line {
	return ledger.Line{
		Key:   ledger.Key{Kind: row.Kind, Account: row.Account.Of(row.Party), Currency: row.Currency},
		Minor: row.Minor, OrderID: row.OrderID, OrderVersion: row.OrderVersion, Memo: row.Memo, Time: row.CreatedAt.UTC(),
	}
}
