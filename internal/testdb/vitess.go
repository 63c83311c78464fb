//go:build unix

package testdb

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/courierd/courierd/internal/lab/process"
	"github.com/courierd/courierd/internal/lab/vtcombo"
)

var (
	sharedVitess = sync.OnceValues(startVitess)
	// vitessTurn is held by the test that has the keyspaces.
	vitessTurn sync.Mutex
)

// Vitess returns two shards that courierd migrate has set up, with no rows. Tests take turns at them, so one that
// changes the schema must change it back. The package's TestMain must call Stop.
func Vitess(t testing.TB) *vtcombo.Vitess {
	t.Helper()
	if !WithVitess() {
		t.Skip("task test:vitess runs this")
	}
	vitess, err := sharedVitess()
	if err != nil {
		t.Fatalf("starting Vitess: %v", err)
	}
	vitessTurn.Lock()
	t.Cleanup(vitessTurn.Unlock)
	databases := []string{vtcombo.GlobalDatabase}
	for _, shard := range vitess.Shards {
		databases = append(databases, vtcombo.Database(shard))
	}
	for _, name := range databases {
		if err := empty(t.Context(), vitess, name); err != nil {
			t.Fatalf("emptying %s: %v", name, err)
		}
	}
	return vitess
}

func vitessDSN(t testing.TB) string { return Vitess(t).DSN() }

// BeneathVitess connects to the database that holds a city, for a test that already has Vitess.
func BeneathVitess(t testing.TB, city string) *sql.DB {
	t.Helper()
	vitess, _ := sharedVitess() // The test would have failed.
	shard, err := vitess.ShardOf(t.Context(), city)
	if err != nil {
		t.Fatal(err)
	}
	db, err := vitess.Beneath(vtcombo.Database(shard))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func startVitess() (*vtcombo.Vitess, error) {
	ctx := context.Background()
	server, err := shared()
	if err != nil {
		return nil, err
	}
	beneath, err := mysql.ParseDSN(server)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "courierd-vitess-")
	if err != nil {
		return nil, err
	}
	vitess, err := vtcombo.New(ctx, dir, beneath.Addr, 2)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	stopVitess = vitess.Kill
	if err := vitess.Run(ctx); err != nil {
		return nil, err
	}
	// The store's own tests import this package, which therefore cannot import the store.
	courierd := filepath.Join(dir, "courierd")
	if err := process.BuildCourierd(ctx, courierd); err != nil {
		return nil, err
	}
	// Until now a failure has left the log to be read.
	stopVitess = func() {
		vitess.Kill()
		_ = os.RemoveAll(dir) // A leftover temporary folder fails no test.
	}
	_, err = process.Run(ctx, courierd, "migrate", "--mysql", vitess.DSN())
	return vitess, err
}

// empty removes the rows of a database, but for the schema's version and the sequences.
func empty(ctx context.Context, vitess *vtcombo.Vitess, database string) (err error) {
	db, err := vitess.Beneath(database)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	var names sql.NullString
	const list = "SELECT /*+ SET_VAR(group_concat_max_len = 100000) */ GROUP_CONCAT(table_name) " +
		"FROM information_schema.tables WHERE table_schema = DATABASE() AND table_comment <> 'vitess_sequence'"
	if err := db.QueryRowContext(ctx, list).Scan(&names); err != nil {
		return err
	}
	for table := range strings.SplitSeq(names.String, ",") {
		statement := "DELETE FROM `" + table + "`"
		// Only a version that a test has made up goes.
		if table == "schema_versions" {
			statement += " WHERE version_id >= 9999"
		}
		if _, err := db.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
