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

var countRows = ent.As(ent.Count(), "count")

func during(day report.Day, column string) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		s.Where(entsql.And(entsql.GTE(column, day.Start), entsql.LT(column, day.End)))
	}
}

// sums adds up one family of accounts by party, or if family is "" all accounts with no regard to party.
func (r Reports) sums(
	ctx context.Context, day report.Day, family ledger.AccountName, party string,
) ([]report.Sum, error) {
	by := []string{lines.FieldAccount, lines.FieldCurrency}
	if family != "" {
		by = append(by, lines.FieldParty)
	}
	var groups []group
	err := r.db.LedgerLine.Query().
		Where(during(day, lines.FieldCreatedAt)).
		Where(equalsIfGiven(lines.FieldAccount, string(family)), equalsIfGiven(lines.FieldParty, party)).
		GroupBy(lines.FieldKind, by...).
		Aggregate(countRows, ent.As(ent.Sum(lines.FieldMinor), "sum")).
		Scan(ctx, &groups)
	return lists.Map(groups, func(g group) report.Sum {
		key := ledger.Key{Kind: g.Kind, Account: g.Account.Of(g.Party), Currency: g.Currency}
		return report.Sum{Key: key, Minor: g.Sum, Lines: g.Count}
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
func (r Reports) Merchants(
	ctx context.Context, period report.Period, merchantID string,
) (map[string]*report.Merchant, error) {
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
func (r Reports) Couriers(
	ctx context.Context, period report.Period, courierID string,
) (map[string]*report.Courier, error) {
	found := make(map[string]*report.Courier)
	for _, day := range period {
		if err := r.addCouriersDay(ctx, found, day, courierID); err != nil {
			return nil, err
		}
	}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(found)), batchSize) {
		rows, err := r.db.Courier.Query().
			Where(couriers.CourierIDIn(ids...)).
			Select(couriers.FieldCourierID, couriers.FieldName).
			All(ctx)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			found[row.CourierID].Name = row.Name
		}
	}
	return found, nil
}

func (r Reports) addCouriersDay(
	ctx context.Context, found map[string]*report.Courier, day report.Day, courierID string,
) error {
	sums, err := r.sums(ctx, day, ledger.Courier, courierID)
	if err != nil {
		return err
	}
	for _, sum := range sums {
		entry(found, sum.Account.Party).Add(sum)
	}

	var offered []group
	err = r.db.Offer.Query().
		Where(during(day, offers.FieldCreatedAt), equalsIfGiven(offers.FieldCourierID, courierID)).
		GroupBy(offers.FieldCourierID, offers.FieldState).
		Aggregate(countRows).
		Scan(ctx, &offered)
	if err != nil {
		return err
	}
	for _, g := range offered {
		entry(found, g.CourierID).AddOffers(order.OfferState(g.State), g.Count)
	}

	// This groups by the state, since a condition on it could draw the database to the wrong index.
	var finished []group
	err = r.db.Order.Query().
		Where(during(day, orders.FieldFinishedAt), equalsIfGiven(orders.FieldCourierID, courierID)).
		GroupBy(orders.FieldState, orders.FieldCourierID).
		Aggregate(countRows).
		Scan(ctx, &finished)
	for _, g := range finished {
		if order.State(g.State) == order.Delivered {
			entry(found, g.CourierID).Delivered += g.Count
		}
	}
	return err
}

// Requests counts, by entry point, the requests to place an order.
func (r Reports) Requests(ctx context.Context, period report.Period) (map[string]*report.Requests, error) {
	found := make(map[string]*report.Requests)
	for _, day := range period {
		var placed, repeated []group
		placedErr := r.db.Order.Query().
			Where(during(day, orders.FieldCreatedAt)).
			GroupBy(orders.FieldEntryPoint).
			Aggregate(countRows).
			Scan(ctx, &placed)
		repeatedErr := r.db.Repeat.Query().
			Where(during(day, repeats.FieldCreatedAt)).
			GroupBy(repeats.FieldEntryPoint, repeats.FieldRefused).
			Aggregate(countRows).
			Scan(ctx, &repeated)
		if err := errors.Join(placedErr, repeatedErr); err != nil {
			return nil, err
		}
		for _, g := range placed {
			entry(found, g.EntryPoint).Orders += g.Count
		}
		for _, g := range repeated {
			if g.Refused {
				entry(found, g.EntryPoint).Refused += g.Count
			} else {
				entry(found, g.EntryPoint).Repeats += g.Count
			}
		}
	}
	return found, nil
}

// entry returns what a map holds under a key, after adding a zero value if it held nothing.
func entry[T any](entries map[string]*T, key string) *T {
	if entries[key] == nil {
		entries[key] = new(T)
	}
	return entries[key]
}
