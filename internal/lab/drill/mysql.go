//go:build unix

package drill

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	_ "github.com/go-sql-driver/mysql" // The driver with which to talk to mysqld.

	"github.com/courierd/courierd/internal/lab/process"
)

// With these a commit waits until the replica has it, whenever there is one that has caught up.
var semiSynchronous = []string{
	"--gtid-mode=ON", "--enforce-gtid-consistency=ON",
	"--plugin-load-add=semisync_source.so", "--plugin-load-add=semisync_replica.so",
	"--rpl-semi-sync-source-enabled=ON", "--rpl-semi-sync-replica-enabled=ON",
	"--rpl-semi-sync-source-timeout=3600000", "--rpl-semi-sync-source-wait-no-replica=OFF",
}

type mysqlServer struct {
	*process.Process
	addr string
}

// newMySQL keeps MySQL's default durability, since it will be killed. Each call makes a server of its own.
func (r *rig) newMySQL(ctx context.Context) (*mysqlServer, error) {
	r.mysqlsMade++
	name := fmt.Sprint("mysql-", r.mysqlsMade)
	command := []string{"mysqld", "--no-defaults", "--datadir=" + r.path(name), "--performance-schema=OFF"}
	if os.Geteuid() == 0 {
		command = append(command, "--user=root")
	}
	if _, err := process.Run(ctx, append(command, "--initialize-insecure")...); err != nil {
		return nil, err
	}
	server := &mysqlServer{addr: process.FreeAddress()}
	_, port, _ := net.SplitHostPort(server.addr)
	command = append(command, "--bind-address=127.0.0.1", "--port="+port, "--socket="+r.path(name+".socket"),
		"--mysqlx=OFF", "--max-connections=500", fmt.Sprint("--server-id=", r.mysqlsMade))
	// With so few writers, threads for the log only spin. Each commit still syncs it.
	command = append(command, "--innodb-log-writer-threads=OFF")
	if r.shards == 0 {
		command = append(command, semiSynchronous...)
	}
	server.Process = r.process(name, command...)
	return server, server.run(ctx)
}

func (s *mysqlServer) run(ctx context.Context) error {
	if err := s.Start(); err != nil {
		return err
	}
	if !await(ctx, func() bool { return s.Ended() || s.execute(ctx, "DO 0") == nil }) || s.Ended() {
		return cmp.Or(ctx.Err(), errors.New("MySQL did not start; see "+s.Log))
	}
	return nil
}

func (s *mysqlServer) use(work func(*sql.DB) error) error {
	db, err := sql.Open("mysql", "root@tcp("+s.addr+")/?multiStatements=true")
	if err != nil {
		return err
	}
	return errors.Join(work(db), db.Close())
}

func (s *mysqlServer) execute(ctx context.Context, statements string) error {
	return s.use(func(db *sql.DB) error {
		_, err := db.ExecContext(ctx, statements)
		return err
	})
}

// awaitTrue waits until a query's last column is 1 or ON.
func (s *mysqlServer) awaitTrue(ctx context.Context, query string) error {
	return s.use(func(db *sql.DB) error {
		var name, value string
		holds := func() bool {
			return db.QueryRowContext(ctx, query).Scan(&name, &value) == nil && (value == "1" || value == "ON")
		}
		if !await(ctx, holds) {
			return cmp.Or(ctx.Err(), fmt.Errorf("%s never gave yes to %s", s.Name, query))
		}
		return nil
	})
}

// restartMySQL starts the primary again, as it was left.
func (r *rig) restartMySQL(ctx context.Context) error {
	if err := r.mysql.run(ctx); err != nil || r.vitess == nil {
		return err
	}
	return r.vitess.AwaitServing(ctx)
}

// addReplica makes a new one, since a primary that was lost may hold commits that nobody was told of.
func (r *rig) addReplica(ctx context.Context) (err error) {
	if r.replica, err = r.newMySQL(ctx); err != nil {
		return err
	}
	_, port, _ := net.SplitHostPort(r.mysql.addr)
	return r.replica.execute(ctx, "SET GLOBAL super_read_only = ON; "+
		"CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = "+port+", SOURCE_USER = 'root', "+
		"SOURCE_AUTO_POSITION = 1, SOURCE_CONNECT_RETRY = 1, SOURCE_RETRY_COUNT = 3600; START REPLICA")
}

// promoteReplica does what an operator's tool would: it has the replica apply all that it has received,
// lets it take writes, and points the nodes' address at it.
func (r *rig) promoteReplica(ctx context.Context) error {
	const applied = "SELECT '', GTID_SUBSET(received_transaction_set, @@gtid_executed) " +
		"FROM performance_schema.replication_connection_status"
	if err := r.replica.execute(ctx, "STOP REPLICA IO_THREAD"); err != nil {
		return err
	}
	if err := r.replica.awaitTrue(ctx, applied); err != nil {
		return err
	}
	if err := r.replica.execute(ctx, "STOP REPLICA; RESET REPLICA ALL; SET GLOBAL read_only = OFF"); err != nil {
		return err
	}
	r.mysql, r.databaseAddr = r.replica, r.replica.addr
	for _, n := range r.nodes {
		n.toMySQL.SetTargets(r.databaseAddr)
	}
	return nil
}

func (d *drill) losePrimary(ctx context.Context, s target) error {
	if err := d.mysql.awaitTrue(ctx, "SHOW GLOBAL STATUS LIKE 'Rpl_semi_sync_source_status'"); err != nil {
		return err
	}
	d.say("kill -9 MySQL for good, and promote its replica")
	lost, fault := d.mysql, time.Now()
	lost.Kill()
	if err := d.promoteReplica(ctx); err != nil {
		return err
	}
	d.say("  the replica takes writes after %.2f s", time.Since(fault).Seconds())
	d.timeToOffer(ctx, s.city, nil, fault)
	return errors.Join(os.RemoveAll(d.path(lost.Name)), d.addReplica(ctx))
}
