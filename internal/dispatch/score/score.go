// Package score ranks the couriers near one order, with no thought for other orders. It is pure.
package score

import (
	"cmp"
	"fmt"
	"math"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

// Responsiveness says how likely a courier is to answer. Higher values rank later.
type Responsiveness int

// The degrees of responsiveness.
const (
	Responsive Responsiveness = iota
	// LeftUnanswered is a courier who has not answered an earlier offer of the order.
	LeftUnanswered
	Disconnected
)

// Candidate is a courier who could have the order.
type Candidate struct {
	CourierID string
	// Meters is the distance to the pickup.
	Meters float64
	// Load counts their jobs.
	Load           int
	Score          order.Score
	Responsiveness Responsiveness
}

// Weigh sets the candidate's score.
func (c *Candidate) Weigh(weights *settings.Score, rating float64, fix courier.Fix, pickup geo.Point) {
	km := max(c.Meters, float64(weights.MinDistanceMeters)) / 1000
	c.Score = order.Score{
		Distance: weights.DistanceWeight / km,
		Rating:   weights.RatingWeight * rating / courier.MaxRating,
		Load:     weights.LoadWeight / float64(c.Load+1),
	}
	if !fix.HasHeading {
		return
	}
	turn := math.Remainder(geo.Bearing(fix.Point, pickup)-fix.Heading, 360)
	if math.Abs(turn) <= weights.HeadingToleranceDegrees {
		c.Score.Heading = weights.HeadingBonus
	}
}

// Record returns the candidate as a search stores them, with short numbers.
func (c *Candidate) Record() order.Candidate {
	round := func(term float64) float64 { return math.Round(term*1e4) / 1e4 }
	return order.Candidate{
		CourierID: c.CourierID,
		Meters:    int(math.Round(c.Meters)),
		Demoted:   c.Responsiveness != Responsive,
		Score: order.Score{
			Distance: round(c.Score.Distance),
			Rating:   round(c.Score.Rating),
			Load:     round(c.Score.Load),
			Heading:  round(c.Score.Heading),
		},
	}
}

// Ranking is one way to choose among an order's candidates.
type Ranking struct {
	// Planner is the name under which its searches are stored.
	Planner settings.Planner
	// Compare sorts the best candidate first.
	Compare func(a, b Candidate) int
	// SingleOffer is true if it asks one courier at a time, whatever the city's fanout.
	SingleOffer bool
	// Standing describes the candidate at an index of one of its searches.
	Standing func(search *order.Search, index int) string
}

// Highest ranks by score.
func Highest(planner settings.Planner) Ranking {
	return Ranking{
		Planner: planner,
		Compare: func(a, b Candidate) int {
			return cmp.Or(
				cmp.Compare(a.Responsiveness, b.Responsiveness),
				cmp.Compare(b.Score.Total(), a.Score.Total()),
				ByDistance(a, b),
			)
		},
		Standing: func(search *order.Search, index int) string {
			c := search.Candidates[index]
			return fmt.Sprintf("ranked %d of %d, %d m away, score %v", index+1, search.Eligible, c.Meters, c.Score)
		},
	}
}

// Nearest asks the nearest of those with the fewest jobs.
func Nearest(planner settings.Planner) Ranking {
	return Ranking{
		Planner:     planner,
		SingleOffer: true,
		Compare: func(a, b Candidate) int {
			return cmp.Or(
				cmp.Compare(a.Responsiveness, b.Responsiveness),
				cmp.Compare(a.Load, b.Load),
				ByDistance(a, b),
			)
		},
		Standing: func(search *order.Search, index int) string {
			const format = "ranked %d of %d by load and then distance, %d m away"
			return fmt.Sprintf(format, index+1, search.Eligible, search.Candidates[index].Meters)
		},
	}
}

// ByDistance sorts the nearest candidate first. IDs break ties, so that every run ranks alike.
func ByDistance(a, b Candidate) int {
	return cmp.Or(cmp.Compare(a.Meters, b.Meters), cmp.Compare(a.CourierID, b.CourierID))
}
