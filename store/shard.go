package store

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/store/internal/commit"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
)

// A caller may name any city, so the shards of those never found are dropped after this many are made.
const sweepShardsEvery = 1000

// Shard is everything of one city. Its clients add the city to every statement, so no query
// in this package names it, and none can reach another city's rows. It is safe for concurrent use.
type Shard struct {
	store          *Store
	cityID         string
	route          *dialect.Route
	reader, writer *ent.Client
	// lister has connections of its own, so that no change waits for a list.
	lister *ent.Client

	// known is the city as it was last read, to use again while its version stands. It may be nil.
	known        atomic.Pointer[city.City]
	zones        zoneCache
	addresses    listCache
	lessons      lessonCache
	habits       habitCache
	committer    *commit.Committer[*proposal]
	courierTurns commit.Turns
}

// Shard returns the way to a city's rows. The city need not exist.
func (s *Store) Shard(cityID string) *Shard {
	stored, found := s.shards.Load(cityID)
	if !found {
		if s.shardsMade.Add(1)%sweepShardsEvery == 0 {
			s.dropUnknownShards()
		}
		stored, _ = s.shards.LoadOrStore(cityID, s.newShard(cityID))
	}
	shard, _ := stored.(*Shard)
	return shard
}

func (s *Store) newShard(cityID string) *Shard {
	route := s.db.CityRoute(cityID).Wrapped(s.wrapDriver)
	shard := &Shard{
		store:  s,
		cityID: cityID,
		route:  route,
		reader: newCityClient(route.Readers, cityID),
		lister: newCityClient(route.Listers, cityID),
		writer: newCityClient(route.Writers, cityID),
	}
	shard.committer = commit.New[*proposal](batchWriter{shard})
	return shard
}

func (s *Store) dropUnknownShards() {
	for cityID, stored := range s.shards.Range {
		if shard, _ := stored.(*Shard); shard.known.Load() == nil {
			s.shards.Delete(cityID)
		}
	}
}

// Now returns the time as the database keeps it.
func (s *Shard) Now() time.Time { return s.store.Now() }

// Forget makes the next reads go to the database for what another node has changed.
func (s *Shard) Forget(change Change) {
	courierIDs := slices.Clone(change.CourierIDs)
	for _, c := range change.Couriers {
		courierIDs = append(courierIDs, c.ID)
	}
	s.store.cache.Forget(s.cityID, change.OrderIDs, courierIDs)
}

// ForgetAll is for when a change to this city may have gone unheard.
func (s *Shard) ForgetAll() { s.store.cache.ForgetCity(s.cityID) }

// Unload frees what is held in memory for the city. Whoever still has the shard can go on using it.
func (s *Shard) Unload() {
	s.store.shards.CompareAndDelete(s.cityID, s)
	s.ForgetAll()
}
