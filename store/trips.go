package store

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/courierd/courierd/internal/changelog"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/travel"
	"github.com/courierd/courierd/store/internal/ent"
	batches "github.com/courierd/courierd/store/internal/ent/tripbatch"
)

// Learning takes up to a second, so in the background it waits until one trip in so many is new.
const relearnShare = 50

// lessonCache is what this node has learned from a city's trips. Only the trips are stored, since
// learning from them always gives the same.
type lessonCache struct {
	current atomic.Pointer[travel.Lessons]
	// routes is nil unless there is a road router.
	routes atomic.Pointer[travel.Routes]

	learning sync.Mutex
	// speeds and through are what current rests on. through counts each vehicle's trips.
	speeds  settings.Vehicles
	through [len(travel.Vehicles)]int64
}

// Travel returns how long rides take in the city at a time. It reads nothing. With zero they are
// at any time, and without the router's times, which are kept only for the work in hand.
func (s *Shard) Travel(in city.City, at time.Time) travel.Model {
	straight := travel.Straight{Speeds: in.Settings.Vehicles}
	var model travel.Model = straight
	if lessons := s.lessons.current.Load(); lessons != nil {
		model = lessons.Model(straight, travel.HourOf(at, in.TimeZone))
	}
	if routes := s.lessons.routes.Load(); routes != nil && !at.IsZero() {
		return routes.Over(model)
	}
	return model
}

// Routes returns the road router's times that Travel uses.
func (s *Shard) Routes() travel.Routes { return *cmp.Or(s.lessons.routes.Load(), &travel.Routes{}) }

// SetRoutes replaces them. They are only ever in memory.
func (s *Shard) SetRoutes(routes travel.Routes) { s.lessons.routes.Store(&routes) }

// AddTrips stores some more of each vehicle's, and forgets the oldest. A person's import is logged.
func (s *Shard) AddTrips(ctx context.Context, added map[courier.Vehicle][]travel.Trip, by order.Actor) error {
	return s.update(ctx, func(tx *transaction) error {
		tx.unannounced = true
		count := 0
		for _, vehicle := range travel.Vehicles {
			if err := addTrips(ctx, tx.db, vehicle, added[vehicle]); err != nil {
				return err
			}
			count += len(added[vehicle])
		}
		if by == order.System || count == 0 {
			return nil
		}
		city := changelog.Cities.Of(s.cityID)
		return tx.log(ctx, logged{city: {"tripsImported": 0}}, logged{city: {"tripsImported": count}}, by)
	})
}

func addTrips(ctx context.Context, db *ent.Client, vehicle courier.Vehicle, trips []travel.Trip) error {
	if len(trips) == 0 {
		return nil
	}
	before, err := countTrips(ctx, db, vehicle)
	if err != nil {
		return err
	}
	through := before + int64(len(trips))
	// Of two that follow the same batch, the unique key lets one in. So the count only ever rises.
	err = db.TripBatch.Create().
		SetVehicle(vehicle).SetTripsBefore(before).SetTripsThrough(through).SetTrips(trips).
		Exec(ctx)
	if err != nil {
		return conflictIfDuplicate(err)
	}
	_, err = db.TripBatch.Delete().
		Where(batches.Vehicle(vehicle), batches.TripsBeforeLT(through-travel.MostTrips)).
		Exec(ctx)
	return err
}

// countTrips counts all that a vehicle has ever had.
func countTrips(ctx context.Context, db *ent.Client, vehicle courier.Vehicle) (int64, error) {
	last, err := db.TripBatch.Query().
		Where(batches.Vehicle(vehicle)).
		Order(ent.Desc(batches.FieldTripsBefore)).
		Select(batches.FieldTripsThrough).
		First(ctx)
	if err != nil {
		return 0, ent.MaskNotFound(err)
	}
	return last.TripsThrough, nil
}

// Learn brings Travel up to the stored trips: with everyTrip wholly, and otherwise where enough are new.
func (s *Shard) Learn(ctx context.Context, in city.City, everyTrip bool) error {
	cache := &s.lessons
	cache.learning.Lock()
	defer cache.learning.Unlock()
	if cache.speeds != in.Settings.Vehicles {
		cache.speeds = in.Settings.Vehicles
		clear(cache.through[:])
	}
	for i, vehicle := range travel.Vehicles {
		through, err := countTrips(ctx, s.reader, vehicle)
		if err != nil {
			return err
		}
		unlearned := through - cache.through[i]
		if unlearned == 0 || !everyTrip && unlearned*relearnShare < min(through, travel.MostTrips) {
			continue
		}
		trips, err := s.readTrips(ctx, vehicle)
		if err != nil {
			return err
		}
		var lessons travel.Lessons
		if known := cache.current.Load(); known != nil {
			lessons = *known
		}
		cache.current.Store(new(lessons.With(vehicle, trips, travel.Straight{Speeds: cache.speeds})))
		cache.through[i] = through
	}
	return nil
}

// readTrips pages, since a quiet city's batches may have one trip each.
func (s *Shard) readTrips(ctx context.Context, vehicle courier.Vehicle) (trips []travel.Trip, err error) {
	for from := int64(0); ; {
		rows, err := s.reader.TripBatch.Query().
			Where(batches.Vehicle(vehicle), batches.TripsBeforeGTE(from)).
			Order(batches.ByTripsBefore()).
			Limit(batchSize).
			All(ctx)
		for _, row := range rows {
			trips, from = append(trips, row.Trips...), row.TripsThrough
		}
		if len(rows) < batchSize {
			return trips, err
		}
	}
}
