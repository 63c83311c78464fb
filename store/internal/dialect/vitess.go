package dialect

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"maps"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/courierd/courierd/store/internal/vitess"
)

// After a split, a city goes on sharing its old shard's connections for this long. Its statements
// reach the right shard anyway, since vtgate routes them.
const placementLasts = time.Minute

// vitessCluster keeps each shard's connections apart, so that one which hangs cannot take them all.
type vitessCluster struct {
	keyspaces vitess.Keyspaces
	// dsn names the global keyspace.
	dsn    *mysql.Config
	global *vitessShard
	// gate is for questions that vtgate answers by itself.
	gate *sql.DB

	mu     sync.Mutex
	shards map[string]*vitessShard
}

// findKeyspaces returns nil for a server that is not vtgate.
func findKeyspaces(ctx context.Context, db *sql.DB, keyspace string) (*vitess.Keyspaces, error) {
	listed, err := vitess.Column[string](db.QueryContext(ctx, vitess.ListShards))
	if mysqlNumber(err) == mysqlSyntaxError {
		return nil, nil
	}
	if err != nil {
		return nil, WithoutLogin(err)
	}
	found, err := vitess.FindKeyspaces(keyspace, listed)
	return &found, err
}

// openVitess makes the global keyspace the database's own pools. dsn must name it.
func (db *Database) openVitess(dsn *mysql.Config, keyspaces vitess.Keyspaces) (err error) {
	// One shard that is read-only says nothing about the connection to vtgate.
	dsn.RejectReadOnly = false
	cluster := &vitessCluster{keyspaces: keyspaces, dsn: dsn.Clone(), shards: make(map[string]*vitessShard)}
	cluster.global = &vitessShard{name: keyspaces.Global, outage: outage{clock: db.hostClock}}
	if err := cluster.global.openPools(dsn, keyspaces.Global); err != nil {
		return err
	}
	if cluster.gate, err = cluster.plainPool(listConnections); err != nil {
		return err
	}
	pools := cluster.global.pools
	db.Readers, db.Writers = pools[changePool], pools[changePool]
	db.Listers, db.Reporters = pools[listPool], pools[reportPool]
	// vtgate would keep a transaction's isolation for the rest of the session, so snapshots have their own.
	db.SnapshotIsolation = sql.LevelDefault
	db.vitess = cluster
	return nil
}

// plainPool connects to the cities' keyspace, and sets nothing.
func (c *vitessCluster) plainPool(connections int) (*sql.DB, error) {
	dsn := c.dsn.Clone()
	dsn.DBName = c.keyspaces.Cities
	dsn.Params = nil
	return poolOf(dsn, connections, idleLimit)
}

// shardOf asks vtgate where a city is.
func (c *vitessCluster) shardOf(ctx context.Context, cityID string) (*vitessShard, error) {
	var name string
	err := c.gate.QueryRowContext(ctx, "SELECT shard FROM "+vitess.Vindex+" WHERE id = ?", cityID).Scan(&name)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.shards[name] != nil {
		return c.shards[name], nil
	}
	shard, err := c.openShard(name, cityID)
	if err == nil {
		c.shards[name] = shard
	}
	return shard, err
}

func (c *vitessCluster) allShards() map[string]*vitessShard {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.shards)
}

// watch probes each shard that is in use, until ctx ends.
func (c *vitessCluster) watch(ctx context.Context) {
	var probes sync.WaitGroup
	defer probes.Wait()
	for tick := time.Tick(pulseEvery); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		for _, shard := range c.allShards() {
			if shard.inUse() && shard.probing.TryLock() {
				probes.Go(func() {
					defer shard.probing.Unlock()
					shard.probe(ctx)
				})
			}
		}
	}
}

func (c *vitessCluster) close() error {
	err := errors.Join(c.gate.Close(), c.global.close())
	for _, shard := range c.allShards() {
		err = errors.Join(err, shard.close())
	}
	return err
}

// OnVitess reports whether the database is Vitess.
func (db *Database) OnVitess() bool { return db.vitess != nil }

// ShardsUp says, at no cost, whether each shard that the node uses is serving. It is empty except on Vitess.
func (db *Database) ShardsUp() map[string]bool {
	up := make(map[string]bool)
	if db.vitess == nil {
		return up
	}
	for name, shard := range db.vitess.allShards() {
		if shard.inUse() {
			up[name] = !shard.outage.isLong()
		}
	}
	return up
}

// shardFinder returns the shard that some rows are on.
type shardFinder func(context.Context) (*vitessShard, error)

// cityPlacement remembers a city's shard.
type cityPlacement struct {
	cluster *vitessCluster
	cityID  string
	known   atomic.Pointer[placedAt]
}

type placedAt struct {
	shard *vitessShard
	at    time.Time
}

func (p *cityPlacement) shard(ctx context.Context) (*vitessShard, error) {
	known := p.known.Load()
	if known == nil || time.Since(known.at) > placementLasts {
		shard, err := p.cluster.shardOf(ctx, p.cityID)
		if err != nil {
			return nil, err
		}
		known = &placedAt{shard: shard, at: time.Now()}
		p.known.Store(known)
	}
	known.shard.usedAt.Store(&known.at)
	return known.shard, nil
}

// sessionConnector runs some statements on each new connection.
type sessionConnector struct {
	driver.Connector
	statements []string
}

func (c sessionConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	execer, _ := conn.(driver.ExecerContext)
	for _, statement := range c.statements {
		if _, err := execer.ExecContext(ctx, statement, nil); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return conn, nil
}

// vitessSession returns the statements that ready a connection for a keyspace. It must begin in the global one:
// vtgate tries each setting on a keyspace's first shard, which would then be needed to reach any other.
func vitessSession(keyspace string, kind poolKind) []string {
	isolation := mysqlSession["transaction_isolation"]
	if kind == snapshotPool {
		isolation = "'REPEATABLE-READ'"
	}
	workload := "oltp"
	if kind.streams() {
		workload = "olap"
	}
	return []string{
		// vtgate forgets a setting that the shard on which it tried it has anyway. The others may differ.
		"SET transaction_isolation = 'SERIALIZABLE'",
		"SET transaction_isolation = " + isolation,
		"SET innodb_lock_wait_timeout = " + mysqlSession["innodb_lock_wait_timeout"] +
			", sql_mode = " + mysqlSession["sql_mode"] + ", autocommit = 1, workload = " + strconv.Quote(workload),
		vitess.Use(keyspace),
	}
}
