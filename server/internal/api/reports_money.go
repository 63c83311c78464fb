package api

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/report"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

func (r *reporter) money(minor int64) *pb.Money {
	return moneyProto(pricing.Money{Currency: r.city.Currency, Minor: minor})
}

func (r *reporter) merchants(ctx context.Context) error {
	return eachSpan(r, func(span report.Period, date string) ([]*pb.MerchantRow, error) {
		found, err := r.rows.Merchants(ctx, span, r.request.GetMerchantId())
		return byKey(found, func(id string, m *report.Merchant) *pb.MerchantRow {
			return &pb.MerchantRow{
				Date: date, MerchantId: id, Orders: int32(m.Orders), Fares: r.money(m.Fares), Tips: r.money(m.Tips), Fees: r.money(m.Fees),
				Reversals: r.money(m.Reversals), Corrections: r.money(m.Corrections), Total: r.money(m.Total),
			}
		}), err
	}, func(rows []*pb.MerchantRow) *pb.GetReportResponse { return &pb.GetReportResponse{Merchants: rows} })
}

func (r *reporter) statement(ctx context.Context) error {
	if r.request.GetMerchantId() == "" {
		return refusal.Invalid("merchant_id", "is required for a statement")
	}
	return r.rows.Lines(ctx, r.period.Whole(), new(ledger.Merchant.Of(r.request.GetMerchantId())), func(lines []store.BookedLine) error {
		return r.send(&pb.GetReportResponse{Statement: lists.Map(lines, func(line store.BookedLine) *pb.StatementRow {
			return &pb.StatementRow{
				Time: timeProto(line.Time), OrderNumber: line.OrderNumber, Reference: line.Reference, OrderId: line.Entry.OrderID(),
				Kind: enumProto[pb.LedgerEntryKind](line.Kind), Amount: moneyProto(line.Amount()), Memo: line.Memo,
			}
		})})
	})
}

func (r *reporter) accounts(ctx context.Context) error {
	return eachSpan(r, func(span report.Period, date string) ([]*pb.AccountRow, error) {
		moved, err := r.rows.Accounts(ctx, span)
		var rows []*pb.AccountRow
		for key, minor := range moved {
			change := pricing.Money{Currency: key.Currency, Minor: minor}
			rows = append(rows, &pb.AccountRow{Date: date, Account: enumProto[pb.LedgerAccount](key.Account.Name), Change: moneyProto(change)})
		}
		slices.SortFunc(rows, func(a, b *pb.AccountRow) int {
			return cmp.Or(cmp.Compare(a.GetChange().GetCurrency(), b.GetChange().GetCurrency()), cmp.Compare(a.GetAccount(), b.GetAccount()))
		})
		return rows, err
	}, func(rows []*pb.AccountRow) *pb.GetReportResponse { return &pb.GetReportResponse{Accounts: rows} })
}

func (r *reporter) ledger(ctx context.Context) error {
	var account *ledger.Account
	if id := r.request.GetCourierId(); id != "" {
		account = new(ledger.Courier.Of(id))
	}
	return r.rows.Lines(ctx, r.period.Whole(), account, func(lines []store.BookedLine) error {
		return r.send(&pb.GetReportResponse{Ledger: lists.Map(lines, func(line store.BookedLine) *pb.LedgerRow {
			return &pb.LedgerRow{
				Time: timeProto(line.Time), OrderNumber: line.OrderNumber, OrderVersion: line.Entry.Version, OrderId: line.Entry.OrderID(),
				Kind: enumProto[pb.LedgerEntryKind](line.Kind), Account: enumProto[pb.LedgerAccount](line.Account.Name), Party: line.Account.Party,
				Amount: moneyProto(line.Amount()), Memo: line.Memo,
			}
		})})
	})
}

func (r *reporter) mismatches(ctx context.Context) error {
	placed := r.period.Whole()
	if r.request.GetMonth()+r.request.GetStartDate()+r.request.GetEndDate() == "" {
		placed.Start = time.Unix(0, 0)
	}
	return r.rows.Unreconciled(ctx, placed, func(batch []order.Order) error {
		var rows []*pb.MismatchRow
		for _, o := range batch {
			for _, m := range o.Reconcile(r.now, r.city.Settings.SettleWithin.Duration) {
				rows = append(rows, &pb.MismatchRow{
					CreateTime: timeProto(o.CreateTime), OrderNumber: o.Number, OrderId: o.ID, State: enumProto[pb.OrderState](o.State),
					CustomerId: o.CustomerID, Kind: enumProto[pb.MismatchKind](m.Kind), Amount: moneyProto(m.Amount), EventId: m.EventID,
				})
			}
		}
		return sendRows(r, rows, func(rows []*pb.MismatchRow) *pb.GetReportResponse { return &pb.GetReportResponse{Mismatches: rows} })
	})
}
