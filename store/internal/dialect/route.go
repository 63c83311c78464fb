package dialect

import (
	"context"

	entdialect "entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
)

// Route is the way to some rows: one city's, or those that have no city. Only on Vitess do the ways differ.
type Route struct {
	// Snapshots is for transactions with the database's SnapshotIsolation.
	Readers, Writers, Listers, Reporters, Snapshots entdialect.Driver

	db *Database
	// shard is nil except on Vitess.
	shard shardFinder
}

// CityRoute returns the way to a city's rows. The city need not exist.
func (db *Database) CityRoute(cityID string) *Route {
	if db.vitess == nil {
		return db.plainRoute()
	}
	placement := &cityPlacement{cluster: db.vitess, cityID: cityID}
	return db.vitessRoute(placement.shard)
}

// GlobalRoute returns the way to the rows that have no city.
func (db *Database) GlobalRoute() *Route {
	if db.vitess == nil {
		return db.plainRoute()
	}
	return db.vitessRoute(func(context.Context) (*vitessShard, error) { return db.vitess.global, nil })
}

func (db *Database) plainRoute() *Route {
	return &Route{
		Readers:   entsql.OpenDB(db.Name, db.Readers),
		Writers:   entsql.OpenDB(db.Name, db.Writers),
		Listers:   entsql.OpenDB(db.Name, db.Listers),
		Reporters: entsql.OpenDB(db.Name, db.Reporters),
		Snapshots: entsql.OpenDB(db.Name, db.Readers),
		db:        db,
	}
}

func (db *Database) vitessRoute(shard shardFinder) *Route {
	return &Route{
		Readers:   newVitessDriver(shard, changePool),
		Writers:   newVitessDriver(shard, changePool),
		Listers:   newVitessDriver(shard, listPool),
		Reporters: newVitessDriver(shard, reportPool),
		Snapshots: newVitessDriver(shard, snapshotPool),
		db:        db,
		shard:     shard,
	}
}

// Wrapped returns the route with something put round each of its drivers.
func (r *Route) Wrapped(wrap func(entdialect.Driver) entdialect.Driver) *Route {
	wrapped := *r
	for _, driver := range []*entdialect.Driver{
		&wrapped.Readers, &wrapped.Writers, &wrapped.Listers, &wrapped.Reporters, &wrapped.Snapshots,
	} {
		*driver = wrap(*driver)
	}
	return &wrapped
}

// Write runs a whole transaction. It fails at once while the database is stalled. It runs the transaction once more
// if MySQL took this node for frozen, and on Vitess for as long as a cut-over refuses it.
func (r *Route) Write(ctx context.Context, transaction func() error) error {
	if err := r.db.Stall(); err != nil {
		return err
	}
	if r.shard != nil {
		return rideOut(ctx, r.shard, func(*vitessShard) error { return transaction() })
	}
	err := transaction()
	// MySQL says this only while it waits for a statement. So it has rolled back, even if that was the COMMIT.
	if mysqlNumber(err) == mysqlIdleTooLong {
		err = transaction()
	}
	r.db.NoteFailure(err)
	return err
}
