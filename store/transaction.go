package store

import (
	"context"
	"errors"
	"slices"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/courierd/courierd/store/internal/atomically"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
)

// SQLite's driver takes time with the square of a statement's parameters.
const rowsPerStatement = 50

// transaction changes one city.
type transaction struct {
	shard  *Shard
	db     *ent.Client
	now    time.Time
	change Change
	// unannounced is true of bookkeeping that no listener needs.
	unannounced bool
}

// update runs body in a transaction, again if it loses a race. Orders and couriers change
// through proposals instead.
func (s *Shard) update(ctx context.Context, body func(*transaction) error) error {
	return dialect.RetryLostRaces(func() error {
		tx, err := s.transact(ctx, body)
		if dialect.LostRace(err) {
			s.store.conflicts.Add(1)
		}
		if mayHaveCommitted(err) && !tx.unannounced {
			s.announce(tx.change, err)
		}
		return err
	})
}

func mayHaveCommitted(err error) bool { return err == nil || errors.Is(err, dialect.ErrCommitting) }

func (s *Shard) transact(ctx context.Context, body func(*transaction) error) (tx *transaction, err error) {
	err = atomically.Run(ctx, s.route, s.writer, func(db *ent.Client) error {
		tx = &transaction{shard: s, db: db, now: s.Now(), change: Change{CityID: s.cityID}}
		return body(tx)
	})
	return tx, err
}

// announce tells the listeners. After a commit that failed they must look for themselves.
func (s *Shard) announce(change Change, commitErr error) {
	if commitErr != nil {
		s.Forget(change)
		change.City, change.Couriers, change.Drafts = nil, nil, nil
		change.Uncertain = true
	}
	if change.City != nil {
		s.zones.learn(change.City.ZonesVersion, change.City.Zones)
	}
	s.store.onChange(change)
}

// insertAll adds a row for each item, through a table's MapCreateBulk.
func insertAll[Item, Create any, Bulk interface{ Exec(context.Context) error }](
	ctx context.Context, items []Item, bulk func(any, func(Create, int)) Bulk, set func(Create, Item),
) error {
	for some := range slices.Chunk(items, rowsPerStatement) {
		insert := bulk(some, func(create Create, i int) { set(create, some[i]) })
		if err := insert.Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}

// setOrClear writes NULL for the zero time.
func setOrClear(t time.Time, set func(time.Time), setNull func()) {
	if t.IsZero() {
		setNull()
	} else {
		set(Storable(t))
	}
}

// equalsIfGiven is a condition that passes every row if the value is "".
func equalsIfGiven(column, value string) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		if value != "" {
			s.Where(entsql.EQ(column, value))
		}
	}
}
