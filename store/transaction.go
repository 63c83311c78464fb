package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
)

// Each lost race is another transaction's progress, so few attempts are ever
// needed. The limit only keeps a fault from spinning.
const maxAttempts = 50

// transaction changes one city. It locks all its couriers at once, and orders only
// as they are saved, so locks are always taken in that order.
type transaction struct {
	store  *Store
	db     *ent.Client
	now    time.Time
	change Change
	// quiet is true of bookkeeping that no listener needs.
	quiet bool
	// couriers are those locked, to edit in place, and unedited is how they were.
	couriers map[string]*courier.Courier
	unedited map[string]courier.Courier
}

// update runs body in a transaction, again if it loses a race.
func (s *Store) update(ctx context.Context, city string, body func(*transaction) error) (err error) {
	for range maxAttempts {
		if err = s.attempt(ctx, city, body); !lostRace(err) {
			break
		}
	}
	return err
}

// Conflicts counts the transactions that have lost a race.
func (s *Store) Conflicts() int64 { return s.conflicts.Load() }

func (s *Store) attempt(ctx context.Context, city string, body func(*transaction) error) (err error) {
	// It is traced only as part of a call that is.
	ctx, span := trace.SpanFromContext(ctx).TracerProvider().Tracer("courierd").Start(ctx, "transaction")
	defer func() {
		if lostRace(err) {
			s.conflicts.Add(1)
			span.AddEvent("lost a race")
		}
		span.End()
	}()
	handle, err := s.writer.Tx(ctx)
	if err != nil {
		return fmt.Errorf("starting a transaction: %w", err)
	}
	// It does nothing after a commit. If it fails, so has the connection.
	defer func() { _ = handle.Rollback() }()
	tx := &transaction{store: s, db: handle.Client(), now: s.Now(), change: Change{CityID: city}}
	if err := body(tx); err != nil {
		return err
	}
	if err := tx.saveCouriers(ctx); err != nil {
		return err
	}
	if err = handle.Commit(); err != nil {
		// The commit may yet have happened: listeners must look for themselves.
		tx.change.City, tx.change.Couriers, tx.change.Drafts, tx.change.Uncertain = nil, nil, nil, true
		err = fmt.Errorf("committing: %w", err)
	}
	slices.Sort(tx.change.CourierIDs)
	tx.change.CourierIDs = slices.Compact(tx.change.CourierIDs)
	if !tx.quiet {
		s.onChange(tx.change)
	}
	return err
}

func (tx *transaction) city() string { return tx.change.CityID }

// scene returns what a change to an order needs, with the couriers locked so far.
func (tx *transaction) scene(city City, o *order.Order, by order.Cause) order.Scene {
	by.Time = tx.now
	s := order.Scene{By: by, Rules: city.Rules(o.Pickup.Point, tx.now), Tariffs: city.Tariffs, Couriers: tx.couriers, Fixes: make(map[string]courier.Fix)}
	for id := range tx.couriers {
		s.Fixes[id] = tx.store.locate(city.ID, id)
	}
	return s
}
