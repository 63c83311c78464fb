package dispatch

import (
	"fmt"
	"math"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/settings"
)

// score keeps its terms apart, so that an offer can explain itself.
type score struct{ distance, rating, load, heading float64 }

func scoreOf(c Courier, pickup geo.Point, meters float64, weights settings.Score) score {
	s := score{
		distance: weights.DistanceWeight / (max(meters, float64(weights.MinDistanceMeters)) / 1000),
		rating:   weights.RatingWeight * c.Rating / courier.MaxRating,
		load:     weights.LoadWeight / float64(c.Load+1),
	}
	if c.Fix.HasHeading {
		turn := math.Remainder(geo.Bearing(c.Fix.Point, pickup)-c.Fix.Heading, 360)
		if math.Abs(turn) <= weights.HeadingToleranceDegrees {
			s.heading = weights.HeadingBonus
		}
	}
	return s
}

func (s score) total() float64 { return s.distance + s.rating + s.load + s.heading }

func (s score) String() string {
	return fmt.Sprintf("%.2f (distance %.2f, rating %.2f, load %.2f, heading %.2f)",
		s.total(), s.distance, s.rating, s.load, s.heading)
}
