package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/courierd/courierd/internal/audit"
	"github.com/courierd/courierd/store/internal/ent"
	cities "github.com/courierd/courierd/store/internal/ent/city"
	commands "github.com/courierd/courierd/store/internal/ent/command"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	events "github.com/courierd/courierd/store/internal/ent/orderevent"
)

// Audit checks every city's rows. It reads one snapshot, so a server may keep running.
func (s *Store) Audit(ctx context.Context) (audit.Report, error) {
	var report audit.Report
	snapshot, err := s.reader.BeginTx(ctx, &sql.TxOptions{Isolation: s.db.SnapshotIsolation, ReadOnly: true})
	if err != nil {
		return report, err
	}
	defer func() { _ = snapshot.Rollback() }() // It wrote nothing.
	db := snapshot.Client()
	rows, err := db.City.Query().Order(cities.ByID()).All(ctx)
	if err != nil {
		return report, err
	}
	for _, city := range rows {
		tariffs, err := readTariffs(ctx, db, city.ID)
		if err != nil {
			return report, err
		}
		checker := audit.NewChecker(&report, city.ID, city.Currency, tariffs)
		for _, feed := range []func(context.Context, *ent.Client, string, *audit.Checker) error{
			auditOrders, auditCommands, auditCouriers,
		} {
			if err := feed(ctx, db, city.ID, checker); err != nil {
				return report, fmt.Errorf("reading city %s: %w", city.ID, err)
			}
		}
		checker.Finish()
	}
	return report, nil
}

func auditOrders(ctx context.Context, db *ent.Client, city string, checker *audit.Checker) error {
	for after := ""; ; {
		rows, err := db.Order.Query().Where(orders.City(city), orders.IDGT(after)).Order(orders.ByID()).Limit(batchSize).All(ctx)
		if err != nil {
			return err
		}
		// The last range has no end, to take in the rows of orders that are gone.
		var through string
		if len(rows) == batchSize {
			through = rows[len(rows)-1].ID
		}
		records, err := readRecords(ctx, db, rows, inOrderRange(city, after, through))
		if err != nil {
			return err
		}
		for _, id := range slices.Sorted(maps.Keys(records)) {
			checker.Order(*records[id])
		}
		if after = through; after == "" {
			return nil
		}
	}
}

// inOrderRange suits any table with the columns city and order_id.
func inOrderRange(city, after, through string) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		s.Where(entsql.EQ(events.FieldCity, city)).Where(entsql.GT(events.FieldOrderID, after))
		if through != "" {
			s.Where(entsql.LTE(events.FieldOrderID, through))
		}
	}
}

func readRecords(ctx context.Context, db *ent.Client, rows []*ent.Order, inRange func(*entsql.Selector)) (map[string]*audit.Records, error) {
	eventRows, eventsErr := db.OrderEvent.Query().Where(inRange).Order(events.ByOrderID(), events.ByVersion()).All(ctx)
	offerRows, offersErr := db.Offer.Query().Where(inRange).All(ctx)
	paymentRows, paymentsErr := db.Payment.Query().Where(inRange).All(ctx)
	jobRows, jobsErr := db.Job.Query().Where(inRange).All(ctx)
	lineRows, linesErr := db.LedgerLine.Query().Where(inRange).All(ctx)
	if err := errors.Join(eventsErr, offersErr, paymentsErr, jobsErr, linesErr); err != nil {
		return nil, err
	}
	records := make(map[string]*audit.Records, len(rows))
	of := func(orderID string) *audit.Records {
		if records[orderID] == nil {
			records[orderID] = &audit.Records{OrderID: orderID}
		}
		return records[orderID]
	}
	for _, row := range rows {
		of(row.ID).Order = new(orderOf(row))
	}
	for _, row := range eventRows {
		of(row.OrderID).Events = append(of(row.OrderID).Events, eventOf(row))
	}
	for _, offer := range oldestFirst(offerRows) {
		of(offer.OrderID).Offers = append(of(offer.OrderID).Offers, offer)
	}
	for _, row := range paymentRows {
		of(row.OrderID).Payments = append(of(row.OrderID).Payments, paymentOf(row))
	}
	for _, row := range lineRows {
		of(row.OrderID).Lines = append(of(row.OrderID).Lines, lineOf(row))
	}
	for _, row := range jobRows {
		of(row.OrderID).JobHolders = append(of(row.OrderID).JobHolders, row.CourierID)
	}
	return records, nil
}

func auditCommands(ctx context.Context, db *ent.Client, city string, checker *audit.Checker) error {
	// Paging by the unique key reads this city's rows alone.
	for courierID, commandID := "", ""; ; {
		rows, err := db.Command.Query().Where(
			commands.City(city), commands.CourierIDGTE(courierID),
			commands.Or(commands.CourierIDGT(courierID), commands.CommandIDGT(commandID)),
		).Order(commands.ByCourierID(), commands.ByCommandID()).Limit(batchSize).All(ctx)
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			checker.Command(commandOf(row))
			courierID, commandID = row.CourierID, row.CommandID
		}
	}
}

func auditCouriers(ctx context.Context, db *ent.Client, city string, checker *audit.Checker) error {
	for page := (Page{Size: batchSize}); ; {
		listed, err := listCouriers(ctx, db, city, CourierFilter{}, page)
		if err != nil || len(listed) == 0 {
			return err
		}
		for _, c := range listed {
			checker.Courier(c)
			page.After = c.ID
		}
	}
}
