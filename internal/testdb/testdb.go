// Package testdb gives tests real databases. It starts one mysqld for a test
// binary, on loopback, when a test first needs it.
package testdb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql" // The driver with which to wait for mysqld.
)

const startTimeout = 2 * time.Minute

var (
	shared     = sync.OnceValues(func() (string, error) { return start(&stop, "--skip-log-bin") })
	stop       = func() {}
	stopVitess = func() {}
	databases  atomic.Int64
)

// WithVitess reports whether tests are to run on Vitess too, as they do in task test:vitess.
func WithVitess() bool { return os.Getenv("COURIERD_TEST_VITESS") != "" }

// Each runs a test on SQLite, with a DSN of "", on MySQL, and if that is wanted on Vitess.
func Each(t *testing.T, test func(t *testing.T, mysqlDSN string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, "") })
	t.Run("mysql", func(t *testing.T) { test(t, MySQL(t)) })
	if WithVitess() {
		t.Run("vitess", func(t *testing.T) { test(t, vitessDSN(t)) })
	}
}

// MySQL returns the DSN of a database that does not exist yet. The package's
// TestMain must call Stop.
func MySQL(t testing.TB) string {
	t.Helper()
	requireMySQL(t)
	server, err := shared()
	if err != nil {
		t.Fatalf("starting mysqld: %v", err)
	}
	return fmt.Sprintf("%stest%d", server, databases.Add(1))
}

// OwnMySQL starts a mysqld for one test alone, which may change its settings. It keeps a binary log, so
// the shared one can be its replica. The DSN ends in a slash, and names no database.
func OwnMySQL(t testing.TB) string {
	t.Helper()
	requireMySQL(t)
	stopOwn := func() {}
	t.Cleanup(func() { stopOwn() })
	server, err := start(&stopOwn, "--server-id=2", "--sync-binlog=0")
	if err != nil {
		t.Fatalf("starting mysqld: %v", err)
	}
	return server
}

func requireMySQL(t testing.TB) {
	t.Helper()
	Require(t, "mysqld", "install MySQL 8.4 or later, such as conda-forge's mysql-server")
}

// Require skips the test if a program is not on the PATH. In CI it fails instead.
func Require(t testing.TB, program, howToGetIt string) {
	t.Helper()
	if _, err := exec.LookPath(program); err == nil {
		return
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is not on the PATH: %s", program, howToGetIt)
	}
	t.Skipf("%s is not on the PATH: %s", program, howToGetIt)
}

// Stop ends the mysqld and Vitess, if they were started, and removes their files.
func Stop() {
	stopVitess()
	stop()
}

// FreeAddress returns a loopback address on which nothing listens.
func FreeAddress() (*net.TCPAddr, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	address, _ := listener.Addr().(*net.TCPAddr)
	return address, listener.Close()
}

// start sets stop as soon as there is something to clean up, even if it then fails.
func start(stop *func(), ownOptions ...string) (dsn string, err error) {
	dir, err := os.MkdirTemp("", "courierd-mysql-")
	if err != nil {
		return "", err
	}
	running, kill := context.WithCancel(context.Background())
	var exited sync.WaitGroup
	*stop = func() {
		kill()
		exited.Wait()
		_ = os.RemoveAll(dir) // A leftover temporary folder fails no test.
	}
	log := filepath.Join(dir, "error.log")
	withLog := func(err error) error {
		text, _ := os.ReadFile(log)
		return fmt.Errorf("%w\n%s", err, text)
	}
	// Tests kill courierd, never MySQL, so it need not sync its commits.
	options := []string{
		"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--log-error=" + log,
		"--innodb-flush-log-at-trx-commit=0", "--performance-schema=OFF",
	}
	options = append(options, ownOptions...)
	if os.Geteuid() == 0 {
		options = append(options, "--user=root")
	}
	if err := exec.CommandContext(running, "mysqld", append(options, "--initialize-insecure")...).Run(); err != nil {
		return "", withLog(err)
	}
	address, err := FreeAddress()
	if err != nil {
		return "", err
	}
	options = append(options, "--bind-address=127.0.0.1", "--port="+strconv.Itoa(address.Port),
		"--socket="+filepath.Join(dir, "socket"), "--mysqlx=OFF", "--max-connections=500")
	server := exec.CommandContext(running, "mysqld", options...)
	if err := server.Start(); err != nil {
		return "", err
	}
	starting, giveUp := context.WithTimeout(running, startTimeout)
	exited.Go(func() {
		_ = server.Wait() // It is killed, or its log says why it ended.
		giveUp()
	})
	dsn = fmt.Sprintf("root@tcp(%s)/", address)
	if err := awaitPing(starting, dsn); err != nil {
		return "", withLog(err)
	}
	return dsn, nil
}

func awaitPing(ctx context.Context, dsn string) error {
	db, err := sql.Open("mysql", dsn)
	if err != nil {
		return err
	}
	for db.PingContext(ctx) != nil && ctx.Err() == nil {
		time.Sleep(100 * time.Millisecond)
	}
	return errors.Join(ctx.Err(), db.Close())
}
