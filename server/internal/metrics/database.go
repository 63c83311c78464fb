package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/courierd/courierd/store"
)

var (
	databaseTrouble = describe("database_trouble", "1 for the cause of database_up being 0.", "cause")
	replicaUp       = describe("replica_up", "Whether the replica answers. With none it is 1.")
	replicaLag      = describe("replica_lag_seconds", "How far the replica is behind. With none it is 0.")
	shardUp         = describe("shard_up", "Whether a shard of Vitess is serving. Without Vitess it is 1.", "shard")
)

func collectDatabase(db *store.Store, out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	current := db.Trouble()
	for _, trouble := range store.Troubles {
		gauge(databaseTrouble, float64(oneIf(trouble == current)), trouble.Cause)
	}
	status, hasReplica := db.Replica()
	gauge(replicaUp, float64(oneIf(status.Reachable || !hasReplica)))
	gauge(replicaLag, status.Lag.Seconds())
	shards := db.ShardsUp()
	for name, up := range shards {
		gauge(shardUp, float64(oneIf(up)), name)
	}
	if len(shards) == 0 {
		gauge(shardUp, 1, "")
	}
}
