//go:build unix

package bench

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/lab/day"
	"github.com/courierd/courierd/internal/lab/sim"
	"github.com/courierd/courierd/internal/settings"
)

// paced plays a busy day twice in the simulator: with every second's fix, and with those that the pace asks for.
func (b *bench) paced(ctx context.Context) error {
	couriers := max(5, b.Connections/200)
	busyDay := day.Generate(day.Recipe{
		Center:        center,
		Length:        4 * time.Hour,
		Couriers:      couriers,
		OrdersPerHour: 3 * float64(couriers),
	})
	everySecond, err := sim.Run(ctx, sim.Config{Day: busyDay, Settings: settings.Default()})
	if err != nil {
		return err
	}
	paced, err := sim.Run(ctx, sim.Config{Day: busyDay, Settings: settings.Default(), Paced: true})
	if err != nil {
		return err
	}
	b.record("paced_fix_share", paced.PacedFixShare)
	b.record("paced_within_50m_share", paced.PacedViewShare)
	b.record("paced_minutes_ratio", paced.ClickToDoor/everySecond.ClickToDoor)
	return nil
}
