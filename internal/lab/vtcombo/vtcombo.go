//go:build unix

// Package vtcombo runs Vitess as one process on loopback, for the drill and for tests. Its vtgate and tablets are
// real, but every shard is a database of one mysqld. It refuses a read of all shards, and a transaction on two.
package vtcombo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	_ "github.com/go-sql-driver/mysql" // The driver with which to reach mysqld and vtgate.

	"github.com/courierd/courierd/internal/lab/process"
)

const (
	// Keyspace is the sharded one. The global one is named after it.
	Keyspace       = "courierd"
	globalKeyspace = Keyspace + "_global"
	// MaxShards keeps the tablets within the connections that one mysqld allows.
	MaxShards = 4
	// HowToGet says where the program comes from.
	HowToGet = "run task vitess, and add .vitess to the PATH"

	startTimeout = 3 * time.Minute
)

// Vitess is a vtcombo and its keyspaces. It can be killed and run again.
type Vitess struct {
	*process.Process
	// Addr is where vtgate takes MySQL's protocol.
	Addr string
	// Shards are those of Keyspace, such as -80 and 80-.
	Shards []string

	mysqlAddr, controlAddr string
}

// New prepares one in an empty folder, on a running mysqld whose root has no password. Run starts it.
func New(ctx context.Context, dir, mysqlAddr string, shards int) (*Vitess, error) {
	v := &Vitess{
		Addr:        process.FreeAddress(),
		Shards:      shardNames(shards),
		mysqlAddr:   mysqlAddr,
		controlAddr: process.FreeAddress(),
	}
	if err := v.createDatabases(ctx); err != nil {
		return nil, fmt.Errorf("creating the shards' databases: %w", err)
	}
	program, err := copyProgram(dir)
	if err != nil {
		return nil, err
	}
	v.Process = &process.Process{
		Name:         "vtcombo",
		Log:          filepath.Join(dir, "vtcombo.log"),
		Command:      append([]string{program}, v.flags(dir)...),
		Env:          []string{"VTDATAROOT=" + dir},
		Unprivileged: true,
	}
	return v, nil
}

func shardNames(count int) (names []string) {
	edge := func(i int) string {
		if i == 0 || i == count {
			return ""
		}
		return fmt.Sprintf("%02x", 256*i/count)
	}
	for i := range count {
		names = append(names, edge(i)+"-"+edge(i+1))
	}
	return names
}

// copyProgram puts vtcombo in a folder, and lets any user into that. It refuses to run as root.
func copyProgram(dir string) (string, error) {
	found, err := exec.LookPath("vtcombo")
	if err != nil {
		return "", errors.New("vtcombo is not on the PATH; " + HowToGet)
	}
	if os.Geteuid() != 0 {
		return found, nil
	}
	program, err := os.ReadFile(found)
	if err != nil {
		return "", err
	}
	copied := filepath.Join(dir, "vtcombo")
	return copied, errors.Join(os.WriteFile(copied, program, 0o755), os.Chown(dir, process.Nobody, process.Nobody))
}

// Database returns the name in mysqld of a shard of Keyspace.
func Database(shard string) string { return "vt_" + Keyspace + "_" + shard }

// GlobalDatabase is the name in mysqld of the global keyspace.
const GlobalDatabase = "vt_" + globalKeyspace + "_0"

// DSN is for --mysql.
func (v *Vitess) DSN() string { return "root@tcp(" + v.Addr + ")/" + Keyspace }

// Beneath connects to a database of the mysqld, or with "" to none, past Vitess.
func (v *Vitess) Beneath(database string) (*sql.DB, error) {
	return sql.Open("mysql", "root@tcp("+v.mysqlAddr+")/"+database+"?parseTime=true&interpolateParams=true")
}

func (v *Vitess) createDatabases(ctx context.Context) (err error) {
	db, err := v.Beneath("")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	names := []string{GlobalDatabase}
	for _, shard := range v.Shards {
		names = append(names, Database(shard))
	}
	for _, name := range names {
		if _, err := db.ExecContext(ctx, "CREATE DATABASE `"+name+"`"); err != nil {
			return err
		}
	}
	return nil
}

func (v *Vitess) flags(dir string) []string {
	keyspace := func(name string, shards ...string) string {
		const onePrimaryEach = "replica_count:1 rdonly_count:-1"
		listed := `shards:{name:"` + strings.Join(shards, `"} shards:{name:"`) + `"}`
		return fmt.Sprintf(`keyspaces:{name:%q %s %s}`, name, listed, onePrimaryEach)
	}
	port := func(address string) string {
		_, number, _ := net.SplitHostPort(address)
		return number
	}
	flags := []string{
		"--proto-topo=" + keyspace(Keyspace, v.Shards...) + " " + keyspace(globalKeyspace, "0"),
		"--vschema-persistence-dir=" + filepath.Join(dir, "vschema"),
		"--bind-address=127.0.0.1", "--port=" + port(process.FreeAddress()),
		"--grpc-bind-address=127.0.0.1", "--grpc-port=" + port(v.controlAddr), "--service-map=grpc-vtctld",
		"--mysql-server-bind-address=127.0.0.1", "--mysql-server-port=" + port(v.Addr), "--mysql-auth-server-impl=none",
		"--tablet-hostname=127.0.0.1", "--tablet-types-to-wait=PRIMARY", "--health-check-interval=1s",
		"--db-host=127.0.0.1", "--db-port=" + port(v.mysqlAddr), "--db-ssl-mode=disabled",
		"--log-level=warn",
		// docs/operate/vitess.md asks for the rest.
		"--no-scatter", "--transaction-mode=SINGLE", "--enable-buffer", "--vschema-ddl-authorized-users=%",
		"--queryserver-config-transaction-timeout=10s", "--queryserver-config-olap-transaction-timeout=0",
		"--queryserver-config-transaction-cap=100", "--queryserver-config-terse-errors",
	}
	for _, user := range []string{"app", "allprivs", "appdebug", "dba", "filtered", "repl"} {
		flags = append(flags, "--db-"+user+"-user=root")
	}
	return flags
}

// Run starts it, and returns once every shard serves.
func (v *Vitess) Run(ctx context.Context) error {
	if err := v.Start(); err != nil {
		return err
	}
	return v.AwaitServing(ctx)
}

// AwaitServing returns once every shard serves.
func (v *Vitess) AwaitServing(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	targets := []string{globalKeyspace + ":0"}
	for _, shard := range v.Shards {
		targets = append(targets, Keyspace+":"+shard)
	}
	for _, target := range targets {
		if err := v.awaitTarget(ctx, target); err != nil {
			return fmt.Errorf("%s does not serve; see %s: %w", target, v.Log, err)
		}
	}
	return nil
}

func (v *Vitess) awaitTarget(ctx context.Context, target string) (err error) {
	db, err := sql.Open("mysql", "root@tcp("+v.Addr+")/"+target)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	for tick := time.Tick(100 * time.Millisecond); ; <-tick {
		_, err := db.ExecContext(ctx, "SELECT @@read_only")
		if err == nil || ctx.Err() != nil || v.Ended() {
			return err
		}
	}
}

// ShardOf asks vtgate where a city is, or would be.
func (v *Vitess) ShardOf(ctx context.Context, city string) (shard string, _ error) {
	db, err := sql.Open("mysql", v.DSN()+"?interpolateParams=true")
	if err != nil {
		return "", err
	}
	err = db.QueryRowContext(ctx, "SELECT shard FROM xxhash WHERE id = ?", city).Scan(&shard)
	return shard, errors.Join(err, db.Close())
}
