package store

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/payout"
	"github.com/courierd/courierd/store/internal/ent"
	invoices "github.com/courierd/courierd/store/internal/ent/invoice"
	lines "github.com/courierd/courierd/store/internal/ent/ledgerline"
	runs "github.com/courierd/courierd/store/internal/ent/payrun"
)

// checkClosings checks the invoices and the pay runs.
func (a *cityAudit) checkClosings(ctx context.Context) error {
	state, err := readBooks(ctx, a.db)
	if err != nil {
		return err
	}
	if err := a.checkInvoices(ctx, state.OpenTime); err != nil {
		return err
	}
	return a.checkRuns(ctx, state.OpenTime)
}

func (a *cityAudit) linesOf(ctx context.Context, entry ledger.Entry) ([]ledger.Line, error) {
	rows, err := a.db.LedgerLine.Query().Where(lines.SourceID(entry.ID), lines.Source(entry.Source)).All(ctx)
	return lists.Map(rows, lineOf), err
}

func (a *cityAudit) checkInvoices(ctx context.Context, opened time.Time) error {
	for after := 0; ; {
		query := a.db.Invoice.Query().Where(invoices.NumberGT(after)).Order(invoices.ByNumber())
		some, err := readInvoices(ctx, query.Limit(batchSize))
		if err != nil || len(some) == 0 {
			return err
		}
		for _, v := range some {
			own, err := a.linesOf(ctx, v.Posting().Entry)
			if err != nil {
				return err
			}
			sums, err := a.shard.sums(ctx, a.db, ledger.Merchant.Of(v.MerchantID), v.From, v.Until)
			if err != nil {
				return err
			}
			a.checker.Invoice(v, own, sums, opened)
			after = max(after+1, v.Number)
		}
	}
}

func (a *cityAudit) checkRuns(ctx context.Context, opened time.Time) error {
	all, err := readRuns(ctx, a.db.PayRun.Query().Order(runs.ByNumber()))
	if err != nil {
		return err
	}
	for _, r := range all {
		slips, err := allPayslips(ctx, a.db, r.Number)
		if err != nil {
			return err
		}
		own, err := a.linesOf(ctx, r.Posting(nil).Entry)
		if err != nil {
			return err
		}
		sums, err := a.shard.sumsOfCouriers(ctx, a.db, r.Span)
		if err != nil {
			return err
		}
		a.checker.Run(r, slips, own, sums, opened)
	}
	return nil
}

func (s *Shard) sumsOfCouriers(ctx context.Context, db *ent.Client, span payout.Span) (map[string]payout.Sums, error) {
	sums := make(map[string]payout.Sums)
	for page := (Page{Size: batchSize}); ; {
		some, err := listCouriers(ctx, db, CourierFilter{}, page)
		if err != nil || len(some) == 0 {
			return sums, err
		}
		for _, c := range some {
			if sums[c.ID], err = s.sums(ctx, db, ledger.Courier.Of(c.ID), span.From, span.Until); err != nil {
				return nil, err
			}
			page.After = c.ID
		}
	}
}
