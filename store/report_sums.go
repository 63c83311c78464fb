package store

import (
	"context"
	"errors"
	"maps"
	"slices"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/report"
	"github.com/courierd/courierd/store/internal/ent"
	couriers "github.com/courierd/courierd/store/internal/ent/courier"
	lines "github.com/courierd/courierd/store/internal/ent/ledgerline"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	repeats "github.com/courierd/courierd/store/internal/ent/repeat"
)

// The database adds up one day at a time, which keeps each query within its timeout.

// group is a row of any of the grouped queries below.
type group struct {
	Kind       ledger.Kind        `json:"kind"`
	Account    ledger.AccountName `json:"account"`
	Party      string             `json:"party"`
	Currency   string             `json:"currency"`
	CourierID  string             `json:"courier_id"`
	State      string             `json:"state"`
	EntryPoint string             `json:"entry_point"`
	Refused    bool               `json:"refused"`
	Count      int                `json:"count"`
	Sum        int64              `json:"sum"`
}

func (r Reports) during(day report.Day, column string) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		s.Where(entsql.And(entsql.EQ(orders.FieldCity, r.city), entsql.GTE(column, day.Start), entsql.LT(column, day.End)))
	}
}

// only passes every row if the value is "".
func only(column, value string) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		if value != "" {
			s.Where(entsql.EQ(column, value))
		}
	}
}

// sums adds up one family of accounts by party, or if family is "" all accounts with no regard to party.
func (r Reports) sums(ctx context.Context, day report.Day, family ledger.AccountName, party string) ([]report.Sum, error) {
	by := []string{lines.FieldAccount, lines.FieldCurrency}
	if family != "" {
		by = append(by, lines.FieldParty)
	}
	var groups []group
	err := r.db.LedgerLine.Query().Where(r.during(day, lines.FieldCreatedAt), only(lines.FieldAccount, string(family)), only(lines.FieldParty, party)).
		GroupBy(lines.FieldKind, by...).Aggregate(ent.As(ent.Count(), "count"), ent.As(ent.Sum(lines.FieldMinor), "sum")).Scan(ctx, &groups)
	return lists.Map(groups, func(g group) report.Sum {
		return report.Sum{Key: ledger.Key{Kind: g.Kind, Account: g.Account.Of(g.Party), Currency: g.Currency}, Minor: g.Sum, Lines: g.Count}
	}), err
}

// Accounts returns how each family of accounts moved. The keys have no kind or party.
func (r Reports) Accounts(ctx context.Context, period report.Period) (ledger.Books, error) {
	moved := make(ledger.Books)
	for _, day := range period {
		sums, err := r.sums(ctx, day, "", "")
		if err != nil {
			return nil, err
		}
		for _, sum := range sums {
			moved[ledger.Key{Account: sum.Account, Currency: sum.Currency}] += sum.Minor
		}
	}
	return moved, nil
}

// Merchants returns, by ID, what went on merchants' accounts. merchantID may be "" for all.
func (r Reports) Merchants(ctx context.Context, period report.Period, merchantID string) (map[string]*report.Merchant, error) {
	found := make(map[string]*report.Merchant)
	for _, day := range period {
		sums, err := r.sums(ctx, day, ledger.Merchant, merchantID)
		if err != nil {
			return nil, err
		}
		for _, sum := range sums {
			entry(found, sum.Account.Party).Add(sum)
		}
	}
	return found, nil
}

// Couriers returns, by ID, what couriers did and earned. courierID may be "" for all.
func (r Reports) Couriers(ctx context.Context, period report.Period, courierID string) (map[string]*report.Courier, error) {
	found := make(map[string]*report.Courier)
	for _, day := range period {
		var offered, delivered []group
		sums, err := r.sums(ctx, day, ledger.Courier, courierID)
		if err := errors.Join(err,
			r.db.Offer.Query().Where(r.during(day, offers.FieldCreatedAt), only(offers.FieldCourierID, courierID)).
				GroupBy(offers.FieldCourierID, offers.FieldState).Aggregate(ent.As(ent.Count(), "count")).Scan(ctx, &offered),
			// By the state too, since a condition on it could draw the database to the wrong index.
			r.db.Order.Query().Where(r.during(day, orders.FieldFinishedAt), only(orders.FieldCourierID, courierID)).
				GroupBy(orders.FieldState, orders.FieldCourierID).Aggregate(ent.As(ent.Count(), "count")).Scan(ctx, &delivered),
		); err != nil {
			return nil, err
		}
		for _, sum := range sums {
			entry(found, sum.Account.Party).Add(sum)
		}
		for _, g := range offered {
			entry(found, g.CourierID).AddOffers(order.OfferState(g.State), g.Count)
		}
		for _, g := range delivered {
			if order.State(g.State) == order.Delivered {
				entry(found, g.CourierID).Delivered += g.Count
			}
		}
	}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(found)), batchSize) {
		rows, err := r.db.Courier.Query().Where(couriers.City(r.city), couriers.CourierIDIn(ids...)).Select(couriers.FieldCourierID, couriers.FieldName).All(ctx)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			found[row.CourierID].Name = row.Name
		}
	}
	return found, nil
}

// Requests counts, by entry point, the requests to place an order.
func (r Reports) Requests(ctx context.Context, period report.Period) (map[string]*report.Requests, error) {
	found := make(map[string]*report.Requests)
	for _, day := range period {
		var placed, repeated []group
		if err := errors.Join(
			r.db.Order.Query().Where(r.during(day, orders.FieldCreatedAt)).
				GroupBy(orders.FieldEntryPoint).Aggregate(ent.As(ent.Count(), "count")).Scan(ctx, &placed),
			r.db.Repeat.Query().Where(r.during(day, repeats.FieldCreatedAt)).
				GroupBy(repeats.FieldEntryPoint, repeats.FieldRefused).Aggregate(ent.As(ent.Count(), "count")).Scan(ctx, &repeated),
		); err != nil {
			return nil, err
		}
		for _, g := range placed {
			entry(found, g.EntryPoint).Orders += g.Count
		}
		for _, g := range repeated {
			if counts := entry(found, g.EntryPoint); g.Refused {
				counts.Refused += g.Count
			} else {
				counts.Repeats += g.Count
			}
		}
	}
	return found, nil
}

func entry[T any](entries map[string]*T, key string) *T {
	if entries[key] == nil {
		entries[key] = new(T)
	}
	return entries[key]
}
