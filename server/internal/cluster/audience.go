package cluster

import (
	"maps"
	"slices"

	"github.com/courierd/courierd/server/internal/city"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/peer"
)

// audience is one node that follows this one.
type audience struct {
	*Node
	id string
	// told holds the cities that it held when it was last sent anything.
	told map[string]bool
}

func (n *Node) tailorFor(followerID string) func(peer.News) peer.News {
	return (&audience{Node: n, id: followerID}).tailor
}

// tailor returns as much of a message as the follower needs. It changes nothing in the given one.
func (a *audience) tailor(news peer.News) peer.News {
	a.mu.Lock()
	theirs := a.reports[a.id]
	a.mu.Unlock()
	isUnwanted := func(cityID string) bool {
		_, held := theirs.Holds[cityID]
		return theirs.Member.HoldsFew && !held
	}
	// Any node may show a city's record, so all hear that it was edited.
	news.Changes = slices.DeleteFunc(slices.Clone(news.Changes), func(c peer.Change) bool {
		return isUnwanted(c.City) && !c.CityEdited
	})
	news.Digests = slices.DeleteFunc(slices.Clone(news.Digests), func(d city.Digest) bool { return isUnwanted(d.City) })
	news.Presences = maps.Clone(news.Presences)
	maps.DeleteFunc(news.Presences, func(cityID string, _ []fleet.Presence) bool { return isUnwanted(cityID) })

	for cityID := range theirs.Holds {
		if _, told := a.told[cityID]; told {
			continue
		}
		if r := a.Cities.Find(cityID); r != nil && r.Held() {
			news.Begun = append(news.Begun, cityID)
			news.Presences[cityID] = slices.Concat(news.Presences[cityID], r.Local())
		}
	}
	a.told = theirs.Holds
	return news
}
