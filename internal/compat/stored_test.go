//go:build unix && !race

package compat

import (
	"compress/gzip"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/testdb"
)

// recording is what a release answered when it was started on the data that it had stored.
type recording struct {
	// Time is when the release was started again.
	Time time.Time
	// Reads change nothing. Neither do Repeats, which are old requests sent again.
	Reads, Repeats []exchange
	Webhook        waitingWebhook
	// Events are those that the webhook then got, by ID.
	Events map[string]any
	// Work finishes the orders under way, and reads the books afterwards.
	Work []exchange
	// These are the paths of an order that waits for its payment, and of a finished one.
	UnpaidOrder, DeliveredOrder string
}

type exchange struct {
	Request request
	// Answer lacks the keys whose values depend on the moment of asking.
	Answer answer
}

func archiveOf(release string, db database) string {
	return filepath.Join(release, db.kind()+".zip")
}

func recordingOf(release string, db database) string {
	return filepath.Join(release, db.kind()+"-answers.json.gz")
}

// eachDatabase runs a test on a copy of each database of each release.
func eachDatabase(t *testing.T, test func(t *testing.T, db database, recorded recording)) {
	eachRelease(t, func(t *testing.T, release string) {
		testdb.Each(t, func(t *testing.T, mysqlDSN string) {
			db := database{folder: t.TempDir(), mysqlDSN: mysqlDSN}
			db.restore(t, archiveOf(release, db))
			test(t, db, readRecording(t, recordingOf(release, db)))
		})
	})
}

func readRecording(t *testing.T, path string) (recorded recording) {
	file, err := os.Open(path)
	check(t, err)
	unpacked, err := gzip.NewReader(file)
	check(t, err)
	check(t, json.NewDecoder(unpacked).Decode(&recorded))
	check(t, file.Close())
	return recorded
}

// setClock sets the time of the programs that the test starts from now on.
func setClock(t *testing.T, now time.Time) {
	t.Setenv("CLOCK_SHIFT", time.Until(now).String())
}

func TestWhatAReleaseStoredOpensWhole(t *testing.T) {
	bin := today(t)
	eachDatabase(t, func(t *testing.T, db database, recorded recording) {
		setClock(t, recorded.Time.Add(time.Minute))
		n := serve(t, bin, db)
		db.requireCleanAudit(t, bin)

		expectAnswers(t, n, recorded.Reads)
		expectAnswers(t, n, recorded.Repeats)
		for _, difference := range differences("events", recorded.Events, recorded.Webhook.deliver(t, n)) {
			t.Errorf("at the webhook, %s", difference)
		}
		expectAnswers(t, n, recorded.Work)

		n.stop()
		db.requireCleanAudit(t, bin)
	})
}

func TestTheDeadlinesThatAReleaseStoredStillFire(t *testing.T) {
	bin := today(t)
	eachDatabase(t, func(t *testing.T, db database, recorded recording) {
		setClock(t, recorded.Time.AddDate(10, 0, 0))
		n := serve(t, bin, db)
		admin := adminToken(t, bin, db)
		get := func(path string) any { return n.succeed(request{Method: http.MethodGet, Path: path, Token: admin}) }

		await(t, "the unpaid order to be cancelled", func() bool {
			return at(get(recorded.UnpaidOrder), "state") == "ORDER_STATE_CANCELLED"
		})
		await(t, "the delivered order to be erased", func() bool {
			return at(get(recorded.DeliveredOrder), "eraseTime") != nil
		})
		n.stop()
		db.requireCleanAudit(t, bin)
	})
}

func adminToken(t *testing.T, bin programs, db database) string {
	signed := run(t, bin.path("courierd"), "token", "--data", db.folder, "--role", "admin", "--subject", "office")
	return strings.TrimSpace(signed)
}

func expectAnswers(t *testing.T, n *node, exchanges []exchange) {
	t.Helper()
	for _, e := range exchanges {
		var found []string
		poll(func() bool {
			got := n.send(e.Request)
			found = differences("status", e.Answer.Status, got.Status)
			found = append(found, differences("body", e.Answer.Body, got.Body)...)
			// A read may have to wait for the city's first round, which fills the pool.
			return len(found) == 0 || e.Request.Method != http.MethodGet || t.Failed()
		})
		if len(found) > 0 {
			const shown = 5
			t.Errorf("%s:\n%s", e.Request, strings.Join(found[:min(len(found), shown)], "\n"))
		}
	}
}
