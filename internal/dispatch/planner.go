package dispatch

import (
	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/dispatch/score"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

// Planner chooses couriers for orders. The ladder, the timeouts and the pool are the same
// under every planner. One Planner serves one city, and may remember its earlier rounds.
type Planner interface {
	// Look plans the waiting orders together. The snapshot's Outlook is that of the round
	// before. A planner that does not plan ahead returns the zero Outlook.
	Look(s Snapshot, orders []*order.Draft) Outlook
	// Suggest returns where the idle couriers should wait. before is its last answer.
	Suggest(s Snapshot, idle func() []Courier, before Spots) Spots
	// Ranking chooses the courier wherever the Outlook does not.
	Ranking() score.Ranking
	// Standing describes the candidate at an index of a search that bears this planner's name.
	Standing(search *order.Search, index int) string
}

// Spots holds, by courier, where they should wait.
type Spots = map[string]geo.Point

// planners is the only place in dispatch that knows a planner by name. To add one, give it
// a row here and a value in settings.proto. If it plans ahead, say so in settings.Planner.PlansAhead.
var planners = map[settings.Planner]func() Planner{
	settings.PlanNearest:   func() Planner { return oneAtATime{score.Nearest(settings.PlanNearest)} },
	settings.PlanScore:     func() Planner { return oneAtATime{score.Highest(settings.PlanScore)} },
	settings.PlanLookahead: func() Planner { return &lookaheadPlanner{ranking: score.Highest(settings.PlanScore)} },
}

// newPlanner falls back on the score for a name that it does not know, such as one that a
// newer node has stored.
func newPlanner(name settings.Planner) Planner {
	if construct, known := planners[name]; known {
		return construct()
	}
	return planners[settings.PlanScore]()
}

// oneAtATime is the Planner that ranks each order's couriers when the order reaches a rung.
type oneAtATime struct{ ranking score.Ranking }

func (oneAtATime) Look(Snapshot, []*order.Draft) Outlook { return Outlook{} }

func (oneAtATime) Suggest(Snapshot, func() []Courier, Spots) Spots {
	return nil
}

func (p oneAtATime) Ranking() score.Ranking { return p.ranking }

func (p oneAtATime) Standing(search *order.Search, index int) string {
	return p.ranking.Standing(search, index)
}
