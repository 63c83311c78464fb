package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/courierd/courierd/server/internal/cluster"
)

var (
	ready       = describe("ready", "1 while this node has its database and its peers.")
	databaseUp  = describe("database_up", "Whether the database answers and takes writes.")
	etcdUp      = describe("etcd_up", "1 while etcd answers. A node that runs alone has none.")
	streams     = describe("streams", "Couriers' streams that are open on this node.")
	unlinked    = describe("unlinked_nodes", "Members of the cluster to which this node has no link.")
	citiesHeld  = describe("cities_held", "Cities that are in this node's memory.")
	heard       = describe("peer_positions_total", "Positions that other nodes have told this one.")
	cityOwned   = describe("city_owned", "1 if this node runs the city's planner and timeouts.", "city")
	cityFailing = describe("city_failing", "1 from a city's failure until it has run for a minute.", "city")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("courierd_"+name, help, labels, nil)
}

func (m *Metrics) collectCluster(node *cluster.Node, out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	status := node.Status()
	unlinkedNodes := 0
	for _, n := range status.Nodes {
		unlinkedNodes += oneIf(!n.Linked)
		if n.ID == node.ID() {
			gauge(databaseUp, oneIf(!n.NoDatabase))
			gauge(streams, n.Streams)
		}
	}
	gauge(ready, oneIf(node.Trouble() == nil))
	gauge(unlinked, unlinkedNodes)
	held := 0
	for _, runtime := range node.Cities.All() {
		held += oneIf(runtime.Held())
	}
	gauge(citiesHeld, held)
	out <- prometheus.MustNewConstMetric(heard, prometheus.CounterValue, float64(node.PositionsHeard()))
	if node.UsesEtcd() {
		gauge(etcdUp, oneIf(node.EtcdReachable()))
	}
	// Where there is not room for all cities, these name only some of those in trouble.
	allFit := len(status.Owners) <= m.labels.most
	gauge(cityOwned, 0, "")
	room := m.labels.most
	for _, owner := range status.Owners {
		if allFit || owner.Node == "" && room > 0 {
			gauge(cityOwned, oneIf(owner.Node == node.ID()), owner.City)
			room--
		}
	}
	gauge(cityFailing, 0, "")
	room = m.labels.most
	for _, runtime := range node.Cities.All() {
		if failing := runtime.Failing(); allFit || failing && room > 0 {
			gauge(cityFailing, oneIf(failing), runtime.ID())
			room--
		}
	}
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
