//go:build unix && !race

package compat

import (
	"archive/zip"
	"bytes"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/courierd/courierd/internal/testdb"
)

// database is all that a server stores. The folder holds the signing key, the uploaded files,
// and SQLite's file unless there is a MySQL.
type database struct {
	folder, mysqlDSN string
}

const dumpFile = "mysql.sql"

// command returns a command line of courierd's that uses the database.
func (db database) command(bin programs, arguments ...string) []string {
	command := append([]string{bin.path("courierd")}, arguments...)
	command = append(command, "--data", db.folder)
	if db.mysqlDSN != "" {
		command = append(command, "--mysql", db.mysqlDSN)
	}
	return command
}

// kind begins the names of a release's files.
func (db database) kind() string {
	if db.mysqlDSN != "" {
		return "mysql"
	}
	return "sqlite"
}

// save writes the database of a stopped server to a zip archive.
func (db database) save(t *testing.T, archive string) {
	if db.mysqlDSN != "" {
		client, name := db.mysqlClient(t, "mysqldump")
		dump := run(t, append(client, "--single-transaction", "--hex-blob", "--set-gtid-purged=OFF",
			"--skip-comments", name)...)
		writeFile(t, filepath.Join(db.folder, dumpFile), []byte(dump))
	}
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	check(t, writer.AddFS(os.DirFS(db.folder)))
	check(t, writer.Close())
	writeFile(t, archive, packed.Bytes())
}

// restore fills an empty database from what save wrote.
func (db database) restore(t *testing.T, archive string) {
	reader, err := zip.OpenReader(archive)
	check(t, err)
	check(t, os.CopyFS(db.folder, reader))
	check(t, reader.Close())
	if db.mysqlDSN == "" {
		return
	}
	client, name := db.mysqlClient(t, "mysql")
	run(t, append(client, "-e", "CREATE DATABASE "+name+" CHARACTER SET utf8mb4")...)
	run(t, append(client, name, "-e", "source "+filepath.Join(db.folder, dumpFile))...)
}

// mysqlClient returns the start of a command line that reaches the test's MySQL, and the database's name.
func (db database) mysqlClient(t *testing.T, program string) (command []string, name string) {
	testdb.Require(t, program, "install conda-forge's mysql-client")
	config, err := mysql.ParseDSN(db.mysqlDSN)
	check(t, err)
	host, port, err := net.SplitHostPort(config.Addr)
	check(t, err)
	command = []string{program, "--no-defaults", "--host=" + host, "--port=" + port, "--user=" + config.User}
	return slices.Clip(command), config.DBName
}

// requireCleanAudit fails the test unless the audit finds orders, and nothing wrong with them.
func (db database) requireCleanAudit(t *testing.T, bin programs) {
	t.Helper()
	report := decode(t, run(t, db.command(bin, "audit", "--json")...))
	if at(report, "orders") == 0.0 || at(report, "violations") != 0.0 {
		t.Errorf("the audit says %v", report)
	}
}
