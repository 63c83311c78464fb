package dialect

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"net"
	"slices"
	"strings"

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
	mysqlCannotWriteFile     = 3
	mysqlDiskFull            = 1021
	mysqlErrorOnWrite        = 1026
	mysqlEngineError         = 1030
	mysqlTableReadOnly       = 1036
	mysqlOutOfMemory         = 1037
	mysqlTooManyConnections  = 1040
	mysqlOutOfResources      = 1041
	mysqlDatabaseDenied      = 1044
	mysqlAccessDenied        = 1045
	mysqlUnknownDatabase     = 1049
	mysqlShuttingDown        = 1053
	mysqlDuplicateKey        = 1062
	mysqlSyntaxError         = 1064
	mysqlTableFull           = 1114
	mysqlHostBlocked         = 1129
	mysqlHostDenied          = 1130
	mysqlCannotCreateThread  = 1135
	mysqlTableDenied         = 1142
	mysqlUnknownTable        = 1146
	mysqlCommitFailed        = 1180
	mysqlUnknownVariable     = 1193
	mysqlUserConnections     = 1203
	mysqlLockWaitTimeout     = 1205
	mysqlLockTableFull       = 1206
	mysqlDeadlock            = 1213
	mysqlUserLimit           = 1226
	mysqlWrongValue          = 1231
	mysqlWrongType           = 1232
	mysqlReadOnly            = 1290
	mysqlInterrupted         = 1317
	mysqlTooManyPrepared     = 1461
	mysqlPluginNotLoaded     = 1524
	mysqlBinlogFailed        = 1598
	mysqlTooManyTransactions = 1637
	mysqlCannotLogAsQuery    = 1665
	mysqlNoPasswordDenied    = 1698
	mysqlSessionReadOnly     = 1792
	mysqlPasswordMustChange  = 1820
	mysqlReadOnlyMode        = 1836
	mysqlPasswordExpired     = 1862
	mysqlInnoDBReadOnly      = 1874
	mysqlQueryTimeout        = 3024
	mysqlOfflineMode         = 3032
	mysqlAccountLocked       = 3118
	mysqlDiskFullNoWait      = 3675
	mysqlSchemaReadOnly      = 3989
	mysqlIdleTooLong         = 4031
)

var (
	mysqlDenials = []uint16{
		mysqlAccessDenied, mysqlDatabaseDenied, mysqlTableDenied, mysqlHostDenied, mysqlNoPasswordDenied,
		mysqlPasswordMustChange, mysqlPasswordExpired, mysqlAccountLocked,
		// MySQL gives this for some of the users that do not exist.
		mysqlPluginNotLoaded,
	}
	mysqlBadOptions = []uint16{mysqlSyntaxError, mysqlUnknownVariable, mysqlWrongValue, mysqlWrongType}
	mysqlOutages    = []uint16{
		mysqlAccessDenied, mysqlAccountLocked, mysqlPasswordExpired, mysqlHostBlocked, mysqlOfflineMode,
		mysqlShuttingDown, mysqlIdleTooLong, mysqlInterrupted, mysqlQueryTimeout, mysqlCommitFailed,
		mysqlOutOfMemory, mysqlOutOfResources, mysqlLockTableFull, mysqlTooManyPrepared, mysqlTooManyTransactions,
	}
)

// A connection that is cut in mid-answer shows as any of these.
var brokenConnections = []error{
	errDown, driver.ErrBadConn, sql.ErrConnDone,
	mysql.ErrInvalidConn, mysql.ErrBusyBuffer, mysql.ErrMalformPkt, mysql.ErrPktSync, mysql.ErrPktSyncMul,
}

// Unavailable reports whether a failure is the database's and likely to pass.
func Unavailable(err error) bool {
	if slices.Contains(mysqlOutages, mysqlNumber(err)) || LostRace(err) || isBusy(err) {
		return true
	}
	if troubleOf(err) != nil || outOfConnections(err) || isRefusal(err) || ShardDown(err) {
		return true
	}
	if _, isNetwork := errors.AsType[net.Error](err); isNetwork {
		return true
	}
	return slices.ContainsFunc(brokenConnections, func(broken error) bool { return errors.Is(err, broken) })
}

// Unreachable reports whether a failure means that the database was of no use, and not just busy.
func Unreachable(err error) bool { return Unavailable(err) && !LostRace(err) && !isBusy(err) }

func isBusy(err error) bool { return generalCode(err) == sqlite3.SQLITE_BUSY }

// outOfConnections reports whether MySQL has refused one more.
func outOfConnections(err error) bool {
	switch mysqlNumber(err) {
	case mysqlTooManyConnections, mysqlUserConnections, mysqlCannotCreateThread:
		return true
	case mysqlUserLimit:
		// The message names the limit, such as max_user_connections or max_updates.
		return strings.Contains(err.Error(), "connections")
	}
	return false
}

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

// generalCode returns the low byte of SQLite's extended code.
func generalCode(err error) int { return sqliteCode(err) & 0xff }

// sqliteCode returns 0 for an error that is not SQLite's.
func sqliteCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code()
	}
	return 0
}

// MaxAttempts only keeps a fault from spinning. Each lost race is another change's progress, so few are ever needed.
const MaxAttempts = 50

// RetryLostRaces makes an attempt again for as long as it loses a race.
func RetryLostRaces(attempt func() error) (err error) {
	for range MaxAttempts {
		if err = attempt(); !LostRace(err) {
			break
		}
	}
	return err
}
