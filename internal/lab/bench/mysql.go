//go:build unix

package bench

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/go-sql-driver/mysql"
)

const commitConnections = 16

// onDatabase returns the given DSN with another database, or with "" none.
func (b *bench) onDatabase(name string) string {
	dsn, _ := mysql.ParseDSN(b.MySQL) // checkMySQL has parsed it.
	dsn.DBName, dsn.InterpolateParams = name, true
	return dsn.FormatDSN()
}

func withSQL(dsn string, work func(*sql.DB) error) error {
	db, err := sql.Open("mysql", dsn)
	if err != nil {
		return err
	}
	return errors.Join(work(db), db.Close())
}

func (b *bench) checkMySQL(ctx context.Context) error {
	if b.MySQL == "" {
		return nil
	}
	if _, err := mysql.ParseDSN(b.MySQL); err != nil {
		return fmt.Errorf("--mysql should read user:password@tcp(host:3306)/: %w", err)
	}
	return withSQL(b.onDatabase(""), func(db *sql.DB) error {
		var durable bool
		const query = "SELECT @@innodb_flush_log_at_trx_commit = 1 AND @@log_bin AND @@sync_binlog = 1"
		if err := db.QueryRowContext(ctx, query).Scan(&durable); err != nil {
			return fmt.Errorf("--mysql: %w", err)
		}
		if !durable {
			b.say("this MySQL does not have the default durability, so its figures do not compare with the targets")
		}
		return nil
	})
}

// newDatabase names one that the store will create.
func (b *bench) newDatabase(ctx context.Context) (dsn string, drop func() error) {
	name := "courierd_bench_" + strings.ToLower(rand.Text()[:10])
	return b.onDatabase(name), func() error {
		return withSQL(b.onDatabase(""), func(db *sql.DB) error {
			_, err := db.ExecContext(context.WithoutCancel(ctx), "DROP DATABASE IF EXISTS "+name)
			return err
		})
	}
}

// commits measures the least that a durable change can cost in this MySQL.
func (n *node) commits(ctx context.Context) error {
	return withSQL(n.storage.MySQL, func(db *sql.DB) error {
		db.SetMaxIdleConns(commitConnections)
		const create = "CREATE TABLE one_row (id BIGINT AUTO_INCREMENT PRIMARY KEY, value BIGINT)"
		if _, err := db.ExecContext(ctx, create); err != nil {
			return err
		}
		rate, err := saturate(ctx, commitConnections, n.Window/10, n.Window/2, func(ctx context.Context, i int) error {
			_, err := db.ExecContext(ctx, "INSERT INTO one_row (value) VALUES (?)", i)
			return err
		})
		n.record("commits_per_second", rate)
		return err
	})
}
