// Package store keeps courierd's state in MySQL or SQLite. It serves the courierd
// command, and is not an API for other programs.
//
// Every change is stored whole or not at all. A refusal means that nothing changed. After
// any other error the change may or may not have been committed, and repeating
// the call settles it: every change is safe to repeat.
package store

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
)

// Config says which database to open.
type Config struct {
	// MySQL is a DSN of go-sql-driver/mysql. If it is empty, SQLite is used.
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
	Locate func(city, courierID string) courier.Fix
	// Clock defaults to time.Now.
	Clock func() time.Time
}

// Change says what a change touched.
type Change struct {
	CityID string
	// City, Couriers and Drafts are what was written, if the commit is certain.
	City     *City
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

// Store is an open database. It is safe for concurrent use.
type Store struct {
	db                       *dialect.Database
	reader, writer, reporter *ent.Client
	onChange                 func(Change)
	locate                   func(city, courierID string) courier.Fix
	clock                    func() time.Time
	// cities holds a City by ID, to use again while its version stands.
	cities    sync.Map
	cache     *cache
	workReads workReads

	// committers holds a *committer by city.
	committers sync.Map
	turns      turns
	conflicts  atomic.Int64
	// Batches run under open, and not under any one caller's context.
	batches sync.WaitGroup
	closing sync.RWMutex
	open    context.Context
	shut    context.CancelFunc
}

// Open connects, and brings the tables up to date. A database that a newer
// courierd has migrated is refused, untouched.
func Open(ctx context.Context, config Config) (*Store, error) {
	if config.Clock == nil {
		config.Clock = time.Now
	}
	db, err := dialect.Open(ctx, dialect.Config{
		MySQL:    config.MySQL,
		Replica:  config.Replica,
		MySQLCA:  config.MySQLCA,
		Shared:   config.Shared,
		DataDir:  config.DataDir,
		ReadOnly: config.ReadOnly,
		Clock:    config.Clock,
	})
	if err != nil {
		return nil, err
	}
	s := &Store{
		db:       db,
		reader:   ent.NewClient(ent.Driver(entsql.OpenDB(db.Name, db.Readers))),
		writer:   ent.NewClient(ent.Driver(entsql.OpenDB(db.Name, db.Writers))),
		reporter: ent.NewClient(ent.Driver(entsql.OpenDB(db.Name, db.Reporters))),
		onChange: config.OnChange,
		locate:   config.Locate,
		clock:    db.Clock,
		cache:    newCache(),
	}
	s.open, s.shut = context.WithCancel(context.Background())
	if s.onChange == nil {
		s.onChange = func(Change) {}
	}
	if s.locate == nil {
		s.locate = func(string, string) courier.Fix { return courier.Fix{} }
	}
	return s, nil
}

// spawn runs work that Close waits for. After Close it still runs, to fail at once and tell its callers.
func (s *Store) spawn(work func()) {
	s.closing.RLock()
	defer s.closing.RUnlock()
	if s.open.Err() != nil {
		go work()
		return
	}
	s.batches.Go(work)
}

// Close gives up any change that is still under way, and disconnects.
func (s *Store) Close() error {
	s.closing.Lock()
	s.shut()
	s.closing.Unlock()
	s.batches.Wait()
	return s.db.Close()
}

// Ping asks whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.db.Readers.PingContext(ctx) }

// Down reports, at no cost, whether MySQL has stopped answering. Calls then fail at once.
func (s *Store) Down() bool { return s.db.Down() }

// Risks names each setting of MySQL's under which a crash could lose what was acknowledged.
func (s *Store) Risks(ctx context.Context) ([]string, error) { return s.db.Risks(ctx) }

// DatabaseName returns the database that a DSN names, or "".
func DatabaseName(dsn string) string { return dialect.DatabaseName(dsn) }

// Now returns the time as the database keeps it.
func (s *Store) Now() time.Time { return Storable(s.clock()) }

// Storable returns the time that t would be after a trip through the database.
// SQLite compares times as text, so they must all be in one zone.
func Storable(t time.Time) time.Time { return t.UTC().Truncate(time.Microsecond) }

// Page asks for part of a list.
type Page struct {
	// After is the key of the last item already seen, or "".
	After string
	Size  int
}
