package api

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/store"
)

const maxFixesInBatch = 1000

// rider does what a calling courier asks, whether on a stream or in single calls.
type rider struct {
	*API
	city       *fleet.City
	known      fleet.Rider
	cityID, id string
}

// riderOf returns the caller, if they are registered and not suspended.
func (a *API) riderOf(ctx context.Context) (rider, error) {
	who := callerOf(ctx)
	city, err := a.Fleet.City(ctx, who.City)
	if err != nil {
		return rider{}, err
	}
	// Positions must flow without the database, so it is asked only to overturn a no.
	if known, found := city.Courier(who.Subject); !found || known.Suspended {
		record, err := a.Store.Shard(who.City).Courier(ctx, who.Subject)
		if err != nil {
			return rider{}, err
		}
		city.Learn(record)
		if err := record.CheckAdmitted(who.IssueTime); err != nil {
			return rider{}, err
		}
	}
	return rider{API: a, city: city, known: city.Rider(who.Subject), cityID: who.City, id: who.Subject}, nil
}

func (r rider) readWork(ctx context.Context, read func(ctx context.Context, courierID string) (store.Work, error)) (store.Work, error) {
	work, err := read(ctx, r.id)
	if err == nil {
		r.city.Learn(work.Courier)
	}
	return work, err
}

func (r rider) reportFix(given *pb.Fix) error {
	now := r.Store.Now()
	fix, invalid := parseFix("fix", given, now)
	if err := r.known.Report(fix, invalid, now); err != nil {
		return err
	}
	return r.checkFresh(fix, now)
}

// checkFresh tells an app whose clock is slow why it gets no work.
func (r rider) checkFresh(newest courier.Fix, now time.Time) error {
	if limit := r.city.FixFreshFor(); !newest.Fresh(now, limit) {
		return refusal.New(refusal.FixStale, "the fix is kept, but is %v old by the server's clock, and work needs one from the last %v; "+
			"leave the time out of a live fix", now.Sub(newest.Time).Round(time.Second), limit)
	}
	return nil
}

// reportBatch takes in every good fix, oldest first, and returns the first refusal.
func (r rider) reportBatch(batch []*pb.Fix) (first error) {
	if len(batch) > maxFixesInBatch {
		return refusal.Invalid("fixes", "has %d fixes; the limit is %d", len(batch), maxFixesInBatch)
	}
	now := r.Store.Now()
	fixes := make([]courier.Fix, 0, len(batch))
	for i, given := range batch {
		if fix, invalid := parseFix("fixes["+strconv.Itoa(i)+"]", given, now); invalid != nil {
			first = cmp.Or(first, r.known.Report(fix, invalid, now))
		} else {
			fixes = append(fixes, fix)
		}
	}
	slices.SortStableFunc(fixes, func(a, b courier.Fix) int { return a.DeviceTime().Compare(b.DeviceTime()) })
	for _, fix := range fixes {
		first = cmp.Or(first, r.known.Report(fix, nil, now))
	}
	if first == nil && len(fixes) > 0 {
		return r.checkFresh(fixes[len(fixes)-1], now)
	}
	return first
}
