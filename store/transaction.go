package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
)

// transaction changes one city.
type transaction struct {
	store  *Store
	db     *ent.Client
	now    time.Time
	change Change
	// quiet is true of bookkeeping that no listener needs.
	quiet bool
}

// update runs body in a transaction, again if it loses a race. Orders and couriers change
// through proposals instead.
func (s *Store) update(ctx context.Context, city string, body func(*transaction) error) error {
	return untilWon(func() error {
		tx, err := s.transact(ctx, city, body)
		if dialect.LostRace(err) {
			s.conflicts.Add(1)
		}
		if (err == nil || errors.Is(err, dialect.ErrCommitting)) && !tx.quiet {
			s.announce(tx.change, err)
		}
		return err
	})
}

func (s *Store) transact(ctx context.Context, city string, body func(*transaction) error) (*transaction, error) {
	handle, err := s.writer.Tx(ctx)
	if err != nil {
		return nil, fmt.Errorf("starting a transaction: %w", err)
	}
	// It does nothing after a commit. If it fails, so has the connection.
	defer func() { _ = handle.Rollback() }()
	tx := &transaction{store: s, db: handle.Client(), now: s.Now(), change: Change{CityID: city}}
	if err := body(tx); err != nil {
		return nil, err
	}
	if err := handle.Commit(); err != nil {
		return tx, fmt.Errorf("%w: %w", dialect.ErrCommitting, err)
	}
	return tx, nil
}

// announce tells the listeners. After a commit that failed they must look for themselves.
func (s *Store) announce(change Change, commitErr error) {
	if commitErr != nil {
		s.Forget(change)
		change.City, change.Couriers, change.Drafts, change.Uncertain = nil, nil, nil, true
	}
	s.onChange(change)
}

func (tx *transaction) city() string { return tx.change.CityID }

// SQLite's driver takes time with the square of a statement's parameters.
const rowsPerStatement = 50

// insertAll adds a row for each item, through a table's MapCreateBulk.
func insertAll[Item, Create any, Bulk interface{ Exec(context.Context) error }](
	ctx context.Context, items []Item, bulk func(any, func(Create, int)) Bulk, set func(Create, Item),
) error {
	for some := range slices.Chunk(items, rowsPerStatement) {
		if err := bulk(some, func(create Create, i int) { set(create, some[i]) }).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}
