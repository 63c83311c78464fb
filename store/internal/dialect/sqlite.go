package dialect

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	entdialect "entgo.io/ent/dialect"
	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
)

const (
	// SQLiteFile is the name of the database in the data folder.
	SQLiteFile    = "courierd.db"
	sqliteReaders = 4
	sqliteOptions = "_time_format=sqlite&_pragma=busy_timeout(10000)"
	// FULL syncs every commit, so that what was acknowledged outlasts a power cut.
	sqliteWriterOptions = "&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"
	sqliteReaderOptions = "&_pragma=query_only(true)"
)

func openSQLite(ctx context.Context, config Config) (*Database, error) {
	path, err := filepath.Abs(filepath.Join(config.DataDir, SQLiteFile))
	if err != nil {
		return nil, err
	}
	db := &Database{Name: entdialect.SQLite, Clock: config.Clock}
	writerOptions := sqliteWriterOptions
	if config.ReadOnly {
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("no database to read; give the server's --data or --mysql: %w", err)
		}
		writerOptions = sqliteReaderOptions
	} else if db.unlock, err = LockFolder(filepath.Dir(path)); err != nil {
		return nil, err
	}
	writing, writingErr := newSQLiteConnector(path, writerOptions)
	reading, readingErr := newSQLiteConnector(path, sqliteReaderOptions)
	if err := errors.Join(writingErr, readingErr); err != nil {
		return nil, err
	}
	// SQLite has one writer at a time. Queueing for one connection beats polling its lock.
	db.Writers = poolSQLite(writing, 1)
	db.Readers = poolSQLite(reading, sqliteReaders)
	db.Listers = poolSQLite(reading, listConnections)
	db.Reporters = poolSQLite(reading, reportConnections)
	if config.ReadOnly {
		err = requireCurrent(ctx, db.Readers, goose.DialectSQLite3)
	} else {
		err = migrate(ctx, db.Writers, goose.DialectSQLite3)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	if !config.ReadOnly {
		// SQLite refuses at once what it cannot write, so a heartbeat is needed only to see a trouble end.
		db.heartbeat = newHeartbeat(db.Writers, 0)
	}
	return db, nil
}

func newSQLiteConnector(path, options string) (sqliteConnector, error) {
	uri := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: sqliteOptions + options,
	}
	plain, err := sqlite.NewConnector(uri.String())
	return sqliteConnector{plain}, err
}

func poolSQLite(connector sqliteConnector, connections int) *sql.DB {
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

// LockFolder keeps out a second server, whose couriers this one would not see.
func LockFolder(dir string) (unlock func() error, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the data folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "courierd.lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("locking the data folder: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("another courierd is serving %s; stop it, or give this one another --data folder", dir)
	}
	return lock.Close, nil
}
