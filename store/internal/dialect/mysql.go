package dialect

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	entdialect "entgo.io/ent/dialect"
	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"

	"github.com/courierd/courierd/internal/trust"
	"github.com/courierd/courierd/store/internal/vitess"
)

// MySQLConnections is how many a node opens for changes and the reads that they need.
const MySQLConnections = 27

// With no replica to watch, a heartbeat this seldom shows a stall, and adds little to the binary log.
const restBeatsWithoutReplica = 5

// MySQL drops a connection that is silent this long, which bounds how long a frozen node
// holds locks. Among several nodes, they must be free by the time that the others end its lease.
const (
	idleLimit       = 30 * time.Second
	sharedIdleLimit = 2 * time.Second
	// A pool must close an idle connection before MySQL does, and looks for them only once a second.
	idleMargin = 1500 * time.Millisecond
)

var mysqlSession = map[string]string{
	// Under REPEATABLE READ, a transaction that has waited for a row's lock
	// would go on reading what was true before it.
	"transaction_isolation":    "'READ-COMMITTED'",
	"innodb_lock_wait_timeout": "5",
	"sql_mode":                 "'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'",
	"autocommit":               "1",
}

func openMySQL(ctx context.Context, config Config) (*Database, error) {
	primary, err := parseDSN("--mysql", config.MySQL)
	if err != nil {
		return nil, err
	}
	replica, err := parseDSN("--mysql-replica", cmp.Or(config.Replica, config.MySQL))
	if err != nil {
		return nil, err
	}
	if err := requireTLS(config.MySQLCA, primary, replica); err != nil {
		return nil, err
	}

	db := &Database{Name: entdialect.MySQL, SnapshotIsolation: sql.LevelRepeatableRead, Clock: config.Clock}
	db.hostClock = config.Clock
	// Migrations may be slow, so they run before the timeouts are set.
	keyspaces, err := prepareMySQL(ctx, primary, config)
	if keyspaces != nil {
		primary.DBName = keyspaces.Global
	}
	if err == nil && !config.ReadOnly {
		db.pulse, err = newPulse(ctx, primary.Clone(), config.Clock)
	}
	if err != nil {
		return nil, fmt.Errorf("MySQL at %s: %w%s", primary.Addr, err, advice(err))
	}
	if config.ReadOnly {
		return db, db.openPools(primary, idleLimit, keyspaces)
	}

	// After a failover the old primary may linger, read-only: dialling again finds the new.
	primary.RejectReadOnly = true
	primary.DialFunc = db.pulse.dial
	limit := idleLimit
	if config.Shared {
		db.Clock = db.pulse.now
		limit = sharedIdleLimit
	}
	if err := db.openPools(primary, limit, keyspaces); err != nil {
		return nil, err
	}
	beater, err := poolMySQL(primary, 1, idleLimit)
	if err != nil {
		return nil, err
	}
	if config.Replica == "" {
		db.heartbeat = newHeartbeat(beater, restBeatsWithoutReplica)
		return db, nil
	}
	db.heartbeat = newHeartbeat(beater, 1)
	db.Replica, err = openReplica(replica, db.heartbeat)
	return db, err
}

// openPools takes nil for keyspaces, except on Vitess.
func (db *Database) openPools(primary *mysql.Config, limit time.Duration, keyspaces *vitess.Keyspaces) error {
	if keyspaces != nil {
		return db.openVitess(primary, *keyspaces)
	}
	var failures [3]error
	db.Writers, failures[0] = poolMySQL(primary, MySQLConnections, limit)
	db.Listers, failures[1] = poolMySQL(primary, listConnections, idleLimit)
	db.Reporters, failures[2] = poolMySQL(primary, reportConnections, idleLimit)
	db.Readers = db.Writers
	return errors.Join(failures[:]...)
}

// requireTLS makes connections use TLS, and accept only the authorities in a file, if one is named.
func requireTLS(file string, dsns ...*mysql.Config) error {
	if file == "" {
		return nil
	}
	config, err := trust.Config("--mysql-ca", file)
	if err != nil {
		return err
	}
	for _, dsn := range dsns {
		dsn.TLS = config.Clone()
		dsn.AllowFallbackToPlaintext = false
	}
	return nil
}

