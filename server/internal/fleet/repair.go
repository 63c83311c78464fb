package fleet

import (
	"context"
	"time"

	"github.com/courierd/courierd/store"
)

// A missed change to an offer older than this has been followed by another.
const offersRecalled = 2 * time.Minute

// Refresh compares the records of the city and its couriers with the database, and takes in those that differ.
func (c *City) Refresh(ctx context.Context) error {
	record, err := c.shard.City(ctx)
	if err != nil {
		return err
	}
	c.LearnCity(record)
	changed, err := c.shard.ChangedCouriers(ctx, c.versions())
	if err != nil {
		return err
	}
	c.shard.Forget(store.Change{CityID: c.id, Couriers: changed})
	for _, record := range changed {
		c.Learn(record)
		c.wake([]string{record.ID})
	}
	return nil
}

// WakeBusy wakes the streams that can have missed a change to an order: those with a job
// or a recent offer. It spares the rest, since each that wakes reads the database.
func (c *City) WakeBusy(ctx context.Context) error {
	offered, err := c.shard.OfferedSince(ctx, c.shard.Now().Add(-offersRecalled))
	c.wake(append(c.workingIDs(), offered...))
	return err
}

func (c *City) versions() map[string]int64 {
	versions := make(map[string]int64)
	inTurns(c.mu.RLocker(), c.members, func(id string, m *member) { versions[id] = m.record.Version })
	return versions
}

func (c *City) workingIDs() (ids []string) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for m := range c.working {
		ids = append(ids, m.record.ID)
	}
	return ids
}
