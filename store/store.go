// Package store keeps courierd's state in MySQL, Vitess or SQLite. It serves the courierd
// command, and is not an API for other programs. A city's rows are reached only through
// its Shard, and the few rows that have no city through Global.
//
// Every change is stored whole or not at all. A refusal means that nothing changed. After
// any other error the change may or may not have been committed, and repeating
// the call settles it: every change is safe to repeat.
package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	entdialect "entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/global"
	"github.com/courierd/courierd/store/internal/cache"
	"github.com/courierd/courierd/store/internal/dialect"
)

// Rows in one statement: far below either database's limit on parameters.
const batchSize = 500

// Config says which database to open.
type Config struct {
	// MySQL is a DSN of go-sql-driver/mysql, which may be vtgate's. If it is empty, SQLite is used.
	MySQL string
	// Replica, if set, is the DSN of a replica of MySQL, for reports alone.
	Replica string
	// MySQLCA, if set, is a PEM file of the authorities to trust, and makes TLS a must.
	MySQLCA string
	// Shared is true if other nodes use the database. Now then follows MySQL's clock, and
	// MySQL ends a transaction that this node leaves idle.
	Shared bool
	// DataDir is the folder of the SQLite file.
	DataDir string
	// ReadOnly opens a database that exists and is up to date, beside its server.
	ReadOnly bool
	// OnChange hears of each change that was, or may have been, committed. It
	// must not block.
	OnChange func(Change)
	// Locate returns a courier's last known position, or the zero Fix.
	Locate func(cityID, courierID string) courier.Fix
	// Clock defaults to time.Now.
	Clock func() time.Time

	// wrapDriver, if set, lets a test watch every statement.
	wrapDriver func(entdialect.Driver) entdialect.Driver
}

// Change says what a change touched.
type Change struct {
	CityID string
	// City, Couriers and Drafts are what was written, if the commit is certain.
	City     *city.City
	Couriers []courier.Courier
	Drafts   []*order.Draft
	// OrderIDs are the orders that changed.
	OrderIDs []string
	// CourierIDs are those whose record, offers or jobs changed.
	CourierIDs []string
	// Outgoing is true if there may be new events or deliveries to send.
	Outgoing bool
	// Uncertain is true if the commit got no answer.
	Uncertain bool
}

// Page asks for part of a list.
type Page struct {
	// After is the key of the last item already seen, or "".
	After string
	Size  int
}

// Store is an open database. It is safe for concurrent use.
type Store struct {
	db         *dialect.Database
	wrapDriver func(entdialect.Driver) entdialect.Driver
	// replica is nil unless there is one.
	replica  entdialect.Driver
	global   *global.Rows
	onChange func(Change)
	locate   func(cityID, courierID string) courier.Fix

	// shards holds a *Shard by city, and shardsMade counts all that it has ever held.
	shards     sync.Map
	shardsMade atomic.Int64
	cache      *cache.Cache
	workReads  workReads
	conflicts  atomic.Int64

	// Batches run under open, and not under any one caller's context.
	open       context.Context
	cancelOpen context.CancelFunc
	background sync.WaitGroup
	closing    sync.RWMutex
}

