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
	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/store/internal/ent"
	commands "github.com/courierd/courierd/store/internal/ent/command"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	events "github.com/courierd/courierd/store/internal/ent/orderevent"
)

// Audit checks every city's rows. It reads one snapshot of each, so a server may keep running.
func (s *Store) Audit(ctx context.Context) (audit.Report, error) {
	var findings audit.Report
	cityIDs, err := s.global.CityIDs(ctx, "", 0)
	if err != nil {
		return findings, err
	}
	for _, id := range cityIDs {
		if err := s.Shard(id).audit(ctx, &findings); err != nil {
			return findings, fmt.Errorf("reading city %s: %w", id, err)
		}
	}
	return findings, nil
}

// beginSnapshot starts a transaction that reads the city as it is at one moment.
func (s *Shard) beginSnapshot(ctx context.Context) (*ent.Tx, error) {
	options := &sql.TxOptions{Isolation: s.store.db.SnapshotIsolation, ReadOnly: true}
	return newCityClient(s.route.Snapshots, s.cityID).BeginTx(ctx, options)
}

func (s *Shard) audit(ctx context.Context, findings *audit.Report) error {
	snapshot, err := s.beginSnapshot(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = snapshot.Rollback() }() // It wrote nothing.
	db := snapshot.Client()
	row, err := db.City.Query().Only(ctx)
	if err != nil {
		return err
	}
	prices, err := readTariffs(ctx, db)
	if err != nil {
		return err
	}
	checker := audit.NewChecker(findings, s.cityID, row.Currency, prices)
	if err := auditOrders(ctx, db, checker); err != nil {
		return err
	}
	if err := auditCommands(ctx, db, checker); err != nil {
		return err
	}
	if err := auditCouriers(ctx, db, checker); err != nil {
		return err
	}
	if err := s.auditBooks(ctx, db, checker); err != nil {
		return err
	}
	checker.Finish()
	return nil
}

func auditOrders(ctx context.Context, db *ent.Client, checker *audit.Checker) error {
	after := ""
	for {
		rows, err := db.Order.Query().Where(orders.IDGT(after)).Order(orders.ByID()).Limit(batchSize).All(ctx)
		if err != nil {
			return err
		}
		// The last range has no end, to take in the rows of orders that are gone.
		through := ""
		if len(rows) == batchSize {
			through = rows[len(rows)-1].ID
		}
		records, otherLines, err := readRecords(ctx, db, rows, inOrderRange(after, through))
		if err != nil {
			return err
		}
		checker.Entries(otherLines)
		for _, id := range slices.Sorted(maps.Keys(records)) {
			checker.Order(*records[id])
		}
		if through == "" {
			return nil
		}
		after = through
	}
}

// inOrderRange suits any table with the column order_id.
func inOrderRange(after, through string) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		s.Where(entsql.GT(events.FieldOrderID, after))
		if through != "" {
			s.Where(entsql.LTE(events.FieldOrderID, through))
		}
	}
}

// readRecords returns, by order, the given orders and all the rows that name one in the range.
// The ledger keeps its other sources' IDs in the same column, so it returns their lines too.
func readRecords(
	ctx context.Context, db *ent.Client, orderRows []*ent.Order, inRange func(*entsql.Selector),
) (records map[string]*audit.Records, otherLines []ledger.Line, err error) {
	eventRows, eventsErr := db.OrderEvent.Query().Where(inRange).Order(events.ByOrderID(), events.ByVersion()).All(ctx)
	offerRows, offersErr := db.Offer.Query().Where(inRange).All(ctx)
	paymentRows, paymentsErr := db.Payment.Query().Where(inRange).All(ctx)
	jobRows, jobsErr := db.Job.Query().Where(inRange).All(ctx)
	lineRows, linesErr := db.LedgerLine.Query().Where(inRange).All(ctx)
	if err := errors.Join(eventsErr, offersErr, paymentsErr, jobsErr, linesErr); err != nil {
		return nil, nil, err
	}
	records = make(map[string]*audit.Records, len(orderRows))
	recordsOf := func(orderID string) *audit.Records {
		if records[orderID] == nil {
			records[orderID] = &audit.Records{OrderID: orderID}
		}
		return records[orderID]
	}
	for _, row := range orderRows {
		recordsOf(row.ID).Order = new(orderOf(row))
	}
	for _, row := range eventRows {
		r := recordsOf(row.OrderID)
		r.Events = append(r.Events, eventOf(row))
	}
	for _, offer := range offersOldestFirst(offerRows) {
		r := recordsOf(offer.OrderID)
		r.Offers = append(r.Offers, offer)
	}
	for _, row := range paymentRows {
		r := recordsOf(row.OrderID)
		r.Payments = append(r.Payments, paymentOf(row))
	}
	for _, line := range lists.Map(lineRows, lineOf) {
		if line.Entry.Source != ledger.FromOrder {
			otherLines = append(otherLines, line)
			continue
		}
		r := recordsOf(line.Entry.ID)
		r.Lines = append(r.Lines, line)
	}
	for _, row := range jobRows {
		r := recordsOf(row.OrderID)
		r.JobHolders = append(r.JobHolders, row.CourierID)
	}
	return records, otherLines, nil
}

// auditCommands pages by the unique key, which reads this city's rows alone.
func auditCommands(ctx context.Context, db *ent.Client, checker *audit.Checker) error {
	last := &ent.Command{}
	for {
		rows, err := db.Command.Query().
			Where(commands.CourierIDGTE(last.CourierID)).
			Where(commands.Or(commands.CourierIDGT(last.CourierID), commands.CommandIDGT(last.CommandID))).
			Order(commands.ByCourierID(), commands.ByCommandID()).
			Limit(batchSize).
			All(ctx)
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			checker.Command(commandOf(row))
			last = row
		}
	}
}

func auditCouriers(ctx context.Context, db *ent.Client, checker *audit.Checker) error {
	page := Page{Size: batchSize}
	for {
		listed, err := listCouriers(ctx, db, CourierFilter{}, page)
		if err != nil || len(listed) == 0 {
			return err
		}
		for _, c := range listed {
			checker.Courier(c)
			page.After = c.ID
		}
	}
}
