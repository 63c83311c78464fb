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

// spread returns who should own each city: an even share each, with the fewest moves.
// Nodes that see the same owners and the same fit nodes agree. With none fit, nothing moves.
func spread(cities, fit []string, owners map[string]string) map[string]string {
	if len(fit) == 0 {
		return owners
	}
	shares := make(map[string][]string, len(fit))
	var vacant []string
	for _, city := range cities {
		if owner := owners[city]; slices.Contains(fit, owner) {
			shares[owner] = append(shares[owner], city)
		} else {
			vacant = append(vacant, city)
		}
	}
	byShare := func(a, b string) int { return cmp.Compare(len(shares[a]), len(shares[b])) }
	for {
		least, most := slices.MinFunc(fit, byShare), slices.MaxFunc(fit, byShare)
		if last := len(shares[most]) - 1; len(vacant) == 0 && last > len(shares[least]) {
			vacant, shares[most] = []string{shares[most][last]}, shares[most][:last]
		}
		if len(vacant) == 0 {
			break
		}
		shares[least], vacant = append(shares[least], vacant[0]), vacant[1:]
	}
	wanted := make(map[string]string, len(cities))
	for node, share := range shares {
		for _, city := range share {
			wanted[city] = node
		}
	}
	return wanted
}
