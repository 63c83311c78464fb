package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/courierd/courierd/internal/audit"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/layout"
	"github.com/courierd/courierd/store/internal/rowcopy"
)

// These say which nodes are running, and mean nothing in another database.
var tablesNotCopied = []string{"nodes", "heartbeats"}

// CopiedTable is a table whose rows are the same in both databases.
type CopiedTable struct {
	Name string
	rowcopy.Counts
}

// Copied is the outcome of a copy.
type Copied struct {
	Tables []CopiedTable
	// Audit is the same for both databases.
	Audit audit.Report
}

// Copy moves all of config.DataDir's database into config.MySQL, which must be empty or hold an unfinished copy.
// The folder is locked and left as it is. No server starts on MySQL until a copy has finished, so after any
// failure it is simply run again. onTable hears of each table that is done.
func Copy(ctx context.Context, config Config, onTable func(CopiedTable)) (copied Copied, err error) {
	source, err := open(ctx, Config{DataDir: config.DataDir, ReadOnly: true})
	if err != nil {
		return copied, err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	unlock, err := dialect.LockFolder(config.DataDir)
	if err != nil {
		return copied, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	if _, err := Migrate(ctx, config); err != nil {
		return copied, err
	}
	target, err := open(ctx, config)
	if err != nil {
		return copied, err
	}
	defer func() { err = errors.Join(err, target.Close()) }()

	if copied.Tables, err = copyTables(ctx, source, target, onTable); err != nil {
		return copied, err
	}
	// On Vitess, this lists the new cities and moves the sequences past the new rows.
	if _, err := Migrate(ctx, config); err != nil {
		return copied, err
	}
	if copied.Audit, err = auditBoth(ctx, source, target); err != nil {
		return copied, err
	}
	return copied, target.db.FinishCopy(ctx)
}

func copyTables(ctx context.Context, source, target *Store, onTable func(CopiedTable)) (done []CopiedTable, _ error) {
	cityIDs, err := source.global.CityIDs(ctx, "", 0)
	if err != nil {
		return nil, err
	}
	if err := target.beginCopy(ctx, cityIDs); err != nil {
		return nil, err
	}
	tables, err := layout.Tables()
	if err != nil {
		return nil, err
	}
	copier := rowcopy.New(source.db, target.db, cityIDs)
	for _, table := range tables {
		if slices.Contains(tablesNotCopied, table.Name) {
			continue
		}
		counts, err := copier.Copy(ctx, table)
		if err != nil {
			return nil, err
		}
		done = append(done, CopiedTable{Name: table.Name, Counts: counts})
		onTable(done[len(done)-1])
	}
	return done, nil
}

// beginCopy refuses a database whose rows a copy of some cities would overwrite, or mix with.
func (s *Store) beginCopy(ctx context.Context, cityIDs []string) error {
	held, citiesErr := s.global.CityIDs(ctx, "", 0)
	hasAccounts, accountsErr := s.global.HasAccounts(ctx)
	unfinished, copyErr := s.db.HasUnfinishedCopy(ctx)
	if err := errors.Join(citiesErr, accountsErr, copyErr); err != nil {
		return err
	}
	if !unfinished && (len(held) > 0 || hasAccounts) {
		return errors.New("that database already has cities or accounts, perhaps from a copy that finished; " +
			"name an empty one")
	}
	for _, id := range held {
		if !slices.Contains(cityIDs, id) {
			return fmt.Errorf("that database has a part of another folder, with the city %s; name an empty one", id)
		}
	}
	return s.db.BeginCopy(ctx)
}

func auditBoth(ctx context.Context, source, target *Store) (audit.Report, error) {
	before, err := source.Audit(ctx)
	if err != nil {
		return before, fmt.Errorf("auditing the folder: %w", err)
	}
	after, err := target.Audit(ctx)
	if err != nil {
		return after, fmt.Errorf("auditing the copy: %w", err)
	}
	if before.Orders != after.Orders || !slices.Equal(before.Violations, after.Violations) {
		const differs = "the audit finds %d orders and %d violations in the folder, but %d and %d in the copy"
		return after, fmt.Errorf(differs, before.Orders, len(before.Violations), after.Orders, len(after.Violations))
	}
	return after, nil
}

// LeavesOrdersIn reports whether a data folder has a SQLite database whose newest order this store lacks.
func (s *Store) LeavesOrdersIn(ctx context.Context, dataDir string) (bool, error) {
	cityID, orderID, err := dialect.NewestSQLiteOrder(ctx, dataDir)
	if err != nil || orderID == "" {
		return false, err
	}
	_, err = s.Shard(cityID).Order(ctx, orderID)
	if refusal.ReasonOf(err) == refusal.NotFound {
		return true, nil
	}
	return false, err
}
