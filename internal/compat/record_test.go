//go:build unix && !race

package compat

import (
	"bytes"
	"compress/gzip"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/testdb"
)

var (
	recordWith = flag.String("record-with", "", "a folder with the programs of a release, to record")
	recordInto = flag.String("record-into", "", "the release's folder in testdata")
)

// TestRecord writes a release's folder. The command "task release:add" runs it.
func TestRecord(t *testing.T) {
	if *recordWith == "" {
		t.Skip("no release was given to record")
	}
	bin := programs(*recordWith)
	check(t, os.MkdirAll(*recordInto, 0o755))
	testdb.Each(t, func(t *testing.T, mysqlDSN string) { recordDatabase(t, bin, mysqlDSN) })
	surface := strings.Join(surfaceOf(t, bin), "\n") + "\n"
	writeFile(t, filepath.Join(*recordInto, surfaceFile), []byte(surface))
}

func recordDatabase(t *testing.T, bin programs, mysqlDSN string) {
	db := database{folder: t.TempDir(), mysqlDSN: mysqlDSN}
	c := newCompany(t, serve(t, bin, db), adminToken(t, bin, db))
	c.openCities()
	c.workADay()
	c.node.stop()
	db.save(t, archiveOf(*recordInto, db))

	// The answers are those after a restart, as they will be after an upgrade.
	recorded := recording{
		Time:           time.Now(),
		Webhook:        c.webhook,
		UnpaidOrder:    c.orders["unpaid"].path(),
		DeliveredOrder: c.orders["delivered"].path(),
	}
	c.node = serve(t, bin, db)
	recorded.Reads = c.recordReads()
	recorded.Repeats = c.recordRepeats()
	recorded.Events = c.webhook.deliver(t, c.node)
	recorded.Work = c.recordWork()
	c.node.stop()
	db.requireCleanAudit(t, bin)

	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(encode(t, recorded))
	check(t, err)
	check(t, writer.Close())
	writeFile(t, recordingOf(*recordInto, db), packed.Bytes())
	t.Logf("%d orders, %d reads, %d repeats, %d events and %d steps of work",
		len(c.orders), len(recorded.Reads), len(recorded.Repeats), len(recorded.Events), len(recorded.Work))
}
