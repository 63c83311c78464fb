package dialect

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"net"
	"slices"

	"github.com/go-sql-driver/mysql"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

var (
	// ErrConflict means that another transaction changed a row first.
	ErrConflict = errors.New("another change to the same row came first")
	// ErrCommitting marks a failure after which the transaction may have been committed.
	ErrCommitting = errors.New("committing")
)

// MySQL's error numbers.
const (
	mysqlTooManyConnections = 1040
	mysqlAccessDenied       = 1045
	mysqlUnknownDatabase    = 1049
	mysqlShuttingDown       = 1053
	mysqlDuplicateKey       = 1062
	mysqlCommitFailed       = 1180
	mysqlLockWaitTimeout    = 1205
	mysqlDeadlock           = 1213
	mysqlReadOnly           = 1290
	mysqlInterrupted        = 1317
	mysqlIdleTooLong        = 4031
)

var mysqlOutages = []uint16{
	mysqlTooManyConnections, mysqlAccessDenied, mysqlShuttingDown, mysqlReadOnly,
	mysqlIdleTooLong, mysqlInterrupted, mysqlCommitFailed,
}

// A connection that is cut in mid-answer shows as any of these.
var brokenConnections = []error{
	errDown, driver.ErrBadConn, sql.ErrConnDone,
	mysql.ErrInvalidConn, mysql.ErrBusyBuffer, mysql.ErrMalformPkt, mysql.ErrPktSync, mysql.ErrPktSyncMul,
}

// Unavailable reports whether a failure is the database's and likely to pass.
func Unavailable(err error) bool {
	if slices.Contains(mysqlOutages, mysqlNumber(err)) || LostRace(err) {
		return true
	}
	// The low byte of an extended code is the general one.
	if sqliteCode(err)&0xff == sqlite3.SQLITE_BUSY {
		return true
	}
	if _, isNetwork := errors.AsType[net.Error](err); isNetwork {
		return true
	}
	return slices.ContainsFunc(brokenConnections, func(broken error) bool { return errors.Is(err, broken) })
}

// Unreachable reports whether a failure means that the database was out of reach, and not just busy.
func Unreachable(err error) bool { return Unavailable(err) && !LostRace(err) && sqliteCode(err) == 0 }

// LostRace reports whether running the whole transaction again can succeed.
func LostRace(err error) bool {
	number := mysqlNumber(err)
	return errors.Is(err, ErrConflict) || number == mysqlDeadlock || number == mysqlLockWaitTimeout
}

// DuplicateKey reports whether a unique key refused a row.
func DuplicateKey(err error) bool {
	code := sqliteCode(err)
	return mysqlNumber(err) == mysqlDuplicateKey ||
		code == sqlite3.SQLITE_CONSTRAINT_UNIQUE || code == sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY
}

// mysqlNumber returns 0 for an error that is not MySQL's.
func mysqlNumber(err error) uint16 {
	if failure, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return failure.Number
	}
	return 0
}

// sqliteCode returns 0 for an error that is not SQLite's.
func sqliteCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code()
	}
	return 0
}
