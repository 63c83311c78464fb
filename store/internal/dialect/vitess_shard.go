package dialect

import (
	"context"
	"database/sql"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/courierd/courierd/internal/conns"
)

// poolKind says what some of a shard's connections are for.
type poolKind int

const (
	changePool poolKind = iota
	listPool
	reportPool
	snapshotPool
	// largePool is for reads that a tablet has refused for their size.
	largePool
	poolKinds
)

var poolSizes = [poolKinds]int{
	changePool:   MySQLConnections,
	listPool:     listConnections,
	reportPool:   reportConnections,
	snapshotPool: reportConnections,
	largePool:    listConnections,
}

// streams reports whether rows come as they are read. A tablet then sets no limit on their number.
func (k poolKind) streams() bool { return k != changePool && k != listPool }

// vitessShard is the connections to vtgate that are used for one shard, and what is known of its health.
type vitessShard struct {
	name   string
	pools  [poolKinds]*sql.DB
	outage outage
	// usedAt is when the city that last used it was placed on it.
	usedAt atomic.Pointer[time.Time]

	// The rest is unset for the global keyspace, which the pulse watches.

	// silent is true while it answers no probe. Its connections are then cut, and no more are made.
	silent atomic.Bool
	open   conns.Set
	// prober reads probedCity, which is any name that vtgate routes here.
	prober     *sql.DB
	probedCity string
	// probing guards misses.
	probing sync.Mutex
	misses  int
}

// openShard connects to nothing yet.
func (c *vitessCluster) openShard(name, anyCity string) (shard *vitessShard, err error) {
	shard = &vitessShard{name: name, probedCity: anyCity, outage: outage{clock: c.global.outage.clock}}
	if shard.prober, err = c.plainPool(1); err != nil {
		return nil, err
	}
	dsn := c.dsn.Clone()
	dial := dsn.DialFunc
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	dsn.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		if shard.silent.Load() {
			return nil, errShardDown
		}
		conn, err := dial(ctx, network, address)
		if err == nil {
			shard.open.Add(conn)
		}
		return conn, err
	}
	return shard, shard.openPools(dsn, c.keyspaces.Cities)
}

func (s *vitessShard) openPools(dsn *mysql.Config, keyspace string) (err error) {
	for kind := range poolKinds {
		if s.pools[kind], err = poolOf(dsn, poolSizes[kind], idleLimit, vitessSession(keyspace, kind)...); err != nil {
			return err
		}
	}
	return nil
}

// inUse is false of a shard that has been split, once its cities have all been placed again.
func (s *vitessShard) inUse() bool {
	usedAt := s.usedAt.Load()
	return s.silent.Load() || usedAt != nil && time.Since(*usedAt) < 2*placementLasts
}

// probe tells when the shard has gone. vtgate may hold a statement for many seconds before it says so.
func (s *vitessShard) probe(ctx context.Context) {
	sent := s.outage.clock()
	asking, cancel := context.WithTimeout(ctx, pulseTimeout)
	defer cancel()
	var count int
	err := s.prober.QueryRowContext(asking, "SELECT COUNT(*) FROM cities WHERE id = ?", s.probedCity).Scan(&count)
	// Any other failure is vtgate's, which the pulse finds, or that of a tablet which is only busy.
	if !isRefusal(err) && (err == nil || asking.Err() == nil) {
		s.misses = 0
		s.silent.Store(false)
		return
	}
	s.outage.note(sent)
	s.misses++
	if s.misses >= missesToBeDown {
		s.silent.Store(true)
		cutAll(&s.open)
	}
}

func (s *vitessShard) close() (err error) {
	for _, pool := range s.pools {
		err = errors.Join(err, pool.Close())
	}
	if s.prober != nil {
		err = errors.Join(err, s.prober.Close())
	}
	return err
}
