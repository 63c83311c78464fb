// Package metrics shows a node's state to Prometheus.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/courierd/courierd/server/internal/cluster"
)

var (
	databaseUp  = prometheus.NewDesc("courierd_database_up", "1 while the database answers.", nil, nil)
	etcdUp      = prometheus.NewDesc("courierd_etcd_up", "1 while etcd answers. A node that runs alone has none.", nil, nil)
	streams     = prometheus.NewDesc("courierd_streams", "Couriers' streams that are open on this node.", nil, nil)
	linkedNodes = prometheus.NewDesc("courierd_linked_nodes", "Other nodes that hear this one and are heard by it.", nil, nil)
	cityOwned   = prometheus.NewDesc("courierd_city_owned", "1 if this node runs the city's planner and timeouts.", []string{"city"}, nil)
)

// Handler serves /metrics.
func Handler(node *cluster.Node) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.CollectorFunc(func(out chan<- prometheus.Metric) { collectCluster(node, out) }))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

func collectCluster(node *cluster.Node, out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	status, linked := node.Status(), 0
	for _, n := range status.Nodes {
		if n.ID == node.ID() {
			gauge(databaseUp, oneIf(!n.NoDatabase))
			gauge(streams, n.Streams)
		} else {
			linked += oneIf(n.Linked)
		}
	}
	gauge(linkedNodes, linked)
	if node.UsesEtcd() {
		gauge(etcdUp, oneIf(node.EtcdReachable()))
	}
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
