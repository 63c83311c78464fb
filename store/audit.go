package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/courierd/courierd/internal/audit"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/report"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
	orders "github.com/courierd/courierd/store/internal/ent/order"
)

// AuditScope narrows an audit. The zero value checks everything.
type AuditScope struct {
	CityID string
	// With any of these, only the orders placed in that period are checked. Dates are on each city's own clock.
	Month, StartDate, EndDate string
}

// HasPeriod reports whether the scope leaves out some of a city's history.
func (scope AuditScope) HasPeriod() bool { return scope.Month+scope.StartDate+scope.EndDate != "" }

// Audit checks every city's rows. It reads one snapshot of each, so a server may keep running.
func (s *Store) Audit(ctx context.Context) (audit.Report, error) {
	return s.AuditPart(ctx, AuditScope{})
}

// AuditPart is Audit for one city, or one period. Its memory does not grow with the length of a city's history.
func (s *Store) AuditPart(ctx context.Context, scope AuditScope) (findings audit.Report, err error) {
	cityIDs := []string{scope.CityID}
	if scope.CityID == "" {
		if cityIDs, err = s.global.CityIDs(ctx, "", 0); err != nil {
			return findings, err
		}
	}
	for _, id := range cityIDs {
		if err := s.Shard(id).audit(ctx, scope, &findings); err != nil {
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

// cityAudit reads one snapshot of a city for a checker.
type cityAudit struct {
	shard   *Shard
	db      *ent.Client
	checker *audit.Checker
	// period is nil if the whole history is checked.
	period report.Period
}

func (s *Shard) audit(ctx context.Context, scope AuditScope, findings *audit.Report) error {
	snapshot, err := s.beginSnapshot(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = snapshot.Rollback() }() // It wrote nothing.
	a := &cityAudit{shard: s, db: snapshot.Client()}
	row, err := a.db.City.Query().Only(ctx)
	if ent.IsNotFound(err) {
		return city.NotFound(s.cityID)
	}
	if err != nil {
		return err
	}
	prices, err := readTariffs(ctx, a.db)
	if err != nil {
		return err
	}
	a.checker = audit.NewChecker(findings, s.cityID, row.Currency, prices)
	steps := []func(context.Context) error{a.checkAllIDs, a.checkCouriers, a.checkClosings}
	if scope.HasPeriod() {
		zone, err := time.LoadLocation(row.TimeZone)
		if err != nil {
			return err
		}
		if a.period, err = report.NewPeriod(scope.Month, scope.StartDate, scope.EndDate, s.Now().In(zone)); err != nil {
			return err
		}
		a.checker.Partial = true
		steps = []func(context.Context) error{a.checkPeriodsIDs, a.checkCouriers}
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	a.checker.Finish()
	return nil
}

func (a *cityAudit) checkAllIDs(ctx context.Context) error { return a.checkIDs(ctx, idRange{}) }

// checkPeriodsIDs checks from the period's lowest ID to its highest. IDs follow time, so few others lie between.
func (a *cityAudit) checkPeriodsIDs(ctx context.Context) error {
	type ends struct {
		Lowest  string `sql:"lowest"`
		Highest string `sql:"highest"`
	}
	query := "SELECT COALESCE(MIN(id), '') AS lowest, COALESCE(MAX(id), '') AS highest FROM " +
		dialect.ThroughIndex(a.shard.store.db.Name, orders.Table, ordersByCreation) +
		" WHERE city = ? AND created_at >= ? AND created_at < ?"
	var ids idRange
	for _, day := range a.period {
		found, err := queryRows[ends](ctx, plainSQL(a.db), query, []any{a.shard.cityID, day.Start, day.End})
		if err != nil {
			return err
		}
		if found[0].Highest == "" {
			continue
		}
		if ids.from == "" || found[0].Lowest < ids.from {
			ids.from = found[0].Lowest
		}
		ids.before = max(ids.before, afterTargetsOf(found[0].Highest))
	}
	if ids.before == "" {
		return nil
	}
	return a.checkIDs(ctx, ids)
}

func (a *cityAudit) checkCouriers(ctx context.Context) error {
	page := Page{Size: batchSize}
	for {
		listed, err := listCouriers(ctx, a.db, CourierFilter{}, page)
		if err != nil || len(listed) == 0 {
			return err
		}
		for _, c := range listed {
			a.checker.Courier(c)
			page.After = c.ID
		}
	}
}
