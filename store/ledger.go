package store

import (
	"context"

	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/store/internal/ent"
	lines "github.com/courierd/courierd/store/internal/ent/ledgerline"
)

// saveBooks adds the lines that the orders' changes call for. Their rows are already
// written, so nobody else can be booking for them.
func (b *batch) saveBooks(ctx context.Context) error {
	booked, err := b.bookedSoFar(ctx)
	if err != nil {
		return err
	}
	var missing []ledger.Line
	for _, d := range b.drafts {
		if event, moved := d.MoneyEvent(); moved {
			for _, line := range d.Books().Missing(booked[d.ID]) {
				line.OrderID, line.OrderVersion, line.Memo = d.ID, d.Version, event.Reason
				missing = append(missing, line)
			}
		}
	}
	// The transaction's own time may be from before a wait, and in a day now closed.
	now := b.shard.Now()
	return insertAll(ctx, missing, b.db.LedgerLine.MapCreateBulk, func(create *ent.LedgerLineCreate, line ledger.Line) {
		create.SetOrderID(line.OrderID).SetOrderVersion(line.OrderVersion).SetKind(line.Kind).SetMemo(line.Memo).SetCreatedAt(now).
			SetAccount(line.Account.Name).SetParty(line.Account.Party).SetCurrency(line.Currency).SetMinor(line.Minor)
	})
}

// bookedSoFar returns, by order, the lines of those whose money moves.
func (b *batch) bookedSoFar(ctx context.Context) (map[string][]ledger.Line, error) {
	var ids []string
	for _, d := range b.drafts {
		if _, moved := d.MoneyEvent(); moved && d.BaseVersion() > 0 {
			ids = append(ids, d.ID)
		}
	}
	booked := make(map[string][]ledger.Line)
	if len(ids) == 0 {
		return booked, nil
	}
	rows, err := b.db.LedgerLine.Query().Where(lines.OrderIDIn(ids...)).All(ctx)
	for _, row := range rows {
		booked[row.OrderID] = append(booked[row.OrderID], lineOf(row))
	}
	return booked, err
}

func lineOf(row *ent.LedgerLine) ledger.Line {
	return ledger.Line{
		Key:   ledger.Key{Kind: row.Kind, Account: row.Account.Of(row.Party), Currency: row.Currency},
		Minor: row.Minor, OrderID: row.OrderID, OrderVersion: row.OrderVersion, Memo: row.Memo, Time: row.CreatedAt.UTC(),
	}
}
