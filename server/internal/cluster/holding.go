package cluster

import (
	"slices"
	"time"

	"google.golang.org/grpc"

	"github.com/courierd/courierd/server/internal/city"
)

const (
	// A city that another node serves is let go in steps. It may come straight back, as the standby's.
	dismissAfter = 2 * time.Second
	unloadAfter  = dismissAfter + staggerOver + time.Second

	// A city weighs 1, and 1 more for each so many couriers who are online.
	couriersPerWeight = 20
	reweighEvery      = 15 * time.Second
)

// Home is another node, which holds a city and takes its calls.
type Home struct {
	Conn *grpc.ClientConn
	// ClientAddress is where apps can reach it, or "".
	ClientAddress string

	noDatabase bool
}

// HomeOf returns where to pass a city's calls on to. It is nil if this node should answer them:
// because it keeps the city, or because it can reach no node that does.
func (n *Node) HomeOf(cityID string) *Home {
	if r := n.Cities.Find(cityID); n.mesh == nil || r != nil && r.Kept() {
		return nil
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	var home *Home
	var newestEpoch int64
	for id, report := range n.reports {
		epoch := report.Epochs[cityID]
		// In an outage that all share, only a holder can take positions.
		isWorseOff := report.Member.NoDatabase && !n.Store.Down()
		if !report.Holds[cityID] || isWorseOff || home != nil && epoch <= newestEpoch {
			continue
		}
		if conn := n.mesh.Conn(id); conn != nil {
			home = &Home{Conn: conn, ClientAddress: report.Member.ClientAddress, noDatabase: report.Member.NoDatabase}
			newestEpoch = epoch
		}
	}
	return home
}

// HasMoved reports whether a city's streams would be better off on another node. One that has no database
// could not open them, though it may have been handed the city for noticing an outage last.
func (n *Node) HasMoved(cityID string) bool {
	home := n.HomeOf(cityID)
	return home != nil && !home.noDatabase
}

// leaving is a city that this node holds, and has no need to.
type leaving struct {
	since     time.Time
	dismissed bool
}

// letGo takes the next step in dropping each city that another node serves.
func (e *election) letGo() {
	stillLeaving := make(map[*city.Runtime]leaving)
	for _, r := range e.Cities.All() {
		_, owned := r.Term()
		if owned || !r.Held() || !e.HasMoved(r.ID()) {
			continue
		}
		l := e.leaving[r]
		switch waited := lasted(&l.since, true); {
		case waited >= unloadAfter:
			e.Log.Info("letting a city go", "city", r.ID())
			r.Unload()
			continue
		case waited >= dismissAfter && !l.dismissed:
			r.Dismiss(staggerOver)
			l.dismissed = true
		}
		stillLeaving[r] = l
	}
	e.leaving = stillLeaving
}

// reweigh keeps a city's weight until it is a quarter out, so that cities do not move to and fro.
func (e *election) reweigh() {
	isDue := time.Since(e.reweighed) >= reweighEvery
	if isDue {
		e.reweighed = time.Now()
	}
	weights := make(map[string]int)
	for _, r := range e.Cities.All() {
		weight, present := e.weights[r.ID()], 1+r.Online()/couriersPerWeight
		if weight == 0 || isDue && 4*max(weight-present, present-weight) > weight {
			weight = present
		}
		if r.Held() && weight > 1 {
			weights[r.ID()] = weight
		}
	}
	e.weights = weights
}

// noteUnlinked keeps the members to which this node has long had no link.
func (e *election) noteUnlinked(members []Member) {
	e.unlinked = nil
	stillUnlinked := make(map[string]time.Time)
	for _, m := range members {
		since := e.unlinkedFrom[m.ID]
		if lasted(&since, m.ID != e.self.ID && !e.mesh.Linked(m.ID)) >= isolatedAfter {
			e.unlinked = append(e.unlinked, m.ID)
		}
		stillUnlinked[m.ID] = since
	}
	slices.Sort(e.unlinked)
	e.unlinkedFrom = stillUnlinked
}