func poolMySQL(dsn *mysql.Config, connections int, idleLimit time.Duration) (*sql.DB, error) {
	if dsn.Params == nil {
		dsn.Params = make(map[string]string)
	}
	maps.Copy(dsn.Params, mysqlSession)
	dsn.Params["wait_timeout"] = strconv.Itoa(int(idleLimit.Seconds()))
	return poolOf(dsn, connections, idleLimit)
}

// poolOf returns one whose connections each begin with some statements.
func poolOf(dsn *mysql.Config, connections int, idleLimit time.Duration, statements ...string) (*sql.DB, error) {
	dsn.ReadTimeout = cmp.Or(dsn.ReadTimeout, 20*time.Second)
	dsn.WriteTimeout = cmp.Or(dsn.WriteTimeout, 20*time.Second)
	db, err := connectMySQL(dsn, statements...)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	db.SetConnMaxIdleTime(min(idleLimit/2, idleLimit-idleMargin))
	return db, nil
}

func connectMySQL(dsn *mysql.Config, statements ...string) (*sql.DB, error) {
	connector, err := mysql.NewConnector(dsn)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(sessionConnector{Connector: connector, statements: statements}), nil
}

// prepareMySQL checks the server, and migrates or checks the schema. It returns keyspaces only if the server is vtgate.
func prepareMySQL(ctx context.Context, dsn *mysql.Config, config Config) (*vitess.Keyspaces, error) {
	keyspaces, err := findDatabase(ctx, dsn, config.ReadOnly)
	if err != nil {
		return nil, err
	}
	if keyspaces != nil {
		return keyspaces, prepareVitess(ctx, dsn, config, *keyspaces)
	}
	return nil, withMySQL(dsn, dsn.DBName, func(db *sql.DB) error {
		if err := checkServer(ctx, db, config.ReadOnly); err != nil {
			return err
		}
		if config.ReadOnly {
			return requireCurrent(ctx, db, goose.DialectMySQL)
		}
		return whileLocked(ctx, db, dsn.DBName, func() error { return migrate(ctx, db, goose.DialectMySQL) })
	})
}

// findDatabase creates the DSN's if it is missing, unless the server is vtgate.
func findDatabase(ctx context.Context, dsn *mysql.Config, readOnly bool) (keyspaces *vitess.Keyspaces, err error) {
	find := func(db *sql.DB) (err error) {
		if err := db.PingContext(ctx); err != nil {
			return WithoutLogin(err)
		}
		keyspaces, err = findKeyspaces(ctx, db, dsn.DBName)
		return err
	}
	missing := withMySQL(dsn, dsn.DBName, find)
	if mysqlNumber(missing) != mysqlUnknownDatabase {
		return keyspaces, missing
	}
	if err := withMySQL(dsn, "", find); err != nil {
		return nil, err
	}
	if readOnly || keyspaces != nil {
		return nil, missing
	}
	return nil, withMySQL(dsn, "", func(db *sql.DB) error { return createDatabase(ctx, db, dsn.DBName) })
}

// withMySQL lends connections with no timeouts, to a database of the DSN's server or with "" to none.
func withMySQL(dsn *mysql.Config, database string, use func(*sql.DB) error) error {
	dsn = dsn.Clone()
	dsn.DBName = database
	db, err := connectMySQL(dsn)
	if err != nil {
		return err
	}
	return errors.Join(use(db), db.Close())
}

// whileLocked migrates under a lock, so that nodes can start together.
func whileLocked(ctx context.Context, db *sql.DB, database string, migrate func() error) (err error) {
	// The lock belongs to this connection, and ends with it or with the process.
	holder, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, holder.Close()) }()
	var locked sql.NullBool
	const takeLock = "SELECT GET_LOCK(CONCAT('courierd.', LEFT(?, 55)), 3600)"
	if err := holder.QueryRowContext(ctx, takeLock, database).Scan(&locked); err != nil {
		return err
	}
	if !locked.Bool {
		return errors.New("another node has been migrating the database for an hour")
	}
	return migrate()
}

func createDatabase(ctx context.Context, db *sql.DB, name string) error {
	quoted := "`" + strings.ReplaceAll(name, "`", "``") + "`"
	if _, err := db.ExecContext(ctx, "CREATE DATABASE IF NOT EXISTS "+quoted+" CHARACTER SET utf8mb4"); err != nil {
		const missing = "the database that --mysql names does not exist, and creating it failed: %w"
		return fmt.Errorf(missing, WithoutLogin(err))
	}
	return nil
}
