package store

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/report"
	orders "github.com/courierd/courierd/store/internal/ent/order"
)

// The report on dispatch is added up ahead, for the orders placed in each hour. A sum is only a shortcut. A change
// that outdates one adds a row to stale_hours in its own transaction, and reports then read that hour's orders.

const (
	// An hour is summed this long after its start. By then most of its orders have finished.
	summedAfter = 3 * time.Hour
	// A stale hour waits this long, since more of its orders may be about to change.
	summedAgainAfter = 10 * time.Minute
)

// hourSum is stored as JSON.
type hourSum struct {
	Finished *report.Dispatch `json:"finished"`
	// Unfinished are the IDs of the other orders, which each report reads for itself.
	Unfinished []string `json:"unfinished,omitempty"`
}

// hourRow is a row of hour_sums, or with no body one of stale_hours.
type hourRow struct {
	ID    int64     `sql:"id"`
	Start time.Time `sql:"starts_at"`
	Body  []byte    `sql:"body"`
}

func hourOf(t time.Time) time.Time { return t.UTC().Truncate(time.Hour) }

// saveStaleHours notes the hours that may have been summed, and whose finished orders now add up differently.
func (b *batch) saveStaleHours(ctx context.Context) error {
	noted := make(map[time.Time]bool)
	for _, d := range b.drafts {
		hour := hourOf(d.CreateTime)
		mayBeSummed := b.now.Sub(hour) > summedAfter-commitLag
		if noted[hour] || !mayBeSummed || !slices.ContainsFunc(d.Events, report.ChangesFinished) {
			continue
		}
		noted[hour] = true
		const insert = "INSERT INTO stale_hours (city, starts_at, created_at) VALUES (?, ?, ?)"
		if _, err := b.db.ExecContext(ctx, insert, b.shard.cityID, hour, b.now); err != nil {
			return err
		}
	}
	return nil
}

// SumHour adds up the next hour that has orders, or else one that is stale. It reports whether it found either.
func (s *Shard) SumHour(ctx context.Context) (found bool, err error) {
	reached, err := s.bookmark(ctx, summing)
	if err != nil {
		return false, err
	}
	tooRecent := hourOf(s.Now().Add(-summedAfter)).Add(time.Hour)
	next, err := s.reader.Order.Query().
		Where(orders.CreatedAtLT(tooRecent), inOrderAfter(orders.FieldCreatedAt, reached.Time, "")).
		Where(throughIndex(orders.Table, ordersByCreation)).
		Limit(1).
		Select(orders.FieldCreatedAt).
		All(ctx)
	if err != nil {
		return false, err
	}
	if len(next) > 0 {
		return true, s.sumHour(ctx, hourOf(next[0].CreatedAt), reached)
	}

	const query = "SELECT id, starts_at FROM stale_hours WHERE city = ? AND starts_at < ? AND created_at < ? LIMIT 1"
	args := []any{s.cityID, reached.Time, s.Now().Add(-summedAgainAfter)}
	stale, err := queryRows[hourRow](ctx, s.route.Readers, query, args)
	if len(stale) == 0 {
		return false, err
	}
	return true, s.sumHour(ctx, stale[0].Start.UTC(), reached)
}

// sumHour replaces only the rows that it saw before it read the orders. So a change that comes meanwhile leaves the
// hour stale, and the unique key refuses the sum if another owner has stored one meanwhile.
func (s *Shard) sumHour(ctx context.Context, start time.Time, reached bookmark) error {
	hour := report.Day{Start: start, End: start.Add(time.Hour)}
	r := s.Reports()
	stale, stored, err := r.hourRows(ctx, hour)
	if err != nil {
		return err
	}
	sum := hourSum{Finished: report.NewDispatch()}
	err = r.scanOrders(ctx, hour, ordersByCreation, dispatchColumns, func(some []order.Order) error {
		var finished []order.Order
		for _, o := range some {
			if o.State.Final() {
				finished = append(finished, o)
			} else {
				sum.Unfinished = append(sum.Unfinished, o.ID)
			}
		}
		return r.addOrders(ctx, sum.Finished, finished)
	})
	if err != nil {
		return err
	}
	body, err := json.Marshal(sum)
	if err != nil {
		return err
	}
	_, err = s.transact(ctx, func(tx *transaction) error {
		if err := tx.removeHourRows(ctx, "stale_hours", stale); err != nil {
			return err
		}
		if err := tx.removeHourRows(ctx, "hour_sums", stored); err != nil {
			return err
		}
		const insert = "INSERT INTO hour_sums (city, starts_at, body) VALUES (?, ?, ?)"
		if _, err := tx.db.ExecContext(ctx, insert, s.cityID, start, string(body)); err != nil {
			return err
		}
		if !hour.End.After(reached.Time) {
			return nil
		}
		return tx.moveBookmark(ctx, summing, bookmark{Time: hour.End})
	})
	return err
}

// removeHourRows takes rows of one hour.
func (tx *transaction) removeHourRows(ctx context.Context, table string, rows []hourRow) error {
	for some := range slices.Chunk(rows, batchSize) {
		ids := lists.Map(some, func(row hourRow) int64 { return row.ID })
		among, args := inList(ids, tx.shard.cityID, some[0].Start.UTC())
		statement := "DELETE FROM " + table + " WHERE city = ? AND starts_at = ? AND id " + among
		if _, err := tx.db.ExecContext(ctx, statement, args...); err != nil {
			return err
		}
	}
	return nil
}

// hourRows returns those of the hours that lie wholly within a day. The sums are oldest first. They are read
// last, so one that is replaced meanwhile is either seen as stale or is the new one.
func (r Reports) hourRows(ctx context.Context, day report.Day) (stale, sums []hourRow, err error) {
	const within = " WHERE city = ? AND starts_at >= ? AND starts_at <= ? ORDER BY starts_at"
	args := []any{r.cityID, Storable(day.Start), Storable(day.End.Add(-time.Hour))}
	stale, err = queryRows[hourRow](ctx, r.driver, "SELECT id, starts_at FROM stale_hours"+within, args)
	if err != nil {
		return nil, nil, err
	}
	sums, err = queryRows[hourRow](ctx, r.driver, "SELECT id, starts_at, body FROM hour_sums"+within, args)
	return stale, sums, err
}
