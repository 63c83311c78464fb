// Package atomically is the one way in which the store runs a transaction, for a city's rows or any others.
package atomically

import (
	"context"
	"fmt"

	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
)

// Run commits what body writes, or none of it. body may run more than once. An error that wraps
// dialect.ErrCommitting leaves the outcome unknown.
func Run(ctx context.Context, route *dialect.Route, writer *ent.Client, body func(*ent.Client) error) error {
	return route.Write(ctx, func() error {
		tx, err := writer.Tx(ctx)
		if err != nil {
			return fmt.Errorf("starting a transaction: %w", err)
		}
		// It does nothing after a commit. If it fails, so has the connection.
		defer func() { _ = tx.Rollback() }()
		if err := body(tx.Client()); err != nil {
			return err
		}
		if err := tx.Commit(); err != nil {
			return fmt.Errorf("%w: %w", dialect.ErrCommitting, err)
		}
		return nil
	})
}
