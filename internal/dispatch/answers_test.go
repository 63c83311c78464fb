package dispatch

import (
	"fmt"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/travel"
)

func storyWith(t *testing.T, lines ...[]string) *story {
	s := cityWith(settings.PlanLookahead)
	s.t, s.couriers = t, make(map[string]*storyCourier)
	s.settings.Lookahead.PositionWeight = 0
	s.run(lines...)
	return s
}

func (s *story) run(lines ...[]string) {
	for _, words := range lines {
		s.do(words[0], parseArguments(words[1:]))
		s.plan()
	}
}

// firstOffer places an order for 20 minutes from now, and returns after how long it is offered, and to whom.
func (s *story) firstOffer() (time.Duration, string) {
	placed := s.now
	s.run([]string{"order", fmt.Sprintf("ready=%v", s.now.Sub(storyStart)+20*time.Minute)})
	for len(s.order.Offers) == 0 {
		s.run([]string{"wait", "5s"})
	}
	return s.now.Sub(placed), s.order.Offers[0].CourierID
}

func TestARideOnStreetsGetsAMargin(t *testing.T) {
	type streets struct{ travel.Straight }
	straight := storyWith(t, []string{"courier", "a", "meters=3000"})
	onStreets := storyWith(t, []string{"courier", "a", "meters=3000"})
	onStreets.travel = streets{travel.Straight{Speeds: onStreets.settings.Vehicles}}
	plain, _ := straight.firstOffer()
	// The ride takes seven minutes, and there is no courier to spare.
	if early, _ := onStreets.firstOffer(); plain-early < time.Minute || plain-early > 3*time.Minute {
		t.Errorf("it is offered after %v, and on straight lines after %v", early, plain)
	}
}

func TestRefusalsMakeOffersEarlierAndCostTheirCourierNothing(t *testing.T) {
	s := storyWith(t, []string{"courier", "a", "meters=1500"}, []string{"courier", "b", "meters=1550"})
	atFirst, _ := s.firstOffer()
	for range 20 {
		s.run([]string{"order"}, []string{"a", "decline"})
		if last := s.order.Offers[len(s.order.Offers)-1]; last.CourierID != "b" || last.State != order.Open {
			t.Fatalf("after a declined, the last offer is %+v", last)
		}
		// The order goes, as if b had accepted it.
		s.engine.Round(s.snapshot(), nil)
	}
	if now, to := s.firstOffer(); now > atFirst-time.Minute || to != "a" {
		t.Errorf("at first it was offered after %v, and now after %v, to %s", atFirst, now, to)
	}
}
