package server_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/internal/testetcd"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

// BenchmarkSixNodes needs -benchtime 1x. Couriers of twelve equal cities connect to the nodes in turn, as
// through a balancer. The processor's time is that of all the nodes and couriers together.
func BenchmarkSixNodes(b *testing.B) {
	b.Run("all hold all", func(b *testing.B) { playCountry(b, true, false) })
	b.Run("relayed", func(b *testing.B) { playCountry(b, false, false) })
	b.Run("gone home", func(b *testing.B) { playCountry(b, false, true) })
}

func playCountry(b *testing.B, holdAll, goHome bool) {
	const cities, couriersEach, rounds, settling = 12, 60, 60, 10 * time.Second
	nodes := startSixNodes(b, holdAll, goHome)
	nodes[0].createCities(cities)
	time.Sleep(settling)
	var links []*client.Link
	for i := range cities * couriersEach {
		n := nodes[i/cities%len(nodes)]
		links = append(links, n.courierIn(fmt.Sprint("town-", i%cities), fmt.Sprint("c", i)))
	}
	time.Sleep(settling)

	const heard, processor = "courierd_peer_positions_total", "process_cpu_seconds_total"
	var heardBefore []float64
	for _, n := range nodes {
		heardBefore = append(heardBefore, n.metric(heard))
	}
	processorBefore := nodes[0].metric(processor)
	tick := time.Tick(200 * time.Millisecond)
	for round := range rounds {
		for _, link := range links {
			link.Report(&pb.Fix{Point: testserver.North(float64(round))})
		}
		<-tick
	}
	sent := float64(rounds * len(links))
	b.ReportMetric((nodes[0].metric(processor)-processorBefore)/sent*1e6, "µs/position")
	busiest := 0.0
	for i, n := range nodes {
		busiest = max(busiest, n.metric(heard)-heardBefore[i])
	}
	b.ReportMetric(busiest/sent, "busiest-hears/position")
}

func startSixNodes(b *testing.B, holdAll, goHome bool) (nodes []node) {
	config := server.Config{MySQL: testdb.MySQL(b)}
	config.Cluster = server.Cluster{Etcd: []string{testetcd.New(b, "").URL}, HoldAllCities: holdAll}
	start := testserver.New
	for range 6 {
		n := node{start(b, config, client.Config{GoHome: goHome}), b}
		// Its port is known only once it has started.
		n.Stop()
		n.Config.Cluster.ClientAddr = n.Config.GRPCAddr
		n.Start()
		nodes = append(nodes, n)
		config.Key, start = n.Config.Key, testserver.Join
	}
	return nodes
}

func (n node) courierIn(cityID, id string) *client.Link {
	n.expect(n.rest("POST /v1/cities/"+cityID+"/couriers", fmt.Sprintf(`{"id":%q}`, id)), 200)
	signed := n.Token(access.Courier, id, cityID)
	fixed := func(context.Context) (string, error) { return signed, nil }
	link := n.Admin.OpenLink(n.t.Context(), client.LinkConfig{Token: fixed})
	n.t.Cleanup(link.Close)
	link.Report(&pb.Fix{Point: testserver.North(0)})
	n.Check(link.GoOnline(n.Context()))
	return link
}
