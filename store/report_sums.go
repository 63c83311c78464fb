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
	OrderID    string             `json:"order_id"`
	CourierID  string             `json:"courier_id"`
	State      string             `json:"state"`
	EntryPoint string             `json:"entry_point"`
	Refused    bool               `json:"refused"`
	Count      int                `json:"count"`
	Sum        int64              `json:"sum"`
}

// grouping is a query that counts one day's rows of a table, in groups.
type grouping struct {
	// The index has timeColumn after the city, or after the columns of equal.
	table, index, timeColumn string
	// equal has the values that columns must have. Any that is "" passes every row.
	equal map[string]string
	by    []string
	// summed, if set, is a column to add up.
	summed string
}

// groups uses one statement, so that a row which moves from one grouping's table to another's counts once.
func (r Reports) groups(ctx context.Context, day report.Day, groupings ...grouping) ([]group, error) {
	union := &statement{}
	for i, g := range groupings {
		if i > 0 {
			union.add(" UNION ALL ")
		}
		text, args := r.groupQuery(day, g)
		union.add(text, args...)
	}
	return queryRows[group](ctx, r.driver, union.text.String(), union.args)
}

// groupQuery names the index, which ent's own grouped queries cannot.
func (r Reports) groupQuery(day report.Day, g grouping) (text string, args []any) {
	query := entsql.Dialect(r.driver.Dialect()).
		Select(g.by...).
		AppendSelectExprAs(entsql.Raw("COUNT(*)"), "count").
		Where(entsql.GTE(g.timeColumn, day.Start)).
		Where(entsql.LT(g.timeColumn, day.End)).
		GroupBy(g.by...)
	if g.summed != "" {
		query.AppendSelectExprAs(entsql.Raw("SUM("+g.summed+")"), "sum")
	}
	for _, name := range slices.Sorted(maps.Keys(g.equal)) {
		equalsIfGiven(name, g.equal[name])(query)
	}
	query.Where(entsql.EQ(cityColumn, r.cityID))
	throughIndex(g.table, g.index)(query)
	return query.Query()
}

// sums adds up one family of accounts by party, or if family is "" all accounts with no regard to party.
func (r Reports) sums(
	ctx context.Context, day report.Day, family ledger.AccountName, party string,
) ([]report.Sum, error) {
	query := grouping{
		table:      lines.Table,
		index:      linesByCreation,
		timeColumn: lines.FieldCreatedAt,
		equal:      map[string]string{lines.FieldAccount: string(family), lines.FieldParty: party},
		by:         []string{lines.FieldKind, lines.FieldAccount, lines.FieldCurrency},
		summed:     lines.FieldMinor,
	}
	if family != "" {
		query.by = append(query.by, lines.FieldParty)
	}
	if party != "" {
		query.index = linesByParty
	}
	groups, err := r.groups(ctx, day, query)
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
		if err := r.addCustomersDay(ctx, found, day, merchantID); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// addCustomersDay adds what customers were charged to the merchants of their orders.
func (r Reports) addCustomersDay(
	ctx context.Context, found map[string]*report.Merchant, day report.Day, merchantID string,
) error {
	groups, err := r.groups(ctx, day, grouping{
		table:      lines.Table,
		index:      linesByCreation,
		timeColumn: lines.FieldCreatedAt,
		equal:      map[string]string{lines.FieldAccount: string(ledger.Customer)},
		by:         []string{lines.FieldSourceID, lines.FieldKind},
		summed:     lines.FieldMinor,
	})
	if err != nil {
		return err
	}
	groups = slices.DeleteFunc(groups, func(g group) bool { return g.Kind.IsPayment() })
	for some := range slices.Chunk(groups, batchSize) {
		ids := lists.Map(some, func(g group) string { return g.OrderID })
		rows, err := r.db.Order.Query().
			Where(orders.IDIn(ids...), equalsIfGiven(orders.FieldMerchantID, merchantID)).
			Where(throughIndex(orders.Table, ordersByID)).
			Select(orders.FieldMerchantID).
			All(ctx)
		if err != nil {
			return err
		}
		merchantOf := make(map[string]string)
		for _, row := range rows {
			merchantOf[row.ID] = row.MerchantID
		}
		for _, g := range some {
			if id := merchantOf[g.OrderID]; id != "" {
				entry(found, id).AddCustomers(report.Sum{Key: ledger.Key{Kind: g.Kind}, Minor: g.Sum, Lines: g.Count})
			}
		}
	}
	return nil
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

	recent := grouping{
		table:      offers.Table,
		index:      "offers_created",
		timeColumn: offers.FieldCreatedAt,
		equal:      map[string]string{offers.FieldCourierID: courierID},
		by:         []string{offers.FieldCourierID, offers.FieldState},
	}
	past := recent
	past.table, past.index = "past_offers", "past_offers_created"
	offered, err := r.groups(ctx, day, recent, past)
	if err != nil {
		return err
	}
	for _, g := range offered {
		entry(found, g.CourierID).AddOffers(order.OfferState(g.State), g.Count)
	}

	delivered, err := r.groups(ctx, day, grouping{
		table:      orders.Table,
		index:      ordersByFinish,
		timeColumn: orders.FieldFinishedAt,
		equal:      map[string]string{orders.FieldCourierID: courierID, orders.FieldState: string(order.Delivered)},
		by:         []string{orders.FieldCourierID},
	})
	for _, g := range delivered {
		entry(found, g.CourierID).Delivered += g.Count
	}
	return err
}

// Requests counts, by entry point, the requests to place an order.
func (r Reports) Requests(ctx context.Context, period report.Period) (map[string]*report.Requests, error) {
	found := make(map[string]*report.Requests)
	for _, day := range period {
		placed, placedErr := r.groups(ctx, day, grouping{
			table:      orders.Table,
			index:      ordersByCreation,
			timeColumn: orders.FieldCreatedAt,
			by:         []string{orders.FieldEntryPoint},
		})
		repeated, repeatedErr := r.groups(ctx, day, grouping{
			table:      repeats.Table,
			index:      "repeats_created",
			timeColumn: repeats.FieldCreatedAt,
			by:         []string{repeats.FieldEntryPoint, repeats.FieldRefused},
		})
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
