package global

import (
	"context"
	"errors"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
	cities "github.com/courierd/courierd/store/internal/ent/city"
	"github.com/courierd/courierd/store/internal/vitess"
)

const citiesPerPage = 1000

// CityIDs lists, in order, up to limit of the cities' IDs that come after the given one. A limit of 0 lists all.
// It is the one read that spans cities. On Vitess it reads a directory, so it works while a shard is down.
func (r *Rows) CityIDs(ctx context.Context, after string, limit int) (ids []string, _ error) {
	for {
		page, err := r.cityEntries(ctx, after)
		if err != nil {
			return nil, err
		}
		for _, entry := range page {
			after = entry.ID
			exists, err := r.cityExists(ctx, entry)
			if err != nil {
				return nil, err
			}
			if exists {
				ids = append(ids, entry.ID)
			}
			if exists && len(ids) == limit {
				return ids, nil
			}
		}
		if len(page) < citiesPerPage {
			return ids, nil
		}
	}
}

// cityEntry is a city that exists, or if it is not confirmed one whose creation has begun.
type cityEntry struct {
	ID        string `sql:"id"`
	Confirmed bool   `sql:"confirmed"`
}

func (r *Rows) cityEntries(ctx context.Context, after string) (page []cityEntry, _ error) {
	query := "SELECT id, TRUE AS confirmed FROM " + cities.Table
	if r.db.OnVitess() {
		query = "SELECT id, confirmed FROM " + vitess.Directory
	}
	rows, err := r.reader.QueryContext(ctx, query+" WHERE id > ? ORDER BY id LIMIT ?", after, citiesPerPage)
	if err != nil {
		return nil, err
	}
	err = entsql.ScanSlice(rows, &page)
	return page, errors.Join(err, rows.Close())
}

func (r *Rows) cityExists(ctx context.Context, entry cityEntry) (bool, error) {
	if entry.Confirmed {
		return true, nil
	}
	onItsShard := ent.NewClient(ent.Driver(r.db.CityRoute(entry.ID).Readers))
	exists, err := onItsShard.City.Query().Where(cities.ID(entry.ID)).Exist(ctx)
	// Nobody has been told that this city exists, so the others need not wait for its shard.
	if dialect.ShardDown(err) {
		return false, nil
	}
	return exists, err
}

// AddCity has create store a city, and sees to it that CityIDs lists the city if it then exists.
// No transaction spans the directory and a shard, so the city is entered before and confirmed after.
func (r *Rows) AddCity(ctx context.Context, id string, create func() error) error {
	if err := r.noteIfNew(ctx); err != nil {
		return err
	}
	if !r.db.OnVitess() {
		return create()
	}
	if _, err := r.writer.ExecContext(ctx, vitess.EnterCity, id); err != nil {
		return err
	}
	created := create()
	if created != nil && !dialect.DuplicateKey(created) {
		return created
	}
	if _, err := r.writer.ExecContext(ctx, vitess.ConfirmCity, id); err != nil {
		return err
	}
	return created
}
