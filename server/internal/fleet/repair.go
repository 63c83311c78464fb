package fleet

import (
	"context"
	"time"

	"github.com/courierd/courierd/store"
)

const (
	repairEvery = 30 * time.Second
	repairRest  = time.Second
	// A missed change to an offer older than this has been followed by another.
	offersRecalled = 2 * time.Minute
)

var lateCommits = []time.Duration{10 * time.Second, time.Minute}

// Doubt says that a change may have gone unheard: a commit got no answer, or a link broke.
func (f *Fleet) Doubt() {
	select {
	case f.doubted <- struct{}{}:
	default:
	}
}

// Repair compares memory with the database after each Doubt, and in a cluster also now
// and then, until ctx ends.
func (f *Fleet) Repair(ctx context.Context) {
	var routine <-chan time.Time
	if f.shared {
		routine = time.Tick(repairEvery)
	}
	for {
		doubted := false
		select {
		case <-f.doubted:
			doubted = true
			for _, c := range f.all() {
				f.store.Shard(c.id).ForgetAll()
			}
		case <-routine:
		case <-ctx.Done():
			return
		}
		for _, c := range f.all() {
			if err := c.repair(ctx, doubted); err != nil && doubted {
				f.log.Debug("rereading couriers failed", "city", c.id, "error", err)
				f.Doubt()
			}
		}
		select {
		case <-time.After(repairRest):
		case <-ctx.Done():
		}
	}
}

// repair wakes only the streams that can have missed something, since each then reads the database.
func (c *City) repair(ctx context.Context, doubted bool) error {
	s := c.fleet.store
	record, err := s.Shard(c.id).City(ctx)
	if err != nil {
		return err
	}
	c.LearnCity(record)
	versions, working := c.versions()
	changed, err := s.Shard(c.id).ChangedCouriers(ctx, versions)
	if err != nil {
		return err
	}
	s.Shard(c.id).Forget(store.Change{CityID: c.id, Couriers: changed})
	for _, record := range changed {
		c.Learn(record)
		c.wake([]string{record.ID})
	}
	if !doubted {
		return nil
	}
	offered, err := s.Shard(c.id).OfferedSince(ctx, s.Now().Add(-offersRecalled))
	c.wake(append(working, offered...))
	return err
}

// versions returns those of the couriers' records, and who has a job.
func (c *City) versions() (versions map[string]int64, working []string) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	versions = make(map[string]int64, len(c.members))
	for id, m := range c.members {
		if versions[id] = m.record.Version; len(m.record.Route) > 0 {
			working = append(working, id)
		}
	}
	return versions, working
}
