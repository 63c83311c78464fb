package cluster

import (
	"maps"
	"slices"
)

// record is what a node keeps in etcd. Its JSON is read by other versions.
type record struct {
	Member
	// Unlinked holds the members to which it has long had no link.
	Unlinked []string `json:"unlinked,omitempty"`
	// Weights holds those of the cities that it holds, unless they are 1.
	Weights map[string]int `json:"weights,omitempty"`
}

// holders says, by city, which node owns it and which stands by.
type holders struct {
	owners, standbys map[string]string
}

// place returns who should hold each city, given who does. Nodes that see the same agree.
//
// A city goes only to its standby, which has its couriers' positions. So one that is to move first gets
// its next owner as its standby. A standby needs a link to the owner, which is how a broken link heals.
func place(cities []string, records []record, now holders) holders {
	fit := fitAmong(membersIn(records))
	if len(fit) == 0 {
		return now
	}
	byID := make(map[string]record, len(records))
	weights := make(map[string]int)
	for _, r := range records {
		byID[r.ID] = r
		for city, weight := range r.Weights {
			weights[city] = max(weights[city], weight)
		}
	}
	if allHoldAll(records) {
		// Earlier versions count cities, and the nodes must agree.
		clear(weights)
	}
	linked := func(a, b string) bool {
		return !slices.Contains(byID[a].Unlinked, b) && !slices.Contains(byID[b].Unlinked, a)
	}
	s := spreading{nodes: fit, weight: func(city string) int { return max(1, weights[city]) }}

	// acting holds each city's owner, or its standby where that must take over.
	acting := make(map[string]string, len(cities))
	for _, city := range cities {
		if slices.Contains(fit, now.owners[city]) {
			acting[city] = now.owners[city]
		} else if slices.Contains(fit, now.standbys[city]) {
			acting[city] = now.standbys[city]
		}
	}
	s.mayTake = func(node, city string) bool { return linked(node, acting[city]) }
	owners := s.spread(cities, acting)
	if allHoldAll(records) {
		return holders{owners: owners}
	}

	s.mayTake = func(node, city string) bool { return node != owners[city] && linked(node, owners[city]) }
	standbys := s.spread(cities, now.standbys)
	for _, city := range cities {
		switch owner := now.owners[city]; {
		case acting[city] != "" && acting[city] != owner:
			owners[city], standbys[city] = acting[city], acting[city]
		case owner == "":
			// A standby that came before the owner would take its place.
			delete(standbys, city)
		case owner != owners[city]:
			standbys[city] = owners[city]
		}
	}
	maps.DeleteFunc(standbys, func(city, node string) bool { return node == now.owners[city] })
	return holders{owners: owners, standbys: standbys}
}

// allHoldAll reports whether every node must hold every city, since one of them does not know of standbys
// or was told to.
func allHoldAll(records []record) bool {
	return slices.ContainsFunc(records, func(r record) bool { return !r.HoldsFew })
}

func membersIn(records []record) (members []Member) {
	for _, r := range records {
		members = append(members, r.Member)
	}
	return members
}
