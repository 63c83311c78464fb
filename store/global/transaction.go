package global

import (
	"context"

	"github.com/courierd/courierd/store/internal/atomically"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
)

// update runs body in a transaction, again if it loses a race.
func (r *Rows) update(ctx context.Context, body func(*ent.Client) error) error {
	return dialect.RetryLostRaces(func() error { return atomically.Run(ctx, r.route, r.writer, body) })
}

// wonRace takes the result of an update that names a version.
func wonRace(changed int, err error) error {
	if err == nil && changed == 0 {
		return dialect.ErrConflict
	}
	return err
}