// Open connects, and brings the tables up to date. On Vitess, Migrate must have done that. A database
// that a newer courierd has migrated is refused, untouched. So is one that holds an unfinished copy.
func Open(ctx context.Context, config Config) (*Store, error) {
	s, err := open(ctx, config)
	if err != nil || config.MySQL == "" {
		return s, err
	}
	unfinished, err := s.db.HasUnfinishedCopy(ctx)
	if unfinished {
		err = errors.New("the database holds only a part of a copy; run the same courierd copy again to finish it")
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func open(ctx context.Context, config Config) (*Store, error) {
	config = config.withDefaults()
	db, err := dialect.Open(ctx, config.forDialect())
	if err != nil {
		return nil, err
	}
	s := &Store{
		db:         db,
		wrapDriver: config.wrapDriver,
		onChange:   config.OnChange,
		locate:     config.Locate,
		cache:      cache.New(),
	}
	if db.Replica != nil {
		s.replica = config.wrapDriver(entsql.OpenDB(db.Name, db.Replica.Reporters))
	}
	s.global = global.New(db, db.GlobalRoute().Wrapped(s.wrapDriver), s.Now)
	s.open, s.cancelOpen = context.WithCancel(context.Background())
	return s, nil
}

// Migrate brings the tables of any database up to date, and returns the schema's version.
// On Vitess it also applies the VSchema, and mends the sequences and the list of cities.
func Migrate(ctx context.Context, config Config) (version int64, _ error) {
	options := config.withDefaults().forDialect()
	// A mistyped folder must not pass for migrated.
	if _, err := os.Stat(filepath.Join(options.DataDir, dialect.SQLiteFile)); err != nil && options.MySQL == "" {
		return 0, fmt.Errorf("no database to migrate; give the server's --data or --mysql: %w", err)
	}
	options.MigratesVitess = true
	db, err := dialect.Open(ctx, options)
	if err != nil {
		return 0, err
	}
	version, err = db.Version(ctx)
	return version, errors.Join(err, db.Close())
}

func (c Config) forDialect() dialect.Config {
	return dialect.Config{
		MySQL:    c.MySQL,
		Replica:  c.Replica,
		MySQLCA:  c.MySQLCA,
		Shared:   c.Shared,
		DataDir:  c.DataDir,
		ReadOnly: c.ReadOnly,
		Clock:    c.Clock,
	}
}

func (c Config) withDefaults() Config {
	if c.Clock == nil {
		c.Clock = time.Now
	}
	if c.OnChange == nil {
		c.OnChange = func(Change) {}
	}
	if c.Locate == nil {
		c.Locate = func(string, string) courier.Fix { return courier.Fix{} }
	}
	if c.wrapDriver == nil {
		c.wrapDriver = func(plain entdialect.Driver) entdialect.Driver { return plain }
	}
	return c
}

// Close gives up any change that is still under way, and disconnects.
func (s *Store) Close() error {
	s.closing.Lock()
	s.cancelOpen()
	s.closing.Unlock()
	s.background.Wait()
	return s.db.Close()
}

// inBackground runs work that Close waits for. After Close it still runs, to fail at once and tell its callers.
func (s *Store) inBackground(work func()) {
	s.closing.RLock()
	defer s.closing.RUnlock()
	if s.open.Err() != nil {
		go work()
		return
	}
	s.background.Go(work)
}

// Global returns the rows that belong to no one city.
func (s *Store) Global() *global.Rows { return s.global }

// Ping asks whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.db.Readers.PingContext(ctx) }

// Down reports, at no cost, whether the database has stopped answering or taking writes.
func (s *Store) Down() bool { return s.Trouble() != nil }

// Trouble says why the database is down, or returns nil.
func (s *Store) Trouble() *Trouble { return s.db.Trouble() }

// ShardsUp says, at no cost, whether each of Vitess's shards that the node uses is serving. One that is not
// fails the calls of its own cities, and is no Trouble.
func (s *Store) ShardsUp() map[string]bool { return s.db.ShardsUp() }

// Diagnose takes in a failure that is Unavailable, and says its cause in words that are safe to show to anybody.
func (s *Store) Diagnose(err error) string {
	s.db.NoteFailure(err)
	return s.db.Explain(err)
}

// Risks names each setting of MySQL's under which a crash could lose what was acknowledged.
func (s *Store) Risks(ctx context.Context) ([]string, error) { return s.db.Risks(ctx) }

// Conflicts counts the changes that have lost a race.
func (s *Store) Conflicts() int64 { return s.conflicts.Load() }

// Now returns the time as the database keeps it.
func (s *Store) Now() time.Time { return Storable(s.db.Clock()) }

// Storable returns the time that t would be after a trip through the database.
func Storable(t time.Time) time.Time { return dialect.Storable(t) }

// CheckDSN says what is wrong with how a DSN is written, and quotes none of it. It need name no database.
func CheckDSN(dsn string) error { return dialect.CheckDSN(dsn) }

// WithoutLogin words MySQL's refusal of a new connection, whose own text may quote a part of the DSN.
func WithoutLogin(err error) error { return dialect.WithoutLogin(err) }

// DatabaseName returns the database that a DSN names, or "".
func DatabaseName(dsn string) string { return dialect.DatabaseName(dsn) }
