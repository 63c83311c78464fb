package dialect

import (
	"errors"

	sqlite3 "modernc.org/sqlite/lib"
)

// Trouble is a reason why a database is of no use until somebody acts. Its text is safe to show to anybody.
type Trouble struct {
	// Cause is its name in metrics.
	Cause string
	text  string
}

func (t *Trouble) Error() string { return t.text }

var (
	errAway        = &Trouble{"no_answer", "the database does not answer"}
	errDiskFull    = &Trouble{"disk_full", "the database's disk, or one of its tables, is full"}
	errDiskFailing = &Trouble{"disk_error", "the database cannot use its files; its disk may be full or failing"}
	errReadOnly    = &Trouble{"read_only", "the database is read-only"}
	errOverQuota   = &Trouble{"over_quota", "the database's user has spent its hourly quota"}
	errStalled     = &Trouble{"stalled", "the database finishes no write; it may be locked, or its disk full"}
	errStatements  = &Trouble{"binlog_format", "MySQL's binlog_format is STATEMENT; set it to ROW"}
)

// Troubles lists them all.
var Troubles = []*Trouble{
	errAway, errDiskFull, errDiskFailing, errReadOnly, errOverQuota, errStalled, errStatements,
}

var mysqlTroubles = map[uint16]*Trouble{
	mysqlDiskFull:         errDiskFull,
	mysqlDiskFullNoWait:   errDiskFull,
	mysqlTableFull:        errDiskFull,
	mysqlCannotWriteFile:  errDiskFailing,
	mysqlErrorOnWrite:     errDiskFailing,
	mysqlEngineError:      errDiskFailing,
	mysqlBinlogFailed:     errDiskFailing,
	mysqlTableReadOnly:    errReadOnly,
	mysqlReadOnly:         errReadOnly,
	mysqlSessionReadOnly:  errReadOnly,
	mysqlReadOnlyMode:     errReadOnly,
	mysqlInnoDBReadOnly:   errReadOnly,
	mysqlSchemaReadOnly:   errReadOnly,
	mysqlUserLimit:        errOverQuota,
	mysqlCannotLogAsQuery: errStatements,
}

var sqliteTroubles = map[int]*Trouble{
	sqlite3.SQLITE_FULL:     errDiskFull,
	sqlite3.SQLITE_IOERR:    errDiskFailing,
	sqlite3.SQLITE_CANTOPEN: errDiskFailing,
	sqlite3.SQLITE_READONLY: errReadOnly,
}

// troubleOf returns the one that a failure shows, or nil.
func troubleOf(err error) *Trouble {
	if known, ok := errors.AsType[*Trouble](err); ok {
		return known
	}
	// The connections that are open still serve.
	if outOfConnections(err) {
		return nil
	}
	if trouble := mysqlTroubles[mysqlNumber(err)]; trouble != nil {
		return trouble
	}
	return sqliteTroubles[generalCode(err)]
}

// Trouble says, at no cost, why the database is of no use, or returns nil.
func (db *Database) Trouble() *Trouble {
	if db.pulse != nil {
		if trouble := db.pulse.trouble.Load(); trouble != nil {
			return trouble
		}
	}
	if db.heartbeat != nil {
		return db.heartbeat.trouble()
	}
	return nil
}

// Stall returns an error while a write would only wait, and hold a connection that reads need.
func (db *Database) Stall() error {
	if db.Trouble() == errStalled {
		return errStalled
	}
	return nil
}

// NoteFailure takes in a failed write, which may be the first sign of a trouble. err may be nil.
// On Vitess it may be one shard's trouble, which is not the whole database's.
func (db *Database) NoteFailure(err error) {
	if db.heartbeat != nil && db.vitess == nil {
		db.heartbeat.note(err)
	}
}

// Explain says why a call found the database unavailable, in words that are safe to show to its caller.
func (db *Database) Explain(err error) string {
	if trouble := troubleOf(err); trouble != nil {
		return trouble.Error()
	}
	if outOfConnections(err) {
		return "the database allows no more connections"
	}
	if trouble := db.Trouble(); trouble != nil {
		return trouble.Error()
	}
	if ShardDown(err) {
		return errShardDown.Error()
	}
	return "the database is unavailable"
}
