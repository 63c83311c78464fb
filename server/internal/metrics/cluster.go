package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/courierd/courierd/server/internal/cluster"
)

var (
	ready      = prometheus.NewDesc("courierd_ready", "1 while this node has its database and its peers.", nil, nil)
	databaseUp = prometheus.NewDesc("courierd_database_up", "0 while MySQL does not answer, or is read-only.", nil, nil)
	etcdUp     = prometheus.NewDesc("courierd_etcd_up", "1 while etcd answers. A node that runs alone has none.", nil, nil)
	streams    = prometheus.NewDesc("courierd_streams", "Couriers' streams that are open on this node.", nil, nil)
	unlinked   = prometheus.NewDesc("courierd_unlinked_nodes", "Members of the cluster to which this node has no link.", nil, nil)
	cityOwned  = prometheus.NewDesc("courierd_city_owned", "1 if this node runs the city's planner and timeouts.", []string{"city"}, nil)
)

func collectCluster(node *cluster.Node, out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	status, cut := node.Status(), 0
	for _, n := range status.Nodes {
		if cut += oneIf(!n.Linked); n.ID == node.ID() {
			gauge(databaseUp, oneIf(!n.NoDatabase))
			gauge(streams, n.Streams)
		}
	}
	gauge(ready, oneIf(node.Trouble() == nil))
	gauge(unlinked, cut)
	if node.UsesEtcd() {
		gauge(etcdUp, oneIf(node.EtcdReachable()))
	}
	gauge(cityOwned, 0, "")
	for _, owner := range status.Owners {
		gauge(cityOwned, oneIf(owner.Node == node.ID()), owner.City)
	}
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
