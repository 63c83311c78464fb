package cluster

import (
	"cmp"
	"slices"
)

// fitAmong returns the nodes that may own cities, by ID. If none of those with a database
// can reach another, as when there are two, the earliest to join stands in and the rest shed their couriers.
func fitAmong(members []Member) (fit []string) {
	var isolated []string
	// Of two, neither is more cut off than the other, whichever says so first.
	pairCut := len(members) == 2 && (members[0].Isolated || members[1].Isolated)
	for _, m := range members {
		switch {
		case m.NoDatabase:
		case m.Isolated || pairCut:
			isolated = append(isolated, m.ID)
		default:
			fit = append(fit, m.ID)
		}
	}
	if len(fit) == 0 && len(isolated) > 0 {
		return isolated[:1]
	}
	slices.Sort(fit)
	return fit
}

// spreading shares cities among nodes, evenly by weight and with few moves.
type spreading struct {
	nodes  []string
	weight func(city string) int
	// mayTake reports whether a node can be given a city.
	mayTake func(node, city string) bool

	shares map[string][]string
	loads  map[string]int
}

// spread returns who should have each city, given who has it now. It leaves out a city that no node may take.
func (s spreading) spread(cities []string, current map[string]string) map[string]string {
	s.shares, s.loads = make(map[string][]string), make(map[string]int)
	var vacant []string
	for _, city := range cities {
		if node := current[city]; slices.Contains(s.nodes, node) && s.mayTake(node, city) {
			s.give(node, city)
		} else {
			vacant = append(vacant, city)
		}
	}
	slices.SortStableFunc(vacant, func(a, b string) int { return cmp.Compare(s.weight(b), s.weight(a)) })
	for _, city := range vacant {
		if node := s.lightestFor(city); node != "" {
			s.give(node, city)
		}
	}
	for moved := true; moved; {
		moved = s.moveOne()
	}
	wanted := make(map[string]string, len(cities))
	for node, share := range s.shares {
		for _, city := range share {
			wanted[city] = node
		}
	}
	return wanted
}

func (s spreading) give(node, city string) {
	s.shares[node] = append(s.shares[node], city)
	s.loads[node] += s.weight(city)
}

// lightestFor returns the least loaded node that may take a city, or "".
func (s spreading) lightestFor(city string) (lightest string) {
	for _, node := range s.nodes {
		if (lightest == "" || s.loads[node] < s.loads[lightest]) && s.mayTake(node, city) {
			lightest = node
		}
	}
	return lightest
}

// moveOne relieves the heaviest node that can be relieved, and reports whether there was one.
func (s spreading) moveOne() bool {
	heaviestFirst := slices.SortedStableFunc(slices.Values(s.nodes), func(a, b string) int {
		return cmp.Compare(s.loads[b], s.loads[a])
	})
	for _, from := range heaviestFirst {
		if index, to := s.bestMoveFrom(from); to != "" {
			city := s.shares[from][index]
			s.shares[from] = slices.Delete(s.shares[from], index, index+1)
			s.loads[from] -= s.weight(city)
			s.give(to, city)
			return true
		}
	}
	return false
}

// bestMoveFrom returns the city of a node's share whose move would even the loads most, and to whom.
// That is "" if no move is worth its couriers' reconnecting.
func (s spreading) bestMoveFrom(from string) (index int, to string) {
	bestGain := 0
	for i, city := range s.shares[from] {
		lightest, weight := s.lightestFor(city), s.weight(city)
		gap := s.loads[from] - s.loads[lightest]
		gain := min(weight, gap-weight)
		isWorthIt := gap > s.loads[from]/10 && gain > weight/4
		if isWorthIt && gain >= bestGain {
			index, to, bestGain = i, lightest, gain
		}
	}
	return index, to
}
