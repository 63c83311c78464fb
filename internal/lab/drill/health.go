//go:build unix

package drill

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"

	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// health is the state of a cluster whose nodes are all ready, and agree.
type health struct {
	owners map[string]*node
	ids    map[*node]string
}

// cityOf returns the city that a node owns, or "".
func (h health) cityOf(n *node) string {
	for _, city := range cities {
		if h.owners[city] == n {
			return city
		}
	}
	return ""
}

// awaitRecovery is awaitHealth, and counts it against the cluster if health never comes.
func (d *drill) awaitRecovery(ctx context.Context) (h health, healthy bool) {
	h, healthy = d.awaitHealth(ctx)
	if healthy || ctx.Err() != nil {
		return h, healthy
	}
	d.violate("the cluster did not recover within %v", patience)
	for _, n := range d.nodes {
		if n.Ended() {
			d.say("  %s has ended: %v", n.Name, n.Ending())
		}
	}
	return h, false
}

func (d *drill) awaitHealth(ctx context.Context) (h health, healthy bool) {
	healthy = await(ctx, func() bool {
		h = health{ids: make(map[*node]string)}
		for _, n := range d.nodes {
			id, owners := d.viewOf(ctx, n)
			if owners == nil || h.owners != nil && !maps.Equal(owners, h.owners) {
				return false
			}
			h.owners, h.ids[n] = owners, id
		}
		return h.owners[cities[0]] != h.owners[cities[1]]
	})
	return h, healthy
}

// viewOf returns a node's ID and the cities' owners, or no owners if it sees anything amiss.
func (d *drill) viewOf(ctx context.Context, n *node) (id string, owners map[string]*node) {
	ctx, stop := context.WithTimeout(ctx, callTimeout)
	defer stop()
	answer, err := n.direct.Cluster.GetCluster(ctx, &pb.GetClusterRequest{})
	view := answer.GetCluster()
	complete := len(view.GetNodes()) == len(d.nodes) && len(view.GetOwners()) == len(cities)
	unwell := func(peer *pb.Node) bool { return !peer.GetLinked() || peer.GetTrouble() != "" }
	if err != nil || !view.GetEtcdReachable() || !complete || slices.ContainsFunc(view.GetNodes(), unwell) {
		return "", nil
	}
	owners = make(map[string]*node)
	for _, owner := range view.GetOwners() {
		i := slices.IndexFunc(d.nodes, func(n *node) bool { return strings.HasPrefix(owner.GetNodeId(), n.Name) })
		if i < 0 || owner.GetEpoch() == 0 {
			return "", nil
		}
		owners[owner.GetCity()] = d.nodes[i]
	}
	return view.GetAnsweringNodeId(), owners
}

// connectedIn counts the couriers of a city whom a node takes to have a stream.
func (d *drill) connectedIn(ctx context.Context, n *node, city string) (count int) {
	ctx, stop := context.WithTimeout(ctx, callTimeout)
	defer stop()
	request := &pb.ListCouriersRequest{City: city, PageSize: 1000}
	for {
		page, _ := n.direct.Couriers.ListCouriers(ctx, request) // One that fails is empty, and the last.
		for _, c := range page.GetCouriers() {
			if c.GetConnected() {
				count++
			}
		}
		if request.PageToken = page.GetNextPageToken(); request.GetPageToken() == "" {
			return count
		}
	}
}

// expect waits until a page of a node's has a text, and counts it against the node if it never does.
func (d *drill) expect(ctx context.Context, n *node, path, text string) {
	if !await(ctx, func() bool { return strings.Contains(n.get(ctx, path), text) }) && ctx.Err() == nil {
		d.violate("%s of %s never said %q", path, n.Name, text)
	}
}

func (d *drill) allStreams(ctx context.Context) (count int) {
	for _, n := range d.nodes {
		count += n.streams(ctx)
	}
	return count
}

func (n *node) streams(ctx context.Context) (count int) {
	_, after, _ := strings.Cut(n.get(ctx, "/metrics"), "\ncourierd_streams ")
	if _, err := fmt.Sscan(after, &count); err != nil {
		return math.MaxInt32
	}
	return count
}

func (n *node) get(ctx context.Context, path string) string {
	ctx, stop := context.WithTimeout(ctx, callTimeout)
	defer stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+n.httpAddr+path, nil)
	if err != nil {
		return ""
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body) // What is cut short is asked for again.
	return string(body)
}
