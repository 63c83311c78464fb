package cluster

import (
	"context"
	"time"

	"github.com/courierd/courierd/server/internal/city"
	"github.com/courierd/courierd/server/internal/lease"
)

const (
	// A city that the node meant for it has not claimed in this time is anyone's.
	vacancyLimit = time.Second
	// A standby has heard where a city's couriers are within this time of loading it.
	warmAfter = 500 * time.Millisecond
)

// seat is what the election remembers of one city. Each time is zero while its condition does not hold.
type seat struct {
	vacantSince time.Time
	// heirHoldsSince is since when the node that should own it has held it.
	heirHoldsSince time.Time
	// unwantedSince is since when this node has stood by, though it should not.
	unwantedSince time.Time
}

// sitting is one round of the election, in which this node takes its part in bringing about what is wanted.
type sitting struct {
	*election
	now, wanted  holders
	fit, holdAll bool
}

func (s sitting) settle(ctx context.Context, cityID string) error {
	runtime := s.Cities.Find(cityID)
	if runtime == nil {
		return nil
	}
	if s.seats[cityID] == nil {
		s.seats[cityID] = &seat{}
	}
	owns, err := s.settleOwner(ctx, runtime)
	if err != nil {
		return err
	}
	standsBy, err := s.settleStandby(ctx, cityID, owns)
	runtime.Keep(owns || standsBy || s.holdAll)
	return err
}

// settleOwner claims, keeps or gives up one city, and reports whether this node then owns it.
func (s sitting) settleOwner(ctx context.Context, runtime *city.Runtime) (owns bool, err error) {
	self, cityID := s.self.ID, runtime.ID()
	owner, wanted, seat := s.now.owners[cityID], s.wanted.owners[cityID], s.seats[cityID]
	vacantFor := lasted(&seat.vacantSince, owner == "")
	heirIsWarm := lasted(&seat.heirHoldsSince, owner == self && s.isHeir(wanted, cityID)) >= warmAfter
	_, running := runtime.Term()
	mayClaim := (wanted == self || vacantFor >= vacancyLimit) && time.Since(s.rejoined) >= rejoinGrace
	if owner == "" && s.fit && (running || mayClaim) {
		if won, err := s.keeper.Claim(ctx, lease.Owner, cityID); !won {
			return running, err
		}
		owner, wanted = self, self
	}
	switch {
	case owner == self && wanted != self && s.mayHandTo(wanted, heirIsWarm):
		s.Log.Info("handing a city over", "city", cityID, "to", wanted)
		runtime.EndTerm()
		return false, s.keeper.Release(ctx, lease.Owner, cityID)
	case owner == self:
		runtime.Keep(true)
		runtime.BeginTerm()
	case owner != "":
		runtime.EndTerm()
	}
	_, running = runtime.Term()
	return running, nil
}

// isHeir reports whether a node is the one to which a city would fall, and says that it holds it.
func (s sitting) isHeir(node, cityID string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.holdAll || s.now.standbys[cityID] == node && s.reports[node].Holds[cityID]
}

// mayHandTo evens shares out only with a node that is ready, and has shown that it can link.
func (s sitting) mayHandTo(node string, isWarm bool) bool {
	if !s.unfitSince.IsZero() {
		return time.Since(s.unfitSince) >= resignAfter
	}
	return isWarm && time.Since(s.rejoined) >= rejoinGrace && s.mesh.Linked(node)
}

// settleStandby claims or gives up the place of a city's standby, and reports whether this node then has it.
func (s sitting) settleStandby(ctx context.Context, cityID string, owns bool) (standsBy bool, err error) {
	has := s.now.standbys[cityID] == s.self.ID
	should := s.wanted.standbys[cityID] == s.self.ID && !owns
	// Nodes notice an outage that they share at slightly different times, and that must move no streams.
	unwantedFor := lasted(&s.seats[cityID].unwantedSince, has && !should)
	switch {
	case has && (owns || unwantedFor >= resignAfter):
		return false, s.keeper.Release(ctx, lease.Standby, cityID)
	case should && s.now.standbys[cityID] == "":
		return s.keeper.Claim(ctx, lease.Standby, cityID)
	}
	return has, nil
}
