// Package dialect holds all that differs between MySQL, Vitess and SQLite: connecting, migrating, what
// their errors mean, and the little SQL that they do not share. If MySQL stops answering, calls
// fail at once until it is back. A database that takes no writes is in trouble until it takes one.
// A shard of Vitess that stops serving fails only the calls of its own cities.
package dialect

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	entdialect "entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
)

// Lists and reports get a few connections of their own. A change reads before it writes, and so
// would wait if they took all the readers.
const (
	listConnections   = 4
	reportConnections = 2
)

// Config says which database to open. The store's Config describes each field.
type Config struct {
	MySQL, Replica, MySQLCA string
	Shared                  bool
	DataDir                 string
	ReadOnly                bool
	// MigratesVitess is for courierd migrate. Any other database is migrated whenever it is opened for writing.
	MigratesVitess bool
	Clock          func() time.Time
}

// Database is an open database with its pools of connections.
type Database struct {
	// Name is ent's name for the kind of database.
	Name string
	// On Vitess these reach the global keyspace alone.
	Readers, Writers, Listers, Reporters *sql.DB
	// Replica is nil unless there is one.
	Replica *Replica
	// SnapshotIsolation makes a transaction read the database as it was at one moment.
	SnapshotIsolation sql.IsolationLevel
	// Clock is MySQL's if several nodes share it, and otherwise the host's.
	Clock func() time.Time

	// hostClock is the host's in any case, and never jumps.
	hostClock func() time.Time
	// unlock, if set, lets another server have the database.
	unlock func() error
	// pulse is set for a MySQL that is written to.
	pulse *pulse
	// heartbeat is set for any database that is written to.
	heartbeat *heartbeat
	// vitess is nil for any other database.
	vitess *vitessCluster

	stopWatching context.CancelFunc
	watching     sync.WaitGroup
}

// Open connects, and brings the tables up to date. A database that a newer
// courierd has migrated is refused, untouched.
func Open(ctx context.Context, config Config) (*Database, error) {
	db, err := connect(ctx, config)
	if err != nil {
		return nil, err
	}
	ctx, db.stopWatching = context.WithCancel(context.WithoutCancel(ctx))
	if db.pulse != nil {
		db.watching.Go(func() { db.pulse.run(ctx) })
	}
	if db.heartbeat != nil {
		db.watching.Go(func() { db.heartbeat.run(ctx) })
	}
	if db.vitess != nil && db.pulse != nil {
		db.watching.Go(func() { db.vitess.watch(ctx) })
	}
	if db.Replica != nil {
		db.watching.Go(func() { db.Replica.run(ctx) })
	}
	return db, nil
}

func connect(ctx context.Context, config Config) (*Database, error) {
	switch {
	case config.MySQL != "":
		return openMySQL(ctx, config)
	case config.Replica != "":
		return nil, errors.New("--mysql-replica needs --mysql, the database of which it is a replica")
	case config.MySQLCA != "":
		return nil, errors.New("--mysql-ca needs --mysql")
	}
	return openSQLite(ctx, config)
}

// Close disconnects.
func (db *Database) Close() error {
	if db.stopWatching != nil {
		db.stopWatching()
		db.watching.Wait()
	}
	err := errors.Join(db.Readers.Close(), db.Writers.Close(), db.Listers.Close(), db.Reporters.Close())
	if db.unlock != nil {
		err = errors.Join(err, db.unlock())
	}
	if db.pulse != nil {
		err = errors.Join(err, db.pulse.db.Close(), db.heartbeat.db.Close())
	}
	if db.Replica != nil {
		err = errors.Join(err, db.Replica.close())
	}
	if db.vitess != nil {
		err = errors.Join(err, db.vitess.close())
	}
	// A connection that an outage has cut cannot say goodbye to MySQL, and need not.
	if db.Name == entdialect.MySQL {
		return nil
	}
	return err
}

// ThroughIndex returns a table's name as a statement must write it to use one index and no other.
func ThroughIndex(dialectName, table, index string) string {
	if dialectName == entdialect.MySQL {
		return table + " FORCE INDEX (" + index + ")"
	}
	return table + " INDEXED BY " + index
}

// LockShared keeps others from changing a query's rows until its transaction ends. SQLite has one writer anyway.
func LockShared(s *entsql.Selector) {
	if s.Dialect() == entdialect.MySQL {
		s.ForShare(entsql.WithLockClause("LOCK IN SHARE MODE"))
	}
}

// Storable returns the time that t would be after a trip through the database.
// SQLite compares times as text, so they must all be in one zone.
func Storable(t time.Time) time.Time { return t.UTC().Truncate(time.Microsecond) }
