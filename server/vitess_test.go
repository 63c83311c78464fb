//go:build unix

package server_test

import (
	"strings"
	"testing"

	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/server"
)

func TestOnVitessANodeServesTheCitiesOfTheShardsThatAreUp(t *testing.T) {
	cluster := testdb.Vitess(t)
	n := start(t, server.Config{MySQL: cluster.DSN()})
	// It is on the other shard than the test's usual city, and is listed before it.
	const stranded = "/v1/cities/atlantis"
	n.expect(n.rest("POST /v1/cities", `{"id":"atlantis","timeZone":"UTC","currency":"CNY"}`), 200)
	// A node lists a stopped city only if it has read it, which it might otherwise not have done yet.
	n.expect(n.rest("GET "+stranded, ""), 200)
	shard, err := cluster.ShardOf(t.Context(), "atlantis")
	n.Check(err)
	n.Check(cluster.StopServing(t.Context(), shard))
	defer func() { n.Check(cluster.Serve(t.Context(), shard)) }()

	requireOnlyItIsStopped := func() {
		t.Helper()
		refused := n.rest("POST "+stranded+"/orders", `{`+trip+`}`, "Idempotency-Key", "1")
		n.expect(refused, 503, "details.0.reason", "DATABASE_UNAVAILABLE")
		n.expect(n.rest("GET /readyz", ""), 200)
		n.expect(n.rest("GET /v1/orderingCities", "", "Authorization", ""), 200)
		n.Place()
		if page := n.rest("GET /metrics", "").body; !strings.Contains(page, `courierd_shard_up{shard="`+shard+`"} 0`) {
			t.Error("the metrics do not say that the shard is down")
		}
	}
	requireOnlyItIsStopped()
	n.expect(n.rest("GET /v1/cities", ""), 200, "cities.#", "2")

	n.Stop()
	n.Start()
	requireOnlyItIsStopped()
	n.expect(n.rest("GET /v1/cities?pageSize=1", ""), 200, "cities.0.id", city)
}
