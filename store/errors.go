package store

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"net"
	"slices"

	"github.com/go-sql-driver/mysql"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrConflict means that another transaction changed a row first.
var ErrConflict = errors.New("another change to the same row came first")

// Unavailable reports whether a failure is the database's and likely to pass.
func Unavailable(err error) bool {
	switch mysqlNumber(err) {
	case mysqlTooManyConnections, mysqlAccessDenied, mysqlShuttingDown, mysqlReadOnly, mysqlIdleTooLong, mysqlInterrupted, mysqlCommitFailed:
		return true
	}
	_, network := errors.AsType[net.Error](err)
	return network || lostRace(err) || sqliteCode(err)&0xff == sqlite3.SQLITE_BUSY ||
		slices.ContainsFunc(brokenConnection, func(broken error) bool { return errors.Is(err, broken) })
}

// A connection that is cut in mid-answer shows as any of these.
var brokenConnection = []error{
	errDown, driver.ErrBadConn, sql.ErrConnDone, mysql.ErrInvalidConn, mysql.ErrBusyBuffer, mysql.ErrMalformPkt, mysql.ErrPktSync, mysql.ErrPktSyncMul,
}

// Lost reports whether a failure means that the database was out of reach, and not just busy.
func Lost(err error) bool { return Unavailable(err) && !lostRace(err) && sqliteCode(err) == 0 }

// lostRace reports whether running the whole transaction again can succeed.
func lostRace(err error) bool {
	number := mysqlNumber(err)
	return errors.Is(err, ErrConflict) || number == mysqlDeadlock || number == mysqlLockWaitTimeout
}

func duplicateKey(err error) bool {
	code := sqliteCode(err)
	return mysqlNumber(err) == mysqlDuplicateKey ||
		code == sqlite3.SQLITE_CONSTRAINT_UNIQUE || code == sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY
}

// conflictIfDuplicate is for an insert whose key was free when the transaction
// looked: running it again finds the row that won.
func conflictIfDuplicate(err error) error {
	if duplicateKey(err) {
		return errors.Join(ErrConflict, err)
	}
	return err
}

// exactlyOne judges a conditional update. Each raises a version, because MySQL
// counts the rows changed and not the rows matched.
func exactlyOne(updated int, err error) error {
	if err == nil && updated != 1 {
		return ErrConflict
	}
	return err
}
