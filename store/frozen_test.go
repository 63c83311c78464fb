package store

import (
	"context"
	"testing"

	"github.com/courierd/courierd/internal/testdb"
)

func TestATransactionThatPausesLosesItsLocksAndThenTakesEffectOnce(t *testing.T) {
	nextSteps := map[string]func(context.Context, *transaction) error{
		"before its commit":  func(context.Context, *transaction) error { return nil },
		"before a statement": func(ctx context.Context, tx *transaction) error { return second(readEpoch(ctx, tx.db)) },
	}
	for name, nextStep := range nextSteps {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, f := t.Context(), newFixture(t, testdb.MySQL(t))
			node := must(Open(ctx, Config{MySQL: f.config.MySQL, Shared: true}))
			defer func() { _ = node.Close() }()
			before, runs := must(f.Epoch(ctx)), 0

			err := node.Shard(f.city.ID).update(ctx, func(tx *transaction) error {
				if err := tx.db.City.Update().AddEpoch(100).Exec(ctx); err != nil {
					return err
				}
				runs++
				if runs == 1 {
					// Another node waits here for the row's lock.
					must(f.RaiseEpoch(ctx))
				}
				return nextStep(ctx, tx)
			})
			expect(t, "the transaction that paused", err, "OK")
			if raised := must(f.Epoch(ctx)) - before; raised != 101 || runs != 2 {
				t.Errorf("the epoch rose by %d in %d runs", raised, runs)
			}
		})
	}
}
